// Builds and runs a whole CUDA program, for the default subcommand and for `profile`.
#include "user/program.h"

#include "base/fault.h"
#include "cli/json.h"
#include "cli/json_output.h"
#include "cli/profile_output.h"
#include "cli/subcommands.h"

static const double default_time_limit = 10;

typedef struct {
    const Options *options;
    const char *path, *device;
    Profiler *profiler;
} Conclusion;

static int conclude(ProgramOutcome outcome, const void *context) {
    const Conclusion *conclusion = context;
    const bool json = conclusion->options->json;
    const int status = outcome.has_found_fault ? STATUS_FOUND
                       : outcome.status < 0    ? STATUS_FAILED
                                               : outcome.status;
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

Status cli_program(const Options *options, bool profiles) {
    char **words = options->words + profiles;
    g_autoptr(GError) error = NULL;
    ProgramRecipe recipe = {words[0], options->defines, options->include_folders,
                            .purpose = profiles         ? PTX_TO_COUNT
                                       : options->check ? PTX_TO_CHECK
                                                        : PTX_TO_RUN};
    double time_limit = 0;
    if (!options_allow(options,
                       profiles ? "define include json headless time-limit"
                                : "define include json headless time-limit device check",
                       SIZE_MAX, &error) ||
        !parse_time_limit(options->time_limit, &time_limit, &error) ||
        !choose_gpu(options, profiles, &recipe.is_for_gpu, &error))
        return error_report(error);
    g_autoptr(ProgramBuild) build = program_build(recipe, &error);
    if (!build)
        return error_report(error);
    if (!recipe.is_for_gpu)
        log_error("%s runs on simt, a simulated GPU, so any times that it prints are not a GPU's",
                  recipe.path);
    g_autoptr(Profiler) profiler = profiles ? profiler_new() : NULL;
    const Conclusion conclusion = {options, recipe.path, recipe.is_for_gpu ? "cuda" : "simt",
                                   profiler};
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (char **word = words; *word; word++)
        if (word != words + 1 || !g_str_equal(*word, "--"))
            g_strv_builder_add(builder, *word);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    return (Status)program_run(&(ProgramPlan){build, arguments, options->check, profiler,
                                              time_limit, conclude, &conclusion});
}
