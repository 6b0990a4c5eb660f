// Wrappers for the PTX instructions that the tensor-core rungs need and OpenCL C lacks. They
// require an NVIDIA GPU of sm_80 or later.
//
// In an `mma` (matrix multiply-accumulate) instruction, the 32 threads of a warp together add a·b
// to a fragment of 16 rows by 8 columns. Write a thread's index in its warp as 4·g + t. The kernels
// call g `mma_group` and t `mma_lane`, and NVIDIA's manual calls them groupID and
// threadID_in_group. The thread then holds these parts, one 32-bit word each:
//
//     a      rows g and g + 8 at depth t, and then both at depth t + 4
//     b      column g at depths t and t + 4
//     sums   columns 2t and 2t + 1 of row g, and then of row g + 8
#ifndef DENSE_TENSOR_H
#define DENSE_TENSOR_H

enum { WARP = 32 };

// Returns the hardware's threadIdx.x. --check reverses what get_local_id() returns, but the tensor
// cores go by the hardware's numbering.
static inline uint true_local_id(void) {
    uint id = 0;
    asm("mov.u32 %0, %%tid.x;" : "=r"(id));
    return id;
}

#define MMA(shape_and_types, sums, a, b)                                     \
    asm("mma.sync.aligned." shape_and_types                                  \
        " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"   \
        : "+f"((sums)[0]), "+f"((sums)[1]), "+f"((sums)[2]), "+f"((sums)[3]) \
        : "r"((a).x), "r"((a).y), "r"((a).z), "r"((a).w), "r"((b).x), "r"((b).y))

// Adds a·b to `sums` in TF32: each word of `a` and `b` is a float, whose lowest 13 bits are
// ignored.
static inline void mma_tf32(float sums[4], uint4 a, uint2 b) {
    MMA("m16n8k8.row.col.f32.tf32.tf32.f32", sums, a, b);
}

// Adds a·b to `sums` in FP16: each word of `a` and `b` is two halves, at consecutive depths.
static inline void mma_half(float sums[4], uint4 a, uint2 b) {
    MMA("m16n8k16.row.col.f32.f16.f16.f32", sums, a, b);
}

// Rounds two floats to FP16 and packs them into a word, with `first` in the low bits.
static inline uint two_halves(float first, float second) {
    uint word = 0;
    asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(word) : "f"(first), "f"(second));
    return word;
}

static inline float float_of_half(ushort bits) {
    float value = 0;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}

// Starts an asynchronous copy of 16 bytes from global to shared memory. The data passes through no
// register, and the thread carries on. finish_copies() waits for all of a thread's copies.
static inline void begin_copy(local const void *to, global const void *from) {
    asm volatile("{ .reg .u64 wide; .reg .u32 narrow;"
                 "cvta.to.shared.u64 wide, %0; cvt.u32.u64 narrow, wide;"
                 "cp.async.cg.shared.global [narrow], [%1], 16; }"
                 :
                 : "l"(to), "l"(from)
                 : "memory");
}

static inline void finish_copies(void) {
    asm volatile("cp.async.wait_all;" : : : "memory");
}

#endif
