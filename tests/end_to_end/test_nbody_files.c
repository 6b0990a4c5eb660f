// Bodies into and out of the N-body sim: CSV, Tipsy and checkpoints.
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "bodies.h"

// The usual dt and softening go by the file, so runs from different files have to name them.
#define STEADY "--headless -s dt=0.001 -s softening=0.05"
// Reading is the same for every device, and this one starts soonest.
#define READ_ONLY "--headless -d cpu -n 0"

enum { PAST_A_TILE = 1100 };
static const char *const precisions[] = {"fp32", "fp64"};

static void csv_comes_back_bit_for_bit(G_GNUC_UNUSED void **state) {
    static const double awkward[COLUMNS] = {0, -0.0, 1e-300, 1 + DBL_EPSILON, 5e-324, -1e-45, 0.1};
    g_autofree Bodies *bodies = bodies_scattered(PAST_A_TILE);
    memcpy(bodies->rows[PAST_A_TILE - 1], awkward, sizeof awkward);
    bodies_write(bodies, "in.csv");
    for (size_t i = 0; i < G_N_ELEMENTS(precisions); i++) {
        g_autoptr(Process) run = kernelscope(
            "", "nbody in.csv --headless -n 0 -s precision=%s -o out.csv --json", precisions[i]);
        assert_bodies("out.csv", bodies, 0);
        assert_int_equal(number_at(run, "params.bodies"), PAST_A_TILE);
        assert_string_equal(text_at(run, "params.shape"), "file");
        assert_string_equal(text_at(run, "params.precision"), precisions[i]);
    }
}

// In so short a time each body keeps to its own straight line, and gravity hardly shows.
static void assert_each_coasted(const Bodies *before, const Bodies *after, double time) {
    assert_int_equal(after->count, before->count);
    for (size_t i = 0; i < before->count; i++) {
        const double *from = before->rows[i];
        assert_true(after->rows[i][MASS] == from[MASS]);
        for (int axis = 0; axis < 3; axis++)
            assert_true(fabs(after->rows[i][X + axis] - from[X + axis] - time * from[VX + axis]) <
                        2 * time * time);
    }
}

static void a_run_goes_on_from_its_output_as_if_unbroken(G_GNUC_UNUSED void **state) {
    g_autofree Bodies *bodies = bodies_scattered(PAST_A_TILE);
    bodies_write(bodies, "in.csv");
    for (size_t i = 0; i < G_N_ELEMENTS(precisions); i++) {
        g_autofree char *steady = g_strconcat(STEADY " -s precision=", precisions[i], NULL);
        process_free(kernelscope("", "nbody in.csv %s -n 6 -o unbroken.csv", steady));
        g_autofree Bodies *unbroken = bodies_read("unbroken.csv");
        assert_each_coasted(bodies, unbroken, 0.006);

        process_free(kernelscope("", "nbody in.csv %s -n 3 -o half.csv", steady));
        process_free(kernelscope("", "nbody half.csv %s -n 3 -o half.csv", steady));
        assert_bodies("half.csv", unbroken, 0);
    }
}

#define ROWS "1.5,0.1,-0.25,0,0,0.375,0\n0.25,1.75,0.5,-3e-1,0,-0.5,0.125\n"

static void csv_gives_one_run_however_it_was_saved(G_GNUC_UNUSED void **state) {
    static const char *const forms[] = {
        ROWS,
        "\xef\xbb\xbf" HEADER ROWS,
        "Two stars, for Monday\n\n" HEADER ROWS,
        HEADER "\n1.5,0.1,-0.25,0,0,0.375,0\n,,,,,,\n0.25,1.75,0.5,-0.3,0,-0.5,0.125",
        "mass;x;y;z;vx;vy;vz\r\n1,5;0,1;-0,25;0;0;0,375;0\r\n0,25;1,75;0,5;-0,3;0;-0,5;0,125\r\n",
        "1.5\t0.1\t-0.25\t0\t0\t0.375\t0\n0.25\t1.75\t0.5\t-0.3\t0\t-0.5\t0.125\n",
        ("Name,VZ,Vy,vx,Z,Y,X,\"Mass\"\n\"Sirius, A\",0,0.375,0,0,-0.25,0.1,1.5\n"
         "B,0.125,-0.5,0,-0.3,0.5,1.75,0.25\n"),
    };
    static const char command[] = "nbody in.csv --headless -d cpu -n 5 --csv - -o out.csv";
    file_write("in.csv", HEADER ROWS);
    g_autoptr(Process) clean = kernelscope("", command);
    g_autofree Bodies *expected = bodies_read("out.csv");
    assert_int_equal(expected->count, 2);
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        file_write("in.csv", forms[i]);
        g_autoptr(Process) run = kernelscope("", command);
        assert_string_equal(run->out, clean->out);
        assert_string_equal(run->err, clean->err);
        assert_bodies("out.csv", expected, 0);
    }
}

enum { TIPSY_BODIES = 6, TIPSY_KINDS = 3 };

