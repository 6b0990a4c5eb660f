#include "debug/trace_commands.h"

#include <string.h>

#include "core/drawing.h"
#include "debug/trace_causes.h"
#include "debug/trace_moves.h"

enum { MAX_MOVES = 1000000 };
static const double max_ticks_per_second = 10000;

static Tracer *tracer_of(void *target) {
    return &((DebugTarget *)target)->debugger->tracer;
}

static Engine *engine_of(void *target) {
    return ((DebugTarget *)target)->controls->engine;
}

// A step that is held between two launches is traced from there. Any other is finished first. A sim
// that has ended has no next step, so its last one is traced.
static StepRecord *record_live_state(void *target, GError **error) {
    Engine *engine = engine_of(target);
    StepRecord *last_step = ((DebugTarget *)target)->debugger->last_step;
    if (engine_has_ended(engine) && last_step)
        return step_record_ref(last_step);
    return ((DebugTarget *)target)->debugger->holds || engine_reach_step_end(engine, error)
               ? step_record_new(engine, error)
               : NULL;
}

static bool open_if_closed(void *target, TraceChoice choice, GError **error) {
    Tracer *tracer = tracer_of(target);
    Engine *engine = engine_of(target);
    if (!((DebugTarget *)target)->debugger->holds && tracer_is_open(tracer) &&
        !(engine_reach_step_end(engine, error) &&
          tracer_refresh(tracer, engine, ~(unsigned)CHANGED_STEP, error)))
        return false;
    const bool chooses = choice.kernel || choice.has_launch;
    if (tracer_is_open(tracer) && !chooses)
        return true;
    // A fault's record has only its own launch.
    const bool keeps_record = tracer_is_open(tracer) && tracer->record->is_whole &&
                              !(run_version_changes(&tracer->version, engine) & CHANGED_STEP);
    g_autoptr(StepRecord) record =
        keeps_record ? step_record_ref(tracer->record) : record_live_state(target, error);
    return record && tracer_open(tracer, engine, record, choice, error);
}

// trace [KERNEL|off] [NAME=VALUE...]

typedef enum { LAUNCH, GROUP, ELEMENT, WARP, THREAD, TICK, LINE, LAYOUT, SETTINGS } Setting;
static const char *const setting_names[SETTINGS] = {"launch", "group", "element", "warp",
                                                    "thread", "tick",  "line",    "layout"};

typedef struct {
    GStrv words;
    const char *kernel;
    const char *values[SETTINGS];  // NULL for those that are not given.
    uint32_t numbers[SETTINGS][3]; // A value's numbers, if it has any.
} TraceWords;

static void trace_words_clear(TraceWords *parsed) {
    g_strfreev(parsed->words);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TraceWords, trace_words_clear)

static bool parse_value(TraceWords *parsed, Setting setting, GError **error) {
    static const char *const layouts[] = {"automatic", "shape", "banks", "next"};
    const char *value = parsed->values[setting];
    const char *name = setting_names[setting];
    if (setting == LAYOUT) {
        const int found = names_find(NAMES(layouts, G_N_ELEMENTS(layouts)), value, name, error);
        parsed->numbers[LAYOUT][0] = (uint32_t)found;
        return found >= 0;
    }
    if (setting == ELEMENT || (setting == TICK && names_match(value, "end")) ||
        (setting == THREAD && names_match(value, "none"))) {
        parsed->numbers[setting][0] = UINT32_MAX;
        return true;
    }
    g_autofree char *spaced = g_strdelimit(g_strdup(value), "(),", ' ');
    g_auto(GStrv) parts = split_words(spaced);
    const bool has_axes = setting == GROUP || setting == THREAD;
    if (!parts[0] || g_strv_length(parts) > (has_axes ? 3 : 1))
        return refusal(error, "%s takes %s, not '%s'", name,
                       has_axes ? "X, X,Y or X,Y,Z" : "one number", value);
    for (unsigned i = 0; parts[i]; i++) {
        uint64_t number = 0;
        if (!parse_count(parts[i], name, INT32_MAX, &number, error))
            return false;
        if (number == 0 && (setting == LAUNCH || setting == TICK || setting == LINE))
            return refusal(error, "%s counts from 1", name);
        parsed->numbers[setting][i] = (uint32_t)number;
    }
    return true;
}

