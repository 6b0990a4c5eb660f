// Scenes: saved, typed by hand, mistaken, untrusted, and kept from the first release.
#include <glib/gstdio.h>
#include <string.h>
#include <zip.h>

#include "results.h"

static void assert_same_json(const Process *a, const Process *b, const char *path) {
    if (!json_equal(json_at(a, path), json_at(b, path)))
        fail_msg("%s differ between\n%s\nand\n%s", path, a->out, b->out);
}

static void a_saved_scene_comes_back_with_its_view(G_GNUC_UNUSED void **state) {
    g_autoptr(Process) first = kernelscope(
        "", SMALL
        " -d cpu --headless -n 6 --json " WINDOW " --seed 9 -s 'temperature=1.5 view=staggered' "
        "--at '2:zoom 3 0.2 0.7' --at 2:panel --at 2:theme --at 6:save --screenshot first.png");
    g_autoptr(Process) again = kernelscope("", "ising-1.ini -d cpu --headless -n 6 --json " WINDOW
                                               " --screenshot again.png");
    assert_same_json(first, again, "params");
    assert_same_json(first, again, "observables");
    g_autofree Picture *before = picture_read("first.png");
    g_autofree Picture *after = picture_read("again.png");
    assert_true(pictures_match(before, after, (Box){0, 0, WINDOW_WIDTH, VIEW_SIDE}));

    g_autofree char *text = file_text("ising-1.ini");
    assert_null(strstr(text, "coupling")); // It is short.
    g_autoptr(GString) resuming = g_string_new(text);
    assert_int_equal(g_string_replace(resuming, "# checkpoint", "checkpoint", 0), 1);
    file_write("resuming.ini", resuming->str);
    g_autoptr(Process) resumed = kernelscope("", "resuming.ini -d cpu --headless -n 1 --json");
    assert_int_equal(number_at(resumed, "step"), 7);
}

static void every_sim_can_be_zoomed(G_GNUC_UNUSED void **state) {
    g_autoptr(Process) list = kernelscope("", "list --json");
    for (size_t i = 0; i < json_array_size(json_at(list, "sims")); i++) {
        const json_t *sim = json_array_get(json_at(list, "sims"), i);
        process_free(
            kernelscope("", "%s -d cpu --headless -n 0 " WINDOW " --at '0:zoom 4' --save s.ini",
                        json_string_value(json_object_get(sim, "name"))));
        g_autofree char *text = file_text("s.ini");
        assert_contains(text, "zoom = 4\n");
    }
}

static void every_sim_and_preset_survives_a_scene(G_GNUC_UNUSED void **state) {
    g_autoptr(Process) list = kernelscope("", "list --json");
    for (size_t i = 0; i < json_array_size(json_at(list, "sims")); i++) {
        const json_t *sim = json_array_get(json_at(list, "sims"), i);
        for (int preset = 1; preset <= 3; preset++) {
            g_autoptr(Process) first =
                kernelscope("", "%s -p %d -d cpu --headless -n 0 --json --save s.ini",
                            json_string_value(json_object_get(sim, "name")), preset);
            g_autoptr(Process) again = kernelscope("", "s.ini -d cpu --headless -n 0 --json");
            assert_same_json(first, again, "params");
        }
    }
}

static const char bodies[] = "mass,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n1,1,0,0,0,1,0\n2,0,3,0,0,0,0\n";

static void inputs_are_found_from_the_scenes_folder(G_GNUC_UNUSED void **state) {
    assert_int_equal(g_mkdir("talk", 0777), 0);
    file_write("talk/my #1; bodies.csv", bodies);
    g_autoptr(Process) first = kernelscope(
        "", "nbody 'talk/my #1; bodies.csv' -d cpu --headless -n 2 --json --save talk/s.ini");
    assert_int_equal(g_rename("talk", "moved"), 0);
    g_autoptr(Process) again = kernelscope("", "moved/s.ini -d cpu --headless -n 2 --json");
    assert_same_json(first, again, "observables");
}

