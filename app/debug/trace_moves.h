// The moves of `next` and `previous` in the trace view.
#ifndef DEBUG_TRACE_MOVES_H
#define DEBUG_TRACE_MOVES_H

#include "debug/tracer.h"

typedef enum {
    BY_STATEMENT,
    BY_ACCESS,
    BY_BARRIER,
    BY_WARP,
    BY_THREAD,
    BY_GROUP,
    BY_LAUNCH,
    BY_FAULT,
    MOVE_UNITS
} MoveUnit;
extern const char *const move_unit_names[MOVE_UNITS];

// Moves on by `count`, or back if that is negative, as far as the trace goes.
bool trace_move_by(Tracer *tracer, Engine *engine, MoveUnit unit, int count, GError **error);

// Goes to the next time that the warp runs a line, or else the first time that any does. Of files
// that have such a line, the one on show comes first.
bool trace_move_to_line(Tracer *tracer, unsigned line, bool is_from_start, GError **error);

// Goes to the chosen thread's first access that is out of bounds or misaligned, if it makes one.
void trace_move_to_stray_access(Tracer *tracer);

#endif
