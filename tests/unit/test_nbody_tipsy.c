// Tipsy files, whole and damaged.
#include <glib/gstdio.h>
#include <string.h>

#include "bodies.h"
#include "core/input_reader.h"
#include "core/settings.h"

// A file is all words of four bytes. These are the header's.
enum { TOTAL = 2, DIMENSIONS, GAS, DARK, STARS, PADDING, HEADER_WORDS };
enum { KINDS = 3, MAX_WORDS = 200 };

static const size_t record_words[KINDS] = {12, 9, 11};

typedef struct {
    uint32_t word[MAX_WORDS];
    size_t size; // In bytes.
} Tipsy;

static uint32_t bits_of(float number) {
    uint32_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static float value_of(size_t body, size_t column) {
    return (float)(10 * body + column + 1) / (column % 2 ? -7.0F : 3.0F);
}

// What follows each body's mass, position and velocity is NaN, which must not matter.
static Tipsy tipsy_of(uint32_t gas, uint32_t dark, uint32_t stars) {
    Tipsy file = {{[TOTAL] = gas + dark + stars, 3, gas, dark, stars}};
    size_t at = HEADER_WORDS;
    size_t body = 0;
    for (size_t kind = 0; kind < KINDS; kind++)
        for (uint32_t i = 0; i < file.word[GAS + kind]; i++, body++)
            for (size_t column = 0; column < record_words[kind]; column++)
                file.word[at++] = bits_of(column < COLUMN_KIND ? value_of(body, column) : NAN);
    file.size = 4 * at;
    return file;
}

// The name is misleading, as only the content counts.
static InputFile *read_tipsy(Tipsy file, bool is_big_endian, GError **error) {
    for (size_t i = 0; i < MAX_WORDS; i++)
        file.word[i] = is_big_endian ? GUINT32_TO_BE(file.word[i]) : GUINT32_TO_LE(file.word[i]);
    g_autofree char *folder = g_dir_make_tmp("kernelscope-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, "bodies.csv", NULL);
    assert_true(g_file_set_contents_full(path, (const char *)file.word, (gssize)file.size,
                                         G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    g_autoptr(Scene) scene = scene_new(&nbody_sim);
    InputFile *input = input_file_read(scene, path, error);
    assert_int_equal(g_remove(path), 0);
    assert_int_equal(g_rmdir(folder), 0);
    return input;
}

static void check_read(Tipsy file) {
    for (int order = 0; order < 2; order++) {
        g_autoptr(InputFile) input = NULL;
        assert_works(input = read_tipsy(file, order, &error));
        g_assert_nonnull(input);
        assert_int_equal(input->rows, file.word[TOTAL]);
        assert_int_equal(input->columns, COLUMNS);
        const double(*rows)[COLUMNS] = g_bytes_get_data(input->values, NULL);
        for (size_t body = 0; body < input->rows; body++) {
            for (size_t column = 0; column < COLUMN_KIND; column++)
                assert_near(rows[body][column], value_of(body, column), 0);
            const int kind = body < file.word[GAS]                     ? KIND_GAS
                             : body < file.word[GAS] + file.word[DARK] ? KIND_DARK
                                                                       : KIND_STAR;
            assert_near(rows[body][COLUMN_KIND], kind, 0);
        }
    }
}

static void check_refusal(Tipsy file, const char *words) {
    assert_refused(read_tipsy(file, false, &error), words);
    assert_refused(read_tipsy(file, true, &error), words);
}

static Tipsy with_word(Tipsy file, size_t at, uint32_t word) {
    file.word[at] = word;
    return file;
}

static void every_kind_is_read_in_both_byte_orders(G_GNUC_UNUSED void **state) {
    check_read(tipsy_of(2, 3, 4));
    check_read(tipsy_of(1, 0, 0));
    check_read(tipsy_of(0, 5, 0));
    check_read(tipsy_of(0, 0, 2));
}

static void the_time_and_the_padding_may_hold_anything(G_GNUC_UNUSED void **state) {
    static const uint32_t garbage[] = {UINT32_MAX, 0xFFFE0000, 0x0000FEFF, 0x6D617373, 3};
    for (size_t i = 0; i < KS_COUNT(garbage); i++)
        check_read(with_word(with_word(tipsy_of(2, 3, 4), PADDING, garbage[i]), 0, garbage[i]));
}

// A file of one star among dark bodies, or of none, still has sizes to go by.
static void any_mix_of_kinds_starts(G_GNUC_UNUSED void **state) {
    const Tipsy files[] = {tipsy_of(2, 3, 4), tipsy_of(0, 6, 0), tipsy_of(0, 6, 1),
                           tipsy_of(1, 0, 0)};
    for (size_t i = 0; i < KS_COUNT(files); i++) {
        g_autoptr(Scene) scene = scene_new(&nbody_sim);
        assert_works(scene->input = read_tipsy(files[i], true, &error));
        assert_works(scene_assign(scene, nbody_sim.input_settings, &error));
        g_autoptr(Engine) engine = start_scene(scene, "cpu");
        g_autofree Body *bodies = bodies_read(engine);
        const size_t last = files[i].word[TOTAL] - 1;
        assert_int_equal(count_of(engine), last + 1);
        assert_near(bodies[last].mass, value_of(last, COLUMN_MASS), 0);
        assert_near(bodies[last].position[1], value_of(last, COLUMN_X + 1), 0);
        assert_near(bodies[last].velocity[2], value_of(last, COLUMN_VX + 2), 0);
        take_steps(engine, 2);
        assert_int_equal(engine_halt_count(engine), 0);
    }
}

static void a_file_cut_anywhere_is_refused(G_GNUC_UNUSED void **state) {
    Tipsy file = tipsy_of(1, 1, 1);
    while (file.size-- > 0) {
        const size_t words = file.size / 4;
        check_refusal(file, words + 1 >= HEADER_WORDS ? "it is truncated"
                            : words > DIMENSIONS      ? "cut off in its header"
                                                      : "cannot read");
    }
}

static void a_file_that_may_be_unpadded_or_cut_is_refused_as_both(G_GNUC_UNUSED void **state) {
    Tipsy file = tipsy_of(1, 1, 1);
    file.size -= 4;
    check_refusal(file, "it is truncated, or its header is unpadded and its first mass is 0");
}

static void a_header_that_lies_is_refused(G_GNUC_UNUSED void **state) {
    const Tipsy file = tipsy_of(2, 3, 4);
    check_refusal(with_word(file, TOTAL, 10), "counts 10 bodies, but 9");
    check_refusal(with_word(file, TOTAL, (uint32_t)-9), "counts -9 bodies");
    check_refusal(with_word(with_word(file, TOTAL, 2000000006), DARK, 2000000000),
                  "promises 2000000006 bodies");
    check_refusal(tipsy_of(0, 0, 0), "it has 0 bodies");

    // In 32 bits, the first has the right total, and the second the right size.
    check_refusal(with_word(with_word(file, GAS, (uint32_t)-1), DARK, 6), "header is damaged");
    check_refusal(with_word(with_word(file, TOTAL, 9 + (1U << 30)), DARK, 3 + (1U << 30)),
                  "it is truncated");

    Tipsy longer = file;
    longer.size += 4;
    check_refusal(longer, "no single snapshot");
}

static void bad_numbers_are_refused_by_body_and_column(G_GNUC_UNUSED void **state) {
    const Tipsy file = tipsy_of(1, 1, 1);
    const size_t dark = HEADER_WORDS + record_words[0];
    const size_t star = dark + record_words[1];
    check_refusal(with_word(file, HEADER_WORDS, bits_of(NAN)), "body 1 has mass = nan");
    check_refusal(with_word(file, dark + 2, bits_of(-INFINITY)), "body 2 has y = -inf");
    check_refusal(with_word(file, star + 6, bits_of(NAN)), "body 3 has vz = nan");
    check_refusal(with_word(file, star, bits_of(-2)), "mass = -2, which must be 0 or more");

    g_autoptr(InputFile) massless = NULL;
    assert_works(massless = read_tipsy(with_word(file, star, bits_of(0)), false, &error));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_is_read_in_both_byte_orders),
        cmocka_unit_test(the_time_and_the_padding_may_hold_anything),
        cmocka_unit_test(any_mix_of_kinds_starts),
        cmocka_unit_test(a_file_cut_anywhere_is_refused),
        cmocka_unit_test(a_file_that_may_be_unpadded_or_cut_is_refused_as_both),
        cmocka_unit_test(a_header_that_lies_is_refused),
        cmocka_unit_test(bad_numbers_are_refused_by_body_and_column),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
