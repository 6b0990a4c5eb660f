// The mathematical functions of CUDA C, taken from the C library. NVIDIA's versions come with the
// toolkit, so without it kernels/prelude/simt_math.h calls these, as instructions of our own.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for exp10.
#include "simt/float_bits.h"
#include "simt/operation_table.h"

// lgamma() writes the sign to a global variable, which several threads would share.
static double log_gamma(double value) {
    int sign = 0;
    return lgamma_r(value, &sign);
}

static float log_gammaf(float value) {
    return (float)log_gamma(value);
}

// pow(NaN, 0) is 1 on a GPU for every NaN, but in the C library only for a quiet one.
#define QUIET(value) (isnan(value) ? NAN : (value))

// clang-format off
#define IN_BOTH_SIZES(X, name, B32, B64, arguments) \
    X(name##_32, "ks." #name ".f32", F32, F32, B32, NO, NO, with_standard_nan(name##f arguments)) \
    X(name##_64, "ks." #name ".f64", F64, F64, B64, NO, NO, name arguments)
#define UNARY(X, name) IN_BOTH_SIZES(X, name, NO, NO, (a))
#define BINARY(X, name) IN_BOTH_SIZES(X, name, F32, F64, (QUIET(a), QUIET(b)))

#define OPERATIONS(X) \
    UNARY(X, sin) UNARY(X, cos) UNARY(X, tan) UNARY(X, asin) UNARY(X, acos) UNARY(X, atan) \
    UNARY(X, sinh) UNARY(X, cosh) UNARY(X, tanh) UNARY(X, asinh) UNARY(X, acosh) UNARY(X, atanh) \
    UNARY(X, exp) UNARY(X, exp2) UNARY(X, exp10) UNARY(X, expm1) UNARY(X, log) UNARY(X, log2) \
    UNARY(X, log10) UNARY(X, log1p) UNARY(X, logb) UNARY(X, cbrt) UNARY(X, erf) UNARY(X, erfc) \
    UNARY(X, tgamma) UNARY(X, log_gamma) UNARY(X, j0) UNARY(X, j1) UNARY(X, y0) UNARY(X, y1) \
    UNARY(X, round) \
    BINARY(X, atan2) BINARY(X, pow) BINARY(X, hypot) BINARY(X, fmod) BINARY(X, remainder) \
    BINARY(X, nextafter) \
    IN_BOTH_SIZES(X, ldexp, S32, S32, (a, b))
// clang-format on

OPERATIONS(OPERATION_FUNCTION)
const LaneOperation library_operations[] = {OPERATIONS(OPERATION_ENTRY){NULL}};
