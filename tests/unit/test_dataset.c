// Points with classes give the same result however they were saved, or a refusal that says why.
#include <glib/gstdio.h>
#include <string.h>

#include "io/dataset.h"
#include "io/dataset_csv.h"
#include "support.h"

// A file, and what it must give: a description, or words of the refusal.
typedef struct {
    const char *text;
    const char *result;
} Sample;

static Dataset *read_text(const char *text, GError **error) {
    g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text)); // No final zero to hide an overrun.
    return dataset_read(bytes, "", error);
}

// "columns: rows: classes"
static char *describe(const Dataset *examples) {
    g_autofree char *columns = examples->columns ? g_strjoinv("|", examples->columns) : NULL;
    g_autofree char *classes = g_strjoinv("|", examples->classes);
    GString *text = g_string_new(columns);
    const size_t stride = examples->dimensions + 1;
    for (size_t i = 0; i < examples->rows * stride; i++)
        g_string_append_printf(text, "%s %g",
                               i == 0            ? ":"
                               : i % stride == 0 ? ","
                                                 : "",
                               examples->values[i]);
    g_string_append_printf(text, ": %s", classes);
    return g_string_free(text, FALSE);
}

static void assert_all_read(const Sample *samples, size_t count) {
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Dataset) examples = read_text(samples[i].text, &error);
        g_autofree char *result = examples ? describe(examples) : g_strdup(error->message);
        if (strcmp(result, samples[i].result) != 0)
            fail_msg("%s\ngave %s", samples[i].text, result);
    }
}

static void assert_all_refused(const Sample *samples, size_t count) {
    for (size_t i = 0; i < count; i++)
        assert_refused(read_text(samples[i].text, &error), samples[i].result);
}

#define ROWS "1.5,2,\n3,4,cat\n5,6,dog\n"
#define BARE ": 1.5 2 -1, 3 4 0, 5 6 1: cat|dog"
#define NAMED "x|y|class" BARE

static void the_way_of_saving_does_not_matter(G_GNUC_UNUSED void **state) {
    static const Sample samples[] = {
        {ROWS, BARE},
        {"1.5,2\n3,4,cat\n5,6,dog", BARE},
        {"1.5 2\n 3  4\tcat\n5 6 dog\n", BARE},
        {"1,5;2;?\n3;4;cat\n5;6;dog\n", BARE},
        {"1.5,2,,,\n,,,,\n3,4,cat,,\n5,6,dog,,\n", BARE},
        {"Pets, 2024\n\n# a, b, c\n" ROWS, BARE},
        {"x,y,class\n" ROWS, NAMED},
        {"# x,y,class\n" ROWS, NAMED},
        {"2024\nx,y,class\n" ROWS, NAMED},
        {"x y class\n1.5 2\n3 4 cat\n5 6 dog\n", NAMED},
        {"\xef\xbb\xbfx,y,class\r\n1.5,2,NA\r\n3,4,\"cat\"\r\n5,6,dog\r\n", NAMED},
        {"sep=;\nPets;;\nx;y;class;\n1,5;2;n/a;\n3;4;cat;\n5;6;dog;\n", NAMED},
        {"2024 pets\nx\ty\tclass\n1,5\t2\t\n3\t4\tcat\n5\t6\tdog\n", NAMED},
        {"x,y,class\n1.5,2,NaN\nx,y,class\n3,4,cat\n5,6,dog\n", NAMED},
        {",x,y,class\n0,1.5,2,\n1,3,4,cat\n2,5,6,dog\n", NAMED},
        {"\"\",\"x\",\"y\",\"class\"\n\"1\",1.5,2,NA\n\"2\",3,4,cat\n\"3\",5,6,dog\n", NAMED},
        {"1.234;2,5;a\n", ": 1234 2.5 0: a"},
    };
    assert_all_read(samples, KS_COUNT(samples));
}

