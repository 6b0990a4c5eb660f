// Puts a function's instructions in an order in which divergent lanes meet again by themselves.
//
// When a warp's lanes are at different instructions, it runs those that are furthest behind. That
// brings them together at the first instruction that they have in common, provided that:
//
// - both arms of an `if` come before what follows it,
// - the whole of a loop comes before what follows it, and
// - the only branch that leads backwards is the one at the end of a loop.
//
// A compiler's own order has none of these properties.
#ifndef SIMT_CONTROL_FLOW_H
#define SIMT_CONTROL_FLOW_H

#include "simt/program.h"

// Appends the instructions of `code` to those of `output`, and fills in their `join`. In `code`, a
// branch's `target` is an index into `code`, and the last instruction is a return without a guard.
void control_flow_arrange(GArray *code, GArray *output);

#endif
