// Recent states of the sim on show, to go back to and forward again.
#ifndef SESSION_REWIND_H
#define SESSION_REWIND_H

#include "core/engine.h"

enum { DEFAULT_REWIND_MIB = 256, MAX_REWIND_STATES = 1024 };

typedef struct {
    double limit;      // In bytes. At 0, nothing is kept.
    GPtrArray *states; // Of Snapshot, the oldest first.
    double bytes;
    bool is_at_last;        // The engine is in the state that `visible` ends with.
    unsigned visible;       // The states after so many lie ahead, since a rewind.
    double last_time, cost; // When the last was kept, and how long that took.
} Rewind;

Rewind rewind_new(double limit);
void rewind_clear(Rewind *rewind);
void rewind_forget(Rewind *rewind);

typedef enum {
    SNAPSHOT_PERIODICALLY, // A few times a second, if that takes next to none of the time.
    SNAPSHOT_IF_CHEAP,
    SNAPSHOT_ALWAYS,
} SnapshotPolicy;

// Keeps the engine's state, unless a step is under way.
void rewind_keep(Rewind *rewind, const Engine *engine, SnapshotPolicy policy);

// The engine has left the state that it was in, so those that lay ahead go.
void rewind_note_change(Rewind *rewind);

// So many states back, or with a negative count forward, as far as there are any.
bool rewind_go(Rewind *rewind, Engine *engine, int count, GError **error);

#endif
