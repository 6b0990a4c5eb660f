// Reading, writing and comparing the elements of a buffer in host memory. An index is flat: it
// counts the elements in row-major order, and leaves out the padding of bit rows.
#ifndef BASE_VALUES_H
#define BASE_VALUES_H

#include "base/types.h"

// A typed view of an array. It does not own `data`.
typedef struct {
    KsType type;
    KsShape shape;
    const void *data;
} Values;

bool type_is_float(KsType type);
size_t shape_count(KsShape shape); // The number of elements.
bool shapes_equal(KsShape a, KsShape b);

// Returns the shape without its dimensions of 1.
KsShape shape_squeezed(KsShape shape);

// Whether a file's array suits a buffer. Dimensions of 1 do not matter, and a plain list fits
// anything of its length.
bool shape_fits(KsShape file, KsShape buffer);

// Formats a flat index as coordinates, such as "[3, 4]".
ShortString shape_index_text(KsShape shape, size_t index);

// Returns an element's offset from the start of the data, in bits.
size_t values_bit(Values values, size_t index);

// Returns an element as a double, which may round a 64-bit integer.
double values_at(Values values, size_t index);

// Formats an element with enough digits to tell it from every other value of its type.
ShortString values_text(Values values, size_t index);

// Converts a number to `type` and writes it to `element`. For an integer type it is rounded towards
// zero and clamped to the type's range, and NaN becomes 0.
void number_store(KsType type, double number, void *element);

// The result of values_compare().
typedef struct {
    size_t count;    // How many elements differ.
    size_t first;    // The index of the first element that differs.
    double min_size; // The smallest magnitude that the tolerance was multiplied by.
    double largest;  // The largest relative difference among the finite floats that differ.
} Mismatch;

// Compares `a` with `b`, which has the same type and shape. Integers must be equal. Two floats may
// differ by `tolerance` times the larger of their magnitudes, or times the mean magnitude in `b` if
// that is more. That mean leaves out huge sentinel values. A NaN matches only another NaN, and only
// if `allow_nan` is set.
Mismatch values_compare(Values a, const void *b, double tolerance, bool allow_nan);

// The test of values_compare() for one element. `min_size` is that of its Mismatch.
bool values_agree_at(Values a, const void *b, size_t index, double tolerance, double min_size,
                     bool allow_nan);

// Describes a mismatch, as in "3 of 4,096 values differ".
ShortString mismatch_text(Mismatch mismatch, KsShape shape);

#endif
