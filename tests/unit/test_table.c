// Tables as people save them give the same numbers as a clean one, or a refusal that says where.
#include <float.h>
#include <glib/gstdio.h>
#include <locale.h>
#include <string.h>

#include "io/table.h"
#include "support.h"

enum { COLUMNS = 4, MAX_ROWS = 5 };
static const char *const columns[] = {"mass|m", "x", "y", "vx", NULL};

#define HEADER "mass,x,y,vx\n"
#define FIRST "1.5,-2,3,4\n"
#define SECOND "5,6,0.25,8000\n"
#define ROWS FIRST SECOND
#define SPACED_ROWS "1.5 -2 3 4\n5 6 0.25 8000\n"
#define SEMICOLON_ROWS "1,5;-2;3;4\n5;6;0,25;8000\n"

static Table *read_bytes(const char *text, size_t size, GError **error) {
    g_autoptr(GBytes) bytes = g_bytes_new(text, size); // No final zero to hide an overrun.
    return table_read(bytes, columns, MAX_ROWS, error);
}

static Table *read_text(const char *text) {
    g_autoptr(GError) error = NULL;
    Table *table = read_bytes(text, strlen(text), &error);
    if (!table)
        fail_msg("%s\nwas refused: %s", text, error->message);
    return table;
}

static void assert_all_read_as_clean(const char *const *texts, size_t count) {
    static const double clean[] = {1.5, -2, 3, 4, 5, 6, 0.25, 8000};
    for (size_t i = 0; i < count; i++) {
        g_autoptr(Table) table = read_text(texts[i]);
        bool same = table->rows * COLUMNS == KS_COUNT(clean);
        for (size_t at = 0; same && at < KS_COUNT(clean); at++)
            same = table->values[at] == clean[at];
        if (!same)
            fail_msg("%s\nwas misread", texts[i]);
    }
}

typedef struct {
    const char *text;
    const char *words;
} Refusal;

static void assert_all_refused(const Refusal *cases, size_t count) {
    for (size_t i = 0; i < count; i++)
        assert_refused(read_bytes(cases[i].text, strlen(cases[i].text), &error), cases[i].words);
}

static void separators_and_line_ends_do_not_matter(G_GNUC_UNUSED void **state) {
    static const char *const texts[] = {
        HEADER ROWS,
        "\xef\xbb\xbf" HEADER ROWS,
        "mass;x;y;vx\n" SEMICOLON_ROWS,
        "sep=;\nmass;x;y;vx\n" SEMICOLON_ROWS,
        "mass\tx\ty\tvx\n1,5\t-2\t3\t4\n5\t6\t0,25\t8000\n",
        "mass | x | y | vx\n1.5 | -2 | 3 | 4\n5 | 6 | 0.25 | 8000\n",
        "  mass   x  y vx\n  1.5  -2 \t3 4 \n5 6 0.25\t8000\n",
        "mass,x,y,vx\r\n1.5,-2,3,4\r\n5,6,0.25,8000\r\n",
        "mass,x,y,vx\r1.5,-2,3,4\r5,6,0.25,8000\r",
        HEADER FIRST "5,6,0.25,8000",
        "\"mass\",\"x\",\"y\",\"vx\"\n\"1,5\",\" -2 \",3,4\n5,6,\"0,25\",\"8000\"",
        " mass , x , y , vx \n 1.5 ,\t-2 , 3\u00a0, 4 \n" SECOND,
        "\n,,,\n" HEADER "\n \n" FIRST ",,,\n" SECOND ",,,,,\n\n",
        "mass,x,y,vx,,\n1.5,-2,3,4,\n5,6,0.25,8000,,,\n",
        HEADER "0.15D+01,-2.d0,3,4\n" SECOND,
        HEADER "+15E-1,\u22122,3.,4\n5,6,.25,8e+3\n",
    };
    assert_all_read_as_clean(texts, KS_COUNT(texts));
}

