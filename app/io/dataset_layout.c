#include "io/dataset_layout.h"

#include <math.h>
#include <string.h>

#include "io/dataset_names.h"
#include "io/matrix_rows.h"

static const char *last_cell(const Row *row) {
    return row_cell(row, row->filled - 1);
}

static bool is_class_heading(const char *cell) {
    return g_regex_match_simple("^(class|label|target|category|species|group|type)(es|s)?$", cell,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

// Reads the next row that is not blank or a comment. A faulty row ends the search, and is refused
// later.
static bool next_row(Row *row, Cursor *cursor, char separator) {
    while (!cursor_at_end(*cursor) && row_read(row, cursor, separator, NULL))
        if (row->filled > 0 && !row->comment)
            return true;
    return false;
}

// Returns how many cells from `first` on read 0, 1, 2 and so on.
static size_t count_numbered(const Row *row, size_t first) {
    size_t count = 0;
    while (strcmp(row_cell(row, first + count), format_exact((double)count).text) == 0)
        count++;
    return count;
}

static bool has_class_below(const Row *row, Cursor cursor, char separator) {
    g_autoptr(Row) other = row_new();
    while (cursor.line < row->line + MAX_TITLE_LINES && next_row(other, &cursor, separator))
        if (!lines_match(other->source, row->source) &&
            names_match(last_cell(other), last_cell(row)))
            return true;
    return false;
}

// Whether a row of numbers is really a header: ",0,1", "0,1,2,3" or "0,1,2,pet" as pandas writes
// them, or "400,410,class". The row "0,1,cat" is a point.
static bool is_numbered_header(const Row *row, Cursor cursor, char separator) {
    enum { MIN_NUMBERED_WIDTH = 4 }; // A shorter count from zero is a likely point.
    if (*row_cell(row, 0) == '\0')
        return row->filled > 2 && count_numbered(row, 1) + 2 >= row->filled;
    const bool ends_with_name = !is_number(last_cell(row)) && !means_unknown(last_cell(row));
    const bool is_count =
        row->filled >= MIN_NUMBERED_WIDTH && count_numbered(row, 0) + ends_with_name == row->filled;
    return (is_count || is_class_heading(last_cell(row))) &&
           !has_class_below(row, cursor, separator);
}

// Whether a row is a damaged point, either with its class or with an empty cell for one.
static bool is_damaged_point(const Row *row, const MatrixLayout *matrix) {
    const MatrixLayout classless = {.separator = matrix->separator,
                                    .width = MAX(matrix->width - 1, 1)};
    return !is_class_heading(last_cell(row)) &&
           (is_damaged_row(row, matrix) ||
            (row->count >= matrix->width && is_damaged_row(row, &classless)));
}

// Widens the layout by a cell if the first row has no class and a later row has one. If nothing
// suggests that the first row lacks its class, the longer row is left to be refused.
static void find_width(MatrixLayout *matrix, const Row *first) {
    Number last;
    if (!number_read(last_cell(first), MARK_NONE, &last))
        return;
    const bool may_lack_class = first->count > first->filled || last.value != floor(last.value);
    const size_t last_line = may_lack_class ? SIZE_MAX : first->line + MAX_TITLE_LINES;
    g_autoptr(Row) row = row_new();
    for (Cursor cursor = matrix->body;
         cursor.line <= last_line && next_row(row, &cursor, matrix->separator);)
        if (row->filled == matrix->width + 1 && (may_lack_class || !is_number(last_cell(row)))) {
            matrix->width = row->filled;
            matrix->width_line = row->line;
            return;
        }
}

static size_t max_rows_with(size_t dimensions) {
    return MIN(KS_MOST_EXAMPLES, KS_MOST_COORDINATES / MAX(dimensions, 1));
}

bool explain_row_limit(const PointLayout *layout, GError **error) {
    if (layout->max_rows < KS_MOST_EXAMPLES && error) {
        g_autoptr(GError) plain = g_steal_pointer(error);
        (void)refusal(error, "%s with %zu dimensions (%s coordinates in all)", plain->message,
                      layout->dimensions, format_rounded(KS_MOST_COORDINATES).text);
    }
    return false;
}

static bool find_dimensions(PointLayout *layout, GError **error) {
    const MatrixLayout *matrix = &layout->matrix;
    layout->dimensions = matrix->width - 1 - matrix->has_index;
    if (layout->dimensions > KS_MOST_DIMENSIONS)
        return refusal(error, "line %zu: the points have %zu dimensions, and the limit is %d",
                       matrix->width_line, layout->dimensions, KS_MOST_DIMENSIONS);
    layout->max_rows = max_rows_with(layout->dimensions);
    return check_row_count(matrix->body, layout->max_rows, error) ||
           explain_row_limit(layout, error);
}

static void take_header(PointLayout *layout, Cursor header) {
    g_autoptr(Row) row = peek_row(header, layout->matrix.separator);
    layout->header = header;
    matrix_use_header(&layout->matrix, row);
}

bool is_under_header(const DatasetStart *start) {
    if (start->above.line == 0)
        return false;
    g_autoptr(Row) above = peek_row(start->above, start->separator);
    g_autoptr(Row) first = peek_row(start->first, start->separator);
    // Between spaces, a title could have as many words.
    return above->filled >= first->filled && above->filled <= first->count &&
           (start->separator != ' ' || is_class_heading(last_cell(above)));
}

static bool names_columns(const Row *above, const DatasetStart *start, const Row *first,
                          size_t width) {
    // "Pets, 2024" has as many cells as a first row without its class.
    const bool is_title = above->filled < width && count_matrix_values(above) > 0;
    return above->filled == width ||
           (!is_title && is_matrix_header(above, start->above, first, start->separator));
}

static void find_header(PointLayout *layout, const DatasetStart *start, const Row *first) {
    MatrixLayout *matrix = &layout->matrix;
    if (!is_under_header(start) && is_numbered_header(first, start->first, matrix->separator)) {
        take_header(layout, start->first);
        matrix->body = start->first;
        cursor_take_line(&matrix->body);
        return;
    }
    // find_width() may read the whole file, so skip it for a file that is past a limit.
    if (first->filled <= KS_MOST_DIMENSIONS + 1 &&
        check_row_count(matrix->body, max_rows_with(first->filled - 1), NULL))
        find_width(matrix, first);
    if (start->above.line > 0) {
        g_autoptr(Row) above = peek_row(start->above, matrix->separator);
        if (is_damaged_point(above, matrix))
            matrix->body = start->above;
        else if (names_columns(above, start, first, matrix->width))
            take_header(layout, start->above);
    }
    // NumPy writes its header as a comment.
    if (layout->header.line == 0 && start->comment.line > start->above.line) {
        g_autoptr(Row) comment = peek_row(start->comment, matrix->separator);
        if (comment->filled == matrix->width && is_class_heading(last_cell(comment)))
            take_header(layout, start->comment);
    }
}

// Refuses a first row such as "1,5 cat", which is a valid point with either separator.
static bool check_separator(const DatasetStart *start, GError **error) {
    g_autoptr(Row) spaced = peek_row(start->first, ' ');
    if (start->separator != ',' || spaced->filled < 2 || !is_number(row_cell(spaced, 0)) ||
        !strchr(row_cell(spaced, 0), ',') || *row_cell(spaced, 1) == ',')
        return true;
    (void)refusal(error,
                  "'%s' could be one number or two; use decimal points, or put a header such as "
                  "'x,class' above the rows",
                  cell_excerpt(row_cell(spaced, 0)).text);
    return error_at_cell(spaced->line, 0, error);
}

bool point_layout_find(const DatasetStart *start, PointLayout *layout, GError **error) {
    g_autoptr(Row) first = peek_row(start->first, start->separator);
    *layout = (PointLayout){.matrix = {.separator = start->separator,
                                       .body = start->body,
                                       .width = first->filled,
                                       .width_line = first->line}};
    find_header(layout, start, first);
    if ((layout->header.line == 0 && !check_separator(start, error)) ||
        !find_dimensions(layout, error))
        return false;
    return layout->dimensions > 0 ||
           refusal(error, "line %zu: a row needs at least one coordinate and then a class",
                   layout->matrix.width_line);
}
