// A warp is 32 threads that execute each instruction together. A thread's position in its warp is
// its lane.
#ifndef SIMT_LANES_H
#define SIMT_LANES_H

#include <stdint.h>

enum { WARP_SIZE = 32 };

// A set of lanes, with bit i for lane i.
typedef uint32_t Lanes;
#define ALL_LANES UINT32_MAX

// Returns the lowest lane of a set, which must not be empty.
static inline unsigned first_lane(Lanes lanes) {
    return (unsigned)__builtin_ctz(lanes);
}

static inline unsigned last_lane(Lanes lanes) {
    return WARP_SIZE - 1 - (unsigned)__builtin_clz(lanes);
}

static inline unsigned lane_count(Lanes lanes) {
    return (unsigned)__builtin_popcount(lanes);
}

// NOLINTBEGIN(bugprone-macro-parentheses): `lane` is declared.

// Loops over the lanes of a set, from the lowest up.
#define EACH_LANE(lane, lanes)                                                                  \
    for (Lanes lane##_left = (lanes), lane; lane##_left && (lane = first_lane(lane##_left), 1); \
         lane##_left &= lane##_left - 1)

// Loops over all 32 lanes, and lets the compiler do several at once with vector instructions.
#define EVERY_LANE(lane) _Pragma("omp simd") for (unsigned lane = 0; lane < WARP_SIZE; lane++)

// NOLINTEND(bugprone-macro-parentheses)

// Goes before a function with such loops. GCC compiles it twice, with and without AVX2, and the
// loader picks the version that suits the CPU.
#if defined(__x86_64__) && __GNUC__ >= 12 && !defined(__SANITIZE_ADDRESS__)
#define VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define VECTORISED
#endif

#endif