static Bodies *bodies_in_floats(void) {
    Bodies *bodies = bodies_scattered(TIPSY_BODIES);
    for (size_t i = 0; i < bodies->count; i++)
        for (int column = 0; column < COLUMNS; column++)
            bodies->rows[i][column] = (float)bodies->rows[i][column];
    return bodies;
}

// One body of gas, two of dark matter and three stars. `missing` bytes are left off the end.
static void tipsy_write(const Bodies *bodies, const char *path, int byte_order, gssize missing) {
    static const int record_floats[TIPSY_KINDS] = {12, 9, 11};
    const float other_field = 77;
    const uint32_t header[] = {0, 0, TIPSY_BODIES, 3, 1, 2, 3, 0}; // The time is a double.
    g_autoptr(GArray) words = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_vals(words, header, G_N_ELEMENTS(header));
    for (int kind = 0, body = 0; kind < TIPSY_KINDS; kind++) {
        for (int i = 0; i <= kind; i++, body++) {
            for (int field = 0; field < record_floats[kind]; field++) {
                const float value =
                    field < COLUMNS ? (float)bodies->rows[body][field] : other_field;
                g_array_append_vals(words, &value, 1);
            }
        }
    }
    for (unsigned i = 0; byte_order != G_BYTE_ORDER && i < words->len; i++)
        g_array_index(words, uint32_t, i) = GUINT32_SWAP_LE_BE(g_array_index(words, uint32_t, i));
    const gssize size = (gssize)(words->len * sizeof(uint32_t));
    assert_true(g_file_set_contents(path, words->data, size - missing, NULL));
}

static void a_file_is_known_by_its_content(G_GNUC_UNUSED void **state) {
    static const char *const names[] = {"galaxy.tipsy", "galaxy.csv", "run.00128", "dt=0.1"};
    g_autofree Bodies *bodies = bodies_in_floats();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        tipsy_write(bodies, names[i], i % 2 ? G_LITTLE_ENDIAN : G_BIG_ENDIAN, 0);
        process_free(kernelscope("", "nbody %s " READ_ONLY " -o out.csv", names[i]));
        assert_bodies("out.csv", bodies, 0);
    }
    bodies_write(bodies, "text.tipsy");
    process_free(kernelscope("", "nbody text.tipsy " READ_ONLY " -o out.csv"));
    assert_bodies("out.csv", bodies, 0);
}

static void assert_read_from_a_pipe(const char *path, const Bodies *expected) {
    g_autofree char *wrapper = g_strdup_printf("sh -c 'cat %s | \"$@\"' sh", path);
    process_free(kernelscope(wrapper, "nbody /dev/stdin " READ_ONLY " --at 0:restart -o out.csv"));
    assert_bodies("out.csv", expected, 0);
}

// A pipe can be read only once, and the CSV is more than one holds at a time.
static void input_may_come_from_a_pipe(G_GNUC_UNUSED void **state) {
    g_autofree Bodies *many = bodies_scattered(PAST_A_TILE);
    bodies_write(many, "in.csv");
    assert_read_from_a_pipe("in.csv", many);
    g_autofree Bodies *few = bodies_in_floats();
    tipsy_write(few, "in.tipsy", G_BIG_ENDIAN, 0);
    assert_read_from_a_pipe("in.tipsy", few);
}

static void bad_files_are_refused(G_GNUC_UNUSED void **state) {
    static const Mistake mistakes[] = {
        {"nbody absent.csv", "cannot read|'absent.csv'"},
        {"nbody folder", "cannot read|'folder'|directory"},
        {"nbody blank.csv", "'blank.csv'|empty"},
        {"nbody cut.csv", "'cut.csv'|line 4|4 cells"},
        {"nbody nan.csv", "'nan.csv'|line 5|column 3|'NaN'"},
        {"nbody minus.csv", "'minus.csv'|line 5|mass|-2|negative"},
        {"nbody flat.csv", "'flat.csv'|line 1|'z'"},
        {"nbody cut.tipsy", "'cut.tipsy'|6 bodies|truncated"},
        {"nbody nan.tipsy", "'nan.tipsy'|body 4|vy|nan"},
        {"nbody minus.tipsy", "'minus.tipsy'|body 2|mass|-2"},
    };
    assert_int_equal(mkdir("folder", 0700), 0);
    file_write("blank.csv", "");
    file_write("cut.csv", HEADER ROWS "1,2,3,4");
    file_write("nan.csv", HEADER ROWS "\n1,2,NaN,4,5,6,7\n");
    file_write("minus.csv", HEADER ROWS "\n-2,2,3,4,5,6,7\n");
    file_write("flat.csv", "mass,x,y,vx,vy\n1,2,3,4,5\n");
    g_autofree Bodies *bodies = bodies_in_floats();
    tipsy_write(bodies, "cut.tipsy", G_BIG_ENDIAN, 1);
    bodies->rows[3][VY] = NAN;
    tipsy_write(bodies, "nan.tipsy", G_BIG_ENDIAN, 0);
    bodies->rows[1][MASS] = -2;
    tipsy_write(bodies, "minus.tipsy", G_BIG_ENDIAN, 0);
    assert_refused("", mistakes, G_N_ELEMENTS(mistakes));
}

