// An array of numbers in host memory, and the conversion to one from numbers as a file stores them.
#ifndef IO_ARRAY_H
#define IO_ARRAY_H

#include "base/values.h"

typedef struct {
    KsType type;
    KsShape shape;   // Its rank is from 1 to KS_MAX_RANK.
    GBytes *values;  // In row-major order, and in the machine's byte order.
    bool is_rounded; // array_convert() had to round a number to `type`.
} Array;

void array_free(Array *array);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Array, array_free)

#define MAX_ARRAY_BYTES ((size_t)2 << 30)

// One number from a file, held exactly: a signed or unsigned 64-bit integer, or a double.
typedef struct {
    bool is_integer;
    bool negative;
    uint64_t magnitude;
    double real; // Used in place of the sign and magnitude unless `is_integer`.
} Value;

// Converts `value` to `type` and stores it at `values[index]`. Returns false if an integer type
// cannot hold it exactly, or if a finite number would become infinite.
bool value_store(Value value, KsType type, void *values, size_t index);

// Sets the refusal for a value that value_store() has rejected, and returns false. `text` is the
// value as the file spells it, and `index` is its flat index in `shape`.
bool refuse_value(const char *text, size_t index, KsShape shape, KsType type, GError **error);

// The kinds of number that a file can store. The letters are those of NumPy's `dtype.kind`.
typedef enum {
    NUMBER_BOOL = 'b',
    NUMBER_SIGNED = 'i',
    NUMBER_UNSIGNED = 'u',
    NUMBER_REAL = 'f'
} NumberKind;

// How a file lays out an array of numbers.
typedef struct {
    NumberKind kind;
    size_t size;  // The bytes in a number: 1, 2, 4 or 8.
    bool swapped; // The byte order is not the machine's.
    KsShape shape;
    size_t strides[KS_MAX_RANK]; // Counted in numbers, not in bytes.
    double full_scale;           // Unless this is 0, unsigned numbers are divided by it.
} Storage;

// Converts `data` to a new array of `type`, and refuses a value that the type cannot hold. If no
// conversion is needed, the array takes a reference to `data` and copies nothing.
Array *array_convert(GBytes *data, const Storage *storage, KsType type, GError **error);

// Returns a new array, which takes over the caller's reference to `values`.
Array *array_new(KsType type, KsShape shape, GBytes *values);

// Refuses a size that is more than the free memory.
bool check_array_memory(double bytes, GError **error);

#endif
