// Tables and Tipsy files as other programs write them, through knn and nbody.
#include <math.h>
#include <string.h>

#include "sketches.h"

#define KNN "knn t.csv --headless -s k=1 -o o.csv "

static void assert_output(const char *expected) {
    g_autofree char *text = file_text("o.csv");
    assert_string_equal(text, expected);
}

static void ids_go_through_also_by_way_of_a_checkpoint(G_GNUC_UNUSED void **state) {
    static const char expected[] = "Name,label,x,id\nAnn,a,1,900\nBo,b,5,2\n\"Lee, C\",a,2,1\n";
    file_write("t.csv", "Name;label;x;id\nAnn;a;1;900\nBo;b;5;2\nLee, C;;2;1\n");
    g_autoptr(Process) run = kernelscope("", KNN);
    assert_one_message(run, "the class is 'label'|the coordinate is x");
    assert_output(expected);
    process_free(kernelscope("", KNN "-n 0 --save c.npz"));
    file_write("t.csv", "");
    process_free(kernelscope("", "c.npz --headless -o o.csv"));
    assert_output(expected);
}

static void a_parameter_names_the_column_of_classes(G_GNUC_UNUSED void **state) {
    static const char expected[] = "pet kind,x\ncat,1.5\ndog,5.5\ndog,4.5\n";
    file_write("t.csv", "pet kind,x\ncat,1.5\ndog,5.5\n,4.5\n");
    process_free(kernelscope("", KNN "-s class_column=pet_kind --save c.npz --save s.ini"));
    assert_output(expected);
    static const char *const saved[] = {"c.npz", "s.ini"};
    for (size_t i = 0; i < G_N_ELEMENTS(saved); i++) {
        file_write("o.csv", "");
        process_free(kernelscope("", "%s --headless -o o.csv", saved[i]));
        assert_output(expected);
    }
    static const Mistake mistakes[] = {{KNN, "t.csv|column 1|is not a number"},
                                       {KNN "-s class_column=kind", "no column is headed 'kind'"}};
    assert_refused("", mistakes, G_N_ELEMENTS(mistakes));
}

// Each point lies just beyond the one before it, so a round can settle only one on each side.
static void rows_in_order_of_time_take_few_steps(G_GNUC_UNUSED void **state) {
    enum { SIDE = 3000 };
    g_autoptr(GString) text = g_string_new("-1,left\n1,right\n");
    g_autoptr(GString) expected = g_string_new(text->str);
    for (int i = 2; i < SIDE + 2; i++) {
        g_string_append_printf(text, "%d,\n%d,\n", -i, i);
        g_string_append_printf(expected, "%d,left\n%d,right\n", -i, i);
    }
    file_write("t.csv", text->str);
    for (const char *const *id = all_devices(); *id; id++) {
        g_autoptr(Process) run =
            kernelscope("", KNN "--json -d %s --compare cpu/plain --dump rounds=r.npy", *id);
        assert_output(expected->str);
        assert_int_equal(number_at(run, "observables.rounds"), SIDE);
        assert_true(number_at(run, "step") < 100);
        g_autofree int32_t *rounds = npy_values("r.npy", "'<i4'", "(7026,)");
        for (int i = 0; i < 2 * SIDE + 2; i++)
            assert_int_equal(rounds[i], i / 2);
    }
}

