#include "io/table.h"

#include <math.h>
#include <string.h>

#include "io/file.h"
#include "io/table_layout.h"
#include "io/table_numbers.h"

typedef struct {
    const Layout *layout;
    size_t most_rows;
    Mark thousands;
    Evidence evidence;
    size_t first_row_cells;
    Table *table;
    size_t capacity; // In rows.
} Reading;

static Names names_of(const char *const *columns) {
    return NAMES(columns, g_strv_length((char **)columns));
}

// Puts the place in front of a refusal that has just been made.
static bool at_cell(const Layout *layout, const Row *row, size_t place, GError **error) {
    const char *name = layout_name_at(layout, place);
    if (name)
        g_prefix_error(error, "line %zu, column %zu (%s): ", row->line, place + 1, name);
    else
        g_prefix_error(error, "line %zu, column %zu: ", row->line, place + 1);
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
    return at_cell(layout, row, MIN(cells, layout->width), error);
}

static bool check_width(const Reading *reading, const Row *row, GError **error) {
    const Layout *layout = reading->layout;
    if (row->count < layout->width)
        return refuse_width(layout, row, row->count, error);
    if (row->filled > layout->width)
        return refuse_width(layout, row, row->filled, error);
    // A stray separator could have pushed a number into a last column that nothing checks.
    if (row->count > reading->first_row_cells && !layout_name_at(layout, layout->width - 1))
        return refuse_width(layout, row, row->count, error);
    return true;
}

// A spreadsheet's row of totals would pass for one more row of data.
static bool check_not_summary(const Layout *layout, const Row *row, GError **error) {
    static const char *const labels[] = {"total", "totals", "sum", "mean", "average"};
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++)
        if (names_match(row_cell(row, 0), labels[i])) {
            (void)refusal(error, "'%s' seems to sum up the other rows; remove or rename this row",
                          row_cell(row, 0));
            return at_cell(layout, row, 0, error);
        }
    return true;
}

static bool read_cell(Reading *reading, const Row *row, size_t column, double *value,
                      GError **error) {
    const size_t place = reading->layout->places[column];
    const char *cell = row_cell(row, place);
    Number number;
    const bool valid = number_read(cell, reading->thousands, &number);
    if (!valid || !isfinite(number.value)) {
        if (*cell == '\0')
            (void)refusal(error, "the cell is empty");
        else
            (void)refusal(error, "'%s' is %s", cell_excerpt(cell).text,
                          valid ? "too large" : "not a number");
        return at_cell(reading->layout, row, place, error);
    }
    evidence_note(&reading->evidence, number, row, place,
                  names_at(reading->layout->columns, column));
    *value = number.value;
    return true;
}

static bool add_row(Reading *reading, const Row *row, GError **error) {
    Table *table = reading->table;
    const size_t columns = reading->layout->columns.count;
    if (table->rows == 0)
        reading->first_row_cells = row->count;
    if (!check_not_summary(reading->layout, row, error) || !check_width(reading, row, error))
        return false;
    if (table->rows == reading->most_rows)
        return refuse_row_count(row->line, reading->most_rows, error);
    if (table->rows == reading->capacity) {
        reading->capacity = MIN(2 * reading->capacity + 1, reading->most_rows);
        table->values = g_renew(double, table->values, reading->capacity *columns);
        table->lines = g_renew(size_t, table->lines, reading->capacity);
    }
    for (size_t column = 0; column < columns; column++)
        if (!read_cell(reading, row, column, &table->values[table->rows * columns + column], error))
            return false;
    table->lines[table->rows++] = row->line;
    return true;
}

// A row may begin with a spreadsheet's "#N/A", or with a name such as "#1".
static bool check_comment(const Layout *layout, const Row *row, GError **error) {
    const bool spaced = row->source.length < 2 || row->source.text[1] == ' ';
    const bool struck_out = layout_name_at(layout, 0) && is_number(row_cell(row, 0));
    if (spaced || struck_out || row->count < layout->width ||
        count_numbers(row) + 1 < layout->columns.count)
        return true;
    (void)refusal(error, "'#%s' could begin a row or a comment; put a space after a comment's '#'",
                  cell_excerpt(row_cell(row, 0)).text);
    return at_cell(layout, row, 0, error);
}

static bool take_row(Reading *reading, const Row *row, GError **error) {
    const Layout *layout = reading->layout;
    const HeaderMatch header = layout_match_header(layout, row);
    if (header == HEADER_DIFFERENT)
        return refusal(error, "line %zu: this header puts the columns in another order than above",
                       row->line);
    if (header == HEADER_SAME || row->filled == 0)
        return true;
    return row->comment ? check_comment(layout, row, error) : add_row(reading, row, error);
}

static bool read_rows(Reading *reading, GError **error) {
    const Layout *layout = reading->layout;
    g_autoptr(Row) row = row_new();
    reading->table->rows = 0;
    for (Cursor cursor = layout->body; !cursor_at_end(cursor);)
        if (!row_read(row, &cursor, layout->separator, error) || !take_row(reading, row, error))
            return false;
    return reading->table->rows > 0 ||
           refusal(error, "line %zu: the header has no rows below it", layout->header_line);
}

Table *table_read(GBytes *text, const char *const *columns, size_t most_rows, GError **error) {
    Cursor start;
    if (!cursor_start(&start, text, error))
        return NULL;
    g_autoptr(Layout) layout = layout_find(start, names_of(columns), error);
    if (!layout || !check_row_count(layout->body, most_rows, error))
        return NULL;
    g_autoptr(Table) table = g_new0(Table, 1);
    Reading reading = {
        .layout = layout, .most_rows = most_rows, .thousands = MARK_NONE, .table = table};
    if (!read_rows(&reading, error) ||
        !evidence_settle(&reading.evidence, layout->separator, &reading.thousands, error))
        return NULL;
    // Only now is it known that 1,234 meant thousands. That is rare enough to read the file again.
    if (reading.thousands != MARK_NONE && !read_rows(&reading, error))
        return NULL;
    table->has_decimal_commas = evidence_decimal_mark(&reading.evidence, layout->separator,
                                                      reading.thousands) == MARK_COMMA;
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
