// narrow() and widen() of kernels/real.h are C's casts, except that they flush tiny values to zero.
#include <float.h>
#include <string.h>

#include "support.h"

enum { COUNT = 1 << 14, GROUP = 64 };

extern const KsProgram test_conversions_program;

typedef struct {
    double wide;
    float number;
} Both;

static Both *converted(Device *device, const Both *given) {
    const size_t size = COUNT * sizeof *given;
    g_autoptr(Memory) memory = NULL;
    assert_works(memory = memory_new(device, size, &error));
    g_assert_nonnull(memory);
    Operation launch = {.kind = OPERATION_LAUNCH,
                        .items = {{0, 0, 0}, {COUNT, 1, 1}, {GROUP, 1, 1}, {COUNT / GROUP, 1, 1}},
                        .arguments = {&memory->handle},
                        .sizes = {sizeof memory->handle}};
    const KsKernel kernel = {&test_conversions_program, "convert_both"};
    assert_works(launch.kernel = device_kernel(device, &kernel, &error));
    Both *both = g_memdup2(given, size);
    assert_works(memory_transfer(OPERATION_WRITE, memory, both, size, &error));
    assert_works(device_submit(device, &launch, &error));
    assert_works(memory_transfer(OPERATION_READ, memory, both, size, &error));
    return both;
}

static float float_of(uint32_t bits) {
    float number = 0;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static double double_of(uint64_t bits) {
    double number = 0;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static double flushed(float number) {
    return fabsf(number) < FLT_MIN ? copysignf(0, number) : number;
}

static void check_same(const char *function, double given, double result, double expected) {
    if (isnan(expected) ? !isnan(result)
                        : result != expected || !signbit(result) != !signbit(expected))
        fail_msg("%s(%a) is %a, not %a", function, given, result, expected);
}

static void check_conversions(Device *device, const Both *given) {
    g_autofree Both *results = converted(device, given);
    for (size_t i = 0; i < COUNT; i++) {
        check_same("narrow", given[i].wide, results[i].number, flushed((float)given[i].wide));
        check_same("widen", given[i].number, results[i].wide, flushed(given[i].number));
    }
}

static void the_ends_of_the_range_convert(void **state) {
    // The last of each is a NaN with only its lowest bit set.
    const double doubles[] = {0,
                              1,
                              DBL_TRUE_MIN,
                              DBL_MIN,
                              1e-60,
                              0x1p-149,
                              0x1.fffffcp-127,
                              0x1.ffffffp-127,
                              FLT_MIN,
                              FLT_MAX,
                              0x1.fffffefffp127,
                              0x1.ffffffp127,
                              0x1p128,
                              1e60,
                              DBL_MAX,
                              INFINITY,
                              NAN,
                              double_of(INT64_MAX),
                              double_of(0x7FF0000000000001)};
    const float floats[] = {0,       1,        FLT_TRUE_MIN, 0x1.fffffcp-127F,    FLT_MIN,
                            FLT_MAX, INFINITY, NAN,          float_of(0x7F800001)};
    Device *device = device_or_skip(*state);
    g_autofree Both *given = g_new0(Both, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        const double wide = doubles[i / 2 % KS_COUNT(doubles)];
        const float number = floats[i / 2 % KS_COUNT(floats)];
        given[i] = i % 2 ? (Both){-wide, -number} : (Both){wide, number};
    }
    check_conversions(device, given);
}

// Half way between two floats, and the doubles on either side of that.
static void ties_go_to_even(void **state) {
    Device *device = device_or_skip(*state);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree Both *given = g_new0(Both, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        const uint32_t bits = (uint32_t)g_rand_int_range(random, 0x00800000, 0x7F7FFFFF);
        const double tie = ((double)float_of(bits) + float_of(bits + 1)) / 2;
        const double beside[] = {nextafter(tie, 0), tie, nextafter(tie, INFINITY)};
        given[i].wide = i % 2 ? -beside[i % 3] : beside[i % 3];
    }
    check_conversions(device, given);
}

static void any_bits_convert(void **state) {
    Device *device = device_or_skip(*state);
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autofree Both *given = g_new0(Both, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        const uint64_t high = g_rand_int(random);
        given[i].wide = double_of(high << 32 | g_rand_int(random));
        given[i].number = float_of(g_rand_int(random));
    }
    check_conversions(device, given);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(the_ends_of_the_range_convert),
        ON_EVERY_BACKEND(ties_go_to_even),
        ON_EVERY_BACKEND(any_bits_convert),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
