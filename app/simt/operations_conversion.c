// Conversions between types. The result's type comes first in a name, as in PTX. The decoder builds
// all other conversions from these.
#include "simt/float_bits.h"
#include "simt/operation_table.h"

// Truncates a number to an integer from `min` to `max`. In C, a number out of range is undefined.
// `end` is the first whole number above the range, which a float can hold exactly.
#define TRUNCATED(a, Integer, min, max, end, if_nan) \
    (isnan(a) ? (Integer)(if_nan) : (a) <= (min) ? (min) : (a) >= (end) ? (max) : (Integer)(a))

// Only the conversion from a double keeps a NaN's sign and payload. All else that gives a half is
// worked out in doubles too, and ends with "half.f64".
static inline H half_nan_of(double nan) {
    const U64 bits = bits_of_double(nan);
    return (H)((bits >> 48 & 0x8000) | 0x7E00 | (bits >> 42 & 0x3FF));
}

#define TOP_BIT_32 0x80000000U
#define TOP_BIT_64 0x8000000000000000U

// clang-format off
#define OPERATIONS(X) \
    X(extend_u8, "cvt.u32.u8", U32, U32, NO, NO, NO, (uint8_t)a) \
    X(extend_s8, "cvt.s32.s8", S32, U32, NO, NO, NO, (S32)(a << 24) >> 24) \
    X(extend_u16, "cvt.u32.u16", U32, U32, NO, NO, NO, (uint16_t)a) \
    X(extend_s16, "cvt.s32.s16", S32, U32, NO, NO, NO, (S32)(a << 16) >> 16) \
    X(extend_u32, "cvt.u64.u32", U64, U32, NO, NO, NO, a) \
    X(extend_s32, "cvt.s64.s32", S64, S32, NO, NO, NO, a) \
    X(low_word, "cvt.u32.u64", U32, U64, NO, NO, NO, a) \
    X(float_of_u32, "cvt.f32.u32", F32, U32, NO, NO, NO, (double)(S64)a) \
    X(float_of_s32, "cvt.f32.s32", F32, S32, NO, NO, NO, a) \
    X(float_of_u64, "cvt.f32.u64", F32, U64, NO, NO, NO, a) \
    X(float_of_s64, "cvt.f32.s64", F32, S64, NO, NO, NO, a) \
    X(double_of_u32, "cvt.f64.u32", F64, U32, NO, NO, NO, (S64)a) \
    X(double_of_s32, "cvt.f64.s32", F64, S32, NO, NO, NO, a) \
    X(double_of_u64, "cvt.f64.u64", F64, U64, NO, NO, NO, a ? (F64)a : 0) \
    X(double_of_s64, "cvt.f64.s64", F64, S64, NO, NO, NO, a) \
    X(u32_of_float, "cvt.u32.f32", U32, F32, NO, NO, NO, TRUNCATED(a, U32, 0, UINT32_MAX, 0x1p32F, 0)) \
    X(s32_of_float, "cvt.s32.f32", S32, F32, NO, NO, NO, TRUNCATED(a, S32, INT32_MIN, INT32_MAX, 0x1p31F, 0)) \
    X(u64_of_float, "cvt.u64.f32", U64, F32, NO, NO, NO, TRUNCATED(a, U64, 0, UINT64_MAX, 0x1p64F, TOP_BIT_64)) \
    X(s64_of_float, "cvt.s64.f32", S64, F32, NO, NO, NO, TRUNCATED(a, S64, INT64_MIN, INT64_MAX, 0x1p63F, TOP_BIT_64)) \
    X(u32_of_double, "cvt.u32.f64", U32, F64, NO, NO, NO, TRUNCATED(a, U32, 0, UINT32_MAX, 0x1p32, TOP_BIT_32)) \
    X(s32_of_double, "cvt.s32.f64", S32, F64, NO, NO, NO, TRUNCATED(a, S32, INT32_MIN, INT32_MAX, 0x1p31, TOP_BIT_32)) \
    X(u64_of_double, "cvt.u64.f64", U64, F64, NO, NO, NO, TRUNCATED(a, U64, 0, UINT64_MAX, 0x1p64, TOP_BIT_64)) \
    X(s64_of_double, "cvt.s64.f64", S64, F64, NO, NO, NO, TRUNCATED(a, S64, INT64_MIN, INT64_MAX, 0x1p63, TOP_BIT_64)) \
    X(widen_float, "cvt.f64.f32", F64, F32, NO, NO, NO, a) \
    X(narrow_double, "cvt.f32.f64", F32, F64, NO, NO, NO, a) \
    X(float_of_half, "cvt.f32.f16", F32, H, NO, NO, NO, with_standard_nan((F32)double_of_half(a))) \
    X(widen_half, "cvt.f64.f16", F64, H, NO, NO, NO, double_of_half(a)) \
    X(narrow_to_half, "cvt.f16.f64", H, F64, NO, NO, NO, isnan(a) ? half_nan_of(a) : half_of_double(a)) \
    X(round_to_half, "half.f64", H, F64, NO, NO, NO, half_of_double(a))
// clang-format on

OPERATIONS(OPERATION_FUNCTION)
const LaneOperation conversion_operations[] = {OPERATIONS(OPERATION_ENTRY){NULL}};
