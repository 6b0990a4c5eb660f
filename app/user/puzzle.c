#include "user/puzzle.h"

#include <string.h>

#include "base/fault.h"
#include "io/file.h"
#include "user/puzzle_picture.h"

struct Puzzle {
    KsSim sim; // This comes first, so that a callback can cast its KsSim to the Puzzle.
    KsParam choice;
    const char *choices[MAX_TESTS + 2]; // "first-wrong", and then the tests' names.
    KsPreset preset;
    Assignment *assignment; // Its sketch launches the student's kernels, once it has graded them.
    Grade *grade;
};

static const Puzzle *puzzle_of(const KsRun *run) {
    return (const Puzzle *)run->scene->sim;
}

static const TestResult *shown_result(const KsRun *run) {
    const Grade *grade = puzzle_of(run)->grade;
    const int choice = (int)scene_get(run->scene, &puzzle_of(run)->choice);
    const TestResult *failure = grade_first_failure(grade);
    return choice > 0 ? &grade->results[choice - 1] : failure ? failure : grade->results;
}

// Calls one of the sketch's callbacks, with the settings of the case on show.
static void call_sketch(KsRun *run, void (*callback)(KsRun *)) {
    const Scene *own = run->scene;
    run->scene = shown_result(run)->run->test_case->scene;
    callback(run);
    run->scene = own;
}

static void layout(KsRun *run) {
    call_sketch(run, puzzle_of(run)->assignment->sketch->sim.layout);
}

static void upload(KsRun *run, const Snapshot *snapshot) {
    const KsSim *sim = run->scene->sim;
    for (size_t i = 0; i < sim->buffers_count; i++)
        ks_upload(run, sim->buffers[i], g_bytes_get_data(snapshot->contents->pdata[i], NULL));
}

// This is what the inspector shows.
static void upload_results(KsRun *run) {
    upload(run, shown_result(run)->run->results);
}

static void step(KsRun *run) {
    upload(run, shown_result(run)->run->inputs);
    call_sketch(run, puzzle_of(run)->assignment->sketch->sim.step);
}

static void draw(KsRun *run) {
    puzzle_draw(run, puzzle_of(run)->assignment->sketch, shown_result(run));
}

// Names the statement of the fault, or else the wrong element, for the command `writer`.
static void point_at_cause(GradeReport *report, const Sketch *sketch, const TestResult *result) {
    const ElementWriter faulty = result->run->faulty;
    if (faulty.launch > 0) {
        const Grid *grid = &case_run_launch(result->run, faulty.launch)->grid;
        uint32_t group[3];
        group_coordinates(grid->group_count, faulty.group, group);
        g_snprintf(report->trace_settings, sizeof report->trace_settings,
                   "launch=%u group=%u,%u,%u thread=%u line=%u", faulty.launch, group[0], group[1],
                   group[2], faulty.thread,
                   MAX(g_array_index(grid->program->places, SourceLine, faulty.place).line, 1));
    } else if (result->launch > 0) {
        const Program *program = case_run_launch(result->run, result->launch)->grid.program;
        g_snprintf(report->trace_settings, sizeof report->trace_settings, "launch=%u line=%u",
                   result->launch,
                   MAX(g_array_index(program->places, SourceLine, result->place).line, 1));
    } else if (result->first_wrong != SIZE_MAX &&
               result->run->logs[result->buffer].writers[result->first_wrong].launch > 0) {
        g_snprintf(report->element, sizeof report->element, "%s[%zu]",
                   sketch->buffer_list[result->buffer]->name, result->first_wrong);
    }
}

static void report_grade(KsRun *run) {
    const Puzzle *puzzle = puzzle_of(run);
    const Grade *grade = puzzle->grade;
    const TestResult *shown = shown_result(run);
    GradeReport *report = &run->report->grade;
    for (const TestResult *result = grade->results; result < grade->results + grade->count;
         result++)
        report->tests[report->count++] = (ListedTest){short_string(result->test->name),
                                                      result->test->points, result->has_passed};
    report->shown = (unsigned)(shown - grade->results);
    point_at_cause(report, puzzle->assignment->sketch, shown);
    const TestResult *failure = grade_first_failure(grade);
    if (failure && shown->has_passed)
        run->report->caption = g_strdup_printf("This test passes, but '%s' does not. %s",
                                               failure->test->name, shown->output);
    else
        run->report->caption = g_strconcat(failure ? "" : "Full marks. ", shown->output, NULL);
}

