// What the debugging tools of app/debug/ report to the window, for the panels below the picture.
#ifndef CORE_DEBUG_REPORT_H
#define CORE_DEBUG_REPORT_H

#include <stdbool.h>
#include <stddef.h>

#include "base/text.h"

// The state of the inspector, as it was last drawn.
typedef struct {
    bool is_open;
    char title[200];  // The buffer's type, name, shape and role.
    char probe[200];  // The element under the mouse, with its value.
    char launch[600]; // The launch that was last stepped, the comparison's state, or help.
    double low, high; // The values at the ends of the colour map.
    bool is_log;
    bool is_pointed_at; // The mouse is over an element.
    char element[120];  // The one under the mouse, or else the marked one, such as "c[3, 4]".
    bool has_floats;
    bool is_compared; // The buffer is shown beside the reference run's.
} Inspection;

typedef enum { SPENT_IN_KERNEL, SPENT_IN_TRANSFER, SPENT_ON_HOST } SpentKind;

// One row of the time breakdown: a kernel, a kind of transfer, or the host's own work.
typedef struct {
    char name[56];
    SpentKind kind;
    double calls, seconds;
} TimeSpent;

// The measured rate of one rung on one device.
typedef struct {
    char name[56]; // The device and the rung, such as "cuda packed".
    double rate;   // In the sim's unit.
    bool is_current;
} Tried;

enum { MAX_SPENT = 32, MAX_TRIED = 16 };

// The contents of the timing panel.
typedef struct {
    bool is_open;
    double steps; // Steps per frame.
    size_t spent_count;
    TimeSpent spent[MAX_SPENT]; // Calls and seconds per frame, in the order of their first calls.
    size_t tried_count;
    Tried tried[MAX_TRIED]; // Each device and rung that has run, from the oldest.
} Timings;

#endif
