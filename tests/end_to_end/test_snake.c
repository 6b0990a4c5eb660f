// The snake from the command line: its inputs, its outputs, its end, and its refusals.
#include <stdio.h>
#include <string.h>

#include "results.h"

enum { WIDTH = 40, HEIGHT = 30 };
static const Box object = {22, 4, 14, 9};

static bool is_in_object(int x, int y) {
    return x >= object.x && x < object.x + object.width && y >= object.y &&
           y < object.y + object.height;
}

static void write_pgm(const char *path, int white, int inside, int outside) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "P2\n# 1 2 3\n%d %d\n%d\n", WIDTH, HEIGHT, white);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        g_string_append_printf(text, "%d\n", is_in_object(i % WIDTH, i / WIDTH) ? inside : outside);
    file_write(path, text->str);
}

static void each_output_holds_the_object(G_GNUC_UNUSED void **state) {
    write_pgm("in.pgm", 255, 20, 200);
    process_free(kernelscope("", "snake in.pgm --headless -d cpu -o mask.png"));
    g_autofree Picture *mask = picture_read("mask.png");
    assert_true(mask->width == WIDTH && mask->height == HEIGHT);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        assert_int_equal(mask->pixels[i], is_in_object(i % WIDTH, i / WIDTH) ? 0xFFFFFF : 0);

    const char *start = "snake in.pgm --headless -d cpu -s box=22,4,14,9 -n 0";
    process_free(kernelscope("", "%s -o nodes.csv", start));
    process_free(kernelscope("", "%s -o nodes.SVG", start));
    g_autofree char *table = file_text("nodes.csv");
    g_autofree char *svg = file_text("nodes.SVG");
    assert_string_equal(table, "x,y\n22,4\n36,4\n36,13\n22,13\n");
    assert_contains(svg, "viewBox=\"0 0 40 30\"");
    assert_contains(svg, "points=\"22,4 36,4 36,13 22,13\"");
    g_autoptr(GMarkupParseContext) xml =
        g_markup_parse_context_new(&(GMarkupParser){0}, 0, NULL, NULL);
    assert_true(g_markup_parse_context_parse(xml, svg, -1, NULL) &&
                g_markup_parse_context_end_parse(xml, NULL));
}

static void assert_means(const char *target, double inside, double outside) {
    g_autoptr(Process) run = kernelscope("", "%s --headless -d cpu --json", target);
    assert_true(number_at(run, "observables.mean_inside") == inside);
    assert_true(number_at(run, "observables.mean_outside") == outside);
    assert_int_equal(number_at(run, "observables.area"), object.width * object.height);
}

static void greys_keep_the_files_own_units(G_GNUC_UNUSED void **state) {
    SKIP_UNLESS(has_program("ffmpeg"), "ffmpeg");
    write_pgm("twelve.pgm", 4095, 3001, 17);
    assert_means("snake twelve.pgm", 3001, 17);
    write_pgm("deep.pgm", 65535, 60001, 259);
    g_autoptr(Process) maker = process_start("ffmpeg -nostdin -i deep.pgm deep.png deep.tiff");
    assert_status(process_wait(maker), DONE);
    assert_means("snake deep.png", 60001, 259);
    assert_means("snake deep.tiff", 60001, 259);
}

static void a_run_ends_at_convergence_unless_it_is_woken(G_GNUC_UNUSED void **state) {
    g_autoptr(Process) run = kernelscope("", "snake --headless -d cpu -n 5000 --json");
    const int passes = (int)number_at(run, "step");
    assert_in_range(passes, 20, 400);
    assert_int_equal(number_at(run, "observables.converged"), 1);
    assert_true(number_at(run, "timings.total_ms") > number_at(run, "timings.start_ms"));
    g_autoptr(Process) woken =
        kernelscope("", "snake --headless -d cpu --json --at '%d:set model=gamma'", passes);
    assert_true(number_at(woken, "step") > passes + 10);

    g_autoptr(Process) bench = kernelscope("", "bench snake -d cpu -s image=cell -n 2 --json");
    assert_int_equal(number_at(bench, "results.1.steps"), 2);
    assert_int_equal(number_at(bench, "results.1.steps_per_run"), passes);
}

static void a_box_is_judged_against_its_surroundings(G_GNUC_UNUSED void **state) {
    const char *command = "snake in.pgm --headless -d cpu --json -s box=20,2,18,13";
    write_pgm("in.pgm", 255, 20, 200);
    g_autoptr(Process) local = kernelscope("", "%s -n 2 --save local.npz", command);
    assert_string_equal(text_at(local, "params.background"), "local");
    assert_means("local.npz", 20, 200);
    assert_one_message(local, "chose background=local");
    assert_true(number_at(local, "params.prior") == 0);
    g_autoptr(Process) with_prior = kernelscope("", "%s -n 1 -s prior=2", command);
    assert_one_message(with_prior, "chose background=local"); // And not that it has no effect.
    g_autoptr(Process) whole = kernelscope("", "%s -s background=whole", command);
    assert_string_equal(text_at(whole, "params.background"), "whole");
    assert_true(number_at(whole, "observables.gain") > number_at(local, "observables.gain"));
}