// Points the sketch's launches at the student's kernels. Every buffer is filled by an upload, so
// none is state.
static void use_student_kernels(Sketch *sketch, const SourceSet *files, const Source *source) {
    sketch->program.path = sketch_intern(sketch, g_strdup(files->sketch));
    for (Action *action = sketch->actions; action < sketch->actions + sketch->action_count;
         action++) {
        if (action->trigger != AT_STEP || action->kind != ACTION_LAUNCH)
            continue;
        action->signature = source_find(source, action->kernel.name);
        for (unsigned i = 0; i < action->signature->parameters->len; i++)
            action->bindings[i].parameter =
                &g_array_index(action->signature->parameters, KernelParameter, i);
    }
    for (size_t i = 0; i < sketch->sim.buffers_count; i++)
        sketch->buffers[i].declared.role = KS_SCRATCH;
}

static void declare_sim(Puzzle *puzzle, const SourceSet *files) {
    Sketch *sketch = puzzle->assignment->sketch;
    const KsSim *inner = &sketch->sim;
    puzzle->choices[0] = "first-wrong";
    for (size_t i = 0; i < sketch->test_count; i++)
        puzzle->choices[i + 1] = sketch->tests[i].name;
    puzzle->choice = (KsParam){"test", "The case or the limit on show.", KS_PARAM_CHOICE,
                               .choices = puzzle->choices, .restarts = true};
    puzzle->preset = (KsPreset){"default", "The first test that fails.", "", 1};
    sketch->rungs[0].name = "yours";
    puzzle->sim =
        (KsSim){.name = sketch_intern(
                    sketch, g_utf8_make_valid(files->sketch, (gssize)strlen(files->sketch) - 3)),
                .title = inner->title,
                .help = inner->help,
                .about = "Your kernels are graded each time that you save. The picture has one "
                         "case's input, your result and the wanted one, with the wrong elements in "
                         "red. W traces the thread that went wrong.",
                .params_size = sizeof(double),
                .params = &puzzle->choice,
                .params_count = 1,
                .presets = &puzzle->preset,
                .presets_count = 1,
                .buffers = inner->buffers,
                .buffers_count = inner->buffers_count,
                .first_inspected = puzzle->grade->results->buffer,
                .rungs = inner->rungs,
                .rungs_count = 1,
                .program = inner->program,
                .tolerance = inner->tolerance,
                .step_name = "step",
                .rate_unit = "",
                .finishes = true,
                .layout = layout,
                .start = upload_results,
                .measure = upload_results,
                .step = step,
                .observe = ks_finish,
                .draw = draw,
                .plot = report_grade};
}

Puzzle *puzzle_new(const SourceSet *files, const char *name, GError **error) {
    g_autofree char *path =
        has_extension(name, ".cu") ? path_from(files->folder, name) : g_strdup(name);
    g_autoptr(Assignment) assignment = assignment_read(path, error);
    Submission *submission = assignment && grade_check_assignment(assignment, error)
                                 ? submission_build(files, assignment, error)
                                 : NULL;
    if (!submission)
        error_set_build_fault(error);
    Grade *grade = submission ? grade_new(assignment, submission, error) : NULL;
    if (!grade)
        return NULL;
    Puzzle *puzzle = g_new0(Puzzle, 1);
    puzzle->assignment = g_steal_pointer(&assignment);
    puzzle->grade = grade;
    use_student_kernels(puzzle->assignment->sketch, files, submission->source);
    declare_sim(puzzle, files);
    return puzzle;
}

void puzzle_free(void *puzzle) {
    grade_free(((Puzzle *)puzzle)->grade);
    assignment_free(((Puzzle *)puzzle)->assignment);
    g_free(puzzle);
}

const KsSim *puzzle_sim(const Puzzle *puzzle) {
    return &puzzle->sim;
}

const Grade *puzzle_grade(const KsSim *sim) {
    return sim->step == step ? ((const Puzzle *)sim)->grade : NULL;
}
