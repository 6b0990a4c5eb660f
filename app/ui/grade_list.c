#include "ui/grade_list.h"

static const double row_height = 1.6; // In ems.

static const char *const keys[][2] = {{"Left, Right", "another test"},
                                      {"W", "trace the thread that went wrong"},
                                      {"X", "trace the kernel"},
                                      {"H", "every key"}};

static void draw_test(const Painter *painter, KsRect row, const ListedTest *test, bool is_shown) {
    const Theme *theme = painter->theme;
    const double em = painter->em;
    const double size = fmin(1, row.height / (1.3 * em));
    const double top = row.y + (row.height - 1.2 * size * em) / 2;
    if (is_shown)
        painter_box(painter, rect_inset(row, -0.45 * em, 0), 0.3 * em, theme->raised, 1);
    painter_text(painter, row.x, top,
                 (TextStyle){test->has_passed ? theme->number : theme->warning, size, true},
                 test->has_passed ? "pass" : "FAIL");
    g_autofree char *points =
        g_strdup_printf("%s of %s", format_exact(test->has_passed ? test->points : 0).text,
                        format_exact(test->points).text);
    const double taken = painter_text(painter, row.x + row.width, top,
                                      (TextStyle){theme->faint, size, .align = ALIGN_RIGHT}, points)
                             .width;
    painter_text(painter, row.x + 3.4 * em, top,
                 (TextStyle){theme->text, size, .width = fmax(row.width - taken - 3.8 * em, 1)},
                 test->name.text);
}

KsRect grade_list_draw(const Painter *painter, KsRect box, double y, const Report *report) {
    const GradeReport *grade = &report->grade;
    const Theme *theme = painter->theme;
    const double em = painter->em;
    if (report->problem) {
        painter_text(painter, box.x, y, (TextStyle){theme->warning, 1.6, true}, "Not graded");
        return (KsRect){0};
    }
    double score = 0;
    double max_score = 0;
    for (unsigned i = 0; i < grade->count; i++) {
        score += grade->tests[i].has_passed ? grade->tests[i].points : 0;
        max_score += grade->tests[i].points;
    }
    g_autofree char *total = g_strdup_printf("%s of %s points", format_six_digits(score).text,
                                             format_six_digits(max_score).text);
    painter_text(painter, box.x, y,
                 (TextStyle){score == max_score ? theme->number : theme->accent, 1.6, true}, total);
    y += 2.5 * em;

    const double keys_height = (1.35 * G_N_ELEMENTS(keys) + 3.5) * em;
    const KsRect rows = {
        box.x, y, box.width,
        fmax(fmin(row_height * em * grade->count, box.y + box.height - y - keys_height), 1)};
    const double each = rows.height / grade->count;
    for (unsigned i = 0; i < grade->count; i++)
        draw_test(painter, (KsRect){box.x, y + i * each, box.width, each}, &grade->tests[i],
                  i == grade->shown);
    y += rows.height + em;
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++, y += 1.35 * em) {
        const double width =
            painter_text(painter, box.x, y, (TextStyle){theme->accent, 0.9, true}, keys[i][0])
                .width +
            0.4 * em;
        painter_text(painter, box.x + width, y,
                     (TextStyle){theme->faint, 0.9, .width = box.width - width}, keys[i][1]);
    }
    return rows;
}
