#include "edge_values.h"

#include <glib.h>
#include <stdbool.h>

#include "simt/float_bits.h"

enum { MAIN_VALUES = 22, PAIRS = MAIN_VALUES * MAIN_VALUES };

// clang-format off
static const uint64_t integers_16[] = {
    0, 1, 2, 3, 7, 0x7F, 0x80, 0xFF, 0x100, 0x1234, 0x4000, 0x5555, 0x7FFE, 0x7FFF, 0x8000, 0x8001, 0xAAAA,
    0xFF00, 0xFF80, 0xFFF9, 0xFFFE, 0xFFFF};
static const uint64_t integers_32[] = {
    0, 1, 2, 3, 7, 0x80, 0xFF, 0x8000, 0xFFFF, 0x800000, 0xFFFFFF, 0x1000001, 0x12345678, 0x55555555,
    0x7FFFFFFE, 0x7FFFFFFF, 0x80000000, 0x80000001, 0x89ABCDEF, 0xFFFFFFF9, 0xFFFFFFFE, 0xFFFFFFFF,
    0x7F, 0x100, 0x801, 0x803, 0x7FFF, 0xFFEF, 0xFFF0, 0x10000, 0x1000003, 0xFEFFFFFF, 0xFFFF7FFF, 0xFFFFFF7F};
static const uint64_t integers_64[] = {
    0, 1, 2, 3, 7, 0xFF, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, 0x100000000, 0x20000000000001,
    0x123456789ABCDEF0, 0x5555555555555555, 0x7FFFFFFFFFFFFFFE, 0x7FFFFFFFFFFFFFFF, 0x8000000000000000,
    0x8000000000000001, 0xFEDCBA9876543210, 0xFFFFFFFF80000000, 0xFFFFFFFFFFFFFFF9, 0xFFFFFFFFFFFFFFFE,
    0xFFFFFFFFFFFFFFFF, 0x1000001, 0x20000000000003, 0x8000008000000000, 0x8000008000000001,
    0x8000000000000400, 0x8000000000000401, 0xFFFFFFFF7FFFFFFF, 0x8080};
static const uint64_t counts[] = {
    0, 1, 2, 3, 4, 7, 8, 15, 16, 17, 24, 30, 31, 32, 33, 40, 63, 64, 65, 255, 256, 0xFFFFFFFF};
static const uint64_t halves[] = {
    0, 0x8000, 1, 0x8001, 0x3FF, 0x400, 0x1000, 0x3555, 0x3800, 0x3BFF, 0x3C00, 0xBC00, 0x3C01, 0x3E00,
    0x4100, 0xC248, 0x7BFF, 0xFBFF, 0x7C00, 0xFC00, 0x7E00, 0xFD01, 0xB800, 0x4300, 0x6401};

// The smallest and largest numbers, and the NaNs, are those of each type: see real_value().
enum { TINY = 4, SUBNORMAL, SMALLEST, LARGEST, NEGATIVE_LARGEST, JUST_ABOVE_ONE, JUST_BELOW_ONE, QUIET, SIGNALLING };
static const double reals[] = {
    0, -0.0, INFINITY, -INFINITY, [SIGNALLING + 1] = 1, -1, 0.5, 2, -3, 0.1, 1.0 / 3, 0x1p-24, 1e10,
    -0.5, 1.5, -1.5, 2.5, -2.5, 3.5, 0.49999997, 127.5, 128, -128.5, -129, 255.5, 256, 32767.5, -32769, 65504, 65519.9,
    65520, 65536, 0x1p-14, 0x1p-25, 0x1.8p-24, 0x1.002p0, 0x1.006p0, 0x1p23 + 1, 0x1p31 - 128, 0x1p31 - 0.5, 0x1p31, -0x1p31,
    -0x1p31 - 0.5, -0x1p31 - 256, 0x1p32 - 0.5, 0x1p32, 0x1p52 + 1, 0x1p63, -0x1p63, -0x1p64, 0x1p64, 0x1.000001p0,
    0x1.000003p0, 0x1p-150, 0x1.8p-149, 0x1.fffffffp-127, 0x1.ffffffp127, 1e30, -1e-30, 3.14159265358979, -10, 88.5, -100, 700};
// clang-format on

static uint64_t real_value(unsigned index, bool is_double) {
    static const uint64_t float_bits[] = {[TINY] = 1, 0x80400001, 0x800000,
                                          0x7F7FFFFF, 0xFF7FFFFF, 0x3F800001,
                                          0x3F7FFFFF, 0x7FC00123, 0xFF800456};
    static const uint64_t double_bits[] = {
        [TINY] = 1,         0x8008000000000001, 0x10000000000000,
        0x7FEFFFFFFFFFFFFF, 0xFFEFFFFFFFFFFFFF, 0x3FF0000000000001,
        0x3FEFFFFFFFFFFFFF, 0x7FF8012300000001, 0xFFF0045600000002};
    if (index >= TINY && index <= SIGNALLING)
        return (is_double ? double_bits : float_bits)[index];
    return is_double ? bits_of_double(reals[index]) : bits_of_float((float)reals[index]);
}

// One round of SplitMix64.
static uint64_t random_bits(uint64_t seed) {
    uint64_t bits = (seed + 1) * 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
}

static uint64_t random_real(uint64_t random, bool is_double, double low, double high) {
    const double value =
        (low + (high - low) * (double)(random >> 11) * 0x1p-53) * (random & 1 ? -1 : 1);
    return is_double ? bits_of_double(value) : bits_of_float((float)value);
}

uint64_t edge_value(char type, unsigned source, unsigned source_count, unsigned sample) {
    const unsigned row = sample / MAIN_VALUES;
    const unsigned in_pairs[] = {sample, row, 7 * sample + row, 5 * sample + 3 * row};
    const unsigned index = source_count == 1 ? sample : in_pairs[source] % MAIN_VALUES;
    const bool is_random = sample >= PAIRS;
    const uint64_t random = random_bits((is_random ? sample : index % 64) * 4 + source);
#define PICK(values, mask) (is_random ? random & (mask) : (values)[index % G_N_ELEMENTS(values)])
    switch (type) {
    case 'h':
        return PICK(integers_16, UINT16_MAX);
    case 'r':
        return PICK(integers_32, UINT32_MAX);
    case 'l':
        return PICK(integers_64, UINT64_MAX);
    case 'n':
        return PICK(counts, 63);
    case 'i':
        return 1 + random % 31;
    case 'H':
        return PICK(halves, UINT16_MAX);
    case 'P':
        return PICK(halves, UINT16_MAX) | halves[(index + 3 * source + 9) % MAIN_VALUES] << 16;
    case 'm':
    case 'w':
        return random_real(random, type == 'w', 0.01, 3);
    default:
        return is_random ? random_real(random, type == 'd', 0, 8)
                         : real_value(index % G_N_ELEMENTS(reals), type == 'd');
    }
#undef PICK
}
