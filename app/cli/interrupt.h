// Ctrl-C, SIGTERM or a closed terminal ends a run in good order. A second signal ends it at once.
//
// Drivers replace signal handlers, so we have none: every thread blocks the signals, and one waits.
#ifndef CLI_INTERRUPT_H
#define CLI_INTERRUPT_H

#include <glib.h>

typedef struct Interrupt Interrupt;

// Call before any thread or driver starts. A broken pipe becomes an ordinary write error too.
void interrupt_block(void);

// Calls `end`, on another thread, when a signal comes or has come. With NULL, it exits at once.
Interrupt *interrupt_watch(void (*end)(void *), void *data);
void interrupt_free(Interrupt *interrupt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Interrupt, interrupt_free)

#endif
