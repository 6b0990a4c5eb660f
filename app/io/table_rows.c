#include "io/table_rows.h"

#include <math.h>
#include <string.h>

#include "base/error.h"

static const char *name_at(const RowReader *reader, size_t cell) {
    return reader->names && cell < reader->layout->width ? reader->names[cell] : NULL;
}

bool error_at_cell(const RowReader *reader, size_t line, size_t cell, GError **error) {
    if (name_at(reader, cell))
        g_prefix_error(error, "line %zu, column %zu (%s): ", line, cell + 1, name_at(reader, cell));
    else
        g_prefix_error(error, "line %zu, column %zu: ", line, cell + 1);
    return false;
}

bool refuse_width(const RowReader *reader, size_t line, size_t cells, GError **error) {
    const TableLayout *layout = reader->layout;
    const char *plural = cells == 1 ? "" : "s";
    if (layout->width_line == 0)
        (void)refusal(error, "the row has %zu cell%s, but without a header it must have %zu", cells,
                      plural, layout->width);
    else
        (void)refusal(error, "the row has %zu cell%s, but line %zu has %zu; %s", cells, plural,
                      layout->width_line, layout->width,
                      layout->rules.ends_with_label && cells + 1 == layout->width
                          ? "add the missing cell, or -1 if the class is unknown"
                          : "make them equal, or begin a title with '# '");
    return error_at_cell(reader, line, MIN(cells, layout->width), error);
}

static bool refuse_cell(const RowReader *reader, size_t cell, const char *problem, GError **error) {
    const char *text = row_cell(reader->row, cell);
    const bool may_be_title = reader->rows == 0 && !reader->layout->header;
    if (*text)
        (void)refusal(error, "'%s' %s%s", cell_excerpt(text).text, problem,
                      may_be_title ? "; correct it, or begin a title or a header with '# '" : "");
    else
        (void)refusal(error, "the cell is empty; write a number in it, or remove its row");
    return error_at_cell(reader, reader->row->line, cell, error);
}

bool rows_read_number(RowReader *reader, size_t cell, double *value, GError **error) {
    Number number;
    if (!number_read(row_cell(reader->row, cell), reader->thousands, &number))
        return refuse_cell(reader, cell, "is not a number", error);
    mark_tracker_add(&reader->marks, number, reader->row, cell, name_at(reader, cell));
    *value = number.value;
    return isfinite(*value) || refuse_cell(reader, cell, "is too large for a double", error);
}

static bool check_width(const RowReader *reader, GError **error) {
    const TableLayout *layout = reader->layout;
    const Row *row = reader->row;
    const bool lacks_label = layout->rules.ends_with_label && row->filled + 1 == layout->width &&
                             is_number(row_cell(row, row->filled - 1));
    if (row->filled <= layout->width && (row->count >= layout->width || lacks_label))
        return true;

    // Where all cells are numbers, naming one that is not helps more than a count of cells does.
    for (size_t i = 0; !reader->names && reader->numbers == layout->width && i < row->filled; i++)
        if (*row_cell(row, i) && !is_value(row_cell(row, i)))
            return refuse_cell(reader, i, "is not a number", error);
    return refuse_width(reader, row->line, row->count < layout->width ? row->count : row->filled,
                        error);
}

// An index cell must be empty or the row's number. Otherwise the column could be data that has lost
// its name. And a spreadsheet's row of totals would be read as one more row of data.
static bool check_first_cell(RowReader *reader, GError **error) {
    static const char *const summaries[] = {"total", "totals", "sum", "mean", "average"};
    const char *cell = row_cell(reader->row, 0);
    if (reader->rows == 0)
        reader->counts_from_one = strcmp(cell, "1") == 0;
    uint64_t index = 0;
    if (reader->layout->has_index && *cell &&
        !(number_read_magnitude(cell, MARK_NONE, &index) &&
          index == reader->rows + reader->counts_from_one))
        (void)refusal(error,
                      "the column has no name, but '%s' is not the row's number; name the column "
                      "if it is data, or save without it (index=False in pandas)",
                      cell_excerpt(cell).text);
    else if (g_ascii_isalpha(*cell) &&
             names_find(NAMES(summaries, G_N_ELEMENTS(summaries)), cell, "", NULL) >= 0)
        (void)refusal(error, "'%s' seems to sum up the other rows; remove or rename this row",
                      cell);
    else
        return true;
    return error_at_cell(reader, reader->row->line, 0, error);
}

