// Parses the numbers in CSV cells. A "mark" is a point or a comma in a number. Whether 1,234 is
// about one or about a thousand depends on how the whole file uses its marks.
#ifndef IO_TABLE_NUMBERS_H
#define IO_TABLE_NUMBERS_H

#include "io/table_cells.h"

typedef enum { MARK_POINT, MARK_COMMA, MARK_NONE } Mark;

// How a number uses its mark. The mark in 1,234 or 1.234 is ambiguous.
typedef enum { USE_DECIMAL, USE_THOUSANDS, USE_AMBIGUOUS, USE_COUNT } MarkUse;

typedef struct {
    double value; // Infinite if the number is too large for a double.
    Mark mark;    // MARK_NONE if the number has no mark, and then `use` means nothing.
    MarkUse use;
} Number;

// Parses a cell, and returns false if it is not a number. An ambiguous mark is read as a decimal
// mark, unless it is `thousands`.
bool number_read(const char *cell, Mark thousands, Number *number);
bool is_number(const char *cell);

// Parses the absolute value of a whole number, exactly. Returns false if the cell is not a whole
// number, or needs more than 64 bits.
bool number_read_magnitude(const char *cell, Mark thousands, uint64_t *magnitude);

// Parses "nan", "inf" or "infinity", in any case and with any sign. Returns false for other cells.
bool number_read_nonfinite(const char *cell, double *value);

// A cell that a later refusal may have to name.
typedef struct {
    size_t line; // 0 until a cell has been recorded.
    size_t column;
    const char *name; // The column's name, or NULL.
    ShortString cell;
} CellLocation;

// Records the first number in a file to use each mark in each way. It starts zero-initialised.
typedef struct {
    CellLocation first[MARK_NONE][USE_COUNT];
} MarkTracker;

// Records a number that was read from that cell of `row`. `name` is the column's name, or NULL.
void mark_tracker_add(MarkTracker *tracker, Number number, const Row *row, size_t column,
                      const char *name);

// Decides, once the whole file has been read, which mark separates thousands in its ambiguous
// numbers. `thousands` gets that mark, or MARK_NONE. Refuses a file that uses its marks
// inconsistently, or that does not show what they mean.
bool mark_tracker_resolve(const MarkTracker *tracker, char separator, Mark *thousands,
                          GError **error);

// Returns the decimal mark that the file has, or would have if it had fractions.
Mark mark_tracker_decimal_mark(const MarkTracker *tracker, char separator, Mark thousands);

#endif
