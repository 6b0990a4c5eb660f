// The parser of scenes and tours. It gives the sections and keys of an INI file their meaning.
#ifndef SESSION_TOUR_PARSE_H
#define SESSION_TOUR_PARSE_H

#include "session/tour.h"

// Returns a new reference to the tour in `bytes`, or NULL and a refusal that begins with `name` and
// the line. It opens none of the files that the tour names.
Tour *tour_parse(const CommandTable *commands, GBytes *bytes, const char *name, GError **error);

#endif
