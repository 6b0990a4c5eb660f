// Morton keys, which put the bodies in the order of the octree, and searches among sorted keys.
//
// A Morton code interleaves the bits of x, y and z. Its first three bits then say which child of
// the root a body is in, the next three which child of that, and so on. So a cell at level L holds
// the bodies whose codes share a prefix of 3L bits.
//
// Usually the root just fits the bodies. But then one that has been thrown far out would leave too
// few bits for all the others. Our root spans the whole range of floats, and a key stores the long
// code as a float stores a number, with an exponent in place of the leading zeros:
//
//     signs of x, y and z (3 bits) | exponent (8 bits) | the next 17 levels (51 bits)
#ifndef NBODY_MORTON_H
#define NBODY_MORTON_H

#include "real.h"

enum {
    KEY_LEVELS = 17,
    EXPONENT_SHIFT = 3 * KEY_LEVELS,
    SIGNS_SHIFT = EXPONENT_SHIFT + 8,
    EXPONENTS = 256,
    KEY_PREFIX = 3 * (EXPONENTS + KEY_LEVELS) + 1, // See common_prefix().
    FRACTION_BITS = 23,                            // Of a float.
};

// Puts two zeros after each bit.
static inline ulong spread_bits(ulong bits) {
    bits = (bits | bits << 32) & 0x001F00000000FFFFUL;
    bits = (bits | bits << 16) & 0x001F0000FF0000FFUL;
    bits = (bits | bits << 8) & 0x100F00F00F00F00FUL;
    bits = (bits | bits << 4) & 0x10C30C30C30C30C3UL;
    return (bits | bits << 2) & 0x1249249249249249UL;
}

static inline uint exponent_of(float value) {
    return as_uint(value) >> FRACTION_BITS & (EXPONENTS - 1);
}

// Returns one axis's bits of a key whose exponent is at least the coordinate's own.
static inline ulong key_bits_of(float coordinate, uint exponent) {
    const uint leading_one = 1U << FRACTION_BITS;
    const uint significand = leading_one | (as_uint(coordinate) & (leading_one - 1));
    const uint shift = FRACTION_BITS + 1 - KEY_LEVELS + exponent - exponent_of(coordinate);
    return (ulong)(as_uint(coordinate) >> 31) << SIGNS_SHIFT |
           spread_bits(significand >> min(shift, 31U));
}

// The coordinates are relative to the centre of the root.
static inline ulong morton_key(float x, float y, float z) {
    const uint exponent = max(max(exponent_of(x), exponent_of(y)), exponent_of(z));
    return (ulong)exponent << EXPONENT_SHIFT | key_bits_of(x, exponent) << 2 |
           key_bits_of(y, exponent) << 1 | key_bits_of(z, exponent);
}

// Returns the side of the cells at a level, or 0 if it is beyond the range of floats.
static inline float side_at_level(uint level) {
    const uint exponent = EXPONENTS + 1 - level;
    return exponent < EXPONENTS - 1 ? as_float(exponent << FRACTION_BITS) : 0;
}

typedef struct {
    global const ulong *at;
    uint count;
} Keys;

// Returns how many leading bits the codes of two sorted bodies share, where i < j. Bodies with the
// same key are told apart by their places, as if the code went on with those from bit KEY_PREFIX.
// So even bodies in one spot end up in small leaves.
static inline uint common_prefix(Keys keys, uint i, uint j) {
    const ulong later = keys.at[j];
    const ulong difference = keys.at[i] ^ later;
    if (difference == 0)
        return KEY_PREFIX + clz(i ^ j);
    if (difference >> SIGNS_SHIFT != 0)
        return (uint)clz(difference << (64 - 3 - SIGNS_SHIFT));
    // With a lower exponent, the earlier code has zeros where the later one's digits begin.
    const ulong digits = difference >> EXPONENT_SHIFT != 0 ? later : difference;
    const uint exponent = (uint)(later >> EXPONENT_SHIFT) % EXPONENTS;
    return 3 * (EXPONENTS - exponent) + (uint)clz(digits << (64 - EXPONENT_SHIFT));
}

