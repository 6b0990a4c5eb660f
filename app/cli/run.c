// The default subcommand runs a sim, in a window or headless, and then writes its results.
#include "base/system.h"
#include "cli/arrays.h"
#include "cli/built_ins.h"
#include "cli/grade_output.h"
#include "cli/interrupt.h"
#include "cli/serve_startup.h"
#include "cli/startup.h"
#include "cli/subcommands.h"
#include "cli/summary.h"
#include "core/outputs.h"
#include "core/settings.h"
#include "session/save.h"
#include "user/puzzle.h"

// The state of a halted sim must not replace a good file, which may even be the one that the run
// began from.
static bool check_not_halted(const Engine *engine, const char *path, GError **error) {
    return !engine_halt(engine) || failure(error, "'%s' was not written, as the run blew up", path);
}

// A failure outweighs a fault that a check has found, as it may be the cause.
static Status worse_of(Status a, Status b) {
    return a == STATUS_DONE || (a == STATUS_FOUND && b != STATUS_DONE) ? b : a;
}

static void report_and_clear(Status *status, GError **error) {
    if (*error)
        *status =
            worse_of(*status, error_report(*error) == STATUS_FOUND ? STATUS_FOUND : STATUS_FAILED);
    g_clear_error(error);
}

// A file that cannot be written does not stop the others.
static Status write_files(const Outcome *outcome, const Options *options, const LogFiles *logs) {
    Engine *engine = outcome->first;
    Status status = STATUS_DONE;
    GError *error = NULL;
    EACH_VALUE (options->saves, path) {
        if (check_not_halted(outcome->current, *path, &error))
            save_to(outcome->current, &outcome->view_state, *path, &error);
        report_and_clear(&status, &error);
    }
    EACH_VALUE (options->outputs, path) {
        const KsOutput *output = output_find(engine_sim(engine), *path, &error);
        if (output && !output->row && check_not_halted(engine, *path, &error))
            engine_write_output(engine, *path, &error);
        report_and_clear(&status, &error);
    }
    g_autofree char *warning = engine_take_warnings(engine);
    if (warning)
        log_error("%s", warning);
    EACH_VALUE (options->dumps, dump) {
        array_dump(*dump, options, engine, &error);
        report_and_clear(&status, &error);
    }
    for (size_t i = 0; i < logs->count; i++) {
        if (!ferror(logs->at[i].file->stream)) // The runner has reported an earlier failure.
            atomic_file_commit(logs->at[i].file, &error);
        report_and_clear(&status, &error);
    }
    return status;
}

static Status check_expectations(Engine *engine, const Request *request) {
    Status status = STATUS_DONE;
    GError *error = NULL;
    for (unsigned i = 0; i < request->expectations->len && !engine_has_failed(engine); i++) {
        expectation_check(request->expectations->pdata[i], engine, request->tolerance, &error);
        report_and_clear(&status, &error);
    }
    return status;
}

// Without a window, nothing else would show a puzzle's grade.
static Status report_puzzle(const Engine *engine, const Options *options) {
    const Grade *grade = options->headless ? puzzle_grade(engine_sim(engine)) : NULL;
    if (!grade)
        return STATUS_DONE;
    json_auto_t *marks = marks_of(options->words[0], grade);
    marks_print(marks);
    return grade_first_failure(grade) ? STATUS_FOUND : STATUS_DONE;
}

static bool open_logs(const Startup *startup, LogFiles *logs, GError **error) {
    const Options *options = startup->options;
    EACH_VALUE (options->csvs, path)
        if (!log_files_add(logs, *path, NULL, error))
            return false;
    EACH_VALUE (options->outputs, path) {
        const KsOutput *output = output_find(engine_sim(startup->engine), *path, NULL);
        if (output && output->row && !log_files_add(logs, *path, output, error))
            return false;
    }
    for (size_t i = 0; startup->supervisor && i < logs->count; i++) {
        const AtomicFile *log = logs->at[i].file;
        supervisor_register_log(startup->supervisor, i, log);
        if (log->temporary && is_attended(options)) // So that a crash leaves whole rows.
            setvbuf(log->stream, NULL, _IOLBF, 0);
    }
    return true;
}

// A run with a client is like one with very many --steps: nothing but a request ends it.
static Plan plan_for(const Startup *startup, LogFiles files, bool has_client) {
    const Options *options = startup->options;
    return (Plan){.commands = &all_commands,
                  .steps = has_client ? INT64_MAX : startup->request.steps,
                  .headless = options->headless,
                  .has_pictures = startup->window || has_client,
                  .paused = startup->paused,
                  .ends_on_whole_step =
                      options->saves || options->outputs || options->dumps || options->expects,
                  .schedule = startup->request.schedule,
                  .files = files,
                  .wake = options->headless ? NULL : window_wake,
                  .rewind_bytes = startup->request.rewind_bytes,
                  .must_compare = options->compare != NULL,
                  .tour = options->tour,
                  .hides_panel = options->no_panel,
                  .is_at_first_stop = startup->request.is_at_first_stop,
                  .user_code = startup->user_code,
                  .debugger = startup->debugger,
                  .reloader = startup->reloader,
                  .secondary_reloaders = startup->secondary_reloaders,
                  .supervisor = is_attended(options) ? startup->supervisor : NULL,
                  .problem = startup->problem,
                  .has_client = has_client};
}

