// Finds the axes along which a kernel asks for its index, so that a launch of another shape is
// refused.
#ifndef USER_SKETCH_AXES_H
#define USER_SKETCH_AXES_H

#include "compile/kernel_signature.h"

// The axes along which a kernel asks for its index, a bit for each.
typedef struct {
    unsigned surely;  // By a plain number, in its body or in a function or a macro that it uses.
    unsigned perhaps; // Or by an argument that is no plain number.
    bool asks_size;   // It asks how many items there are.
} AxesUsed;

// `tokens` are those of the whole source.
AxesUsed axes_used_by(const GArray *tokens, const Signature *kernel);

#endif
