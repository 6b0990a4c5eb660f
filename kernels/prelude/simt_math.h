// CUDA's mathematical functions, for the simt device. An instruction that begins with "ks." is our
// own, and calls the C library. So the results may differ from a GPU's in the last bits, and the
// fast versions such as __sinf() are as exact as the others.

// Each function has three names: sin() for doubles and for floats, and sinf(). Other types of
// argument count as doubles.
#define KS_OTHER_NAMES_1(name)                                                           \
    static inline float name##f(float a) {                                               \
        return name(a);                                                                  \
    }                                                                                    \
    template <typename A, typename = decltype(A() % 1)> static inline double name(A a) { \
        return name((double)a);                                                          \
    }
#define KS_OTHER_NAMES_2(name)                      \
    static inline float name##f(float a, float b) { \
        return name(a, b);                          \
    }                                               \
    template <typename A, typename B,               \
              typename = decltype(0   ? A()         \
                                  : 0 ? B()         \
                                      : 0.0)>       \
    static inline double name(A a, B b) {           \
        return name((double)a, (double)b);          \
    }

#define KS_INSTRUCTION_1(name, opcode)            \
    KS_UNARY(float, name, float, opcode ".f32")   \
    KS_UNARY(double, name, double, opcode ".f64") \
    KS_OTHER_NAMES_1(name)
