#include "io/table.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "io/file.h"
#include "io/table_rows.h"

static bool begins_unit(char letter) {
    return letter == '(' || letter == '[';
}

// Whether a header's cell names a column, as "V_x (km/s)" names "vx". The name ends at any '|'.
static bool cell_names(const char *cell, const char *name) {
    for (;; cell++, name++) {
        cell += strspn(cell, " _\n");
        name += strspn(name, " _");
        if (*name == '\0' || *name == '|')
            return *cell == '\0' || begins_unit(*cell);
        if (g_ascii_tolower(*cell) != g_ascii_tolower(*name))
            return false;
    }
}

// If spaces separate the cells, the unit in "x (au)" is a cell but heads no column, and that in
// "m (1e10 Msun)" is two. Call this for each cell in turn, with `is_in_unit` false at first.
static bool heads_column(const Row *header, size_t cell, bool *is_in_unit) {
    const char *text = row_cell(header, cell);
    const bool heads = header->separator != ' ' || !(*is_in_unit || begins_unit(*text));
    *is_in_unit = (*is_in_unit || strpbrk(text, "([")) && !strpbrk(text, ")]");
    return heads;
}

// Returns the index of the first cell from `from` on that has the name, or else the count of cells.
static size_t find_name(const Row *row, const char *name, size_t from) {
    bool is_in_unit = false;
    for (size_t i = 0; i < row->count; i++)
        if (heads_column(row, i, &is_in_unit) && i >= from && cell_names(row_cell(row, i), name))
            return i;
    return row->count;
}

// Returns the first of a column's names that a row has, or NULL.
static const char *name_in(const Row *row, const char *names) {
    while (names && find_name(row, names, 0) == row->count)
        names = strchr(names, '|') ? strchr(names, '|') + 1 : NULL;
    return names;
}

// Returns the first name of each column, for the caller to free.
static GStrv main_names(const char *const *columns) {
    GStrv names = g_strdupv((char **)columns);
    for (char **name = names; *name; name++)
        g_strdelimit(*name, "|", '\0');
    return names;
}

// A row with only some of the names counts too, so that the missing one is reported.
static size_t rate_header(const Row *row, G_GNUC_UNUSED Cursor below, const void *columns) {
    const size_t count = g_strv_length((char **)columns);
    size_t found = 0;
    size_t similar = 0; // Such as "x_kpc".
    for (const char *const *names = columns; *names; names++) {
        found += name_in(row, *names) != NULL;
        const size_t length = strcspn(*names, "|");
        for (size_t i = 0; row->filled == count && i < count; i++)
            similar += g_ascii_strncasecmp(row_cell(row, i), *names, length) == 0 &&
                       row_cell(row, i)[length] == '_';
    }
    if (2 * found > count)
        return found;
    return row->filled == count && count_values(row) == 0 ? MAX(found, 2 * similar > count) : 0;
}

static size_t columns_before(const Row *header, size_t cell) {
    size_t count = 0;
    bool is_in_unit = false;
    for (size_t i = 0; i < cell; i++)
        count += heads_column(header, i, &is_in_unit);
    return count;
}

static bool find_columns(Table *table, TableLayout *layout, const char *const *columns, GStrv names,
                         GError **error) {
    const Row *header = layout->header;
    const size_t count = g_strv_length(names);
    table->cells = g_new0(size_t, count);
    table->headings = header ? g_new0(char *, count + 1) : NULL;
    layout->width = header ? columns_before(header, header->filled) : count;
    layout->width_line = header ? header->line : 0;
    layout->has_index = false;
    for (size_t i = 0; i < count; i++) {
        table->cells[i] = i;
        if (!header)
            continue;
        const char *name = name_in(header, columns[i]);
        g_autofree char *all = name ? NULL : names_join(NAMES(names, count));
        if (!name)
            return refusal(error, "line %zu: the header has no column '%s'; it needs %s",
                           header->line, names[i], all);
        const size_t cell = find_name(header, name, 0);
        const size_t again = find_name(header, name, cell + 1);
        table->cells[i] = columns_before(header, cell);
        if (again < header->count)
            return refusal(error, "line %zu, column %zu: '%s' is already the name of column %zu",
                           header->line, columns_before(header, again) + 1, names[i],
                           table->cells[i] + 1);
        GString *heading = g_string_new(NULL);
        bool is_in_unit = false;
        for (size_t at = cell;
             at < header->count && heads_column(header, at, &is_in_unit) == (at == cell); at++)
            g_string_append_printf(heading, "%s%s", at > cell ? " " : "", row_cell(header, at));
        table->headings[i] = g_string_free(heading, FALSE);
    }
    return true;
}

