#include "user/grade.h"

#include <string.h>

#include "compile/clang_build.h"
#include "simt/kernel_fault.h"
#include "user/count_limits.h"

enum { MAX_SHOWN_PRINTING = 1000, MAX_OUTPUT_LENGTH = 4000 }; // In characters.
enum { REFERENCE_SECONDS = 20 }; // For a group of the teacher's kernels. It has no part in a grade.

// Returns the start of a student's text, without what a terminal would take for a command.
static char *plain_text(const char *text, long max_length) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *plain = g_string_new(NULL);
    const char *at = valid;
    for (long i = 0; *at && i < max_length; i++, at = g_utf8_next_char(at)) {
        const gunichar letter = g_utf8_get_char(at);
        if (letter != '\r')
            g_string_append_unichar(plain,
                                    g_unichar_iscntrl(letter) && letter != '\n' ? ' ' : letter);
    }
    return g_strstrip(g_string_free(g_string_append(plain, *at ? "…" : ""), FALSE));
}

static void describe_writer(GString *text, const CaseRun *run, ElementWriter writer) {
    if (writer.launch == 0) {
        g_string_append(text, " No thread wrote it.");
        return;
    }
    const Grid *grid = &case_run_launch(run, writer.launch)->grid;
    uint32_t group[3];
    group_coordinates(grid->group_count, writer.group, group);
    g_autofree char *line =
        kernel_fault_lines(&(KernelFault){.place = writer.place}, grid, &(Fault){0});
    g_string_append_printf(text, " It was written by %s",
                           thread_phrase(grid, group, writer.thread).text);
    if (run->launches->len > 1)
        g_string_append_printf(text, ", in launch %u", writer.launch);
    g_string_append_printf(text, "%s%s", *line ? ":" : ".", line);
}

static void compare_answers(GString *text, const Sketch *sketch, TestResult *result) {
    const CaseRun *run = result->run;
    result->buffer = result->first_wrong = SIZE_MAX;
    for (size_t i = 0; result->first_wrong == SIZE_MAX && i < sketch->sim.buffers_count; i++) {
        if (!sketch->buffers[i].is_answer)
            continue;
        const KsBuffer *buffer = sketch->buffer_list[i];
        ShortString values[2];
        const Mismatch mismatch = contents_compare(buffer, case_run_values(run, run->results, i),
                                                   case_run_values(run, run->wanted, i).data,
                                                   sketch->sim.tolerance, values);
        result->buffer = mismatch.count > 0 ? i : MIN(result->buffer, i);
        if (mismatch.count == 0)
            continue;
        result->first_wrong = mismatch.first;
        const size_t count = shape_count(run->shapes[i]);
        g_string_append_printf(text, "%s%s is %s, and should be %s", buffer->name,
                               sketch->buffers[i].rank > 0
                                   ? shape_index_text(run->shapes[i], mismatch.first).text
                                   : "",
                               values[0].text, values[1].text);
        if (count > 1)
            g_string_append_printf(text, " (%s of %s wrong)", count_text(mismatch.count).text,
                                   count_text(count).text);
        describe_writer(g_string_append_c(text, '.'), run, run->logs[i].writers[mismatch.first]);
    }
}

// A fault comes first, as it is likely the cause of a wrong answer.
static TestResult judge_case(const Sketch *sketch, const CaseRun *run) {
    TestResult result = {run->test_case->test, .run = run};
    g_autoptr(GString) wrong = g_string_new(NULL);
    compare_answers(wrong, sketch, &result);
    result.has_passed = !run->fault && wrong->len == 0;
    g_autoptr(GString) text = g_string_new(result.has_passed ? "The answer is right." : NULL);
    if (run->fault && wrong->len == 0 && !run->was_stopped)
        g_string_append_printf(text, "The answer came out right, but on a GPU it may not: %s",
                               run->fault);
    else if (run->fault)
        g_string_append_printf(text, "%c%s", g_ascii_toupper(*run->fault), run->fault + 1);
    if (wrong->len > 0 && !run->was_stopped)
        g_string_append_printf(text, "%s%s", run->fault ? "\n" : "", wrong->str);
    g_autofree char *printed = plain_text(run->printed, MAX_SHOWN_PRINTING);
    if (*printed)
        g_string_append_printf(text, "\nIt printed:\n%s", printed);
    result.output = plain_text(text->str, MAX_OUTPUT_LENGTH);
    return result;
}

// A kernel that does nothing keeps to every limit. So a limit counts only once all cases pass.
static void judge_limit(const Sketch *sketch, const Grade *grade, TestResult *result) {
    const SketchTest *limit = result->test;
    const char *rule = *limit->help ? limit->help : limit->text;
    g_autofree char *why = NULL;
    for (int pass = 0; pass < 2; pass++) {
        for (const TestResult *other = grade->results;
             !why && other < grade->results + grade->count; other++) {
            if (test_is_limit(other->test))
                continue;
            const Excess found =
                pass == 0 ? (Excess){0} : limit_find_excess(sketch, limit, other->run);
            g_autofree char *excess = found.text;
            if (!other->has_passed)
                why = g_strconcat("Not tested until every case passes: ", rule, NULL);
            else if (excess)
                why = g_strdup_printf("Not met: %s\nIn the case '%s', %s", rule, other->test->name,
                                      excess);
            if (why || !result->run)
                *result = (TestResult){limit,
                                       .run = other->run,
                                       other->buffer,
                                       other->first_wrong,
                                       excess ? found.launch : 0,
                                       found.place};
        }
    }
    g_autofree char *text = why ? g_strdup(why) : g_strconcat("Met: ", rule, NULL);
    result->has_passed = !why;
    result->output = plain_text(text, MAX_OUTPUT_LENGTH);
}

