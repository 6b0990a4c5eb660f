#include "user/sketch.h"

#include <string.h>

#include "base/fault.h"
#include "base/system.h"
#include "compile/macros.h"
#include "io/file.h"
#include "user/lesson_times.h"
#include "user/sketch_actions.h"
#include "user/sketch_control.h"
#include "user/sketch_data.h"
#include "user/sketch_declaration.h"
#include "user/sketch_model.h"
#include "user/sketch_presets.h"
#include "user/sketch_run.h"
#include "user/sketch_tests.h"

enum { MAX_RESULTS_IN_FULL = 4 }; // With more results than this, they share lines of the panel.
enum { MAX_DECLARATIONS = 1000 };
static const char marker[] = "//:";

bool is_sketch_path(const char *path) {
    return has_extension(path, ".cl") || has_extension(path, ".cu");
}

const KsSim *sketch_sim(const Sketch *sketch) {
    return &sketch->sim;
}

RecordedTimes sketch_recorded_times(const KsSim *sim) {
    return sim_is_sketch(sim) ? ((const Sketch *)sim)->recorded_times : (RecordedTimes){0};
}

void sketch_set_secondary(Sketch *sketch) {
    sketch->is_secondary = true;
}

const char *secondary_sketch_path(const KsSim *sim) {
    return sim && sim_is_sketch(sim) && ((const Sketch *)sim)->is_secondary
               ? ((const Sketch *)sim)->shown
               : NULL;
}

Sketch *sketch_blank(const char *name) {
    Sketch *sketch = g_new0(Sketch, 1);
    sketch->text = g_string_chunk_new(1024);
    sketch->macros = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    sketch->program.path = sketch_intern(sketch, g_strdup(name));
    const unsigned needs = KS_NEEDS_COMPILER | (has_extension(name, ".cu") ? KS_NEEDS_CUDA : 0);
    sketch->layouts = g_ptr_array_new_with_free_func(g_free);
    sketch->rungs[0] = (KsRung){"sketch", "The sketch's own kernels.", NULL, needs};
    sketch->presets[0] =
        (KsPreset){"default", "The parameters as the sketch declares them.", "", 1};
    sketch->sim = (KsSim){
        .name = sketch_intern(sketch, g_utf8_make_valid(name, (gssize)strlen(name) - 3)),
        .title = sketch_intern(sketch, g_utf8_make_valid(name, -1)),
        .help = "A sketch. Edit it and save, and the window follows.",
        .params_size = sizeof(double) * MAX_PARAMS,
        .params = sketch->params,
        .presets = sketch->presets,
        .presets_count = 1,
        .buffers = sketch->buffer_list,
        .observables = sketch->observables,
        .rungs = sketch->rungs,
        .rungs_count = 1,
        .tolerance = DEFAULT_SKETCH_TOLERANCE,
        .step_name = "step",
        .rate_unit = "M items/s",
    };
    sketch_set_callbacks(&sketch->sim);
    return sketch;
}

void sketch_free(void *sketch) {
    Sketch *own = sketch;
    g_clear_pointer(&own->source, source_free);
    g_clear_pointer(&own->tokens, g_array_unref);
    for (size_t i = 0; i < own->action_count; i++)
        g_free(own->actions[i].bindings);
    g_ptr_array_unref(own->layouts);
    g_string_chunk_free(own->text);
    g_hash_table_unref(own->macros);
    g_free(own);
}

static double read_setting(Declaration *declaration, const char *name, double min, double max) {
    parser_accept(&declaration->parser, "=");
    const double value = parser_evaluate(&declaration->parser).value;
    if (!(value >= min && value <= max))
        parser_refuse(&declaration->parser, "%s must be from %s to %s", name,
                      format_exact(min).text, format_exact(max).text);
    return declaration->parser.error ? min : value;
}

// The keywords, in the order of the passes that read them. The file is read in three passes, so
// that a line may use what a later line declares.
enum {
    PARAM,
    BUFFER,
    SCRATCH,
    RESULT,
    START,
    STEP,
    DRAG,
    CHECK,
    RUNG,
    FINISH,
    ASSERT,
    VIEW,
    RATE,
    PRESET,
    BENCH,
    TITLE,
    ABOUT,
    SPEED,
    TOLERANCE,
    RANDOM,
    ANSWER,
    CASE,
    LIMIT,
    INSTRUCTIONS,
    KEYWORDS
};
static const char *const keywords[KEYWORDS] = {
    "param", "buffer", "scratch",   "result", "start",  "step",   "drag",  "check",
    "rung",  "finish", "assert",    "view",   "rate",   "preset", "bench", "title",
    "about", "speed",  "tolerance", "random", "answer", "case",   "limit", "instructions"};

