// The built-in sims under --compare and --check, with edited kernels, and with buffers from files.
#include <string.h>

#include "../long_cases.h"
#include "results.h"
#include "sketches.h"

// Small, but with a last group that is not full.
static const char *small_scene(const char *sim) {
    static const char *const scenes[][2] = {
        {"ising", SMALL},
        {"nbody", "-s bodies=300 -s trails=50"},
        {"tracker", "-s particles=100"},
        {"pi", "-s samples=1001"},
        {"splutter", "-s increments=1001"},
        {"segments", "-s count=300 -s distance=0.02"},
        {"matmul", "-s m=70 -s n=131 -s k=37"},
        {"knn", "-s unlabelled=300"},
        {"waifu2x", "-s scale=1 -s tile=8"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(scenes); i++)
        if (g_str_equal(sim, scenes[i][0]))
            return scenes[i][1];
    return "";
}

static bool is_gpu(const char *id) {
    g_autoptr(Process) listed = kernelscope("", "devices --json");
    const json_t *devices = json_at(listed, "devices");
    for (size_t i = 0; i < json_array_size(devices); i++)
        if (g_str_equal(json_string_value(json_object_get(json_array_get(devices, i), "id")), id))
            return json_is_true(json_object_get(json_array_get(devices, i), "gpu"));
    return false;
}

// A rung that a device cannot run falls back, so every one may be asked for everywhere. PoCL takes
// minutes to build them all twice, so it is checked only on request.
static void assert_passes(const char *sim) {
    g_autoptr(Process) described = kernelscope("", "list %s --json", sim);
    const json_t *rungs = json_at(described, "kernels");
    const char *const *devices = all_devices();
    for (const char *const *id = devices; *id; id++) {
        const bool checks = !id[1] || is_gpu(*id) || g_getenv("KERNELSCOPE_TEST_SLOW");
        g_autoptr(GString) tour = g_string_new(NULL);
        size_t steps = 0;
        for (size_t i = 0; i < json_array_size(rungs); i++) {
            g_string_append_printf(
                tour, " --at '%zu:kernel %s'", steps,
                json_string_value(json_object_get(json_array_get(rungs, i), "name")));
            g_string_append_printf(tour, " --at '%zu:compare %s'", steps++, *id);
            for (const char *const *other = id + 1; *other; other++)
                g_string_append_printf(tour, " --at '%zu:compare %s'", steps++, *other);
        }
        process_free(kernelscope("", "%s %s --headless -d %s -s kernel=plain -n %zu %s %s", sim,
                                 small_scene(sim), *id, steps, checks ? "--check" : "", tour->str));
    }
}

static void every_sim_passes_on_every_pair_of_devices(G_GNUC_UNUSED void **state) {
    SKIP_UNLESS_EVERY_RUNG_IS_WANTED;
    g_autoptr(Process) listed = kernelscope("", "list --json");
    const json_t *sims = json_at(listed, "sims");
    for (size_t i = 0; i < json_array_size(sims); i++)
        assert_passes(json_string_value(json_object_get(json_array_get(sims, i), "name")));
}

// A CPU loses an update only while two of its cores run at once, so there the race may not show.
static void the_sim_that_races_on_purpose_is_caught(G_GNUC_UNUSED void **state) {
    static const char *const tools[][2] = {{"--check", "has a race"},
                                           {"--compare cpu", "differs: counts["}};
    for (const char *const *id = all_devices(); *id; id++) {
        for (size_t i = 0; i < G_N_ELEMENTS(tools); i++) {
            g_autoptr(Process) run =
                kernelscope_try("", "splutter -p racy --headless -n 10 -d %s %s", *id, tools[i][0]);
            if (run->status == DONE && !is_gpu(*id) &&
                (i > 0 || count_devices("", "id", "simt") == 0)) {
                print_message("%s did not let it show.\n", *id);
                continue;
            }
            assert_status(run, FOUND);
            assert_contains(run->err, "kernel splutter_racy");
            assert_contains(run->err, tools[i][1]);
        }
    }
}

static void rungs_are_compared_within_the_sims_tolerance(G_GNUC_UNUSED void **state) {
    const char *pair =
        "nbody -s bodies=3000 --headless -n 2 -d cpu -s kernel=several --compare cpu/plain";
    process_free(kernelscope("", "%s", pair));
    g_autoptr(Process) strict = kernelscope_try("", "%s --tolerance 0", pair);
    assert_status(strict, FOUND);
    assert_one_message(strict, "in step 1, |on cpu/several and |on cpu/plain");
    assert_null(strstr(strict->err, "kernel "));
}

static void both_sides_take_a_rung_that_both_can_run(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    g_autoptr(Process) run =
        kernelscope("", "histogram --headless -n 1 -s kernel=tuned --compare cpu --json");
    assert_string_not_equal(text_at(run, "device"), "cpu");
    assert_string_equal(text_at(run, "params.kernel"), "strips");
}

static void pairs_that_cannot_agree_are_refused(G_GNUC_UNUSED void **state) {
    static const Mistake mistakes[] = {
        {"-d cpu --compare cpu/plain", "'packed' and 'plain'|different random numbers"},
        {"nbody --compare cpu/tiles", "cpu cannot run the kernel 'tiles'"},
        {"pi -d cpu -s generator=cong --compare cpu/batches",
         "'batches' is not for these settings"},
        {"--compare cpu/fast", "'fast'|plain, blocks, packed"},
        {"--compare gpu", "unknown device 'gpu'"},
        {"--at '1:compare gpu'", "unknown device 'gpu'"},
        {"--at '1:inspect spin'", "'spin'|spins, odds"},
        {"--at 1:launch", "without a window"},
        {"--tolerance -1", "--tolerance"},
    };
    assert_refused("", mistakes, G_N_ELEMENTS(mistakes));
    g_autoptr(Process) run = kernelscope_try(
        "", SMALL " --headless -d cpu -n 5 --compare cpu/packed --at '2:kernel plain'");
    assert_status(run, FAILED);
    assert_one_message(run, "comparison with cpu has ended|different random numbers");
}

static void edit_never_overwrites(G_GNUC_UNUSED void **state) {
    process_free(kernelscope("", "edit ising 'my kernels'"));
    file_replace("my kernels/ising/plain.cl", "sweep_plain", "mine");
    assert_int_equal(remove("my kernels/random.h"), 0);
    g_autoptr(Process) again = kernelscope("", "edit ising 'my kernels' --json");
    assert_int_equal(json_array_size(json_at(again, "written")), 1);
    assert_string_equal(text_at(again, "written.0"), "my kernels/random.h");
    assert_string_equal(text_at(again, "kept.0"), "my kernels/ising/plain.cl");
    g_autofree char *kept = file_text("my kernels/ising/plain.cl");
    assert_contains(kept, "void mine(");
    static const Mistake mistakes[] = {
        {"nbody --kernels absent", "none of the kernel files"},
        {"--kernels 'my kernels/ising'", "such as ising/lattice.cl"},
        {"--kernels 'my kernels' -d cpu", "cpu cannot run edited kernels"},
    };
    assert_refused("", mistakes, G_N_ELEMENTS(mistakes));
}

// One velocity is spoiled by the first of four launches, and from there a position.
static void an_edit_is_held_against_the_original(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    process_free(kernelscope("", "edit nbody k"));
    file_replace("k/nbody/motion.cl", "kernel void kick(", "kernel void unused(");
    file_replace("k/nbody/motion.cl", "kernel void drift(",
                 "kernel void kick(global Wide *velocity, global const Wide *field, uint bodies, "
                 "Factor time) {\n"
                 "    const uint i = get_global_id(0);\n"
                 "    if (i < 3 * bodies)\n"
                 "        velocity[i] = widen(narrow(velocity[i]) + (i == 22 ? 0.5F : 0) +\n"
                 "            narrow(field[i / 3 * 4 + i % 3]) * narrow(*(Wide *)&time));\n"
                 "}\nkernel void drift(");
    EACH_COMPILER (id) {
        g_autoptr(Process) run =
            kernelscope_try("",
                            "nbody -s bodies=300 -s kernel=plain --headless -n 5 --kernels k "
                            "-d %s --compare cpu --json",
                            *id);
        assert_status(run, FOUND);
        assert_one_message(
            run, "in step 1, kernel kick (|position[7, 1] is |on cpu; 1 of 900 values differs");
        assert_names_place(run->err, "k/nbody/motion.cl", "void kick");
        assert_int_equal(number_at(run, "step"), 1);
    }
}

static void a_broken_edit_names_the_users_line(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    static const struct {
        const char *old, *with, *at, *message;
    } edits[] = {
        {"lattice.size;", "lattice.extent;", "lattice.extent", "extent"},
        {"uint colour,", "uint colour, uint more,", "void sweep_plain",
         "takes 6 arguments, but its launch gives 5"},
        {"uint colour,", "float colour,", "void sweep_plain",
         "'float colour', but its launch gives uint"},
        {"Lattice lattice, uint colour", "Tally lattice, uint colour", "void sweep_plain",
         "gives Lattice"},
    };
    process_free(kernelscope("", "edit ising k"));
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        file_replace("k/ising/plain.cl", edits[i].old, edits[i].with);
        g_autoptr(Process) run = kernelscope_try("", SMALL " --headless --kernels k");
        assert_status(run, REFUSED);
        assert_contains(run->err, edits[i].message);
        assert_names_place(run->err, "k/ising/plain.cl", edits[i].at);
        file_replace("k/ising/plain.cl", edits[i].with, edits[i].old);
    }
}