static void titles_and_comments_are_passed_over(G_GNUC_UNUSED void **state) {
    static const char *const texts[] = {
        "Bodies; run 3, \"final\n2024\n1,2,3\nx, y\n\n" HEADER ROWS,
        "\"Bodies\n\"mass\",x,y,vx\n" ROWS,
        "Bodies, in orbit, at rest\nmass;x;y;vx\n" SEMICOLON_ROWS,
        "The mass x y vx of each\n" HEADER ROWS,
        "Café\n" HEADER ROWS,
        "% A comment\n" HEADER FIRST "% 1,2,3,4\n" SECOND,
        "2\n" SPACED_ROWS,
        "Bodies\n2,,,\n" ROWS,
        "# It's \"new\n" HEADER "# a,\"b\n" FIRST "#9,9,9,9\n# 9,9,9,9\n#\n" SECOND,
        "Two bodies, 2024\nBodies,2\n" ROWS,
        "Two bodies,,,\n" ROWS,
        "# 9,9,9,9\n" ROWS,
        "# Two bodies in orbit\n" SPACED_ROWS,
        "sep=;\n" SEMICOLON_ROWS,
    };
    assert_all_read_as_clean(texts, KS_COUNT(texts));
}

static void headers_are_matched_by_name(G_GNUC_UNUSED void **state) {
    static const char *const texts[] = {
        ROWS,
        SPACED_ROWS,
        SEMICOLON_ROWS,
        "VX,Y,Mass,X\n4,3,1.5,-2\n8000,0.25,5,6\n",
        "mass (kg),x [au],\"y\n(au)\",v_x\n" ROWS,
        "mass (kg) x [au] y v_x (km/s)\n" SPACED_ROWS,
        "# m [1e10 Msun] x [kpc] y vx (km / s)\n" SPACED_ROWS,
        "# x mass y vx\n-2 1.5 3 4\n6 5 0.25 8000\n",
        "# x mass y vx\n-2,1.5,3,4\n6,5,0.25,8000\n",
        "M,x,y,vx\n" ROWS,
        "m,mass,x,y,vx\n9," FIRST "9," SECOND,
        "," HEADER "0," FIRST "1," SECOND,
        "#," HEADER "1," FIRST "2," SECOND,
        "name," HEADER "\"Sun, \"\"the\"\"\n# star\"," FIRST "," SECOND,
        "mass,x,y,vx,note\n1.5,-2,3,4,\n5,6,0.25,8000,fast\n",
        HEADER FIRST "\xef\xbb\xbf" HEADER SECOND,
    };
    assert_all_read_as_clean(texts, KS_COUNT(texts));
}

static void bad_headers_are_refused(G_GNUC_UNUSED void **state) {
    static const Refusal cases[] = {
        {"", "the file is empty"},
        {"\nDear reader\n", "found no row of numbers"},
        {"Title\n" HEADER ",,,\n", "line 2: the header has no rows"},
        {"mass,x,y\n1,2,3\n", "line 1: the header has no column 'vx'"},
        {"# x y vx q\n" SPACED_ROWS, "line 1: the header has no column 'mass'"},
        {"# mass x y (au vx\n" SPACED_ROWS, "line 1: the header has no column 'vx'"},
        {"# x (in m ) y vx q\n" SPACED_ROWS, "line 1: the header has no column 'mass'"},
        {"# x q u w\n" ROWS, "line 1: the header has no column 'mass'"},
        {"# x_kpc y_kpc vx_kms mass_msun\n" SPACED_ROWS, "line 1: the header has no column 'mass'"},
        {"a,b,c,d\n" ROWS, "line 1: the header has no column 'mass'"},
        {"mass,x,y,vx,X (au)\n", "line 1, column 5: 'x' is already the name of column 2"},
        {"x,mass\",y,vx\n" ROWS, "line 1, column 2: a quote is out of place"},
        {HEADER FIRST "x,mass,y,vx\n" SECOND, "line 3: this header puts the columns in another"},
        {HEADER FIRST "# x,mass,y,vx\n" SECOND, "line 3: this header puts the columns in another"},
    };
    assert_all_refused(cases, KS_COUNT(cases));
}

