#include "cli/request.h"

#include <string.h>

#include "cli/arrays.h"
#include "cli/built_ins.h"
#include "cli/paths.h"
#include "cli/schedule.h"
#include "core/checkpoint.h"
#include "core/defaults.h"
#include "core/input_reader.h"
#include "core/outputs.h"
#include "core/scene_input.h"
#include "core/settings.h"
#include "debug/reference_run.h"
#include "io/protected_files.h"
#include "media/recorder.h"
#include "session/rewind.h"
#include "session/save.h"
#include "session/tour_file.h"
#include "session/tour_scene.h"
#include "ui/figure.h"
#include "ui/window.h"
#include "user/recording.h"
#include "user/sketch_migration.h"

enum { MAX_SIDE = 8192 };

// Whether a setting applies may depend on automatic parameters, which are not chosen yet.
static bool will_apply(const Scene *scene, size_t setting) {
    if (setting_applies(scene, setting))
        return true;
    g_autoptr(Scene) resolved = scene_copy(scene);
    const DeviceInfo any_device = {.capabilities = ~0U};
    return scene_resolve_defaults(resolved, &any_device, NULL) &&
           setting_applies(resolved, setting);
}

static void warn_of_ineffective_settings(const Scene *scene, GStrv sets) {
    for (char **set = sets; set && *set; set++) {
        g_autofree char *name = g_strndup(*set, strcspn(*set, "= "));
        const int setting = setting_find(scene->sim, name, NULL);
        if (setting >= 0 && !will_apply(scene, (size_t)setting))
            log_error("%s has no effect with the other parameters as they are", name);
    }
}

static bool check_input_words(const Request *request, char **words, GError **error) {
    const KsSim *sim = request->scene->sim;
    const InputKind *kind = request->scene->input_kind;
    if (!words[0])
        return true;
    const bool takes_one = kind->is_streamed || (kind->takes_file && !request->saved);
    const bool is_setting = strchr(words[0], '=') && !strstr(words[0], "://") &&
                            !g_file_test(words[0], G_FILE_TEST_EXISTS);
    if (!takes_one)
        return refusal(error, "%s takes no input, so '%s' is unexpected; parameters go after --set",
                       request->saved ? "a checkpoint" : sim->name, words[0]);
    return !(is_setting || words[1]) ||
           refusal(error, "unexpected '%s'; %s takes one file, and parameters go after --set",
                   words[!is_setting], sim->name);
}

// Reads the INPUT, if one was given. A checkpoint has opened its own already.
static bool read_input(Request *request, char **words, GError **error) {
    Scene *scene = request->scene;
    if (!check_input_words(request, words, error))
        return false;
    if (words[0] && !request->saved)
        scene->input = input_file_read(scene, words[0], error);
    return !words[0] || scene->input;
}

static bool check_input_is_used(const Scene *scene, GError **error) {
    if (!scene->sim->input_settings)
        return true;
    g_autoptr(Scene) using = scene_copy(scene);
    scene_apply_input_settings(using, NULL);
    const KsParam *clash = scene_needs_restart(scene, using);
    return !clash || refusal(error, "setting %s would leave '%s' unused; leave out one of the two",
                             clash->name, scene->input->name);
}

// The user's own sim is running from the start, even if the tour comes to it later.
static bool read_first_stop(Request *request, const Tour *tour, const KsSim *user_sim,
                            GError **error) {
    const Stop *first = tour_stop(tour, 0);
    request->is_at_first_stop = !user_sim || (stop_uses_user_sim(first) && !first->secondary);
    request->scene = request->is_at_first_stop
                         ? stop_scene(&built_in_sims, tour, first, user_sim, &request->saved, error)
                         : scene_new(user_sim);
    return request->scene && tour_check(&built_in_sims, tour, user_sim,
                                        request->is_at_first_stop ? request->scene : NULL, error);
}

static const KsSim *find_target(const char *target, GError **error) {
    g_autoptr(GError) why = NULL;
    const KsSim *sim = sim_list_find(&built_in_sims, target, &why);
    if (sim)
        return sim;
    g_auto(GStrv) tours = tour_names();
    g_autofree char *joined = g_strjoinv(", ", tours);
    g_autofree char *file = g_strconcat(target, ".ini", NULL);
    if (g_file_test(target, G_FILE_TEST_IS_DIR))
        (void)refusal(error, "the folder '%s' is no recording, as it has no " RECORDING_INDEX,
                      target);
    else if (g_file_test(file, G_FILE_TEST_EXISTS))
        (void)refusal(error, "unknown sim '%s'; for the file, give its whole name, '%s'", target,
                      file);
    else
        (void)refusal(error, "%s; or a tour: %s", why->message, joined);
    return NULL;
}

