// What a sketch's #define and typedef lines say, as far as that can be told without a compiler.
#ifndef COMPILE_MACROS_H
#define COMPILE_MACROS_H

#include "base/error.h"

// Fills a table of strings, which is to free them, with each name and its text. Returns the Tokens
// that the compiler may read: all but the branches that it surely skips, and the directives that
// decide those. Refuses a -D that the source would overrule.
GArray *macros_follow(GHashTable *macros, const char *source, GStrv defines, GError **error);

// The first name in a line that has several definitions, of which the compiler could take any. Or
// NULL.
char *macros_first_in_doubt(GHashTable *macros, const char *line);

#endif
