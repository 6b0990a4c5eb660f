#include "session/sim_switcher.h"

#include "core/checkpoint.h"
#include "session/rewind.h"
#include "session/suspended_sims.h"

struct SimSwitcher {
    const Plan *plan;
    Controls *controls;
    Deferred *deferred;
    RunMonitor *monitor;

    const SimList *sims;
    const KsSim *first_sim;
    SuspendedSims suspended;
    Rewind rewind;
    unsigned switch_count, scene_count;
};

SimSwitcher *switcher_new(const Plan *plan, Controls *controls, Deferred *deferred,
                          RunMonitor *monitor) {
    SimSwitcher *switcher = g_new(SimSwitcher, 1);
    *switcher = (SimSwitcher){plan,
                              controls,
                              deferred,
                              monitor,
                              engine_context(controls->engine)->sims,
                              engine_sim(controls->engine),
                              suspended_new(&controls->engine),
                              rewind_new(plan->rewind_bytes)};
    return switcher;
}

void switcher_free(SimSwitcher *switcher) {
    rewind_clear(&switcher->rewind);
    suspended_clear(&switcher->suspended);
    g_free(switcher);
}

unsigned switcher_switch_count(const SimSwitcher *switcher) {
    return switcher->switch_count;
}

unsigned switcher_scene_count(const SimSwitcher *switcher) {
    return switcher->scene_count;
}

Engine *switcher_first_engine(const SimSwitcher *switcher) {
    return suspended_find(&switcher->suspended, switcher->first_sim);
}

bool switcher_shows_first_sim(const SimSwitcher *switcher) {
    return switcher_first_engine(switcher) == switcher->controls->engine;
}

const KsSim *switcher_user_sim(const SimSwitcher *switcher) {
    return suspended_user_sim(&switcher->suspended);
}

// Refuses a switch that the run does not allow. Otherwise closes the debugging tools, whose records
// of the step under way would be stale after another sim's steps.
static bool prepare_switch(SimSwitcher *switcher, GError **error) {
    Debugger *debugger = switcher->plan->debugger;
    Engine *engine = switcher->controls->engine;
    if (plan_awaits_edit(switcher->plan))
        return refusal(error, "this sketch waits for an edit");
    if (switcher->plan->must_compare && plan_is_unattended(switcher->plan))
        return refusal(error, "--compare follows one sim from one start");
    run_monitor_release(switcher->monitor);
    if (debugger->checking != CHECK_NOTHING && !engine_has_failed(engine) &&
        !engine_reach_step_end(engine, error))
        return false;
    debugger_close_tools(debugger);
    deferred_drop_strokes(switcher->deferred);
    return true;
}

static void note_switch(SimSwitcher *switcher) {
    switcher->switch_count++;
    rewind_forget(&switcher->rewind);
    run_monitor_note_switch(switcher->monitor);
    switcher->controls->single_steps = 0;
    switcher->controls->needs_redraw = true;
}

bool switcher_open_scene(SimSwitcher *switcher, const Scene *scene, const Snapshot *saved,
                         GError **error) {
    if (!prepare_switch(switcher, error) ||
        !suspended_open(&switcher->suspended, scene, saved, error))
        return false;
    switcher->scene_count++;
    note_switch(switcher);
    return true;
}

static bool check_sim(const Command *command, const CommandContext *context, GError **error) {
    return command_direction(command) != 0 ||
           names_match(command->argument, context->first_sim->name) ||
           sim_list_find(context->sims, command->argument, error);
}

static bool switch_sim(const Command *command, void *target, GError **error) {
    SimSwitcher *switcher = target;
    Controls *controls = switcher->controls;
    const int direction = command_direction(command);
    const KsSim *user_sim = suspended_user_sim(&switcher->suspended);
    const KsSim *sim = direction != 0 ? suspended_next_sim(&switcher->suspended, direction)
                       : user_sim && names_match(command->argument, user_sim->name)
                           ? user_sim
                           : sim_list_find(switcher->sims, command->argument, error);
    if (!sim)
        return false;
    if (sim != engine_sim(controls->engine)) {
        const bool was_paused = controls->paused && !controls->is_paused_by_halt;
        controls_say(controls, "Opening %s…", sim->name);
        const bool ok =
            prepare_switch(switcher, error) && suspended_resume(&switcher->suspended, sim, error);
        if (ok)
            note_switch(switcher);
        controls->paused |= was_paused;
        if (!ok) {
            g_prefix_error(error, "cannot open %s: ", sim->name);
            return false;
        }
    }
    return controls_say(controls, "%s A tells more.", sim->help);
}

