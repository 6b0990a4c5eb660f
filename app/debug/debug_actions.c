// What the debugging commands do.
#include <string.h>

#include "debug/debugger.h"

static bool is_for_inspector(const Command *command) {
    return (command->id == COMMAND_ADJUST || command->id == COMMAND_DEFAULT) &&
           g_str_has_prefix(command->argument, INSPECTOR_PREFIX);
}

bool is_debug_command(const Command *command) {
    return (command->id >= FIRST_DEBUG_COMMAND && command->id < FIRST_VIEW_COMMAND) ||
           is_for_inspector(command);
}

static bool is_off(const Command *command) {
    return names_match(command->argument, "off");
}

static bool set_up_inspector(Inspector *inspector, const KsSim *sim, const Command *command,
                             GError **error) {
    if (!inspector_follow(inspector, sim, error))
        return false;
    if (!is_for_inspector(command))
        return is_off(command) || inspector_assign(inspector, command->argument, error);
    g_auto(GStrv) words = split_words(command->argument + strlen(INSPECTOR_PREFIX));
    double presses = 0;
    return (!words[0] || !words[1] || parse_real(words[1], "adjust", &presses, error)) &&
           inspector_adjust(inspector, words[0] ? words[0] : "", presses, error);
}

static bool inspect(Debugger *debugger, Controls *controls, const Command *command,
                    GError **error) {
    Inspector *inspector = &debugger->inspector;
    if (!set_up_inspector(inspector, controls->engine->scene->sim, command, error))
        return false;
    inspector->is_open = *command->argument ? !is_off(command) : !inspector->is_open;
    return true;
}

static bool compare(Debugger *debugger, Controls *controls, const Command *command,
                    GError **error) {
    Engine *engine = controls->engine;
    if (is_off(command) || (debugger->twin && !*command->argument)) {
        debugger_use_twin(debugger, NULL);
        debugger->inspector.is_open = false;
        return debugger_begin_comparing(debugger, engine, error) &&
               controls_say(controls, "The comparison has ended");
    }
    g_autofree char *text =
        *command->argument ? g_strdup(command->argument) : twin_suggest(engine, error);
    Twin *twin = text ? twin_new(engine->catalog, engine->scene->sim, text, error) : NULL;
    if (!twin)
        return false;
    controls_say(controls, "Starting %s…", twin->device->id);
    debugger_use_twin(debugger, twin);
    if (!debugger_begin_comparing(debugger, engine, error))
        return false;
    debugger->inspector.is_open = inspector_follow(&debugger->inspector, engine->scene->sim, NULL);
    return controls_say(controls, "Comparing each step with %s. I shows the sim's own picture.",
                        text);
}

static bool step_launch(Debugger *debugger, Controls *controls, GError **error) {
    Engine *engine = controls->engine;
    Inspector *inspector = &debugger->inspector;
    if (!inspector_follow(inspector, engine->scene->sim, error))
        return false;
    if (engine_has_ended(engine))
        return controls_say(controls, "It has finished; R starts it again");
    if (!inspector->launch && !inspector_settings(inspector)->changes)
        inspector_settings(inspector)->changes = debugger->has_shown_changes = true;
    inspector->is_open = controls->paused = true;
    controls->single_steps = 0;
    debugger->launches_wanted++;
    debugger->holds = false;
    return true;
}

// If the buffer on show has nothing bad, another may.
static bool jump(Debugger *debugger, Engine *engine, GError **error) {
    Inspector *inspector = &debugger->inspector;
    if (!inspector_follow(inspector, engine->scene->sim, error))
        return false;
    inspector->is_open = inspector->wants_jump = true;
    const Workspace *workspace = engine->workspace;
    const size_t shown = (size_t)inspector_settings(inspector)->buffer;
    KsRun run = engine_side_run(engine);
    for (size_t i = 0; !inspector->marked && !debugger->twin && i < workspace->count; i++) {
        const Buffer *buffer = &workspace->buffers[(shown + i) % workspace->count];
        const KsBuffer *declared = buffer->declared;
        if (!buffer->memory || !type_is_float(declared->type) ||
            (i > 0 && declared->role == KS_SCRATCH))
            continue;
        const HeatMap map = heat_map_of(declared, declared->type, buffer->shape, 1);
        const Survey survey = heat_map_survey(&run, &map);
        if (survey.nans + survey.infinities > 0)
            inspector_mark(inspector, declared, survey.first_bad);
    }
    if (inspector->marked)
        inspector_mark(inspector, inspector->marked, inspector->marked_index);
    return run_complete(&run, error);
}

bool debug_action_perform(Debugger *debugger, Controls *controls, const Command *command,
                          GError **error) {
    switch (command->id) {
    case COMMAND_LAUNCH:
        return step_launch(debugger, controls, error);
    case COMMAND_JUMP:
        return jump(debugger, controls->engine, error);
    case COMMAND_COMPARE:
        return compare(debugger, controls, command, error);
    case COMMAND_TIMING:
        debugger->timing.shown.is_open =
            command_switch(command, "on", debugger->timing.shown.is_open);
        return true;
    default:
        return inspect(debugger, controls, command, error);
    }
}

bool command_check(const Scene *scene, const Command *command, bool columns_are_fixed,
                   GError **error) {
    const KsSim *sim = scene->sim;
    if (!is_debug_command(command))
        return action_check(scene, command, columns_are_fixed, error);
    g_auto(Inspector) trial = {0};
    if (command->id == COMMAND_INSPECT || is_for_inspector(command))
        return set_up_inspector(&trial, sim, command, error);
    return command->id != COMMAND_COMPARE || !*command->argument || is_off(command) ||
           twin_check_text(sim, command->argument, error);
}
