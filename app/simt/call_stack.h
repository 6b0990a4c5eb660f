// Function calls. Each call gets registers and private memory beyond its caller's, and a warp's
// storage grows as the calls nest.
#ifndef SIMT_CALL_STACK_H
#define SIMT_CALL_STACK_H

#include "simt/execution.h"

// Gives a warp the storage for a function whose frame begins there. The register files may move.
// Returns false if that would pass the limits on the stack.
bool stack_reserve(Warp *warp, StackFrame frame, const Function *function, uint32_t min_frame_size);

// Moves a path from its call instruction into the function. Returns false if the stack overflows.
bool stack_call(Warp *warp, Path *path, const Function *callee);

// Moves a path from inside a function to the instruction after the call.
void stack_return(Warp *warp, Path *path);

// Moves a copy of a path back to the call of the function that it is in. Returns false if it is in
// the kernel itself.
bool stack_unwind(const Warp *warp, Path *path);

// Returns the line that a path is at. Inside a library's function, that is the line of the call.
uint16_t path_place(const Warp *warp, const Path *path);

#endif