static bool names_checkpoint(const char *argument) {
    return has_extension(argument, ".npz");
}

static bool open_checkpoint(const Command *command, void *target, GError **error) {
    SimSwitcher *switcher = target;
    const char *path = command->argument;
    const KsSim *user_sim = suspended_user_sim(&switcher->suspended);
    if (!check_not_pipe(path, error))
        return false;
    g_autoptr(Snapshot) saved =
        user_sim ? checkpoint_load(switcher->sims, path, user_sim, NULL, NULL) : NULL;
    saved = saved ? saved : checkpoint_load(switcher->sims, path, NULL, NULL, error);
    return saved && switcher_open_scene(switcher, saved->scene, saved, error) &&
           controls_say(switcher->controls, "Opened %s", path);
}

// Goes back by `count` states, or forward if that is negative.
static bool move_in_history(SimSwitcher *switcher, int count, GError **error) {
    Controls *controls = switcher->controls;
    Engine *engine = controls->engine;
    if (!rewind_go(&switcher->rewind, engine, count, error))
        return false;
    run_monitor_release(switcher->monitor);
    debugger_invalidate(switcher->plan->debugger);
    controls->paused = !switcher->plan->headless;
    controls->single_steps = 0;
    controls->is_paused_by_halt = false;
    deferred_drop_strokes(switcher->deferred);
    return controls_say(controls, "%s to %s %s. %s, and Space goes on.",
                        count > 0 ? "Back" : "Forward", engine_sim(engine)->step_name,
                        format_rounded((double)engine_steps(engine)).text,
                        count > 0 ? "Shift+Z goes forward" : "Z goes back");
}

static int requested_state_count(const Command *command) {
    return command->number_count > 0 ? (int)CLAMP(command->numbers[0], 1, INT32_MAX) : 1;
}

static bool go_back(const Command *command, void *target, GError **error) {
    return move_in_history(target, requested_state_count(command), error);
}

static bool go_forward(const Command *command, void *target, GError **error) {
    return move_in_history(target, -requested_state_count(command), error);
}

void switcher_snapshot_before(SimSwitcher *switcher, const Command *command) {
    if (!command->info->changes_state)
        return;
    rewind_snapshot(&switcher->rewind, switcher->controls->engine,
                    command->info->repeats ? SNAPSHOT_PERIODICALLY : SNAPSHOT_IF_CHEAP);
    rewind_note_change(&switcher->rewind);
}

// Without a window every step is kept, so that a script's `rewind` always reaches the same state.
void switcher_snapshot_if_due(SimSwitcher *switcher) {
    if (!switcher->controls->has_finished && !switcher->plan->debugger->holds)
        rewind_snapshot(&switcher->rewind, switcher->controls->engine,
                        switcher->plan->headless     ? SNAPSHOT_ALWAYS
                        : switcher->controls->paused ? SNAPSHOT_IF_CHEAP
                                                     : SNAPSHOT_PERIODICALLY);
}

bool switcher_snapshots_every_step(const SimSwitcher *switcher) {
    return switcher->plan->headless && switcher->rewind.max_bytes > 0;
}

void switcher_note_change(SimSwitcher *switcher) {
    rewind_note_change(&switcher->rewind);
}

// clang-format off
static const CommandInfo rows[] = {
    {"sim", "[NAME|next|previous]", "next sim; Shift goes back",
     {{"Tab", "next"}, {"Shift+Tab", "previous"}},
     .handler = switch_sim, .check = check_sim, .leaves_scene = true},
    {"open", .matches = names_checkpoint,
     .handler = open_checkpoint, .changes_state = true, .leaves_scene = true},
    {"rewind", "[STATES]", "go back to an earlier state", {{"Z"}},
     .handler = go_back, .numeric = true, .repeats = true},
    {"forward", "[STATES]", "and forward again", {{"Shift+Z"}},
     .handler = go_forward, .numeric = true, .repeats = true},
};
// clang-format on

const CommandGroup switcher_commands = {rows, G_N_ELEMENTS(rows)};
