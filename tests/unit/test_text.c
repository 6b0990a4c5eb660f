// Numbers and names as people type and read them.
#include <float.h>

#include "support.h"

static void reals_are_read(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *text;
        double value;
    } cases[] = {{"2.5", 2.5},  {"2,5", 2.5}, {" -3 ", -3},     {"+1e-3", 0.001},
                 {".25", 0.25}, {"-0", 0},    {"0,125", 0.125}, {"2,2691", 2.2691}};
    for (size_t i = 0; i < KS_COUNT(cases); i++) {
        double value = NAN;
        assert_works(parse_real(cases[i].text, "x", &value, &error));
        assert_memory_equal(&value, &cases[i].value, sizeof value);
    }
}

static void bad_reals_are_refused(G_GNUC_UNUSED void **state) {
    static const char *const texts[] = {"",    " ",    "nan", "inf",   "-inf", "1e999",
                                        "two", "2.5x", "1 2", "1.2.3", "\xff"};
    double value = 7;
    for (size_t i = 0; i < KS_COUNT(texts); i++)
        assert_refused(parse_real(texts[i], "heat", &value, &error), "heat must be a finite");
    assert_refused(parse_real("1,024", "size", &value, &error), "decimals or thousands");
    assert_near(value, 7, 0);
}

static void counts_are_whole_and_in_range(G_GNUC_UNUSED void **state) {
    uint64_t value = 0;
    assert_works(parse_count("1e6", "n", 1000000, &value, &error));
    assert_int_equal(value, 1000000);
    assert_works(parse_count("18446744073709551615", "n", UINT64_MAX, &value, &error));
    assert_int_equal(value, UINT64_MAX);
    assert_refused(parse_count("18446744073709551616", "n", UINT64_MAX, &value, &error), "whole");
    static const char *const texts[] = {"101", "-1", "1.5", "1e3", "nan", ""};
    for (size_t i = 0; i < KS_COUNT(texts); i++)
        assert_refused(parse_count(texts[i], "n", 100, &value, &error), "from 0 to 100");
}

static void exact_numbers_read_back(G_GNUC_UNUSED void **state) {
    static const double values[] = {0.1 + 0.2, 1.0 / 3, -G_PI, DBL_MAX, DBL_MIN, 1e-300, 1024};
    for (size_t i = 0; i < KS_COUNT(values); i++) {
        double value = NAN;
        assert_works(parse_real(format_exact(values[i]).text, "x", &value, &error));
        assert_near(value, values[i], 0);
    }
    assert_string_equal(format_exact(0.1).text, "0.1");
    assert_string_equal(format_exact(1048576).text, "1048576");
}

static void rounded_numbers_are_short(G_GNUC_UNUSED void **state) {
    assert_string_equal(format_rounded(0).text, "0");
    assert_string_equal(format_rounded(0.012345).text, "0.0123");
    assert_string_equal(format_rounded(-45.67).text, "-45.7");
    assert_string_equal(format_rounded(999.7).text, "1,000");
    assert_string_equal(format_rounded(-123456789).text, "-123,456,789");
    assert_string_equal(format_bytes(512).text, "512 bytes");
    assert_string_equal(format_bytes(1536).text, "1.50 KiB");
    assert_string_equal(format_bytes(0x1p27).text, "128 MiB");
    assert_string_equal(format_bytes(0x1p50).text, "1,024 TiB");
}

static void powers_have_one_digit(G_GNUC_UNUSED void **state) {
    static const struct {
        double value;
        const char *text;
    } cases[] = {{3.2e-7, "3e-7"}, {-4.6e-12, "-5e-12"}, {9.7e-5, "1e-4"},    {2, "2e0"},
                 {61000, "6e4"},   {-DBL_MAX, "-2e308"}, {DBL_MIN, "2e-308"}, {INFINITY, "inf"}};
    for (size_t i = 0; i < KS_COUNT(cases); i++)
        assert_string_equal(format_power(cases[i].value).text, cases[i].text);
}

static void words_are_never_empty(G_GNUC_UNUSED void **state) {
    g_auto(GStrv) words = split_words("  one\t two\r\nthree ");
    g_autofree char *joined = g_strjoinv("|", words);
    assert_string_equal(joined, "one|two|three");
    g_auto(GStrv) none = split_words(" \n");
    assert_int_equal(g_strv_length(none), 0);
}

static void names_are_found_loosely(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *name;
        double more;
    } rows[] = {{"heat"}, {"heat-bath"}, {"group_size"}};
    const Names names = NAMES(rows, KS_COUNT(rows));
    assert_int_equal(names_find(names, "heat", "rule", NULL), 0);
    assert_int_equal(names_find(names, "HEAT_bath", "rule", NULL), 1);
    assert_int_equal(names_find(names, "group-size", "rule", NULL), 2);
    assert_refused(names_find(names, "hea", "rule", &error) >= 0,
                   "unknown rule 'hea'; choose from: heat, heat-bath, group_size");
    assert_false(names_match("heat", ""));
}

static void the_inspectors_numbers_have_four_digits(G_GNUC_UNUSED void **state) {
    assert_string_equal(format_four_digits(312345).text, "312345");
    assert_string_equal(format_four_digits(-3.12345e9).text, "-3.123e9");
    assert_string_equal(format_four_digits(0.00312345).text, "0.003123");
    assert_string_equal(format_four_digits(3.12345e-5).text, "3.123e-5");
    assert_string_equal(format_four_digits(0.5).text, "0.5");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reals_are_read),
        cmocka_unit_test(bad_reals_are_refused),
        cmocka_unit_test(counts_are_whole_and_in_range),
        cmocka_unit_test(exact_numbers_read_back),
        cmocka_unit_test(rounded_numbers_are_short),
        cmocka_unit_test(powers_have_one_digit),
        cmocka_unit_test(words_are_never_empty),
        cmocka_unit_test(names_are_found_loosely),
        cmocka_unit_test(the_inspectors_numbers_have_four_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