static void every_buffer_dumps_and_all_state_loads_back(G_GNUC_UNUSED void **state) {
    g_autoptr(Process) listed = kernelscope("", "list --json");
    const json_t *sims = json_at(listed, "sims");
    for (size_t i = 0; i < json_array_size(sims); i++) {
        const char *sim = json_string_value(json_object_get(json_array_get(sims, i), "name"));
        g_autoptr(Process) described = kernelscope("", "list %s --json", sim);
        const json_t *buffers = json_at(described, "buffers");
        g_autoptr(GString) dumps = g_string_new(NULL);
        g_autoptr(GString) loads = g_string_new(NULL);
        for (size_t j = 0; j < json_array_size(buffers); j++) {
            const char *name =
                json_string_value(json_object_get(json_array_get(buffers, j), "name"));
            g_string_append_printf(dumps, " --dump %s=%s.npy", name, name);
            if (g_str_equal(json_string_value(json_object_get(json_array_get(buffers, j), "role")),
                            "state"))
                g_string_append_printf(loads, " --load %s=%s.npy --expect %s=%s.npy", name, name,
                                       name, name);
        }
        assert_true(loads->len > 0);
        const int steps = g_str_equal(sim, "histogram") ? 0 : 3; // Its start counts a frame again.
        process_free(kernelscope("", "%s %s --headless -d cpu -n %d %s", sim, small_scene(sim),
                                 steps, dumps->str));
        if (g_str_equal(sim, "snake")) // Its polygon comes with the count of its nodes.
            g_string_append(loads, " --load progress=progress.npy");
        if (g_str_equal(sim, "knn") || g_str_equal(sim, "waifu2x")) // No array tells their sizes.
            g_string_append_printf(loads, " %s", small_scene(sim));
        process_free(
            kernelscope("", "%s --headless -d cpu -n 0 --tolerance 0 %s", sim, loads->str));
    }
}

