// The names of classes and columns, between cells and memory.
#ifndef IO_DATASET_NAMES_H
#define IO_DATASET_NAMES_H

#include "io/dataset.h"
#include "io/table_numbers.h"

enum { UNKNOWN_CLASS = -1 };

// Whether a name is written after an apostrophe, lest a spreadsheet run it as a formula.
bool name_needs_guard(const char *name);

// Takes that apostrophe off again. Refuses what is not UTF-8.
char *name_read(const char *cell, GError **error);

// How a file's class cells are read. The zeros suit most files, and classes_rules() says if not.
typedef struct {
    bool minus_one_is_class, na_is_class, nan_is_class, case_matters;
} ClassRules;

// By the usual rules.
bool means_unknown(const char *cell);

typedef struct {
    char *name;
    double number; // NaN if the name is not one.
    size_t line;   // Where it first appears.
} Class;

// One way in which the file writes a class, or that a class is unknown.
typedef struct {
    char *text;
    int class; // An index, or UNKNOWN_CLASS.
} Spelling;

typedef struct {
    ClassRules rules;
    size_t count, spelling_count;
    Class at[KS_MOST_CLASSES];         // In order of appearance.
    Spelling spellings[MAX_SPELLINGS]; // Likewise.
    GHashTable *by_key, *by_cell;
} Classes;

Classes *classes_new(ClassRules rules);
void classes_free(Classes *classes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Classes, classes_free)

// Finds the cell's spelling, or adds it and its class. A refusal leaves the place to the caller.
const Spelling *classes_add(Classes *classes, const char *cell, Mark thousands, size_t line,
                            GError **error);

// The rules that a whole file's spellings call for, once it has been read by the usual ones.
ClassRules classes_rules(const Classes *classes);

size_t classes_count_numbers(const Classes *classes);

// The place of a class in numerical order if all are numbers, and otherwise just `index`.
size_t classes_rank(const Classes *classes, size_t index);

#endif
