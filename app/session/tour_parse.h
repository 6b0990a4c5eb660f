// Parses the text of a scene or a tour: what its sections and keys mean.
#ifndef SESSION_TOUR_PARSE_H
#define SESSION_TOUR_PARSE_H

#include "session/tour.h"

// It opens no file that the tour names. A refusal begins with `name` and the line.
Tour *tour_parse(const CommandTable *commands, GBytes *bytes, const char *name, GError **error);

#endif
