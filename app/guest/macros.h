// What a sketch's #define and typedef lines say, as far as that can be told without a compiler.
#ifndef GUEST_MACROS_H
#define GUEST_MACROS_H

#include "base/error.h"

// Fills a table of strings, which is to free them, with each name and its text. Refuses a -D that
// the source would overrule.
bool macros_find(GHashTable *macros, const char *source, GStrv defines, GError **error);

// The first name in a line that has several definitions, of which the compiler could take any. Or
// NULL.
char *macros_first_in_doubt(GHashTable *macros, const char *line);

#endif