static void bad_rows_are_refused(G_GNUC_UNUSED void **state) {
    static const Refusal cases[] = {
        {HEADER FIRST "5,6,0.", "line 3, column 4 (vx): the row has 3 cells, but line 1 has 4"},
        {HEADER "1,5,2,3,4\n", "line 2, column 5: the row has 5 cells"},
        {"mass,x,y,vx,note\n1,2,3,4,\n1,5,2,3,4,\n", "line 3, column 6: the row has 6 cells"},
        {"1,2,3,4,5\n", "line 1, column 5: the row has 5 cells, but without a header"},
        {HEADER "1,,3,4\n", "line 2, column 2 (x): the cell is empty"},
        {"mass\tx\ty\tvx\n1\t\t3\t4\n", "line 2, column 2 (x): the cell is empty"},
        {HEADER "1,\"2,3,4\n" ROWS, "line 2, column 2: the quote is never closed"},
        {"name," HEADER "\"a," FIRST "\"b\"," SECOND, "line 2, column 1: the quote is never"},
        {HEADER "1,2,3,4\"\n", "line 2, column 4: a quote is out of place"},
        {HEADER FIRST "#N/A,2,3,4\n", "line 3, column 1 (mass): '#N/A' could begin a row"},
        {"name," HEADER "#1," FIRST, "line 2, column 1: '#1' could begin a row"},
        {"name," HEADER "a," FIRST "Total," FIRST, "line 3, column 1: 'Total' seems to sum up"},
        {HEADER "1,2,3\n" HEADER ROWS, "line 2, column 4"},
        {HEADER ROWS ROWS ROWS, "line 7: the table has more than 5 rows"},
        {HEADER "\"1\",2,3,4\n" ROWS ROWS FIRST, "line 7: the table has more than 5 rows"},
    };
    assert_all_refused(cases, KS_COUNT(cases));
}

static void a_damaged_first_row_is_no_title(G_GNUC_UNUSED void **state) {
    static const Refusal cases[] = {
        {"1,2,abc,4\n" ROWS, "line 1, column 3 (y): 'abc' is not a number"},
        {"Title\nl,2,3,4\n" ROWS, "line 2, column 1 (mass): 'l' is not a number"},
        {"1,nan,nan,nan\n" ROWS, "line 1, column 2 (x)"},
        {"1,,,\n" ROWS, "line 1 counts 1 row, but there are 2"},
        {"1+2i,3-1i,2i,4i\n" ROWS, "line 1, column 1 (mass): '1+2i' is not a number"},
        {"1,2\n" ROWS, "line 1, column 3 (y): the row has 2 cells"},
        {"1;2;3;x\n" ROWS, "line 1, column 2 (x): the row has 1 cell,"},
        {"\"1,2,3,4\n" ROWS, "line 1, column 1: the quote is never closed"},
        {"#DIV/0!,2,3,4\n" ROWS, "line 1, column 1 (mass): '#DIV/0!' could begin a row"},
    };
    assert_all_refused(cases, KS_COUNT(cases));
}

static void only_finite_decimal_numbers_are_read(G_GNUC_UNUSED void **state) {
    static const char *const cells[] = {"nan", "-inf", "Infinity", "1e999",    "0x1p3",
                                        "1e",  "-",    ".",        "1.2.3",    "1 2",
                                        "2kg", "5%",   "--1",      "1,234,56", "1,"};
    for (size_t i = 0; i < KS_COUNT(cells); i++) {
        g_autofree char *text = g_strdup_printf("y;mass;x;vx\n\n1;2;%s;4\n", cells[i]);
        g_autofree char *words = g_strdup_printf("line 3, column 3 (x): '%s' is ", cells[i]);
        assert_refused(read_bytes(text, strlen(text), &error), words);
    }
}

static void the_whole_file_settles_doubtful_marks(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *text;
        double first;
    } cases[] = {
        {"1,234;2;3;4\n", 1.234},
        {"1.234;2;3;4\n1;2;3;0.5\n", 1.234},
        {"1.234;2;3;4\n1;2;3;0,5\n", 1234},
        {"1,234\t2\t3\t4\n1\t2\t3\t0,125\n", 1.234},
        {"1,234\t2\t3\t4\n1\t2\t3\t0.5\n", 1234},
        {"1.234\t2\t3\t4\n", 1.234},
        {"1.234,2,3,4\n", 1.234},
        {"\"1,234\",2,3,\"1,234,567\"\n", 1234},
        {"\"-1,234.5\",2,3,4\n", -1234.5},
        {"1.234.567,5;2;3;4\n", 1234567.5},
        {"1\u202f234,5;2;3;4\n", 1234.5},
        {"1'234.5;2;3;4\n", 1234.5},
        {"1,234e2\t2\t3\t4\n", 123.4},
    };
    for (size_t i = 0; i < KS_COUNT(cases); i++) {
        g_autoptr(Table) table = read_text(cases[i].text);
        assert_near(table->values[0], cases[i].first, 0);
    }
}

