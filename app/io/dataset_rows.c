#include "io/dataset_rows.h"

#include <math.h>
#include <string.h>

#include "io/dataset_layout.h"
#include "io/matrix_rows.h"

typedef struct {
    PointLayout layout;
    Mark thousands;
    ClassRules rules;
    MarkTracker marks;
    Points *points;
    size_t capacity;      // In rows.
    bool counts_from_one; // The index column starts at 1.
    size_t short_line;    // The first row that ends before its class, or zero.
} Parser;

static bool refuse_width(const MatrixLayout *matrix, size_t line, size_t cells, GError **error) {
    (void)refusal(error, "the row has %zu cell%s, but line %zu has %zu; %s", cells,
                  cells == 1 ? "" : "s", matrix->width_line, matrix->width,
                  cells + 1 == matrix->width ? "add the missing cell, or -1 if the class is unknown"
                                             : "make them equal, or begin a title with '# '");
    return error_at_cell(line, MIN(cells, matrix->width), error);
}

static bool check_width(Parser *parser, const Row *row, GError **error) {
    const MatrixLayout *matrix = &parser->layout.matrix;
    if (row->filled > matrix->width)
        return refuse_width(matrix, row->line, row->filled, error);
    if (row->count >= matrix->width)
        return true;
    if (row->filled + 1 < matrix->width || !is_number(row_cell(row, row->filled - 1)))
        return refuse_width(matrix, row->line, row->count, error);
    if (parser->short_line == 0)
        parser->short_line = row->line;
    return true;
}

// A row that is one cell short lacks either its class or a coordinate. It is accepted only if all
// classes are names, since its last number then cannot be a class.
static bool check_short_rows(const Parser *parser, GError **error) {
    const MatrixLayout *matrix = &parser->layout.matrix;
    const Classes *classes = parser->points->classes;
    // Without this, one row with a cell too many could be mistaken for the only labelled one.
    const bool width_is_sure = parser->layout.header.line > 0 || classes->count > 1;
    return parser->short_line == 0 || (width_is_sure && classes_count_numbers(classes) == 0) ||
           refuse_width(matrix, parser->short_line, matrix->width - 1, error);
}

static bool read_coordinate(Parser *parser, const Row *row, size_t column, double *value,
                            GError **error) {
    const char *cell = row_cell(row, column);
    Number number;
    const bool valid = number_read(cell, parser->thousands, &number);
    if (valid && isfinite(number.value)) {
        mark_tracker_add(&parser->marks, number, row, column, NULL);
        *value = number.value;
        return true;
    }
    const bool is_first = parser->points->dataset->rows == 0 && parser->layout.header.line == 0;
    if (*cell == '\0')
        (void)refusal(error, "the cell is empty, and only the class, in the last column, may be");
    else if (valid)
        (void)refusal(error, "'%s' is too large", cell_excerpt(cell).text);
    else
        (void)refusal(error, "'%s' is not a number, and only the last column may hold names%s",
                      cell_excerpt(cell).text, is_first ? "; begin a title with '# '" : "");
    return error_at_cell(row->line, column, error);
}

static bool read_class(Parser *parser, const Row *row, double *value, GError **error) {
    Points *points = parser->points;
    const size_t column = parser->layout.matrix.width - 1;
    const char *cell = row_cell(row, column);
    const Spelling *spelling =
        classes_add(points->classes, cell, parser->thousands, row->line, error);
    if (!spelling)
        return error_at_cell(row->line, column, error);
    if (spelling->class == UNKNOWN_CLASS) {
        points->unlabelled++;
        points->has_minus_one |= is_number(cell);
    }
    Dataset *dataset = points->dataset;
    dataset->row_spellings[dataset->rows] = (uint16_t)(spelling - points->classes->spellings);
    *value = spelling->class;
    return true;
}

static bool add_row(Parser *parser, const Row *row, GError **error) {
    const PointLayout *layout = &parser->layout;
    Dataset *dataset = parser->points->dataset;
    const size_t first = layout->matrix.has_index, stride = layout->dimensions + 1;
    if (!check_width(parser, row, error) ||
        (first > 0 && !matrix_check_index(row, dataset->rows, &parser->counts_from_one, error)))
        return false;
    if (dataset->rows == layout->max_rows)
        return refuse_row_count(row->line, layout->max_rows, error) ||
               explain_row_limit(layout, error);
    if (dataset->rows == parser->capacity) {
        parser->capacity = MIN(2 * parser->capacity + 1, layout->max_rows);
        dataset->values = g_renew(double, dataset->values, stride * parser->capacity);
        dataset->row_spellings = g_renew(uint16_t, dataset->row_spellings, parser->capacity);
    }
    double *values = &dataset->values[dataset->rows * stride];
    for (size_t i = 0; i < layout->dimensions; i++)
        if (!read_coordinate(parser, row, first + i, &values[i], error))
            return false;
    if (!read_class(parser, row, &values[layout->dimensions], error))
        return false;
    dataset->rows++;
    return true;
}

static bool take_row(Parser *parser, const Row *row, GError **error) {
    const MatrixLayout *matrix = &parser->layout.matrix;
    // The header is repeated where files were concatenated.
    if (row->filled == 0 || lines_match(row->source, matrix->header))
        return true;
    if (!row->comment)
        return add_row(parser, row, error);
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
            return error_at_cell(row->line, column, error);
    }
    return true;
}

static Points *read_rows(Parser *parser, GError **error) {
    const PointLayout *layout = &parser->layout;
    g_autoptr(Points) points = parser->points = g_new0(Points, 1);
    points->classes = classes_new(parser->rules);
    points->dataset = g_new0(Dataset, 1);
    points->dataset->dimensions = layout->dimensions;
    parser->capacity = 0;
    if (!read_columns(layout, points->dataset, error))
        return NULL;
    g_autoptr(Row) row = row_new();
    for (Cursor cursor = layout->matrix.body; !cursor_at_end(cursor);)
        if (!row_read(row, &cursor, layout->matrix.separator, error) ||
            !take_row(parser, row, error))
            return NULL;
    return check_short_rows(parser, error) ? g_steal_pointer(&points) : NULL;
}

// Only the whole file shows what its thousands marks and class markers mean. They seldom differ
// from the defaults, so the file is simply read again when they do.
Points *points_read(const DatasetStart *start, bool is_counted, GError **error) {
    Parser parser = {.thousands = MARK_NONE};
    if (!point_layout_find(start, &parser.layout, error))
        return NULL;
    g_autoptr(Points) points = read_rows(&parser, error);
    if (!points || !mark_tracker_resolve(&parser.marks, start->separator, &parser.thousands, error))
        return NULL;
    if (!is_counted)
        parser.rules = classes_rules(points->classes);
    const bool uses_defaults = parser.thousands == MARK_NONE &&
                               memcmp(&parser.rules, &(ClassRules){0}, sizeof parser.rules) == 0;
    return uses_defaults ? g_steal_pointer(&points) : read_rows(&parser, error);
}

void points_free(Points *points) {
    g_clear_pointer(&points->dataset, dataset_free);
    classes_free(points->classes);
    g_free(points);
}