static void loaded_data_is_what_the_sim_runs_on(G_GNUC_UNUSED void **state) {
    file_write("at.csv", "x,y,z\n-1,0,0\n1,0,0\n");
    file_write("mass.csv", "3\n5\n");
    g_autoptr(Process) bodies =
        kernelscope("", "nbody --headless -n 0 -s shape=ball -s softening=0 --json "
                        "--load position=at.csv --load mass=mass.csv");
    assert_int_equal(number_at(bodies, "params.bodies"), 2);
    assert_float_equal(number_at(bodies, "observables.potential"), -7.5, 1e-5);

    g_autoptr(GString) square = g_string_new(NULL);
    for (int i = 0; i < 36 * 36; i++)
        g_string_append_printf(square, "%d%c", i % 36 / 12 == 1 && i / 36 / 12 == 1 ? 900 : 10,
                               (i + 1) % 36 ? '\t' : '\n');
    file_write("square.tsv", square->str);
    g_autoptr(Process) snake = kernelscope("", "snake --headless --load greys=square.tsv --json");
    assert_int_equal(number_at(snake, "observables.area"), 144);

    static const Mistake mistakes[] = {
        {"nbody --load field=at.csv", "'field' is not state"},
        {"--load spins=at.csv", "at.csv|[0, 0] is -1"},
        {"nbody --load looks=at.csv", "(2, 3)|'looks'"},
        {"nbody --expect mass=at.csv", "(2, 3)|'mass'"},
    };
    assert_refused("", mistakes, G_N_ELEMENTS(mistakes));
}

static void expect_has_a_tolerance_and_never_passes_nan(G_GNUC_UNUSED void **state) {
    file_write("mass.csv", "3\n5\n");
    file_write("near.csv", "3\n5.01\n");
    file_write("nan.csv", "nan\n5\n");
    const char *scene = "nbody --headless -n 0 -s shape=ball --load mass=mass.csv";
    process_free(kernelscope("", "%s --expect mass=near.csv --tolerance 0.003", scene));
    g_autoptr(Process) near =
        kernelscope_try("", "%s --expect mass=near.csv --tolerance 0.001", scene);
    assert_status(near, FOUND);
    assert_one_message(near, "mass[1] is 5 on |5.01 in 'near.csv'");
    g_autoptr(Process) nan =
        kernelscope_try("", "%s --expect mass=nan.csv --tolerance 1e30", scene);
    assert_status(nan, FOUND);
    assert_one_message(nan, "mass[0]|NaN");
}

// The two share the potential out among the bodies in different ways.
static void partial_sums_are_compared_by_their_totals(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    EACH_COMPILER (id)
        process_free(kernelscope(
            "", "nbody -d %s -s bodies=700 -s kernel=pairs --compare cpu/plain --headless -n 2",
            *id));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_sim_passes_on_every_pair_of_devices),
        TEST(the_sim_that_races_on_purpose_is_caught),
        TEST(rungs_are_compared_within_the_sims_tolerance),
        TEST(both_sides_take_a_rung_that_both_can_run),
        TEST(pairs_that_cannot_agree_are_refused),
        TEST(edit_never_overwrites),
        TEST(an_edit_is_held_against_the_original),
        TEST(a_broken_edit_names_the_users_line),
        TEST(every_buffer_dumps_and_all_state_loads_back),
        TEST(loaded_data_is_what_the_sim_runs_on),
        TEST(expect_has_a_tolerance_and_never_passes_nan),
        TEST(partial_sums_are_compared_by_their_totals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