// Half a year on, the Earth is on the other side of the Sun, whatever the units.
static void units_choose_g(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *header, *rows, *options;
        double radius, year;
    } cases[] = {{"m [Msun],x (AU),y,z,vx (AU/d),vy,vz", "1,0,0,0,0,0,0\n3e-6,1,0,0,0,0.0172021,0",
                  "", 1, 365.25},
                 {"mass (10^3 g) x (km) y z vx (km/s) vy vz",
                  "1.9884e30 0 0 0 0 0 0\n6e24 1.496e8 0 0 0 29.785 0", "", 1.496e8, 3.1558e7},
                 {"m,x (AU),y,z,vx (AU/d),vy,vz", "1,0,0,0,0,0,0\n3e-6,1,0,0,0,0.0172021,0",
                  "-s units=au-day", 1, 365.25},
                 {"2", "1.9884D+30 0 0 0 0 0 0\n6.0D24 1.496D11 0 0 0 29785 0",
                  "-s units=si -s integrator=rk4", 1.496e11, 3.1558e7},
                 {"", "1,0,0,0,0,0,0\n3e-6,1,0,0,0,6.283185,0", "-s G=39.47842", 1, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup_printf("%s\n%s\n", cases[i].header, cases[i].rows);
        file_write("t.csv", text);
        g_autoptr(Process) chosen =
            kernelscope("", "nbody t.csv --headless -n 0 --json %s", cases[i].options);
        assert_in_range(cases[i].year / number_at(chosen, "params.dt"), 200, 1000);
        process_free(kernelscope("", "nbody t.csv --headless -n 100 -s dt=%g --save c.npz %s",
                                 cases[i].year / 1000, cases[i].options));
        g_autoptr(Process) run =
            kernelscope("", "c.npz --headless -n 400 --json --dump position=p.npy -o o.csv");
        g_autoptr(Process) again = kernelscope("", "nbody o.csv --headless -n 0 --json");
        assert_true(number_at(again, "params.G") == number_at(run, "params.G"));
        g_autofree double *position = npy_values("p.npy", "'<f8'", "(2, 3)");
        assert_true(hypot(position[3] / cases[i].radius + 1, position[4] / cases[i].radius) < 2e-3);
        assert_true(fabs(number_at(run, "observables.virial_ratio") - 1) < 1e-3);
    }
    file_write("t.csv", "m,x (AU),y,z,vx (AU/d),vy,vz\n1,0,0,0,0,0,0\n");
    assert_refused("", &(Mistake){"nbody t.csv --headless -n 1", "leave G open|au-day"}, 1);
    file_write("t.csv", "m (stone),x (furlong),y,z,vx,vy,vz\n1,0,0,0,0,0,0\n");
    assert_refused("", &(Mistake){"nbody t.csv --headless -n 1", "leave G open"}, 1);
}

static void append_number(GByteArray *file, double value, bool is_double, bool is_big_endian) {
    const float single = (float)value;
    const size_t size = is_double ? sizeof value : sizeof single;
    const uint8_t *bytes = is_double ? (const void *)&value : (const void *)&single;
    for (size_t i = 0; i < size; i++)
        g_byte_array_append(file, &bytes[is_big_endian ? size - 1 - i : i], 1);
}

static void tipsy_may_lack_padding_or_have_doubles(G_GNUC_UNUSED void **state) {
    static const int doubles[][2] = {{0, 0}, {1, 4}, {1, 7}, {0, 9}};
    for (int form = 0; form < 4 * (int)G_N_ELEMENTS(doubles); form++) {
        const bool is_big_endian = form & 1;
        const uint32_t counts[] = {2, 3, 0, 2, 0, 0};
        g_autoptr(GByteArray) file = g_byte_array_new();
        append_number(file, 0, true, false);
        for (int i = 0; i < 5 + (form >> 1 & 1); i++) {
            const uint32_t word = is_big_endian ? GUINT32_TO_BE(counts[i]) : counts[i];
            g_byte_array_append(file, (const uint8_t *)&word, sizeof word);
        }
        for (int i = 0; i < 2 * 9; i++)
            append_number(file, i + 1,
                          i % 9 >= doubles[form / 4][0] && i % 9 < doubles[form / 4][1],
                          is_big_endian);
        assert_true(g_file_set_contents("t.tipsy", (char *)file->data, file->len, NULL));
        process_free(kernelscope("", "nbody t.tipsy --headless -n 0 -o o.csv"));
        assert_output("mass,x,y,z,vx,vy,vz\n1,2,3,4,5,6,7\n10,11,12,13,14,15,16\n");
        assert_true(g_file_set_contents("t.tipsy", (char *)file->data, file->len - 4, NULL));
        assert_refused("", &(Mistake){"nbody t.tipsy --headless -n 0", "Tipsy"}, 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(ids_go_through_also_by_way_of_a_checkpoint),
        TEST(a_parameter_names_the_column_of_classes),
        TEST(rows_in_order_of_time_take_few_steps),
        TEST(units_choose_g),
        TEST(tipsy_may_lack_padding_or_have_doubles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
