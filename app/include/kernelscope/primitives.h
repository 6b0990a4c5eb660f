// The part of sim.h with the parallel primitives: reduction, scan, compaction and sort. Each call
// queues all the launches that it needs, on any device, with scratch memory that the host provides.
// The results have the same bits on every device. Their kernels are in kernels/lib.
//
// The buffers must be on the device. Each function works on their first `count` elements, whatever
// their shape, and refuses a buffer that is too short or has the wrong type.
#ifndef KERNELSCOPE_PRIMITIVES_H
#define KERNELSCOPE_PRIMITIVES_H

#include "kernelscope/buffers.h"

typedef enum { KS_SUM, KS_MIN, KS_MAX } KsReduction;

// Reduces `count` values to one, which is 0 if there are none. KS_MIN and KS_MAX pass over NaN. If
// `result` has several elements, `values` has `count` rows of that many, and each column is
// reduced.
//
// The values are KS_U8, or numbers of 32 or 64 bits. The result has 32 or 64 bits, and is of the
// values' type or, for integers, a wider one with the same signedness. Integer sums wrap around.
void ks_reduce(KsRun *run, const KsBuffer *result, const KsBuffer *values, uint32_t count,
               KsReduction reduction);

// An exclusive scan, or prefix sum: sums[i] is the sum of the values before index i. `sums` has
// count + 1 elements, so the last is the total. The types are as for ks_reduce(). The two buffers
// may be the same.
void ks_scan(KsRun *run, const KsBuffer *sums, const KsBuffer *values, uint32_t count);

// Lists the indices of the nonzero `flags`, in order, and writes how many there are to `total`.
// Both of those buffers are KS_U32, and `indices` has room for `count`. The flags have any type
// that ks_reduce() takes.
void ks_compact(KsRun *run, const KsBuffer *indices, const KsBuffer *total, const KsBuffer *flags,
                uint32_t count);

// Sorts the keys into ascending order, in place, and moves each value with its key. Equal keys keep
// their order. Keys are numbers of 32 or 64 bits, and values have 32. Only the low `key_bits` bits
// of a key count, and fewer take less time. Signed and floating-point keys need all of theirs.
void ks_sort(KsRun *run, const KsBuffer *keys, const KsBuffer *values, uint32_t count,
             uint32_t key_bits);

#endif