static void what_no_file_holds_goes_into_a_checkpoint(G_GNUC_UNUSED void **state) {
    file_write("b.csv", bodies);
    process_free(kernelscope("", "nbody b.csv -d cpu --headless -n 2 --save kept.npz"));
    assert_int_equal(g_remove("b.csv"), 0);
    g_autoptr(Process) first =
        kernelscope("", "kept.npz -d cpu --headless -n 1 --json --save s.ini");
    g_autoptr(Process) again = kernelscope("", "s.ini -d cpu --headless -n 0 --json");
    assert_int_equal(number_at(again, "step"), 3);
    assert_same_json(first, again, "params");
}

static void a_scene_may_be_typed_in_many_ways(G_GNUC_UNUSED void **state) {
    static const char *const texts[] = {
        "[kernelscope]\nsim=ising\nseed=4\n[params]\nsize=36\ntemperature=1.5\nrule=heat-bath\n",
        ("\xEF\xBB\xBF[ Kernelscope ]\r\n  SIM = Ising \r\n\r\nSeed\t=\t4\r\n[PARAMS]\r\nSize = "
         "36\r\n"
         "Temperature = 1,5\r\nRULE = Heat_Bath"),
        ("Lecture 3: cold magnets\n\n[scene] # mine\nsim: \"ising\"\nseed: 4 ; lucky\n; old\n"
         "[Parameters]\nsize = '36' # small\ntemperature = 1.5\nrule = heat-bath\n"),
        ("seed: 4\nsim: ising\ncaption = Cold.\n  Note: it orders.\n[params]\nsize: 36\n  "
         "temperature: 1.5\nrule: heat-bath\n[view]\npanel = No\n"),
        ("sim =\xC2\xA0ising\rseed = 4\rinput =\r[params]\rsize = 36\rtemperature = 1.5\rrule = "
         "heat-bath\r")};
    g_autofree char *expected = lattice_after("-n 3 --seed 4 -s 'temperature=1.5 rule=heat-bath'");
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        file_write("typed.INI", texts[i]);
        process_free(kernelscope("", "typed.INI -d cpu --headless -n 3 -o out.npy"));
        assert_lattice("out.npy", expected);
    }
}

static void assert_texts_refused(const Mistake *mistakes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        file_write("bad.ini", mistakes[i].arguments);
        g_autoptr(Process) run = kernelscope_try("", "bad.ini -d cpu --headless -n 1");
        assert_status(run, REFUSED);
        assert_one_message(run, mistakes[i].message);
    }
}

static void a_mistake_is_reported_with_its_place(G_GNUC_UNUSED void **state) {
    static const Mistake mistakes[] = {
        {"", "bad.ini, line 1|names no sim"},
        {"\n\nsim = isnig\n", "bad.ini, line 3|isnig|nbody"},
        {"sim = ising\n[params]\nsize = 36\ntemprature = 2\n", "line 4|temprature|temperature"},
        {"sim = ising\r\n[params]\r\n\r\nsize = 37\r\n", "line 4|must be even"},
        {"sim = ising\ntemperature = 2\n", "line 2|below [params]"},
        {"sim = ising\n[params]\nfield = 1\nFIELD = 2\n", "line 4|on line 3 already"},
        {"sim = ising\n[params]\nfield 1\n", "line 3|NAME = VALUE"},
        {"sim = ising\n[params\n", "line 2|heading"},
        {"sim = ising\n[prams]\n", "line 2|prams"},
        {"format = 2\nsim = ising\n", "line 1|newer Kernelscope"},
        {"sim = ising\ncaption = caf\xE9\n", "line 2|UTF-8"},
        {"sim = ising\ninput = a.csv\n", "line 2|takes no input"},
        {"sim = nbody\ninput = gone.csv\n", "line 2|gone.csv"},
        {"sim = nbody\ninput = /dev/zero\n", "line 2|pipe or a device"},
        {"sim = waifu2x\ncommand = set tile=8 model=/dev/zero\n", "line 2|pipe or a device"},
        {"sim = ising\n[view]\nzoom = close\n", "line 3|zoom"},
        {"[stop]\nsim = ising\n[stop]\nat = soon: restart\n", "line 4|soon"},
        {"[stop]\nsim = ising\n[stop]\nsim = pi\n[stop]\ncommand = set size=8\n", "line 6|size"},
        {"[stop]\nsim = ising\ncommand = stop 1\n", "line 3|leave this stop"}};
    assert_texts_refused(mistakes, G_N_ELEMENTS(mistakes));

    g_autofree char *long_line = g_strnfill(2 << 20, '#');
    assert_texts_refused(&(Mistake){long_line, "bad.ini|over the limit"}, 1);
}

