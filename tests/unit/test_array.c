// NumPy files, tables and pictures give their values in the type asked for, or a clear refusal.
#include <errno.h>
#include <glib/gstdio.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "io/array.h"
#include "media/array_file.h"
#include "media/still.h"
#include "support.h"

#define BYTES(text) text, sizeof(text) - 1
#define NPY(type, shape) "{'descr': '" type "', 'fortran_order': False, 'shape': " shape ", }"
#define CONVERTED(dictionary, data, type) read_npy(1, dictionary, BYTES(data), type, &error)

// Frees the array, after comparing it bit for bit.
#define assert_array(call, sizes, type, ...)                                               \
    do {                                                                                   \
        GError *error = NULL;                                                              \
        g_autoptr(Array) array = (call);                                                   \
        check_worked(array, error, __FILE__, __LINE__);                                    \
        g_autofree char *found = shape_text(array->shape);                                 \
        const type wanted[] = {__VA_ARGS__};                                               \
        assert_string_equal(found, sizes);                                                 \
        assert_int_equal(g_bytes_get_size(array->values), sizeof wanted);                  \
        assert_memory_equal(g_bytes_get_data(array->values, NULL), wanted, sizeof wanted); \
    } while (0)

static Array *read_file(const char *name, const char *bytes, size_t size, KsType type,
                        size_t channels, GError **error) {
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    assert_true(g_file_set_contents(path, bytes, (gssize)size, NULL));
    Array *array = array_read(path, type, channels, error);
    g_remove(path);
    g_rmdir(folder);
    assert_true(!array || array->type == type);
    return array;
}

static Array *read_npy(char version, const char *dictionary, const char *data, size_t size,
                       KsType type, GError **error) {
    const char prefix[] = {version, 0, (char)strlen(dictionary), 0, 0, 0};
    g_autoptr(GString) file = g_string_new("\x93NUMPY");
    g_string_append_len(file, prefix, version == 1 ? 4 : 6);
    g_string_append(file, dictionary);
    g_string_append_len(file, data, (gssize)size);
    return read_file("any.txt", file->str, file->len, type, 1, error);
}

static Array *read_table(const char *text, KsType type, GError **error) {
    return read_file("grid.CSV", text, strlen(text), type, 1, error);
}

static void every_numpy_number_is_read(G_GNUC_UNUSED void **state) {
    assert_array(CONVERTED(NPY("|b1", "(3,)"), "\0\1\2", KS_U8), "(3,)", uint8_t, 0, 1, 1);
    assert_array(CONVERTED(NPY("|u1", "(1, 2)"), "\7\xff", KS_U8), "(1, 2)", uint8_t, 7, 255);
    assert_array(CONVERTED(NPY("|i1", "(2,)"), "\x80\x7f", KS_F32), "(2,)", float, -128, 127);
    assert_array(CONVERTED(NPY(">i2", "(2,)"), "\1\2\xff\xfe", KS_I16), "(2,)", int16_t, 258, -2);
    assert_array(CONVERTED(NPY("<u4", "()"), "\1\0\0\x80", KS_I64), "(1,)", int64_t, 0x80000001);
    assert_array(CONVERTED(NPY(">i8", "()"), "\x80\0\0\0\0\0\0\0", KS_I64), "(1,)", int64_t,
                 INT64_MIN);
    assert_array(CONVERTED(NPY("<u8", "()"), "\1\0\0\0\0\0\0\x40", KS_I64), "(1,)", int64_t,
                 0x4000000000000001);
    assert_array(CONVERTED(NPY("<f2", "(4,)"), "\0\x3e\1\0\0\xfc\0\x7e", KS_F32), "(4,)", float,
                 1.5F, 0x1p-24F, -INFINITY, NAN);
    assert_array(CONVERTED(NPY(">f4", "()"), "\xc0\x40\0\0", KS_I8), "(1,)", int8_t, -3);
    assert_array(CONVERTED(NPY(">f8", "()"), "\x7f\xf0\0\0\0\0\0\0", KS_F32), "(1,)", float,
                 INFINITY);
}

