// The rewind history: snapshots of the current sim's recent states, to go back and forward in.
#ifndef SESSION_REWIND_H
#define SESSION_REWIND_H

#include "core/engine.h"

enum { DEFAULT_REWIND_MIB = 256, MAX_REWIND_STATES = 1024 };

typedef struct {
    double max_bytes;     // The memory that the snapshots may use. At 0, none is taken.
    GPtrArray *states;    // Of Snapshot, the oldest first.
    double bytes;         // The memory that the snapshots use now.
    bool is_at_snapshot;  // The engine is in the state of snapshot number `past_count - 1`.
    unsigned past_count;  // The snapshots from this index on lie in the future, after a rewind.
    double last_time;     // When the last snapshot was taken.
    double last_duration; // How many seconds the last snapshot took.
} Rewind;

Rewind rewind_new(double max_bytes);
void rewind_clear(Rewind *rewind);

// Discards all the snapshots.
void rewind_forget(Rewind *rewind);

typedef enum {
    SNAPSHOT_PERIODICALLY, // A few times a second, or less often to stay under 1% of the time.
    SNAPSHOT_IF_CHEAP,     // Every time if the last snapshot was quick, and otherwise periodically.
    SNAPSHOT_ALWAYS,
} SnapshotPolicy;

// Adds the engine's state to the history if `policy` says that one is due, and drops the oldest to
// make space. It does nothing in the middle of a step, or if two states would exceed `max_bytes`.
void rewind_snapshot(Rewind *rewind, const Engine *engine, SnapshotPolicy policy);

// Call it when the engine's state has changed. It discards the snapshots that lie in the future.
void rewind_note_change(Rewind *rewind);

// Restores the state `count` snapshots back, or forward if `count` is negative, or as far as there
// are any. Refuses if there is none in that direction.
bool rewind_go(Rewind *rewind, Engine *engine, int count, GError **error);

#endif
