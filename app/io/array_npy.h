// Any .npy file of plain numbers, whichever program wrote it.
#ifndef IO_ARRAY_NPY_H
#define IO_ARRAY_NPY_H

#include "io/npy_header.h"

// Refuses an array that does not hold plain numbers, that is empty, or that is over the limit.
bool npy_check_numbers(const NpyHeader *header, GError **error);

// In bytes, for a header that has passed that check.
size_t npy_data_size(const NpyHeader *header);

// Converts the numbers of a whole file, whose header has passed that check, to `type`.
Array *npy_read(GBytes *file, const NpyHeader *header, KsType type, GError **error);

#endif
