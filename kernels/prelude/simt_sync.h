// CUDA's barriers, fences, warp functions and atomics, for the simt device. clang has
// __syncthreads() built in.
static inline int __syncthreads_count(int predicate) {
    return __nvvm_bar0_popc(predicate);
}
static inline int __syncthreads_and(int predicate) {
    return __nvvm_bar0_and(predicate);
}
static inline int __syncthreads_or(int predicate) {
    return __nvvm_bar0_or(predicate);
}
static inline void __syncwarp(unsigned mask = -1) {
    __nvvm_bar_warp_sync(mask);
}

static inline void __threadfence_block() {
    __nvvm_membar_cta();
}
static inline void __threadfence() {
    __nvvm_membar_gl();
}
static inline void __threadfence_system() {
    __nvvm_membar_sys();
}

// Votes and matches.

static inline int __all_sync(unsigned mask, int predicate) {
    return __nvvm_vote_all_sync(mask, predicate);
}
static inline int __any_sync(unsigned mask, int predicate) {
    return __nvvm_vote_any_sync(mask, predicate);
}
static inline int __uni_sync(unsigned mask, int predicate) {
    return __nvvm_vote_uni_sync(mask, predicate);
}
static inline unsigned __ballot_sync(unsigned mask, int predicate) {
    return __nvvm_vote_ballot_sync(mask, predicate);
}

static inline unsigned __activemask() {
    unsigned mask;
    asm volatile("activemask.b32 %0;" : "=r"(mask));
    return mask;
}

template <typename T> static inline unsigned __match_any_sync(unsigned mask, T value) {
    ks_ulong bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    unsigned matching;
    asm volatile("match.any.sync.b64 %0, %1, %2;" : "=r"(matching) : "l"(bits), "r"(mask));
    return matching;
}

template <typename T>
static inline unsigned __match_all_sync(unsigned mask, T value, int *are_equal) {
    ks_ulong bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    unsigned matching;
    asm volatile("match.all.sync.b64 %0, %1, %2;" : "=r"(matching) : "l"(bits), "r"(mask));
    *are_equal = matching != 0;
    return matching;
}

// Shuffles move 32 bits, so a 64-bit value takes two. `last` is the furthest lane that can be read.

#define KS_SHUFFLE_32(name, T, Selector, mode, last)                                         \
    static inline T name(unsigned mask, T value, Selector selector, int width = warpSize) {  \
        return __builtin_bit_cast(                                                           \
            T, __nvvm_shfl_sync_##mode##_i32(mask, __builtin_bit_cast(int, value), selector, \
                                             (warpSize - width) << 8 | (last)));             \
    }
#define KS_SHUFFLE_64(name, T, Selector)                                                    \
    static inline T name(unsigned mask, T value, Selector selector, int width = warpSize) { \
        const ks_ulong bits = __builtin_bit_cast(ks_ulong, value);                          \
        const unsigned low = name(mask, (unsigned)bits, selector, width);                   \
        const ks_ulong high = name(mask, (unsigned)(bits >> 32), selector, width);          \
        return __builtin_bit_cast(T, high << 32 | low);                                     \
    }
#define KS_SHUFFLE(name, Selector, mode, last)          \
    KS_SHUFFLE_32(name, int, Selector, mode, last)      \
    KS_SHUFFLE_32(name, unsigned, Selector, mode, last) \
    KS_SHUFFLE_32(name, float, Selector, mode, last)    \
    KS_SHUFFLE_64(name, long, Selector)                 \
    KS_SHUFFLE_64(name, unsigned long, Selector)        \
    KS_SHUFFLE_64(name, ks_long, Selector)              \
    KS_SHUFFLE_64(name, ks_ulong, Selector)             \
    KS_SHUFFLE_64(name, double, Selector)
KS_SHUFFLE(__shfl_sync, int, idx, 31)
KS_SHUFFLE(__shfl_up_sync, unsigned, up, 0)
KS_SHUFFLE(__shfl_down_sync, unsigned, down, 31)
KS_SHUFFLE(__shfl_xor_sync, int, bfly, 31)

// Combines the values of a mask's lanes, from the lowest up.
#define KS_REDUCE(name, T, combined)                                      \
    static inline T name(unsigned mask, T value) {                        \
        T a = __shfl_sync(mask, value, __ffs(mask) - 1);                  \
        for (unsigned left = mask & (mask - 1); left; left &= left - 1) { \
            const T b = __shfl_sync(mask, value, __ffs(left) - 1);        \
            a = combined;                                                 \
        }                                                                 \
        return a;                                                         \
    }
