#include "user/count_limits.h"

#include <string.h>

#include "simt/kernel_fault.h"

// These follow the counts of counts.h.
enum {
    EXCESS_SECTORS = COUNT_KINDS,
    BANK_CONFLICTS,
    MAX_SECTORS,
    MAX_THREAD_ACCESSES,
    LINE_MEASURES
};

typedef struct {
    Scope scope;
    const CaseRun *run; // NULL while the condition is only being read.
    GString *figures;   // "NAME is VALUE" for each measure that the condition has used.
    Excess first;       // Where the first of those comes from.
} Evaluation;

static const char *measure_name(size_t measure) {
    static const char *const names[] = {"excess_sectors", "bank_conflicts", "max_sectors",
                                        "max_thread_accesses"};
    return measure < COUNT_KINDS ? count_name(measure) : names[measure - COUNT_KINDS];
}

static uint64_t measure_of(const LineMeter *line, size_t measure) {
    if (measure < COUNT_KINDS)
        return line->counts.of[measure];
    if (measure >= MAX_SECTORS)
        return measure == MAX_SECTORS ? line->max_sectors : line->max_thread_accesses;
    const Space space = measure == BANK_CONFLICTS ? SPACE_SHARED : SPACE_GLOBAL;
    return counts_of_space(&line->counts, space, COST) -
           counts_of_space(&line->counts, space, IDEAL_COST);
}

static uint64_t measure_lines(const CaseRun *run, size_t measure, Excess *cause) {
    uint64_t total = 0;
    uint64_t most = 0;
    for (unsigned number = 1; number <= run->launches->len; number++) {
        const MeteredLaunch *launch = case_run_launch(run, number);
        for (unsigned place = 0; place < launch->grid.program->places->len; place++) {
            const uint64_t value = measure_of(&launch->lines[place], measure);
            total += value;
            if (value > most)
                *cause = (Excess){NULL, number, (uint16_t)place};
            most = MAX(most, value);
        }
    }
    if (measure == MAX_THREAD_ACCESSES) // No one line is the cause.
        *cause = (Excess){0};
    g_autofree char *line =
        cause->launch > 0
            ? kernel_fault_lines(&(KernelFault){.place = cause->place},
                                 &case_run_launch(run, cause->launch)->grid, &(Fault){0})
            : NULL;
    cause->text = line && *line ? g_strconcat(" This line has the most:", line, NULL) : NULL;
    return measure >= MAX_SECTORS ? most : total;
}

static uint64_t measure_reads(const CaseRun *run, size_t buffer, bool wants_most, Excess *cause) {
    const uint32_t *reads = run->logs[buffer].reads;
    uint64_t total = 0;
    size_t most = 0;
    for (size_t i = 0; i < shape_count(run->shapes[buffer]); i++) {
        total += reads[i];
        most = reads[i] > reads[most] ? i : most;
    }
    cause->text = g_strdup_printf(" %s%s is read %s time%s.",
                                  run->test_case->scene->sim->buffers[buffer]->name,
                                  shape_index_text(run->shapes[buffer], most).text,
                                  count_text(reads[most]).text, reads[most] == 1 ? "" : "s");
    return wants_most ? reads[most] : total;
}

static bool find_measure(const Evaluation *evaluation, const char *name, uint64_t *value,
                         Excess *cause) {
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
    Excess cause = {0};
    uint64_t count = 0;
    if (!find_measure(evaluation, name, &count, &cause))
        return scope_lookup(&evaluation->scope, name, value);
    *value = (ExpressionValue){(double)count}; // Not whole, so that a ratio keeps its fraction.
    GString *figures = evaluation->figures;
    g_string_append_printf(figures, "%s%s is %s", figures->len > 0 ? ", " : "", name,
                           count_text(count).text);
    if (evaluation->first.text)
        g_free(cause.text);
    else
        evaluation->first = cause;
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
        if (!strpbrk(test->text, "<>=!"))
            parser_refuse(&parser,
                          "the condition compares nothing; write one such as 'max_sectors <= 4'");
        if (!parser.error)
            continue;
        g_propagate_prefixed_error(error, parser.error, "%s:%u: ", sketch->shown, test->line);
        error_append_line(error,
                          "A limit may use parameters, max_sectors, excess_sectors, "
                          "bank_conflicts, max_thread_accesses, BUFFER_reads, "
                          "BUFFER_max_reads, and the counts of 'kernelscope profile --json'.");
        return false;
    }
    return true;
}

// Returns " (N here)" if a clause ends in a bound that is no plain number, for the caller to free.
static char *describe_bound(Scope scope, const char *clause) {
    g_autoptr(GRegex) comparison =
        g_regex_new("[^<>](<=?|>=?|==)(?![<>=])(.*[A-Za-z].*)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *bound =
        g_regex_match(comparison, clause, 0, &match) ? g_match_info_fetch(match, 2) : NULL;
    LineParser parser = {bound ? bound : "", scope_lookup, &scope};
    const double value = parser_evaluate(&parser).value;
    g_autoptr(GError) error = parser.error;
    return error || strstr(clause, "||")
               ? g_strdup("")
               : g_strdup_printf(" (%s here)", format_rounded(value).text);
}

static Excess test_clause(const Sketch *sketch, const char *clause, const CaseRun *run) {
    g_autoptr(GString) figures = g_string_new(NULL);
    Evaluation evaluation = {{sketch, run->test_case->scene}, run, figures};
    LineParser parser = {clause, look_up, &evaluation};
    const double value = parser_evaluate(&parser).value;
    g_clear_error(&parser.error); // limits_check() has read it.
    Excess excess = evaluation.first;
    g_autofree char *cause = excess.text;
    g_autofree char *bound = describe_bound(evaluation.scope, clause);
    excess.text = value != 0 ? NULL
                             : g_strdup_printf("%s%sthe limit is %s%s.%s", figures->str,
                                               figures->len > 0 ? ", and " : "", clause, bound,
                                               cause ? cause : "");
    return excess;
}

// The parts of a condition that && joins are tested one by one, to name the one that fails.
Excess limit_find_excess(const Sketch *sketch, const SketchTest *limit, const CaseRun *run) {
    const char *comment = strstr(limit->text, "//");
    g_autofree char *text =
        g_strndup(limit->text, comment ? (size_t)(comment - limit->text) : strlen(limit->text));
    const bool may_split = !strstr(text, "||");
    int depth = 0;
    for (char *at = text, *clause = text;; at++) {
        depth += (*at == '(') - (*at == ')');
        const bool is_last = *at == '\0';
        if (!is_last && !(may_split && depth == 0 && g_str_has_prefix(at, "&&")))
            continue;
        *at = '\0';
        const Excess excess = test_clause(sketch, g_strstrip(clause), run);
        if (excess.text || is_last)
            return excess;
        clause = ++at + 1;
    }
}