#define KS_LIBRARY_1(name) KS_INSTRUCTION_1(name, "ks." #name)
#define KS_LIBRARY_2(name)                                      \
    KS_BINARY(float, name, float, float, "ks." #name ".f32")    \
    KS_BINARY(double, name, double, double, "ks." #name ".f64") \
    KS_OTHER_NAMES_2(name)
#define KS_BUILT_IN_1(name)               \
    static inline float name(float a) {   \
        return __builtin_##name##f(a);    \
    }                                     \
    static inline double name(double a) { \
        return __builtin_##name(a);       \
    }                                     \
    KS_OTHER_NAMES_1(name)
#define KS_BUILT_IN_2(name)                         \
    static inline float name(float a, float b) {    \
        return __builtin_##name##f(a, b);           \
    }                                               \
    static inline double name(double a, double b) { \
        return __builtin_##name(a, b);              \
    }                                               \
    KS_OTHER_NAMES_2(name)

// A function that is a formula in others, worked out in doubles.
#define KS_FORMULA_1(name, formula)       \
    static inline double name(double a) { \
        return formula;                   \
    }                                     \
    static inline float name(float a) {   \
        return name((double)a);           \
    }                                     \
    KS_OTHER_NAMES_1(name)

// clang-format off
KS_BUILT_IN_1(sqrt) KS_BUILT_IN_1(fabs) KS_BUILT_IN_1(floor) KS_BUILT_IN_1(ceil) KS_BUILT_IN_1(trunc)
KS_BUILT_IN_1(rint) KS_BUILT_IN_1(nearbyint) KS_BUILT_IN_2(fmin) KS_BUILT_IN_2(fmax) KS_BUILT_IN_2(copysign)
KS_LIBRARY_1(sin) KS_LIBRARY_1(cos) KS_LIBRARY_1(tan) KS_LIBRARY_1(asin) KS_LIBRARY_1(acos) KS_LIBRARY_1(atan)
KS_LIBRARY_1(sinh) KS_LIBRARY_1(cosh) KS_LIBRARY_1(tanh) KS_LIBRARY_1(asinh) KS_LIBRARY_1(acosh)
KS_LIBRARY_1(atanh) KS_LIBRARY_1(exp) KS_LIBRARY_1(exp2) KS_LIBRARY_1(exp10) KS_LIBRARY_1(expm1)
KS_LIBRARY_1(log) KS_LIBRARY_1(log2) KS_LIBRARY_1(log10) KS_LIBRARY_1(log1p) KS_LIBRARY_1(logb)
KS_LIBRARY_1(cbrt) KS_LIBRARY_1(erf) KS_LIBRARY_1(erfc) KS_LIBRARY_1(tgamma) KS_LIBRARY_1(round)
KS_LIBRARY_1(j0) KS_LIBRARY_1(j1) KS_LIBRARY_1(y0) KS_LIBRARY_1(y1)
KS_LIBRARY_2(atan2) KS_LIBRARY_2(pow) KS_LIBRARY_2(hypot) KS_LIBRARY_2(fmod) KS_LIBRARY_2(remainder)
KS_LIBRARY_2(nextafter)
KS_INSTRUCTION_1(lgamma, "ks.log_gamma") KS_INSTRUCTION_1(rsqrt, "rsqrt.approx")
KS_BINARY(float, ldexp, float, int, "ks.ldexp.f32") KS_BINARY(double, ldexp, double, int, "ks.ldexp.f64")
    // clang-format on

    static constexpr double ks_pi = 3.14159265358979323846;
static constexpr double ks_root_2 = 1.41421356237309504880;

// The argument is reduced exactly, so that whole numbers give exactly 0.
static inline double ks_sin_pi(double a) {
    const double turn = remainder(a, 2.0);
    return sin(ks_pi * (fabs(turn) > 0.5 ? copysign(1.0, turn) - turn : turn));
}

// Newton's method on log(erfc(x)), which is concave and so converges from any start.
static inline double ks_inverse_erfc(double a) {
    const double tail = fmin(a, 2 - a);
    double x = sqrt(-log(tail)) * 0.9;
    for (int i = 0; i < 8 && tail > 0; i++)
        x += log(erfc(x) / tail) * erfc(x) * exp(x * x) * sqrt(ks_pi) / 2;
    return a > 1 ? -x : x;
}

// Near 0, 1 - a has lost digits, and a step of Newton's method on erf(x) brings them back.
static inline double ks_inverse_erf(double a) {
    const double x = ks_inverse_erfc(1 - fabs(a));
    return copysign(fabs(a) < 0.5 ? x - (erf(x) - fabs(a)) * exp(x * x) * sqrt(ks_pi) / 2 : x, a);
}

KS_FORMULA_1(sinpi, ks_sin_pi(a))
KS_FORMULA_1(cospi, ks_sin_pi(0.5 - fabs(remainder(a, 2.0))))
KS_FORMULA_1(rcbrt, 1 / cbrt(a))
KS_FORMULA_1(erfinv, ks_inverse_erf(a))
KS_FORMULA_1(erfcinv, ks_inverse_erfc(a))
KS_FORMULA_1(normcdf, erfc(-a / ks_root_2) / 2)
KS_FORMULA_1(normcdfinv, -ks_root_2 *ks_inverse_erfc(2 * a))

// The functions with other kinds of argument. `f` ends the names of those for floats.
#define KS_OTHER_FUNCTIONS(Real, f)                                              \
    static inline Real fma##f(Real a, Real b, Real c) {                          \
        return sizeof a == 4 ? __builtin_fmaf(a, b, c) : __builtin_fma(a, b, c); \
    }                                                                            \
    static inline Real fdim##f(Real a, Real b) {                                 \
        return a <= b ? 0 : a - b;                                               \
    }                                                                            \
    static inline Real rhypot##f(Real a, Real b) {                               \
        return 1 / hypot(a, b);                                                  \
    }                                                                            \
    static inline Real norm3d##f(Real a, Real b, Real c) {                       \
        return hypot(hypot((double)a, b), c);                                    \
    }                                                                            \
    static inline Real rnorm3d##f(Real a, Real b, Real c) {                      \
        return 1 / norm3d##f(a, b, c);                                           \
    }                                                                            \
    static inline Real norm4d##f(Real a, Real b, Real c, Real d) {               \
        return hypot(hypot((double)a, b), hypot((double)c, d));                  \
    }                                                                            \
    static inline Real scalbn##f(Real a, int exponent) {                         \
        return ldexp(a, exponent);                                               \
    }                                                                            \
    static inline int ilogb##f(Real a) {                                         \
        return a == 0 || a != a ? -2147483647 - 1 : __double2int_rz(logb(a));    \
    }                                                                            \
    static inline long lrint##f(Real a) {                                        \
        return __double2ll_rn(a);                                                \
    }                                                                            \
    static inline ks_long llrint##f(Real a) {                                    \
        return __double2ll_rn(a);                                                \
    }                                                                            \
    static inline long lround##f(Real a) {                                       \
        return __double2ll_rz(round(a));                                         \
    }                                                                            \
    static inline ks_long llround##f(Real a) {                                   \
        return __double2ll_rz(round(a));                                         \
    }                                                                            \
    static inline void sincos##f(Real a, Real *sine, Real *cosine) {             \
        *sine = sin(a), *cosine = cos(a);                                        \
    }                                                                            \
    static inline void sincospi##f(Real a, Real *sine, Real *cosine) {           \
        *sine = sinpi(a), *cosine = cospi(a);                                    \
    }                                                                            \
    static inline Real modf##f(Real a, Real *whole) {                            \
        *whole = trunc(a);                                                       \
        return copysign(__builtin_isinf(a) ? (Real)0 : a - trunc(a), a);         \
    }                                                                            \
    static inline Real frexp##f(Real a, int *exponent) {                         \
        const int power = a != 0 && __builtin_isfinite(a) ? ilogb##f(a) + 1 : 0; \
        *exponent = power;                                                       \
        return ldexp(a, -power);                                                 \
    }