KS_REDUCE(__reduce_add_sync, unsigned, a + b)
KS_REDUCE(__reduce_add_sync, int, (unsigned)a + b)
KS_REDUCE(__reduce_min_sync, unsigned, min(a, b))
KS_REDUCE(__reduce_min_sync, int, min(a, b))
KS_REDUCE(__reduce_max_sync, unsigned, max(a, b))
KS_REDUCE(__reduce_max_sync, int, max(a, b))
KS_REDUCE(__reduce_and_sync, unsigned, a &b)
KS_REDUCE(__reduce_or_sync, unsigned, a | b)
KS_REDUCE(__reduce_xor_sync, unsigned, a ^ b)

// Atomics. Each also has a _block and a _system version, which are the same here.

#define KS_ATOMIC_NAMED(name, T, opcode, value)           \
    static inline T name(T *address, T given) {           \
        T old;                                            \
        asm volatile("atom." opcode " %0, [%1], %2;"      \
                     : "=" KS_LETTER_##T(old)             \
                     : "l"(address), KS_LETTER_##T(value) \
                     : "memory");                         \
        return old;                                       \
    }
#define KS_ATOMIC_OF(name, T, opcode, value)        \
    KS_ATOMIC_NAMED(name, T, opcode, value)         \
    KS_ATOMIC_NAMED(name##_block, T, opcode, value) \
    KS_ATOMIC_NAMED(name##_system, T, opcode, value)
#define KS_ATOMIC(name, T, opcode) KS_ATOMIC_OF(name, T, opcode, given)
#define KS_BITWISE_ATOMIC(name, opcode)      \
    KS_ATOMIC(name, int, opcode ".b32")      \
    KS_ATOMIC(name, unsigned, opcode ".b32") \
    KS_ATOMIC(name, ks_ulong, opcode ".b64")
#define KS_NUMERIC_ATOMIC(name, opcode)      \
    KS_ATOMIC(name, int, opcode ".s32")      \
    KS_ATOMIC(name, unsigned, opcode ".u32") \
    KS_ATOMIC(name, ks_ulong, opcode ".u64")

KS_NUMERIC_ATOMIC(atomicAdd, "add")
KS_ATOMIC(atomicAdd, float, "add.f32")
KS_ATOMIC(atomicAdd, double, "add.f64")
KS_ATOMIC_OF(atomicSub, int, "add.s32", 0U - given)
KS_ATOMIC_OF(atomicSub, unsigned, "add.u32", 0U - given)
KS_NUMERIC_ATOMIC(atomicMin, "min")
KS_ATOMIC(atomicMin, ks_long, "min.s64")
KS_NUMERIC_ATOMIC(atomicMax, "max")
KS_ATOMIC(atomicMax, ks_long, "max.s64")
KS_ATOMIC(atomicInc, unsigned, "inc.u32")
KS_ATOMIC(atomicDec, unsigned, "dec.u32")
KS_BITWISE_ATOMIC(atomicAnd, "and")
KS_ATOMIC(atomicAnd, ks_long, "and.b64")
KS_BITWISE_ATOMIC(atomicOr, "or")
KS_ATOMIC(atomicOr, ks_long, "or.b64")
KS_BITWISE_ATOMIC(atomicXor, "xor")
KS_ATOMIC(atomicXor, ks_long, "xor.b64")
KS_BITWISE_ATOMIC(atomicExch, "exch")
KS_ATOMIC(atomicExch, float, "exch.b32")

#define KS_COMPARE_AND_SWAP_NAMED(name, T, letter, type)                   \
    static inline T name(T *address, T expected, T replacement) {          \
        T old;                                                             \
        asm volatile("atom.cas." type " %0, [%1], %2, %3;"                 \
                     : "=" letter(old)                                     \
                     : "l"(address), letter(expected), letter(replacement) \
                     : "memory");                                          \
        return old;                                                        \
    }
#define KS_COMPARE_AND_SWAP(T, letter, type)                    \
    KS_COMPARE_AND_SWAP_NAMED(atomicCAS, T, letter, type)       \
    KS_COMPARE_AND_SWAP_NAMED(atomicCAS_block, T, letter, type) \
    KS_COMPARE_AND_SWAP_NAMED(atomicCAS_system, T, letter, type)
KS_COMPARE_AND_SWAP(unsigned short, "h", "b16")
KS_COMPARE_AND_SWAP(int, "r", "b32")
KS_COMPARE_AND_SWAP(unsigned, "r", "b32")
KS_COMPARE_AND_SWAP(ks_ulong, "l", "b64")