static void unsettled_marks_are_refused(G_GNUC_UNUSED void **state) {
    static const Refusal cases[] = {
        {"1\t2,345\t3\t4\n", "line 1, column 2 (x): the comma in '2,345' could mark decimals or"},
        {"\"1,234\",2,3,4\n", "the comma in '1,234' could mark"},
        {"1,234;0.5;3;4\n", "the comma in '1,234' could mark"},
        {"1.234;2;3;4\n", "the point in '1.234' could mark"},
        {"1.234\t0,5\t0.5\t4\n", "the point in '1.234' could mark"},
        {"1.234.567,0.5,3,4\n", "the point in '1.234.567' could mark"},
    };
    assert_all_refused(cases, KS_COUNT(cases));
}

static void rows_know_their_lines(G_GNUC_UNUSED void **state) {
    g_autoptr(Table) table =
        read_text("Title\r\n\r\nname," HEADER "\"two\r\nlines\"," FIRST "\r# note\rb," SECOND);
    assert_int_equal(table->rows, 2);
    assert_int_equal(table->lines[0], 4);
    assert_int_equal(table->lines[1], 8);
}

static void other_bytes_get_a_clean_message(G_GNUC_UNUSED void **state) {
    static const char utf16[] = "\xff\xfem\0a\0s\0s\0";
    assert_refused(read_bytes(utf16, sizeof utf16 - 1, &error), "line 1 is not UTF-8 text; save");
    static const Refusal cases[] = {
        {HEADER "\x1b[m\u00e9,2,3,4\n", "'?[m\u00e9' is not a number"},
        {HEADER ROWS "# caf\xe9\n", "line 4 is not UTF-8"},
        {HEADER "abcdefghijklmnopqrstuvwxyzabcde\u00e9xyz,2,3,4\n", "abcde\u00e9...' is not"},
    };
    assert_all_refused(cases, KS_COUNT(cases));
    g_autofree char *filler = g_strnfill(5 << 20, '1');
    g_autofree char *text = g_strconcat(HEADER, filler, NULL);
    assert_refused(read_bytes(text, strlen(text), &error), "line 2 is longer than 4 MiB");
}

static void copy_row(const void *source, size_t index, void *row) {
    memcpy(row, (const double *)source + index * COLUMNS, COLUMNS * sizeof(double));
}

static void written_tables_read_back_bit_for_bit(G_GNUC_UNUSED void **state) {
    static const double values[] = {-0.0,     0.1 + 0.2, 1.0 / 3,      1.125,
                                    -DBL_MAX, DBL_MIN,   DBL_TRUE_MIN, 1e22};
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "bodies.csv", NULL);
    g_autofree char *text = NULL;
    setlocale(LC_NUMERIC, "de_DE.UTF-8"); // Decimal commas, where that locale is installed.
    assert_works(table_write(path, columns, 2, copy_row, values, &error));
    assert_works(g_file_get_contents(path, &text, NULL, &error));
    g_autoptr(Table) table = read_text(text);
    setlocale(LC_NUMERIC, "C");
    assert_true(g_str_has_prefix(text, HEADER "-0,0.30000000000000004,"));
    assert_int_equal(table->rows, 2);
    assert_memory_equal(table->values, values, sizeof values);

    g_remove(path);
    g_rmdir(folder);
    assert_refused(table_write(path, columns, 2, copy_row, values, &error), "cannot write");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(separators_and_line_ends_do_not_matter),
        cmocka_unit_test(titles_and_comments_are_passed_over),
        cmocka_unit_test(headers_are_matched_by_name),
        cmocka_unit_test(bad_headers_are_refused),
        cmocka_unit_test(bad_rows_are_refused),
        cmocka_unit_test(a_damaged_first_row_is_no_title),
        cmocka_unit_test(only_finite_decimal_numbers_are_read),
        cmocka_unit_test(the_whole_file_settles_doubtful_marks),
        cmocka_unit_test(unsettled_marks_are_refused),
        cmocka_unit_test(rows_know_their_lines),
        cmocka_unit_test(other_bytes_get_a_clean_message),
        cmocka_unit_test(written_tables_read_back_bit_for_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
