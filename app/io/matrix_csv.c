#include "io/matrix_csv.h"

#include <math.h>

#include "io/array.h"
#include "io/matrix_rows.h"
#include "io/table_numbers.h"

typedef struct {
    MatrixLayout layout;
    KsType type;
    Mark thousands;
    Evidence evidence;
    size_t rows, count;
    size_t capacity; // In values.
    void *values;
    bool counts_from_one; // The index does.
    // The first value that does not fit the type. It may yet, if 1.234 turns out to be thousands.
    Sighting misfit;
    size_t misfit_index;
} Reading;

static void reading_clear(Reading *reading) {
    g_free(reading->values);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, reading_clear)

static bool refuse_cell(const Reading *reading, const Row *row, size_t column, GError **error) {
    const char *cell = row_cell(row, column);
    const bool is_first = reading->rows == 0 && reading->layout.header.length == 0;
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
    return at_place(row->line, column, error);
}

static bool read_cell(Reading *reading, const Row *row, size_t column, GError **error) {
    const char *cell = row_cell(row, column);
    Number number;
    Value value = {0};
    bool fits = true;
    if (number_read(cell, reading->thousands, &number)) {
        evidence_note(&reading->evidence, number, row, column, NULL);
        value = (Value){.is_integer = !type_is_float(reading->type),
                        .negative = number.value < 0,
                        .real = number.value};
        fits = value.is_integer ? number_read_magnitude(cell, reading->thousands, &value.magnitude)
                                : isfinite(number.value);
    } else if (!number_read_nonfinite(cell, &value.real)) {
        return refuse_cell(reading, row, column, error);
    }
    fits = fits && value_store(value, reading->type, reading->values, reading->count);
    if (!fits && reading->misfit.line == 0) {
        reading->misfit = (Sighting){row->line, column, NULL, cell_excerpt(cell)};
        reading->misfit_index = reading->count;
    }
    reading->count++;
    return true;
}

static bool check_width(const MatrixLayout *layout, const Row *row, GError **error) {
    if (row->filled > (size_t)MAX_MATRIX_COLUMNS + layout->has_index) {
        (void)refusal(error, "the row is over the limit of %s numbers; save the array as .npy",
                      format_rounded(MAX_MATRIX_COLUMNS).text);
        return at_place(row->line, MAX_MATRIX_COLUMNS, error);
    }
    if (row->count >= layout->width && row->filled <= layout->width)
        return true;
    const size_t cells = row->count < layout->width ? row->count : row->filled;
    (void)refusal(error,
                  "the row has %zu cell%s, but line %zu has %zu; make them equal, or begin a "
                  "title with '# '",
                  cells, cells == 1 ? "" : "s", layout->width_line, layout->width);
    return at_place(row->line, MIN(cells, layout->width), error);
}

static bool make_room(Reading *reading, const Row *row, GError **error) {
    const size_t needed = reading->count + reading->layout.width - reading->layout.has_index;
    if (needed <= reading->capacity)
        return true;
    const size_t size = type_size(reading->type);
    if (needed * size > MAX_ARRAY_BYTES)
        return refusal(error, "line %zu: the numbers are over the limit of %s; use fewer",
                       row->line, format_bytes((double)MAX_ARRAY_BYTES).text);
    reading->capacity = MIN(2 * needed, MAX_ARRAY_BYTES / size);
    if (!check_array_memory((double)((reading->capacity - reading->count) * size), error))
        return false;
    reading->values = g_realloc_n(reading->values, reading->capacity, size);
    return true;
}

static bool add_row(Reading *reading, const Row *row, GError **error) {
    const MatrixLayout *layout = &reading->layout;
    if (layout->has_index &&
        !matrix_check_index(row, reading->rows, &reading->counts_from_one, error))
        return false;
    // A word says more about what is wrong than a count of cells.
    if (row->filled != layout->width)
        for (size_t column = 0; column < row->filled; column++)
            if (*row_cell(row, column) != '\0' && !is_matrix_value(row_cell(row, column)))
                return refuse_cell(reading, row, column, error);
    if (!check_width(layout, row, error) || !make_room(reading, row, error))
        return false;
    for (size_t column = layout->has_index; column < layout->width; column++)
        if (!read_cell(reading, row, column, error))
            return false;
    reading->rows++;
    return true;
}

static bool take_row(Reading *reading, const Row *row, GError **error) {
    const MatrixLayout *layout = &reading->layout;
    // This is how pandas writes NaN in a single column.
    if (layout->width == 1 && lines_match(row->source, (Line){"\"\"", 2}))
        return refuse_cell(reading, row, 0, error);
    // The header comes again where files were joined.
    if (row->filled == 0 || lines_match(row->source, layout->header))
        return true;
    return row->comment ? matrix_check_comment(layout, row, error) : add_row(reading, row, error);
}

static bool read_rows(Reading *reading, GError **error) {
    g_autoptr(Row) row = matrix_row_new();
    reading->rows = reading->count = reading->misfit.line = 0;
    for (Cursor cursor = reading->layout.body; !cursor_at_end(cursor);)
        if (!row_read(row, &cursor, reading->layout.separator, error) ||
            !take_row(reading, row, error))
            return false;
    return reading->rows > 0 ||
           refusal(error, "line %zu: the header has no rows below it", reading->layout.width_line);
}

Array *matrix_read(GBytes *text, KsType type, GError **error) {
    Cursor start;
    g_auto(Reading) reading = {.type = type, .thousands = MARK_NONE};
    if (!cursor_start(&start, text, error) ||
        !matrix_layout_find(start, !type_is_float(type), &reading.layout, error) ||
        !read_rows(&reading, error) ||
        !evidence_settle(&reading.evidence, reading.layout.separator, &reading.thousands, error) ||
        (reading.thousands != MARK_NONE && !read_rows(&reading, error)))
        return NULL;
    const size_t rows = reading.rows, columns = reading.count / rows;
    const KsShape shape =
        rows > 1 && columns > 1 ? KS_SHAPE(rows, columns) : KS_SHAPE(reading.count);
    if (reading.misfit.line > 0) {
        (void)refuse_value(reading.misfit.cell.text, reading.misfit_index, shape, type, error);
        at_place(reading.misfit.line, reading.misfit.column, error);
        return NULL;
    }
    const size_t size = reading.count * type_size(type);
    return array_new(type, shape,
                     g_bytes_new_take(g_realloc(g_steal_pointer(&reading.values), size), size));
}
