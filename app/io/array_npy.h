// Reads a .npy file of plain numbers into an Array, whichever program wrote it.
#ifndef IO_ARRAY_NPY_H
#define IO_ARRAY_NPY_H

#include "io/npy_header.h"

// Refuses an array that does not hold plain numbers, is empty, or is over MAX_ARRAY_BYTES.
bool npy_check_numbers(const NpyHeader *header, GError **error);

// Returns the size of the data in bytes. `header` must have passed npy_check_numbers().
size_t npy_data_size(const NpyHeader *header);

// Converts the numbers in `file`, which includes its header, to a new array of `type`. `header`
// must have passed npy_check_numbers(). Refuses a file of another size than the header calls for.
Array *npy_read(GBytes *file, const NpyHeader *header, KsType type, GError **error);

#endif
