#include "simt/atomic.h"

#include "simt/float_bits.h"

static uint64_t add_halves(uint64_t a, uint64_t b, unsigned shift) {
    const double sum =
        double_of_half((uint32_t)(a >> shift)) + double_of_half((uint32_t)(b >> shift));
    return (uint64_t)half_of_double(sum) << shift;
}

// The adder beside global memory passes a NaN on unchanged.
static uint64_t add_doubles(double old, double value, Space space) {
    if (space == SPACE_GLOBAL && isunordered(old, value))
        return bits_of_double(isnan(value) ? value : old);
    return bits_of_double(isnan(old) ? with_quiet_nan(old) : old + value);
}

static uint64_t add_floats(const Atomic *atomic, uint64_t old) {
    const Instruction *instruction = atomic->instruction;
    if (instruction->size == 8)
        return add_doubles(double_of_bits(old), double_of_bits(atomic->value), atomic->space);
    if (instruction->size == 2 || instruction->type == 'h')
        return add_halves(old, atomic->value, 0) | add_halves(old, atomic->value, 16);
    const float a = float_of_bits((uint32_t)old);
    const float b = float_of_bits((uint32_t)atomic->value);
    // The adder beside global memory has no subnormal floats.
    const float sum =
        atomic->space == SPACE_GLOBAL ? flush_to_zero(flush_to_zero(a) + flush_to_zero(b)) : a + b;
    return bits_of_float(with_standard_nan(sum));
}

// The result may have bits beyond the type's.
static uint64_t updated(const Atomic *atomic, uint64_t old, uint64_t mask) {
    const Instruction *instruction = atomic->instruction;
    const uint64_t value = atomic->value & mask;
    // With their sign bits flipped, signed numbers compare as unsigned ones do.
    const uint64_t sign = instruction->type == 's' ? mask ^ mask >> 1 : 0;
    switch ((AtomicMode)instruction->mode) {
    case ATOMIC_ADD:
        return instruction->type == 'f' || instruction->type == 'h' ? add_floats(atomic, old)
                                                                    : old + value;
    case ATOMIC_INC:
        return old >= value ? 0 : old + 1;
    case ATOMIC_DEC:
        return old == 0 || old > value ? value : old - 1;
    case ATOMIC_XOR:
        return old ^ value;
    case ATOMIC_MIN:
        return MIN(old ^ sign, value ^ sign) ^ sign;
    case ATOMIC_MAX:
        return MAX(old ^ sign, value ^ sign) ^ sign;
    case ATOMIC_AND:
        return old & value;
    case ATOMIC_OR:
        return old | value;
    case ATOMIC_EXCHANGE:
        return value;
    case ATOMIC_COMPARE_AND_SWAP:
        break;
    }
    return old == value ? atomic->replacement : old;
}

// Replaces `old` by `replacement`, unless another core has changed the memory. Then it fails.
static bool swap(uint8_t *memory, unsigned size, uint64_t old, uint64_t replacement) {
    if (size == 8)
        return __sync_bool_compare_and_swap((uint64_t *)memory, old, replacement);
    return __sync_bool_compare_and_swap((uint32_t *)memory, (uint32_t)old, (uint32_t)replacement);
}

bool atomic_apply(const Atomic *atomic, uint8_t *memory, bool is_contended, uint64_t *old) {
    const unsigned size = atomic->instruction->size;
    const uint64_t mask = UINT64_MAX >> (64 - 8 * size);
    for (;;) {
        *old = 0;
        if (size == 4)
            *old = __atomic_load_n((uint32_t *)memory, __ATOMIC_RELAXED);
        else
            memcpy(old, memory, size);
        const uint64_t result = updated(atomic, *old, mask) & mask;
        if (is_contended && atomic->space == SPACE_GLOBAL && size >= 4) {
            if (!swap(memory, size, *old, result))
                continue;
        } else if (size == 4) {
            memcpy(memory, &result, 4);
        } else {
            memcpy(memory, &result, size);
        }
        return result != *old;
    }
}
