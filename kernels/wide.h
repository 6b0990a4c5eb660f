// Atomic addition to a 64-bit counter, built from the 32-bit atomics that every device has.
#ifndef WIDE_H
#define WIDE_H

// `counter` points at two words, the low one first. The thread whose addition overflows the low
// word also adds the carry to the high word.
static inline void add_wide(global uint *counter, ulong amount) {
    const uint low = (uint)amount;
    const uint high = (uint)(amount >> 32) + (low != 0 && atomic_add(&counter[0], low) > ~low);
    if (high != 0)
        atomic_add(&counter[1], high);
}

#endif
