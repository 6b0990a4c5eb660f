// Finds the axes along which a kernel reads its index, so that a mismatched launch can be refused.
#ifndef USER_SKETCH_AXES_H
#define USER_SKETCH_AXES_H

#include "compile/kernel_signature.h"

// The axes along which a kernel reads its index, with a bit for each. The functions and macros that
// the kernel uses count too.
typedef struct {
    unsigned definite; // The axes given by a literal, as in get_global_id(1) or threadIdx.y.
    unsigned possible; // The definite axes, or all three if an axis is not given by a literal.
    bool asks_size;    // The kernel reads the launch's size.
} AxesUsed;

// Scans a kernel's source for its axes. `tokens` are those of the whole source file.
AxesUsed axes_used_by(const GArray *tokens, const Signature *kernel);

#endif
