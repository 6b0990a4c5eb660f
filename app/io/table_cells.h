// A text file as rows of cells with line numbers, whatever the cells mean.
#ifndef IO_TABLE_CELLS_H
#define IO_TABLE_CELLS_H

#include "base/text.h"

enum { MAX_TITLE_LINES = 1000, MAX_TITLE_BYTES = 1 << 20 };

// Commas and spaces come last, because they also turn up inside cells. Trying each makes Excel's
// "sep=;" line just another title.
#define SEPARATORS ";\t|, "

// The start of a line. A copy serves as a bookmark.
typedef struct {
    const char *next;
    const char *end;
    size_t line;
} Cursor;

// Points into the file, so it does not end with a zero.
typedef struct {
    const char *text;
    size_t length;
} Line;

// Refuses a file that is not text. `text` must outlive the cursor.
bool cursor_start(Cursor *cursor, GBytes *text, GError **error);
bool cursor_at_end(Cursor cursor);

// Whether a search for the first row may go on to this line. It tries every separator on each.
bool cursor_in_titles(Cursor cursor, Cursor start);

// Leaves out a byte-order mark, leading spaces, and the LF, CRLF or CR.
Line cursor_take_line(Cursor *cursor);

// Counts the lines that are surely rows, which is far quicker than reading them.
bool check_row_count(Cursor cursor, size_t most_rows, GError **error);
bool refuse_row_count(size_t line, size_t most_rows, GError **error);

// The words at the start of a line, whatever separates or quotes them.
GStrv line_words(Line line);

typedef struct {
    size_t longest; // In bytes. Longer rows are refused.
    size_t line;
    Line source;   // Its first line, as written.
    bool comment;  // It begins with '#'. The cells are what follows, since that may be a header.
    size_t count;  // Of cells, empty ones included.
    size_t filled; // The count up to the last cell that is not empty.
    GString *text;
    GArray *starts;
} Row;

Row *row_new(void);
void row_free(Row *row);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Row, row_free)

// Reads one line, or more if a quoted cell goes on. A `separator` of ' ' stands for any run of
// spaces and tabs. After a refusal, the row holds the cells before the fault.
bool row_read(Row *row, Cursor *cursor, char separator, GError **error);

// Without quotes or surrounding spaces, and empty past the row's end.
const char *row_cell(const Row *row, size_t index);

// Fit for a message: short, valid UTF-8, and free of control characters.
ShortString cell_excerpt(const char *cell);

#endif
