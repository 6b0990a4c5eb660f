// Finds where the table lies in a CSV file: its separator, its header, its width, and the titles
// above it. Bodies, points and matrices all go through this one search.
#ifndef IO_TABLE_LAYOUT_H
#define IO_TABLE_LAYOUT_H

#include "io/table_cells.h"

// What a kind of table knows about its files. All zeros suits a matrix of numbers.
typedef struct {
    // Returns how well a row would do as the header, or 0 if it cannot be known for one. `below` is
    // the line after it. The function may be NULL.
    size_t (*rate_header)(const Row *row, Cursor below, const void *data);
    const void *data;
    bool ends_with_label; // A row's last cell may be text, or may be left out.
    char separator;       // Or 0 to find it.
} TableRules;

// A line that was not found has the number 0.
typedef struct {
    TableRules rules;
    char separator;
    Cursor start;
    Cursor numbers;    // The first line with numbers. It may be a title, or may count the rows.
    Cursor above;      // The last line above that which is not blank or a comment.
    Cursor first;      // The first row.
    Cursor body;       // Where reading begins. Comments from there on could be damaged rows.
    Row *header;       // Or NULL.
    size_t rating;     // What `rate_header` gave it.
    size_t width;      // How many cells a row must have,
    size_t width_line; // and the line that shows it.
    bool has_index;    // The header's first cell is empty: that column numbers the rows.
} TableLayout;

// Searches from `start` on. Refuses a file with neither a known header nor any numbers.
bool table_layout_find(TableLayout *layout, Cursor start, TableRules rules, GError **error);
void table_layout_clear(TableLayout *layout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TableLayout, table_layout_clear)

// Makes the first row the header after all.
void table_layout_take_first_as_header(TableLayout *layout);

// Returns the row at `cursor` as a new Row, and ignores errors: a title need not be valid CSV, and
// a faulty row is refused later, when the data is read.
Row *peek_row(Cursor cursor, char separator);

// Reads the next row that is not blank or a comment. Returns false at the end, or at a faulty row.
bool next_row(Row *row, Cursor *cursor, char separator);

// Whether a cell holds a number, NaN or infinity, and how many of a row's cells do.
bool is_value(const char *cell);
size_t count_values(const Row *row);

// Returns how many cells from `first` on read 0, 1, 2 and so on, as in a header by pandas.
size_t count_numbered(const Row *row, size_t first);

#endif
