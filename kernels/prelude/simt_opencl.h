// The parts of OpenCL C that the simt device does not take from libclc.

// simt runs each slice of a launch with its true group numbers, so there is never an offset.
#define get_global_offset(axis) ((size_t)0)
#define get_work_dim() (get_global_size(2) > 1 ? 3U : get_global_size(1) > 1 ? 2U : 1U)

// The checks need to know which memory a barrier orders, so it is an instruction of our own.
static inline void ks_barrier(uint fences) {
    __asm__ volatile("ks_barrier %0;" : : "r"(fences) : "memory");
}
static inline void ks_fence(uint fences) {
    __asm__ volatile("membar.gl;" : : : "memory");
}
#define barrier ks_barrier
#define mem_fence ks_fence
#define read_mem_fence ks_fence
#define write_mem_fence ks_fence

// libclc leaves these to instructions that LLVM cannot make for NVIDIA's GPUs.
#define native_sin sin
#define native_cos cos
#define native_tan tan
#define native_exp exp
#define native_exp2 exp2
#define native_exp10 exp10
#define native_log log
#define native_log2 log2
#define native_log10 log10
#define native_powr powr

// printf() puts each value, and each component of a vector, into an element of an array.
#define KS_PUT_SCALAR(T, Slot)                                                        \
    __attribute__((overloadable)) static inline ulong *ks_put(ulong *next, T value) { \
        *next = as_ulong((Slot)value);                                                \
        return next + 1;                                                              \
    }
#define KS_PUT_VECTOR(T, Slot, length)                                                        \
    __attribute__((overloadable)) static inline ulong *ks_put(ulong *next, T##length value) { \
        for (int i = 0; i < (length); i++)                                                    \
            *next++ = as_ulong((Slot)value[i]);                                               \
        return next;                                                                          \
    }
#define KS_PUT(T, Slot)       \
    KS_PUT_SCALAR(T, Slot)    \
    KS_PUT_VECTOR(T, Slot, 2) \
    KS_PUT_VECTOR(T, Slot, 3) \
    KS_PUT_VECTOR(T, Slot, 4) \
    KS_PUT_VECTOR(T, Slot, 8) \
    KS_PUT_VECTOR(T, Slot, 16)
KS_PUT(char, long)
KS_PUT(uchar, long)
KS_PUT(short, long)
KS_PUT(ushort, long)
KS_PUT(int, long)
KS_PUT(uint, long)
KS_PUT(long, long)
KS_PUT(ulong, long)
KS_PUT(float, double)
KS_PUT(double, double)
KS_PUT_SCALAR(const constant void *, ulong)
KS_PUT_SCALAR(const volatile global void *, ulong)
KS_PUT_SCALAR(const volatile local void *, ulong)
KS_PUT_SCALAR(const volatile private void *, ulong)

static inline int ks_print(const constant char *format, ulong *values, ulong *end) {
    __asm__ volatile("ks_print %0, %1;" : : "l"(format), "l"(values) : "memory");
    return 0;
}

// A call may have 24 values. The macros pad it with zeros, and take that many.
#define KS_PUT_4(next, a, b, c, d) ks_put(ks_put(ks_put(ks_put(next, a), b), c), d)
#define KS_PUT_8(next, a, b, c, d, e, f, g, h) KS_PUT_4(KS_PUT_4(next, a, b, c, d), e, f, g, h)
#define KS_PRINT(format, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x,  \
                 ...)                                                                             \
    ({                                                                                            \
        ulong ks_values[128];                                                                     \
        ks_print(format, ks_values,                                                               \
                 KS_PUT_8(KS_PUT_8(KS_PUT_8(ks_values, a, b, c, d, e, f, g, h), i, j, k, l, m, n, \
                                   o, p),                                                         \
                          q, r, s, t, u, v, w, x));                                               \
    })
#define printf(...) \
    KS_PRINT(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