static void a_file_is_never_silently_left_out(G_GNUC_UNUSED void **state) {
    static const Mistake mistakes[] = {
        {"nbody --set shape=file", "shape=file|needs a file"},
        {"nbody in.csv --set shape=ball", "shape|'in.csv'|unused"},
        {"nbody in.csv more.csv", "'more.csv'|one file"},
        {"nbody in.csv dt=1", "'dt=1'|--set"},
        {"state.npz in.csv", "checkpoint|no input|'in.csv'"},
        {"ising in.csv", "ising|no input|'in.csv'"},
    };
    file_write("in.csv", HEADER ROWS);
    file_write("more.csv", HEADER ROWS);
    g_autoptr(Process) run = kernelscope("", "nbody in.csv " READ_ONLY
                                             " -p plummer -s bodies=9 --save state.npz --json");
    assert_int_equal(number_at(run, "params.bodies"), 2);
    assert_one_message(run, "bodies|no effect");
    assert_refused("", mistakes, G_N_ELEMENTS(mistakes));
}

static void a_scheduled_need_for_a_file_is_found_before_the_run(G_GNUC_UNUSED void **state) {
    const Mistake mistake = {"nbody -s bodies=9 -n 2 --at '1:set shape=file'", "--at|needs a file"};
    assert_refused("", &mistake, 1);
}

static void a_checkpoint_carries_its_input(G_GNUC_UNUSED void **state) {
    g_autofree Bodies *bodies = bodies_scattered(5);
    bodies_write(bodies, "in.csv");
    process_free(
        kernelscope("", "nbody in.csv --headless -n 6 --at '3:save state.npz' -o out.csv"));
    g_autofree Bodies *unbroken = bodies_read("out.csv");
    assert_int_equal(remove("in.csv"), 0);
    process_free(kernelscope("", "state.npz --headless -n 3 -o resumed.csv"));
    assert_bodies("resumed.csv", unbroken, 0);
    process_free(kernelscope("", "state.npz --headless -n 0 --at 3:restart -o restarted.csv"));
    assert_bodies("restarted.csv", bodies, 0);
}

static void numpy_reads_the_checkpoint(G_GNUC_UNUSED void **state) {
    static const char script[] = "import numpy\n"
                                 "saved = numpy.load('state.npz')\n"
                                 "first, last = (numpy.loadtxt(name, delimiter=',', skiprows=1)\n"
                                 "               for name in ('in.csv', 'out.csv'))\n"
                                 "assert not numpy.array_equal(first, last)\n"
                                 "assert numpy.array_equal(saved['mass'], last[:, 0])\n"
                                 "assert numpy.array_equal(saved['position'], last[:, 1:4])\n"
                                 "assert numpy.array_equal(saved['velocity'], last[:, 4:7])\n"
                                 "assert numpy.array_equal(saved['input'][:, :7], first)\n";
    const char *python = python_with_numpy();
    SKIP_UNLESS(python, "NumPy");
    g_autofree Bodies *bodies = bodies_scattered(5);
    bodies_write(bodies, "in.csv");
    process_free(kernelscope("", "nbody in.csv " STEADY " -n 3 --save state.npz -o out.csv"));
    g_autoptr(Process) run = process_wait(process_start("%s -c \"%s\"", python, script));
    assert_status(run, DONE);
}

static void loaded_bodies_get_the_values_that_a_file_would(G_GNUC_UNUSED void **state) {
    file_write("moon.csv", "1,0,0,0,0,0,0\n1e-3,5,0,0,0,0.447,0\n0,5.003,0,0,0,1.024,0\n");
    g_autoptr(Process) read = kernelscope(
        "", "nbody moon.csv -d cpu --headless -n 0 --json --dump mass=m.npy --dump position=x.npy "
            "--dump velocity=v.npy");
    g_autoptr(Process) loaded = kernelscope(
        "", "nbody -d cpu --headless -n 0 --json --load mass=m.npy --load position=x.npy "
            "--load velocity=v.npy");
    assert_string_equal(text_at(loaded, "params.precision"), "fp64");
    assert_true(number_at(loaded, "params.dt") == number_at(read, "params.dt"));
    assert_true(number_at(loaded, "params.softening") == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(csv_comes_back_bit_for_bit),
        TEST(a_run_goes_on_from_its_output_as_if_unbroken),
        TEST(csv_gives_one_run_however_it_was_saved),
        TEST(a_file_is_known_by_its_content),
        TEST(input_may_come_from_a_pipe),
        TEST(bad_files_are_refused),
        TEST(a_file_is_never_silently_left_out),
        TEST(a_scheduled_need_for_a_file_is_found_before_the_run),
        TEST(a_checkpoint_carries_its_input),
        TEST(numpy_reads_the_checkpoint),
        TEST(loaded_bodies_get_the_values_that_a_file_would),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