static void a_scene_writes_no_file_and_loads_no_code(G_GNUC_UNUSED void **state) {
    process_free(kernelscope("", "edit sketches mine"));
    static const Mistake mistakes[] = {
        {"sim = ising\ncommand = save x.npz\n", "line 2|writes a file"},
        {"sim = ising\nat = 1: Screenshot x.png\n", "line 2|writes a file"},
        {"sim = ising\nafter = 0: record\n", "line 2|writes a file"},
        {"sim = ising\ncommand = export\n", "line 2|writes a file"},
        {"sim = ising\ncommand = mark\n", "line 2|writes a file"},
        {"sim = ising\ncommand = open other.ini\n", "line 2|leave this stop"},
        {"sim = mine/heat.cl\n", "line 1|--allow-code"},
        {"[stop]\nsim = ising\n[stop]\nsim = waves.so\n", "line 4|--allow-code"},
        {"sim = ising\nkernels = mine\n", "line 2|--allow-code"},
        {"sim = ising\ndefine = A=1\n", "line 2|--allow-code"}};
    assert_texts_refused(mistakes, G_N_ELEMENTS(mistakes));

    g_autoptr(Process) opened =
        kernelscope_try("", SMALL " -d cpu --headless -n 1 --at '0:open bad.ini'");
    assert_status(opened, FAILED);
    assert_one_message(opened, "bad.ini, line 2|--allow-code");
}

static void a_trusted_scene_runs_its_sketch(G_GNUC_UNUSED void **state) {
    SKIP_UNLESS(count_devices("", "driver", POCL) > 0, "PoCL");
    process_free(kernelscope("", "edit sketches mine"));
    g_autoptr(Process) first =
        kernelscope("", "mine/life.cl --headless -n 2 --json --seed 3 --save s.ini");
    g_autoptr(Process) again = kernelscope("", "s.ini --allow-code --headless -n 2 --json");
    assert_string_equal(text_at(again, "sim"), "life");
    assert_same_json(first, again, "observables");
}

static GBytes *entry_of(zip_t *archive, const char *name) {
    zip_stat_t about;
    if (zip_stat(archive, name, 0, &about) != 0)
        fail_msg("the array %s is lost", name);
    char *bytes = g_malloc(about.size);
    zip_file_t *file = zip_fopen(archive, name, 0);
    assert_int_equal(zip_fread(file, bytes, about.size), about.size);
    zip_fclose(file);
    return g_bytes_new_take(bytes, about.size);
}

// Whether an array begins with all that it held before. Both have a header of the usual size.
static bool has_only_grown(GBytes *before, GBytes *after) {
    enum { HEADER_SIZE = 128 };
    const size_t size = g_bytes_get_size(before);
    return g_bytes_get_size(after) > size &&
           memcmp((const char *)g_bytes_get_data(before, NULL) + HEADER_SIZE,
                  (const char *)g_bytes_get_data(after, NULL) + HEADER_SIZE,
                  size - HEADER_SIZE) == 0;
}

static void assert_arrays_kept(const char *old_path, const char *new_path) {
    static const char *const made_again[] = {"scene.npy", "frame.npy", "reference.npy", NULL};
    zip_t *old = zip_open(old_path, ZIP_RDONLY, NULL);
    zip_t *new = zip_open(new_path, ZIP_RDONLY, NULL);
    assert_true(old && new);
    for (zip_int64_t i = 0; i < zip_get_num_entries(old, 0); i++) {
        const char *name = zip_get_name(old, (zip_uint64_t)i, 0);
        g_autoptr(GBytes) before = entry_of(old, name);
        g_autoptr(GBytes) after = entry_of(new, name);
        if (!g_strv_contains(made_again, name) && !g_bytes_equal(before, after) &&
            !(g_str_equal(name, "host.equilibration.npy") && has_only_grown(before, after)))
            fail_msg("%s of %s has changed", name, old_path);
    }
    zip_discard(old);
    zip_discard(new);
}

