// The kernel dialect means the same on every backend.
#include "support.h"

extern const KsProgram test_dialect_program;

// Runs one group of `items` on a copy of `words`, and copies the result back.
static void run_kernel(Device *device, const char *name, uint32_t items, uint32_t *words,
                       size_t size) {
    g_autoptr(Memory) memory = NULL;
    assert_works(memory = memory_new(device, size, &error));
    g_assert_nonnull(memory);
    Operation launch = {.kind = OPERATION_LAUNCH,
                        .items = {{0, 0, 0}, {items, 1, 1}, {items, 1, 1}, {1, 1, 1}},
                        .arguments = {&memory->handle},
                        .sizes = {sizeof memory->handle}};
    assert_works(launch.kernel =
                     device_kernel(device, &(KsKernel){&test_dialect_program, name}, &error));
    assert_works(memory_transfer(OPERATION_WRITE, memory, words, size, &error));
    assert_works(device_submit(device, &launch, &error));
    assert_works(memory_transfer(OPERATION_READ, memory, words, size, &error));
}

static void check_words(const uint32_t *words, const uint32_t *expected, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (words[i] != expected[i])
            fail_msg("word %zu is %#x, not %#x", i, words[i], expected[i]);
}

static KsRandom key_for_seed(uint64_t seed) {
    return ks_random_key(&(KsRun){.scene = &(Scene){.seed = seed}});
}

// The test vectors of Random123.
static void philox_gives_the_known_answers(void **state) {
    struct {
        uint32_t words[4];
        KsRandom key;
    } questions[] = {
        {{0}, key_for_seed(0)},
        {{~0U, ~0U, ~0U, ~0U}, key_for_seed(UINT64_MAX)},
        {{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, key_for_seed(0x299f31d0a4093822)},
    };
    static const uint32_t expected[3][4] = {{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8},
                                            {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd},
                                            {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}};
    run_kernel(device_or_skip(*state), "scramble", 3, (uint32_t *)questions, sizeof questions);
    for (size_t i = 0; i < KS_COUNT(expected); i++)
        check_words(questions[i].words, expected[i], 4);
}

static void built_ins_agree(void **state) {
    static const uint32_t expected[] = {9,        11,       32,           0x91a2b,    0x23456001,
                                        0x123456, 0x12ff56, (uint32_t)-5, UINT32_MAX, (uint32_t)-2,
                                        5,        25,       0x1234,       5,          43,
                                        64,       0x14b66cb};
    uint32_t words[KS_COUNT(expected)] = {0x123456, 0, (uint32_t)-5};
    run_kernel(device_or_skip(*state), "built_ins", 1, words, sizeof words);
    check_words(words, expected, KS_COUNT(expected));
}

static void vector_literals_keep_every_component(void **state) {
    static const uint32_t expected[] = {10, 11, 20, 4, 5, 0x0a030201, 24};
    uint32_t words[KS_COUNT(expected)] = {10};
    run_kernel(device_or_skip(*state), "vectors", 1, words, sizeof words);
    check_words(words, expected, KS_COUNT(expected));
}

static void atomics_agree(void **state) {
    static const uint32_t expected[] = {120, 68, 16, 0xffff, 0xffff0000, 0x10001, 1, 22};
    uint32_t words[KS_COUNT(expected)] = {0, 100, 0, 0, ~0U, 0, 7, 0};
    run_kernel(device_or_skip(*state), "atomics", 16, words, sizeof words);
    check_words(words, expected, KS_COUNT(expected));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(philox_gives_the_known_answers),
        ON_EVERY_BACKEND(built_ins_agree),
        ON_EVERY_BACKEND(vector_literals_keep_every_component),
        ON_EVERY_BACKEND(atomics_agree),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
