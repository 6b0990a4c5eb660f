// Where the numbers begin in a file of points, and what separates them.
#ifndef IO_DATASET_START_H
#define IO_DATASET_START_H

#include "io/table_cells.h"

enum { FIRST_LISTED_CLASS = 2 };

// What a line states about the rows below it: "labelled,unlabelled,classes,dimensions" in numbers,
// or a list of classes as scikit-learn has it, "labelled,dimensions,name,name,...".
typedef struct {
    size_t line; // Zero if there is no such line.
    uint64_t labelled, unlabelled, classes, dimensions;
    bool is_named;       // The four words stand above the numbers.
    char list_separator; // Zero unless it is a list.
} Counts;

typedef struct {
    char separator;
    Cursor first;  // The first row of numbers. It may yet prove to be counts or a header.
    Cursor above;  // The last line before it that is not blank or a comment. Line zero if none.
    Cursor remark; // The same for comments.
    Cursor body;   // Just below `above`, since what looks like a comment may be a damaged row.
    Counts counts; // What `first` states, if it could be a counts line.
} Start;

bool start_find(Cursor cursor, Start *start, GError **error);

#endif