static void numpy_headers_may_vary(G_GNUC_UNUSED void **state) {
    static const char fortran[] = "{\"shape\":(2L,3L,2L),\"fortran_order\":True,\"descr\":\"u1\"}";
    for (char version = 1; version <= 3; version++)
        assert_array(
            read_npy(version, fortran, BYTES("\0\1\2\3\4\5\6\7\10\11\12\13"), KS_U8, &error),
            "(2, 3, 2)", uint8_t, 0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11);
}

static void other_numpy_files_are_refused(G_GNUC_UNUSED void **state) {
    static const char *const cases[][2] = {
        {NPY("|O", "(2,)"), "Python objects"},
        {"{'descr': [('shape', '<f8')], 'fortran_order': False, 'shape': (2,)}", "structured"},
        {NPY("<c8", "(2,)"), "complex numbers"},
        {NPY("<U2", "(2,)"), "strings"},
        {NPY("<M8[s]", "(2,)"), "dates"},
        {NPY("<f16", "(2,)"), "not of 16, 32 or 64 bits"},
        {NPY("|u1", "(1, 1, 1, 1, 2)"), "5 dimensions"},
        {NPY("|u1", "(2, 0)"), "(2, 0) has no elements"},
        {NPY("<f8", "(4294967296, 4294967296)"), "over the limit of 2 GiB"},
        {NPY("|u1", "(2147483649,)"), "over the limit of 2 GiB"},
        {NPY("|u1", "(3,)"), "it is cut short"},
        {NPY("|u1", "(1,)"), "just one array"},
        {NPY("|u1", "(-2,)"), "header is damaged"},
        {NPY("<i3", "(2,)"), "header is damaged"},
        {"{'descr': '|u1', 'shape': (2,)}", "header is damaged"},
    };
    for (size_t i = 0; i < KS_COUNT(cases); i++)
        assert_refused(CONVERTED(cases[i][0], "\1\2", KS_U8), cases[i][1]);
    assert_refused(read_npy(4, NPY("|u1", "()"), BYTES("\1"), KS_U8, &error), "version 4");
    assert_refused(read_file("a", BYTES("\x93NUMPY\1"), KS_U8, 1, &error), "cut short");
    assert_refused(read_file("a", BYTES("\x93NUMPY\1\0v\0{'descr'"), KS_U8, 1, &error),
                   "cut short");
    assert_refused(read_file("a.npz", BYTES("PK\3\4"), KS_U8, 1, &error), "such as .npz");
    assert_refused(read_file("a.npy", BYTES("1,2\n"), KS_U8, 1, &error), "with numpy.save");
    assert_refused(array_read("/no/such.npy", KS_U8, 1, &error), g_strerror(ENOENT));
}

static void values_must_fit_the_type(G_GNUC_UNUSED void **state) {
    assert_refused(CONVERTED(NPY("|i1", "(2, 2)"), "\1\2\xff\xfe", KS_U64), "[1, 0] is -1, but");
    assert_refused(CONVERTED(NPY("|u1", "(2,)"), "\x7f\x80", KS_I8),
                   "[1] is 128, but the type char holds whole numbers from -128 to 127");
    assert_refused(CONVERTED(NPY("<f2", "()"), "\0\x3e", KS_I32), "[0] is 1.5,");
    assert_refused(CONVERTED(NPY("<f2", "()"), "\0\xfe", KS_I32), "[0] is nan,");
    assert_refused(CONVERTED(NPY(">f4", "()"), "\x5f\0\0\0", KS_I64), "is 9.223372036854776e+18");
    assert_refused(CONVERTED(NPY(">f4", "()"), "\x5f\x80\0\0", KS_U64),
                   "is 1.8446744073709552e+19");
    assert_refused(CONVERTED(NPY(">f8", "()"), "\x7f\0\0\0\0\0\0\0", KS_F32), "large for a float");
    assert_refused(read_table("a,b\n1,2\n3,300\n", KS_U8, &error),
                   "line 3, column 2: the value at [1, 1] is 300");
    assert_refused(read_table("1 1e39", KS_F32, &error), "[1] is 1e39, which is too large");
    assert_refused(read_table("1e999", KS_F64, &error), "too large for a double");
    static const char *const cells[] = {
        "18446744073709551616", "1.00000000000000000001", "-1", "1e20", "1e-999", "inf"};
    for (size_t i = 0; i < KS_COUNT(cells); i++)
        assert_refused(read_table(cells[i], KS_U64, &error), "holds whole numbers");
}

