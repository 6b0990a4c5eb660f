// Counters of 64 bits, from the 32-bit atomics that every device has.
#ifndef WIDE_H
#define WIDE_H

// The counter is two words, the low one first. Whoever makes that one wrap round adds the carry.
static inline void add_wide(global uint *counter, ulong amount) {
    const uint low = (uint)amount;
    const uint high = (uint)(amount >> 32) + (low != 0 && atomic_add(&counter[0], low) > ~low);
    if (high != 0)
        atomic_add(&counter[1], high);
}

#endif
