// A buffer's contents in main memory, element by element. An index counts the elements in C's
// order, and leaves out the padding of bit rows.
#ifndef BASE_VALUES_H
#define BASE_VALUES_H

#include "base/types.h"

typedef struct {
    KsType type;
    KsShape shape;
    const void *data;
} Values;

bool type_is_float(KsType type);
size_t shape_count(KsShape shape);
bool shapes_equal(KsShape a, KsShape b);

// "[3, 4]"
ShortString shape_index_text(KsShape shape, size_t index);

// Where an element is, in bits from the start.
size_t values_bit(Values values, size_t index);

double values_at(Values values, size_t index);

// With all the digits that tell it from its neighbours.
ShortString values_text(Values values, size_t index);

// Writes a number into `element`. Integers are rounded towards zero, and held to their range.
void number_store(KsType type, double number, void *element);

typedef struct {
    size_t count;
    size_t first;
    double min_size; // That the tolerance was multiplied by.
    double largest;  // The largest difference between finite floats, on the scale of a tolerance.
} Mismatch;

// Integers must be equal. Floats may differ by `tolerance` times their size, or times the mean size
// of `b`'s, huge markers aside, if that is more. NaN passes only if `nan_passes`, and then only
// beside another.
Mismatch values_compare(Values a, const void *b, double tolerance, bool nan_passes);

// "3 of 4,096 values differ"
ShortString mismatch_text(Mismatch mismatch, KsShape shape);

#endif
