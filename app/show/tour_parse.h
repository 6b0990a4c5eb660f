// What the sections and keys of a scene or a tour mean.
#ifndef SHOW_TOUR_PARSE_H
#define SHOW_TOUR_PARSE_H

#include "show/tour.h"

// Fills in a tour that has only its name and its items.
bool tour_take_items(Tour *tour, GError **error);

#endif
