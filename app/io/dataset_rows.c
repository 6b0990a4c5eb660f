#include "io/dataset_rows.h"

#include <math.h>
#include <string.h>

#include "io/dataset_layout.h"
#include "io/matrix_rows.h"

typedef struct {
    PointLayout layout;
    Mark thousands;
    ClassRules rules;
    Evidence evidence;
    Points *points;
    size_t capacity;      // In rows.
    bool counts_from_one; // The index does.
    size_t short_line;    // The first row that ends before its class, or zero.
} Reading;

static bool refuse_width(const MatrixLayout *matrix, size_t line, size_t cells, GError **error) {
    (void)refusal(error, "the row has %zu cell%s, but line %zu has %zu; %s", cells,
                  cells == 1 ? "" : "s", matrix->width_line, matrix->width,
                  cells + 1 == matrix->width ? "add the missing cell, or -1 if the class is unknown"
                                             : "make them equal, or begin a title with '# '");
    return at_place(line, MIN(cells, matrix->width), error);
}

static bool check_width(Reading *reading, const Row *row, GError **error) {
    const MatrixLayout *matrix = &reading->layout.matrix;
    if (row->filled > matrix->width)
        return refuse_width(matrix, row->line, row->filled, error);
    if (row->count >= matrix->width)
        return true;
    if (row->filled + 1 < matrix->width || !is_number(row_cell(row, row->filled - 1)))
        return refuse_width(matrix, row->line, row->count, error);
    if (reading->short_line == 0)
        reading->short_line = row->line;
    return true;
}

// A row that is one cell short has no class or a coordinate too few. Only names show which.
static bool check_short_rows(const Reading *reading, GError **error) {
    const MatrixLayout *matrix = &reading->layout.matrix;
    const Classes *classes = reading->points->classes;
    // Otherwise one row with a cell too many could pass for the only labelled one.
    const bool width_is_sure = reading->layout.header.line > 0 || classes->count > 1;
    return reading->short_line == 0 || (width_is_sure && classes_count_numbers(classes) == 0) ||
           refuse_width(matrix, reading->short_line, matrix->width - 1, error);
}

static bool read_coordinate(Reading *reading, const Row *row, size_t column, double *value,
                            GError **error) {
    const char *cell = row_cell(row, column);
    Number number;
    const bool valid = number_read(cell, reading->thousands, &number);
    if (valid && isfinite(number.value)) {
        evidence_note(&reading->evidence, number, row, column, NULL);
        *value = number.value;
        return true;
    }
    const bool is_first = reading->points->dataset->rows == 0 && reading->layout.header.line == 0;
    if (*cell == '\0')
        (void)refusal(error, "the cell is empty, and only the class, in the last column, may be");
    else if (valid)
        (void)refusal(error, "'%s' is too large", cell_excerpt(cell).text);
    else
        (void)refusal(error, "'%s' is not a number, and only the last column may hold names%s",
                      cell_excerpt(cell).text, is_first ? "; begin a title with '# '" : "");
    return at_place(row->line, column, error);
}

static bool read_class(Reading *reading, const Row *row, double *value, GError **error) {
    Points *points = reading->points;
    const size_t column = reading->layout.matrix.width - 1;
    const char *cell = row_cell(row, column);
    const Spelling *spelling =
        classes_add(points->classes, cell, reading->thousands, row->line, error);
    if (!spelling)
        return at_place(row->line, column, error);
    if (spelling->class == UNKNOWN_CLASS) {
        points->unlabelled++;
        points->has_minus_one |= is_number(cell);
    }
    Dataset *dataset = points->dataset;
    dataset->row_spellings[dataset->rows] = (uint16_t)(spelling - points->classes->spellings);
    *value = spelling->class;
    return true;
}

static bool add_row(Reading *reading, const Row *row, GError **error) {
    const PointLayout *layout = &reading->layout;
    Dataset *dataset = reading->points->dataset;
    const size_t first = layout->matrix.has_index, stride = layout->dimensions + 1;
    if (!check_width(reading, row, error) ||
        (first > 0 && !matrix_check_index(row, dataset->rows, &reading->counts_from_one, error)))
        return false;
    if (dataset->rows == layout->most_rows)
        return refuse_row_count(row->line, layout->most_rows, error) ||
               explain_length(layout, error);
    if (dataset->rows == reading->capacity) {
        reading->capacity = MIN(2 * reading->capacity + 1, layout->most_rows);
        dataset->values = g_renew(double, dataset->values, stride * reading->capacity);
        dataset->row_spellings = g_renew(uint16_t, dataset->row_spellings, reading->capacity);
    }
    double *values = &dataset->values[dataset->rows * stride];
    for (size_t i = 0; i < layout->dimensions; i++)
        if (!read_coordinate(reading, row, first + i, &values[i], error))
            return false;
    if (!read_class(reading, row, &values[layout->dimensions], error))
        return false;
    dataset->rows++;
    return true;
}

static bool take_row(Reading *reading, const Row *row, GError **error) {
    const MatrixLayout *matrix = &reading->layout.matrix;
    // The header comes again where files were joined.
    if (row->filled == 0 || lines_match(row->source, matrix->header))
        return true;
    if (!row->comment)
        return add_row(reading, row, error);
    const MatrixLayout classless = {.width = matrix->width - 1};
    return matrix_check_comment(matrix, row, error) && matrix_check_comment(&classless, row, error);
}

static bool read_columns(const PointLayout *layout, Dataset *dataset, GError **error) {
    if (layout->header.line == 0)
        return true;
    g_autoptr(Row) row = peek_row(layout->header, layout->matrix.separator);
    dataset->columns = g_new0(char *, layout->dimensions + 2);
    for (size_t i = 0; i <= layout->dimensions; i++) {
        const size_t column = layout->matrix.has_index + i;
        dataset->columns[i] = name_read(row_cell(row, column), error);
        if (!dataset->columns[i])
            return at_place(row->line, column, error);
    }
    return true;
}

static Points *read_rows(Reading *reading, GError **error) {
    const PointLayout *layout = &reading->layout;
    g_autoptr(Points) points = reading->points = g_new0(Points, 1);
    points->classes = classes_new(reading->rules);
    points->dataset = g_new0(Dataset, 1);
    points->dataset->dimensions = layout->dimensions;
    reading->capacity = 0;
    if (!read_columns(layout, points->dataset, error))
        return NULL;
    g_autoptr(Row) row = row_new();
    for (Cursor cursor = layout->matrix.body; !cursor_at_end(cursor);)
        if (!row_read(row, &cursor, layout->matrix.separator, error) ||
            !take_row(reading, row, error))
            return NULL;
    return check_short_rows(reading, error) ? g_steal_pointer(&points) : NULL;
}

// Only a whole file shows what its marks mean. It is rare enough for them to be other than usual
// that the file is then read again.
Points *points_read(const Start *start, bool is_counted, GError **error) {
    Reading reading = {.thousands = MARK_NONE};
    if (!point_layout_find(start, &reading.layout, error))
        return NULL;
    g_autoptr(Points) points = read_rows(&reading, error);
    if (!points || !evidence_settle(&reading.evidence, start->separator, &reading.thousands, error))
        return NULL;
    if (!is_counted)
        reading.rules = classes_rules(points->classes);
    const bool is_usual = reading.thousands == MARK_NONE &&
                          memcmp(&reading.rules, &(ClassRules){0}, sizeof reading.rules) == 0;
    return is_usual ? g_steal_pointer(&points) : read_rows(&reading, error);
}

void points_free(Points *points) {
    g_clear_pointer(&points->dataset, dataset_free);
    classes_free(points->classes);
    g_free(points);
}
