#include "simt/ordering.h"

#include <string.h>

void releases_init(Releases *releases) {
    *releases = (Releases){0, g_hash_table_new(NULL, NULL),
                           g_hash_table_new_full(NULL, NULL, NULL, g_free)};
}

void releases_clear(Releases *releases) {
    g_hash_table_unref(releases->locations);
    g_hash_table_unref(releases->groups);
}

void ordering_init(Ordering *ordering, unsigned thread_count, Releases *launch_releases) {
    thread_count += -thread_count % WARP_SIZE;
    *ordering =
        (Ordering){launch_releases, thread_count, .threads = g_new0(ThreadOrder, thread_count)};
    releases_init(&ordering->own_releases);
}

void ordering_clear(Ordering *ordering) {
    g_free(ordering->warp_times);
    g_free(ordering->threads);
    releases_clear(&ordering->own_releases);
}

void ordering_begin_group(Ordering *ordering, uint64_t ordinal) {
    if (ordering->has_warp_barriers)
        memset(ordering->warp_times, 0, ordering->thread_count * sizeof *ordering->warp_times);
    if (ordering->has_fences_or_acquires) {
        memset(ordering->threads, 0, ordering->thread_count * sizeof *ordering->threads);
        g_hash_table_remove_all(ordering->own_releases.locations);
        g_hash_table_remove_all(ordering->own_releases.groups);
    }
    *ordering = (Ordering){ordering->launch_releases,    ordering->thread_count,
                           (uint32_t)ordinal + 1,        .warp_times = ordering->warp_times,
                           .threads = ordering->threads, .own_releases = ordering->own_releases};
}

// What one of these threads has acquired, they all have.
static void share_acquired(ThreadOrder *threads, unsigned count, Lanes lanes) {
    uint32_t highest = 0;
    for (unsigned i = 0; i < count; i++)
        highest = lanes >> i % WARP_SIZE & 1 ? MAX(highest, threads[i].acquired) : highest;
    for (unsigned i = 0; i < count; i++)
        threads[i].acquired = lanes >> i % WARP_SIZE & 1 ? highest : threads[i].acquired;
}

bool ordering_barrier(Ordering *ordering, unsigned fences) {
    const uint32_t time = ++ordering->time;
    if (fences & FENCE_SHARED)
        ordering->barrier_times[0] = time;
    if (fences & FENCE_GLOBAL)
        ordering->barrier_times[1] = time;
    for (int scope = SCOPE_GROUP; scope <= SCOPE_DEVICE; scope++) {
        if (ordering->has_new_fence[scope])
            ordering->fenced_barrier_time[scope] = time;
        ordering->has_new_fence[scope] = false;
    }
    if (ordering->has_fences_or_acquires)
        share_acquired(ordering->threads, ordering->thread_count, ALL_LANES);
    return time < MAX_TIME;
}

// Each member learns all that the others knew, and that their own accesses so far are done.
static void join_warp_times(Ordering *ordering, unsigned first_thread, Lanes members) {
    uint32_t(*times)[WARP_SIZE] = ordering->warp_times + first_thread;
    uint32_t joined[WARP_SIZE] = {0};
    EACH_LANE (member, members == ALL_LANES ? 0 : members)
        EVERY_LANE (lane)
            joined[lane] = MAX(joined[lane], times[member][lane]);
    EACH_LANE (member, members)
        joined[member] = ordering->time;
    EACH_LANE (member, members)
        memcpy(times[member], joined, sizeof joined);
}

// Shuffles and votes do not order memory. They can pass on that a flag has been seen, though.
bool ordering_collective(Ordering *ordering, const Meeting *meeting) {
    const unsigned first_thread = thread_of(meeting->warp, 0);
    if (ordering->has_fences_or_acquires)
        share_acquired(ordering->threads + first_thread, WARP_SIZE, meeting->lanes);
    if (path_instruction(meeting->warp, meeting->path)->mode != WARP_BARRIER)
        return true;
    if (!ordering->warp_times)
        ordering->warp_times = g_malloc0_n(ordering->thread_count, sizeof *ordering->warp_times);
    ordering->has_warp_barriers = true;
    ordering->time++;
    // As at a barrier, lanes that have exited count as having arrived.
    const Lanes arrived = meeting->lanes | ~meeting->warp->live;
    for (Lanes left = meeting->lanes; left;) {
        const Lanes members = (meeting->masks[first_lane(left)] & arrived) | 1U << first_lane(left);
        join_warp_times(ordering, first_thread, members);
        left &= ~members;
    }
    return ordering->time < MAX_TIME;
}

