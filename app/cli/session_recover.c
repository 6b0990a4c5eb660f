// Picking up a run whose last process a kernel has ended.
#include "cli/session.h"
#include "engine/checkpoint.h"

// The kept state has all that the options had set.
static bool take_kept_state(Session *session, const KsSim *own) {
    Request *request = &session->request;
    g_autofree char *path = guard_state_path(session->guard);
    Snapshot *saved = checkpoint_load(path, own, NULL, NULL);
    if (!saved)
        return false;
    g_autoptr(Scene) old = g_steal_pointer(&request->scene);
    g_clear_pointer(&request->saved, snapshot_free);
    request->saved = saved;
    saved->scene->loads = g_steal_pointer(&old->loads);
    g_autofree KsShape *shapes = scene_layout(saved->scene, NULL);
    if (!shapes)
        g_clear_pointer(&saved->scene->loads, g_ptr_array_unref);
    request->scene = scene_copy(saved->scene);
    while (request->schedule->len > 0 &&
           g_array_index(request->schedule, Scheduled, 0).step <= saved->step)
        g_array_remove_index(request->schedule, 0);
    return true;
}

bool session_recover(Session *session, GError **error) {
    Lifeline *lifeline = session->guard->lifeline;
    Guest *guest = session->guest;
    const bool has_earlier = lifeline->editions > (guest->sketch ? 1 : 0);
    lifeline->editions -= has_earlier;
    session->edition = guard_top_edition(session->guard);
    const KsSim *own = guest->sketch ? guest_sketch(guest, session->edition, error) : guest->plugin;
    if ((guest->sketch && !own) || !request_read(&session->request, session->options, own, error))
        return false;
    const bool resumes = take_kept_state(session, own);
    session->device = lifeline->device;
    session->paused = !has_earlier;
    session->problem = g_strdup_printf(
        "Kernelscope has come back at step %" G_GUINT64_FORMAT ", %s.\n%s",
        resumes ? session->request.saved->step : 0,
        has_earlier ? "on the last good kernels" : "paused, as it has no earlier kernels to run",
        lifeline->fault);
    complain("%s", session->problem);
    return true;
}
