#include "io/table.h"

#include <math.h>
#include <string.h>

#include "io/file.h"
#include "io/table_layout.h"
#include "io/table_numbers.h"

typedef struct {
    const Layout *layout;
    size_t max_rows;
    Mark thousands;
    MarkTracker marks;
    size_t first_row_cells;
    Table *table;
    size_t capacity; // In rows.
} Parser;

static Names names_of(const char *const *columns) {
    return NAMES(columns, g_strv_length((char **)columns));
}

// Puts the line and the column before an error that has just been set, and returns false.
static bool error_at_column(const Layout *layout, const Row *row, size_t cell_index,
                            GError **error) {
    const char *name = layout_name_at(layout, cell_index);
    if (name)
        g_prefix_error(error, "line %zu, column %zu (%s): ", row->line, cell_index + 1, name);
    else
        g_prefix_error(error, "line %zu, column %zu: ", row->line, cell_index + 1);
    return false;
}

static bool refuse_width(const Layout *layout, const Row *row, size_t cells, GError **error) {
    g_autofree char *names = names_join(layout->columns);
    const char *plural = cells == 1 ? "" : "s";
    if (layout->header_line > 0)
        (void)refusal(error, "the row has %zu cell%s, but the header on line %zu has %zu", cells,
                      plural, layout->header_line, layout->width);
    else
        (void)refusal(error, "the row has %zu cell%s, but without a header it must have just %s",
                      cells, plural, names);
    return error_at_column(layout, row, MIN(cells, layout->width), error);
}

static bool check_width(const Parser *parser, const Row *row, GError **error) {
    const Layout *layout = parser->layout;
    if (row->count < layout->width)
        return refuse_width(layout, row, row->count, error);
    if (row->filled > layout->width)
        return refuse_width(layout, row, row->filled, error);
    // A stray separator could have pushed a number into a last column that nothing checks.
    if (row->count > parser->first_row_cells && !layout_name_at(layout, layout->width - 1))
        return refuse_width(layout, row, row->count, error);
    return true;
}

// Refuses a spreadsheet's row of totals, which would otherwise be read as one more row of data.
static bool check_not_summary(const Layout *layout, const Row *row, GError **error) {
    static const char *const labels[] = {"total", "totals", "sum", "mean", "average"};
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++)
        if (names_match(row_cell(row, 0), labels[i])) {
            (void)refusal(error, "'%s' seems to sum up the other rows; remove or rename this row",
                          row_cell(row, 0));
            return error_at_column(layout, row, 0, error);
        }
    return true;
}

static bool read_cell(Parser *parser, const Row *row, size_t column, double *value,
                      GError **error) {
    const size_t cell_index = parser->layout->cell_indices[column];
    const char *cell = row_cell(row, cell_index);
    Number number;
    const bool valid = number_read(cell, parser->thousands, &number);
    if (!valid || !isfinite(number.value)) {
        if (*cell == '\0')
            (void)refusal(error, "the cell is empty");
        else
            (void)refusal(error, "'%s' is %s", cell_excerpt(cell).text,
                          valid ? "too large" : "not a number");
        return error_at_column(parser->layout, row, cell_index, error);
    }
    mark_tracker_add(&parser->marks, number, row, cell_index,
                     names_at(parser->layout->columns, column));
    *value = number.value;
    return true;
}

static bool add_row(Parser *parser, const Row *row, GError **error) {
    Table *table = parser->table;
    const size_t columns = parser->layout->columns.count;
    if (table->rows == 0)
        parser->first_row_cells = row->count;
    if (!check_not_summary(parser->layout, row, error) || !check_width(parser, row, error))
        return false;
    if (table->rows == parser->max_rows)
        return refuse_row_count(row->line, parser->max_rows, error);
    if (table->rows == parser->capacity) {
        parser->capacity = MIN(2 * parser->capacity + 1, parser->max_rows);
        table->values = g_renew(double, table->values, parser->capacity *columns);
        table->lines = g_renew(size_t, table->lines, parser->capacity);
    }
    for (size_t column = 0; column < columns; column++)
        if (!read_cell(parser, row, column, &table->values[table->rows * columns + column], error))
            return false;
    table->lines[table->rows++] = row->line;
    return true;
}

