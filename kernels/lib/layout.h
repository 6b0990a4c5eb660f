// The types and constants that the parallel primitives' kernels share with
// app/core/api_primitives.c, which launches them.
#ifndef LIB_LAYOUT_H
#define LIB_LAYOUT_H

// The host does not check a pointer to a struct against the buffer's type, so a launch may pass any
// buffer for a pointer to this one.
typedef struct {
    uint8_t first_byte;
} Untyped;

// Reduction, scan and compaction give each thread this many consecutive elements.
enum { CHUNK = 32 };

enum { ELEMENT_U8, ELEMENT_U32, ELEMENT_I32, ELEMENT_U64, ELEMENT_I64, ELEMENT_REAL };
enum { REDUCE_SUM, REDUCE_MIN, REDUCE_MAX, REDUCE_COUNT_NONZERO };

// An array within a buffer.
typedef struct {
    uint32_t element; // Its type.
    uint32_t first;   // The index in the buffer of its first element.
    uint32_t length;
} Span;

enum {
    MAX_DIGIT_BITS = 8,
    DIGITS = 1 << MAX_DIGIT_BITS,
    SORT_THREADS = DIGITS, // In a group of sort_groups.cl.
    KEYS_PER_THREAD = 12,  // With more, a tile would not fit the 32 KiB that every GPU has.
    SORT_TILE = SORT_THREADS * KEYS_PER_THREAD,
};

// One pass of the radix sort.
typedef struct {
    // The bits to invert in a key whose top bit is clear, and in one whose top bit is set. That
    // makes signed numbers and floats sort as unsigned ones do.
    uint64_t invert_if_clear, invert_if_set;
    uint32_t key_size;    // In bytes.
    uint32_t shift, mask; // The digit of this pass is key >> shift & mask.
    uint32_t count;
    uint32_t tile_keys, tiles;
} SortPass;

#endif
