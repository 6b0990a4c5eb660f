#include "cli/crash_recovery.h"

#include <string.h>

#include "core/checkpoint.h"
#include "io/file.h"
#include "session/run_plan.h"
#include "user/sketch_migration.h"

// Returns the plug-in, or the sketch as source set `number` has it. NULL if the run has neither.
static const KsSim *user_sim_at(const Recovery *recovery, unsigned number) {
    UserCode *user_code = recovery->user_code;
    g_autoptr(SourceSet) source_set = supervisor_source_set(recovery->supervisor, number);
    return user_code->sketch ? user_code_sketch(user_code, source_set, NULL) : user_code->plugin;
}

// Loads the state that the supervisor has kept, or returns NULL. Going back to an earlier sketch
// counts as one more edit, so the defaults of the sketch that failed are dropped too.
static Snapshot *load_kept_state(const Recovery *recovery, const KsSim *user_sim) {
    g_autofree char *path = supervisor_state_path(recovery->supervisor);
    const KsSim *saved_sim =
        user_sim_at(recovery, recovery->supervisor->crash_state->saved_source_set);
    g_autoptr(Snapshot) kept =
        checkpoint_load(recovery->user_code->sims, path, saved_sim, NULL, NULL);
    return kept && recovery->user_code->sketch ? sketch_migrate(kept, user_sim, NULL)
                                               : g_steal_pointer(&kept);
}

// Makes the request start from `saved`, and takes ownership of that. The snapshot already has all
// that the options had set or loaded.
static void resume(Request *request, Snapshot *saved) {
    g_free(saved->origin);
    saved->origin = request->saved ? g_strdup(request->saved->origin) : NULL;
    g_clear_pointer(&request->saved, snapshot_free);
    request->saved = saved;
    scene_replace(&request->scene, saved->scene);
}

// The options were written for the sketch as it first loaded, and may not fit a later one.
static bool read_again(const Recovery *recovery, Request *request, const KsSim *user_sim,
                       GError **error) {
    const KsSim *first =
        user_sim_at(recovery, MIN(1, recovery->supervisor->crash_state->source_sets));
    if (!request_read(request, recovery->options, first, error))
        return false;
    if (!recovery->user_code->sketch)
        return true;
    Snapshot *start = request_initial_state(request, user_sim, error);
    if (!start)
        return false;
    resume(request, start);
    return true;
}

// The logs start again, so the rows from before the crash get files of their own. Returns the lines
// that tell the user so.
static char *rename_unfinished_logs(const Recovery *recovery) {
    GString *remarks = g_string_new(NULL);
    for (size_t i = 0; i < MAX_LOGS; i++) {
        const char *unfinished = recovery->supervisor->crash_state->logs[i].temporary;
        const char *wanted = recovery->supervisor->crash_state->logs[i].path;
        if (!*unfinished)
            continue;
        const size_t length = strlen(wanted) - (has_extension(wanted, ".csv") ? 4 : 0);
        g_autofree char *stem = g_strndup(wanted, length);
        g_autofree char *path = unused_path(stem, ".csv");
        if (rename(unfinished, path) == 0)
            g_string_append_printf(remarks, "\nThe log so far is in %s.", path);
    }
    return g_string_free(remarks, FALSE);
}

bool recovery_read(Recovery *recovery, Request *request, GError **error) {
    CrashState *crash_state = recovery->supervisor->crash_state;
    const bool has_earlier = crash_state->source_sets > (recovery->user_code->sketch ? 1 : 0);
    crash_state->source_sets -= has_earlier;
    recovery->source_set = supervisor_source_set(recovery->supervisor, crash_state->source_sets);
    const KsSim *user_sim = user_sim_at(recovery, crash_state->source_sets);
    g_autofree char *logs = rename_unfinished_logs(recovery);
    if (!read_again(recovery, request, user_sim, error)) {
        g_prefix_error(error, "%s. Recovering from that failed: ", crash_state->fault);
        return false;
    }
    Snapshot *kept = load_kept_state(recovery, user_sim);
    if (kept)
        resume(request, kept);
    for (unsigned i = request->schedule->len; kept && i-- > 0;) {
        const Scheduled *scheduled = &g_array_index(request->schedule, Scheduled, i);
        // Drop the --at commands that have run. Those that other options imply are given again.
        if (scheduled->text && scheduled->step <= kept->step)
            g_array_remove_index(request->schedule, i);
    }
    const bool is_recording = recovery->user_code->recording != NULL;
    for (unsigned i = request->schedule->len; is_recording && i-- > 0;) {
        const Scheduled *scheduled = &g_array_index(request->schedule, Scheduled, i);
        if (command_is(scheduled->command, "step")) // It would take the launch that has crashed.
            g_array_remove_index(request->schedule, i);
    }
    recovery->paused = !has_earlier || is_recording;
    recovery->problem = g_strdup_printf(
        "Kernelscope has come back at step %" G_GUINT64_FORMAT ", %s.\n%s%s",
        request->saved ? request->saved->step : 0,
        has_earlier ? "on the last good kernels" : "paused, as it has no earlier kernels to run",
        crash_state->fault, logs);
    log_error("%s", recovery->problem);
    return true;
}
