// Watching another process run the user's kernels, and saying what became of it.
#ifndef USER_WATCHDOG_H
#define USER_WATCHDOG_H

#include "device/setup.h"

#define MAX_BUILD_SECONDS 120.0

// Memory that two processes share, between pages that stop a runaway kernel from reaching it. With
// a `descriptor` of -1 it passes only to forked children. It lasts as long as the process.
void *shared_page(int descriptor, size_t size);

typedef struct {
    const Heartbeat *heartbeat;
    double limit; // Seconds for one launch, or 0 for no limit.
    uint32_t beats;
    double stuck, last_look;
} Watchdog;

// To be asked several times a second. Time that both processes spent stopped does not count.
bool watchdog_is_stuck(Watchdog *watchdog);

// Says how the process ended, given its status from waitpid(), and whose fault that was.
char *watchdog_explain_ending(const Watchdog *watchdog, bool was_stuck, int status);

#endif