static void assert_params_kept(const json_t *expected, const Process *run) {
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach((json_t *)expected, name, value) {
        if (!json_equal(value, json_object_get(json_at(run, "params"), name)))
            fail_msg("%s has changed in %s", name, run->command);
    }
}

// tests/fixtures/README.md says what these are. They must never be made again.
static void files_of_format_1_open_whole(G_GNUC_UNUSED void **state) {
    json_auto_t *all = json_load_file(FIXTURES "/format-1/params.json", 0, NULL);
    assert_int_equal(json_object_size(all), 11);
    const char *sim = NULL;
    json_t *params = NULL;
    json_object_foreach(all, sim, params) {
        g_autofree char *path = g_strdup_printf(FIXTURES "/format-1/%s-1.npz", sim);
        g_autoptr(Process) resumed =
            kernelscope("", "'%s' -d cpu --headless -n 0 --json --save again.npz", path);
        assert_int_equal(number_at(resumed, "step"), 2);
        assert_params_kept(params, resumed);
        assert_arrays_kept(path, "again.npz");
        process_free(kernelscope("", "'%s' -d cpu --headless -n 1", path));
        g_autoptr(Process) scene =
            kernelscope("", "'" FIXTURES "/format-1/%s-1.ini' -d cpu --headless -n 1 --json", sim);
        // These scenes leave the choices that change only the speed to the program.
        json_object_del(params, "kernel");
        json_object_del(params, "group_size");
        assert_params_kept(params, scene);
    }
    g_autoptr(Process) tour =
        kernelscope("", "'" FIXTURES "/format-1/tour.ini' -d cpu --headless --json");
    assert_string_equal(text_at(tour, "sim"), "ising");
    assert_float_equal(number_at(tour, "params.field"), 0.25, 0);
    assert_float_equal(number_at(tour, "params.temperature"), 3, 0);
}

static void the_tracker_adapts_except_for_hess_and_old_checkpoints(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *target;
        int is_on;
    } cases[] = {{"tracker -s particles=48", 1},
                 {"tracker --preset hess", 0},
                 {"'" FIXTURES "/format-1/tracker-1.npz'", 0},
                 {"'" FIXTURES "/format-1/tracker-1.npz' --at '2:set lambda=10'", 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Process) run =
            kernelscope("", "%s -d cpu --headless -n 2 --json", cases[i].target);
        assert_float_equal(number_at(run, "params.adaptive_noise"), cases[i].is_on, 0);
        assert_float_equal(number_at(run, "params.discount"), cases[i].is_on, 0);
    }
}

// Format 1 need not say which values were automatic.
static void a_checkpoint_of_the_first_release_suits_a_new_shape(G_GNUC_UNUSED void **state) {
    g_autoptr(Process) run =
        kernelscope("", "'" FIXTURES "/format-1/nbody-1.npz' -d cpu --headless "
                        "-n 1 --at '2:set shape=figure-eight' --json");
    assert_float_equal(number_at(run, "params.dt"), 0.002, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_saved_scene_comes_back_with_its_view),
        TEST(every_sim_can_be_zoomed),
        TEST(every_sim_and_preset_survives_a_scene),
        TEST(inputs_are_found_from_the_scenes_folder),
        TEST(what_no_file_holds_goes_into_a_checkpoint),
        TEST(a_scene_may_be_typed_in_many_ways),
        TEST(a_mistake_is_reported_with_its_place),
        TEST(a_scene_writes_no_file_and_loads_no_code),
        TEST(a_trusted_scene_runs_its_sketch),
        TEST(files_of_format_1_open_whole),
        TEST(the_tracker_adapts_except_for_hess_and_old_checkpoints),
        TEST(a_checkpoint_of_the_first_release_suits_a_new_shape),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
