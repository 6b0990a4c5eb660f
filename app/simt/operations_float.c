// Arithmetic and comparisons on floats and doubles. An instruction with another rounding mode runs
// the same operation, with the CPU's mode changed round it.
#include <float.h>

#include "simt/float_bits.h"
#include "simt/operation_table.h"

// Where one of two numbers is NaN, `min` and `max` give the other. They take -0 as less than +0.
#define LESSER(a, b, bits_of, of_bits) \
    (isnan(a) ? (b) : (a) == (b) ? of_bits(bits_of(a) | bits_of(b)) : (b) < (a) ? (b) : (a))
#define GREATER(a, b, bits_of, of_bits) \
    (isnan(a) ? (b) : (a) == (b) ? of_bits(bits_of(a) & bits_of(b)) : (b) > (a) ? (b) : (a))

// Of two NaNs, a sum or a product of doubles passes on the second. A CPU would take the first.
#define OR_NAN(operand, result) (isnan(operand) ? (operand) : (result))

// clang-format off

// The operations that are the same for both sizes. F is the type, `f` ends the names of its C
// functions, and NaN() gives a result the NaN that the hardware would.
#define OF_SIZE(X, N, F, f, NaN, bits_of, of_bits, SMALLEST_NORMAL) \
    X(add_##N, "add.f" #N, F, F, F, NO, NO, NaN(OR_NAN(b, a + b))) \
    X(subtract_##N, "sub.f" #N, F, F, F, NO, NO, NaN(OR_NAN(b, a - b))) \
    X(multiply_##N, "mul.f" #N, F, F, F, NO, NO, NaN(OR_NAN(b, a * b))) \
    X(multiply_add_##N, "fma.f" #N, F, F, F, F, NO, NaN(OR_NAN(b, OR_NAN(c, fma##f(a, b, c))))) \
    X(divide_##N, "div.f" #N, F, F, F, NO, NO, NaN(a / b)) \
    X(reciprocal_##N, "rcp.f" #N, F, F, NO, NO, NO, NaN(1 / a)) \
    X(root_##N, "sqrt.f" #N, F, F, NO, NO, NO, NaN(sqrt##f(a))) \
    X(reciprocal_root_##N, "rsqrt.f" #N, F, F, NO, NO, NO, NaN(1 / sqrt##f(a))) \
    X(absolute_##N, "abs.f" #N, F, F, NO, NO, NO, NaN(isnan(a) ? a : fabs##f(a))) \
    X(negate_##N, "neg.f" #N, F, F, NO, NO, NO, NaN(isnan(a) ? a : -a)) \
    X(copy_sign_##N, "copysign.f" #N, F, F, F, NO, NO, copysign##f(b, a)) \
    X(minimum_##N, "min.f" #N, F, F, F, NO, NO, NaN(LESSER(a, b, bits_of, of_bits))) \
    X(maximum_##N, "max.f" #N, F, F, F, NO, NO, NaN(GREATER(a, b, bits_of, of_bits))) \
    X(saturate_##N, "sat.f" #N, F, F, NO, NO, NO, a > 0 ? MIN(a, 1) : 0) \
    X(round_##N, "rni.f" #N, F, F, NO, NO, NO, NaN(nearbyint##f(a))) \
    X(truncate_##N, "rzi.f" #N, F, F, NO, NO, NO, NaN(trunc##f(a))) \
    X(floor_##N, "rmi.f" #N, F, F, NO, NO, NO, NaN(floor##f(a))) \
    X(ceiling_##N, "rpi.f" #N, F, F, NO, NO, NO, NaN(ceil##f(a))) \
    X(equal_##N, "setp.eq.f" #N, P, F, F, NO, NO, a == b) \
    X(unequal_##N, "setp.ne.f" #N, P, F, F, NO, NO, (a < b) | (a > b)) \
    X(less_##N, "setp.lt.f" #N, P, F, F, NO, NO, a < b) \
    X(at_most_##N, "setp.le.f" #N, P, F, F, NO, NO, a <= b) \
    X(equal_or_nan_##N, "setp.equ.f" #N, P, F, F, NO, NO, !((a < b) | (a > b))) \
    X(unequal_or_nan_##N, "setp.neu.f" #N, P, F, F, NO, NO, a != b) \
    X(less_or_nan_##N, "setp.ltu.f" #N, P, F, F, NO, NO, !(a >= b)) \
    X(at_most_or_nan_##N, "setp.leu.f" #N, P, F, F, NO, NO, !(a > b)) \
    X(are_numbers_##N, "setp.num.f" #N, P, F, F, NO, NO, !isunordered(a, b)) \
    X(has_nan_##N, "setp.nan.f" #N, P, F, F, NO, NO, isunordered(a, b)) \
    X(is_finite_##N, "testp.finite.f" #N, P, F, NO, NO, NO, isfinite(a) != 0) \
    X(is_infinite_##N, "testp.infinite.f" #N, P, F, NO, NO, NO, isinf(a) != 0) \
    X(is_number_##N, "testp.number.f" #N, P, F, NO, NO, NO, !isnan(a)) \
    X(is_nan_##N, "testp.notanumber.f" #N, P, F, NO, NO, NO, isnan(a) != 0) \
    X(is_subnormal_##N, "testp.subnormal.f" #N, P, F, NO, NO, NO, a != 0 && fabs##f(a) < (SMALLEST_NORMAL))

#define OPERATIONS(X) \
    OF_SIZE(X, 32, F32, f, with_standard_nan, bits_of_float, float_of_bits, FLT_MIN) \
    OF_SIZE(X, 64, F64, , with_quiet_nan, bits_of_double, double_of_bits, DBL_MIN) \
    X(flush_32, "ftz.f32", F32, F32, NO, NO, NO, with_standard_nan(flush_to_zero(a))) \
    X(flush_keeping_nan, "flush.f32", F32, F32, NO, NO, NO, flush_to_zero(a)) \
    X(flush_64, "ftz.f64", F64, F64, NO, NO, NO, fabs(a) < DBL_MIN ? copysign(0, a) : a) \
    X(sine, "sin.f32", F32, F32, NO, NO, NO, with_standard_nan(sinf(a))) \
    X(cosine, "cos.f32", F32, F32, NO, NO, NO, with_standard_nan(cosf(a))) \
    X(hyperbolic_tangent, "tanh.f32", F32, F32, NO, NO, NO, with_standard_nan(tanhf(a))) \
    X(logarithm, "lg2.f32", F32, F32, NO, NO, NO, with_standard_nan(log2f(a))) \
    X(power_of_two, "ex2.f32", F32, F32, NO, NO, NO, with_standard_nan(exp2f(a)))

// clang-format on

OPERATIONS(OPERATION_FUNCTION)
const LaneOperation float_operations[] = {OPERATIONS(OPERATION_ENTRY){NULL}};
