// Runs every group of a launch, in order and on one core, within a limit on its instructions. It
// counts what each line does, and notes for each element how often it is read and who wrote it
// last. None of that depends on the machine's speed, so it can go into a grade.
#ifndef SIMT_METERED_LAUNCH_H
#define SIMT_METERED_LAUNCH_H

#include "simt/counts.h"

enum { MAX_METERED_OUTPUT = 64 << 10 }; // Of printf, in bytes.

typedef struct {
    uint32_t launch; // Its number, from 1. It is 0 if nothing has written the element.
    uint32_t group;  // Its index in the grid.
    uint16_t thread, place;
} ElementWriter;

typedef struct {
    uint64_t address;
    size_t element_size;
    uint32_t *reads; // This and the next have an entry for each element.
    ElementWriter *writers;
} MeteredBuffer;

typedef struct {
    Counts counts;
    uint64_t max_sectors; // Of any one request.
    uint64_t
        max_thread_accesses; // The most that a thread had made, in all lines, when it was here.
} LineMeter;

typedef struct {
    uint32_t number; // The launch's, for ElementWriter.
    uint64_t max_instructions;
    uint64_t *instructions; // Those of earlier launches, to which this one's are added.
    const MeteredBuffer *buffers;
    size_t buffer_count;
    LineMeter *lines; // One for each of the program's places.
} Meter;

// Returns the launch for the caller to free, or NULL after a refusal. To pass the limit, or to
// print more than MAX_METERED_OUTPUT, is a fault.
Launch *run_metered(LaunchPlan plan, const Meter *meter, GError **error);

#endif
