// The watchdog follows the heartbeat of another process that runs the user's kernels. It detects a
// launch that hangs, and explains how the process ended.
#ifndef USER_WATCHDOG_H
#define USER_WATCHDOG_H

#include "device/setup.h"

#define MAX_BUILD_SECONDS 120.0

// Maps memory that two processes share, between inaccessible pages that stop a runaway kernel from
// reaching it. With a `descriptor` of -1, only forked children share it. The mapping lasts as long
// as the process. Returns NULL on failure.
void *shared_page(int descriptor, size_t size);

typedef struct {
    const Heartbeat *heartbeat;
    double limit;          // Seconds for one launch, or 0 for no limit.
    uint32_t beats;        // The heartbeat's count at the last poll.
    double launch_seconds; // How long the current launch has run.
    double last_poll_time;
} Watchdog;

// Whether one launch has run for longer than the limit. Call it several times a second. Time that
// both processes spent stopped does not count, and a launch that is still compiling is allowed
// MAX_BUILD_SECONDS.
bool watchdog_is_stuck(Watchdog *watchdog);

// Returns a message that says how the process ended and which kernel is the likely cause, for the
// caller to free. `status` is from waitpid().
char *watchdog_explain_ending(const Watchdog *watchdog, bool was_stuck, int status);

#endif
