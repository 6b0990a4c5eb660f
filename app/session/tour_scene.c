#include "session/tour_scene.h"

#include "core/checkpoint.h"
#include "core/scene_input.h"
#include "core/settings.h"
#include "io/file.h"

// A file's name may hold what looks like a comment. NULL after a refusal.
static char *path_in(const Tour *tour, const IniItem *item, GError **error) {
    g_autofree char *path = path_from(tour->folder, item->value);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_free(path);
        path = path_from(tour->folder, item->bare);
    }
    return check_not_pipe(path, error) ? g_steal_pointer(&path) : NULL;
}

static bool apply_param(const Tour *tour, const Stop *stop, const IniItem *item, Scene *scene,
                        GError **error) {
    if (!setting_names_a_file(scene->sim, item->name, item->bare))
        return scene_set(scene, item->name, item->bare, error);
    if (stop->checkpoint) // That holds the file.
        return true;
    g_autofree char *path = path_in(tour, item, error);
    return path && scene_set(scene, item->name, path, error);
}

static bool apply_input(const Tour *tour, const IniItem *item, Scene *scene, GError **error) {
    if (!scene->input_kind->takes_file)
        return refusal(error, "%s takes no input", scene->sim->name);
    g_autofree char *path = path_in(tour, item, error);
    return path && scene_open_input(scene, path, error);
}

bool stop_apply(const Tour *tour, const Stop *stop, Scene *scene, GError **error) {
    if (stop->preset && !scene_use_preset(scene, stop->preset->bare, error))
        return tour_prefix_error(tour, stop->preset->line, error);
    if (stop->input && !stop->checkpoint && !apply_input(tour, stop->input, scene, error))
        return tour_prefix_error(tour, stop->input->line, error);
    if (stop->seed && !parse_count(stop->seed->bare, "seed", UINT64_MAX, &scene->seed, error))
        return tour_prefix_error(tour, stop->seed->line, error);
    for (unsigned i = 0; i < stop->params->len; i++) {
        const IniItem *item = stop->params->pdata[i];
        if (!apply_param(tour, stop, item, scene, error))
            return tour_prefix_error(tour, item->line, error);
    }
    return true;
}

static Snapshot *load_checkpoint(const SimList *sims, const Tour *tour, const Stop *stop,
                                 const KsSim *sim, GError **error) {
    g_autofree char *path = path_in(tour, stop->checkpoint, error);
    g_autofree char *video = path && stop->input ? path_in(tour, stop->input, error) : NULL;
    if (!path || (stop->input && !video))
        return NULL;
    g_autoptr(Snapshot) saved =
        checkpoint_load(sims, path, stop_is_own(stop) ? sim : NULL, video, error);
    if (!saved || !sim || saved->scene->sim == sim)
        return g_steal_pointer(&saved);
    (void)refusal(error, "'%s' belongs to %s, and not to %s", path, saved->scene->sim->name,
                  sim->name);
    return NULL;
}

Scene *stop_scene(const SimList *sims, const Tour *tour, const Stop *stop, const KsSim *own,
                  Snapshot **saved, GError **error) {
    const KsSim *sim = stop_is_own(stop) ? own : NULL;
    if (stop->sim && !sim && !(sim = sim_list_find(sims, stop->sim->bare, error))) {
        tour_prefix_error(tour, stop->sim->line, error);
        return NULL;
    }
    g_autoptr(Snapshot) kept =
        stop->checkpoint ? load_checkpoint(sims, tour, stop, sim, error) : NULL;
    if (stop->checkpoint && !kept) {
        tour_prefix_error(tour, stop->checkpoint->line, error);
        return NULL;
    }
    g_autoptr(Scene) scene = kept ? scene_copy(kept->scene) : scene_new(sim);
    if (!stop_apply(tour, stop, scene, error))
        return NULL;
    if (kept && !snapshot_prepare_scene(kept, scene, error)) {
        tour_prefix_error(tour, stop->checkpoint->line, error);
        return NULL;
    }
    *saved = g_steal_pointer(&kept);
    return g_steal_pointer(&scene);
}

static bool check_cue(const Command *command, Scene *scene, GError **error) {
    g_autofree char *path =
        command_is(command, "open") ? path_from(command->folder, command->argument) : NULL;
    return command_check(command, &(CommandContext){.scene = scene}, error) &&
           (!path || (check_not_pipe(path, error) && scene_open_input(scene, path, error)));
}

static bool check_cues(const Tour *tour, const Stop *stop, Scene *scene, GError **error) {
    for (unsigned i = 0; i < stop->cues->len; i++) {
        const Cue *cue = &g_array_index(stop->cues, Cue, i);
        if (!check_cue(cue->command, scene, error))
            return tour_prefix_error(tour, cue->line, error);
    }
    return true;
}

// A sketch that does not build yet has no parameters to check against.
bool tour_check(const SimList *sims, const Tour *tour, const KsSim *own, const Scene *first,
                GError **error) {
    g_autoptr(Scene) scene = NULL;
    for (unsigned i = 0; i < tour->stops->len; i++) {
        const Stop *stop = tour_stop(tour, i);
        g_autoptr(Snapshot) saved = NULL;
        if (i == 0 && first) {
            scene = scene_copy(first);
        } else if (stop_starts_anew(stop)) {
            g_clear_pointer(&scene, scene_free);
            if (stop_is_own(stop) && (!own || sim_is_blank(own)))
                continue;
            if (!(scene = stop_scene(sims, tour, stop, own, &saved, error)))
                return false;
        } else if (scene && !stop_apply(tour, stop, scene, error)) {
            return false;
        }
        if (scene && !check_cues(tour, stop, scene, error))
            return false;
    }
    return true;
}

bool tour_check_code(const Tour *tour, const UserCode *user_code, GError **error) {
    const bool is_running =
        (!tour->own || (user_code->target && is_same_file(tour->own, user_code->target))) &&
        (!tour->kernels || (user_code->folder && is_same_file(tour->kernels, user_code->folder))) &&
        (!tour->defines ||
         (user_code->defines && g_strv_equal((const char *const *)tour->defines,
                                             (const char *const *)user_code->defines)));
    if (is_running)
        return true;
    (void)refusal(error, "this asks for code of your own; if you trust it, name the file on the "
                         "command line, with --allow-code");
    return tour_prefix_error(tour, tour->code_line, error);
}
