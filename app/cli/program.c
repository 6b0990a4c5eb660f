// Builds and runs a whole CUDA program, for the default subcommand, `profile` and `capture`.
#include "user/program.h"

#include <signal.h>

#include "base/fault.h"
#include "cli/capture_options.h"
#include "cli/json.h"
#include "cli/json_output.h"
#include "cli/profile_output.h"
#include "cli/subcommands.h"
#include "io/file.h"
#include "ui/window.h"
#include "user/deferred_signals.h"
#include "user/program_watcher.h"

#define PROGRAM_OPTIONS "define include with headless time-limit "

static const double default_time_limit = 10;

typedef struct {
    const Options *options;
    const char *path, *device;
    Profiler *profiler;
} Conclusion;

static int keep_status(ProgramOutcome outcome, G_GNUC_UNUSED const void *context) {
    if (outcome.status < 0 && signals_deferred())
        return STATUS_AFTER_SIGNAL + signals_deferred();
    return outcome.has_found_fault ? STATUS_FOUND
           : outcome.status < 0    ? STATUS_FAILED
                                   : outcome.status;
}

static int conclude(ProgramOutcome outcome, const void *context) {
    const Conclusion *conclusion = context;
    const bool json = conclusion->options->json;
    const int status = keep_status(outcome, NULL);
    json_t *result = json_pack(
        "{so ss so so}", "program", json_text(conclusion->path), "device", conclusion->device,
        "status", outcome.status < 0 ? json_null() : json_integer(outcome.status), "launches",
        outcome.launches < 0 ? json_null() : json_integer(outcome.launches));
    if (conclusion->profiler && !json)
        printf("\nThe launches of %s, as simt counts them.\n", conclusion->path);
    if (conclusion->profiler)
        json_object_set_new(result, "kernels", profile_print_kernels(conclusion->profiler, json));
    json_set_result(result);
    if (json)
        json_finish((Status)status);
    return status;
}

// Another process looks for the GPU, since CUDA cannot be used after a fork.
static bool has_gpu(void) {
    g_autofree char *nvcc = nvcc_find();
    g_autofree char *output = NULL;
    char *command[] = {"/proc/self/exe", "devices", "--json", NULL};
    return nvcc && g_file_test("/dev/nvidiactl", G_FILE_TEST_EXISTS) &&
           g_spawn_sync(NULL, command, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &output, NULL,
                        NULL, NULL) &&
           strstr(output, "\"id\": \"cuda\"");
}

// Checks and counts need simt.
static bool choose_gpu(const Options *options, bool profiles, bool *is_for_gpu, GError **error) {
    const bool names_gpu = options->device && names_match(options->device, "cuda");
    if (options->device && !names_gpu && !names_match(options->device, "simt"))
        return refusal(error, "a CUDA program runs on cuda or simt, and not on '%s'",
                       options->device);
    if (names_gpu && options->check)
        return refusal(error, "a program is checked on simt, so leave out --device cuda");
    *is_for_gpu = (names_gpu || (!options->device && !options->check && !profiles)) && has_gpu();
    return *is_for_gpu || !names_gpu ||
           refusal(error,
                   "a program needs an NVIDIA GPU and nvcc to run on cuda; use --device simt");
}

static bool parse_time_limit(const char *text, double *seconds, GError **error) {
    char *end = NULL;
    *seconds = text ? g_ascii_strtod(text, &end) : default_time_limit;
    return !text || (end > text && *end == '\0' && *seconds >= 0) ||
           refusal(error, "--time-limit takes a number of seconds, not '%s'", text);
}

// What a run needs of the options. The plan points into it.
typedef struct {
    GStrv arguments, options, more_files;
    RecordedRun plan;
} Invocation;

static void invocation_clear(Invocation *invocation) {
    g_strfreev(invocation->arguments);
    g_strfreev(invocation->options);
    g_strfreev(invocation->more_files);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Invocation, invocation_clear)

static GStrv compiler_words(const Options *options, GStrv files) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    const struct {
        const char *prefix;
        GStrv values;
    } lists[] = {{"-D", options->defines}, {"-I", options->include_folders}, {"", files}};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        EACH_VALUE (lists[i].values, value) {
            const bool looks_like_option = !*lists[i].prefix && strchr("-@", **value);
            g_autofree char *word =
                g_strconcat(looks_like_option ? "./" : lists[i].prefix, *value, NULL);
            g_strv_builder_add(words, word);
        }
    }
    return g_strv_builder_end(words);
}

