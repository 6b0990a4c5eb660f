#include "cli/capture_options.h"

#include <glib/gstdio.h>

#include "io/file.h"
#include "user/recording.h"

static bool read_range(const char *text, CapturePlan *plan, GError **error) {
    g_auto(GStrv) ends = g_strsplit_set(text, "-:", 2);
    const bool is_read =
        ends[0] && parse_count(g_strstrip(ends[0]), "", INT64_MAX, &plan->first, NULL) &&
        parse_count(ends[1] ? g_strstrip(ends[1]) : ends[0], "", INT64_MAX, &plan->last, NULL);
    if (!is_read || plan->first == 0 || plan->last < plan->first)
        return refusal(error, "--launches takes a number from 1 or a range such as 20-30, not '%s'",
                       text);
    return plan->last - plan->first < MAX_RECORDED_LAUNCHES ||
           refusal(error, "a recording may have %s launches",
                   count_text(MAX_RECORDED_LAUNCHES).text);
}

bool capture_options_read(const Options *options, CapturePlan *plan, GError **error) {
    double mebibytes = DEFAULT_RECORDING_MIB;
    plan->kernels = options->only_kernels;
    plan->first = 1;
    plan->last = DEFAULT_RECORDED_LAUNCHES;
    const bool ok =
        (!options->launches || read_range(options->launches, plan, error)) &&
        (!options->limit || parse_non_negative(options->limit, "--limit", &mebibytes, error));
    plan->recording.max_bytes = mebibytes * (1 << 20);
    return ok;
}

// The folder itself may be the user's, so only what the recording made in it is removed.
static void remove_recording(const char *folder) {
    static const char *const parts[] = {RECORDING_INDEX, RECORDING_SOURCES, "arrays"};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *path = g_build_filename(folder, parts[i], NULL);
        remove_tree(path);
    }
}

Status capture_report(const CaptureServer *server, int program_status) {
    const char *folder = server->plan.recording.folder;
    if (server->note)
        log_error("%s", server->note);
    if (server->missed > 0)
        log_error("%s launch%s could not be recorded, as when a user event was still to be set",
                  count_text(server->missed).text, plural_ending("launch", (double)server->missed));
    g_autofree char *quoted = shell_quote_if_needed(folder);
    g_autofree char *reason = capture_server_explain_none(server);
    if (server->recorded > 0)
        log_error("recorded %s launch%s, with %s of arrays; 'kernelscope %s' opens them",
                  count_text(server->recorded).text,
                  plural_ending("launch", (double)server->recorded),
                  format_bytes(recording_bytes(server->writer)).text, quoted);
    else
        log_error("nothing was recorded: %s%s", reason,
                  server->plan.recording.cuda_file || server->seen > 0
                      ? ""
                      : ", or its OpenCL loader has no layers, which ocl-icd has from 2.3 on");
    if (server->recorded == 0)
        remove_recording(folder);
    const bool has_failed = server->has_failed || server->recorded == 0;
    return program_status == 0 && has_failed ? STATUS_FAILED : (Status)program_status;
}
