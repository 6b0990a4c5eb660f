#include "session/rewind.h"

#include "base/system.h"

static const double snapshot_interval_seconds = 0.25;
static const double max_snapshot_time_fraction = 0.01;
static const double cheap_seconds = 0.02;

Rewind rewind_new(double max_bytes) {
    return (Rewind){max_bytes, g_ptr_array_new_with_free_func((GDestroyNotify)snapshot_free)};
}

void rewind_clear(Rewind *rewind) {
    g_ptr_array_unref(rewind->states);
}

static void drop(Rewind *rewind, unsigned first, unsigned count) {
    for (unsigned i = first; i < first + count; i++) {
        const GPtrArray *contents = ((const Snapshot *)rewind->states->pdata[i])->contents;
        for (unsigned j = 0; j < contents->len; j++)
            rewind->bytes -= contents->pdata[j] ? (double)g_bytes_get_size(contents->pdata[j]) : 0;
    }
    g_ptr_array_remove_range(rewind->states, first, count);
    rewind->past_count = rewind->states->len;
}

void rewind_forget(Rewind *rewind) {
    drop(rewind, 0, rewind->states->len);
    rewind->is_at_snapshot = false;
    rewind->last_time = rewind->last_duration = 0;
}

void rewind_note_change(Rewind *rewind) {
    drop(rewind, rewind->past_count, rewind->states->len - rewind->past_count);
    rewind->is_at_snapshot = false;
}

static double state_bytes(const BufferSet *buffer_set) {
    double bytes = 0;
    for (size_t i = 0; i < buffer_set->count; i++)
        if (buffer_is_state(buffer_set->buffers[i].declared))
            bytes += (double)buffer_set->buffers[i].size;
    return bytes;
}

static bool fits_limit(const Rewind *rewind, const Engine *engine) {
    return rewind->max_bytes > 0 && 2 * state_bytes(engine_buffer_set(engine)) <= rewind->max_bytes;
}

static bool can_go_back(const Engine *engine) {
    return !engine_player(engine) || engine_player(engine)->input->video.can_seek;
}

static bool refuse_to_go_back(const Rewind *rewind, const Engine *engine, GError **error) {
    if (!can_go_back(engine))
        return refusal(error, "a camera or a pipe cannot go back");
    if (!fits_limit(rewind, engine))
        return refusal(error, "two states take %s, and --rewind allows %s",
                       format_bytes(2 * state_bytes(engine_buffer_set(engine))).text,
                       format_bytes(rewind->max_bytes).text);
    return refusal(error, "no earlier state is kept");
}

// Snapshots from before the edit of a sketch no longer fit its kernels. Snapshots of another input
// would keep that input in memory, beyond the limit.
static void forget_if_incompatible(Rewind *rewind, const Scene *scene) {
    const Scene *oldest =
        rewind->states->len > 0 ? ((const Snapshot *)rewind->states->pdata[0])->scene : scene;
    if (oldest->sim != scene->sim || oldest->input != scene->input ||
        oldest->param_file != scene->param_file)
        rewind_forget(rewind);
}

static bool is_due(const Rewind *rewind, SnapshotPolicy policy) {
    return policy == SNAPSHOT_ALWAYS ||
           (policy == SNAPSHOT_IF_CHEAP && rewind->last_duration < cheap_seconds) ||
           now() - rewind->last_time >=
               fmax(snapshot_interval_seconds, rewind->last_duration / max_snapshot_time_fraction);
}

void rewind_snapshot(Rewind *rewind, const Engine *engine, SnapshotPolicy policy) {
    forget_if_incompatible(rewind, engine_scene(engine));
    if (rewind->is_at_snapshot || engine_is_mid_step(engine) || engine_has_failed(engine) ||
        !is_due(rewind, policy) || !can_go_back(engine) || !fits_limit(rewind, engine))
        return;
    const double start = now();
    const double bytes = state_bytes(engine_buffer_set(engine));
    while (rewind->states->len == MAX_REWIND_STATES || rewind->bytes + bytes > rewind->max_bytes)
        drop(rewind, 0, 1);
    Snapshot *snapshot = engine_snapshot_now(engine, NULL);
    if (snapshot) {
        g_ptr_array_add(rewind->states, snapshot);
        rewind->bytes += bytes;
        rewind->past_count = rewind->states->len;
        rewind->is_at_snapshot = true;
    }
    rewind->last_time = now();
    rewind->last_duration = rewind->last_time - start;
}

bool rewind_go(Rewind *rewind, Engine *engine, int count, GError **error) {
    forget_if_incompatible(rewind, engine_scene(engine));
    if (count > 0)
        rewind_snapshot(rewind, engine, SNAPSHOT_ALWAYS);
    // A step that is under way is abandoned, and its start counts as the first state back.
    const bool is_past_snapshot =
        !rewind->is_at_snapshot || (engine_is_mid_step(engine) && !engine_is_preparing(engine));
    const int64_t here = (int64_t)rewind->past_count - !(is_past_snapshot && count > 0);
    const int64_t goal = MIN(MAX(here - count, 0), (int64_t)rewind->states->len - 1);
    if (count > 0 && (goal < 0 || goal >= here))
        return refuse_to_go_back(rewind, engine, error);
    if (count <= 0 && goal <= here)
        return refusal(error, "this is the latest state; Space goes on from it");
    const Snapshot *state = rewind->states->pdata[goal];
    const bool is_same_run = (count > 0) == (state->step <= engine_steps(engine));
    if (!engine_restore(engine, state, is_same_run, error))
        return false;
    rewind->past_count = (unsigned)goal + 1;
    rewind->is_at_snapshot = true;
    return true;
}