// Spaces round an equals sign, and after a comma, do not end a word.
static bool parse_trace(const char *argument, TraceWords *parsed, GError **error) {
    g_autoptr(GRegex) spaces = g_regex_new("\\s*([=,])\\s*", G_REGEX_RAW, 0, NULL);
    g_autofree char *joined = g_regex_replace(spaces, argument, -1, 0, "\\1", 0, NULL);
    parsed->words = split_words(joined);
    for (char **word = parsed->words; *word; word++) {
        char *equals = strchr(*word, '=');
        if (!equals && word != parsed->words)
            return refusal(error, "expected NAME=VALUE, as in group=1,0, and not '%s'", *word);
        if (!equals) {
            parsed->kernel = *word;
            continue;
        }
        *equals = '\0';
        const int setting =
            names_find(NAMES(setting_names, SETTINGS), *word, "setting of a trace", error);
        if (setting < 0)
            return false;
        parsed->values[setting] = equals + 1;
        if (!parse_value(parsed, (Setting)setting, error))
            return false;
    }
    return true;
}

static bool check_trace(const Command *command, const CommandContext *context, GError **error) {
    g_auto(TraceWords) parsed = {0};
    return parse_trace(command->argument, &parsed, error) &&
           (!context->scene || !parsed.values[ELEMENT] ||
            element_parse(parsed.values[ELEMENT], context->scene->sim, NULL, &(Element){0}, error));
}

// One number counts through the whole group.
static bool choose_thread(Tracer *tracer, const uint32_t index[3], GError **error) {
    const Trace *trace = tracer->report.trace;
    const uint32_t *size = trace->group_size;
    const bool is_flat = index[1] == 0 && index[2] == 0;
    if (index[0] != UINT32_MAX &&
        (is_flat ? index[0] >= trace->thread_count
                 : index[0] >= size[0] || index[1] >= size[1] || index[2] >= size[2]))
        return refusal(error, "the last thread of a group is %s",
                       trace_thread_text(trace, trace->thread_count - 1).text);
    tracer_choose_thread(tracer,
                         index[0] == UINT32_MAX ? NO_THREAD : (int)group_index(size, index));
    return true;
}

// The next layout differs from the one on show, which may have been chosen automatically.
static SharedLayout next_layout(const TraceReport *report) {
    const TraceStatement *statement = trace_report_statement(report);
    bool shows_banks = report->layout == LAYOUT_BANKS;
    for (unsigned i = 0; report->layout == LAYOUT_AUTOMATIC && i < statement->access_count; i++)
        shows_banks |=
            trace_access_suits_banks(report->trace, trace_access(report->trace, statement, i));
    return shows_banks ? LAYOUT_SHAPE : LAYOUT_BANKS;
}

static bool apply_setting(Tracer *tracer, const TraceWords *parsed, Setting setting, bool is_new,
                          GError **error) {
    const uint32_t *numbers = parsed->numbers[setting];
    TraceReport *report = &tracer->report;
    TraceCursor cursor = report->cursor;
    Element element;
    switch (setting) {
    case GROUP:
        return tracer_choose_group(tracer, numbers, error);
    case ELEMENT:
        return element_parse(parsed->values[ELEMENT], tracer->record->sim, tracer->record->shapes,
                             &element, error) &&
               trace_element(tracer, element, error);
    case THREAD:
        return choose_thread(tracer, numbers, error);
    case LINE:
        return trace_move_to_line(tracer, numbers[0], is_new, error);
    case WARP:
        if (numbers[0] >= report->trace->warp_count)
            return refusal(error, "the last warp of a group is %u", report->trace->warp_count - 1);
        return trace_move_by(tracer, NULL, BY_WARP, (int)numbers[0] - (int)cursor.warp, error);
    case TICK:
        cursor = (TraceCursor){numbers[0] - 1, cursor.warp, -1};
        break;
    default:
        report->layout = numbers[0] > LAYOUT_BANKS ? next_layout(report) : (SharedLayout)numbers[0];
    }
    tracer_move(tracer, cursor);
    return true;
}

