// Stands in for <cuda_fp16.h> on the simt device: 16-bit floats, alone and in pairs.
#ifdef __CUDA_ARCH__
KS_UNARY(float, ks_float_of_half, short, "cvt.f32.f16")
KS_UNARY(short, ks_half_of_double, double, "cvt.rn.f16.f64")
#else // A whole program's host code. A half has a sign, 5 bits of exponent and 10 of fraction.
static inline float ks_float_of_half(short bits) {
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    const float size = exponent == 31  ? (fraction ? NAN : INFINITY)
                       : exponent == 0 ? ldexpf(fraction, -24)
                                       : ldexpf(1024 + fraction, exponent - 25);
    return bits < 0 ? -size : size;
}
static inline short ks_half_of_double(double value) {
    const double size = fmin(fabs(value), 65536);
    const int exponent = size < 0x1p-14 ? -14 : ilogb(size);
    const int bits = ((exponent + 14) << 10) + (int)rint(ldexp(size, 10 - exponent));
    return (short)(__builtin_signbit(value) ? 0x8000 | bits : bits);
}
#endif
KS_UNARY(short, ks_half_towards_zero, float, "cvt.rz.f16.f32")
KS_UNARY(short, ks_half_up, float, "cvt.rp.f16.f32")
KS_UNARY(short, ks_half_down, float, "cvt.rm.f16.f32")

struct __half {
    short bits;
    __half() = default;
    template <typename Number, char = sizeof(char[__is_arithmetic(Number) ? 1 : -1])>
    __half(Number value) : bits(value != value ? 0x7FFF : ks_half_of_double(value)) {
    }
    operator float() const {
        return ks_float_of_half(bits);
    }
};

struct __align__(4) __half2 {
    __half x, y;
    __half2() = default;
    __half2(__half x, __half y) : x(x), y(y) {
    }
};

typedef __half half;
typedef __half2 half2;

// Conversions.

KS_BIT_CAST(half, __short_as_half, short)
KS_BIT_CAST(half, __ushort_as_half, unsigned short)
KS_BIT_CAST(short, __half_as_short, half)
KS_BIT_CAST(unsigned short, __half_as_ushort, half)

// clang-format off
static inline float __half2float(half a) { return a; }
static inline half __float2half(float a) { return a; }
static inline half __double2half(double a) { return a; }
static inline half __float2half_rn(float a) { return a; }
static inline half __float2half_rz(float a) { return __short_as_half(ks_half_towards_zero(a)); }
static inline half __float2half_ru(float a) { return __short_as_half(ks_half_up(a)); }
static inline half __float2half_rd(float a) { return __short_as_half(ks_half_down(a)); }
static inline half __int2half_rn(int a) { return a; }
static inline half __uint2half_rn(unsigned a) { return a; }
static inline half __short2half_rn(short a) { return a; }
static inline half __ushort2half_rn(unsigned short a) { return a; }
static inline int __half2int_rn(half a) { return __float2int_rn(a); }
static inline int __half2int_rz(half a) { return __float2int_rz(a); }
static inline int __half2int_ru(half a) { return __float2int_ru(a); }
static inline int __half2int_rd(half a) { return __float2int_rd(a); }
static inline unsigned __half2uint_rn(half a) { return __float2uint_rn(a); }
static inline unsigned __half2uint_rz(half a) { return __float2uint_rz(a); }

static inline half2 make_half2(half x, half y) { return {x, y}; }
static inline half2 __halves2half2(half x, half y) { return {x, y}; }
static inline half2 __half2half2(half a) { return {a, a}; }
static inline half2 __float2half2_rn(float a) { return {a, a}; }
static inline half2 __floats2half2_rn(float x, float y) { return {x, y}; }
static inline half2 __float22half2_rn(float2 a) { return {a.x, a.y}; }
static inline float2 __half22float2(half2 a) { return {a.x, a.y}; }
static inline half __low2half(half2 a) { return a.x; }
static inline half __high2half(half2 a) { return a.y; }
static inline float __low2float(half2 a) { return a.x; }
static inline float __high2float(half2 a) { return a.y; }
static inline half2 __low2half2(half2 a) { return {a.x, a.x}; }
static inline half2 __high2half2(half2 a) { return {a.y, a.y}; }
static inline half2 __lowhigh2highlow(half2 a) { return {a.y, a.x}; }
static inline half2 __lows2half2(half2 a, half2 b) { return {a.x, b.x}; }
static inline half2 __highs2half2(half2 a, half2 b) { return {a.y, b.y}; }
// clang-format on

// Arithmetic. A double holds the exact result, so it is rounded only once.

#define KS_HALF_1(name, pair_name, formula)  \
    static inline half name(half given) {    \
        const double a = (float)given;       \
        return formula;                      \
    }                                        \
    static inline half2 pair_name(half2 a) { \
        return {name(a.x), name(a.y)};       \
    }
#define KS_HALF_2(name, pair_name, formula)               \
    static inline half name(half first, half second) {    \
        const double a = (float)first, b = (float)second; \
        return formula;                                   \
    }                                                     \
    static inline half2 pair_name(half2 a, half2 b) {     \
        return {name(a.x, b.x), name(a.y, b.y)};          \
    }
#define KS_HALF_3(name, pair_name, formula)                                                      \
    static inline half name(half first, half second, half third) {                               \
        const double a = fma((double)(float)first, (double)(float)second, (double)(float)third); \
        return formula;                                                                          \
    }                                                                                            \
    static inline half2 pair_name(half2 a, half2 b, half2 c) {                                   \
        return {name(a.x, b.x, c.x), name(a.y, b.y, c.y)};                                       \
    }