static bool invocation_read(Invocation *invocation, const Options *options, char **words,
                            bool profiles, GError **error) {
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    for (char **word = words; *word; word++)
        if (word != words + 1 || !g_str_equal(*word, "--"))
            g_strv_builder_add(arguments, *word);
    *invocation =
        (Invocation){g_strv_builder_end(arguments), compiler_words(options, NULL),
                     options->more_files ? compiler_words(options, options->more_files) : NULL};
    RecordedRun *plan = &invocation->plan;
    plan->recipe = (ProgramRecipe){words[0], invocation->options, invocation->more_files,
                                   .purpose = profiles         ? PTX_TO_COUNT
                                              : options->check ? PTX_TO_CHECK
                                                               : PTX_TO_RUN};
    plan->run = (ProgramPlan){NULL, invocation->arguments, options->check, .conclude = keep_status};
    plan->capture.recording = (RecordingPlan){NULL, invocation->arguments, .cuda_file = words[0],
                                              options->defines, options->include_folders};
    EACH_VALUE (options->more_files, path)
        if (has_extension(*path, ".cu"))
            return refusal(error, "--with takes host code; #include '%s' in the program instead",
                           *path);
    return parse_time_limit(options->time_limit, &plan->run.time_limit, error) &&
           capture_options_read(options, &plan->capture, error) &&
           choose_gpu(options, profiles, &plan->recipe.is_for_gpu, error);
}

// A build that a signal has cut short has no errors worth reading.
static Status report_failed_build(const GError *error) {
    return signals_deferred() ? (Status)(STATUS_AFTER_SIGNAL + signals_deferred())
                              : error_report(error);
}

static Status run_alone(const Options *options, RecordedRun *plan, bool profiles) {
    g_autoptr(GError) error = NULL;
    g_autoptr(ProgramBuild) build = program_build(plan->recipe, &error);
    if (!build)
        return report_failed_build(error);
    g_autoptr(Profiler) profiler = profiles ? profiler_new() : NULL;
    plan->run.build = build;
    plan->run.profiler = profiler;
    plan->run.conclude = conclude;
    plan->run.context = &(Conclusion){options, plan->recipe.path,
                                      plan->recipe.is_for_gpu ? "cuda" : "simt", profiler};
    return (Status)program_run(&plan->run);
}

// The options that were for the program are not passed on to its recording.
static Status run_and_open(const Options *options, const RecordedRun *plan) {
    g_autoptr(GError) error = NULL;
    g_autoptr(ProgramWatcher) watcher = program_watcher_new(plan, &error);
    int status = STATUS_DONE;
    const int64_t launches = watcher ? program_watcher_record(watcher, &status, &error) : -1;
    if (launches < 0)
        return report_failed_build(error);
    const int signal_number = signals_restore();
    if (signal_number != 0 && (signal_number != SIGINT || launches == 0))
        return (Status)(STATUS_AFTER_SIGNAL + signal_number);
    if (launches == 0)
        return status == STATUS_DONE && options->headless ? STATUS_FAILED : (Status)status;
    if (!options->headless)
        program_watcher_start(watcher);
    Options replay = *options;
    replay.words = (char *[]){(char *)program_watcher_recording(watcher), NULL};
    replay.device = plan->recipe.is_for_gpu ? "cuda" : "simt";
    replay.defines = replay.include_folders = replay.more_files = replay.only_kernels = NULL;
    replay.launches = replay.limit = NULL;
    replay.is_temporary = true;
    const Status replay_status = cli_run(&replay);
    if (!options->headless || replay_status != STATUS_DONE)
        return replay_status;
    if (status != STATUS_DONE && !fault_log_last_message()) {
        (void)failure(&error, "%s ended with status %d", plan->recipe.path, status);
        fault_log_add_error(error);
    }
    return (Status)status;
}

// Without a window, the launches are recorded only if an option such as --dump needs them.
static bool opens_launches(const Options *options) {
    g_autofree char *other = options_find_other(options, PROGRAM_OPTIONS "json device check");
    return other || (has_display() && !options->headless && !options->json);
}

Status cli_program(const Options *options, bool profiles) {
    g_autoptr(GError) error = NULL;
    g_auto(Invocation) invocation = {0};
    if ((profiles && !options_allow(options, PROGRAM_OPTIONS "json", SIZE_MAX, &error)) ||
        !invocation_read(&invocation, options, options->words + profiles, profiles, &error))
        return error_report(error);
    signals_defer();
    return !profiles && opens_launches(options) ? run_and_open(options, &invocation.plan)
                                                : run_alone(options, &invocation.plan, profiles);
}

Status cli_capture_program(const Options *options, const char *folder, GStrv command) {
    g_autoptr(GError) error = NULL;
    g_auto(Invocation) invocation = {0};
    RecordedRun *plan = &invocation.plan;
    if (!options_allow(options, PROGRAM_OPTIONS "device check " CAPTURE_OPTIONS, SIZE_MAX,
                       &error) ||
        !invocation_read(&invocation, options, command, false, &error))
        return error_report(error);
    plan->capture.recording.folder = folder;
    signals_defer();
    g_autoptr(ProgramBuild) build = program_build(plan->recipe, &error);
    g_autoptr(CaptureServer) server = build ? capture_server_new(&plan->capture, &error) : NULL;
    if (!server)
        return report_failed_build(error);
    plan->run.build = build;
    plan->run.capture = server;
    return capture_report(server, program_run(&plan->run));
}
