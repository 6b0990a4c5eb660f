// printf() in a kernel.
#ifndef SIMT_DEVICE_PRINTF_H
#define SIMT_DEVICE_PRINTF_H

#include "simt/execution.h"

// Returns what one lane prints, for the caller to free. `format` and `values` are addresses. CUDA
// packs the values like a struct's members. Our OpenCL prelude gives 8 bytes to each, and to each
// component of a vector.
char *device_printf(const Warp *warp, unsigned lane, PrintStyle style, uint64_t format,
                    uint64_t values);

#endif
