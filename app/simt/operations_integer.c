// Integer arithmetic, comparisons and operations on bits. Sums and products wrap round, so they are
// computed without signs.
#include "simt/operation_table.h"

__extension__ typedef __int128 S128;
__extension__ typedef unsigned __int128 U128;

// Returns a mask of the lowest `count` bits.
static inline U64 low_bits(U32 count) {
    return count >= 64 ? UINT64_MAX : ((U64)1 << count) - 1;
}

// Returns the number of bits up to the highest one that is set.
static inline U32 bit_length(U64 value) {
    return value ? 64 - (U32)__builtin_clzll(value) : 0;
}

static inline U64 reverse_bits(U64 value) {
    value = (value >> 1 & 0x5555555555555555) | (value & 0x5555555555555555) << 1;
    value = (value >> 2 & 0x3333333333333333) | (value & 0x3333333333333333) << 2;
    value = (value >> 4 & 0x0F0F0F0F0F0F0F0F) | (value & 0x0F0F0F0F0F0F0F0F) << 4;
    return __builtin_bswap64(value);
}

// `value` is extended to 64 bits already. A field that runs past the top takes its sign from there.
static inline U64 extract_field(U64 value, U32 position, U32 length, bool is_signed) {
    const U64 shifted = is_signed       ? (U64)((S64)value >> MIN(position, 63))
                        : position < 64 ? value >> position
                                        : 0;
    const bool is_negative = is_signed && length > 0 && shifted >> (MIN(length, 64) - 1) & 1;
    return is_negative ? shifted | ~low_bits(length) : shifted & low_bits(length);
}

static inline U64 insert_field(U64 field, U64 into, U32 position, U32 length) {
    const U64 mask = position < 64 ? low_bits(length) << position : 0;
    return (into & ~mask) | (field << position % 64 & mask);
}

// Each hexadecimal digit of `selectors` picks one of the eight bytes. With its top bit set, it
// picks that byte's sign instead.
static inline U32 permute_bytes(U64 bytes, U32 selectors) {
    U32 result = 0;
    for (unsigned i = 0; i < 4; i++) {
        const U32 selector = selectors >> 4 * i;
        const U32 byte = bytes >> 8 * (selector & 7) & 0xFF;
        result |= (selector & 8 ? (byte >> 7) * 0xFF : byte) << 8 * i;
    }
    return result;
}

