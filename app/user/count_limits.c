#include "user/count_limits.h"

#include <string.h>

#include "simt/kernel_fault.h"

// These follow the counts of counts.h.
enum { MAX_SECTORS = COUNT_KINDS, BANK_CONFLICTS, LINE_MEASURES };

typedef struct {
    Scope scope;
    const CaseRun *run; // NULL while the condition is only being read.
    GString *figures;   // "NAME is VALUE" for each measure that the condition has used.
    char *cause;        // Where the first of those comes from, or NULL.
} Evaluation;

static const char *measure_name(size_t measure) {
    return measure == MAX_SECTORS      ? "max_sectors"
           : measure == BANK_CONFLICTS ? "bank_conflicts"
                                       : count_name(measure);
}

static uint64_t measure_of(const LineMeter *line, size_t measure) {
    if (measure == BANK_CONFLICTS)
        return counts_of_space(&line->counts, SPACE_SHARED, COST) -
               counts_of_space(&line->counts, SPACE_SHARED, IDEAL_COST);
    return measure == MAX_SECTORS ? line->max_sectors : line->counts.of[measure];
}

static uint64_t measure_lines(const CaseRun *run, size_t measure, char **cause) {
    uint64_t total = 0;
    uint64_t most = 0;
    for (unsigned number = 1; number <= run->launches->len; number++) {
        const MeteredLaunch *launch = case_run_launch(run, number);
        for (unsigned place = 0; place < launch->grid.program->places->len; place++) {
            const uint64_t value = measure_of(&launch->lines[place], measure);
            total += value;
            if (value <= most)
                continue;
            most = value;
            g_autofree char *line = kernel_fault_lines(&(KernelFault){.place = (uint16_t)place},
                                                       &launch->grid, &(Fault){0});
            g_free(*cause);
            *cause = *line ? g_strconcat(" This line has the most:", line, NULL) : NULL;
        }
    }
    return measure == MAX_SECTORS ? most : total;
}

static uint64_t measure_reads(const CaseRun *run, size_t buffer, bool wants_most, char **cause) {
    const uint32_t *reads = run->logs[buffer].reads;
    uint64_t total = 0;
    size_t most = 0;
    for (size_t i = 0; i < shape_count(run->shapes[buffer]); i++) {
        total += reads[i];
        most = reads[i] > reads[most] ? i : most;
    }
    *cause = g_strdup_printf(" %s%s is read %s time%s.",
                             run->test_case->scene->sim->buffers[buffer]->name,
                             shape_index_text(run->shapes[buffer], most).text,
                             count_text(reads[most]).text, reads[most] == 1 ? "" : "s");
    return wants_most ? reads[most] : total;
}

static bool find_measure(const Evaluation *evaluation, const char *name, uint64_t *value,
                         char **cause) {
    const KsSim *sim = &evaluation->scope.sketch->sim;
    const CaseRun *run = evaluation->run;
    for (size_t measure = 0; measure < LINE_MEASURES; measure++) {
        if (g_str_equal(name, measure_name(measure))) {
            *value = run ? measure_lines(run, measure, cause) : 1;
            return true;
        }
    }
    for (size_t i = 0; i < sim->buffers_count; i++) {
        const char *rest = g_str_has_prefix(name, sim->buffers[i]->name)
                               ? name + strlen(sim->buffers[i]->name)
                               : "";
        if (g_str_equal(rest, "_reads") || g_str_equal(rest, "_max_reads")) {
            *value = run ? measure_reads(run, i, g_str_equal(rest, "_max_reads"), cause) : 1;
            return true;
        }
    }
    return false;
}

static bool look_up(void *context, const char *name, ExpressionValue *value) {
    Evaluation *evaluation = context;
    g_autofree char *cause = NULL;
    uint64_t count = 0;
    if (!find_measure(evaluation, name, &count, &cause))
        return scope_lookup(&evaluation->scope, name, value);
    *value = (ExpressionValue){(double)count}; // Not whole, so that a ratio keeps its fraction.
    GString *figures = evaluation->figures;
    g_string_append_printf(figures, "%s%s is %s", figures->len > 0 ? ", " : "", name,
                           count_text(count).text);
    if (!evaluation->cause)
        evaluation->cause = g_steal_pointer(&cause);
    return true;
}

bool limits_check(const Sketch *sketch, GError **error) {
    for (const SketchTest *test = sketch->tests; test < sketch->tests + sketch->test_count;
         test++) {
        if (!test_is_limit(test))
            continue;
        g_autoptr(GString) figures = g_string_new(NULL);
        LineParser parser = {test->text, look_up, &(Evaluation){{sketch}, .figures = figures}};
        parser_evaluate(&parser);
        if (!parser_at_end(&parser))
            parser_expected(&parser, "the end of the line");
        if (figures->len == 0)
            parser_refuse(&parser, "the condition uses no count");
        if (!parser.error)
            continue;
        g_propagate_prefixed_error(error, parser.error, "%s:%u: ", sketch->shown, test->line);
        error_append_line(error,
                          "A limit may use parameters, max_sectors, bank_conflicts, BUFFER_reads, "
                          "BUFFER_max_reads, and the counts of 'kernelscope profile --json'.");
        return false;
    }
    return true;
}

char *limit_find_excess(const Sketch *sketch, const SketchTest *limit, const CaseRun *run) {
    g_autoptr(GString) figures = g_string_new(NULL);
    Evaluation evaluation = {{sketch, run->test_case->scene}, run, figures};
    LineParser parser = {limit->text, look_up, &evaluation};
    const double value = parser_evaluate(&parser).value;
    g_autofree char *cause = evaluation.cause;
    g_clear_error(&parser.error); // limits_check() has read it.
    return value != 0 ? NULL
                      : g_strdup_printf("%s, and the limit is %s.%s", figures->str, limit->text,
                                        cause ? cause : "");
}
