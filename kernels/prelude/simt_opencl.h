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

// libclc lacks these, for some types or for all. To declare one more overload of a built-in
// function would hide all the others, so ours have names of their own.
#define KS_OVERLOAD __attribute__((overloadable)) static inline
#define mad_hi(a, b, c) ((__typeof__(mul_hi(a, b)))(mul_hi(a, b) + (c)))
#define prefetch(address, count) ((void)(address), (void)(count))
#define smoothstep(low, high, x) smoothstep((__typeof__(x))(low), (__typeof__(x))(high), x)

// The threads share a copy between them. Its stride is that of the side in global memory.
KS_OVERLOAD size_t ks_stride(const local void *side, size_t stride) {
    return 1;
}
KS_OVERLOAD size_t ks_stride(const global void *side, size_t stride) {
    return stride;
}
static inline event_t ks_event(event_t event) {
    return event;
}
#define async_work_group_strided_copy(to, from, count, stride, event)                           \
    ({                                                                                          \
        for (size_t ks_i =                                                                      \
                 get_local_id(0) +                                                              \
                 get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2));   \
             ks_i < (count); ks_i += get_local_size(0) * get_local_size(1) * get_local_size(2)) \
            (to)[ks_i * ks_stride(to, stride)] = (from)[ks_i * ks_stride(from, stride)];        \
        ks_event(event);                                                                        \
    })
#define async_work_group_copy(to, from, count, event) \
    async_work_group_strided_copy(to, from, count, 1, event)
#define wait_group_events(count, events) ks_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

// The atom_ functions, of 32 and 64 bits. `letter` is the type's in an `asm`.
#define KS_ATOMIC(T, letter, head, instruction, ...) \
    KS_OVERLOAD T head {                             \
        T old;                                       \
        __asm__ volatile("atom." instruction ";"     \
                         : "=" letter(old)           \
                         : "l"(address), __VA_ARGS__ \
                         : "memory");                \
        return old;                                  \
    }
#define KS_BINARY_ATOMIC(name, space, T, letter, opcode)                                   \
    KS_ATOMIC(T, letter, name(volatile space T *address, T value), opcode " %0, [%1], %2", \
              letter(value))
#define KS_ATOMICS_IN(space, T, letter, sign, bits)                                       \
    KS_BINARY_ATOMIC(ks_atom_add, space, T, letter, "add.u" bits)                         \
    KS_BINARY_ATOMIC(ks_atom_min, space, T, letter, "min." sign bits)                     \
    KS_BINARY_ATOMIC(ks_atom_max, space, T, letter, "max." sign bits)                     \
    KS_BINARY_ATOMIC(ks_atom_and, space, T, letter, "and.b" bits)                         \
    KS_BINARY_ATOMIC(ks_atom_or, space, T, letter, "or.b" bits)                           \
    KS_BINARY_ATOMIC(ks_atom_xor, space, T, letter, "xor.b" bits)                         \
    KS_BINARY_ATOMIC(ks_atom_xchg, space, T, letter, "exch.b" bits)                       \
    KS_ATOMIC(T, letter, ks_atom_cmpxchg(volatile space T *address, T expected, T value), \
              "cas.b" bits " %0, [%1], %2, %3", letter(expected), letter(value))
#define KS_ATOMICS(T, letter, sign, bits)        \
    KS_ATOMICS_IN(global, T, letter, sign, bits) \
    KS_ATOMICS_IN(local, T, letter, sign, bits)
KS_ATOMICS(int, "r", "s", "32")
KS_ATOMICS(uint, "r", "u", "32")
KS_ATOMICS(long, "l", "s", "64")
KS_ATOMICS(ulong, "l", "u", "64")
#define atom_add ks_atom_add
#define atom_sub(address, value) ks_atom_add(address, -(long)(value))
#define atom_inc(address) ks_atom_add(address, 1)
#define atom_dec(address) ks_atom_add(address, -1)
#define atom_min ks_atom_min
#define atom_max ks_atom_max
#define atom_and ks_atom_and
#define atom_or ks_atom_or
#define atom_xor ks_atom_xor
#define atom_xchg ks_atom_xchg
#define atom_cmpxchg ks_atom_cmpxchg

// printf() puts each value, and each component of a vector, into an element of an array.
#define KS_PUT_SCALAR(T, Slot)                        \
    KS_OVERLOAD ulong *ks_put(ulong *next, T value) { \
        *next = as_ulong((Slot)value);                \
        return next + 1;                              \
    }
#define KS_PUT_VECTOR(T, Slot, length)                        \
    KS_OVERLOAD ulong *ks_put(ulong *next, T##length value) { \
        for (int i = 0; i < (length); i++)                    \
            *next++ = as_ulong((Slot)value[i]);               \
        return next;                                          \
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
