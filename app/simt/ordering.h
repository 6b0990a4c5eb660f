// Decides whether one access is certain to happen before another. It is so if:
//
// - the same thread makes both,
// - a barrier of their group lies between them, or a __syncwarp that both threads take part in, or
// - the first is followed by a fence and then a strong write, which "releases" it, and the second
//   comes after a strong read of that location, which "acquires" it.
//
// Each group has a clock, which ticks at every barrier, __syncwarp and fence. An access is recorded
// with its time, and those events note the time up to which they order accesses.
//
// Releases are numbered, and a thread remembers only the highest number that it has acquired. So it
// counts as having acquired all earlier releases too. That can hide a race but never invents one,
// and the memory that it takes does not grow with the run.
#ifndef SIMT_ORDERING_H
#define SIMT_ORDERING_H

#include "simt/execution.h"
#include "simt/shadow.h"

// What one group has released, to its own threads or to all.
typedef struct {
    uint32_t first_number;   // Of its first release.
    uint32_t group_time;     // It has released all of its threads' accesses before this time,
    uint32_t thread_times[]; // and each thread's before these.
} Released;

// The releases of a launch. Kernels that use them are checked on one core, so this has no lock.
typedef struct {
    uint32_t count;
    GHashTable *locations; // From an address to the highest number that was released there.
    GHashTable *groups;    // From a Record's `group` to its Released.
} Releases;

void releases_init(Releases *releases);
void releases_clear(Releases *releases);

typedef struct {
    uint32_t fence_times[2]; // By FenceScope: the time of the thread's last fence, or 0.
    uint32_t acquired;
} ThreadOrder;

// The ordering within the group that is running.
typedef struct {
    Releases *launch_releases; // NULL if the kernel's groups cannot acquire from each other.
    unsigned thread_count;
    uint32_t group; // As in a Record.
    uint32_t time;
    uint32_t barrier_times[2]; // The last barrier's, for shared memory and for global memory.

    // For each thread and each lane of its warp: the time up to which that lane's accesses are
    // ordered before the thread's.
    uint32_t (*warp_times)[WARP_SIZE];
    bool has_warp_barriers;

    ThreadOrder *threads;
    bool has_fences_or_acquires;
    bool has_new_fence[2];           // By FenceScope: there has been one since the last barrier.
    uint32_t fenced_barrier_time[2]; // By FenceScope: the last barrier that had a fence before it.
    Releases own_releases;           // Those through shared memory, and those to its own threads.
} Ordering;

void ordering_init(Ordering *ordering, unsigned thread_count, Releases *launch_releases);
void ordering_clear(Ordering *ordering);
void ordering_begin_group(Ordering *ordering, uint64_t ordinal);

// These return false if the clock has run out, and then the group cannot be checked any further.
bool ordering_barrier(Ordering *ordering, unsigned fences);
bool ordering_collective(Ordering *ordering, const Meeting *meeting);
bool ordering_fence(Ordering *ordering, const Warp *warp, Lanes lanes, FenceScope scope);

// Call these for a strong read and a strong write.
void ordering_acquire(Ordering *ordering, unsigned thread, const Region *region, uint64_t offset);
void ordering_release(Ordering *ordering, unsigned thread, const Region *region, uint64_t offset);

bool ordering_has_acquired(const Ordering *ordering, Record earlier, unsigned thread);

// Whether a recorded access is ordered before what a thread of the running group does now.
static inline bool is_ordered_before(const Ordering *ordering, Record earlier, unsigned thread,
                                     bool is_global) {
    if (earlier.group == ordering->group &&
        (earlier.thread == thread || earlier.time < ordering->barrier_times[is_global] ||
         (ordering->has_warp_barriers && earlier.thread / WARP_SIZE == thread / WARP_SIZE &&
          earlier.time < ordering->warp_times[thread][earlier.thread % WARP_SIZE])))
        return true;
    return ordering->has_fences_or_acquires && ordering_has_acquired(ordering, earlier, thread);
}

#endif