static void headers_are_told_from_points(G_GNUC_UNUSED void **state) {
    static const Sample samples[] = {
        {"1.5,big red cat\n2,\n", ": 1.5 0, 2 -1: big red cat"},
        {"1,5;cat\n2,5;dog\n", ": 1.5 0, 2.5 1: cat|dog"},
        {"x,y\n1,\n2,5\n", "x|y: 1 -1, 2 0: 5"},
        {"0,1,cat\n2,3,dog\n", ": 0 1 0, 2 3 1: cat|dog"},
        {"0,1,target\n2,3,target\n", ": 0 1 0, 2 3 0: target"},
        {"0,1,label\n" ROWS, "0|1|label" BARE},
        {"0,1,2,pet\n4,5,6,cat\n", "0|1|2|pet: 4 5 6 0: cat"},
        {"400,410,Class\n4,5,1\n", "400|410|Class: 4 5 0: 1"},
        {"0,1,2,3\n4,5,6,2\n7,8,9,-1\n", "0|1|2|3: 4 5 6 0, 7 8 9 -1: 2"},
        {"0,1,2,3\n4,5,6,3\n", ": 0 1 2 0, 4 5 6 0: 3"},
        {"x,y,z,c\n0,1,2,3\n", "x|y|z|c: 0 1 2 0: 3"},
        {",0,1,2\n0,4,5,1\n", "0|1|2: 4 5 0: 1"},
    };
    assert_all_read(samples, KS_COUNT(samples));
}

static void headings_say_what_the_columns_hold(G_GNUC_UNUSED void **state) {
    static const Sample samples[] = {
        {"class,x,y\n,1.5,2\ncat,3,4\ndog,5,6\n", NAMED},
        {"x;Label;y\n1,5;?;2\n3;cat;4\n5;dog;6\n", "x|y|Label" BARE},
        {"ID,x,y,class\n907,1.5,2,\n15,3,4,cat\n3,5,6,dog\n", NAMED},
        {"Pets\nname,id,target,x,y\nTom,a1,,1.5,2\nFelix,b2,cat,3,4\nRex,c3,dog,5,6\n",
         "x|y|target" BARE},
        {"name,x,y,kind\nTom,1.5,2,\nFelix,3,4,cat\nRex,5,6,dog\n", "x|y|kind" BARE},
        {"# Two class problem\n1.5 2\n3 4 cat\n5 6 dog\n", BARE},
        {"# x y label (0/1)\n1.5 2\n3 4 cat\n5 6 dog\n", BARE},
        {"@attribute x real\n@attribute y real\n@attribute class {cat}\n@data\n1.5,2,?\n3,4,cat % "
         "first\n5,6,'dog'\n",
         NAMED},
        {"x,y,name\n" ROWS, "x|y|name" BARE},
        {"class,x,target\n1,2,cat\n", "class|x|target: 1 2 0: cat"},
        {"% 1. Title, 2 3 4\n@RELATION pets\n@attribute x real\n@attribute 'y' real\n"
         "@attribute class {cat, dog}\n@data\n%\n" ROWS "% 3 rows\n",
         NAMED},
        {"@relation r\n@attribute class {0, 1, 2, 3}\n@attribute x real\n@data\n3,1.5\n1,2\n",
         "x|class: 1.5 1, 2 0: 1|3"},
    };
    assert_all_read(samples, KS_COUNT(samples));

    static const char text[] = "pet,class,x\ncat,1,2\ndog,3,4\n";
    g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
    g_autoptr(Dataset) named = dataset_read(bytes, "Pet", NULL);
    g_autofree char *description = describe(named);
    assert_string_equal(description, "class|x|pet: 1 2 0, 3 4 1: cat|dog");
    assert_refused(dataset_read(bytes, "kind", &error), "no column is headed 'kind'");
}

static void spellings_of_a_class_are_one_class(G_GNUC_UNUSED void **state) {
    static const Sample samples[] = {
        {"1,10\n2,2\n3,2.0\n4,-1.0\n5,-3\n", ": 1 2, 2 1, 3 1, 4 -1, 5 0: -3|2|10"},
        {"1,10\n2,b\n3,2\n", ": 1 0, 2 1, 3 2: 10|b|2"},
        {"1,Éclair\n2,éCLAIR\n3,a\n4,A\n", ": 1 0, 2 0, 3 1, 4 2: Éclair|a|A"},
        {"1,Na\n2,NA\n3,na\n", ": 1 0, 2 -1, 3 -1: Na"},
    };
    assert_all_read(samples, KS_COUNT(samples));
}

#define FLAT "1.5,2,2\n3,4,-1\n5,6,0\n"
#define COUNTED ": 1.5 2 2, 3 4 -1, 5 6 0: 0|1|2|3"
#define SOLID "1,2,3,1\n4,5,6,-1\n7,8,9,0\n"

