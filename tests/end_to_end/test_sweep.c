// `sweep`: its numbers, its files, its mistakes, and Ctrl-C.
#include <math.h>
#include <signal.h>
#include <string.h>

#include "results.h"
#include "sketches.h"

static unsigned count_rows(const char *table) {
    unsigned lines = 0;
    for (const char *at = table; *at; at++)
        lines += *at == '\n';
    return lines - 1;
}

// Rows count from 0 below the header. An empty cell is NaN.
static double cell_of(const char *table, unsigned row, const char *column) {
    g_auto(GStrv) lines = g_strsplit(table, "\n", 0);
    g_auto(GStrv) names = g_strsplit(lines[0], ",", 0);
    g_auto(GStrv) cells = g_strsplit(lines[row + 1], ",", 0);
    assert_int_equal(g_strv_length(cells), g_strv_length(names));
    unsigned found = 0;
    double value = NAN;
    for (unsigned i = 0; names[i]; i++) {
        found += g_str_equal(names[i], column);
        if (g_str_equal(names[i], column) && *cells[i])
            value = g_ascii_strtod(cells[i], NULL);
    }
    assert_int_equal(found, 1);
    return value;
}

static void assert_agrees(const char *table, unsigned row, const char *column, double exact,
                          double max_error) {
    g_autofree char *name = g_strconcat(column, "_stderr", NULL);
    const double error = cell_of(table, row, name);
    assert_true(error > 0 && error < max_error);
    if (!(fabs(cell_of(table, row, column) - exact) < 4 * error))
        fail_msg("%s is %g, and not within 4 x %g of %g", column, cell_of(table, row, column),
                 error, exact);
}

static void ising_follows_onsager_with_no_further_option(G_GNUC_UNUSED void **state) {
    file_write("ising-temperature-1.png", "an earlier figure");
    g_autoptr(Process) run = kernelscope("", "sweep ising --over temperature=2:3:1");
    assert_one_message(run, "ising-temperature-2.png");
    assert_int_equal(count_rows(run->out), 2);
    assert_agrees(run->out, 0, "energy", -1.7455645753, 1e-3);
    assert_agrees(run->out, 0, "abs_magnetization", 0.9113193779, 1e-3);
    assert_agrees(run->out, 0, "specific_heat", 0.72487145, 0.05);
    assert_agrees(run->out, 1, "energy", -0.8173095925, 1e-3);
    assert_agrees(run->out, 1, "specific_heat", 0.40137958, 0.03);
    g_autofree Picture *figure = picture_read("ising-temperature-2.png");
    unsigned dots[2] = {0};
    unsigned theory[2] = {0};
    for (int i = 0; i < figure->width * figure->height; i++) {
        const int half = 2 * (i % figure->width) / figure->width;
        dots[half] += figure->pixels[i] == 0xD55E00;
        theory[half] += figure->pixels[i] == 0x464E64;
    }
    assert_true(MIN(dots[0], dots[1]) > 100 && MIN(theory[0], theory[1]) > 1000);
}

// The same steps, as ordinary runs log them.
static void
a_row_is_the_mean_over_steps_after_the_warm_up_and_over_seeds(G_GNUC_UNUSED void **state) {
    const char *scene = "ising -d cpu " SMALL " -s start=random";
    g_autoptr(Process) swept =
        kernelscope("",
                    "sweep %s --over temperature=1,3 --over rule=metropolis,heat-bath --warmup 5 "
                    "-n 20 --repeats 2 --seed 7 --csv - -o spins.npy",
                    scene);
    assert_true(g_str_has_prefix(swept->out, "temperature,rule,energy,energy_stderr,"));
    assert_int_equal(count_rows(swept->out), 4);
    double sum = 0;
    for (int seed = 8; seed >= 7; seed--) {
        g_autoptr(Process) run = kernelscope(
            "", "%s -s temperature=3 --seed %d --headless -n 25 --csv - -o last.npy", scene, seed);
        for (unsigned row = 5; row < 25; row++)
            sum += cell_of(run->out, row, "energy") / 40;
    }
    assert_true(fabs(cell_of(swept->out, 2, "energy") - sum) < 1e-12);
    assert_true(isnan(cell_of(swept->out, 2, "specific_heat")));
    assert_int_equal(cell_of(swept->out, 2, "steps"), 40);
    assert_true(fabs(cell_of(swept->out, 2, "rate") * cell_of(swept->out, 2, "wall_ms_median") /
                         (SIDE * SIDE * 1e-6) -
                     1) < 1e-4);
    assert_true(cell_of(swept->out, 2, "kernel_ms_mean") > 0 &&
                cell_of(swept->out, 2, "transfer_ms_spread") >= 0);
    g_autofree char *lattice = lattice_read("last.npy");
    assert_lattice("spins-3-metropolis.npy", lattice);
}