// Applies any function of three bits, given as its truth table, to each position.
static inline U32 look_up_bits(U32 a, U32 b, U32 c, U32 table) {
    U32 result = 0;
    for (unsigned row = 0; row < 8; row++)
        result |=
            -(table >> row & 1) & (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}

static inline U32 dot_bytes(U32 a, bool is_a_signed, U32 b, bool is_b_signed) {
    S32 sum = 0;
    for (unsigned shift = 0; shift < 32; shift += 8)
        sum += (is_a_signed ? (int8_t)(a >> shift) : (uint8_t)(a >> shift)) *
               (is_b_signed ? (int8_t)(b >> shift) : (uint8_t)(b >> shift));
    return (U32)sum;
}

// Returns the position of the `offset`th set bit, counting from `base` upwards or, if `offset` is
// negative, downwards. Returns all ones if there is none.
static inline U32 find_set_bit(U32 mask, U32 base, S32 offset) {
    const S32 direction = offset > 0 ? 1 : -1;
    for (U32 position = base; position < 32; position += direction) {
        if (mask >> position & 1 && (offset == 0 || (offset -= direction) == 0))
            return position;
        if (offset == 0)
            break;
    }
    return UINT32_MAX;
}

static inline S64 signed_24(U32 value) {
    return (S32)(value << 8) >> 8;
}

#define JOINED(low, high) ((U64)(high) << 32 | (low))

// A bit field's position or length. The 32-bit instructions look only at its low byte.
#define FIELD(N, value) ((N) == 32 ? (value)&255 : (value))

// clang-format off

// The operations that are the same for both sizes. U and S are the unsigned and the signed type.
// Division by zero sets every bit, as on the hardware.
#define OF_SIZE(X, N, U, S) \
    X(move_##N, "mov.b" #N, U, U, NO, NO, NO, a) \
    X(select_##N, "selp.b" #N, U, U, U, P, NO, c ? a : b) \
    X(add_##N, "add.b" #N, U, U, U, NO, NO, a + b) \
    X(subtract_##N, "sub.b" #N, U, U, U, NO, NO, a - b) \
    X(negate_##N, "neg.b" #N, U, U, NO, NO, NO, -a) \
    X(multiply_##N, "mul.lo.b" #N, U, U, U, NO, NO, a * b) \
    X(multiply_add_##N, "mad.lo.b" #N, U, U, U, U, NO, a * b + c) \
    X(divide_u##N, "div.u" #N, U, U, U, NO, NO, b ? a / b : ~(U)0) \
    X(divide_s##N, "div.s" #N, U, S, S, NO, NO, !b ? ~(U)0 : b == -1 ? -(U)a : (U)(a / b)) \
    X(remainder_u##N, "rem.u" #N, U, U, U, NO, NO, b ? a % b : ~(U)0) \
    X(remainder_s##N, "rem.s" #N, U, S, S, NO, NO, !b ? ~(U)0 : b == -1 ? 0 : (U)(a % b)) \
    X(absolute_##N, "abs.s" #N, U, S, NO, NO, NO, a < 0 ? -(U)a : (U)a) \
    X(minimum_u##N, "min.u" #N, U, U, U, NO, NO, MIN(a, b)) \
    X(minimum_s##N, "min.s" #N, S, S, S, NO, NO, MIN(a, b)) \
    X(maximum_u##N, "max.u" #N, U, U, U, NO, NO, MAX(a, b)) \
    X(maximum_s##N, "max.s" #N, S, S, S, NO, NO, MAX(a, b)) \
    X(add_with_carry_##N, "addc.b" #N, U, U, U, P, NO, a + b + c) \
    X(carry_##N, "carry.b" #N, P, U, U, P, NO, c ? a + b + 1 <= a : a + b < a) \
    X(subtract_with_borrow_##N, "subc.b" #N, U, U, U, P, NO, a - b - c) \
    X(borrow_##N, "borrow.b" #N, P, U, U, P, NO, c ? a <= b : a < b) \
    X(and_##N, "and.b" #N, U, U, U, NO, NO, a & b) \
    X(or_##N, "or.b" #N, U, U, U, NO, NO, a | b) \
    X(xor_##N, "xor.b" #N, U, U, U, NO, NO, a ^ b) \
    X(not_##N, "not.b" #N, U, U, NO, NO, NO, ~a) \
    X(logical_not_##N, "cnot.b" #N, U, U, NO, NO, NO, !a) \
    X(shift_left_##N, "shl.b" #N, U, U, U32, NO, NO, (a << b % (N)) & -(U)(b < (N))) \
    X(shift_right_u##N, "shr.b" #N, U, U, U32, NO, NO, (a >> b % (N)) & -(U)(b < (N))) \
    X(shift_right_s##N, "shr.s" #N, S, S, U32, NO, NO, a >> MIN(b, (N) - 1)) \
    X(count_ones_##N, "popc.b" #N, U32, U, NO, NO, NO, __builtin_popcountll(a)) \
    X(leading_zeros_##N, "clz.b" #N, U32, U, NO, NO, NO, (N) - bit_length(a)) \
    X(reverse_##N, "brev.b" #N, U, U, NO, NO, NO, reverse_bits(a) >> (64 - (N))) \
    X(find_u##N, "bfind.u" #N, U32, U, NO, NO, NO, bit_length(a) - 1) \
    X(find_s##N, "bfind.s" #N, U32, S, NO, NO, NO, bit_length((U)(a < 0 ? ~a : a)) - 1) \
    X(find_shift_##N, "bfind.shiftamt.u" #N, U32, U, NO, NO, NO, a ? (N) - bit_length(a) : ~0U) \
    X(extract_u##N, "bfe.u" #N, U, U, U32, U32, NO, extract_field(a, FIELD(N, b), FIELD(N, c), false)) \
    X(extract_s##N, "bfe.s" #N, U, S, U32, U32, NO, extract_field(a, FIELD(N, b), FIELD(N, c), true)) \
    X(insert_##N, "bfi.b" #N, U, U, U, U32, U32, insert_field(a, b, FIELD(N, c), FIELD(N, d))) \
    X(equal_##N, "setp.eq.b" #N, P, U, U, NO, NO, a == b) \
    X(unequal_##N, "setp.ne.b" #N, P, U, U, NO, NO, a != b) \
    X(less_u##N, "setp.lt.u" #N, P, U, U, NO, NO, a < b) \
    X(less_s##N, "setp.lt.s" #N, P, S, S, NO, NO, a < b) \
    X(at_most_u##N, "setp.le.u" #N, P, U, U, NO, NO, a <= b) \
    X(at_most_s##N, "setp.le.s" #N, P, S, S, NO, NO, a <= b)

#define OPERATIONS(X) \
    OF_SIZE(X, 32, U32, S32) \
    OF_SIZE(X, 64, U64, S64) \
    X(high_u32, "mul.hi.u32", U32, U32, U32, NO, NO, (U64)a * b >> 32) \
    X(high_s32, "mul.hi.s32", S32, S32, S32, NO, NO, (S64)a * b >> 32) \
    X(high_u64, "mul.hi.u64", U64, U64, U64, NO, NO, (U128)a * b >> 64) \
    X(high_s64, "mul.hi.s64", S64, S64, S64, NO, NO, (S128)a * b >> 64) \
    X(wide_u32, "mul.wide.u32", U64, U32, U32, NO, NO, (U64)a * b) \
    X(wide_s32, "mul.wide.s32", S64, S32, S32, NO, NO, (S64)a * b) \
    X(low_u24, "mul24.lo.u32", U32, U32, U32, NO, NO, (a & 0xFFFFFF) * (b & 0xFFFFFF)) \
    X(low_s24, "mul24.lo.s32", U32, U32, U32, NO, NO, signed_24(a) * signed_24(b)) \
    X(high_u24, "mul24.hi.u32", U32, U32, U32, NO, NO, (U64)(a & 0xFFFFFF) * (b & 0xFFFFFF) >> 16) \
    X(high_s24, "mul24.hi.s32", U32, U32, U32, NO, NO, signed_24(a) * signed_24(b) >> 16) \
    X(add_saturating, "add.sat.s32", S32, S32, S32, NO, NO, CLAMP((S64)a + b, INT32_MIN, INT32_MAX)) \
    X(sub_saturating, "sub.sat.s32", S32, S32, S32, NO, NO, CLAMP((S64)a - b, INT32_MIN, INT32_MAX)) \
    X(distance_u32, "sad.u32", U32, U32, U32, U32, NO, MAX(a, b) - MIN(a, b) + c) \
    X(distance_s32, "sad.s32", U32, S32, S32, U32, NO, (U32)MAX(a, b) - (U32)MIN(a, b) + c) \
    X(dot_uu, "dp4a.u32.u32", U32, U32, U32, U32, NO, dot_bytes(a, false, b, false) + c) \
    X(dot_us, "dp4a.u32.s32", U32, U32, U32, U32, NO, dot_bytes(a, false, b, true) + c) \
    X(dot_su, "dp4a.s32.u32", U32, U32, U32, U32, NO, dot_bytes(a, true, b, false) + c) \
    X(dot_ss, "dp4a.s32.s32", U32, U32, U32, U32, NO, dot_bytes(a, true, b, true) + c) \
    X(permute, "prmt.b32", U32, U32, U32, U32, NO, permute_bytes(JOINED(a, b), c)) \
    X(find_nth, "fns.b32", U32, U32, U32, S32, NO, find_set_bit(a, b, c)) \
    X(look_up, "lop3.b32", U32, U32, U32, U32, U32, look_up_bits(a, b, c, d)) \
    X(funnel_left, "shf.l.wrap.b32", U32, U32, U32, U32, NO, b << c % 32 | a >> 1 >> (31 - c % 32)) \
    X(funnel_right, "shf.r.wrap.b32", U32, U32, U32, U32, NO, a >> c % 32 | b << 1 << (31 - c % 32)) \
    X(funnel_left_clamped, "shf.l.clamp.b32", U32, U32, U32, U32, NO, JOINED(a, b) << MIN(c, 32) >> 32) \
    X(funnel_right_clamped, "shf.r.clamp.b32", U32, U32, U32, U32, NO, JOINED(a, b) >> MIN(c, 32)) \
    X(join_16, "join.b16", U32, U32, U32, NO, NO, b << 16 | (a & 0xFFFF)) \
    X(join_32, "join.b32", U64, U32, U32, NO, NO, JOINED(a, b))

// clang-format on

OPERATIONS(OPERATION_FUNCTION)
const LaneOperation integer_operations[] = {OPERATIONS(OPERATION_ENTRY){NULL}};
