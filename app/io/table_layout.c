#include "io/table_layout.h"

#include <string.h>

#include "io/table_numbers.h"

static bool begins_unit(char letter) {
    return letter == '(' || letter == '[';
}

// Whether a header's cell names a column, as "V_x (km/s)" names "vx".
static bool cell_names(const char *cell, const char *name) {
    for (;; cell++, name++) {
        cell += strspn(cell, " _\n");
        name += strspn(name, " _");
        if (*name == '\0')
            return *cell == '\0' || begins_unit(*cell);
        if (g_ascii_tolower(*cell) != g_ascii_tolower(*name))
            return false;
    }
}

// Returns the index of the first cell from `from` on that has the name, or else the count of cells.
static size_t find_name(const Row *row, const char *name, size_t from) {
    while (from < row->count && !cell_names(row_cell(row, from), name))
        from++;
    return from;
}

// Counts the columns before a header's cell. If spaces separate the cells, the unit in "x (au)" is
// a cell but heads no column.
static size_t columns_before(const Row *header, size_t cell, char separator) {
    size_t count = 0;
    for (size_t i = 0; i < cell; i++)
        count += separator != ' ' || !begins_unit(*row_cell(header, i));
    return count;
}

static size_t count_names(const Row *row, Names columns) {
    size_t count = 0;
    for (size_t i = 0; i < columns.count; i++)
        count += find_name(row, names_at(columns, i), 0) < row->count;
    return count;
}

size_t count_numbers(const Row *row) {
    size_t count = 0;
    for (size_t i = 0; i < row->filled; i++)
        count += is_number(row_cell(row, i));
    return count;
}

// What one line holds, under the separators that yield the most names and the most numbers.
typedef struct {
    Cursor start;
    bool comment;
    size_t names, numbers;
    char name_separator, number_separator;
} LineSummary;

static LineSummary summarise_line(Cursor start, Names columns) {
    g_autoptr(Row) row = row_new();
    LineSummary summary = {.start = start, .name_separator = ',', .number_separator = ','};
    for (const char *separator = SEPARATORS; *separator != '\0'; separator++) {
        Cursor cursor = start;
        row_read(row, &cursor, *separator, NULL); // A title need not be valid CSV.
        const size_t names = count_names(row, columns);
        const size_t numbers = row->comment ? 0 : MIN(count_numbers(row), columns.count);
        if (names > summary.names) {
            summary.names = names;
            summary.name_separator = *separator;
        }
        if (numbers > summary.numbers) {
            summary.numbers = numbers;
            summary.number_separator = *separator;
        }
    }
    summary.comment = row->comment;
    return summary;
}

typedef enum { LINE_TITLE, LINE_HEADER, LINE_DATA } LineKind;

// Classifies a line by its words alone, so that a stray quote or a wrong separator does not matter.
static LineKind kind_by_words(Cursor cursor, Names columns) {
    const Line line = cursor_take_line(&cursor);
    const bool comment = line.length > 0 && *line.text == '#';
    g_auto(GStrv) words = line_words(line);
    size_t count = 0, numbers = 0, names = 0;
    for (; words[count]; count++) {
        numbers += is_number(words[count]);
        for (size_t i = 0; i < columns.count; i++)
            names += cell_names(words[count], names_at(columns, i));
    }
    if (2 * names > columns.count || (names > 0 && numbers == 0 && count == columns.count))
        return LINE_HEADER;
    const bool mostly_numbers = !comment && 2 * numbers > count;
    return mostly_numbers && (is_number(words[0]) || 2 * numbers > columns.count) ? LINE_DATA
                                                                                  : LINE_TITLE;
}

// A line just as wide as the table is part of it, even if its names are all unknown.
static LineKind kind_by_width(Cursor cursor, LineSummary first_row) {
    g_autoptr(Row) row = row_new();
    row_read(row, &first_row.start, first_row.number_separator, NULL);
    const size_t width = row->filled;
    row_read(row, &cursor, first_row.number_separator, NULL);
    if (row->filled != width)
        return LINE_TITLE;
    const size_t numbers = count_numbers(row);
    // Most comments are prose, but one full of numbers may be a row that begins with "#N/A".
    if (row->comment)
        return numbers + 1 >= width ? LINE_DATA : LINE_TITLE;
    return numbers > 0 ? LINE_DATA : LINE_HEADER;
}

// The last line to name every column, and the first with a number for each. A line that was not
// found has no names and no numbers.
typedef struct {
    LineSummary header, first_row;
    Cursor stop;
} KeyLines;

