#include "io/table_cells.h"

#include <csv.h>
#include <string.h>

enum { MAX_ROW_LENGTH = 4 << 20 };

bool cursor_start(Cursor *cursor, GBytes *text, GError **error) {
    size_t size = 0;
    const char *bytes = g_bytes_get_data(text, &size);
    if (size == 0)
        return refusal(error, "the file is empty");
    *cursor = (Cursor){.next = bytes, .end = bytes + size, .line = 1};
    const char *invalid = NULL;
    if (!g_utf8_validate_len(bytes, size, &invalid)) {
        while (cursor->next <= invalid)
            cursor_take_line(cursor);
        return refusal(error,
                       "line %zu is not UTF-8 text; save the file again as UTF-8, which Excel "
                       "calls 'CSV UTF-8'",
                       cursor->line - 1);
    }
    return true;
}

bool cursor_at_end(Cursor cursor) {
    return cursor.next == cursor.end;
}

bool cursor_in_titles(Cursor cursor, Cursor start) {
    return !cursor_at_end(cursor) && cursor.line - start.line <= MAX_TITLE_LINES &&
           cursor.next - start.next <= MAX_TITLE_BYTES;
}

// Searches a chunk at a time. Otherwise each line of a file without LF would search all the rest.
static const char *find_line_end(const char *text, const char *end) {
    enum { CHUNK_SIZE = 256 };
    while (text < end) {
        const size_t length = MIN((size_t)(end - text), CHUNK_SIZE);
        const char *feed = memchr(text, '\n', length);
        const char *carriage = memchr(text, '\r', feed ? (size_t)(feed - text) : length);
        if (carriage || feed)
            return carriage ? carriage : feed;
        text += length;
    }
    return end;
}

Line cursor_take_line(Cursor *cursor) {
    const char *start = cursor->next;
    const char *stop = find_line_end(start, cursor->end);
    cursor->next = stop;
    if (cursor->next < cursor->end && *cursor->next == '\r')
        cursor->next++;
    if (cursor->next < cursor->end && *cursor->next == '\n')
        cursor->next++;
    cursor->line++;

    // Any line may have a byte-order mark, because files get concatenated.
    start += byte_order_mark_size(start, (size_t)(stop - start));
    while (start < stop && *start == ' ')
        start++;
    return (Line){start, (size_t)(stop - start)};
}

bool refuse_row_count(size_t line, size_t max_rows, GError **error) {
    return refusal(error, "line %zu: the table has more than %s rows, which is the limit", line,
                   format_rounded((double)max_rows).text);
}

static bool leaves_quote_open(Line line) {
    const char *end = line.text + line.length;
    bool open = false;
    for (const char *at = line.text; (at = memchr(at, '"', (size_t)(end - at))); at++)
        open = !open;
    return open;
}

// ARFF and MATLAB begin a comment with '%'.
static bool is_comment_mark(char letter) {
    return letter == '#' || letter == '%';
}

bool check_row_count(Cursor cursor, size_t max_rows, GError **error) {
    for (size_t rows = 0; !cursor_at_end(cursor);) {
        const Line line = cursor_take_line(&cursor);
        if (line.length == 0 || is_comment_mark(*line.text))
            continue;
        if (leaves_quote_open(line)) // From here on, a line may be part of a cell.
            break;
        const bool has_prefix = line.length > 1 && (*line.text == '-' || *line.text == '"');
        rows +=
            g_ascii_isdigit(line.text[has_prefix]) || g_ascii_isdigit(line.text[line.length - 1]);
        if (rows > max_rows)
            return refuse_row_count(cursor.line - 1, max_rows, error);
    }
    return true;
}

GStrv line_words(Line line) {
    enum { MAX_LENGTH = 4096 };
    g_autofree char *text = g_strndup(line.text, MIN(line.length, MAX_LENGTH));
    return split_words(g_strdelimit(text, SEPARATORS "\"#", ' '));
}

Row *row_new(void) {
    Row *row = g_new0(Row, 1);
    row->text = g_string_new(NULL);
    row->starts = g_array_new(FALSE, FALSE, sizeof(size_t));
    return row;
}

void row_free(Row *row) {
    g_string_free(row->text, TRUE);
    g_array_unref(row->starts);
    g_free(row);
}

const char *row_cell(const Row *row, size_t index) {
    return index < row->count ? row->text->str + g_array_index(row->starts, size_t, index) : "";
}

typedef struct {
    struct csv_parser parser;
    Row *row;
    char separator;
    bool ended;
} Splitter;

