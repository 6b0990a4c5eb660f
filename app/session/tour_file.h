// Finds a scene or a tour by its name, which is that of a built-in tour or of an .ini file.
#ifndef SESSION_TOUR_FILE_H
#define SESSION_TOUR_FILE_H

#include "session/tour.h"

#define LESSON_TOUR_SUFFIX "-tour" // The tour of the lesson `scan` is `scan-tour`.

// Returns the names of the built-in tours, for the caller to free.
GStrv tour_names(void);

// Whether the name is that of a built-in tour, or ends with .ini.
bool is_tour_name(const char *name);

// Reads and parses the tour of that name. Returns a new reference, or NULL after a refusal.
Tour *tour_read(const CommandTable *commands, const char *name, GError **error);

#endif
