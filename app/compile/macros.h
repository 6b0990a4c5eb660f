// A partial preprocessor for sketches. It follows #define, typedef and #if lines as far as that can
// be done without a compiler.
#ifndef COMPILE_MACROS_H
#define COMPILE_MACROS_H

#include "base/error.h"

// Preprocesses `source` with `defines`, which are "NAME" or "NAME=VALUE" as for -D, and may be
// NULL. It adds the name and text of each macro and typedef to `macros`, a table of strings that
// must free its keys and values.
//
// Returns a new array of the Tokens that the compiler may read. That leaves out the branches that
// it surely skips, and the directives that decide them. Refuses a #define that would override a -D.
GArray *macros_preprocess(GHashTable *macros, const char *source, GStrv defines, GError **error);

// Returns the first name in `line` that has several definitions, any of which the compiler could
// take, or NULL if there is none. The caller frees the name.
char *macros_first_ambiguous(GHashTable *macros, const char *line);

#endif