bool ordering_fence(Ordering *ordering, const Warp *warp, Lanes lanes, FenceScope scope) {
    ordering->time++;
    ordering->has_fences_or_acquires = true;
    for (int within = SCOPE_GROUP; within <= (int)scope; within++) {
        ordering->has_new_fence[within] = true;
        EACH_LANE (lane, lanes)
            ordering->threads[thread_of(warp, lane)].fence_times[within] = ordering->time;
    }
    return ordering->time < MAX_TIME;
}

static GHashTable *locations_of(Ordering *ordering, const Region *region) {
    const bool is_for_all = region->space == SPACE_GLOBAL && ordering->launch_releases;
    return (is_for_all ? ordering->launch_releases : &ordering->own_releases)->locations;
}

void ordering_acquire(Ordering *ordering, unsigned thread, const Region *region, uint64_t offset) {
    GHashTable *locations = locations_of(ordering, region);
    if (g_hash_table_size(locations) == 0)
        return;
    const uint32_t number = GPOINTER_TO_UINT(
        g_hash_table_lookup(locations, GSIZE_TO_POINTER(region->address + offset)));
    ordering->threads[thread].acquired = MAX(ordering->threads[thread].acquired, number);
    ordering->has_fences_or_acquires |= number > 0;
}

// A fence covers its own thread's accesses, and those that were ordered before it by a barrier or a
// __syncwarp. It is also enough that each thread fences before the barrier, and one releases after
// it.
static void publish(const Ordering *ordering, Releases *releases, unsigned thread, FenceScope scope,
                    uint32_t number) {
    const uint32_t fence_time = ordering->threads[thread].fence_times[scope];
    const uint32_t barrier_time = MAX(ordering->barrier_times[0], ordering->barrier_times[1]);
    if (!ordering->has_new_fence[scope] && ordering->fenced_barrier_time[scope] == 0)
        return;
    Released *released = g_hash_table_lookup(releases->groups, GUINT_TO_POINTER(ordering->group));
    if (!released) {
        released = g_malloc0(sizeof(Released) + ordering->thread_count * sizeof(uint32_t));
        released->first_number = number;
        g_hash_table_insert(releases->groups, GUINT_TO_POINTER(ordering->group), released);
    }
    released->group_time =
        MAX(released->group_time,
            fence_time > barrier_time ? barrier_time : ordering->fenced_barrier_time[scope]);
    uint32_t *times = released->thread_times + (thread - thread % WARP_SIZE);
    for (unsigned lane = 0; ordering->has_warp_barriers && lane < WARP_SIZE; lane++) {
        const uint32_t other_fence_time =
            ordering->threads[thread - thread % WARP_SIZE + lane].fence_times[scope];
        times[lane] = MAX(times[lane], MIN(ordering->warp_times[thread][lane],
                                           MAX(fence_time, other_fence_time)));
    }
    times[thread % WARP_SIZE] = MAX(times[thread % WARP_SIZE], fence_time);
}

void ordering_release(Ordering *ordering, unsigned thread, const Region *region, uint64_t offset) {
    if (!ordering->has_fences_or_acquires)
        return;
    const ThreadOrder *order = &ordering->threads[thread];
    const bool has_fenced =
        ordering->has_new_fence[SCOPE_GROUP] || ordering->fenced_barrier_time[SCOPE_GROUP] > 0;
    Releases *numbering =
        ordering->launch_releases ? ordering->launch_releases : &ordering->own_releases;
    const uint32_t number = has_fenced ? ++numbering->count : order->acquired;
    publish(ordering, &ordering->own_releases, thread, SCOPE_GROUP, number);
    if (ordering->launch_releases)
        publish(ordering, ordering->launch_releases, thread, SCOPE_DEVICE, number);
    GHashTable *locations = locations_of(ordering, region);
    void *address = GSIZE_TO_POINTER(region->address + offset);
    if (number > GPOINTER_TO_UINT(g_hash_table_lookup(locations, address)))
        g_hash_table_insert(locations, address, GUINT_TO_POINTER(number));
}

bool ordering_has_acquired(const Ordering *ordering, Record earlier, unsigned thread) {
    const Releases *releases =
        earlier.group == ordering->group ? &ordering->own_releases : ordering->launch_releases;
    const Released *released =
        releases ? g_hash_table_lookup(releases->groups, GUINT_TO_POINTER(earlier.group)) : NULL;
    return released && released->first_number <= ordering->threads[thread].acquired &&
           earlier.time < MAX(released->group_time, released->thread_times[earlier.thread]);
}
