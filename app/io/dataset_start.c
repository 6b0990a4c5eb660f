#include "io/dataset_start.h"

#include <string.h>

#include "io/matrix_layout.h"
#include "io/table_numbers.h"

// How much a row looks like a point. The values serve as scores.
typedef enum { ROW_TEXT, ROW_FAULTY_POINT, ROW_POINT } RowKind;

static RowKind classify_row(const Row *row) {
    const size_t values = count_matrix_values(row);
    if (row->comment || values == 0)
        return ROW_TEXT;
    for (size_t i = 0; i + 1 < row->filled; i++)
        if (*row_cell(row, i) != '\0' && !is_matrix_value(row_cell(row, i)))
            return 2 * values >= row->filled ? ROW_FAULTY_POINT : ROW_TEXT;
    return is_matrix_value(row_cell(row, 0)) || values > 1 ? ROW_POINT : ROW_FAULTY_POINT;
}

// Scores each separator over many rows, because a single row such as "1,5;cat" is ambiguous.
static char find_separator(Cursor top) {
    enum { COUNT = sizeof SEPARATORS - 1, DECISIVE_SCORE = 64 };
    size_t scores[COUNT] = {0}, highest = 0;
    for (Cursor cursor = top; cursor_in_titles(cursor, top) && highest < DECISIVE_SCORE;
         cursor_take_line(&cursor))
        for (size_t i = 0; i < COUNT; i++) {
            g_autoptr(Row) row = peek_row(cursor, SEPARATORS[i]);
            scores[i] += row->count > 1 ? classify_row(row) : ROW_TEXT;
            highest = MAX(highest, scores[i]);
        }
    // A later separator needs a clear lead, or a title could tip the choice from tabs to spaces.
    size_t best = 0;
    for (size_t i = 1; i < COUNT; i++)
        if (2 * scores[i] > 3 * scores[best])
            best = i;
    return (char)(highest > 0 ? SEPARATORS[best] : ',');
}

static bool read_count(const char *cell, uint64_t *count) {
    return *cell != '-' && number_read_magnitude(cell, MARK_COMMA, count);
}

static bool states_counts(const Row *row, StatedCounts *counts) {
    *counts = (StatedCounts){.line = row->line};
    return row->filled == 4 && read_count(row_cell(row, 0), &counts->labelled) &&
           read_count(row_cell(row, 1), &counts->unlabelled) &&
           read_count(row_cell(row, 2), &counts->classes) &&
           read_count(row_cell(row, 3), &counts->dimensions);
}

static bool lists_classes(const Row *row, char separator, StatedCounts *counts) {
    if (row->filled < FIRST_LISTED_CLASS + 2 || count_matrix_values(row) != FIRST_LISTED_CLASS)
        return false;
    *counts = (StatedCounts){.line = row->line,
                             .classes = row->filled - FIRST_LISTED_CLASS,
                             .list_separator = separator};
    return read_count(row_cell(row, 0), &counts->labelled) &&
           read_count(row_cell(row, 1), &counts->dimensions);
}

// Tries every separator, since a counts line is often typed by hand above rows that a program
// wrote.
static StatedCounts read_counts(Cursor line) {
    for (const char *separator = SEPARATORS; *separator != '\0'; separator++) {
        g_autoptr(Row) row = peek_row(line, *separator);
        StatedCounts counts;
        if (states_counts(row, &counts) || lists_classes(row, *separator, &counts))
            return counts;
    }
    return (StatedCounts){0};
}

static bool names_counts(Cursor cursor) {
    if (cursor.line == 0)
        return false;
    const Line line = cursor_take_line(&cursor);
    g_autofree char *text = g_strndup(line.text, line.length);
    return g_regex_match_simple("^\\W*labell?ed\\W+unlabell?ed\\W+classes\\W+dimensions\\W*$", text,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

// Whether a row of numbers is a title, such as "2024" above a header that it is too short for.
static bool is_title(const Row *row, Cursor below, char separator) {
    g_autoptr(Row) next = row_new();
    while (!cursor_at_end(below) && (next->filled == 0 || next->comment))
        row_read(next, &below, separator, NULL);
    return !next->comment && row->filled + 1 < next->filled && count_matrix_values(next) == 0;
}

static bool find_first_row(Cursor top, RowKind min_kind, DatasetStart *start) {
    start->above = start->comment = (Cursor){0};
    start->body = top;
    for (Cursor cursor = top; cursor_in_titles(cursor, top);) {
        start->first = cursor;
        g_autoptr(Row) row = peek_row(cursor, start->separator);
        cursor_take_line(&cursor);
        if (row->comment) {
            start->comment = start->first;
        } else if (row->filled > 0) {
            start->counts = read_counts(start->first);
            if (start->counts.line > 0 ||
                (classify_row(row) >= min_kind && !is_title(row, cursor, start->separator)))
                return true;
            start->above = start->first;
            start->body = cursor;
        }
    }
    return false;
}

bool dataset_start_find(Cursor cursor, DatasetStart *start, GError **error) {
    *start = (DatasetStart){.separator = find_separator(cursor)};
    // Reading from a faulty row will at least name a cell that is wrong.
    if (!find_first_row(cursor, ROW_POINT, start) &&
        !find_first_row(cursor, ROW_FAULTY_POINT, start))
        return refusal(error,
                       "found no points from line %zu on; give each a row of numbers and then "
                       "its class, with commas, semicolons, tabs or spaces between them",
                       cursor.line);
    start->counts.is_named = names_counts(start->above);
    return !start->counts.is_named || start->counts.line > 0 ||
           refusal(error, "line %zu: the counts that line %zu names must be four whole numbers",
                   start->first.line, start->above.line);
}
