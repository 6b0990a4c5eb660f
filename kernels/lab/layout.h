// What the host tells the kernels of the Monte Carlo lab: pi, splutter and segments.
#ifndef LAB_LAYOUT_H
#define LAB_LAYOUT_H

enum { PHILOX, CONG, SHR3, MWC, KISS };
enum { SEEDING_CAREFUL, SEEDING_NAIVE };

// One launch's part of a step's work, which is counted in units such as darts. Every thread takes
// `each` of them in a row, and the first `extra` threads take one more.
typedef struct {
    uint64_t first; // Counted from the start of the step, like the next.
    uint64_t end;
    uint64_t threads_before; // In all launches since the start.
    uint32_t threads;
    uint32_t each, extra;
    uint32_t generator, seeding;
    KsRandom key;
} Round;

#endif
