#include "cli/crash_recovery.h"

#include <string.h>

#include "core/checkpoint.h"
#include "io/file.h"
#include "user/sketch_migration.h"

// A plug-in, the sketch as one of its editions had it, or NULL.
static const KsSim *own_sim(const Recovery *recovery, unsigned number) {
    Guest *guest = recovery->guest;
    g_autoptr(Edition) edition = guard_edition(recovery->guard, number);
    return guest->sketch ? guest_sketch(guest, edition, NULL) : guest->plugin;
}

// Going back to an earlier sketch is one more edit, so the defaults of the one that failed go too.
static Snapshot *kept_state(const Recovery *recovery, const KsSim *own) {
    g_autofree char *path = guard_state_path(recovery->guard);
    const KsSim *keeper = own_sim(recovery, recovery->guard->lifeline->kept_edition);
    g_autoptr(Snapshot) kept = checkpoint_load(recovery->guest->sims, path, keeper, NULL, NULL);
    return kept && recovery->guest->sketch ? sketch_carry_over(kept, own, NULL)
                                           : g_steal_pointer(&kept);
}

// The kept state has all that the options had set or loaded.
static void resume(Request *request, Snapshot *saved) {
    g_free(saved->origin);
    saved->origin = request->saved ? g_strdup(request->saved->origin) : NULL;
    g_clear_pointer(&request->saved, snapshot_free);
    request->saved = saved;
    scene_replace(&request->scene, saved->scene);
}

// The options were written for the sketch as it first loaded, and may not fit a later one.
static bool read_again(const Recovery *recovery, Request *request, const KsSim *own,
                       GError **error) {
    const KsSim *first = own_sim(recovery, MIN(1, recovery->guard->lifeline->editions));
    if (!request_read(request, recovery->options, first, error))
        return false;
    if (!recovery->guest->sketch)
        return true;
    Snapshot *start = request_opening(request, own, error);
    if (!start)
        return false;
    resume(request, start);
    return true;
}

// The logs begin anew, so what they held gets a name of its own. Returns what to say of that.
static char *set_logs_aside(const Recovery *recovery) {
    GString *news = g_string_new(NULL);
    for (size_t i = 0; i < MAX_LOGS; i++) {
        const char *unfinished = recovery->guard->lifeline->logs[i].temporary;
        const char *wanted = recovery->guard->lifeline->logs[i].path;
        if (!*unfinished)
            continue;
        const size_t length = strlen(wanted) - (has_extension(wanted, ".csv") ? 4 : 0);
        g_autofree char *stem = g_strndup(wanted, length);
        g_autofree char *path = unused_path(stem, ".csv");
        if (rename(unfinished, path) == 0)
            g_string_append_printf(news, "\nThe log so far is in %s.", path);
    }
    return g_string_free(news, FALSE);
}

bool recovery_read(Recovery *recovery, Request *request, GError **error) {
    Lifeline *lifeline = recovery->guard->lifeline;
    const bool has_earlier = lifeline->editions > (recovery->guest->sketch ? 1 : 0);
    lifeline->editions -= has_earlier;
    recovery->edition = guard_edition(recovery->guard, lifeline->editions);
    const KsSim *own = own_sim(recovery, lifeline->editions);
    g_autofree char *logs = set_logs_aside(recovery);
    if (!read_again(recovery, request, own, error)) {
        g_prefix_error(error, "%s. Coming back from that failed: ", lifeline->fault);
        return false;
    }
    Snapshot *kept = kept_state(recovery, own);
    if (kept)
        resume(request, kept);
    for (unsigned i = request->schedule->len; kept && i-- > 0;) {
        const Scheduled *scheduled = &g_array_index(request->schedule, Scheduled, i);
        if (scheduled->text && scheduled->step <= kept->step) // Options are given again.
            g_array_remove_index(request->schedule, i);
    }
    recovery->paused = !has_earlier;
    recovery->problem = g_strdup_printf(
        "Kernelscope has come back at step %" G_GUINT64_FORMAT ", %s.\n%s%s",
        request->saved ? request->saved->step : 0,
        has_earlier ? "on the last good kernels" : "paused, as it has no earlier kernels to run",
        lifeline->fault, logs);
    complain("%s", recovery->problem);
    return true;
}
