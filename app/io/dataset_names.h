// The names of a dataset's classes and columns: how they are escaped in CSV, and which spellings
// mean the same class or an unknown one.
#ifndef IO_DATASET_NAMES_H
#define IO_DATASET_NAMES_H

#include <stdio.h>

#include "io/dataset.h"
#include "io/table_numbers.h"

enum { UNKNOWN_CLASS = -1 };

// Writes a name as one cell: in quotes if it needs those, and after an apostrophe if a spreadsheet
// would run it as a formula.
void name_write(FILE *stream, const char *name);

// Returns the name in a cell, without the apostrophe that escapes it, for the caller to free.
char *name_read(const char *cell);

// The rules for reading a file's class cells. The default rules, all false, are right for most
// files, and classes_rules() finds the exceptions.
typedef struct {
    bool minus_one_is_class, na_is_class, nan_is_class, case_matters;
} ClassRules;

// Whether a cell marks an unknown class under the default rules, as "", "?", "NA" and -1 do.
bool means_unknown(const char *cell);

typedef struct {
    char *name;
    double number; // The name as a number, or NaN if it is not a number.
    size_t line;   // The line on which the class first appears.
} Class;

// One way in which the file writes a class, or marks a class as unknown.
typedef struct {
    char *text;
    int class; // An index into `Classes.at`, or UNKNOWN_CLASS.
} Spelling;

// The classes and spellings that a file has had so far, each in order of appearance.
typedef struct {
    ClassRules rules;
    size_t count, spelling_count;
    Class at[KS_MOST_CLASSES];
    Spelling spellings[MAX_SPELLINGS];
    GHashTable *by_key;  // From a normalised name to its Class.
    GHashTable *by_cell; // From a cell's text to its Spelling.
} Classes;

Classes *classes_new(ClassRules rules);
void classes_free(Classes *classes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Classes, classes_free)

// Returns the cell's spelling, which `classes` owns. A new spelling is added, and so is a new
// class. A refusal leaves it to the caller to name the line and the column.
const Spelling *classes_add(Classes *classes, const char *cell, Mark thousands, size_t line,
                            GError **error);

// Returns the rules that a file's spellings call for. `classes` must hold the whole file, read
// under the default rules.
ClassRules classes_rules(const Classes *classes);

// Returns how many classes have a number for a name.
size_t classes_count_numbers(const Classes *classes);

// Returns a class's position in numerical order if all classes are numbers, and otherwise `index`.
size_t classes_rank(const Classes *classes, size_t index);

#endif