bool grade_check_assignment(const Assignment *assignment, GError **error) {
    g_autofree char *clang = clang_find();
    return limits_check(assignment->sketch, error) &&
           (clang ||
            failure(
                error,
                "grading needs clang 14 or later, so that all machines count alike; install it"));
}

static Grade *grade_blank(const Assignment *assignment) {
    Grade *grade = g_new0(Grade, 1);
    grade->runs = g_ptr_array_new_with_free_func((GDestroyNotify)case_run_free);
    grade->count = assignment->sketch->test_count;
    for (size_t i = 0; i < grade->count; i++)
        grade->results[i].test = &assignment->sketch->tests[i];
    return grade;
}

Grade *grade_new(const Assignment *assignment, Submission *submission, GError **error) {
    const Sketch *sketch = assignment->sketch;
    Heartbeat heartbeat = {.time_limit = REFERENCE_SECONDS};
    g_autoptr(DeviceRegistry) registry = registry_new();
    registry_setup(registry)->heartbeat = &heartbeat;
    registry_use_source_set(registry, assignment->source_set);
    g_autoptr(Grade) grade = grade_blank(assignment);
    grade->submission = submission;
    for (unsigned i = 0; i < assignment->cases->len; i++) {
        const TestCase *test_case = &g_array_index(assignment->cases, TestCase, i);
        CaseRun *run = case_run_new((EngineContext){registry, &(SimList){0}}, assignment, test_case,
                                    submission, error);
        if (!run) {
            g_prefix_error(error, "the assignment fails in its case '%s': ", test_case->test->name);
            return NULL;
        }
        g_ptr_array_add(grade->runs, run);
        grade->results[test_case->test - sketch->tests] = judge_case(sketch, run);
    }
    for (size_t i = 0; i < grade->count; i++)
        if (test_is_limit(&sketch->tests[i]))
            judge_limit(sketch, grade, &grade->results[i]);
    return g_steal_pointer(&grade);
}

static bool has_written_answer(const Sketch *sketch, const CaseRun *run) {
    for (size_t i = 0; i < sketch->sim.buffers_count; i++)
        for (size_t j = 0; sketch->buffers[i].is_answer && j < shape_count(run->shapes[i]); j++)
            if (run->logs[i].writers[j].launch > 0)
                return true;
    return false;
}

static bool needs_work(const Sketch *sketch, const CaseRun *run) {
    for (size_t i = 0; i < sketch->sim.buffers_count; i++)
        if (sketch->buffers[i].is_answer &&
            !g_bytes_equal(run->inputs->contents->pdata[i], run->wanted->contents->pdata[i]))
            return true;
    return false;
}

// Where the answers come from files, the teacher's kernels may be empty. No limit is then tested.
bool grade_check_reference(const Assignment *assignment, const Grade *grade, GError **error) {
    const Sketch *sketch = assignment->sketch;
    bool is_empty = true;
    bool is_trivial = true;
    for (unsigned i = 0; i < grade->runs->len; i++) {
        const CaseRun *run = grade->runs->pdata[i];
        is_empty &= !run->fault && !has_written_answer(sketch, run);
        is_trivial &= !needs_work(sketch, run);
    }
    const TestResult *failure = is_empty ? NULL : grade_first_failure(grade);
    if (failure)
        return refusal(error, "the assignment's own kernels do not get full marks in '%s'. %s",
                       failure->test->name, failure->output);
    return !is_trivial ||
           refusal(error,
                   "%s: the step changes no answer in any case, so an empty kernel would pass; "
                   "give the inputs values, with 'random', 'start' or 'load'",
                   sketch->shown);
}

Grade *grade_of_failure(const Assignment *assignment, const char *reason) {
    Grade *grade = grade_blank(assignment);
    for (size_t i = 0; i < grade->count; i++)
        grade->results[i].output = plain_text(reason, MAX_OUTPUT_LENGTH);
    return grade;
}

void grade_free(Grade *grade) {
    for (size_t i = 0; i < grade->count; i++)
        g_free(grade->results[i].output);
    g_ptr_array_unref(grade->runs);
    g_clear_pointer(&grade->submission, submission_free);
    g_free(grade);
}

const TestResult *grade_first_failure(const Grade *grade) {
    for (int limits = 0; limits < 2; limits++)
        for (const TestResult *result = grade->results; result < grade->results + grade->count;
             result++)
            if (!result->has_passed && test_is_limit(result->test) == limits)
                return result;
    return NULL;
}
