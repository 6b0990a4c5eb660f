// The few instructions of NVIDIA's, from sm_80 on, that the tensor rungs need and the dialect
// lacks.
//
// In an `mma` the 32 threads of a warp together add a·b to a piece of 16 rows by 8 columns. Call a
// thread's number in its warp 4·slot + lane. Then it holds these parts, a word each:
//
//     a      rows slot and slot + 8 at depth lane, and then both at depth lane + 4
//     b      column slot at depths lane and lane + 4
//     sums   columns 2·lane and 2·lane + 1 of row slot, and then of row slot + 8
#ifndef DENSE_TENSOR_H
#define DENSE_TENSOR_H

enum { WARP = 32 };

// --check numbers the threads backwards, but the tensor cores go by their true numbers.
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

// A word is a float, of which the lowest 13 bits are ignored.
static inline void mma_tf32(float sums[4], uint4 a, uint2 b) {
    MMA("m16n8k8.row.col.f32.tf32.tf32.f32", sums, a, b);
}

// A word is two halves, one after the other in depth.
static inline void mma_half(float sums[4], uint4 a, uint2 b) {
    MMA("m16n8k16.row.col.f32.f16.f16.f32", sums, a, b);
}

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

// Sixteen bytes go to local memory while the thread carries on, and through no register.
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
