// The launch description that the Monte Carlo lab's sims (pi, splutter and segments) pass to their
// kernels. Host code and kernels both compile this file.
#ifndef LAB_LAYOUT_H
#define LAB_LAYOUT_H

enum { PHILOX, CONG, SHR3, MWC, KISS };
enum { SEEDING_CAREFUL, SEEDING_NAIVE };

// One launch's part of a step's work, which is counted in units such as darts. Every thread takes
// `per_thread` consecutive units, and the first `leftover` threads take one more.
typedef struct {
    uint64_t first; // The units from `first` up to `end`, counted from the start of the step.
    uint64_t end;
    uint64_t threads_before; // Threads in all earlier launches, so that each has its own seed.
    uint32_t threads;
    uint32_t per_thread, leftover;
    uint32_t generator, seeding;
    KsRandom key;
} Round;

#endif
