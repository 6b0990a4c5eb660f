// An array of numbers in main memory, and the conversion into one from numbers as a file stores
// them.
#ifndef IO_ARRAY_H
#define IO_ARRAY_H

#include "base/values.h"

typedef struct {
    KsType type;
    KsShape shape;  // Of rank 1 to KS_MAX_RANK.
    GBytes *values; // In C order, and in the machine's byte order.
} Array;

void array_free(Array *array);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Array, array_free)

#define MAX_ARRAY_BYTES ((size_t)2 << 30)

// Any integer of 64 bits, signed or not, or any double.
typedef struct {
    bool is_integer;
    bool negative;
    uint64_t magnitude;
    double real; // If it is not an integer.
} Value;

// False if that would change an integer, or make a finite number infinite.
bool value_store(Value value, KsType type, void *values, size_t index);

// Refuses the value at a flat index, which the file spells as `text`.
bool refuse_value(const char *text, size_t index, KsShape shape, KsType type, GError **error);

// The letters are NumPy's.
typedef enum {
    KIND_BOOL = 'b',
    KIND_SIGNED = 'i',
    KIND_UNSIGNED = 'u',
    KIND_REAL = 'f'
} NumberKind;

typedef struct {
    NumberKind kind;
    size_t size;  // Of a number: 1, 2, 4 or 8.
    bool swapped; // Its byte order is not the machine's.
    KsShape shape;
    size_t strides[KS_MAX_RANK]; // In numbers.
    double white;                // If not zero, what unsigned numbers are divided by.
} Storage;

// Shares `data` if it is already as wanted.
Array *array_convert(GBytes *data, const Storage *storage, KsType type, GError **error);

// Takes `values`.
Array *array_new(KsType type, KsShape shape, GBytes *values);

bool check_array_memory(double bytes, GError **error);

#endif