static void totals_are_not_averaged_and_names_do_not_clash(G_GNUC_UNUSED void **state) {
    g_autoptr(Process) run =
        kernelscope("", "sweep pi -d cpu --over samples=1000,4000 -n 400 --csv -");
    assert_int_equal(cell_of(run->out, 1, "samples"), 4000);
    assert_int_equal(cell_of(run->out, 1, "observed_samples"), 400 * 4000);
    assert_true(isnan(cell_of(run->out, 1, "hits_stderr")));
    assert_true(fabs(cell_of(run->out, 1, "estimate") - cell_of(run->out, 1, "hits") / 400000) <
                1e-12);
    assert_true(fabs(cell_of(run->out, 1, "estimate_stderr") / cell_of(run->out, 1, "error_bar") -
                     1) < 0.25);
    assert_string_equal(run->err, "");
}

static void groups_get_amdahls_law_in_any_format(G_GNUC_UNUSED void **state) {
    static const char *const formats[][2] = {
        {"a.SVG", "<svg"}, {"a.pdf", "%PDF"}, {"a.png", "PNG"}};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autoptr(Process) run =
            kernelscope("",
                        "sweep pi -d cpu -s samples=5000 -n 3 --over type=int32,fp32 "
                        "--over groups=1:4:x4 --json --log --y rate,error --plot %s",
                        formats[i][0]);
        assert_int_equal(json_array_size(json_at(run, "results")), 4);
        assert_int_equal(number_at(run, "results.3.params.groups"), 4);
        assert_true(number_at(run, "results.3.observables.hits") ==
                    number_at(run, "results.2.observables.hits"));
        assert_string_equal(text_at(run, "amdahl.1.curve"), "type=fp32");
        const double ratio =
            number_at(run, "results.3.wall_ms.median") / number_at(run, "results.2.wall_ms.median");
        assert_true(fabs(number_at(run, "amdahl.1.serial_fraction") -
                         CLAMP((4 * ratio - 1) / 3, 0, 1)) < 1e-9);
        assert_contains(run->err, "Amdahl's law for type=int32");
        g_autofree char *figure = file_text(formats[i][0]);
        assert_contains(figure, formats[i][1]);
    }
}

static void what_a_device_cannot_run_is_left_out(G_GNUC_UNUSED void **state) {
    g_autoptr(Process) rungs = kernelscope(
        "",
        "sweep splutter -s increments=99 --over kernel --over device=cpu --json --plot bars.png");
    assert_one_message(rungs, "left out kernel=local device=cpu: cpu cannot run");
    assert_int_equal(json_array_size(json_at(rungs, "results")), 1);
    g_autoptr(Process) all =
        kernelscope("", "sweep splutter -s increments=99 --over device --csv -");
    assert_int_equal(count_rows(all->out), g_strv_length((char **)all_devices()));
    g_autoptr(Process) unfit =
        kernelscope("", "sweep pi -d cpu -s generator=cong -s samples=9 --over kernel --csv -");
    assert_one_message(unfit, "left out kernel=batches|Philox");
    file_write("old.csv", "old");
    g_autoptr(Process) none =
        kernelscope_try("", "sweep pi -d cpu --over group_size=2048 --csv old.csv");
    assert_status(none, REFUSED);
    assert_one_message(none, "at most 1024");
    g_autofree char *old = file_text("old.csv");
    assert_string_equal(old, "old");
}