static bool read_target(Request *request, char **words, const KsSim *user_sim, GError **error) {
    const char *target = words[0];
    if (target && has_extension(target, ".npz")) {
        request->saved = checkpoint_load(&built_in_sims, target, user_sim, words[1], error);
        request->scene = request->saved ? scene_copy(request->saved->scene) : NULL;
    } else {
        const KsSim *sim = user_sim ? user_sim
                           : target ? find_target(target, error)
                                    : built_in_sims.at[0].sim;
        request->scene = sim ? scene_new(sim) : NULL;
    }
    return request->scene && (!target || read_input(request, words + 1, error));
}

static bool read_start(Request *request, const Options *options, const KsSim *user_sim,
                       GError **error) {
    char **words = options->words;
    if (user_sim && sim_is_blank(user_sim)) {
        request->scene = scene_new(user_sim);
        request->is_at_first_stop = options->tour &&
                                    stop_uses_user_sim(tour_stop(options->tour, 0)) &&
                                    !tour_stop(options->tour, 0)->secondary;
        return true;
    }
    words += user_sim && words[1] && has_extension(words[1], ".npz");
    if (!(options->tour ? read_first_stop(request, options->tour, user_sim, error)
                        : read_target(request, words, user_sim, error)) ||
        !options_apply(options, request->scene, error) ||
        (words[0] && words[1] && !check_input_is_used(request->scene, error)) ||
        !arrays_load(options->loads, request->scene, request->saved, error))
        return false;
    warn_of_ineffective_settings(request->scene, options->sets);
    request->scene->is_opening = !options->tour && !request->saved && !(words[0] && words[1]) &&
                                 !options->sets && !options->preset && !options->loads;
    return !request->saved || snapshot_prepare_scene(request->saved, request->scene, error);
}

static bool read_window(Request *request, const char *text, GError **error) {
    g_auto(GStrv) sides = g_strsplit_set(text, "xX", 2);
    guint64 width = 0;
    guint64 height = 0;
    if (g_strv_length(sides) != 2 ||
        !g_ascii_string_to_unsigned(sides[0], 10, MIN_WIDTH, MAX_SIDE, &width, NULL) ||
        !g_ascii_string_to_unsigned(sides[1], 10, MIN_HEIGHT, MAX_SIDE, &height, NULL))
        return refusal(error, "--window must be from %dx%d to %dx%d, not '%s'", MIN_WIDTH,
                       MIN_HEIGHT, MAX_SIDE, MAX_SIDE, text);
    request->window = (Size){(int)width, (int)height};
    return true;
}

// `is_update` says that the run may bring the file up to date, although it reads it.
static bool check_path(const char *path, bool is_update, bool (*check)(const char *, GError **),
                       GError **error) {
    G_GNUC_UNUSED g_autoptr(UpdatePermit) permit = is_update ? update_permit_new(path) : NULL;
    return check(path, error);
}

static bool check_outputs(Request *request, const Options *options, GError **error) {
    bool ok = paths_check_distinct(options, error);
    EACH_VALUE (options->outputs, path) {
        const KsOutput *output = ok ? output_find(request->scene->sim, *path, error) : NULL;
        ok = output && check_path(*path, scene_input_is_updated_by(request->scene, *path),
                                  check_writable, error);
        request->has_growing_output |= output && output->row;
    }
    EACH_VALUE (options->saves, path)
        ok = ok && check_path(*path, paths_is_start(options, request->saved, *path),
                              save_check_path, error);
    EACH_VALUE (options->csvs, path)
        ok = ok && check_writable(*path, error);
    EACH_VALUE (options->plots, path)
        ok = ok && figure_check_path(*path, error);
    EACH_VALUE (options->screenshots, path)
        ok = ok && check_output_path(*path, ".png", error);
    EACH_VALUE (options->records, path)
        ok = ok && recorder_check_path(*path, error);
    EACH_VALUE (options->dumps, dump)
        ok = ok && (sim_is_blank(request->scene->sim) ||
                    array_check_dump(*dump, options, request->scene, error));
    return ok;
}

