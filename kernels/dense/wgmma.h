// Wrappers for `wgmma`, the matrix instruction of NVIDIA's Hopper GPUs (sm_90a).
//
// A warpgroup is four consecutive warps. Together they add a·b to 64 rows by 128 columns of sums,
// at a depth of 8. Each warp has 16 of the rows, and holds `a` and every 8 columns of the sums as
// dense/tensor.h describes for `mma`. But `b` stays in shared memory, where the tensor cores read
// it themselves, and the instruction is asynchronous: the threads go on with other work meanwhile.
#ifndef DENSE_WGMMA_H
#define DENSE_WGMMA_H

enum { WARPGROUP = 128, WGMMA_COLUMNS = 128, WGMMA_SUMS = 64 };

// Returns the descriptor by which `wgmma` finds `b`. That is laid out as float4[2][WGMMA_COLUMNS]:
// depths 0 to 3 of each column, and then depths 4 to 7. A descriptor counts in float4s.
static inline ulong wgmma_descriptor(uint shared_address) {
    const ulong to_next_depths = WGMMA_COLUMNS;
    const ulong to_next_eight_columns = 8;
    const ulong address_mask = 0x3FFF;
    return (shared_address / sizeof(float4) & address_mask) | to_next_depths << 16 |
           to_next_eight_columns << 32;
}

#define FOUR_SUMS(sums, i) \
    "+f"((sums)[i]), "+f"((sums)[(i) + 1]), "+f"((sums)[(i) + 2]), "+f"((sums)[(i) + 3])
#define SIXTEEN_SUMS(sums, i)                                               \
    FOUR_SUMS(sums, i), FOUR_SUMS(sums, (i) + 4), FOUR_SUMS(sums, (i) + 8), \
        FOUR_SUMS(sums, (i) + 12)
#define ALL_SUMS(sums) \
    SIXTEEN_SUMS(sums, 0), SIXTEEN_SUMS(sums, 16), SIXTEEN_SUMS(sums, 32), SIXTEEN_SUMS(sums, 48)

// Comes before the first wgmma_tf32() of a series, once its registers have been written.
static inline void wgmma_begin(void) {
    asm volatile("wgmma.fence.sync.aligned;" : : : "memory");
}

// Starts a product in TF32, which is added to `sums` or replaces them.
static inline void wgmma_tf32(float sums[WGMMA_SUMS], uint4 a, ulong b, bool adds) {
    asm volatile("{ .reg .pred adds; setp.ne.b32 adds, %69, 0;"
                 "wgmma.mma_async.sync.aligned.m64n128k8.f32.tf32.tf32 {"
                 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
                 "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
                 "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
                 "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
                 "}, {%64, %65, %66, %67}, %68, adds, 1, 1; }"
                 : ALL_SUMS(sums)
                 : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "l"(b), "r"((int)adds));
}

// Ends a series. Its registers must be left alone until wgmma_wait().
static inline void wgmma_commit(void) {
    asm volatile("wgmma.commit_group.sync.aligned;" : : : "memory");
}

static inline void wgmma_wait(float sums[WGMMA_SUMS]) {
    asm volatile("wgmma.wait_group.sync.aligned 0;" : ALL_SUMS(sums) : : "memory");
}

// A barrier for a group of two warpgroups, which may come to it from different lines.
static inline void meet_other_warpgroup(void) {
    asm volatile("bar.sync 1, %0;" : : "n"(2 * WARPGROUP) : "memory");
}

#endif
