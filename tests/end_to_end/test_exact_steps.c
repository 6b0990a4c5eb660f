// Steps run ahead in batches, and yet commands, tours and the end of a run land on their exact
// step. Each case compares a run with one that has the timing panel open, which takes single steps.
#include "sketches.h"

static void assert_same_as_single_steps(const char *arguments, int status) {
    for (const char *const *id = all_devices(); *id; id++) {
        g_autoptr(Process) ahead =
            kernelscope_try("", "%s --headless -d %s --csv a.csv", arguments, *id);
        assert_status(ahead, status);
        g_autoptr(Process) single =
            kernelscope_try("", "%s --headless -d %s --csv b.csv --at 0:timing", arguments, *id);
        g_autofree char *found = file_text("a.csv");
        g_autofree char *expected = file_text("b.csv");
        assert_contains(expected, "\n100,");
        assert_string_equal(found, expected);
        assert_string_equal(ahead->err, single->err);
    }
}

static void commands_land_on_their_step(G_GNUC_UNUSED void **state) {
    assert_same_as_single_steps("ising -s size=36 -n 1777 --at '301:set temperature=1' --at "
                                "'302:set field=0.5' --at '950:restart' --at '1500:device cpu'",
                                DONE);
}

static void a_tour_lands_on_its_steps_and_seconds(G_GNUC_UNUSED void **state) {
    file_write("scene.ini", "sim = ising\nat = 211: set temperature=5\nafter = 1: set field=1\n"
                            "at = 900: set field=-1\n[params]\nsize = 36\n");
    assert_same_as_single_steps("scene.ini -n 1200", DONE);
}

static void a_blow_up_ends_the_run_at_its_step(G_GNUC_UNUSED void **state) {
    assert_same_as_single_steps(
        "nbody -s 'shape=ball bodies=2 velocities=rest softening=0 dt=0.002' -n 100000", FAILED);
}

static void a_sketch_keeps_its_swaps_loops_and_results(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    file_write("s.cl", "//: buffer uint a[64]\n//: buffer uint b[64]\n//: result uint sum\n"
                       "//: step for (i = 0; i < 1 + step % 3; i++)\n"
                       "//: step stir(a, b, step)\n//: step swap a, b\n//: step end\n"
                       "//: step add(a, sum) over 64\n"
                       "kernel void stir(global const uint *from, global uint *to, uint number) {\n"
                       "    const uint i = get_global_id(0);\n"
                       "    if (i < 64)\n"
                       "        to[i] = from[(i + 1) % 64] * 3 + number + i;\n}\n"
                       "kernel void add(global const uint *from, global uint *sum) {\n"
                       "    if (get_global_id(0) < 64)\n"
                       "        atomic_add(sum, from[get_global_id(0)]);\n}\n");
    EACH_COMPILER (id) {
        process_free(kernelscope("", "s.cl --headless -d %s -n 2000 --csv a.csv", *id));
        g_autofree char *table = file_text("a.csv");
        g_auto(GStrv) rows = g_strsplit(table, "\n", 0);
        uint32_t cells[64] = {0};
        for (uint32_t step = 0; step < 2000; step++) {
            uint32_t sum = 0;
            for (uint32_t pass = 0; pass <= step % 3; pass++) {
                const uint32_t first = cells[0];
                sum = 0;
                for (uint32_t i = 0; i < 64; i++)
                    sum += cells[i] = (i < 63 ? cells[i + 1] : first) * 3 + step + i;
            }
            g_autofree char *expected = g_strdup_printf("%u,%u", step + 1, sum);
            assert_string_equal(rows[step + 1], expected);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(commands_land_on_their_step),
        TEST(a_tour_lands_on_its_steps_and_seconds),
        TEST(a_blow_up_ends_the_run_at_its_step),
        TEST(a_sketch_keeps_its_swaps_loops_and_results),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