KS_OTHER_FUNCTIONS(double, )
KS_OTHER_FUNCTIONS(float, f)
KS_OTHER_FUNCTIONS(float, )

#define KS_CLASSIFIERS(Real)                 \
    static inline bool isnan(Real a) {       \
        return a != a;                       \
    }                                        \
    static inline bool isinf(Real a) {       \
        return __builtin_isinf(a);           \
    }                                        \
    static inline bool isfinite(Real a) {    \
        return __builtin_isfinite(a);        \
    }                                        \
    static inline bool signbit(Real a) {     \
        return __builtin_signbit(a);         \
    }                                        \
    static inline Real abs(Real a) {         \
        return fabs(a);                      \
    }                                        \
    static inline Real min(Real a, Real b) { \
        return fmin(a, b);                   \
    }                                        \
    static inline Real max(Real a, Real b) { \
        return fmax(a, b);                   \
    }
KS_CLASSIFIERS(float)
KS_CLASSIFIERS(double)

static inline float ldexpf(float a, int exponent) {
    return ldexp(a, exponent);
}
static inline float pow(float a, int exponent) {
    return pow(a, (float)exponent);
}
static inline double nan(const char *) {
    return __builtin_nan("");
}
static inline float nanf(const char *) {
    return __builtin_nanf("");
}
static inline float fdividef(float a, float b) {
    return a / b;
}
static inline float __frsqrt_rn(float a) {
    return rsqrt((double)a);
}
#define __fdividef fdividef
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __sincosf sincosf
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __powf powf

// min() and max() take any two numbers, and convert them as a sum would.
#define KS_INTEGER_FUNCTIONS(Integer, prefix)                 \
    static inline Integer min(Integer a, Integer b) {         \
        return a < b ? a : b;                                 \
    }                                                         \
    static inline Integer max(Integer a, Integer b) {         \
        return a > b ? a : b;                                 \
    }                                                         \
    static inline Integer prefix##min(Integer a, Integer b) { \
        return min(a, b);                                     \
    }                                                         \
    static inline Integer prefix##max(Integer a, Integer b) { \
        return max(a, b);                                     \
    }
KS_INTEGER_FUNCTIONS(int, ks_)
KS_INTEGER_FUNCTIONS(unsigned, u)
KS_INTEGER_FUNCTIONS(long, ks_)
KS_INTEGER_FUNCTIONS(unsigned long, ks_)
KS_INTEGER_FUNCTIONS(ks_long, ll)
KS_INTEGER_FUNCTIONS(ks_ulong, ull)
#define KS_MIXED(name)                                                    \
    template <typename A, typename B, typename Sum = decltype(A() + B()), \
              char = sizeof(char[__is_arithmetic(Sum) ? 1 : -1])>         \
    static inline Sum name(A a, B b) {                                    \
        return name((Sum)a, (Sum)b);                                      \
    }
KS_MIXED(min)
KS_MIXED(max)

static inline int abs(int a) {
    return a < 0 ? -(unsigned)a : a;
}
static inline long abs(long a) {
    return a < 0 ? -(unsigned long)a : a;
}
static inline ks_long abs(ks_long a) {
    return abs((long)a);
}
static inline long labs(long a) {
    return abs(a);
}
static inline ks_long llabs(ks_long a) {
    return abs(a);
}
