#include "io/matrix_csv.h"

#include <math.h>

#include "io/array.h"
#include "io/matrix_rows.h"
#include "io/table_numbers.h"

typedef struct {
    MatrixLayout layout;
    KsType type;
    Mark thousands;
    MarkTracker marks;
    size_t rows, count;
    size_t capacity; // In values.
    void *values;
    bool counts_from_one; // The index column starts at 1.
    // The first value that the type cannot hold. It is not refused at once, because 1.234 may yet
    // turn out to mean 1234.
    CellLocation bad_value;
    size_t bad_value_index;
} Parser;

static void parser_clear(Parser *parser) {
    g_free(parser->values);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parser, parser_clear)

static bool refuse_cell(const Parser *parser, const Row *row, size_t column, GError **error) {
    const char *cell = row_cell(row, column);
    const bool is_first = parser->rows == 0 && parser->layout.header.length == 0;
    if (*cell == '\0' && is_first && column == 0)
        (void)refusal(
            error,
            "the cell is empty; write a number or nan in it, or save without header and index");
    else if (*cell == '\0')
        (void)refusal(error, "the cell is empty; write a number or nan in it, or remove its row");
    else
        (void)refusal(error, "'%s' is not a number; correct it, or %s", cell_excerpt(cell).text,
                      is_first ? "begin a title or a header with '# '"
                               : "remove its row or column");
    return error_at_cell(row->line, column, error);
}

static bool read_cell(Parser *parser, const Row *row, size_t column, GError **error) {
    const char *cell = row_cell(row, column);
    Number number;
    Value value = {0};
    bool fits = true;
    if (number_read(cell, parser->thousands, &number)) {
        mark_tracker_add(&parser->marks, number, row, column, NULL);
        value = (Value){.is_integer = !type_is_float(parser->type),
                        .negative = number.value < 0,
                        .real = number.value};
        fits = value.is_integer ? number_read_magnitude(cell, parser->thousands, &value.magnitude)
                                : isfinite(number.value);
    } else if (!number_read_nonfinite(cell, &value.real)) {
        return refuse_cell(parser, row, column, error);
    }
    fits = fits && value_store(value, parser->type, parser->values, parser->count);
    if (!fits && parser->bad_value.line == 0) {
        parser->bad_value = (CellLocation){row->line, column, NULL, cell_excerpt(cell)};
        parser->bad_value_index = parser->count;
    }
    parser->count++;
    return true;
}

static bool check_width(const MatrixLayout *layout, const Row *row, GError **error) {
    if (row->filled > (size_t)MAX_MATRIX_COLUMNS + layout->has_index) {
        (void)refusal(error, "the row is over the limit of %s numbers; save the array as .npy",
                      format_rounded(MAX_MATRIX_COLUMNS).text);
        return error_at_cell(row->line, MAX_MATRIX_COLUMNS, error);
    }
    if (row->count >= layout->width && row->filled <= layout->width)
        return true;
    const size_t cells = row->count < layout->width ? row->count : row->filled;
    (void)refusal(error,
                  "the row has %zu cell%s, but line %zu has %zu; make them equal, or begin a "
                  "title with '# '",
                  cells, cells == 1 ? "" : "s", layout->width_line, layout->width);
    return error_at_cell(row->line, MIN(cells, layout->width), error);
}

static bool reserve_row(Parser *parser, const Row *row, GError **error) {
    const size_t needed = parser->count + parser->layout.width - parser->layout.has_index;
    if (needed <= parser->capacity)
        return true;
    const size_t size = type_size(parser->type);
    if (needed * size > MAX_ARRAY_BYTES)
        return refusal(error, "line %zu: the numbers are over the limit of %s; use fewer",
                       row->line, format_bytes((double)MAX_ARRAY_BYTES).text);
    parser->capacity = MIN(2 * needed, MAX_ARRAY_BYTES / size);
    if (!check_array_memory((double)((parser->capacity - parser->count) * size), error))
        return false;
    parser->values = g_realloc_n(parser->values, parser->capacity, size);
    return true;
}

static bool add_row(Parser *parser, const Row *row, GError **error) {
    const MatrixLayout *layout = &parser->layout;
    if (layout->has_index &&
        !matrix_check_index(row, parser->rows, &parser->counts_from_one, error))
        return false;
    // Naming a cell that is not a number helps more than a count of cells does.
    if (row->filled != layout->width)
        for (size_t column = 0; column < row->filled; column++)
            if (*row_cell(row, column) != '\0' && !is_matrix_value(row_cell(row, column)))
                return refuse_cell(parser, row, column, error);
    if (!check_width(layout, row, error) || !reserve_row(parser, row, error))
        return false;
    for (size_t column = layout->has_index; column < layout->width; column++)
        if (!read_cell(parser, row, column, error))
            return false;
    parser->rows++;
    return true;
}

static bool take_row(Parser *parser, const Row *row, GError **error) {
    const MatrixLayout *layout = &parser->layout;
    // This is how pandas writes NaN in a single column.
    if (layout->width == 1 && lines_match(row->source, (Line){"\"\"", 2}))
        return refuse_cell(parser, row, 0, error);
    // The header is repeated where files were concatenated.
    if (row->filled == 0 || lines_match(row->source, layout->header))
        return true;
    return row->comment ? matrix_check_comment(layout, row, error) : add_row(parser, row, error);
}

static bool read_rows(Parser *parser, GError **error) {
    g_autoptr(Row) row = matrix_row_new();
    parser->rows = parser->count = parser->bad_value.line = 0;
    for (Cursor cursor = parser->layout.body; !cursor_at_end(cursor);)
        if (!row_read(row, &cursor, parser->layout.separator, error) ||
            !take_row(parser, row, error))
            return false;
    return parser->rows > 0 ||
           refusal(error, "line %zu: the header has no rows below it", parser->layout.width_line);
}

Array *matrix_read(GBytes *text, KsType type, GError **error) {
    Cursor start;
    g_auto(Parser) parser = {.type = type, .thousands = MARK_NONE};
    if (!cursor_start(&start, text, error) ||
        !matrix_layout_find(start, !type_is_float(type), &parser.layout, error) ||
        !read_rows(&parser, error) ||
        !mark_tracker_resolve(&parser.marks, parser.layout.separator, &parser.thousands, error) ||
        (parser.thousands != MARK_NONE && !read_rows(&parser, error)))
        return NULL;
    const size_t rows = parser.rows, columns = parser.count / rows;
    const KsShape shape =
        rows > 1 && columns > 1 ? KS_SHAPE(rows, columns) : KS_SHAPE(parser.count);
    if (parser.bad_value.line > 0) {
        (void)refuse_value(parser.bad_value.cell.text, parser.bad_value_index, shape, type, error);
        error_at_cell(parser.bad_value.line, parser.bad_value.column, error);
        return NULL;
    }
    const size_t size = parser.count * type_size(type);
    return array_new(type, shape,
                     g_bytes_new_take(g_realloc(g_steal_pointer(&parser.values), size), size));
}
