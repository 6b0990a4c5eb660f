#include "cli/grade_output.h"

#include <string.h>

#include "cli/json.h"
#include "io/dataset_names.h"

enum { MAX_LINE_LENGTH = 140 };

// Points such as 0.1 must not add up to 0.30000000000000004.
static json_t *json_points(double points) {
    return json_real(round(points * 1e6) / 1e6);
}

json_t *marks_of(const char *submission, const Grade *grade) {
    json_t *tests = json_array();
    double score = 0;
    double max_score = 0;
    for (const TestResult *result = grade->results; result < grade->results + grade->count;
         result++) {
        const double points = result->has_passed ? result->test->points : 0;
        score += points;
        max_score += result->test->points;
        json_array_append_new(tests, json_pack("{ss so so so}", "name", result->test->name, "score",
                                               json_points(points), "max_score",
                                               json_points(result->test->points), "output",
                                               json_text(result->output)));
    }
    const TestResult *failure = grade_first_failure(grade);
    return json_pack("{so so so so so}", "submission", json_text(submission), "score",
                     json_points(score), "max_score", json_points(max_score), "output",
                     json_text(failure ? failure->output : ""), "tests", tests);
}

static ShortString points_in(const json_t *object, const char *key) {
    return format_exact(json_number_value(json_object_get(object, key)));
}

bool marks_are_full(const json_t *marks) {
    return json_equal(json_object_get(marks, "score"), json_object_get(marks, "max_score"));
}

// Returns the submission's name without control characters, for the caller to free.
static char *printable_name(const json_t *marks) {
    char *name = g_strdup(json_text_in(marks, "submission"));
    for (char *at = name; *at; at++)
        if (g_ascii_iscntrl(*at))
            *at = ' ';
    return name;
}

void marks_print(const json_t *marks) {
    const json_t *tests = json_object_get(marks, "tests");
    const char *before = "";
    for (size_t i = 0; i < json_array_size(tests); i++) {
        const json_t *test = json_array_get(tests, i);
        const char *output = json_text_in(test, "output");
        printf("%s  %s: %s of %s\n", marks_are_full(test) ? "pass" : "FAIL",
               json_text_in(test, "name"), points_in(test, "score").text,
               points_in(test, "max_score").text);
        const bool is_news =
            (!marks_are_full(test) || strchr(output, '\n')) && !g_str_equal(output, before);
        g_auto(GStrv) lines = is_news ? g_strsplit(output, "\n", 0) : NULL;
        EACH_VALUE (lines, line)
            printf("      %s\n", *line);
        before = output;
    }
    g_autofree char *name = printable_name(marks);
    printf("%s gets %s of %s points.\n", name, points_in(marks, "score").text,
           points_in(marks, "max_score").text);
}

// Returns the first failure's output on one line, for the caller to free.
static char *reason_in(const json_t *marks) {
    g_auto(GStrv) words = split_words(json_text_in(marks, "output"));
    return g_strjoinv(" ", words);
}

void marks_print_line(const json_t *marks) {
    g_autofree char *name = printable_name(marks);
    g_autofree char *reason = reason_in(marks);
    const long length = g_utf8_strlen(reason, -1);
    g_autofree char *start = g_utf8_substring(reason, 0, MIN(length, MAX_LINE_LENGTH));
    printf("%5s of %s  %s%s%s%s\n", points_in(marks, "score").text,
           points_in(marks, "max_score").text, name, *start ? ": " : "", start,
           length > MAX_LINE_LENGTH ? "…" : "");
    fflush(stdout);
}

// A name such as 007 or 1e5 would become a number in a spreadsheet, and lose its digits.
static void write_submission(FILE *stream, const char *name) {
    char *end = NULL;
    g_ascii_strtod(name, &end);
    if (!*end)
        fputc('\'', stream);
    name_write(stream, name);
}

void marks_write_csv(FILE *stream, const json_t *all) {
    const json_t *names = json_object_get(json_array_get(all, 0), "tests");
    fputs("submission,score,max_score", stream);
    for (size_t i = 0; i < json_array_size(names); i++) {
        fputc(',', stream);
        name_write(stream, json_text_in(json_array_get(names, i), "name"));
    }
    fputs(",output\n", stream);
    for (size_t row = 0; row < json_array_size(all); row++) {
        const json_t *marks = json_array_get(all, row);
        const json_t *tests = json_object_get(marks, "tests");
        g_autofree char *reason = reason_in(marks);
        write_submission(stream, json_text_in(marks, "submission"));
        fprintf(stream, ",%s,%s,", points_in(marks, "score").text,
                points_in(marks, "max_score").text);
        for (size_t i = 0; i < json_array_size(tests); i++)
            fprintf(stream, "%s,", points_in(json_array_get(tests, i), "score").text);
        name_write(stream, reason);
        fputc('\n', stream);
    }
}
