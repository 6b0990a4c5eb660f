// Seeded random kernels must give the same results on simt, by each compiler, as on a real device.
// KERNELSCOPE_TEST_SLOW=1 tries many more.
#include <string.h>

#include "programs.h"
#include "random_kernel.h"

enum { KERNELS = 12, SLOW_SEEDS = 20 };

typedef struct {
    uint32_t out[RANDOM_GROUPS * RANDOM_THREADS];
    uint32_t totals[RANDOM_TOTALS];
} Results;

static void run_kernels(const char *way, uint32_t seed, Results results[KERNELS]) {
    g_autofree char *text = random_kernels(seed, KERNELS);
    g_autoptr(TestProgram) program = test_program_new(way, "random.cl", text, NULL);
    g_autoptr(GRand) rng = g_rand_new_with_seed(seed);
    uint32_t in[RANDOM_INPUTS];
    for (size_t i = 0; i < RANDOM_INPUTS; i++)
        in[i] = g_rand_int(rng);
    memset(results, 0, KERNELS * sizeof *results);
    for (unsigned i = 0; i < KERNELS; i++) {
        g_autofree char *kernel = g_strdup_printf("random_%u", i);
        test_program_run(program, (TestLaunch){kernel,
                                               RANDOM_GROUPS,
                                               RANDOM_THREADS,
                                               {HOST_BUFFER(in), HOST_BUFFER(results[i].out),
                                                HOST_BUFFER(results[i].totals)}});
    }
}

static void agrees_with_a_real_device(void **state) {
    const char *real = registry_find(shared_registry(), "cuda", NULL) ? "cuda" : "opencl";
    way_or_skip(real);
    way_or_skip(*state);
    for (uint32_t seed = 1; seed <= (g_getenv("KERNELSCOPE_TEST_SLOW") ? SLOW_SEEDS : 1); seed++) {
        Results wanted[KERNELS];
        Results got[KERNELS];
        run_kernels(real, seed, wanted);
        run_kernels(*state, seed, got);
        assert_memory_not_equal(wanted[0].out, wanted[1].out, sizeof wanted[0].out);
        for (unsigned i = 0; i < KERNELS; i++)
            if (memcmp(&got[i], &wanted[i], sizeof got[i]) != 0)
                fail_msg("kernel random_%u of seed %u differs from %s", i, seed, real);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {BY_EVERY_COMPILER(agrees_with_a_real_device)};
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