// The bodies that share a prefix with some body. They have keys from `low` to `high`, and places
// from `first` to `last`. A search tests those limits, which is quicker than common_prefix().
typedef struct {
    ulong low, high;
    uint first, last;
} PrefixRange;

// For example, a key with the exponent 250 stands for 3 signs, 15 zeros and then its digits. So a
// prefix of 24 bits fixes its first 6 digits, and leaves the other 45 free.
static inline PrefixRange range_of_prefix(Keys keys, uint i, uint prefix) {
    const ulong key = keys.at[i];
    const ulong all_digits = (1UL << EXPONENT_SHIFT) - 1;
    const uint first_digit = 3 * (EXPONENTS - (uint)(key >> EXPONENT_SHIFT) % EXPONENTS);
    const uint fixed_digits = min(prefix - min(prefix, first_digit), (uint)EXPONENT_SHIFT);
    ulong free_bits = all_digits >> fixed_digits;
    PrefixRange sharing = {key & ~free_bits, key | free_bits, 0, keys.count - 1};
    if (prefix > KEY_PREFIX) { // The prefix fixes the whole key, and the top bits of the place.
        const uint free_places = (uint)(0xFFFFFFFFUL >> (prefix - KEY_PREFIX));
        sharing.first = i & ~free_places;
        sharing.last = min(i | free_places, sharing.last);
    } else if ((sharing.low & all_digits) == 0) {
        // The prefix is only signs and zeros, so every exponent up to some highest one has it.
        const ulong highest =
            (ulong)(EXPONENTS - prefix / 3) << EXPONENT_SHIFT | all_digits >> prefix % 3;
        free_bits = (1UL << (SIGNS_SHIFT + 3 - min(prefix, 3U))) - 1;
        sharing.low = key & ~free_bits;
        sharing.high = sharing.low | (prefix < 3 ? free_bits : highest);
    }
    return sharing;
}

// Whether the body `distance` places after body i, or before it, is in the range.
static inline bool shares(Keys keys, PrefixRange sharing, uint i, uint distance, bool after) {
    return after ? distance <= sharing.last - i && keys.at[i + distance] <= sharing.high
                 : distance <= i - sharing.first && keys.at[i - distance] >= sharing.low;
}

// Counts the bodies on one side of body i that share a prefix with it, by a binary search. The
// count is known to be at least `count`, and is cut off below `count` + `range`, a power of two.
static inline uint search_sharing(Keys keys, PrefixRange sharing, uint i, bool after, uint count,
                                  uint range) {
    for (uint step = range / 2; step > 0; step /= 2)
        count += shares(keys, sharing, i, count + step, after) ? step : 0;
    return count;
}

// Most counts are small, so the search first goes out from the body in growing steps.
static inline uint count_sharing(Keys keys, uint i, bool after, uint prefix) {
    const PrefixRange sharing = range_of_prefix(keys, i, prefix);
    uint count = 0;
    uint range = 8;
    for (; shares(keys, sharing, i, count + range, after); range *= 4)
        count += range;
    return search_sharing(keys, sharing, i, after, count, range);
}

// Whether more than `limit` bodies, a power of two, have the prefix that bodies i - 1 and i share.
static inline bool prefix_holds_more(Keys keys, uint i, uint prefix, uint limit) {
    const PrefixRange sharing = range_of_prefix(keys, i, prefix);
    const uint first = i - 1 - search_sharing(keys, sharing, i - 1, false, 0, limit);
    return shares(keys, sharing, first, limit, true);
}

// Returns the place after the last body of the child that begins with body i, in a cell at `level`.
static inline uint end_of_child(Keys keys, uint i, uint level) {
    return i + 1 + count_sharing(keys, i, true, 3 * (level + 1));
}

#endif
