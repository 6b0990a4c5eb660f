// Runs one group: its warps in turn, and the barriers between them. A Group is used for one group
// of the launch after another.
#ifndef SIMT_GROUP_H
#define SIMT_GROUP_H

#include "simt/execution.h"

// Takes ownership of `observer`, which may be NULL. `grid` must outlive the group.
Group *group_new(const Grid *grid, Observer *observer);
void group_free(Group *group);

// Puts every thread at the start of the kernel, as the group with that index. Shared and private
// memory start as zeros.
void group_begin(Group *group, const uint32_t index[3]);

typedef enum {
    GROUP_EXITED,
    GROUP_PAUSED,  // It has run for a while.
    GROUP_WAITING, // All that it does is to poll memory, which none of its threads is changing.
    GROUP_STOPPED  // There is a fault, or the launch has been cancelled.
} GroupStatus;

GroupStatus group_run(Group *group);

// Returns how many instructions its warps have executed since it began.
uint64_t group_executed(const Group *group);

// Returns the bytes of memory that it takes.
size_t group_memory_size(const Group *group);

// Sets the fault of a group that is still running at the time limit.
void group_report_hang(Group *group, double time_limit, bool is_waiting);

#endif
