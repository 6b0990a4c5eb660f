// Edits LLVM's intermediate representation (IR) of a kernel, between the two runs of clang that
// build it as written. It puts in what the checks and the counts need, and PTX would not have:
//
// - Each private array is marked with its name and size. In PTX, all are parts of one block.
// - Each shared array's dimensions are written into a variable named ARRAY$shape, and the type of
//   its numbers into ARRAY$type$shape. A pointer parameter's has the size of what it points to.
// - For counts and traces, each assignment to a local variable is marked with its name, and small
//   functions get the line of their call (debug_info.h).
// - Each value that is read is passed to an empty `asm`, so that the read stays even if it is
// unused.
// - An aligned struct, such as a float4, is copied in one access, as NVIDIA's compiler does it.
#ifndef COMPILE_INSTRUMENT_IR_H
#define COMPILE_INSTRUMENT_IR_H

#include <stdbool.h>

// `ir` has full debug information. Returns the edited text, which has only line numbers, for the
// caller to free.
char *instrument_ir(const char *ir, bool is_for_counts);

#endif
