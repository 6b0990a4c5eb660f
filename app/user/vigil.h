// Watching another process run the user's kernels, and saying what became of it.
#ifndef USER_VIGIL_H
#define USER_VIGIL_H

#include "device/setup.h"

#define LONGEST_BUILD_SECONDS 120.0

// Memory that two processes share, between pages that stop a runaway kernel from reaching it. With
// a `descriptor` of -1 it passes only to forked children. It lasts as long as the process.
void *shared_page(int descriptor, size_t size);

typedef struct {
    const Pulse *pulse;
    double limit; // Seconds for one launch, or 0 for no limit.
    uint32_t beats;
    double stuck, last_look;
} Vigil;

// To be asked several times a second. Time that both processes spent stopped does not count.
bool vigil_is_stuck(Vigil *vigil);

// Says how the process ended, given its status from waitpid(), and whose fault that was.
char *vigil_verdict(const Vigil *vigil, bool was_stuck, int status);

#endif
