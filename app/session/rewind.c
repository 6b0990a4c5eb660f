#include "session/rewind.h"

#include "base/system.h"

static const double snapshot_interval_seconds = 0.25;
static const double snapshot_time_share = 0.01; // Of all the time.
static const double cheap_seconds = 0.02;

Rewind rewind_new(double limit) {
    return (Rewind){limit, g_ptr_array_new_with_free_func((GDestroyNotify)snapshot_free)};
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
    rewind->visible = rewind->states->len;
}

void rewind_forget(Rewind *rewind) {
    drop(rewind, 0, rewind->states->len);
    rewind->is_at_last = false;
    rewind->last_time = rewind->cost = 0;
}

void rewind_note_change(Rewind *rewind) {
    drop(rewind, rewind->visible, rewind->states->len - rewind->visible);
    rewind->is_at_last = false;
}

static double state_bytes(const BufferSet *buffer_set) {
    double bytes = 0;
    for (size_t i = 0; i < buffer_set->count; i++)
        if (buffer_is_state(buffer_set->buffers[i].declared))
            bytes += (double)buffer_set->buffers[i].size;
    return bytes;
}

static bool has_room(const Rewind *rewind, const Engine *engine) {
    return rewind->limit > 0 && 2 * state_bytes(engine_buffer_set(engine)) <= rewind->limit;
}

static bool can_go_back(const Engine *engine) {
    return !engine_player(engine) || engine_player(engine)->input->video.can_seek;
}

static bool refuse_to_go_back(const Rewind *rewind, const Engine *engine, GError **error) {
    if (!can_go_back(engine))
        return refusal(error, "a camera or a pipe cannot go back");
    if (!has_room(rewind, engine))
        return refusal(error, "two states take %s, and --rewind allows %s",
                       format_bytes(2 * state_bytes(engine_buffer_set(engine))).text,
                       format_bytes(rewind->limit).text);
    return refusal(error, "no earlier state is kept");
}

// States from before the edit of a sketch no longer fit its kernels, and those of another input
// would keep that in memory, beyond the limit.
static void forget_if_foreign(Rewind *rewind, const Scene *scene) {
    const Scene *kept =
        rewind->states->len > 0 ? ((const Snapshot *)rewind->states->pdata[0])->scene : scene;
    if (kept->sim != scene->sim || kept->input != scene->input ||
        kept->param_file != scene->param_file)
        rewind_forget(rewind);
}

static bool is_due(const Rewind *rewind, SnapshotPolicy policy) {
    return policy == SNAPSHOT_ALWAYS ||
           (policy == SNAPSHOT_IF_CHEAP && rewind->cost < cheap_seconds) ||
           now() - rewind->last_time >=
               fmax(snapshot_interval_seconds, rewind->cost / snapshot_time_share);
}

void rewind_keep(Rewind *rewind, const Engine *engine, SnapshotPolicy policy) {
    forget_if_foreign(rewind, engine_scene(engine));
    if (rewind->is_at_last || engine_is_mid_step(engine) || engine_has_failed(engine) ||
        !is_due(rewind, policy) || !can_go_back(engine) || !has_room(rewind, engine))
        return;
    const double start = now();
    const double bytes = state_bytes(engine_buffer_set(engine));
    while (rewind->states->len == MAX_REWIND_STATES || rewind->bytes + bytes > rewind->limit)
        drop(rewind, 0, 1);
    Snapshot *snapshot = engine_snapshot_as_it_stands(engine, NULL);
    if (snapshot) {
        g_ptr_array_add(rewind->states, snapshot);
        rewind->bytes += bytes;
        rewind->visible = rewind->states->len;
        rewind->is_at_last = true;
    }
    rewind->last_time = now();
    rewind->cost = rewind->last_time - start;
}

bool rewind_go(Rewind *rewind, Engine *engine, int count, GError **error) {
    forget_if_foreign(rewind, engine_scene(engine));
    if (count > 0)
        rewind_keep(rewind, engine, SNAPSHOT_ALWAYS);
    // A step that is under way is given up, and its start is the first state back.
    const bool is_past_last =
        !rewind->is_at_last || (engine_is_mid_step(engine) && !engine_is_preparing(engine));
    const int64_t here = (int64_t)rewind->visible - !(is_past_last && count > 0);
    const int64_t goal = MIN(MAX(here - count, 0), (int64_t)rewind->states->len - 1);
    if (count > 0 && (goal < 0 || goal >= here))
        return refuse_to_go_back(rewind, engine, error);
    if (count <= 0 && goal <= here)
        return refusal(error, "this is the latest state; Space goes on from it");
    const Snapshot *state = rewind->states->pdata[goal];
    const bool is_same_run = (count > 0) == (state->step <= engine_steps(engine));
    if (!engine_restore(engine, state, is_same_run, error))
        return false;
    rewind->visible = (unsigned)goal + 1;
    rewind->is_at_last = true;
    return true;
}
