// What the runner does for a presenter: other sims, scenes, and rewinding.
#include "engine/checkpoint.h"
#include "engine/runner_parts.h"
#include "io/file.h"

bool is_show_command(const Command *command) {
    return (command->id >= FIRST_SHOW_COMMAND && command->id < FIRST_DEBUG_COMMAND) ||
           (command->id == COMMAND_OPEN && command_leaves_scene(command));
}

bool runner_is_at_home(const Runner *runner) {
    return sims_are_same(runner->controls.engine->scene->sim, runner->home);
}

static void drop_tool(Controls *controls) {
    g_array_set_size(controls->waiting_strokes, 0);
    controls->stroke.ends = true;
}

// The tools' notes on a step would not fit it after another sim's steps.
static bool clear_stage(Runner *runner, GError **error) {
    Debugger *debugger = runner->plan.debugger;
    Engine *engine = runner->controls.engine;
    if (runner_awaits_edit(runner))
        return refusal(error, "this sketch waits for an edit");
    if (runner->plan.must_compare && runner_is_unattended(runner))
        return refusal(error, "--compare follows one sim from one start");
    runner_release(runner);
    if (debugger->checking != CHECK_NOTHING && !engine->failed &&
        !engine_reach_step_end(engine, error))
        return false;
    debugger_close_tools(debugger);
    drop_tool(&runner->controls);
    return true;
}

static void settle_in(Runner *runner, bool has_changed) {
    Engine *engine = runner->controls.engine;
    runner->plan.debugger->engine = engine;
    if (!has_changed)
        return;
    rewind_forget(&runner->rewind);
    pace_begin(&runner->pace, engine);
    runner->halts_seen = engine->halts;
    runner->controls.paused = runner->paused_by_halt =
        engine->halt && !runner_is_unattended(runner);
    runner->controls.single_steps = 0;
    runner->outcome = (Outcome){runner->outcome.status, runner->outcome.steps};
    runner->commanded = true;
    runner->is_kept = false;
}

bool runner_open_scene(Runner *runner, const Scene *scene, const Snapshot *saved, GError **error) {
    const bool ok = clear_stage(runner, error) && wings_open(&runner->wings, scene, saved, error);
    runner->has_left_scene |= ok;
    settle_in(runner, ok);
    return ok;
}

static bool visit(Runner *runner, const Command *command, GError **error) {
    Controls *controls = &runner->controls;
    const int direction = command_direction(command);
    const KsSim *own = wings_own_sim(&runner->wings);
    const KsSim *sim = direction != 0 ? wings_next_sim(&runner->wings, direction)
                       : own && names_match(command->argument, own->name)
                           ? own
                           : sim_find(command->argument, error);
    if (!sim)
        return false;
    if (sim != controls->engine->scene->sim) {
        const bool was_paused = controls->paused && !runner->paused_by_halt;
        controls_say(controls, "Opening %s…", sim->name);
        const bool ok = clear_stage(runner, error) && wings_visit(&runner->wings, sim, error);
        settle_in(runner, ok);
        controls->paused |= was_paused;
        if (!ok) {
            g_prefix_error(error, "cannot open %s: ", sim->name);
            return false;
        }
    }
    return controls_say(controls, "%s A tells more.", sim->help);
}

static bool open_checkpoint(Runner *runner, const char *path, GError **error) {
    const KsSim *own = wings_own_sim(&runner->wings);
    if (!check_not_pipe(path, error))
        return false;
    g_autoptr(Snapshot) saved = own ? checkpoint_load(path, own, NULL, NULL) : NULL;
    saved = saved ? saved : checkpoint_load(path, NULL, NULL, error);
    return saved && runner_open_scene(runner, saved->scene, saved, error) &&
           controls_say(&runner->controls, "Opened %s", path);
}

static bool travel(Runner *runner, const Command *command, GError **error) {
    Controls *controls = &runner->controls;
    Engine *engine = controls->engine;
    const int count = command->number_count > 0 ? (int)CLAMP(command->numbers[0], 1, INT32_MAX) : 1;
    if (!rewind_go(&runner->rewind, engine, command->id == COMMAND_REWIND ? count : -count, error))
        return false;
    runner_release(runner);
    debugger_forget(runner->plan.debugger);
    controls->paused = !runner->plan.headless;
    controls->single_steps = 0;
    runner->paused_by_halt = false;
    drop_tool(controls);
    return controls_say(controls, "%s to %s %s. %s, and Space goes on.",
                        command->id == COMMAND_REWIND ? "Back" : "Forward",
                        engine->scene->sim->step_name, format_rounded((double)engine->step).text,
                        command->id == COMMAND_REWIND ? "Shift+Z goes forward" : "Z goes back");
}

bool runner_perform_show(Runner *runner, const Command *command, GError **error) {
    switch (command->id) {
    case COMMAND_SIM:
        return visit(runner, command, error);
    case COMMAND_REWIND:
    case COMMAND_FORWARD:
        return travel(runner, command, error);
    case COMMAND_OPEN:
        if (has_extension(command->argument, ".npz"))
            return open_checkpoint(runner, command->argument, error);
        return runner_perform_tour(runner, command, error);
    default:
        return runner_perform_tour(runner, command, error);
    }
}

// The state from just before a change is kept, so that Z takes the change back.
void runner_foresee(Runner *runner, const Command *command) {
    if (!command_table[command->id].changes_state)
        return;
    rewind_keep(&runner->rewind, runner->controls.engine,
                command->id == COMMAND_ADJUST ? KEEP_NOW_AND_THEN : KEEP_IF_CHEAP);
    rewind_note_change(&runner->rewind);
}

// Without a window every step is kept, so that a script's rewind repeats.
void runner_remember(Runner *runner) {
    if (!runner->finished && !runner->plan.debugger->holds)
        rewind_keep(&runner->rewind, runner->controls.engine,
                    runner->plan.headless     ? KEEP_ALWAYS
                    : runner->controls.paused ? KEEP_IF_CHEAP
                                              : KEEP_NOW_AND_THEN);
}
