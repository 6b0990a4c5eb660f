#include "debug/debug_commands.h"

#include <string.h>

#include "debug/reference_run.h"

static bool is_off(const Command *command) {
    return names_match(command->argument, "off");
}

// The arrow keys send `adjust` and `default`, with this prefix while the inspector is open.
static bool names_inspector_setting(const char *argument) {
    return g_str_has_prefix(argument, INSPECTOR_PREFIX);
}

static bool set_up_inspector(Inspector *inspector, const KsSim *sim, const Command *command,
                             GError **error) {
    if (!inspector_attach(inspector, sim, error))
        return false;
    if (command_is(command, "inspect"))
        return is_off(command) || inspector_assign(inspector, command->argument, error);
    g_auto(GStrv) words = split_words(command->argument + strlen(INSPECTOR_PREFIX));
    double presses = 0;
    return (!words[0] || !words[1] || parse_real(words[1], "adjust", &presses, error)) &&
           inspector_adjust(inspector, words[0] ? words[0] : "", presses, error);
}

static bool check_inspect(const Command *command, const CommandContext *context, GError **error) {
    g_auto(Inspector) scratch = {0};
    return !context->scene || set_up_inspector(&scratch, context->scene->sim, command, error);
}

static bool inspect(const Command *command, void *target, GError **error) {
    const DebugTarget *tools = target;
    Inspector *inspector = &tools->debugger->inspector;
    if (!set_up_inspector(inspector, engine_sim(tools->controls->engine), command, error))
        return false;
    const KsSim *sim = inspector->subject;
    if (sim->independent_steps > 0 && !inspector->is_open && !*command->argument)
        inspector_settings(inspector)->buffer = (int)sim->first_inspected;
    inspector->is_open = *command->argument ? !is_off(command) : !inspector->is_open;
    return true;
}

static bool check_compare(const Command *command, const CommandContext *context, GError **error) {
    return !context->scene || !*command->argument || is_off(command) ||
           reference_check_text(context->scene->sim, command->argument, error);
}

static bool compare(const Command *command, void *target, GError **error) {
    Debugger *debugger = ((DebugTarget *)target)->debugger;
    Controls *controls = ((DebugTarget *)target)->controls;
    Engine *engine = controls->engine;
    if (is_off(command) || (debugger->reference && !*command->argument)) {
        debugger_use_reference(debugger, NULL);
        debugger->inspector.is_open = false;
        return debugger_begin_comparing(debugger, engine, error) &&
               controls_say(controls, "The comparison has ended");
    }
    g_autofree char *text =
        *command->argument ? g_strdup(command->argument) : reference_suggest(engine, error);
    ReferenceRun *reference =
        text ? reference_new(engine_context(engine)->registry, engine_sim(engine), text, error)
             : NULL;
    if (!reference)
        return false;
    controls_say(controls, "Starting %s…", reference->device->id);
    debugger_use_reference(debugger, reference);
    if (!debugger_begin_comparing(debugger, engine, error))
        return false;
    debugger_show_comparison(debugger, engine);
    return controls_say(controls, "Comparing each step with %s. I shows the sim's own picture.",
                        text);
}

static bool step_launch(G_GNUC_UNUSED const Command *command, void *target, GError **error) {
    Debugger *debugger = ((DebugTarget *)target)->debugger;
    Controls *controls = ((DebugTarget *)target)->controls;
    Engine *engine = controls->engine;
    Inspector *inspector = &debugger->inspector;
    if (!inspector_attach(inspector, engine_sim(engine), error))
        return false;
    if (engine_has_ended(engine))
        return controls_say(controls, "It has finished; R starts it again");
    if (!inspector->launch && !inspector_settings(inspector)->changes)
        inspector_settings(inspector)->changes = debugger->stepping_shows_changes = true;
    inspector->is_open = controls->paused = true;
    controls->single_steps = 0;
    debugger->launches_wanted++;
    debugger->holds = false;
    return true;
}

// Jumps to the first bad value. If the inspected buffer has no NaN or infinity, it searches the
// other buffers.
static bool jump(G_GNUC_UNUSED const Command *command, void *target, GError **error) {
    Debugger *debugger = ((DebugTarget *)target)->debugger;
    Engine *engine = ((DebugTarget *)target)->controls->engine;
    Inspector *inspector = &debugger->inspector;
    if (!inspector_attach(inspector, engine_sim(engine), error))
        return false;
    inspector->is_open = inspector->wants_jump = true;
    const BufferSet *buffer_set = engine_buffer_set(engine);
    const size_t shown = (size_t)inspector_settings(inspector)->buffer;
    KsRun run = engine_side_run(engine);
    for (size_t i = 0; !inspector->marked && !debugger->reference && i < buffer_set->count; i++) {
        const Buffer *buffer = &buffer_set->buffers[(shown + i) % buffer_set->count];
        const KsBuffer *declared = buffer->declared;
        if (!buffer->memory || !type_is_float(declared->type) ||
            (i > 0 && declared->role == KS_SCRATCH))
            continue;
        const HeatMap map = heat_map_of(declared, declared->type, buffer->shape, 1);
        const BufferStatistics statistics = heat_map_statistics(&run, &map);
        if (statistics.nans + statistics.infinities > 0)
            inspector_mark(inspector, declared, statistics.first_bad);
    }
    if (inspector->marked)
        inspector_mark(inspector, inspector->marked, inspector->marked_index);
    return run_complete(&run, error);
}

static bool show_timing(const Command *command, void *target, G_GNUC_UNUSED GError **error) {
    Timings *shown = &((DebugTarget *)target)->debugger->timing.shown;
    shown->is_open = command_switch(command, "on", shown->is_open);
    return true;
}

// clang-format off
static const CommandInfo rows[] = {
    {"launch", "", "pause after one more launch", {{"Shift+N"}},
     .handler = step_launch, .repeats = true, .pauses = true},
    {"inspect", "[BUFFER|off] [NAME=VALUE...]", "inspect the buffers", {{"I"}},
     .handler = inspect, .check = check_inspect},
    {"adjust", .matches = names_inspector_setting,
     .handler = inspect, .check = check_inspect, .repeats = true, .changes_state = true},
    {"default", .matches = names_inspector_setting,
     .handler = inspect, .check = check_inspect, .changes_state = true},
    {"jump", "", "jump to the first bad value", {{"J"}},
     .handler = jump},
    {"compare", "[ID[/KERNEL]|off]", "compare with another device", {{"C"}},
     .handler = compare, .check = check_compare},
    {"timing", "[on|off]", "show where the time goes", {{"T"}},
     .handler = show_timing},
};
// clang-format on

const CommandGroup debug_commands = {rows, G_N_ELEMENTS(rows)};
