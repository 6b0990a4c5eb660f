// Reads and writes INI files as people type them. GLib's reader gives no line numbers and merges
// sections that share a name, so it could neither locate a mistake nor hold the stops of a tour.
#ifndef IO_INI_H
#define IO_INI_H

#include "base/error.h"

// The heading of a section, which has no value, or a key with its value.
typedef struct {
    unsigned line; // Counted from 1.
    char *name;
    char *value;        // Without the spaces or quotes round it. NULL for a heading.
    char *bare;         // `value` without any comment that follows it.
    char sign;          // The '=' or ':' after the key.
    unsigned last_line; // The line on which a value of several lines ends. Otherwise 0.
} IniItem;

// Parses a file into a new array of IniItem. Comments, blank lines and a title before the first
// item are left out. An indented line that is not a key continues the value above it. A refusal
// opens with "line N: ".
GArray *ini_read(GBytes *bytes, GError **error);

// Returns a pointer to the spaces and the comment that follow a value, or else to the value's end.
const char *ini_comment_after(const char *value);

// Appends a "key = value" line, with quotes if the value needs them to read back unchanged. The
// value must be UTF-8, with no line end in it.
void ini_write(GString *text, const char *key, const char *value);

#endif
