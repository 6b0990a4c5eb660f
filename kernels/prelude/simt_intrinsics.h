// CUDA's intrinsic functions on integers and floats, for the simt device. Most are one instruction
// of PTX. In an `asm`, the letters h, r and l are integers of 16, 32 and 64 bits, f is a float, and
// d a double.
#define KS_LETTER_short "h"
#define KS_LETTER_int "r"
#define KS_LETTER_unsigned "r"
#define KS_LETTER_ks_long "l"
#define KS_LETTER_ks_ulong "l"
#define KS_LETTER_float "f"
#define KS_LETTER_double "d"
typedef long long ks_long;
typedef unsigned long long ks_ulong;

#define KS_UNARY(R, name, A, opcode)                                           \
    static inline R name(A a) {                                                \
        R result;                                                              \
        asm(opcode " %0, %1;" : "=" KS_LETTER_##R(result) : KS_LETTER_##A(a)); \
        return result;                                                         \
    }
#define KS_BINARY(R, name, A, B, opcode)           \
    static inline R name(A a, B b) {               \
        R result;                                  \
        asm(opcode " %0, %1, %2;"                  \
            : "=" KS_LETTER_##R(result)            \
            : KS_LETTER_##A(a), KS_LETTER_##B(b)); \
        return result;                             \
    }
#define KS_TERNARY(R, name, A, C, opcode)                            \
    static inline R name(A a, A b, C c) {                            \
        R result;                                                    \
        asm(opcode " %0, %1, %2, %3;"                                \
            : "=" KS_LETTER_##R(result)                              \
            : KS_LETTER_##A(a), KS_LETTER_##A(b), KS_LETTER_##C(c)); \
        return result;                                               \
    }

// Integers.

KS_UNARY(int, __popc, unsigned, "popc.b32")
KS_UNARY(int, __popcll, ks_ulong, "popc.b64")
KS_UNARY(int, __clz, int, "clz.b32")
KS_UNARY(int, __clzll, ks_long, "clz.b64")
KS_UNARY(unsigned, __brev, unsigned, "brev.b32")
KS_UNARY(ks_ulong, __brevll, ks_ulong, "brev.b64")
KS_BINARY(int, __mulhi, int, int, "mul.hi.s32")
KS_BINARY(unsigned, __umulhi, unsigned, unsigned, "mul.hi.u32")
KS_BINARY(ks_long, __mul64hi, ks_long, ks_long, "mul.hi.s64")
KS_BINARY(ks_ulong, __umul64hi, ks_ulong, ks_ulong, "mul.hi.u64")
KS_BINARY(int, __mul24, int, int, "mul24.lo.s32")
KS_BINARY(unsigned, __umul24, unsigned, unsigned, "mul24.lo.u32")
KS_TERNARY(unsigned, __sad, int, unsigned, "sad.s32")
KS_TERNARY(unsigned, __usad, unsigned, unsigned, "sad.u32")
KS_TERNARY(int, __dp4a, int, int, "dp4a.s32.s32")
KS_TERNARY(unsigned, __dp4a, unsigned, unsigned, "dp4a.u32.u32")
KS_TERNARY(unsigned, __funnelshift_l, unsigned, unsigned, "shf.l.wrap.b32")
KS_TERNARY(unsigned, __funnelshift_r, unsigned, unsigned, "shf.r.wrap.b32")
KS_TERNARY(unsigned, __funnelshift_lc, unsigned, unsigned, "shf.l.clamp.b32")
KS_TERNARY(unsigned, __funnelshift_rc, unsigned, unsigned, "shf.r.clamp.b32")
KS_TERNARY(unsigned, __fns, unsigned, int, "fns.b32")
KS_TERNARY(unsigned, ks_permute, unsigned, unsigned, "prmt.b32")

static inline unsigned __byte_perm(unsigned a, unsigned b, unsigned selectors) {
    return ks_permute(a, b, selectors & 0x7777);
}
static inline int __ffs(int a) {
    return 32 - __clz(a & -(unsigned)a);
}
static inline int __ffsll(ks_long a) {
    return 64 - __clzll(a & -(ks_ulong)a);
}
static inline int __hadd(int a, int b) {
    return ((ks_long)a + b) >> 1;
}
static inline int __rhadd(int a, int b) {
    return ((ks_long)a + b + 1) >> 1;
}
static inline unsigned __uhadd(unsigned a, unsigned b) {
    return ((ks_ulong)a + b) >> 1;
}
static inline unsigned __urhadd(unsigned a, unsigned b) {
    return ((ks_ulong)a + b + 1) >> 1;
}
static inline int __dp4a(char4 a, char4 b, int c) {
    return __dp4a(__builtin_bit_cast(int, a), __builtin_bit_cast(int, b), c);
}
static inline unsigned __dp4a(uchar4 a, uchar4 b, unsigned c) {
    return __dp4a(__builtin_bit_cast(unsigned, a), __builtin_bit_cast(unsigned, b), c);
}

// The bits of floats.

#define KS_BIT_CAST(R, name, A)          \
    static inline R name(A a) {          \
        return __builtin_bit_cast(R, a); \
    }
KS_BIT_CAST(int, __float_as_int, float)
KS_BIT_CAST(unsigned, __float_as_uint, float)
KS_BIT_CAST(float, __int_as_float, int)
KS_BIT_CAST(float, __uint_as_float, unsigned)
KS_BIT_CAST(ks_long, __double_as_longlong, double)
KS_BIT_CAST(double, __longlong_as_double, ks_long)
static inline int __double2hiint(double a) {
    return __double_as_longlong(a) >> 32;
}
static inline int __double2loint(double a) {
    return __double_as_longlong(a);
}
static inline double __hiloint2double(int high, int low) {
    return __longlong_as_double((ks_ulong)high << 32 | (unsigned)low);
}

// Arithmetic and conversions in each rounding mode: to the nearest, towards zero, up and down.

#define KS_ROUNDED(mode, ptx)                                             \
    KS_BINARY(float, __fadd_##mode, float, float, "add." ptx ".f32")      \
    KS_BINARY(float, __fsub_##mode, float, float, "sub." ptx ".f32")      \
    KS_BINARY(float, __fmul_##mode, float, float, "mul." ptx ".f32")      \
    KS_BINARY(float, __fdiv_##mode, float, float, "div." ptx ".f32")      \
    KS_TERNARY(float, __fmaf_##mode, float, float, "fma." ptx ".f32")     \
    KS_UNARY(float, __frcp_##mode, float, "rcp." ptx ".f32")              \
    KS_UNARY(float, __fsqrt_##mode, float, "sqrt." ptx ".f32")            \
    KS_BINARY(double, __dadd_##mode, double, double, "add." ptx ".f64")   \
    KS_BINARY(double, __dsub_##mode, double, double, "sub." ptx ".f64")   \
    KS_BINARY(double, __dmul_##mode, double, double, "mul." ptx ".f64")   \
    KS_BINARY(double, __ddiv_##mode, double, double, "div." ptx ".f64")   \
    KS_TERNARY(double, __fma_##mode, double, double, "fma." ptx ".f64")   \
    KS_UNARY(double, __drcp_##mode, double, "rcp." ptx ".f64")            \
    KS_UNARY(double, __dsqrt_##mode, double, "sqrt." ptx ".f64")          \
    KS_UNARY(float, __double2float_##mode, double, "cvt." ptx ".f32.f64") \
    KS_CONVERSIONS(mode, ptx, int, int, "s32")                            \
    KS_CONVERSIONS(mode, ptx, uint, unsigned, "u32")                      \
    KS_CONVERSIONS(mode, ptx, ll, ks_long, "s64")                         \
    KS_CONVERSIONS(mode, ptx, ull, ks_ulong, "u64")
#define KS_CONVERSIONS(mode, ptx, name, Integer, type)                               \
    KS_UNARY(Integer, __float2##name##_##mode, float, "cvt." ptx "i." type ".f32")   \
    KS_UNARY(Integer, __double2##name##_##mode, double, "cvt." ptx "i." type ".f64") \
    KS_UNARY(float, __##name##2float_##mode, Integer, "cvt." ptx ".f32." type)       \
    KS_UNARY(double, __##name##2double_##mode, Integer, "cvt." ptx ".f64." type)
KS_ROUNDED(rn, "rn")
KS_ROUNDED(rz, "rz")
KS_ROUNDED(ru, "rp")
KS_ROUNDED(rd, "rm")
KS_UNARY(float, __saturatef, float, "cvt.sat.f32.f32")

// Memory and time. Caches are not simulated, so these are ordinary accesses.

#define KS_LOAD(name)                                              \
    template <typename T> static inline T name(const T *address) { \
        return *address;                                           \
    }
#define KS_STORE(name)                                                               \
    template <typename T, typename U> static inline void name(T *address, U value) { \
        *address = value;                                                            \
    }
KS_LOAD(__ldg)
KS_LOAD(__ldca)
KS_LOAD(__ldcg)
KS_LOAD(__ldcs)
KS_LOAD(__ldlu)
KS_STORE(__stwb)
KS_STORE(__stcg)
KS_STORE(__stcs)
KS_STORE(__stwt)
template <typename T> static inline T __ldcv(const T *address) {
    return *(const volatile T *)address;
}

#define KS_IS_SPACE(name, space)                                              \
    static inline unsigned name(const void *address) {                        \
        unsigned is_in_it;                                                    \
        asm("{.reg .pred p; isspacep." space " p, %1; selp.u32 %0, 1, 0, p;}" \
            : "=r"(is_in_it)                                                  \
            : "l"(address));                                                  \
        return is_in_it;                                                      \
    }
KS_IS_SPACE(__isGlobal, "global")
KS_IS_SPACE(__isShared, "shared")
KS_IS_SPACE(__isLocal, "local")

// The clock counts the warp's instructions.
static inline ks_long clock64() {
    ks_long ticks;
    asm volatile("mov.u64 %0, %%clock64;" : "=l"(ticks));
    return ticks;
}
static inline clock_t clock() {
    return clock64();
}
static inline void __nanosleep(unsigned) {
}
static inline void __trap() {
    asm volatile("trap;");
}