static void counts_are_told_from_points(G_GNUC_UNUSED void **state) {
    static const Sample samples[] = {
        {"2,1,4,2\n" FLAT, COUNTED},
        {"Title\nLabelled, Unlabelled, Classes, Dimensions\n2,1,4,2,,\n\n" FLAT, COUNTED},
        {"2,1,4,2\n1.5 2 2\n3 4 -1\n5 6 0\n", COUNTED},
        {"2;1;4;2\n1,5;2;2;\n3;4;-1;\n5;6;0;\n", COUNTED},
        {"2,1,4,2\nx,y,class\n" FLAT, "x|y|class" COUNTED},
        {"2,1,2,3\n" SOLID, ": 1 2 3 1, 4 5 6 -1, 7 8 9 0: 0|1"},
        {"9,9,9,1\n" SOLID, ": 9 9 9 1, 1 2 3 1, 4 5 6 -1, 7 8 9 0: 0|1"},
        {"9,9,9,3\n1,2,3,0\n4,5,6,\n", ": 9 9 9 1, 1 2 3 0, 4 5 6 -1: 0|3"},
        {"9,9,9,0\n4,5,6,\n", ": 9 9 9 0, 4 5 6 -1: 0"},
        {"1,2,3,4,\n5,6,7,8,a\n", ": 1 2 3 4 -1, 5 6 7 8 0: a"},
        {"x,y,z,c\n2,1,2,3\n" SOLID, "x|y|z|c: 2 1 2 2, 1 2 3 1, 4 5 6 -1, 7 8 9 0: 0|1|3"},
    };
    assert_all_read(samples, KS_COUNT(samples));
}

static void scikit_learn_names_its_classes(G_GNUC_UNUSED void **state) {
    static const Sample samples[] = {
        {"3,2,ant,bee,cow\n" FLAT, ": 1.5 2 2, 3 4 -1, 5 6 0: ant|bee|cow"},
        {"2;2;ant;bee;cow\n1,5;2;2;;\n3;4;;;\n5;6;0;;\n", ": 1.5 2 2, 3 4 -1, 5 6 0: ant|bee|cow"},
        {"3,3,ant,bee\n" SOLID, ": 1 2 3 1, 4 5 6 -1, 7 8 9 0: ant|bee"},
    };
    assert_all_read(samples, KS_COUNT(samples));
}

static void wrong_counts_are_explained(G_GNUC_UNUSED void **state) {
    static const Sample samples[] = {
        {"3,1,3,2\n" FLAT, "line 1 states 3 labelled points, but the rows have 2"},
        {"2,5,3,2\n" FLAT, "5 unlabelled points, but the rows have 1"},
        {"2,1,2,2\n" FLAT, "2 classes, numbered from 0, but line 2 has the class '2'"},
        {"2,1,3,7\n" FLAT, "7 dimensions, but the rows have 2"},
        {"9,9,9,9\n" FLAT, "9 dimensions"},
        {"2,1,999,2\n" FLAT, "the limit is 256"},
        {"2,1,2,2\n" ROWS, "line 3 has the class 'cat'"},
        {"9,9,9,3\n" SOLID, "or if they are a point, put 'x,y,z,class' above them"},
        {"2,1,2,4\n" SOLID, "4 dimensions, but the rows have 3"},
        {"0,1,2,3\n1,2,3,-1\n", "no row has a class"},
        {"3,1,3,2\n" FLAT "7,0\n", "line 5, column 3: the row has 2 cells, but line 2 has 3"},
        {"4,2,ant,bee,cow\n" FLAT, "line 1 states 4 points, but the rows have 3"},
        {"3,2,ant,bee\n" FLAT, "line 2 has the class '2'"},
        {"3,2,ant,b\xe9\x65,cow\n" FLAT, "line 1 is not UTF-8"},
        {"labelled,unlabelled,classes,dimensions\n" FLAT, "must be four whole numbers"},
    };
    assert_all_refused(samples, KS_COUNT(samples));
}