#define KS_HALF_OPERATOR(symbol, name, pair_name)                            \
    KS_HALF_2(name, pair_name, a symbol b)                                   \
    KS_HALF_2(name##_rn, pair_name##_rn, a symbol b)                         \
    KS_HALF_2(name##_sat, pair_name##_sat, fmin(fmax(a symbol b, 0.0), 1.0)) \
    static inline half operator symbol(half a, half b) {                     \
        return name(a, b);                                                   \
    }                                                                        \
    static inline half2 operator symbol(half2 a, half2 b) {                  \
        return pair_name(a, b);                                              \
    }                                                                        \
    static inline half &operator symbol##=(half &a, half b) {                \
        return a = name(a, b);                                               \
    }                                                                        \
    static inline half2 &operator symbol##=(half2 &a, half2 b) {             \
        return a = pair_name(a, b);                                          \
    }
KS_HALF_OPERATOR(+, __hadd, __hadd2)
KS_HALF_OPERATOR(-, __hsub, __hsub2)
KS_HALF_OPERATOR(*, __hmul, __hmul2)
KS_HALF_OPERATOR(/, __hdiv, __h2div)
KS_HALF_3(__hfma, __hfma2, a)
KS_HALF_3(__hfma_sat, __hfma2_sat, fmin(fmax(a, 0.0), 1.0))
KS_HALF_3(__hfma_relu, __hfma2_relu, a < 0 ? 0 : a)
KS_HALF_2(__hmin, __hmin2, fmin(a, b))
KS_HALF_2(__hmax, __hmax2, fmax(a, b))
KS_HALF_1(__hneg, __hneg2, -a)
KS_HALF_1(__habs, __habs2, fabs(a))
KS_HALF_1(hrcp, h2rcp, 1 / a)
static inline half operator-(half a) {
    return __hneg(a);
}
static inline half2 operator-(half2 a) {
    return __hneg2(a);
}

#define KS_HALF_FUNCTION(name) KS_HALF_1(h##name, h2##name, name(a))
// clang-format off
KS_HALF_FUNCTION(sqrt) KS_HALF_FUNCTION(rsqrt) KS_HALF_FUNCTION(sin) KS_HALF_FUNCTION(cos)
KS_HALF_FUNCTION(exp) KS_HALF_FUNCTION(exp2) KS_HALF_FUNCTION(exp10) KS_HALF_FUNCTION(tanh)
KS_HALF_FUNCTION(log) KS_HALF_FUNCTION(log2) KS_HALF_FUNCTION(log10)
KS_HALF_FUNCTION(floor) KS_HALF_FUNCTION(ceil) KS_HALF_FUNCTION(trunc) KS_HALF_FUNCTION(rint)
// clang-format on

// Comparisons. The operators come from the conversion to float.

#define KS_HALF_COMPARISON(name, symbol)                                         \
    static inline bool __h##name(half a, half b) {                               \
        return !isnan((float)a) && !isnan((float)b) && (float)a symbol(float) b; \
    }                                                                            \
    static inline half2 __h##name##2(half2 a, half2 b) {                         \
        return {(int)__h##name(a.x, b.x), (int)__h##name(a.y, b.y)};             \
    }                                                                            \
    static inline bool __hb##name##2(half2 a, half2 b) {                         \
        return __h##name(a.x, b.x) && __h##name(a.y, b.y);                       \
    }
                KS_HALF_COMPARISON(eq, ==) KS_HALF_COMPARISON(ne, !=) KS_HALF_COMPARISON(lt, <)
                    KS_HALF_COMPARISON(le, <=) KS_HALF_COMPARISON(gt, >)
                        KS_HALF_COMPARISON(ge, >=) static inline bool __hisnan(half a) {
    return isnan((float)a);
}
static inline int __hisinf(half a) {
    return isinf((float)a) ? (a.bits < 0 ? -1 : 1) : 0;
}

// Shuffles and atomics.

#define KS_HALF_SHUFFLE(name, Selector)                                                           \
    static inline half2 name(unsigned mask, half2 value, Selector selector,                       \
                             int width = warpSize) {                                              \
        return __builtin_bit_cast(half2,                                                          \
                                  name(mask, __builtin_bit_cast(int, value), selector, width));   \
    }                                                                                             \
    static inline half name(unsigned mask, half value, Selector selector, int width = warpSize) { \
        return __short_as_half(name(mask, (int)value.bits, selector, width));                     \
    }
KS_HALF_SHUFFLE(__shfl_sync, int)
KS_HALF_SHUFFLE(__shfl_up_sync, unsigned)
KS_HALF_SHUFFLE(__shfl_down_sync, unsigned)
KS_HALF_SHUFFLE(__shfl_xor_sync, int)

KS_ATOMIC_NAMED(ks_add_half, short, "add.noftz.f16", given)
KS_ATOMIC_NAMED(ks_add_halves, int, "add.noftz.f16x2", given)
static inline half atomicAdd(half *address, half value) {
    return __short_as_half(ks_add_half(&address->bits, value.bits));
}
static inline half2 atomicAdd(half2 *address, half2 value) {
    return __builtin_bit_cast(half2, ks_add_halves((int *)address, __builtin_bit_cast(int, value)));
}