// Refuses a comment that could be a row beginning with "#N/A", or with a name such as "#1".
static bool check_comment(const Layout *layout, const Row *row, GError **error) {
    const bool spaced = row->source.length < 2 || row->source.text[1] == ' ';
    const bool is_commented_out = layout_name_at(layout, 0) && is_number(row_cell(row, 0));
    if (spaced || is_commented_out || row->count < layout->width ||
        count_numbers(row) + 1 < layout->columns.count)
        return true;
    (void)refusal(error, "'#%s' could begin a row or a comment; put a space after a comment's '#'",
                  cell_excerpt(row_cell(row, 0)).text);
    return error_at_column(layout, row, 0, error);
}

static bool take_row(Parser *parser, const Row *row, GError **error) {
    const Layout *layout = parser->layout;
    const HeaderMatch header = layout_match_header(layout, row);
    if (header == HEADER_DIFFERENT)
        return refusal(error, "line %zu: this header puts the columns in another order than above",
                       row->line);
    if (header == HEADER_SAME || row->filled == 0)
        return true;
    return row->comment ? check_comment(layout, row, error) : add_row(parser, row, error);
}

static bool read_rows(Parser *parser, GError **error) {
    const Layout *layout = parser->layout;
    g_autoptr(Row) row = row_new();
    parser->table->rows = 0;
    for (Cursor cursor = layout->body; !cursor_at_end(cursor);)
        if (!row_read(row, &cursor, layout->separator, error) || !take_row(parser, row, error))
            return false;
    return parser->table->rows > 0 ||
           refusal(error, "line %zu: the header has no rows below it", layout->header_line);
}

Table *table_read(GBytes *text, const char *const *columns, size_t max_rows, GError **error) {
    Cursor start;
    if (!cursor_start(&start, text, error))
        return NULL;
    g_autoptr(Layout) layout = layout_find(start, names_of(columns), error);
    if (!layout || !check_row_count(layout->body, max_rows, error))
        return NULL;
    g_autoptr(Table) table = g_new0(Table, 1);
    Parser parser = {
        .layout = layout, .max_rows = max_rows, .thousands = MARK_NONE, .table = table};
    if (!read_rows(&parser, error) ||
        !mark_tracker_resolve(&parser.marks, layout->separator, &parser.thousands, error))
        return NULL;
    // Only now is it known that 1,234 meant thousands. That is rare enough to read the file again.
    if (parser.thousands != MARK_NONE && !read_rows(&parser, error))
        return NULL;
    table->has_decimal_commas =
        mark_tracker_decimal_mark(&parser.marks, layout->separator, parser.thousands) == MARK_COMMA;
    return g_steal_pointer(&table);
}

void table_free(Table *table) {
    g_free(table->values);
    g_free(table->lines);
    g_free(table);
}

bool table_write(const char *path, const char *const *columns, size_t rows, KsRowFunction *fill,
                 const void *source, GError **error) {
    g_autoptr(AtomicFile) file = atomic_file_open(path, error);
    if (!file)
        return false;
    g_autofree char *header = g_strjoinv(",", (char **)columns);
    fprintf(file->stream, "%s\n", header);

    const size_t count = names_of(columns).count;
    g_autofree double *values = g_new0(double, count);
    for (size_t row = 0; row < rows && !ferror(file->stream); row++) {
        fill(source, row, values);
        for (size_t column = 0; column < count; column++) {
            // Seventeen digits always suffice. Searching for fewer takes several times as long.
            char text[G_ASCII_DTOSTR_BUF_SIZE];
            fputs(g_ascii_formatd(text, sizeof text, "%.17g", values[column]), file->stream);
            fputc(column + 1 < count ? ',' : '\n', file->stream);
        }
    }
    return atomic_file_commit(file, error);
}