static bool trace_with(const char *argument, void *target, GError **error) {
    Tracer *tracer = tracer_of(target);
    g_auto(TraceWords) parsed = {0};
    if (names_match(argument, "off") || (!*argument && tracer_is_open(tracer))) {
        tracer_close(tracer);
        return true;
    }
    if (!parse_trace(argument, &parsed, error))
        return false;
    TraceChoice choice = {parsed.kernel, parsed.values[LAUNCH] != NULL,
                          MAX(parsed.numbers[LAUNCH][0], 1) - 1};
    memcpy(choice.group, parsed.numbers[GROUP], sizeof choice.group);
    const bool is_new = !tracer_is_open(tracer) || choice.kernel || choice.has_launch;
    bool ok = open_if_closed(target, choice, error);
    if (ok && (parsed.values[TICK] || parsed.values[LINE]))
        tracer_set_playing(tracer, false);
    for (Setting setting = GROUP; ok && setting < SETTINGS; setting++)
        ok = !parsed.values[setting] || apply_setting(tracer, &parsed, setting, is_new, error);
    return ok;
}

static bool trace(const Command *command, void *target, GError **error) {
    return trace_with(command->argument, target, error);
}

// next [UNIT] [COUNT], and previous

static bool parse_move(const Command *command, MoveUnit *unit, uint64_t *count, GError **error) {
    g_auto(GStrv) words = split_words(command->argument);
    const bool has_unit = words[0] && (words[1] || !g_ascii_isdigit(words[0][0]));
    const int found =
        has_unit ? names_find(NAMES(move_unit_names, MOVE_UNITS), words[0], "move", error) : 0;
    *unit = (MoveUnit)MAX(found, 0);
    *count = 1;
    return found >= 0 &&
           (!words[has_unit] || parse_count(words[has_unit], "the count", MAX_MOVES, count, error));
}

static bool check_move(const Command *command, G_GNUC_UNUSED const CommandContext *context,
                       GError **error) {
    return parse_move(command, &(MoveUnit){0}, &(uint64_t){0}, error);
}

static bool move(const Command *command, void *target, GError **error) {
    MoveUnit unit;
    uint64_t count = 0;
    if (!parse_move(command, &unit, &count, error) ||
        !open_if_closed(target, (TraceChoice){0}, error))
        return false;
    if (unit <= BY_BARRIER)
        tracer_set_playing(tracer_of(target), false);
    return trace_move_by(tracer_of(target), engine_of(target), unit,
                         command_is(command, "next") ? (int)count : -(int)count, error);
}

// play [on|off|RATE]

static bool parse_play(const Command *command, double *rate, GError **error) {
    if (!*command->argument || names_match(command->argument, "on") ||
        names_match(command->argument, "off"))
        return true;
    return parse_real(command->argument, "the rate", rate, error) &&
           ((*rate > 0 && *rate <= max_ticks_per_second) ||
            refusal(error, "the rate is in ticks a second, above 0 and up to %s",
                    format_rounded(max_ticks_per_second).text));
}

static bool check_play(const Command *command, G_GNUC_UNUSED const CommandContext *context,
                       GError **error) {
    return parse_play(command, &(double){0}, error);
}

static bool play(const Command *command, void *target, GError **error) {
    Tracer *tracer = tracer_of(target);
    double rate = tracer->ticks_per_second;
    if (!parse_play(command, &rate, error) || !open_if_closed(target, (TraceChoice){0}, error))
        return false;
    tracer->ticks_per_second = rate;
    tracer_set_playing(tracer, *command->argument ? !names_match(command->argument, "off")
                                                  : !tracer->report.is_playing);
    return true;
}

// writer [ELEMENT...|NUMBER]

static bool names_element(const char *argument) {
    return *argument && !g_ascii_isdigit(*argument);
}

static bool check_writer(const Command *command, const CommandContext *context, GError **error) {
    if (!names_element(command->argument))
        return !*command->argument || parse_count(command->argument, "the load's number", MAX_FEEDS,
                                                  &(uint64_t){0}, error);
    return !context->scene ||
           element_parse(command->argument, context->scene->sim, NULL, &(Element){0}, error);
}

static bool find_writer(const char *name, void *target, GError **error) {
    Debugger *debugger = ((DebugTarget *)target)->debugger;
    Engine *engine = engine_of(target);
    if (!debugger->holds && !engine_reach_step_end(engine, error))
        return false;
    g_autoptr(StepRecord) record = debugger->last_step ? step_record_ref(debugger->last_step)
                                                       : record_live_state(target, error);
    Element element;
    if (!record || !element_parse(name, record->sim, record->shapes, &element, error))
        return false;
    if (element.buffer->role == KS_HOST_STATE || element.buffer->role == KS_AVERAGE)
        return refusal(error, "'%s' is on the host, where no kernel writes", element.buffer->name);
    return trace_writer(&debugger->tracer, engine, record, element, debugger->last_step != NULL,
                        error);
}

