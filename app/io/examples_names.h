// The names of classes and columns, between cells and memory.
#ifndef IO_EXAMPLES_NAMES_H
#define IO_EXAMPLES_NAMES_H

#include "io/examples.h"
#include "io/table_numbers.h"

enum { UNKNOWN_CLASS = -1 };

// Whether a name is written after an apostrophe, lest a spreadsheet run it as a formula.
bool name_needs_guard(const char *name);

// Takes that apostrophe off again. Refuses what is not UTF-8.
char *name_read(const char *cell, GError **error);

bool means_unknown(const char *cell);

typedef struct {
    char *name;
    double number; // NaN if the name is not one.
    size_t line;   // Where it first appears.
} Class;

typedef struct {
    size_t count;
    Class at[KS_MOST_CLASSES]; // In order of appearance.
    GHashTable *by_key;
} Classes;

Classes *classes_new(void);
void classes_free(Classes *classes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Classes, classes_free)

// Finds the cell's class, or adds it. A refusal leaves the place to the caller.
bool classes_add(Classes *classes, const char *cell, Mark thousands, size_t line, size_t *index,
                 GError **error);

size_t classes_count_numbers(const Classes *classes);

// The place of a class in numerical order if all are numbers, and otherwise just `index`.
size_t classes_rank(const Classes *classes, size_t index);

#endif
