// Small inputs that would take the parsers minutes or gigabytes, but for their limits.
#include <string.h>

#include "compile/source.h"
#include "core/checkpoint.h"
#include "io/numpy.h"
#include "support.h"
#include "targets.h"

#define SKETCH "//: buffer float a[4]\n//: step k\nkernel void k(global float *a) {}\n"
#define SCENE(sim) "[kernelscope]\nformat=1\nsim=" sim "\nseed=1\nstep=0\n"
#define WORDS "aaaaaaaaaaaaaaa bbbbbbbbbbbbbbb "
#define BODY "1,0,0,0,0,0,0\n"

// The head, `count` pieces, and the tail.
typedef struct {
    const char *target, *head, *piece;
    size_t count;
    const char *tail;
    const char *words; // Of the refusal, or NULL if it is accepted.
} Case;

static char *repeated(const char *head, const char *piece, size_t count, const char *tail) {
    GString *text = g_string_new(head);
    for (size_t i = 0; i < count; i++)
        g_string_append(text, piece);
    return g_string_free(g_string_append(text, tail), FALSE);
}

static void check(Case given) {
    const int found = names_find(NAMES(targets, target_count), given.target, "target", NULL);
    g_assert_true(found >= 0);
    g_autofree char *text = repeated(given.head, given.piece, given.count, given.tail);
    if (given.words)
        assert_refused(target_read(&targets[found], text, strlen(text), &error), given.words);
    else
        assert_works(target_read(&targets[found], text, strlen(text), &error));
}

static void titles_are_limited_in_lines_and_bytes(G_GNUC_UNUSED void **state) {
    check((Case){"bodies", "", "title\n", 1000, BODY});
    check((Case){"bodies", "", "title\n", 1001, BODY, "up to line 1001"});
    g_autofree char *line = repeated("", WORDS, 4096, "\n"); // An eighth of the limit, and a byte.
    check((Case){"bodies", "", line, 7, BODY});
    check((Case){"bodies", "", line, 8, BODY, "up to line 8"});
    check((Case){"examples", "", line, 7, "1.5,2,cat\n"});
    check((Case){"examples", "", line, 8, "1.5,2,cat\n", "found no row of numbers"});
}

static void tours_and_models_are_limited(G_GNUC_UNUSED void **state) {
    check((Case){"tour", "sim=pi\n", "[stop]\n", 1000, ""});
    check((Case){"tour", "sim=pi\n", "[stop]\n", 1001, "", "up to 1000 stops"});
    check((Case){"tour", "sim=pi\n", "command=home\n", 1001, "", "up to 1000 commands"});
    check((Case){"tour", "sim=pi\ncaption=a\n", " a\n", 100000, "", "up to 4096 bytes"});
    check((Case){"tour", "sim=pi\n", "caption=abcd\n", 101, "", "up to 500 letters"});
    check((Case){"model", "[[\"]\",", "{},", 600000, "{}]]", "more values than"});
}

static void a_million_columns_are_refused(G_GNUC_UNUSED void **state) {
    check((Case){"bodies", "", "1,", 1000000, "1\n", "has 1000001 cells"});
    check((Case){"grid", "", "1,", 1000000, "1\n", "65,536 numbers"});
}

static void kernels_are_limited(G_GNUC_UNUSED void **state) {
    check((Case){"sketch", SKETCH, "kernel void f();\n", 255, ""});
    check(
        (Case){"sketch", SKETCH, "kernel void f();\n", 256, "", "cl:259: a program may have 256"});
    check((Case){"sketch", SKETCH, "kernel __attribute__(", 1000, "", "1024 tokens"});
    check((Case){"sketch", SKETCH "kernel void f(", "int a, ", 1000, ");", "1024 tokens"});
    check((Case){"sketch", SKETCH "//", WORDS, 1 << 16, "", "2 MiB of text"});
    check((Case){"sketch", SKETCH, "//: speed 1\n", 999, "", "cl:1002: a sketch may have 1000"});
}

static void a_bracket_left_open_spares_the_next_kernel(G_GNUC_UNUSED void **state) {
    g_autoptr(Source) source = source_of("kernel void f(int a, {} kernel void g(int b, int c);");
    assert_int_equal(source_find(source, "f")->parameters->len, 1);
    assert_int_equal(source_find(source, "g")->parameters->len, 2);
}

static char *read_chain(const char *path, void *length, char **shown) {
    const int number = (int)g_ascii_strtoll(path, NULL, 10);
    *shown = g_strdup(path);
    return number < *(int *)length ? g_strdup_printf("#include \"%d\"\n", number + 1)
                                   : g_strdup("");
}