static void every_sim_and_a_sketch_can_be_swept(G_GNUC_UNUSED void **state) {
    g_autoptr(Process) listed = kernelscope("", "list --json");
    const json_t *sims = json_at(listed, "sims");
    for (size_t i = 0; i < json_array_size(sims); i++) {
        g_autoptr(Process) run =
            kernelscope("", "sweep %s --over device=cpu --warmup 0 -n 1 --json --plot one.svg",
                        json_string_value(json_object_get(json_array_get(sims, i), "name")));
        assert_true(number_at(run, "results.0.rate") > 0);
    }
    if (!compilers()[0])
        return;
    file_write("own.cl", "//: param a = 1\n//: result int twice\n//: step run\n"
                         "kernel void run(global int *twice, int a) { *twice = 2 * a; }\n");
    g_autoptr(Process) own = kernelscope("", "sweep own.cl --over a=-1:1");
    assert_true(cell_of(own->out, 0, "twice") == -2);
    assert_true(g_file_test("own-a-1.png", G_FILE_TEST_EXISTS));
}

static void a_crash_keeps_the_finished_rows(G_GNUC_UNUSED void **state) {
    SKIP_UNLESS(device_to_hang(), "PoCL");
    file_write("own.cl",
               "//: param a = 1\n//: result int one\n//: step run\n"
               "kernel void run(global int *one, int a) { one[(long)(a == 3) << 44] = 1; }\n");
    g_autoptr(Process) run =
        kernelscope_try("", "sweep own.cl -d %s --over a=1:4 --csv rows.csv", device_to_hang());
    assert_status(run, FAILED);
    assert_contains(run->err, "stopped at a=3: kernel run");
    g_autofree char *table = file_text("rows.csv");
    assert_int_equal(count_rows(table), 2);
}

static void a_preset_changes_only_what_it_names(G_GNUC_UNUSED void **state) {
    g_autoptr(Process) run =
        kernelscope("", "sweep ising -d cpu -p quench --over field=0 --warmup 0 -n 1 --json");
    assert_int_equal(number_at(run, "results.0.params.size"), 512);
    assert_string_equal(text_at(run, "results.0.params.start"), "up");
}

// The third point would take hours.
static void an_interrupt_keeps_the_finished_rows(G_GNUC_UNUSED void **state) {
    g_autoptr(Process) run =
        kernelscope_start("", "sweep pi -d cpu --over samples=10,20,1e12 --over group_size=64,9999 "
                              "--csv rows.csv --plot part.svg");
    for (const gint64 deadline = generous_deadline(); process_count_messages(run, "left out") < 2;)
        assert_true(keep_waiting(deadline));
    kill(run->pid, SIGINT);
    assert_status(process_wait(run), DONE);
    assert_contains(run->err, "interrupted after 2 of 6 points");
    g_autofree char *table = file_text("rows.csv");
    assert_int_equal(count_rows(table), 2);
    assert_true(g_file_test("part.svg", G_FILE_TEST_EXISTS));
}

