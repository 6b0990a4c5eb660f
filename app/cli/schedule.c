// The commands that a run is to give by itself.
#include "cli/request.h"
#include "io/protected.h"
#include "ui/keepsakes.h"

static bool read_scheduled(Request *request, const char *text, GError **error) {
    g_auto(GStrv) sides = g_strsplit(text, ":", 2);
    Scheduled scheduled = {.text = text};
    if (g_strv_length(sides) != 2)
        return refusal(error, "it should have the form STEP:COMMAND");
    if (!parse_count(g_strstrip(sides[0]), "the step", INT64_MAX, &scheduled.step, error))
        return false;
    if (request->saved && scheduled.step < request->saved->step)
        return refusal(error,
                       "the checkpoint is already at step %" G_GUINT64_FORMAT
                       ", and --at counts on from there",
                       request->saved->step);
    scheduled.command = command_parse(sides[1], error);
    if (scheduled.command)
        g_array_append_val(request->schedule, scheduled);
    return scheduled.command != NULL;
}

static int by_step(const void *a, const void *b) {
    const uint64_t first = ((const Scheduled *)a)->step;
    const uint64_t second = ((const Scheduled *)b)->step;
    return (first > second) - (first < second);
}

static void scheduled_clear(void *scheduled) {
    command_free(((Scheduled *)scheduled)->command);
}

static void add_at_start(Request *request, CommandId id, const char *argument) {
    const Scheduled scheduled = {.command = command_verbatim(id, argument)};
    g_array_append_val(request->schedule, scheduled);
}

// A file that the run has opened by then may be brought up to date. Whether the state still comes
// from it shows only when it is saved.
static bool check_save(const Request *request, const Options *options, const Command *save,
                       GError **error) {
    const char *path = save->argument;
    bool is_update = request_starts_from(request, options, path);
    for (const Scheduled *earlier = (Scheduled *)request->schedule->data; earlier->command != save;
         earlier++)
        is_update |=
            earlier->command->id == COMMAND_OPEN && is_same_file(earlier->command->argument, path);
    G_GNUC_UNUSED g_autoptr(UpdatePermit) permit = is_update ? update_permit_new(path) : NULL;
    return action_check_save(path, error);
}

// `scene` follows the run from sim to sim, and is NULL where that cannot be foreseen.
static bool check(const Request *request, const Options *options, const Command *command,
                  Scene **scene, GError **error) {
    const bool is_at_home = *scene && (*scene)->sim == request->scene->sim;
    const bool columns_are_fixed = is_at_home && request->has_growing_output;
    if (options->headless && command_table[command->id].pauses)
        return refusal(error, "without a window, nothing could end the pause");
    if (command->id == COMMAND_SAVE && *command->argument)
        return check_save(request, options, command, error);
    if (!command_leaves_scene(command))
        return keepsake_check(command, error) &&
               (!*scene || command_check(*scene, command, columns_are_fixed, error));
    g_clear_pointer(scene, scene_free);
    if (command->id != COMMAND_SIM || command_direction(command) != 0 ||
        names_match(command->argument, request->scene->sim->name))
        return true;
    const KsSim *sim = sim_find(command->argument, error);
    *scene = sim && !takes_input(sim) ? scene_new(sim) : NULL;
    return sim != NULL;
}

// Without a window, states are kept only for such a command.
static bool may_rewind(const Command *command, G_GNUC_UNUSED const void *data) {
    return command->id == COMMAND_REWIND || command->id == COMMAND_TOUR ||
           (command->id == COMMAND_OPEN && command_leaves_scene(command));
}

// What a scene's [view] stands for needs no picture to go by.
static bool needs_picture(const Command *command, G_GNUC_UNUSED const void *data) {
    return command->id >= FIRST_VIEW_COMMAND && command->id != COMMAND_CAMERA &&
           command->id != COMMAND_PANEL && command->id != COMMAND_THEME &&
           command->id != COMMAND_FONT;
}

static bool has_command(const Request *request, const Tour *tour, CommandTest *passes) {
    for (unsigned i = 0; i < request->schedule->len; i++)
        if (passes(g_array_index(request->schedule, Scheduled, i).command, NULL))
            return true;
    return tour && tour_has_cue(tour, passes, NULL);
}

bool request_read_schedule(Request *request, const Options *options, GError **error) {
    GArray *schedule = request->schedule = g_array_new(FALSE, FALSE, sizeof(Scheduled));
    g_array_set_clear_func(schedule, scheduled_clear);
    if (options->no_panel)
        add_at_start(request, COMMAND_PANEL, "off");
    if (options->advance)
        add_at_start(request, COMMAND_ADVANCE, options->advance);
    if (options->records)
        add_at_start(request, COMMAND_RECORD, options->records[0]);
    for (char **at = options->ats; at && *at; at++) {
        if (!read_scheduled(request, *at, error)) {
            g_prefix_error(error, "--at '%s': ", *at);
            return false;
        }
    }
    g_array_sort(schedule, by_step); // Stable, so commands at one step keep their order.
    return true;
}

bool request_check_schedule(Request *request, const Options *options, GError **error) {
    const GArray *schedule = request->schedule;
    const bool is_known = !sim_is_blank(request->scene->sim) && !tour_has_stops(options->tour);
    g_autoptr(Scene) scene = is_known ? scene_copy(request->scene) : NULL;
    for (unsigned i = 0; i < schedule->len; i++) {
        const Scheduled *scheduled = &g_array_index(schedule, Scheduled, i);
        if (!check(request, options, scheduled->command, &scene, error)) {
            if (scheduled->text)
                g_prefix_error(error, "--at '%s': ", scheduled->text);
            return false;
        }
    }
    request->needs_opengl |= has_command(request, options->tour, needs_picture);
    if (options->headless && !has_command(request, options->tour, may_rewind))
        request->rewind_bytes = 0;
    return true;
}
