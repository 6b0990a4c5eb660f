// Finds a scene or a tour by its name: a built-in one, or an .ini file.
#ifndef SESSION_TOUR_FILE_H
#define SESSION_TOUR_FILE_H

#include "session/tour.h"

// The names of the built-in tours.
GStrv tour_names(void);

// Whether the name is that of a built-in tour, or ends with .ini.
bool is_tour_name(const char *name);

// Reads and parses it, as tour_parse() does.
Tour *tour_read(const CommandTable *commands, const char *name, GError **error);

#endif