static void mistakes_are_refused_before_any_work(G_GNUC_UNUSED void **state) {
    static const Mistake mistakes[] = {
        {"", "name a sim"},
        {"ising", "needs --over"},
        {"ising temperature=1:2:1", "after --over"},
        {"ising --over heat=1,2", "'heat'|temperature"},
        {"ising --over temperature", "give the values"},
        {"ising --over temperature=", "no values"},
        {"ising --over temperature=1:2", "FROM:TO:STEP"},
        {"ising --over temperature=1.5:0.1:3.5", "the order is"},
        {"pi --over type -o a.png", "no output file"},
        {"ising --over temperature=1:2:0", "cannot be 0"},
        {"ising --over temperature=0:2:x2", "positive ends"},
        {"ising --over temperature=1:2:1e-9", "10000 points"},
        {"ising --over temperature=1:2:0.001 --over field=0:1:0.01", "101101 points"},
        {"ising --over temperature=1,200", "from 0 to 100"},
        {"ising --over size=4:8:1", "even"},
        {"ising --over speed=1,2", "cannot be swept"},
        {"ising --over device=abacus", "abacus"},
        {"ising --over rule --over rule", "given twice"},
        {"ising --over rule -s Rule=heat-bath", "given twice"},
        {"ising --over rule --over start --over view", "once or twice"},
        {"ising --over rule -n 0", "at least 1"},
        {"ising --over rule --y heat", "'heat'|energy"},
        {"ising --over rule --plot a.jpg", ".png, .svg, .pdf"},
        {"ising --over rule --plot no/a.png", "no/a.png"},
        {"ising --over rule --csv a.svg --plot a.svg", "two outputs"},
        {"ising --over rule --csv - --json", "standard output"},
        {"ising --over rule -o a.txt", ".png, .npy"},
        {"ising --over rule --check", "does not take --check"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        g_autoptr(Process) run = kernelscope_try("", "sweep %s", mistakes[i].arguments);
        assert_status(run, REFUSED);
        assert_one_message(run, mistakes[i].message);
    }
    assert_refused("", &(Mistake){"ising --over rule", "kernelscope sweep"}, 1);
}

// A small lattice at the critical point, where the correlation time is some tens of sweeps.
static void errors_match_the_scatter_over_seeds(G_GNUC_UNUSED void **state) {
    enum { SEEDS = 24 };
    static const char *const columns[] = {"energy", "abs_magnetization", "specific_heat"};
    double sums[3] = {0};
    double squares[3] = {0};
    double errors[3] = {0};
    for (int seed = 1; seed <= SEEDS; seed++) {
        g_autoptr(Process) run = kernelscope(
            "", "sweep ising -d cpu -s size=48 --over temperature=2.27 --seed %d --csv -", seed);
        assert_true(cell_of(run->out, 0, "steps") >=
                    200 * cell_of(run->out, 0, "correlation_time"));
        assert_true(cell_of(run->out, 0, "steps") > 4000);
        for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
            g_autofree char *error = g_strconcat(columns[i], "_stderr", NULL);
            sums[i] += cell_of(run->out, 0, columns[i]);
            squares[i] += pow(cell_of(run->out, 0, columns[i]), 2);
            errors[i] += cell_of(run->out, 0, error) / SEEDS;
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        const double scatter = sqrt((squares[i] - sums[i] * sums[i] / SEEDS) / (SEEDS - 1));
        if (!(scatter < 1.5 * errors[i] && scatter > errors[i] / 2))
            fail_msg("%s scatters by %g, and its error is %g", columns[i], scatter, errors[i]);
    }
}

static void a_run_that_is_too_short_has_no_error_and_says_why(G_GNUC_UNUSED void **state) {
    g_autoptr(Process) run =
        kernelscope("", "sweep ising -d cpu --over temperature=2.27,3 --steps 4000 --json");
    assert_one_message(run, "temperature=2.27: no errors|4,000 steps|correlation time");
    assert_int_equal(number_at(run, "results.0.steps"), 4000);
    assert_true(number_at(run, "results.0.observables.energy") < -1.3);
    assert_true(json_is_null(json_at(run, "results.0.stderr.energy")));
    assert_true(json_is_null(json_at(run, "results.0.observables.specific_heat")));
    assert_contains(text_at(run, "results.0.why_no_error"), "correlation time");
    assert_true(number_at(run, "results.1.stderr.energy") > 0);
    assert_true(json_is_null(json_at(run, "results.1.why_no_error")));
}

// The first forgets in 20 steps. The second is a random walk, which never does.
static void a_sketch_runs_on_if_it_has_an_equilibrium(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    file_write(
        "walk.cl",
        "//: param kept = 0.5, 0 to 1\n//: buffer float x[1]\n//: result float value\n"
        "//: step walk\n#include \"random.h\"\n"
        "kernel void walk(global float *x, global float *value, float kept, KsRandom key) {\n"
        "    *value = *x = kept * *x + random_block(key, 0, 0).word[0] * 0x1p-32f;\n}\n");
    g_autoptr(Process) run =
        kernelscope("", "sweep walk.cl --over kept=0.95,1 --warmup 200 --json");
    assert_true(fabs(number_at(run, "results.0.observables.value") - 10) <
                4 * number_at(run, "results.0.stderr.value"));
    assert_int_equal(number_at(run, "results.1.steps"), 100);
    assert_float_equal(number_at(run, "results.1.observables.value"), 125, 15);
    assert_one_message(run, "kept=1: no errors|no equilibrium");
    g_autoptr(Process) repeated =
        kernelscope("", "sweep walk.cl --over kept=1 --repeats 3 -n 100 --json");
    assert_true(number_at(repeated, "results.0.stderr.value") > 0);
}

// A sweep of the rate measures one point at a time.
static void points_side_by_side_give_the_same_rows(G_GNUC_UNUSED void **state) {
    const char *sweep = "sweep ising --over temperature=1.5:3.5:0.25 --over size=8,16 --warmup 50 "
                        "--steps 400 --repeats 2 --json";
    g_autoptr(Process) together = kernelscope("", "%s", sweep);
    g_autoptr(Process) in_turn = kernelscope("", "%s --y energy --y rate", sweep);
    assert_int_equal(number_at(in_turn, "side_by_side"), 1);
    if (g_get_num_processors() > 1 &&
        !g_str_has_prefix(text_at(together, "results.0.device"), "opencl"))
        assert_true(number_at(together, "side_by_side") > 1);
    assert_int_equal(json_array_size(json_at(together, "results")), 18);
    static const char *const fields[] = {"params", "observables", "stderr", "steps"};
    for (size_t i = 0; i < 18 * G_N_ELEMENTS(fields); i++) {
        g_autofree char *path = g_strdup_printf("results.%zu.%s", i / G_N_ELEMENTS(fields),
                                                fields[i % G_N_ELEMENTS(fields)]);
        assert_true(json_equal(json_at(together, path), json_at(in_turn, path)));
    }
    g_autoptr(Process) timed =
        kernelscope("", "sweep splutter --over cells=8,16 -s increments=100 -n 5 --json");
    assert_int_equal(number_at(timed, "side_by_side"), 1); // One of its observables is a rate.
}

static void binders_cumulant_crosses_at_the_critical_point(G_GNUC_UNUSED void **state) {
    g_autoptr(Process) run = kernelscope(
        "", "sweep ising -d cpu -s rule=swendsen-wang --over temperature=2.15,2.25,2.35 "
            "--over size=8,16 --warmup 100 --steps 20000 --json");
    assert_int_equal(json_array_size(json_at(run, "crossings")), 1);
    assert_string_equal(text_at(run, "crossings.0.observable"), "binder_cumulant");
    assert_string_equal(text_at(run, "crossings.0.curves.1"), "size=16");
    assert_true(fabs(number_at(run, "crossings.0.at") - 2.269) < 0.05);
    assert_true(number_at(run, "crossings.0.stderr") < 0.03);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(binders_cumulant_crosses_at_the_critical_point),
        TEST(ising_follows_onsager_with_no_further_option),
        TEST(a_row_is_the_mean_over_steps_after_the_warm_up_and_over_seeds),
        TEST(points_side_by_side_give_the_same_rows),
        TEST(totals_are_not_averaged_and_names_do_not_clash),
        TEST(groups_get_amdahls_law_in_any_format),
        TEST(what_a_device_cannot_run_is_left_out),
        TEST(every_sim_and_a_sketch_can_be_swept),
        TEST(a_crash_keeps_the_finished_rows),
        TEST(a_preset_changes_only_what_it_names),
        TEST(an_interrupt_keeps_the_finished_rows),
        TEST(mistakes_are_refused_before_any_work),
        TEST(errors_match_the_scatter_over_seeds),
        TEST(a_run_that_is_too_short_has_no_error_and_says_why),
        TEST(a_sketch_runs_on_if_it_has_an_equilibrium),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