static void tables_keep_every_digit(G_GNUC_UNUSED void **state) {
    assert_array(
        read_table("9007199254740993 -9223372036854775808 1.50e1 200e-2 -0 0e999", KS_I64, &error),
        "(6,)", int64_t, 9007199254740993, INT64_MIN, 15, 2, 0, 0);
    assert_array(read_table("18446744073709551615", KS_U64, &error), "(1,)", uint64_t, UINT64_MAX);
    assert_array(read_table("1.234;2,0", KS_I16, &error), "(2,)", int16_t, 1234, 2);
    assert_array(read_table("NaN,-Inf\n+inf,-0\n", KS_F32, &error), "(2, 2)", float, NAN, -INFINITY,
                 INFINITY, -0.0F);
}

#define FIRST "1.5,-2,3\n"
#define SECOND "4,0.25,6000\n"
#define ROWS FIRST SECOND

static void tables_are_read_as_people_save_them(G_GNUC_UNUSED void **state) {
    static const char *const texts[] = {
        ROWS,
        "\xef\xbb\xbf"
        "1.5,-2,3,\r\n,,\r\n\r\n4,0.25,6000,,",
        "sep=;\r1,5;-2;3\r4;0,25;6.000\r",
        "a\tb\tc\n1,5\t-2\t3\n4\t0,25\t6 000\n",
        "x (au) y (au) z (au)\n  1,5  -2 3\n4 0,25\t6e3\n",
        "1.5 | -2 | 3\n4 | .25 | 6000\n",
        "\"1,5\",\"-2\",3\n4, \"0,25\" ,6000\n",
        "Run 3, \"final\nExported 2024-05-01,,\n\nx1,x 2,\"z, up\"\n" ROWS,
        "Bodies, at rest\n" ROWS,
        "a,b,c\n-,-,\n" ROWS,
        "# 9,9,9\n#a,b,c\n" FIRST "#9,9,9\n" SECOND,
        "a,b,c\n" FIRST "a,b,c\n" SECOND,
        "0,1,2\n1.5,-2.0,3.0\n4.0,0.25,6000.0\n",
        "1.5D+00 -2.0d0 3\n4 2.5D-01 6000\n",
        ",0,1,2\n0," FIRST "1," SECOND,
        "\t0\t1\t2\n0\t1.5\t-2\t3\n1\t4\t0.25\t6000\n",
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\"," FIRST "\"2\"," SECOND,
    };
    for (size_t i = 0; i < KS_COUNT(texts); i++)
        assert_array(read_table(texts[i], KS_F64, &error), "(2, 3)", double, 1.5, -2, 3, 4, 0.25,
                     6000);
}

static void a_single_row_or_column_has_rank_one(G_GNUC_UNUSED void **state) {
    static const char *const texts[] = {
        "1.5\n2\n",   "1.5,2",        "Run 3\n1.5\n2",    "x\n1,5\n2\n", "length (mm)\n1,5\n2,0\n",
        "1,5;\n2;\n", "\"1,5\"\n2\n", ",0\n0,1.5\n1,2\n",
    };
    for (size_t i = 0; i < KS_COUNT(texts); i++)
        assert_array(read_table(texts[i], KS_F64, &error), "(2,)", double, 1.5, 2);
}

static void a_count_from_zero_may_be_data(G_GNUC_UNUSED void **state) {
    assert_array(read_table("0,1,2\n3,4,5\n", KS_U8, &error), "(2, 3)", uint8_t, 0, 1, 2, 3, 4, 5);
    assert_array(read_table("0,1,2\n", KS_U8, &error), "(3,)", uint8_t, 0, 1, 2);
    assert_array(read_table("0 1\n1 0\n", KS_U8, &error), "(2, 2)", uint8_t, 0, 1, 1, 0);
    assert_array(read_table("0.0,1,2\n7,8,9\n", KS_U8, &error), "(2, 3)", uint8_t, 0, 1, 2, 7, 8,
                 9);
}

