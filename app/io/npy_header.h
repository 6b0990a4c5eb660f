// The header of NumPy's .npy format: a magic string, a version, a length, and a Python dictionary
// with the array's type, order and shape. Single arrays and the members of .npz archives both begin
// with one.
#ifndef IO_NPY_HEADER_H
#define IO_NPY_HEADER_H

#include "io/array.h"

#define NPY_MAGIC "\x93NUMPY"
enum { NPY_PREFIX_SIZE = 12, MAX_NPY_HEADER_SIZE = 1 << 17 };

typedef struct {
    // The storage's `kind` may be any of NumPy's letters, or '[' for records. A scalar has the
    // shape (1,).
    Storage storage;
    bool is_fortran_order;
    size_t offset; // Where the data begins, in bytes.
} NpyHeader;

// Returns the size of the header that begins with these bytes, or 0 after a refusal.
size_t npy_header_size(const uint8_t prefix[NPY_PREFIX_SIZE], GError **error);

// Parses the header at the start of a file. `start` must hold the whole header, and may go on
// beyond it.
bool npy_header_parse(GBytes *start, NpyHeader *header, GError **error);

// Sets the refusal for a damaged header, and returns false.
bool npy_refuse_header(GError **error);

// Returns the header's dictionary for an array in row-major order, for the caller to free.
// `numpy_type` is a name such as "<f8".
char *npy_dictionary(const char *numpy_type, KsShape shape);

// Returns a whole header of version 1 for an array in row-major order. The caller drops the
// reference.
GBytes *npy_header_format(const char *numpy_type, KsShape shape);

#endif