static int pass_of(int keyword) {
    return keyword == PARAM ? 0 : keyword <= RESULT ? 1 : 2;
}

static void declare_title(Declaration *declaration) {
    declaration->sketch->sim.title = declaration_rest(declaration);
}

static void declare_about(Declaration *declaration) {
    declaration->sketch->sim.about = declaration_rest(declaration);
}

static void declare_bench(Declaration *declaration) {
    declaration->sketch->sim.gpu_bench = declaration_rest(declaration);
}

static void declare_speed(Declaration *declaration) {
    declaration->sketch->presets[0].speed =
        read_setting(declaration, "speed", MIN_SPEED, MAX_SPEED);
}

static void declare_tolerance(Declaration *declaration) {
    declaration->sketch->sim.tolerance = read_setting(declaration, "tolerance", 0, 1);
}

static void declare_instructions(Declaration *declaration) {
    declaration->sketch->max_instructions =
        (uint64_t)read_setting(declaration, "instructions", 1, 1e9);
}

static void (*const readers[KEYWORDS])(Declaration *) = {
    [PARAM] = declare_param,         [CHECK] = declare_check,
    [RUNG] = declare_rung,           [FINISH] = declare_finish,
    [ASSERT] = declare_assertion,    [VIEW] = declare_view,
    [RATE] = declare_rate,           [PRESET] = declare_preset,
    [BENCH] = declare_bench,         [TITLE] = declare_title,
    [ABOUT] = declare_about,         [SPEED] = declare_speed,
    [TOLERANCE] = declare_tolerance, [RANDOM] = declare_random,
    [ANSWER] = declare_answer,       [CASE] = declare_case,
    [LIMIT] = declare_limit,         [INSTRUCTIONS] = declare_instructions};

static void declare(Declaration *declaration, int keyword) {
    LineParser *parser = &declaration->parser;
    if (readers[keyword]) {
        readers[keyword](declaration);
    } else if (keyword <= RESULT) {
        declare_buffer(declaration, keyword == BUFFER    ? KS_STATE
                                    : keyword == SCRATCH ? KS_SCRATCH
                                                         : KS_RESULT);
    } else {
        declare_action(declaration, (Trigger)(keyword - START));
    }
    parser_accept(parser, ";");
    if (parser_accept(parser, "<<<"))
        parser_refuse(parser, "in place of <<< >>>, write 'over THREADS group THREADS_IN_A_BLOCK'");
    if (keyword <= RESULT && parser_accept(parser, ","))
        parser_refuse(parser, "give each declaration a line of its own");
    if (!parser_at_end(parser))
        parser_expected(parser, "the end of the line");
}

static bool read_line(Sketch *sketch, const char *text, unsigned line, int pass, GError **error) {
    Declaration declaration = {sketch, {text, scope_lookup, &declaration.scope}, {sketch}, line};
    LineParser *parser = &declaration.parser;
    if (parser_at_end(parser))
        return true;
    const ShortString word = parser_name(parser, "a declaration");
    const int keyword = parser->error ? -1
                                      : names_find(NAMES(keywords, KEYWORDS), word.text,
                                                   "declaration", &parser->error);
    g_autofree char *ambiguous = macros_first_ambiguous(sketch->macros, parser->at);
    if (ambiguous && keyword != TITLE && keyword != ABOUT)
        parser_refuse(parser, "'%s' has several definitions; leave one, or choose with #ifdef",
                      ambiguous);
    else if (keyword >= 0 && pass_of(keyword) == pass)
        declare(&declaration, keyword);
    if (declaration.scope.expanded > MAX_EXPANDED_BYTES) {
        g_clear_error(&parser->error); // That error only says that a name is not a number.
        parser_refuse(parser, "the macros in one line may expand to %d characters",
                      MAX_EXPANDED_BYTES);
    }
    if (parser->error)
        g_propagate_prefixed_error(error, parser->error, "%s:%u: ", sketch->shown, line);
    return !parser->error;
}

static bool read_lines(Sketch *sketch, char **lines, GError **error) {
    bool ok = true;
    for (int pass = 0; pass <= pass_of(STEP); pass++) {
        for (unsigned i = 0, count = 0; ok && lines[i]; i++) {
            const char *text = g_strchug(lines[i]);
            if (!g_str_has_prefix(text, marker))
                continue;
            if (++count > MAX_DECLARATIONS)
                return refusal(error, "%s:%u: a sketch may have %d lines that begin with '%s'",
                               sketch->shown, i + 1, MAX_DECLARATIONS, marker);
            ok = read_line(sketch, text + strlen(marker), i + 1, pass, error);
        }
    }
    if (lines[0] && g_str_has_prefix(lines[0], "// "))
        sketch->sim.help = sketch_intern(sketch, g_strstrip(g_utf8_make_valid(lines[0] + 3, -1)));
    return ok;
}

