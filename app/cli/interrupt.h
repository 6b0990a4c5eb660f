// Signal handling. Ctrl-C, SIGTERM or a closed terminal ends a run cleanly, with its files written.
// A second signal ends it at once.
//
// Drivers replace signal handlers, so the program installs none. Instead every thread blocks the
// signals, and one thread waits for them.
#ifndef CLI_INTERRUPT_H
#define CLI_INTERRUPT_H

#include <glib.h>

typedef struct Interrupt Interrupt;

// Blocks the signals. Call it before any thread or driver starts, as threads inherit the mask. It
// also makes a broken pipe an ordinary write error.
void interrupt_block(void);

// Starts a thread that calls `end` with `data` when a signal comes, or if one is already pending.
// If `end` is NULL, a signal exits the process at once. Returns NULL if the thread cannot start.
Interrupt *interrupt_watch(void (*end)(void *), void *data);

// Stops that thread. The signals stay blocked.
void interrupt_free(Interrupt *interrupt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Interrupt, interrupt_free)

#endif
