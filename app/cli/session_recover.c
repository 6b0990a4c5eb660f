// Picking up a run whose last process a kernel has ended.
#include <string.h>

#include "cli/session.h"
#include "engine/checkpoint.h"
#include "io/file.h"

// A plug-in, the sketch as one of its editions had it, or NULL.
static const KsSim *own_sim(const Session *session, unsigned number) {
    Guest *guest = session->guest;
    g_autoptr(Edition) edition = guard_edition(session->guard, number);
    return guest->sketch ? guest_sketch(guest, edition, NULL) : guest->plugin;
}

// Going back to an earlier sketch is one more edit, so the defaults of the one that failed go too.
static Snapshot *kept_state(const Session *session, const KsSim *own) {
    g_autofree char *path = guard_state_path(session->guard);
    const KsSim *keeper = own_sim(session, session->guard->lifeline->kept_edition);
    g_autoptr(Snapshot) kept = checkpoint_load(path, keeper, NULL, NULL);
    return kept && session->guest->sketch ? sketch_carry_over(kept, own, NULL)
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
static bool read_again(Session *session, const KsSim *own, GError **error) {
    Request *request = &session->request;
    const KsSim *first = own_sim(session, MIN(1, session->guard->lifeline->editions));
    if (!request_read(request, session->options, first, error))
        return false;
    if (!session->guest->sketch)
        return true;
    Snapshot *start = request_opening(request, own, error);
    if (!start)
        return false;
    resume(request, start);
    return true;
}

// The logs begin anew, so what they held gets a name of its own. Returns what to say of that.
static char *set_logs_aside(const Session *session) {
    GString *news = g_string_new(NULL);
    for (size_t i = 0; i < MAX_LOGS; i++) {
        const char *unfinished = session->guard->lifeline->logs[i].temporary;
        const char *wanted = session->guard->lifeline->logs[i].path;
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

bool session_recover(Session *session, GError **error) {
    Lifeline *lifeline = session->guard->lifeline;
    Request *request = &session->request;
    const bool has_earlier = lifeline->editions > (session->guest->sketch ? 1 : 0);
    lifeline->editions -= has_earlier;
    session->edition = guard_edition(session->guard, lifeline->editions);
    const KsSim *own = own_sim(session, lifeline->editions);
    g_autofree char *logs = set_logs_aside(session);
    if (!read_again(session, own, error)) {
        g_prefix_error(error, "%s. Coming back from that failed: ", lifeline->fault);
        return false;
    }
    Snapshot *kept = kept_state(session, own);
    if (kept)
        resume(request, kept);
    for (unsigned i = request->schedule->len; kept && i-- > 0;) {
        const Scheduled *scheduled = &g_array_index(request->schedule, Scheduled, i);
        if (scheduled->text && scheduled->step <= kept->step) // Options are given again.
            g_array_remove_index(request->schedule, i);
    }
    session->device = lifeline->device;
    session->paused = !has_earlier;
    session->problem = g_strdup_printf(
        "Kernelscope has come back at step %" G_GUINT64_FORMAT ", %s.\n%s%s",
        request->saved ? request->saved->step : 0,
        has_earlier ? "on the last good kernels" : "paused, as it has no earlier kernels to run",
        lifeline->fault, logs);
    complain("%s", session->problem);
    return true;
}
