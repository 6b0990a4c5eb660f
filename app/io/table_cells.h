// Splits a text file into rows of cells with line numbers, whatever the cells mean.
#ifndef IO_TABLE_CELLS_H
#define IO_TABLE_CELLS_H

#include "base/text.h"

// How much text may come before the first row of data.
enum { MAX_TITLE_LINES = 1000, MAX_TITLE_BYTES = 1 << 20 };

enum { MAX_LABEL_SEARCH = 1 << 20 }; // How many rows may come before the first that has a label.

// The separators that the readers try. Commas and spaces come last, because they also occur inside
// cells. As each one is tried, Excel's "sep=;" line can be skipped like any other title.
#define SEPARATORS ";\t|, "

// A position at the start of a line. Copy it to come back to that position later.
typedef struct {
    const char *next;
    const char *end;
    size_t line; // Counted from 1.
} Cursor;

// A line of text. It points into the file, so it does not end with a zero.
typedef struct {
    const char *text;
    size_t length;
} Line;

// Sets `cursor` to the first line of `text`, which must outlive it. Refuses a file that is empty or
// is not UTF-8.
bool cursor_start(Cursor *cursor, GBytes *text, GError **error);
bool cursor_at_end(Cursor cursor);

// Whether a search for the first row that began at `start` may go on to this line. The search is
// limited because it tries every separator on each line.
bool cursor_in_titles(Cursor cursor, Cursor start);

// Returns the line at the cursor and advances to the next. The result leaves out a byte-order mark,
// leading spaces, and the LF, CRLF or CR.
Line cursor_take_line(Cursor *cursor);

// Refuses a file that clearly has more than `max_rows` rows from `cursor` on. It counts only lines
// that are surely rows, which is far quicker than parsing them.
bool check_row_count(Cursor cursor, size_t max_rows, GError **error);

// Sets the refusal for too many rows, and returns false.
bool refuse_row_count(size_t line, size_t max_rows, GError **error);

// Returns the words in the first 4 KiB of a line, whatever separates or quotes them. The caller
// frees the list.
GStrv line_words(Line line);

// A row that has been split into cells. One Row can be reused for each call of row_read().
typedef struct {
    char separator;
    size_t line; // The number of the row's first line.
    Line source; // The row's first line, as written.
    bool
        comment; // The row begins with '#' or '%'. The rest is split too, since it may be a header.
    size_t count;   // The number of cells, empty ones included.
    size_t filled;  // The number of cells up to the last that is not empty.
    GString *text;  // The cells, each of which ends with a zero.
    GArray *starts; // Each cell's offset in `text`.
} Row;

Row *row_new(void);
void row_free(Row *row);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Row, row_free)

// Reads one line into `row`, or more if a quoted cell continues, and advances the cursor. A
// `separator` of ' ' stands for any run of spaces and tabs. After a refusal, the row holds the
// cells before the mistake.
bool row_read(Row *row, Cursor *cursor, char separator, GError **error);

void row_add_cell(Row *row, Line cell);

// Returns a cell without its quotes or surrounding spaces, or "" past the row's end. The text is
// valid until the row is read again.
const char *row_cell(const Row *row, size_t index);

// Returns the start of a cell in a form fit for a message: one without control characters.
ShortString cell_excerpt(const char *cell);

#endif