static void splitter_clear(Splitter *splitter) {
    csv_free(&splitter->parser);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Splitter, splitter_clear)

// libcsv trims only outside quotes, and does not know the no-break space of pasted text.
static Line trimmed(const char *text, size_t length) {
    static const char no_break[] = "\u00a0";
    for (;;) {
        if (length > 0 && g_ascii_isspace(text[length - 1]))
            length--;
        else if (length > 1 && memcmp(text + length - 2, no_break, 2) == 0)
            length -= 2;
        else if (length > 0 && g_ascii_isspace(*text))
            text++, length--;
        else if (length > 1 && memcmp(text, no_break, 2) == 0)
            text += 2, length -= 2;
        else
            return (Line){text, length};
    }
}

void row_add_cell(Row *row, Line cell) {
    if (row->count == row->starts->len)
        g_array_set_size(row->starts, row->starts->len + 1);
    g_array_index(row->starts, size_t, row->count++) = row->text->len;
    g_string_append_len(row->text, cell.text, (gssize)cell.length);
    g_string_append_c(row->text, '\0');
    if (cell.length > 0)
        row->filled = row->count;
}

static void add_cell(void *text, size_t length, void *context) {
    const Splitter *splitter = context;
    if (text || splitter->separator != ' ')
        row_add_cell(splitter->row, trimmed(text ? text : "", length));
}

static void end_row(G_GNUC_UNUSED int terminator, void *context) {
    ((Splitter *)context)->ended = true;
}

static bool split_line(Splitter *splitter, Line line) {
    g_autofree char *spaced = splitter->separator == ' '
                                  ? g_strdelimit(g_strndup(line.text, line.length), "\t", ' ')
                                  : NULL;
    return csv_parse(&splitter->parser, spaced ? spaced : line.text, line.length, add_cell, end_row,
                     splitter) == line.length &&
           csv_parse(&splitter->parser, "\n", 1, add_cell, end_row, splitter) == 1;
}

static Line begin_row(Row *row, Cursor *cursor) {
    row->line = cursor->line;
    row->count = row->filled = 0;
    g_string_truncate(row->text, 0);
    Line line = row->source = cursor_take_line(cursor);
    row->comment = line.length > 0 && is_comment_mark(*line.text);
    while (line.length > 0 && is_comment_mark(*line.text))
        line = (Line){line.text + 1, line.length - 1};
    return line;
}

bool row_read(Row *row, Cursor *cursor, char separator, GError **error) {
    const char *start = cursor->next;
    const Line first = begin_row(row, cursor);
    row->separator = separator;
    if (first.length > MAX_ROW_LENGTH)
        return refusal(error, "line %zu is longer than %s", row->line,
                       format_bytes((double)MAX_ROW_LENGTH).text);
    if (first.length == 0)
        return true;

    // Parse strictly, or one stray quote would pull all rows up to the next quote into a cell.
    g_auto(Splitter) splitter = {.row = row, .separator = separator};
    csv_init(&splitter.parser, CSV_STRICT | CSV_REPALL_NL | CSV_EMPTY_IS_NULL);
    csv_set_delim(&splitter.parser, (unsigned char)separator);
    csv_set_blk_size(&splitter.parser, MAX(first.length + 1, 128)); // Fits the longest cell.
    bool valid = split_line(&splitter, first);
    if (row->comment)
        return true;
    if (!valid)
        return refusal(error,
                       "line %zu, column %zu: a quote is out of place; remove it, or quote the "
                       "whole cell and double the quotes inside",
                       row->line, row->count + 1);
    while (valid && !splitter.ended && !cursor_at_end(*cursor)) {
        const Line line = cursor_take_line(cursor);
        valid = (size_t)(cursor->next - start) <= MAX_ROW_LENGTH && split_line(&splitter, line);
    }
    return splitter.ended || refusal(error, "line %zu, column %zu: the quote is never closed",
                                     row->line, row->count + 1);
}

ShortString cell_excerpt(const char *cell) {
    enum { MAX_LENGTH = 32 };
    ShortString excerpt = {0};
    size_t length = 0;
    while (*cell != '\0' && length < MAX_LENGTH) {
        const gunichar letter = g_utf8_get_char(cell);
        const bool visible =
            letter == ' ' || (g_unichar_isgraph(letter) && !g_unichar_isspace(letter));
        length += (size_t)g_unichar_to_utf8(visible ? letter : '?', excerpt.text + length);
        cell = g_utf8_next_char(cell);
    }
    if (*cell != '\0')
        g_strlcat(excerpt.text, "...", sizeof excerpt.text);
    return excerpt;
}
