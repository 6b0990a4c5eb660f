#include "session/tour_scene.h"

#include "core/checkpoint.h"
#include "core/scene_input.h"
#include "core/settings.h"
#include "io/file.h"

// Returns the path that an item names, or NULL after a refusal. A file's name may hold what looks
// like a comment, so the whole value is tried first.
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
    if (stop->checkpoint) // The checkpoint holds the file.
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
    if (stop->input && !stop->checkpoint && !scene_update_input(scene, error))
        return tour_prefix_error(tour, stop->input->line, error);
    return true;
}

static Snapshot *load_checkpoint(const SimList *sims, const Tour *tour, const Stop *stop,
                                 const KsSim *sim, GError **error) {
    g_autofree char *path = path_in(tour, stop->checkpoint, error);
    g_autofree char *video = path && stop->input ? path_in(tour, stop->input, error) : NULL;
    if (!path || (stop->input && !video))
        return NULL;
    g_autoptr(Snapshot) saved =
        checkpoint_load(sims, path, stop_uses_user_sim(stop) ? sim : NULL, video, error);
    if (!saved || !sim || saved->scene->sim == sim)
        return g_steal_pointer(&saved);
    (void)refusal(error, "'%s' belongs to %s, and not to %s", path, saved->scene->sim->name,
                  sim->name);
    return NULL;
}

Scene *stop_scene(const SimList *sims, const Tour *tour, const Stop *stop, const KsSim *user_sim,
                  Snapshot **saved, GError **error) {
    const KsSim *sim = stop->secondary            ? stop->secondary->current
                       : stop_uses_user_sim(stop) ? user_sim
                                                  : NULL;
    if (stop->sim && !sim && !(sim = sim_list_find(sims, stop->sim->bare, error))) {
        tour_prefix_error(tour, stop->sim->line, error);
        return NULL;
    }
    g_autoptr(Snapshot) loaded =
        stop->checkpoint ? load_checkpoint(sims, tour, stop, sim, error) : NULL;
    if (stop->checkpoint && !loaded) {
        tour_prefix_error(tour, stop->checkpoint->line, error);
        return NULL;
    }
    g_autoptr(Scene) scene = loaded ? scene_copy(loaded->scene) : scene_new(sim);
    if (!stop_apply(tour, stop, scene, error))
        return NULL;
    if (loaded && !snapshot_prepare_scene(loaded, scene, error)) {
        tour_prefix_error(tour, stop->checkpoint->line, error);
        return NULL;
    }
    *saved = g_steal_pointer(&loaded);
    return g_steal_pointer(&scene);
}

static bool check_command(const Command *command, Scene *scene, GError **error) {
    g_autofree char *path =
        command_is(command, "open") ? path_from(command->folder, command->argument) : NULL;
    return command_check(command, &(CommandContext){.scene = scene}, error) &&
           (!path || (check_not_pipe(path, error) && scene_open_input(scene, path, error) &&
                      scene_update_input(scene, error)));
}

static bool check_commands(const Tour *tour, const Stop *stop, Scene *scene, GError **error) {
    for (unsigned i = 0; i < stop->commands->len; i++) {
        const TimedCommand *timed = &g_array_index(stop->commands, TimedCommand, i);
        if (!check_command(timed->command, scene, error))
            return tour_prefix_error(tour, timed->line, error);
    }
    return true;
}

// A sketch that does not build yet has no parameters to check against.
bool tour_check(const SimList *sims, const Tour *tour, const KsSim *user_sim, const Scene *first,
                GError **error) {
    g_autoptr(Scene) scene = NULL;
    for (unsigned i = 0; i < tour->stops->len; i++) {
        const Stop *stop = tour_stop(tour, i);
        g_autoptr(Snapshot) saved = NULL;
        if (i == 0 && first) {
            scene = scene_copy(first);
        } else if (stop_starts_sim(stop)) {
            g_clear_pointer(&scene, scene_free);
            if (stop_uses_user_sim(stop) && !stop->secondary &&
                (!user_sim || sim_is_blank(user_sim)))
                continue;
            if (!(scene = stop_scene(sims, tour, stop, user_sim, &saved, error)))
                return false;
        } else if (scene && !stop_apply(tour, stop, scene, error)) {
            return false;
        }
        if (scene && !check_commands(tour, stop, scene, error))
            return false;
    }
    return true;
}

static bool is_primary(const Stop *stop, const UserCode *user_code) {
    return user_code->target && (g_str_equal(stop->code_path, user_code->target) ||
                                 is_same_file(stop->code_path, user_code->target));
}

bool tour_load_sketches(Tour *tour, UserCode *user_code, GError **error) {
    for (unsigned i = 0; i < tour->stops->len; i++) {
        const Stop *stop = tour_stop(tour, i);
        if (stop->code_path && !is_primary(stop, user_code) &&
            !user_code_add_secondary(user_code, stop->code_path, error))
            return tour_prefix_error(tour, stop->sim->line, error);
        g_array_index(tour->stops, Stop, i).secondary =
            user_code_secondary(user_code, stop->code_path);
    }
    return true;
}

bool tour_bind_code(Tour *tour, const UserCode *user_code, GError **error) {
    bool has_sims = true;
    for (unsigned i = 0; i < tour->stops->len; i++) {
        Stop *stop = &g_array_index(tour->stops, Stop, i);
        stop->secondary = user_code_secondary(user_code, stop->code_path);
        has_sims &= !stop->code_path || stop->secondary || is_primary(stop, user_code);
    }
    const bool is_loaded =
        has_sims &&
        (!tour->kernels || (user_code->folder && is_same_file(tour->kernels, user_code->folder))) &&
        (!tour->defines ||
         (user_code->defines && g_strv_equal((const char *const *)tour->defines,
                                             (const char *const *)user_code->defines)));
    if (is_loaded)
        return true;
    (void)refusal(error, "this asks for code of your own; if you trust it, name the file on the "
                         "command line, with --allow-code");
    return tour_prefix_error(tour, tour->code_line, error);
}