static void send_quit(void *runner) {
    runner_send(runner, (Message){MESSAGE_COMMAND,
                                  .command = command_new(&all_commands, "quit", NULL, NULL)});
}

static Status run_session(Startup *startup, const Client *client) {
    const Options *options = startup->options;
    const Request *request = &startup->request;
    g_autoptr(GError) error = NULL;
    g_auto(LogFiles) files = {0};
    open_logs(startup, &files, &error);
    const MainLoopPlan loop_plan = {
        &all_commands,
        startup->window,
        options->headless,
        options->fullscreen,
        !options->no_share,
        options->screenshots,
        options->plots,
        options->records,
        request->recording_rate,
        options->start_time,
        tour_has_stops(options->tour),
        startup->supervisor ? &startup->supervisor->crash_state->window_state : NULL,
        client != NULL,
        request->window};
    g_autoptr(MainLoop) loop = error ? NULL : main_loop_new(startup->engine, loop_plan, &error);
    if (!loop)
        return error_report(error);

    g_autoptr(Runner) runner =
        runner_start(g_steal_pointer(&startup->engine), plan_for(startup, files, client != NULL));
    G_GNUC_UNUSED g_autoptr(Interrupt) interrupt = interrupt_watch(send_quit, runner);
    RequestReader *reader = client ? request_reader_start(client, runner) : NULL;
    const MainLoopOutcome loop_outcome = main_loop_run(loop, runner);
    g_clear_pointer(&reader, request_reader_stop);
    const Outcome outcome = runner_join(runner);
    if (startup->reloader && startup->reloader->is_waiting)
        return STATUS_REFUSED;

    const Status written = write_files(&outcome, options, &files);
    const Status checked =
        worse_of(check_expectations(outcome.first, request), report_puzzle(outcome.first, options));
    if (options->json)
        summary_set_result(outcome.current, &outcome, &loop_outcome,
                           &startup->debugger->tracer.report);
    return worse_of(worse_of(written, loop_outcome.status), worse_of(outcome.status, checked));
}

// Reports the automatic parameters that differ from their usual values. Without a panel, nothing
// else would show that the results depend on them. A video's frames are read only later, so no
// choice suits them.
static void report_automatic_choices(const Scene *scene) {
    if (scene->input_kind->is_streamed)
        return;
    g_autoptr(GString) choices = g_string_new(NULL);
    for (size_t i = 0; i < scene->sim->params_count; i++) {
        const KsParam *param = &scene->sim->params[i];
        const bool is_usual = scene_get(scene, param) == param->initial;
        if (param->automatic && (scene->automatic | scene->pinned) >> i & 1 &&
            setting_applies(scene, i) && !param->cosmetic && !is_usual)
            g_string_append_printf(choices, " %s=%s", param->name, setting_shown(scene, i).text);
    }
    if (choices->len > 0)
        log_error("chose%s to suit '%s'; --set overrides that", choices->str, scene->input->name);
}

static Status run(const Options *options, Supervisor *supervisor) {
    g_autoptr(GError) error = NULL;
    g_auto(Startup) startup = {0};
    if (!startup_open(&startup, options, supervisor, &error))
        return error_report(error);
    Request *request = &startup.request;
    const bool is_waiting = startup.reloader && startup.reloader->is_waiting;
    const bool keeps_shapes = !is_waiting && request->schedule->len == 0;
    for (unsigned i = 0; keeps_shapes && i < request->expectations->len; i++)
        if (!expectation_check_shape(request->expectations->pdata[i], startup.engine, &error))
            return error_report(error);
    if (options->headless && engine_scene(startup.engine)->input && request->steps > 0)
        report_automatic_choices(engine_scene(startup.engine));
    const KsRung *chosen = engine_scene(startup.engine)->rung;
    if (chosen && !request->saved && !rung_runs_on(chosen, engine_device(startup.engine)))
        log_error("%s cannot run the kernel '%s', so %s runs", engine_device(startup.engine)->id,
                  chosen->name, engine_rung(startup.engine)->name);
    if (!is_waiting)
        g_clear_pointer(&request->saved, snapshot_free);
    return run_session(&startup, NULL);
}

static Status run_for_client(const Options *options, Supervisor *supervisor) {
    g_autoptr(GError) error = NULL;
    g_auto(ServedRun) served = {0};
    if (!served_run_open(&served, options, supervisor, &error))
        return error_report(error);
    g_clear_pointer(&served.startup.request.saved, snapshot_free);
    return run_session(&served.startup, &served.client);
}

Status cli_run(const Options *options) {
    g_autoptr(GError) error = NULL;
    if (options->include_folders) {
        (void)refusal(&error, "--include is for a whole CUDA program, which has a main()");
        return error_report(error);
    }
    return run_target(options, options->serve ? run_for_client : run);
}