static void a_lone_comma_needs_evidence(G_GNUC_UNUSED void **state) {
    assert_array(read_table("1,5\n2,5\n", KS_U8, &error), "(2, 2)", uint8_t, 1, 5, 2, 5);
    assert_array(read_table("x,y\n1,5\n2,5\n", KS_F32, &error), "(2, 2)", float, 1, 5, 2, 5);
    assert_array(read_table("1,5\n2,-5\n", KS_F32, &error), "(2, 2)", float, 1, 5, 2, -5);
    static const char *const texts[] = {"\n1,5\n2,5\n", "2\n1,5\n", "My data\n1,5\n",
                                        "x, mm\n1,5\n"};
    for (size_t i = 0; i < KS_COUNT(texts); i++)
        assert_refused(read_table(texts[i], KS_F32, &error),
                       "line 2, column 1: '1,5' could be one number or two");
}

static void bad_tables_are_refused(G_GNUC_UNUSED void **state) {
    static const char *const cases[][2] = {
        {"", "the file is empty"},
        {"a,b\n", "found no row of numbers"},
        {FIRST "4,5\n", "line 2, column 3: the row has 2 cells, but line 1 has 3"},
        {"x,y\n1,5,2,5\n", "line 2, column 3: the row has 4 cells, but line 1 has 2"},
        {" a b\n0 5 6\n", "line 2, column 3: the row has 3 cells, but line 1 has 2"},
        {FIRST "4,,6\n", "line 2, column 2: the cell is empty"},
        {"\t2\n3\t4\n", "line 1, column 1: the cell is empty"},
        {",0,1\n5,6,7\n", "line 1, column 1: the cell is empty"},
        {"x\n1\n\"\"\n2\n", "line 3, column 1: the cell is empty"},
        {"1+2i,3-1i\n1,2\n", "line 1, column 1: '1+2i' is not a number"},
        {"0,1,2\n7,8,9\n", "line 1 could be a row, or a header"},
        {"0\n1.5\n2.5\n", "line 1 could be a row, or a header"},
        {"1,x,y\n" ROWS, "line 1, column 2: 'x' is not a number"},
        {"1 2 # a note on it\n3 4\n", "line 1, column 3: '#' is not a number"},
        {"name,x\na,1\nb,2\n", "line 2, column 1: 'a' is not a number"},
        {"n/a\n2\n", "line 1, column 1: 'n/a' is not a number"},
        {"x\nabout 1.5\n2\n", "line 2, column 1: 'about 1.5' is not a number"},
        {"\uff11\n2\n", "line 1, column 1: '\uff11' is not a number"},
        {"#DIV/0!\n2\n", "line 1, column 1: '#DIV/0!' could begin a row"},
        {FIRST "#N/A,2,3\n", "line 2, column 1: '#N/A' could begin a row"},
        {"\"" ROWS, "line 1, column 1: the quote is never closed"},
        {"a,b,c\n\"" ROWS, "line 2, column 1: the quote is never closed"},
        {",a,b\n0,1,2\n7,3,4\n", "line 3, column 1: the column has no name, but '7'"},
        {"1\t2,345\n", "line 1, column 2: the comma in '2,345' could mark"},
    };
    for (size_t i = 0; i < KS_COUNT(cases); i++)
        assert_refused(read_table(cases[i][0], KS_F64, &error), cases[i][1]);
}

static void tables_may_be_very_wide(G_GNUC_UNUSED void **state) {
    enum { WIDEST = 65536 };
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < WIDEST; i++)
        g_string_append_printf(text, "%d.000000000000000000e+00 ", i);
    g_autoptr(Array) array = read_table(text->str, KS_U16, NULL);
    assert_non_null(array);
    assert_int_equal(array->shape.size[0], WIDEST);
    assert_int_equal(((const uint16_t *)g_bytes_get_data(array->values, NULL))[WIDEST - 1], 65535);
    g_string_append(text, "1");
    assert_refused(read_table(text->str, KS_U16, &error), "over the limit of 65,536 numbers");
}

