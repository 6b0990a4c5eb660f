// Finds data races, and reads of memory that nothing has written.
//
// Two accesses to the same byte are a race if one writes and neither is ordered before the other
// (ordering.h). There are four exceptions:
//
// - Strong accesses, which are atomics and volatile ones, do not race with each other. But an
//   update such as `*total += x` races with the same store in another lane. It also races with
//   other warps' strong writes, unless its thread has made some other strong read, by which it may
//   have waited for its turn.
// - A thread that has read an address by a strong access comes after the strong writes that it saw.
// - Plain writes of the same value do not race with each other.
// - A plain read does not race with strong writes if it is only a first guess: a thread that has
//   made it goes on to a compare-and-swap, exchange, minimum, maximum, and or or of that address.
#ifndef SIMT_MEMORY_CHECKS_H
#define SIMT_MEMORY_CHECKS_H

#include "simt/dry_run.h"
#include "simt/ordering.h"

// What the caller knows about one of a launch's buffers.
typedef struct {
    uint64_t address;
    bool is_read_only;  // The kernel takes it only through pointers to const.
    uint8_t *unwritten; // A flag for each byte that nothing has written yet. NULL if there is none.
} CheckedBuffer;

// The state that all of a launch's groups share.
typedef struct LaunchMemory LaunchMemory;

// `buffers` must outlive the result.
LaunchMemory *launch_memory_new(const DryRun *run, const Grid *grid, const CheckedBuffer *buffers,
                                size_t count);
void launch_memory_free(LaunchMemory *memory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LaunchMemory, launch_memory_free)

// These faults are reported only when the launch is over. An unwritten value may turn out to be a
// race with a later write, a read to be a first guess, and a race to come from a barrier that some
// threads miss. This sets `fault` to the first that is left, unless it has one already.
void launch_memory_take_fault(LaunchMemory *memory, KernelFault *fault);

// Clears the buffers' `unwritten` flags wherever the launch has written.
void launch_memory_mark_written(const LaunchMemory *memory);

// The state of the group that is running.
typedef struct GroupMemory GroupMemory;

GroupMemory *group_memory_new(LaunchMemory *launch, const Grid *grid, Ordering *ordering);
void group_memory_free(GroupMemory *memory);

// Checks an access and records it.
void group_memory_check(GroupMemory *memory, const Access *access);

#endif