// Refuses a comment that could be a row: one that begins with a name such as "#1", or with a
// spreadsheet's "#N/A" or "#DIV/0!" in any language.
static bool check_comment(const RowReader *reader, GError **error) {
    const TableLayout *layout = reader->layout;
    const Row *row = reader->row;
    const char *first = row_cell(row, 0);
    const bool may_be_name = reader->begins_with_text && *row->source.text == '%'; // As in "% fat".
    if (row->source.length < 2 || (row->source.text[1] == ' ' && !may_be_name) ||
        row->filled > layout->width || row->count + layout->rules.ends_with_label < layout->width ||
        (is_value(first) && !reader->begins_with_text))
        return true;
    const size_t values = count_values(row);
    if ((values == 0 || values + 1 < reader->numbers) &&
        !g_regex_match_simple("^(NV|[A-Z]+[/!?][A-Z0!]*)$", first, 0, 0))
        return true;
    (void)refusal(
        error,
        "'%c%s' could begin a row or a comment; quote the cell, or begin a comment with '# '",
        *row->source.text, cell_excerpt(first).text);
    return error_at_cell(reader, row->line, 0, error);
}

static bool has_cells_of(const Row *row, const Row *header) {
    bool is_same = header && row->filled == header->filled;
    for (size_t i = 0; is_same && i < row->filled; i++)
        is_same = g_ascii_strcasecmp(row_cell(row, i), row_cell(header, i)) == 0;
    return is_same;
}

// A header comes again where files were concatenated. One of numbers could as well be a row.
static bool take_row(RowReader *reader, Cursor below, GError **error) {
    const TableLayout *layout = reader->layout;
    const Row *row = reader->row;

    // This is how pandas writes NaN in a single column.
    if (layout->width == 1 && row->source.length == 2 && memcmp(row->source.text, "\"\"", 2) == 0)
        return refuse_cell(reader, 0, "", error);
    if (row->filled == 0 || has_cells_of(row, layout->header))
        return true;
    if (layout->rating > 0 && !is_number(row_cell(row, row->filled / 2)) &&
        count_values(row) == 0 &&
        layout->rules.rate_header(row, below, layout->rules.data) >= layout->rating &&
        (!row->comment || row->filled == layout->width))
        return refusal(error, "line %zu: this header puts the columns in another order than above",
                       row->line);
    if (row->comment)
        return check_comment(reader, error);
    if (reader->rows == reader->max_rows)
        return refuse_row_count(row->line, reader->max_rows, error);
    if (!check_first_cell(reader, error) || !check_width(reader, error) ||
        !reader->take(reader, error))
        return false;
    reader->rows++;
    return true;
}

static bool read_once(RowReader *reader, GError **error) {
    const TableLayout *layout = reader->layout;
    g_autoptr(Row) row = row_new();
    reader->row = row;
    reader->rows = 0;
    bool ok = true;
    for (Cursor cursor = layout->body; ok && !cursor_at_end(cursor);)
        ok = row_read(row, &cursor, layout->separator, error) && take_row(reader, cursor, error);
    reader->row = NULL;
    return ok && (reader->rows > 0 ||
                  refusal(error, "line %zu: the header has no rows below it", layout->width_line));
}

// Only the whole file shows that 1,234 meant thousands. That is rare enough to read it again.
bool rows_read(RowReader *reader, GError **error) {
    const TableLayout *layout = reader->layout;
    reader->thousands = MARK_NONE;
    return (reader->max_rows == SIZE_MAX ||
            check_row_count(layout->body, reader->max_rows, error)) &&
           read_once(reader, error) &&
           mark_tracker_resolve(&reader->marks, layout->separator, &reader->thousands, error) &&
           (reader->thousands == MARK_NONE || read_once(reader, error));
}
