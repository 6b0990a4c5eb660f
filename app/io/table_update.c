// table_update(), which writes new numbers into a user's table and leaves the rest of it as it is.
#include <string.h>

#include "io/file.h"
#include "io/table.h"
#include "io/table_cells.h"

static bool is_separator(char letter, char separator) {
    return letter == separator || (separator == ' ' && letter == '\t');
}

static const char *end_of_cell(const char *at, const char *end, char separator) {
    for (bool is_quoted = false; at < end && (is_quoted || !is_separator(*at, separator)); at++)
        is_quoted ^= *at == '"';
    return at;
}

// Copies the row from `at` to `end` byte for byte, except for the cells of the table's columns.
static void write_row(FILE *stream, const char *at, const char *end, const Table *table,
                      size_t count, const double *values) {
    const char separator = table->separator;
    for (size_t cell_index = 0; at < end; cell_index++) {
        for (; at < end && (*at == ' ' || (separator == ' ' && *at == '\t')); at++)
            fputc(*at, stream);
        const char *next = end_of_cell(at, end, separator);
        size_t column = 0;
        while (column < count && table->cells[column] != cell_index)
            column++;
        if (column < count) {
            ShortString number = format_exact(values[column]);
            g_strdelimit(number.text, ".", table->has_decimal_commas ? ',' : '.');
            fprintf(stream, *at == '"' || strchr(number.text, separator) ? "\"%s\"" : "%s",
                    number.text);
        } else {
            fwrite(at, 1, (size_t)(next - at), stream);
        }
        if (next < end)
            fputc(*next, stream);
        at = next + (next < end);
    }
}

// Returns where the LF, CRLF or CR that comes just before `next` begins.
static const char *line_end_before(const char *next, const char *start) {
    next -= next > start && next[-1] == '\n';
    return next - (next > start && next[-1] == '\r');
}

bool table_update(const char *path, GBytes *text, const char *const *columns, size_t rows,
                  KsRowFunction *fill, const void *source, GError **error) {
    Cursor cursor;
    g_autoptr(Table) table = table_read(text, columns, rows, NULL);
    const size_t count = g_strv_length((char **)columns);
    if (!table || table->rows != rows || !cursor_start(&cursor, text, NULL))
        return refusal(error,
                       "writing '%s' would replace the input, which has other rows or columns; "
                       "give it another name",
                       path);
    g_autoptr(AtomicFile) file = atomic_file_open(path, error);
    g_autoptr(Row) row = row_new();
    g_autofree double *values = g_new0(double, count);
    const char *copied = cursor.next;
    for (size_t i = 0; file && i < rows; i++) {
        while (cursor.line < table->lines[i])
            cursor_take_line(&cursor);
        row_read(row, &cursor, table->separator, NULL);
        fwrite(copied, 1, (size_t)(row->source.text - copied), file->stream);
        fill(source, i, values);
        copied = line_end_before(cursor.next, row->source.text);
        write_row(file->stream, row->source.text, copied, table, count, values);
    }
    if (file)
        fwrite(copied, 1, (size_t)(cursor.end - copied), file->stream);
    return file && atomic_file_commit(file, error);
}
