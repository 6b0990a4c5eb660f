// Where the numbers of a struct lie.
#ifndef BASE_STRUCT_LAYOUT_H
#define BASE_STRUCT_LAYOUT_H

#include "base/values.h"

enum { MAX_STRUCT_NUMBERS = 64 };

typedef struct {
    ShortString name; // As it would follow a dot: "mass", "position.x" or "weights[2]".
    KsType type;
    uint32_t offset;
} StructNumber;

typedef struct {
    uint32_t size, alignment;
    uint32_t count;
    StructNumber
        numbers[MAX_STRUCT_NUMBERS]; // In order, with arrays and inner structs spelled out.
} StructLayout;

// Returns the type of all its numbers, or KS_STRUCT if they differ or have padding among them.
KsType struct_uniform_type(const StructLayout *layout);

// Returns the number that begins at a byte of the struct, or NULL.
const StructNumber *struct_number_at(const StructLayout *layout, uint64_t offset);

// Compares two arrays of structs as values_compare() does, field by field. `a` has the type that
// the buffer is stored in, and `mismatch.first` is an index of that. `texts` gets the two values
// there.
Mismatch structs_compare(const StructLayout *layout, Values a, const void *b, double tolerance,
                         ShortString texts[2]);

#endif
