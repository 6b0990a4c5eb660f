// Operations among the lanes of a warp: 32 consecutive threads of a group.
//
// NVIDIA's GPUs have instructions for them, on CUDA and on OpenCL. Other devices go through shared
// memory, with barriers. So every thread of the group must make the same calls, and `scratch` must
// be that warp's own.
#ifndef LIB_WARP_H
#define LIB_WARP_H

#define WARP_LANES 32

#if defined(__CUDA_ARCH__) || defined(__NV_CL_C_VERSION)
#define HAS_WARP_INSTRUCTIONS
#endif

static inline uint lane_id(void) {
    return (uint)get_local_id(0) % WARP_LANES;
}

// Waits for the warp, and makes its writes to shared memory visible to all of its lanes. In CUDA C,
// this is __syncwarp().
static inline void warp_barrier(void) {
#ifdef HAS_WARP_INSTRUCTIONS
    asm volatile("bar.warp.sync -1;" ::: "memory");
#else
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

typedef struct {
    uint before; // The sum over the lower lanes.
    uint all;
} WarpScan;

// An exclusive scan of one number from each lane. `scratch` holds WARP_LANES numbers. In CUDA C,
// the two instructions are __shfl_up_sync() and __shfl_sync().
static inline WarpScan warp_scan(uint own, local uint *scratch) {
    WarpScan scan = {0, 0};
#ifdef HAS_WARP_INSTRUCTIONS
    uint sum = own;
#pragma unroll
    for (uint distance = 1; distance < WARP_LANES; distance *= 2)
        asm volatile("{ .reg .u32 other; .reg .pred exists;"
                     "  shfl.sync.up.b32 other|exists, %0, %1, 0, -1;"
                     "  @exists add.u32 %0, %0, other; }"
                     : "+r"(sum)
                     : "r"(distance));
    asm volatile("shfl.sync.idx.b32 %0, %1, 31, 31, -1;" : "=r"(scan.all) : "r"(sum));
    scan.before = sum - own;
#else
    scratch[lane_id()] = own;
    warp_barrier();
    for (uint lane = 0; lane < WARP_LANES; lane++) {
        scan.before = lane == lane_id() ? scan.all : scan.before;
        scan.all += scratch[lane];
    }
    warp_barrier();
#endif
    return scan;
}

// Returns a bit for each lane that has the same `byte` as this one. `scratch` holds 256 numbers.
// In CUDA C, the instruction is __ballot_sync().
static inline uint warp_match(uint byte, local uint *scratch) {
#ifdef HAS_WARP_INSTRUCTIONS
    uint peers = ~0U;
#pragma unroll
    for (uint bit = 1; bit < 256; bit *= 2) {
        uint agreeing; // The lanes whose byte has the same value in this bit.
        asm volatile("{ .reg .pred is_set; setp.ne.u32 is_set, %1, 0;"
                     "  vote.sync.ballot.b32 %0, is_set, -1;"
                     "  @!is_set not.b32 %0, %0; }"
                     : "=r"(agreeing)
                     : "r"(byte & bit));
        peers &= agreeing;
    }
#else
    atomic_xchg(&scratch[byte], 0);
    warp_barrier();
    atomic_or(&scratch[byte], 1U << lane_id());
    warp_barrier();
    const uint peers = scratch[byte];
    warp_barrier();
#endif
    return peers;
}

#endif
