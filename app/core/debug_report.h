// What the tools of app/debug/ have to say, for the drawers below the picture.
#ifndef CORE_DEBUG_REPORT_H
#define CORE_DEBUG_REPORT_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    bool is_open;
    char title[200];  // The buffer.
    char probe[200];  // What is under the pointer.
    char launch[600]; // The last that was stepped, or how the comparison stands.
    double low, high; // The ends of the colour map.
    bool is_log;
    bool has_floats;
    bool is_compared;
} Inspection;

typedef enum { SPENT_IN_KERNEL, SPENT_IN_TRANSFER, SPENT_ON_HOST } SpentKind;

typedef struct {
    char name[56];
    SpentKind kind;
    double calls, seconds;
} Spent;

typedef struct {
    char name[56]; // "cuda packed"
    double rate;
    bool is_current;
} Tried;

enum { MAX_SPENT = 32, MAX_TRIED = 16 };

typedef struct {
    bool is_open;
    double steps; // In a frame.
    size_t spent_count;
    Spent spent[MAX_SPENT]; // In a frame, in the order of their first calls.
    size_t tried_count;
    Tried tried[MAX_TRIED];
} Timings;

#endif