static void another_image_drops_the_boxes(G_GNUC_UNUSED void **state) {
    static const char *const commands[] = {"set image=star size=64", "preset cell", "open in.pgm"};
    write_pgm("in.pgm", 255, 20, 200);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autoptr(Process) run = kernelscope("",
                                             "snake --headless -d cpu -s roi=300,300,200,200 -s "
                                             "box=400,350,50,50 --json --at '1:%s'",
                                             commands[i]);
        assert_string_equal(text_at(run, "params.roi"), "none");
        assert_string_equal(text_at(run, "params.box"), "none");
        assert_true(number_at(run, "params.node_cost") != 10.6); // That of the roi.
    }
    g_autoptr(Process) run = kernelscope(
        "",
        "snake --headless -d cpu -s roi=1,2,30,40 --json --at '1:set image=star roi=1,2,30,40'");
    assert_string_equal(text_at(run, "params.roi"), "1,2,30,40");
}

static void bad_input_is_refused(G_GNUC_UNUSED void **state) {
    static const Mistake mistakes[] = {
        {"snake missing.png", "cannot read 'missing.png'"},
        {"snake vast.pgm", "vast.pgm|over the limit of 250,000,000"},
        {"snake long.pgm", "65536 pixels on a side|70000x1"},
        {"snake short.pgm", "short.pgm|cut short"},
        {"snake -s image=star -s size=16000", "size must be from 1 to 15800"},
        {"snake -s image=file", "needs a file"},
        {"snake in.pgm -s image=star", "would leave 'in.pgm' unused"},
        {"snake -s roi=550,0,9,9", "roi=550,0,9,9 lies outside the image of 550x660"},
        {"snake -s roi=0,0,9,9 -s box=9,0,5,5", "box=9,0,5,5 lies outside the roi"},
        {"snake own.png -o ./own.png", "'./own.png' would replace the input"},
        {"histogram own.png --screenshot own.png", "would replace the input"},
        {"snake -o out.jpg", ".png, .csv, .svg"},
    };
    g_autofree char *row = g_strnfill(70000, 'x');
    g_autofree char *line = g_strconcat("P5 70000 1 255\n", row, NULL);
    write_pgm("own.png", 255, 20, 200);
    file_write("long.pgm", line);
    file_write("vast.pgm", "P5 16000 16000 255\nxxxxxxxx");
    file_write("short.pgm", "P5 100 100 255\nxxxxxxxx");
    write_pgm("in.pgm", 255, 20, 200);
    assert_refused("", mistakes, G_N_ELEMENTS(mistakes));
}

static void an_edited_checkpoint_is_checked(G_GNUC_UNUSED void **state) {
    SKIP_UNLESS(python_with_numpy(), "NumPy");
    static const Mistake mistakes[] = {
        {"far.npz -d cpu", "'polygon' must run clockwise within"},
        {"crossed.npz -d cpu", "'polygon'|not cross itself"},
        {"backwards.npz -d cpu", "'polygon' must run clockwise"},
        {"many.npz -d cpu", "'progress' is damaged"},
    };
    write_pgm("in.pgm", 255, 20, 200);
    process_free(kernelscope("", "snake in.pgm --headless -d cpu -n 0 --save start.npz"));
    file_write("edit.py",
               "import numpy\n"
               "def save(name, nodes, count=None):\n"
               "    arrays = dict(numpy.load('start.npz'))\n"
               "    assert arrays['input'].dtype == 'uint16' and arrays['input'][4, 22] == 20\n"
               "    arrays['polygon'][:len(nodes)] = nodes\n"
               "    arrays['progress'][0] = count or len(nodes)\n"
               "    numpy.savez(name, **arrays)\n"
               "save('own', [(20, 2), (38, 6), (25, 20)])\n"
               "save('far', [(20, 2), (38, 6), (25, 2000000)])\n"
               "save('crossed', [(0, 0), (30, 0), (10, 20), (15, 20)])\n"
               "save('backwards', [(25, 20), (38, 6), (20, 2)])\n"
               "save('many', [(20, 2)], 5000)\n");
    g_autoptr(Process) python = process_start("%s edit.py", python_with_numpy());
    assert_status(process_wait(python), DONE);
    assert_int_equal(remove("in.pgm"), 0);
    assert_means("own.npz", 20, 200);
    assert_refused("", mistakes, G_N_ELEMENTS(mistakes));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_output_holds_the_object),
        TEST(greys_keep_the_files_own_units),
        TEST(a_run_ends_at_convergence_unless_it_is_woken),
        TEST(a_box_is_judged_against_its_surroundings),
        TEST(another_image_drops_the_boxes),
        TEST(bad_input_is_refused),
        TEST(an_edited_checkpoint_is_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