typedef struct {
    Table *table;
    size_t capacity; // In rows.
    size_t first_row_cells;
} Progress;

static bool take_row(RowReader *reader, GError **error) {
    Progress *progress = reader->data;
    Table *table = progress->table;
    const Row *row = reader->row;

    // A stray separator could have pushed a number into a last column that nothing checks.
    progress->first_row_cells = reader->rows == 0 ? row->count : progress->first_row_cells;
    if (row->count > progress->first_row_cells && !reader->names[reader->layout->width - 1])
        return refuse_width(reader, row->line, row->count, error);
    if (reader->rows == progress->capacity) {
        progress->capacity = MIN(2 * progress->capacity + 1, reader->max_rows);
        table->values = g_renew(double, table->values, reader->numbers * progress->capacity);
        table->lines = g_renew(size_t, table->lines, progress->capacity);
    }
    table->lines[reader->rows] = row->line;
    for (size_t i = 0; i < reader->numbers; i++)
        if (!rows_read_number(reader, table->cells[i],
                              &table->values[reader->rows * reader->numbers + i], error))
            return false;
    return true;
}

// One whole number above a table without a header counts its rows. Returns its line, or 0.
static size_t skip_count(TableLayout *layout, uint64_t *count) {
    g_autoptr(Row) row = layout->header ? NULL : peek_row(layout->first, layout->separator);
    if (!row || row->filled != 1 || !number_read_magnitude(row_cell(row, 0), MARK_COMMA, count))
        return 0;
    layout->body = layout->first;
    cursor_take_line(&layout->body);
    return row->line;
}

Table *table_read(GBytes *text, const char *const *columns, size_t max_rows, GError **error) {
    Cursor start;
    g_auto(TableLayout) layout = {0};
    g_auto(GStrv) names = main_names(columns);
    g_autoptr(Table) table = g_new0(Table, 1);
    if (!cursor_start(&start, text, error) ||
        !table_layout_find(&layout, start, (TableRules){rate_header, columns}, error))
        return NULL;
    if (layout.header && layout.rating == 0 && layout.header->filled == 1 && names[1])
        table_layout_clear(&layout); // It is a title above a count.
    uint64_t stated = 0;
    const size_t count_line = names[1] ? skip_count(&layout, &stated) : 0;
    if (!find_columns(table, &layout, columns, names, error))
        return NULL;
    g_autofree const char **by_cell = g_new0(const char *, layout.width);
    for (size_t i = 0; names[i]; i++)
        by_cell[table->cells[i]] = names[i];
    RowReader reader = {&layout,     take_row, &(Progress){table}, max_rows, g_strv_length(names),
                        !by_cell[0], by_cell};
    if (!rows_read(&reader, error))
        return NULL;
    if (count_line > 0 && stated != reader.rows) {
        (void)refusal(error,
                      "line %zu counts %s row%s, but there are %zu; if it is a title, begin it "
                      "with '# '",
                      count_line, format_count(stated).text, plural_ending("row", (double)stated),
                      reader.rows);
        return NULL;
    }
    table->rows = reader.rows;
    table->separator = layout.separator;
    table->has_decimal_commas =
        mark_tracker_decimal_mark(&reader.marks, layout.separator, reader.thousands) == MARK_COMMA;
    return g_steal_pointer(&table);
}

void table_free(Table *table) {
    g_free(table->values);
    g_free(table->lines);
    g_free(table->cells);
    g_strfreev(table->headings);
    g_free(table);
}

bool table_write(const char *path, const char *const *columns, size_t rows, KsRowFunction *fill,
                 const void *source, GError **error) {
    g_autoptr(AtomicFile) file = atomic_file_open(path, error);
    if (!file)
        return false;
    g_auto(GStrv) names = main_names(columns);
    g_autofree char *header = g_strjoinv(",", names);
    fprintf(file->stream, "%s\n", header);

    const size_t count = g_strv_length(names);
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