static bool writer(const Command *command, void *target, GError **error) {
    const Debugger *debugger = ((DebugTarget *)target)->debugger;
    const Inspector *inspector = &debugger->inspector;
    Tracer *tracer = tracer_of(target);
    uint64_t number = 0;
    if (names_element(command->argument))
        return find_writer(command->argument, target, error);
    if (tracer_is_open(tracer))
        return (!*command->argument ||
                parse_count(command->argument, "the load's number", MAX_FEEDS, &number, error)) &&
               open_if_closed(target, (TraceChoice){0}, error) &&
               trace_input_writer(tracer, engine_of(target), (unsigned)number, error);
    if (inspector->is_open && inspector->inspection.element[0])
        return find_writer(inspector->inspection.element, target, error);
    Report *report = engine_report(engine_of(target));
    const GradeReport grade = report->grade;
    report_unref(report);
    if (*grade.trace_settings) {
        if (!trace_with(grade.trace_settings, target, error))
            return false;
        trace_move_to_stray_access(tracer); // In a loop, the line may first run without a fault.
        return true;
    }
    if (*grade.element)
        return find_writer(grade.element, target, error);
    if (grade.count > 0)
        return refusal(error,
                       "no thread has written a wrong value in this test; X traces the kernel");
    return refusal(error, "press I and point at an element, or name one, as in 'writer %s[0]'",
                   engine_sim(engine_of(target))->buffers_count > 0
                       ? engine_sim(engine_of(target))->buffers[0]->name
                       : "a");
}

static bool show_source(const Command *command, void *target, G_GNUC_UNUSED GError **error) {
    SourcePanel *panel = &((DebugTarget *)target)->debugger->source_panel;
    const bool is_wanted = command_switch(command, "on", panel->report.is_open);
    if (!is_wanted)
        source_panel_clear(panel);
    else
        tracer_close(tracer_of(target));
    panel->report.is_open = is_wanted;
    return true;
}

// clang-format off
static const KeyBinding trace_keys[] = {
    {"Home", "tick=1", "to the start"}, {"End", "tick=end", "to the end"},
    {"V", "layout=next", "shared memory by shape or by bank"}, {NULL}};
static const KeyBinding next_keys[] = {
    {"Right", "statement", "next statement; Left goes back"},
    {"Shift+Right", "access", "next access to memory"},
    {"Ctrl+Right", "barrier", "next barrier"},
    {"Down", "warp", "next warp; Up goes back"},
    {"Shift+Down", "thread", "next thread"},
    {"G", "group", "next group; Shift goes back"},
    {"Tab", "launch", "next launch; Shift goes back"},
    {"J", "fault", "to the fault, or a race's other access"}, {NULL}};
static const KeyBinding previous_keys[] = {
    {"Left", "statement"}, {"Shift+Left", "access"}, {"Ctrl+Left", "barrier"}, {"Up", "warp"},
    {"Shift+Up", "thread"}, {"Shift+G", "group"}, {"Shift+Tab", "launch"}, {NULL}};
static const KeyBinding play_keys[] = {{"Space", "", "play, or stop"}, {NULL}};
static const KeyBinding writer_keys[] = {
    {"W", "", "back to where a value came from"},
    {"1", "1", "the same, for load 1 to 6"}, {"2", "2"}, {"3", "3"}, {"4", "4"}, {"5", "5"}, {"6", "6"},
    {NULL}};

static const CommandInfo rows[] = {
    {"trace", "[KERNEL|off] [NAME=VALUE...]", "trace a group's threads", {{"X"}}, trace_keys,
     .handler = trace, .check = check_trace},
    {"next", "[MOVE] [COUNT]", "in a trace, go on to the next statement, access or the like",
     .trace_bindings = next_keys, .handler = move, .check = check_move, .repeats = true},
    {"previous", "[MOVE] [COUNT]", "and back",
     .trace_bindings = previous_keys, .handler = move, .check = check_move, .repeats = true},
    {"play", "[on|off|RATE]", "play the trace, at so many ticks a second",
     .trace_bindings = play_keys, .handler = play, .check = check_play},
    {"writer", "[ELEMENT...|NUMBER]", "who wrote this value?", {{"W"}}, writer_keys,
     .handler = writer, .check = check_writer, .looks_back = true},
    {"source", "[on|off]", "show the kernel's source", {{"U"}},
     .handler = show_source},
};
// clang-format on

const CommandGroup trace_commands = {rows, G_N_ELEMENTS(rows)};