static void bad_rows_are_explained(G_GNUC_UNUSED void **state) {
    static const Sample samples[] = {
        {"", "empty"},
        {"x,y,class\n", "found no row of numbers"},
        {"1\n2\n", "at least one coordinate"},
        {"x,y,class\n1,2,\n3,4,?\n", "no row has a class"},
        {"1,2.5\n3,4.5\n", "line 1, column 2: '2.5' is a fraction"},
        {"1,2,0\n3,4\n5,6,1\n", "line 2, column 3: the row has 2 cells, but line 1 has 3"},
        {"1,2,0\n3,4,1\n5,6,7,1\n", "line 3, column 4: the row has 4 cells"},
        {"1 2 0\n3 4\n5 6 1\n", "line 2, column 3: the row has 2 cells"},
        {"1.5,2.5\n3,4,0\n", "line 1, column 3: the row has 2 cells, but line 2 has 3"},
        {"1,2,0\n3,4,1\n5,6,1,note\n", "line 3 has 4"},
        {ROWS "7,cat\n", "line 4, column 3: the row has 2 cells"},
        {"x,class\n1,2,0\n3,4,1\n", "line 1 has 2"},
        {ROWS "7,,cat\n", "line 4, column 2: the cell is empty"},
        {ROWS "nan,8,cat\n", "'nan' is not a number"},
        {ROWS "1e999,8,cat\n", "too large"},
        {ROWS "#N/A,8,cat\n", "could begin a row or a comment"},
        {ROWS "#N/A,8,\n", "line 4, column 1: '#N/A' could begin a row"},
        {"x,y,class\n#DIV/0!,8,cat\n" ROWS, "line 2, column 1: '#DIV/0!' could begin a row"},
        {ROWS "7,8,caf\xe9\n", "line 4 is not UTF-8"},
        {"1.5kg,2,cat\n" ROWS, "line 1, column 1: '1.5kg' is not a number"},
        {"1.5kg,2,\n3,4,cat\n", "line 1, column 1"},
        {"x,y,class,\n1,2,0,\n3,4,1,note\n", "line 3, column 4: the row has 4 cells"},
        {"1.5kg,cat\n2,dog\n", "line 1, column 1"},
        {"cat,1,2\ndog,3,4\n", "a column of names must be the last"},
        {"id,x,class\n-,mm,-\na,1,cat\n", "line 2, column 2: 'mm' is not a number"},
        {"x y class\n1 1 2 a\n2 3 4 b\n", "line 2, column 4: the row has 4 cells"},
        {"name,x,class\na,1,b\n% fat,1,a\n", "'%fat' could begin a row"},
        {"@attribute x real\n@attribute class {0}\n@data\n1,0,{5}\n", "there are 2 attributes"},
        {",x,class\n7,1,cat\n", "not the row's number"},
        {"1,5 cat\n2,5 dog\n", "could be one number or two"},
    };
    assert_all_refused(samples, KS_COUNT(samples));
}

static char *repeat(const char *text, size_t count, const char *end) {
    GString *all = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        g_string_append(all, text);
    return g_string_free(g_string_append(all, end), FALSE);
}

static void limits_are_kept(G_GNUC_UNUSED void **state) {
    g_autofree char *widest = repeat("1,", KS_MOST_DIMENSIONS, "0\n");
    g_autoptr(Dataset) examples = NULL;
    assert_works((examples = read_text(widest, &error)));
    g_autofree char *wide = repeat("1,", KS_MOST_DIMENSIONS + 1, "0\n");
    assert_refused(read_text(wide, &error), "1025 dimensions");
    g_autofree char *many = repeat("1,0\n", KS_MOST_EXAMPLES + 1, "");
    assert_refused(read_text(many, &error), "more than 1,048,576 rows");
    // These rows are too short, which shows that they are counted without being read.
    g_autofree char *rest = repeat("-1,\"cat\"\n", KS_MOST_COORDINATES / KS_MOST_DIMENSIONS, "");
    g_autofree char *large = g_strconcat(widest, rest, NULL);
    assert_refused(read_text(large, &error), "65,536 rows, which is the limit with 1024 dim");
    g_autoptr(GString) varied = g_string_new(NULL);
    for (int i = 0; i <= KS_MOST_CLASSES; i++)
        g_string_append_printf(varied, "1,%d\n", i);
    assert_refused(read_text(varied->str, &error), "line 257, column 2");
}

static void the_only_class_may_come_last(G_GNUC_UNUSED void **state) {
    g_autofree char *text = repeat("1,2,\n", 5000, "3,4,7\n");
    g_autoptr(Dataset) examples = NULL;
    assert_works((examples = read_text(text, &error)));
    assert_int_equal(examples->dimensions, 2);
    assert_string_equal(examples->classes[0], "7");
}

static void copy_row(const void *source, size_t index, void *row) {
    const Dataset *examples = source;
    const size_t stride = examples->dimensions + 1;
    memcpy(row, &examples->values[index * stride], stride * sizeof(double));
}

static void assert_written(const char *path, const char *text, const char *expected) {
    g_autoptr(Dataset) examples = NULL;
    g_autofree char *written = NULL;
    assert_works((examples = read_text(text, &error)));
    assert_works(dataset_write(path, examples, examples, copy_row, examples, &error));
    assert_works(g_file_get_contents(path, &written, NULL, &error));
    assert_string_equal(written, expected);
}

