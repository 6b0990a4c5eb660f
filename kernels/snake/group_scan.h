// Defines scan_group() for tallies.
#ifndef SNAKE_GROUP_SCAN_H
#define SNAKE_GROUP_SCAN_H

#include "snake/layout.h"

typedef Tally Summand;
#define add_summands tally_add
#include "lib/group_scan.h"

#endif
