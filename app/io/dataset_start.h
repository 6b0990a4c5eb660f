// Finds where the numbers begin in a dataset's CSV file, and which separator it uses.
#ifndef IO_DATASET_START_H
#define IO_DATASET_START_H

#include "io/table_cells.h"

enum { FIRST_LISTED_CLASS = 2 }; // The cell in which a list of class names begins.

// What a counts line states about the rows below it. The line is either four numbers,
// "labelled,unlabelled,classes,dimensions", or scikit-learn's list of classes,
// "labelled,dimensions,name,name,...".
typedef struct {
    size_t line; // 0 if there is no counts line.
    uint64_t labelled, unlabelled, classes, dimensions;
    bool is_named;       // The line above names the four numbers.
    char list_separator; // The separator in a list of classes, or 0 for four numbers.
} StatedCounts;

typedef struct {
    char separator;
    Cursor first;   // The first row of numbers. It may yet prove to be counts or a header.
    Cursor above;   // The last line before `first` that is not blank or a comment. Line 0 if none.
    Cursor comment; // The last comment before `first`. Line 0 if none.
    Cursor body;    // Just below `above`, since what looks like a comment may be a damaged row.
    StatedCounts counts; // What `first` states, if it could be a counts line.
} DatasetStart;

// Searches from `cursor` on, and fills in `start`. Refuses a file in which it finds no points.
bool dataset_start_find(Cursor cursor, DatasetStart *start, GError **error);

#endif
