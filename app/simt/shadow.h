// Shadow memory: for each word of an array, who has accessed it and when. It is allocated a page at
// a time as the array is touched, so its size depends on the array and not on the accesses.
#ifndef SIMT_SHADOW_H
#define SIMT_SHADOW_H

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

// Atomics and volatile accesses are "strong", as PTX calls them: they may meet each other freely.
typedef enum { PLAIN_READ, STRONG_READ, PLAIN_WRITE, STRONG_WRITE } AccessKind;

enum { MAX_TIME = (1 << 18) - 1 };

// One access. `group` is the group's ordinal plus 1, so a record of zeros is empty. ordering.h
// explains the time.
typedef struct {
    uint64_t group : 18, thread : 10, time : 18, place : 15, kind : 2;
    uint64_t acquires : 1; // It is strong, and the thread uses the value that it found.
} Record;

// A word keeps its last plain write. Reads can be concurrent with each other, and so can strong
// writes, so it keeps two of each: a later access by one of their threads still meets the other.
typedef enum { ROW_WRITE, ROW_READS, ROW_STRONG_WRITES = 3, ROW_COUNT = 5 } ShadowRow;

enum { SHADOW_PAGE_SIZE = 1024 }; // In bytes of the array.

typedef struct {
    atomic_bool is_locked;
    bool has_byte_records; // Each byte has its own records, as an access was narrower than a word.
    Record *rows[ROW_COUNT]; // NULL until there is such an access.
} ShadowPage;

typedef struct {
    size_t page_count;
    ShadowPage pages[];
} Shadow;

// Returns an empty shadow for an array of that many bytes.
Shadow *shadow_new(uint64_t size);
void shadow_free(Shadow *shadow);

// Groups on different cores lock a page while they use it.
static inline void shadow_lock(ShadowPage *page) {
    while (atomic_exchange_explicit(&page->is_locked, true, memory_order_acquire))
        g_thread_yield();
}

static inline void shadow_unlock(ShadowPage *page) {
    atomic_store_explicit(&page->is_locked, false, memory_order_release);
}

// Returns the base-2 logarithm of the bytes that one of the page's records stands for.
static inline unsigned shadow_shift(const ShadowPage *page) {
    return page->has_byte_records ? 0 : 2;
}

void shadow_add_row(ShadowPage *page, unsigned row);
void shadow_use_byte_records(ShadowPage *page);

#endif