static bool has_action(const Sketch *sketch, Trigger trigger) {
    for (size_t i = 0; i < sketch->action_count; i++)
        if (sketch->actions[i].trigger == trigger && sketch->actions[i].kind == ACTION_LAUNCH)
            return true;
    return false;
}

static bool uses_images(const Sketch *sketch) {
    for (const Token *token = (Token *)sketch->tokens->data; token->length > 0; token++)
        if (token_is(token, "image2d_t"))
            return !sketch->source->is_cuda_c;
    return false;
}

static bool finish_sketch(Sketch *sketch, GError **error) {
    const GPtrArray *kernels = sketch->source->signatures;
    if (sketch->sim.buffers_count == 0 || !has_action(sketch, AT_STEP))
        return refusal(error,
                       "%s: a sketch needs a buffer and a kernel to step, declared in comments "
                       "such as these:\n//: buffer float cells[256][256]\n//: step %s",
                       sketch->shown,
                       kernels->len > 0 ? ((Signature *)kernels->pdata[0])->name : "KERNEL");
    if (!sketch_check_control(sketch, error))
        return false;
    if (has_action(sketch, AT_DRAG))
        sketch->sim.tool_help = "the sketch's own tool";
    else
        sketch->sim.drag = NULL;
    // A parameter that only `start` uses must restart.
    for (size_t i = 0; i < sketch->sim.params_count; i++)
        sketch->params[i].restarts |= (sketch->used[0] & ~sketch->used[1]) >> i & 1;
    Declaration last = {sketch};
    if (sketch->view_count > 1)
        declaration_add_param(&last, (KsParam){"view", "Which of the sketch's views to show.",
                                               KS_PARAM_CHOICE, .choices = sketch->view_names,
                                               .cosmetic = true});
    if (sketch->view_count == 0)
        sketch->views[sketch->view_count++] = sketch_default_view(sketch->buffers);
    sketch->sim.first_inspected = (size_t)(sketch->views[0].buffer - sketch->buffers);
    for (size_t i = 0; i < sketch->sim.observables_count; i++)
        sketch->observables[i].in_full = sketch->sim.observables_count <= MAX_RESULTS_IN_FULL;
    sketch->sim.program = &sketch->program;
    for (size_t i = 0; i < sketch->sim.rungs_count; i++) {
        sketch->rungs[i].program = &sketch->program;
        sketch->rungs[i].needs =
            sketch->rungs[0].needs | (uses_images(sketch) ? KS_NEEDS_IMAGES : 0);
    }
    sketch_finish_presets(&last);
    if (last.parser.error)
        g_propagate_prefixed_error(error, last.parser.error, "%s: ", sketch->shown);
    return !last.parser.error;
}

// It is read as a file of the user's would be, and its program is then the built-in file.
Sketch *sketch_of_lesson(const char *name) {
    g_autofree char *file = g_strconcat(name, ".cu", NULL);
    g_autofree char *path = g_strconcat(LESSONS_FOLDER, file, NULL);
    g_autoptr(SourceSet) source_set = source_set_of_text(file, embedded_text(path));
    Sketch *sketch = sketch_read(source_set, NULL, NULL);
    sketch->program.path = sketch_intern(sketch, g_steal_pointer(&path));
    return sketch;
}

Sketch *sketch_read(const SourceSet *source_set, GStrv defines, GError **error) {
    Sketch *sketch = sketch_blank(source_set->sketch);
    sketch->shown = sketch_intern(sketch, source_set_path(source_set, source_set->sketch));
    sketch->source = source_set_source(source_set, &sketch->program, defines, error);
    g_auto(GStrv) lines =
        g_strsplit(g_hash_table_lookup(source_set->files, source_set->sketch), "\n", 0);
    sketch->tokens = sketch->source
                         ? macros_preprocess(sketch->macros, sketch->source->text, defines, error)
                         : NULL;
    if (!sketch->tokens || !read_lines(sketch, lines, error) || !finish_sketch(sketch, error)) {
        error_set_build_fault(error);
        g_clear_pointer(&sketch, sketch_free);
    }
    if (sketch)
        sketch->recorded_times = lesson_times(
            &sketch->sim, g_hash_table_lookup(source_set->files, source_set->sketch), defines);
    return sketch;
}