#define PICTURE(bytes, type, channels) read_file("picture", BYTES(bytes), type, channels, &error)
#define GREY "P5 3 1 255\n\0\x33\xff"
#define DEEP "P5 1 2 65535\n\1\2\xff\xff"
#define COLOUR "P6 2 1 255\n\xff\0\x33\1\2\3"

static void pictures_give_counts_or_fractions(G_GNUC_UNUSED void **state) {
    assert_array(PICTURE(GREY, KS_I32, 1), "(1, 3)", int32_t, 0, 51, 255);
    assert_array(PICTURE(GREY, KS_F64, 1), "(1, 3)", double, 0, 0.2, 1);
    assert_array(PICTURE(DEEP, KS_U16, 1), "(2, 1)", uint16_t, 258, 65535);
    assert_array(PICTURE(DEEP, KS_F64, 1), "(2, 1)", double, 258 / 65535.0, 1);
    assert_array(PICTURE(COLOUR, KS_U8, 3), "(1, 2, 3)", uint8_t, 255, 0, 51, 1, 2, 3);
    assert_array(PICTURE(COLOUR, KS_U8, 4), "(1, 2, 4)", uint8_t, 255, 0, 51, 255, 1, 2, 3, 255);
    assert_array(PICTURE("P6 1 1 255\n\xff\0\x33", KS_F32, 4), "(1, 1, 4)", float, 1, 0, 0.2F, 1);
    assert_refused(PICTURE(DEEP, KS_U8, 1), "[0, 0] is 258");
    assert_refused(PICTURE(COLOUR, KS_I8, 3), "[0, 0, 0] is 255");
    assert_refused(PICTURE(DEEP, KS_U16, 3), "more than 8 bits");
    assert_refused(PICTURE("P5 16000 16000 255\n\0\0\0\0", KS_U8, 1), "limit of 250,000,000");
    assert_refused(PICTURE("Dear reader", KS_U8, 1), "not a video or a picture");
}

static void a_damaged_picture_is_refused(G_GNUC_UNUSED void **state) {
    g_autofree char *path = NULL;
    close(g_file_open_tmp("XXXXXX.jpg", &path, NULL));
    uint8_t pixels[64 * 64];
    for (size_t i = 0; i < sizeof pixels; i++)
        pixels[i] = (uint8_t)(i * i / 7);
    assert_works(still_write(path, &(Still){64, 64, STILL_GREY8, pixels}, &error));
    assert_int_equal(truncate(path, 1500), 0);
    assert_refused(array_read(path, KS_U8, 1, &error), "the picture is damaged");
    g_remove(path);
}

static Array *read_pipe(const char *bytes, size_t size, GError **error) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], bytes, size), size);
    g_autofree char *path = g_strdup_printf("/dev/fd/%d", ends[0]);
    close(ends[1]);
    Array *array = array_read(path, KS_U8, 1, error);
    close(ends[0]);
    return array;
}

static void pipes_are_read(G_GNUC_UNUSED void **state) {
    assert_array(read_pipe(BYTES(GREY), &error), "(1, 3)", uint8_t, 0, 51, 255);
    assert_array(read_pipe(BYTES("\x93NUMPY\1\0\x37\0" NPY("|u1", "()") "\7"), &error), "(1,)",
                 uint8_t, 7);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_numpy_number_is_read),
        cmocka_unit_test(numpy_headers_may_vary),
        cmocka_unit_test(other_numpy_files_are_refused),
        cmocka_unit_test(values_must_fit_the_type),
        cmocka_unit_test(tables_keep_every_digit),
        cmocka_unit_test(tables_are_read_as_people_save_them),
        cmocka_unit_test(a_single_row_or_column_has_rank_one),
        cmocka_unit_test(a_count_from_zero_may_be_data),
        cmocka_unit_test(a_lone_comma_needs_evidence),
        cmocka_unit_test(bad_tables_are_refused),
        cmocka_unit_test(tables_may_be_very_wide),
        cmocka_unit_test(pictures_give_counts_or_fractions),
        cmocka_unit_test(a_damaged_picture_is_refused),
        cmocka_unit_test(pipes_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
