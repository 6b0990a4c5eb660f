// Numbers in cells. Whether 1,234 is about one or about a thousand depends on the whole file.
#ifndef IO_TABLE_NUMBERS_H
#define IO_TABLE_NUMBERS_H

#include "io/table_cells.h"

typedef enum { MARK_POINT, MARK_COMMA, MARK_NONE } Mark;

// What a number shows of its file's habits. Doubtful is 1,234 or 1.234.
typedef enum { USE_DECIMAL, USE_THOUSANDS, USE_DOUBTFUL, USE_COUNT } MarkUse;

typedef struct {
    double value; // Infinite if it is too large.
    Mark mark;
    MarkUse use;
} Number;

// A doubtful mark is read as a decimal mark, unless it is `thousands`.
bool number_read(const char *cell, Mark thousands, Number *number);
bool is_number(const char *cell);

// The size of a whole number, with every digit. False for a fraction, or for more than 64 bits.
bool number_read_magnitude(const char *cell, Mark thousands, uint64_t *magnitude);

// Reads "nan", "inf" or "infinity", in any case and with any sign.
bool number_read_nonfinite(const char *cell, double *value);

typedef struct {
    size_t line; // Zero until one is seen.
    size_t column;
    const char *name; // Of the column, or NULL.
    ShortString cell;
} Sighting;

// The first number in a file to use each mark in each way.
typedef struct {
    Sighting first[MARK_NONE][USE_COUNT];
} Evidence;

void evidence_note(Evidence *evidence, Number number, const Row *row, size_t column,
                   const char *name);

// Finds the mark, if any, that stands for thousands in the file's doubtful numbers.
bool evidence_settle(const Evidence *evidence, char separator, Mark *thousands, GError **error);

// The decimal mark that the file has, or would have if it had fractions.
Mark evidence_decimal_mark(const Evidence *evidence, char separator, Mark thousands);

#endif
