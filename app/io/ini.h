// INI files as people type them. GLib's reader knows no line numbers, and merges sections that
// share a name, so it could neither place a mistake nor hold the stops of a tour.
#ifndef IO_INI_H
#define IO_INI_H

#include "base/error.h"

// The heading of a section, which has no value, or a key with its value.
typedef struct {
    unsigned line; // From 1.
    char *name;
    char *value;        // Without spaces or quotes round it.
    char *bare;         // The same, and without a comment after it.
    char sign;          // '=' or ':'.
    unsigned last_line; // Where the value ends, if it goes on past `line`. Otherwise 0.
} IniItem;

// An array of IniItem. Comments, blank lines and a title above the first heading are left out. An
// indented line that is no key goes on with the value above it. A refusal opens with "line N: ".
GArray *ini_read(GBytes *bytes, GError **error);

// Where the spaces and the comment after a value begin, or else its end.
const char *ini_comment_after(const char *value);

// One line that reads back as that value, which must be UTF-8 with no line end in it.
void ini_write(GString *text, const char *key, const char *value);

#endif