static void output_is_safe_and_reads_back(G_GNUC_UNUSED void **state) {
    static const Sample samples[] = {
        {"2,1,4,2\n" FLAT, "1.5,2,2\n3,4,\n5,6,0\n"},
        {"id;class;x;name\n007;a;1,5;=B2\n\"#8\";;2;Lee, Ann\n",
         "id,class,x,name\n007,a,1.5,'=B2\n\"#8\",,2,\"Lee, Ann\"\n"},
        {"1;5 stars\n2;no stars\n", "1,\"5 stars\"\n2,no stars\n"},
        {"0,1;0,30000000000000004;-2\n", "0.1,0.30000000000000004,-2\n"},
        {"\"#x\";=y;class\n1;2;a,b\n3;4;\"a \"\"b\"\"\nc\"\n",
         "\"#x\",'=y,class\n1,2,\"a,b\"\n3,4,\"a \"\"b\"\"\nc\"\n"},
        {"1,=A1\n2,+\n3,-x\n4,@y\n5,''=z\n6,'t\n7,+3\n8,'\tx\n",
         "1,'=A1\n2,'+\n3,'-x\n4,'@y\n5,''=z\n6,'t\n7,+3\n8,\"'\tx\"\n"},
    };
    g_autofree char *folder = g_dir_make_tmp("examples-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, "out.csv", NULL);
    for (size_t i = 0; i < KS_COUNT(samples); i++) {
        assert_written(path, samples[i].text, samples[i].result);
        assert_written(path, samples[i].result, samples[i].result);
    }
    g_remove(path);
    g_rmdir(folder);
    assert_all_read(&(Sample){"'=x,class\n1,'=A1\n2,=A1\n", "=x|class: 1 0, 2 0: =A1"}, 1);
}

static void a_mark_of_unknown_is_a_class_beside_another(G_GNUC_UNUSED void **state) {
    static const Sample samples[] = {
        {"0.5,-1\n1.5,0\n2.5,1\n3.5,\n", ": 0.5 0, 1.5 1, 2.5 2, 3.5 -1: -1|0|1"},
        {"0.5,-1\n1.5,0\n2.5,?\n", ": 0.5 0, 1.5 1, 2.5 -1: -1|0"},
        {"0.5,-1\n1.5,+1\n", ": 0.5 0, 1.5 1: -1|+1"},
        {"0.5,-1\n1.5,0\n2.5,1\n", ": 0.5 -1, 1.5 0, 2.5 1: 0|1"},
        {"0.5,EU\n1.5,NA\n2.5,\n", ": 0.5 0, 1.5 1, 2.5 -1: EU|NA"},
        {"0.5,EU\n1.5,NA\n2.5,AS\n", ": 0.5 0, 1.5 -1, 2.5 1: EU|AS"},
        {"0.5,APAC\n1.5,NA\n2.5,\n", ": 0.5 0, 1.5 1, 2.5 -1: APAC|NA"},
        {"0.5,Bob\n1.5,Nan\n2.5,\n", ": 0.5 0, 1.5 1, 2.5 -1: Bob|Nan"},
        {"0.5,cat\n1.5,NA\n2.5,\n", ": 0.5 0, 1.5 -1, 2.5 -1: cat"},
    };
    assert_all_read(samples, G_N_ELEMENTS(samples));
}

static void letter_case_matters_in_codes(G_GNUC_UNUSED void **state) {
    static const Sample samples[] = {
        {"1,BB\n2,Bb\n3,bb\n", ": 1 0, 2 1, 3 2: BB|Bb|bb"},
        {"1,AABB\n2,AaBb\n3,aabb\n", ": 1 0, 2 1, 3 2: AABB|AaBb|aabb"},
        {"1,AAA\n2,Aaa\n", ": 1 0, 2 1: AAA|Aaa"},
        {"1,Yes\n2,no\n3,yes\n4,No\n", ": 1 0, 2 1, 3 0, 4 1: Yes|no"},
    };
    assert_all_read(samples, G_N_ELEMENTS(samples));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_way_of_saving_does_not_matter),
        cmocka_unit_test(headers_are_told_from_points),
        cmocka_unit_test(headings_say_what_the_columns_hold),
        cmocka_unit_test(spellings_of_a_class_are_one_class),
        cmocka_unit_test(counts_are_told_from_points),
        cmocka_unit_test(scikit_learn_names_its_classes),
        cmocka_unit_test(wrong_counts_are_explained),
        cmocka_unit_test(bad_rows_are_explained),
        cmocka_unit_test(limits_are_kept),
        cmocka_unit_test(the_only_class_may_come_last),
        cmocka_unit_test(output_is_safe_and_reads_back),
        cmocka_unit_test(a_mark_of_unknown_is_a_class_beside_another),
        cmocka_unit_test(letter_case_matters_in_codes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
