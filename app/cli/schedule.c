#include "cli/schedule.h"

#include "cli/built_ins.h"
#include "cli/paths.h"
#include "io/protected_files.h"
#include "user/recording.h"

static bool read_scheduled(GArray *schedule, const Snapshot *saved, const char *text,
                           GError **error) {
    g_auto(GStrv) sides = g_strsplit(text, ":", 2);
    Scheduled scheduled = {.text = text};
    if (g_strv_length(sides) != 2)
        return refusal(error, "it should have the form STEP:COMMAND");
    if (!parse_count(g_strstrip(sides[0]), "the step", INT64_MAX, &scheduled.step, error))
        return false;
    if (saved && scheduled.step < saved->step)
        return refusal(error,
                       "the checkpoint is already at step %" G_GUINT64_FORMAT
                       ", and --at counts on from there",
                       saved->step);
    scheduled.command = command_parse(&all_commands, sides[1], error);
    if (scheduled.command)
        g_array_append_val(schedule, scheduled);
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

static void add_at_start(GArray *schedule, const char *name, const char *argument) {
    const Scheduled scheduled = {.command = command_verbatim(&all_commands, name, argument)};
    g_array_append_val(schedule, scheduled);
}

GArray *schedule_read(const Options *options, const Snapshot *saved, GError **error) {
    g_autoptr(GArray) schedule = g_array_new(FALSE, FALSE, sizeof(Scheduled));
    g_array_set_clear_func(schedule, scheduled_clear);
    if (options->no_panel)
        add_at_start(schedule, "panel", "off");
    if (options->advance)
        add_at_start(schedule, "advance", options->advance);
    if (options->records)
        add_at_start(schedule, "record", options->records[0]);
    const char *target = options->words[0];
    if (target && is_recording_path(target) && !options->headless && !options->steps &&
        !options->tour && !saved)
        add_at_start(schedule, "step", ""); // The window opens on the first launch, paused.
    for (char **at = options->ats; at && *at; at++) {
        if (!read_scheduled(schedule, saved, *at, error)) {
            g_prefix_error(error, "--at '%s': ", *at);
            return NULL;
        }
    }
    g_array_sort(schedule, by_step); // Stable, so commands at one step keep their order.
    return g_steal_pointer(&schedule);
}

// Whether the command saves to a file that the run has opened by then, and so may update. Whether
// the state still comes from that file is known only when it is saved.
static bool is_update(const GArray *schedule, const Options *options, const Snapshot *saved,
                      const Command *command) {
    if (!command_is(command, "save") || *command->argument == '\0')
        return false;
    bool is_opened = paths_is_start(options, saved, command->argument);
    for (const Scheduled *earlier = (Scheduled *)schedule->data; earlier->command != command;
         earlier++)
        is_opened |= command_is(earlier->command, "open") &&
                     is_same_file(earlier->command->argument, command->argument);
    return is_opened;
}

// Returns the scene after a command that leaves the present one, or NULL if it is not known yet.
static Scene *scene_after(const Command *command, const KsSim *first_sim) {
    const bool names_other_sim =
        command_is(command, "sim") && !names_match(command->argument, first_sim->name);
    const KsSim *sim =
        names_other_sim ? sim_list_find(&built_in_sims, command->argument, NULL) : NULL;
    return sim && !input_kind_of(sim)->takes_file ? scene_new(sim) : NULL;
}

bool schedule_check(const GArray *schedule, const Options *options, ScheduleStart start,
                    GError **error) {
    const KsSim *first_sim = start.scene->sim;
    const bool is_known = !sim_is_blank(first_sim) && !tour_has_stops(options->tour);
    g_autoptr(Scene) scene = is_known ? scene_copy(start.scene) : NULL;
    for (unsigned i = 0; i < schedule->len; i++) {
        const Scheduled *scheduled = &g_array_index(schedule, Scheduled, i);
        const Command *command = scheduled->command;
        const CommandContext context = {&built_in_sims, first_sim, scene,
                                        scene && scene->sim == first_sim &&
                                            start.has_growing_output};
        G_GNUC_UNUSED g_autoptr(UpdatePermit) permit =
            is_update(schedule, options, start.saved, command)
                ? update_permit_new(command->argument)
                : NULL;
        const bool is_valid = options->headless && command->info->pauses
                                  ? refusal(error, "without a window, nothing could end the pause")
                                  : command_check(command, &context, error);
        if (!is_valid && scheduled->text)
            g_prefix_error(error, "--at '%s': ", scheduled->text);
        if (!is_valid)
            return false;
        if (command->info->leaves_scene) {
            g_clear_pointer(&scene, scene_free);
            scene = scene_after(command, first_sim);
        }
    }
    return true;
}

static bool has_command(const GArray *schedule, const Tour *tour, CommandTest *passes) {
    for (unsigned i = 0; i < schedule->len; i++)
        if (passes(g_array_index(schedule, Scheduled, i).command, NULL))
            return true;
    return tour && tour_has_command(tour, passes, NULL);
}

static bool needs_picture(const Command *command, G_GNUC_UNUSED const void *data) {
    return command->info->needs_picture;
}

bool schedule_needs_picture(const GArray *schedule, const Tour *tour) {
    return has_command(schedule, tour, needs_picture);
}

// A file that is opened later may hold a `rewind` of its own.
static bool may_rewind(const Command *command, G_GNUC_UNUSED const void *data) {
    return command_is(command, "rewind") || command_is(command, "tour") ||
           (command_is(command, "open") && command->info->leaves_scene);
}

bool schedule_may_rewind(const GArray *schedule, const Tour *tour) {
    return has_command(schedule, tour, may_rewind);
}