static void includes_are_limited(G_GNUC_UNUSED void **state) {
    g_autoptr(Source) source = NULL;
    assert_works(source = source_load("1", read_chain, &(int){MAX_SOURCE_FILES}, &error));
    assert_refused(source_load("1", read_chain, &(int){G_MAXINT}, &error), "64:1: a program may");
}

static void macros_are_limited(G_GNUC_UNUSED void **state) {
    check((Case){"sketch", SKETCH "//: param p = A\n#define A 1", "+1", 2047, "\n"});
    check((Case){"sketch", SKETCH "//: param p = A\n#define A 1", "+1", 2048, "\n", "4096"});
    g_autoptr(GString) text = g_string_new(SKETCH "//: param p = A\n#define H 1\n");
    for (int name = 'A'; name < 'H'; name++) {
        g_string_append_printf(text, "#define %c 0", name);
        for (int i = 0; i < 30; i++)
            g_string_append_printf(text, "+%c", name + 1);
        g_string_append_c(text, '\n');
    }
    check((Case){"sketch", text->str, "", 0, "", "cl:4: the macros in one line"});
}

// Each of these would be read to its end from every word in it, if anything looked that far.
static void long_lines_of_code_are_accepted(G_GNUC_UNUSED void **state) {
    static const char *const pieces[] = {"#", "typedef ", "typedef a b;", "local "};
    for (size_t i = 0; i < KS_COUNT(pieces); i++)
        check((Case){"sketch", SKETCH, pieces[i], 20000, ""});
    check((Case){"sketch", SKETCH "//: param p = A\n#define S(define) #define A 1\n", "", 0, "",
                 "'A' is no number"});
}

static void a_checkpoints_scene_is_limited(G_GNUC_UNUSED void **state) {
#define NAMES_FOLLOW SCENE("knn") "[input]\nrows=1\ncolumns=2\nclass_names="
    check((Case){"checkpoint_scene", SCENE("ising") "[params]\n", "size=4\n", 4096, "", "4096"});
    check((Case){"checkpoint_scene", NAMES_FOLLOW, ";", 4096, "\n", "4096 lines and names"});
    check((Case){"checkpoint_scene", NAMES_FOLLOW, "\\;", 4096, "\n"});
}

static void a_checkpoint_opens_no_model(G_GNUC_UNUSED void **state) {
    g_autoptr(GPtrArray) seeds = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    add_model_seeds(seeds);
    g_autoptr(TempFile) model = temp_file(".bin", g_bytes_get_data(seeds->pdata[0], NULL),
                                          (gssize)g_bytes_get_size(seeds->pdata[0]));
    check((Case){"checkpoint_scene", SCENE("waifu2x") "[params]\nmodel=", model, 1, "\n",
                 "unknown model"});
}

// The arrays are not there, which shows that the refusal comes before any is unpacked.
static void kept_files_are_limited_before_they_are_unpacked(G_GNUC_UNUSED void **state) {
    static const char *const cases[][2] = {
        {SCENE("waifu2x") "[file]\nrows=1\ncolumns=134217729\n", "to 134,217,728"},
        {SCENE("waifu2x") "[file]\nrows=0\ncolumns=2000000000\n", "'file' 0 values"},
        {SCENE("waifu2x") "[input]\nrows=10000\ncolumns=6001\n", "to 60,000,000"},
        {SCENE("snake") "[input]\nrows=20000\ncolumns=20000\n", "to 250,000,000"},
        {SCENE("snake") "[input]\nrows=0\ncolumns=1\n", "'input' 0 values"},
        {SCENE("knn") "[input]\nrows=1048576\ncolumns=66\n", "to 68,157,440"},
        {SCENE("nbody") "[input]\nrows=2147483647\ncolumns=2147483647\n", "to 268,435,456"},
    };
    for (size_t i = 0; i < KS_COUNT(cases); i++) {
        g_autoptr(Scrap) path = scrap_new(".npz");
        g_autoptr(GBytes) text = g_bytes_new_static(cases[i][0], strlen(cases[i][0]));
        assert_works(npz_write(path, &(NpzEntry){"scene", "|S", {0}, text}, 1, &error));
        assert_refused(checkpoint_load(&built_in_sims, path, NULL, NULL, &error), cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(titles_are_limited_in_lines_and_bytes),
        cmocka_unit_test(tours_and_models_are_limited),
        cmocka_unit_test(a_million_columns_are_refused),
        cmocka_unit_test(kernels_are_limited),
        cmocka_unit_test(a_bracket_left_open_spares_the_next_kernel),
        cmocka_unit_test(includes_are_limited),
        cmocka_unit_test(macros_are_limited),
        cmocka_unit_test(long_lines_of_code_are_accepted),
        cmocka_unit_test(a_checkpoints_scene_is_limited),
        cmocka_unit_test(a_checkpoint_opens_no_model),
        cmocka_unit_test(kept_files_are_limited_before_they_are_unpacked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
