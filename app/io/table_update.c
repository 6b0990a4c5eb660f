// Writing new numbers into a table of the user's, and leaving the rest of it as it is.
#include <csv.h>
#include <string.h>

#include "io/file.h"
#include "io/table.h"
#include "io/table_layout.h"

static void write_cell(FILE *stream, const char *cell, char separator, bool is_first) {
    const bool needs_quotes = strchr(cell, separator) || strpbrk(cell, "\"\r\n") ||
                              (is_first && *cell == '#') ||
                              (separator == ' ' && (*cell == '\0' || strchr(cell, '\t')));
    if (!is_first)
        fputc(separator, stream);
    if (needs_quotes)
        csv_fwrite(stream, cell, strlen(cell));
    else
        fputs(cell, stream);
}

static void write_row(FILE *stream, const Layout *layout, const Row *row, const double *values,
                      bool has_decimal_commas) {
    for (size_t place = 0; place < row->count; place++) {
        Word number;
        const char *cell = row_cell(row, place);
        for (size_t column = 0; column < layout->columns.count; column++) {
            if (layout->places[column] != place)
                continue;
            number = format_exact(values[column]);
            cell = g_strdelimit(number.text, ".", has_decimal_commas ? ',' : '.');
        }
        write_cell(stream, cell, layout->separator, place == 0);
    }
}

// Where the line end before `next` begins.
static const char *line_end_before(const char *next, const char *start) {
    next -= next > start && next[-1] == '\n';
    return next - (next > start && next[-1] == '\r');
}

bool table_update(const char *path, GBytes *text, const char *const *columns, size_t rows,
                  KsRowFunction *fill, const void *source, GError **error) {
    Cursor cursor;
    g_autoptr(Table) table = table_read(text, columns, rows, NULL);
    g_autoptr(Layout) layout =
        table && cursor_start(&cursor, text, NULL)
            ? layout_find(cursor, NAMES(columns, g_strv_length((char **)columns)), NULL)
            : NULL;
    if (!layout || table->rows != rows)
        return refusal(error,
                       "writing '%s' would replace the input, which has other rows or columns; "
                       "give it another name",
                       path);
    g_autoptr(NewFile) file = new_file_open(path, error);
    g_autoptr(Row) row = row_new();
    g_autofree double *values = g_new0(double, layout->columns.count);
    const char *copied = cursor.next;
    for (size_t i = 0; file && i < rows; i++) {
        while (cursor.line < table->lines[i])
            cursor_take_line(&cursor);
        row_read(row, &cursor, layout->separator, NULL);
        fwrite(copied, 1, (size_t)(row->source.text - copied), file->stream);
        fill(source, i, values);
        write_row(file->stream, layout, row, values, table->has_decimal_commas);
        copied = line_end_before(cursor.next, row->source.text);
    }
    if (file)
        fwrite(copied, 1, (size_t)(cursor.end - copied), file->stream);
    return file && new_file_commit(file, error);
}