static bool read_debugging(Request *request, const Options *options, GError **error) {
    const KsSim *sim = request->scene->sim;
    if (options->tolerance &&
        !parse_non_negative(options->tolerance, "--tolerance", &request->tolerance, error))
        return false;
    if (sim_is_blank(sim))
        return true;
    for (char **expect = options->expects; expect && *expect; expect++) {
        Expectation *expectation = expectation_read(*expect, sim, error);
        if (!expectation)
            return false;
        g_ptr_array_add(request->expectations, expectation);
    }
    return !options->compare || reference_check_text(sim, options->compare, error);
}

static bool read_presentation(Request *request, const Options *options, GError **error) {
    uint64_t rate = 0;
    double mebibytes = DEFAULT_REWIND_MIB;
    if (options->fps &&
        (!parse_count(options->fps, "--fps", MAX_RECORDING_RATE, &rate, NULL) || rate == 0))
        return refusal(error, "--fps must be a whole number from 1 to %d", MAX_RECORDING_RATE);
    if (options->rewind && !parse_non_negative(options->rewind, "--rewind", &mebibytes, error))
        return false;
    if (options->advance && !tour_has_stops(options->tour))
        return refusal(error, "--advance needs a tour; 'kernelscope list tours' names some");
    request->recording_rate = (int)rate;
    request->rewind_bytes = mebibytes * (1 << 20);
    return true;
}

bool request_read(Request *request, const Options *options, const KsSim *user_sim, GError **error) {
    *request =
        (Request){.steps = NO_STEP_LIMIT,
                  .expectations = g_ptr_array_new_with_free_func(expectation_free),
                  .tolerance = NAN,
                  .needs_opengl = !options->headless || options->screenshots || options->plots};
    if (options->headless && options->paused)
        return refusal(error, "--paused needs a window, so it cannot go with --headless");
    if (options->overs || options->warmup || options->repeats || options->ys || options->log)
        return refusal(
            error, "--over, --warmup, --repeats, --y and --log belong to 'kernelscope sweep SIM'");
    if (options->more_files || options->only_kernels || options->launches || options->limit)
        return refusal(error, "--with, --only, --launches and --limit belong to a whole CUDA "
                              "program or to 'kernelscope capture'");
    size_t unused = 0;
    const bool is_read =
        read_start(request, options, user_sim, error) &&
        (!options->device || device_id_parse(options->device, &unused, &unused, error)) &&
        (!options->steps ||
         parse_count(options->steps, "--steps", INT64_MAX, &request->steps, error)) &&
        read_window(request, options->window ? options->window : "1280x720", error) &&
        (request->schedule = schedule_read(options, request->saved, error)) &&
        read_debugging(request, options, error) && read_presentation(request, options, error);
    if (!is_read)
        return false;
    paths_protect_later_inputs(options, request->schedule);
    request->needs_opengl |= schedule_needs_picture(request->schedule, options->tour);
    if (options->headless && !schedule_may_rewind(request->schedule, options->tour))
        request->rewind_bytes = 0;
    return check_outputs(request, options, error) &&
           schedule_check(
               request->schedule, options,
               (ScheduleStart){request->scene, request->saved, request->has_growing_output}, error);
}

Snapshot *request_initial_state(const Request *request, const KsSim *sketch, GError **error) {
    g_autoptr(Snapshot) state =
        snapshot_new(scene_copy(request->scene), request->saved ? request->saved->step : 0);
    state->origin = request->saved ? g_strdup(request->saved->origin) : NULL;
    const GPtrArray *given = request->saved ? request->saved->contents : request->scene->loads;
    for (unsigned i = 0; given && i < given->len; i++)
        state->contents->pdata[i] = given->pdata[i] ? g_bytes_ref(given->pdata[i]) : NULL;
    return sketch_migrate(state, sketch, error);
}

void request_clear(Request *request) {
    g_clear_pointer(&request->scene, scene_free);
    g_clear_pointer(&request->saved, snapshot_free);
    g_clear_pointer(&request->expectations, g_ptr_array_unref);
    g_clear_pointer(&request->schedule, g_array_unref);
}
