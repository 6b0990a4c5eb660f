// Gives a kernel's names their places: registers in the register files, constants in the pool, and
// variables in shared memory or in a function's frame. Each gets its place when it is first used.
#ifndef SIMT_LAYOUT_H
#define SIMT_LAYOUT_H

#include "simt/symbols.h"

// The limits on one kernel. A GPU's own are lower.
enum { MAX_SHARED_SIZE = 1 << 20, MAX_REGISTER_BYTES = 16 << 20 };

// Other modules may read `program`, `functions` and `function`.
typedef struct {
    Symbols *symbols;
    Program *program;
    GPtrArray *functions; // The PtxSymbols of the functions that the kernel uses, by their index.
    GHashTable *constants[2], *group_regions, *private_arrays;
    const char *problem; // The first limit that was passed, or NULL.

    // These are for the function that is being decoded.
    Function function;
    GHashTable *registers, *frame_offsets;
    uint32_t variables_end, next_offset; // Of the frame's lasting variables, and of a call's.
} Layout;

// Lays out the kernel's parameters in `program`, and makes the kernel function 0.
void layout_init(Layout *layout, Symbols *symbols, Program *program, const PtxSymbol *kernel);
void layout_clear(Layout *layout);

// Starts on the function with that index.
void layout_begin_function(Layout *layout, unsigned index);

// Frees the part of the frame that the arguments of the last call took.
void layout_end_call(Layout *layout);

// In these functions, `width` is 4 or 8 bytes.
Operand layout_constant(Layout *layout, uint64_t bits, unsigned width);
Operand layout_new_register(Layout *layout, unsigned width);
Operand layout_register(Layout *layout, const PtxSymbol *symbol, const char *name);

// Adds a function to those that the kernel uses, and returns its address.
uint64_t layout_function(Layout *layout, const PtxSymbol *function);

// Whether the variable lies in the current function's frame.
bool layout_is_in_frame(const Layout *layout, const PtxSymbol *variable);
uint32_t layout_frame_offset(Layout *layout, const PtxSymbol *variable);

// Returns the number of the private array with that size and declaration.
uint32_t layout_private_array(Layout *layout, uint64_t size, ArrayDeclaration declaration);

// Returns the index in `group_regions` of a shared array, or of one of the kernel's parameters.
unsigned layout_group_region(Layout *layout, const PtxSymbol *variable);

static inline uint64_t round_up(uint64_t value, uint64_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

#endif