static KeyLines find_key_lines(Cursor start, Names columns) {
    KeyLines found = {0};
    Cursor cursor = start;
    for (; cursor_in_titles(cursor, start); cursor_take_line(&cursor)) {
        const LineSummary summary = summarise_line(cursor, columns);
        const bool has_plain_header = found.header.names > 0 && !found.header.comment;
        if (summary.names == columns.count && !(summary.comment && has_plain_header))
            found.header = summary;
        else if (summary.numbers == columns.count ||
                 (found.header.names > 0 && kind_by_words(cursor, columns) == LINE_DATA)) {
            found.first_row = summary;
            break;
        }
    }
    found.stop = cursor;
    return found;
}

static bool use_header(Layout *layout, LineSummary summary, GError **error) {
    g_autoptr(Row) header = row_new();
    layout->separator = summary.name_separator;
    layout->header_line = summary.start.line;
    layout->body = summary.start;
    if (!row_read(header, &layout->body, layout->separator, error))
        return false;
    layout->width = columns_before(header, header->filled, layout->separator);
    for (size_t i = 0; i < layout->columns.count; i++) {
        const char *name = names_at(layout->columns, i);
        const size_t cell = find_name(header, name, 0);
        if (cell == header->count) {
            g_autofree char *names = names_join(layout->columns);
            return refusal(error, "line %zu: the header has no column '%s'; it needs %s",
                           header->line, name, names);
        }
        layout->cell_indices[i] = columns_before(header, cell, layout->separator);
        const size_t again = find_name(header, name, cell + 1);
        if (again < header->count)
            return refusal(error, "line %zu, column %zu: '%s' is already the name of column %zu",
                           header->line, columns_before(header, again, layout->separator) + 1, name,
                           layout->cell_indices[i] + 1);
    }
    return true;
}

static bool use_no_header(Layout *layout, Cursor body, char separator) {
    layout->separator = separator;
    layout->body = body;
    layout->width = layout->columns.count;
    for (size_t i = 0; i < layout->columns.count; i++)
        layout->cell_indices[i] = i;
    return true;
}

// Finds the layout when no line names every column. A damaged header or first row must not be
// skipped as a title.
static bool find_layout_without_header(Layout *layout, Cursor cursor, KeyLines found,
                                       GError **error) {
    const bool has_row = found.first_row.numbers > 0;
    for (; cursor.line < found.stop.line; cursor_take_line(&cursor)) {
        LineKind kind = kind_by_words(cursor, layout->columns);
        if (kind == LINE_TITLE && has_row)
            kind = kind_by_width(cursor, found.first_row);
        if (kind == LINE_TITLE)
            continue;
        const LineSummary summary = summarise_line(cursor, layout->columns);
        if (kind == LINE_HEADER)
            return use_header(layout, summary, error);
        return use_no_header(layout, cursor,
                             (has_row ? found.first_row : summary).number_separator);
    }
    if (has_row)
        return use_no_header(layout, cursor, found.first_row.number_separator);
    g_autofree char *names = names_join(layout->columns);
    return refusal(error, "found no header or row of numbers up to line %zu; the columns are %s",
                   cursor.line - 1, names);
}

Layout *layout_find(Cursor start, Names columns, GError **error) {
    g_autoptr(Layout) layout = g_new0(Layout, 1);
    layout->columns = columns;
    layout->cell_indices = g_new0(size_t, columns.count);
    const KeyLines found = find_key_lines(start, columns);
    if (!(found.header.names > 0 ? use_header(layout, found.header, error)
                                 : find_layout_without_header(layout, start, found, error)))
        return NULL;
    // numpy.savetxt writes its header as given, whatever separates the numbers.
    if (found.header.comment && found.first_row.numbers == columns.count)
        layout->separator = found.first_row.number_separator;
    return g_steal_pointer(&layout);
}

void layout_free(Layout *layout) {
    g_free(layout->cell_indices);
    g_free(layout);
}

const char *layout_name_at(const Layout *layout, size_t cell_index) {
    for (size_t i = 0; i < layout->columns.count; i++)
        if (layout->cell_indices[i] == cell_index)
            return names_at(layout->columns, i);
    return NULL;
}

HeaderMatch layout_match_header(const Layout *layout, const Row *row) {
    HeaderMatch match = HEADER_SAME;
    for (size_t i = 0; i < layout->columns.count; i++) {
        const size_t cell = find_name(row, names_at(layout->columns, i), 0);
        if (cell == row->count)
            return HEADER_NONE;
        if (columns_before(row, cell, layout->separator) != layout->cell_indices[i])
            match = HEADER_DIFFERENT;
    }
    return match;
}
