// Ctrl-C, SIGTERM or a closed terminal ends a run in good order. A second signal ends it at once.
//
// Drivers replace signal handlers, so we have none: every thread blocks the signals, and one waits.
#ifndef CLI_INTERRUPT_H
#define CLI_INTERRUPT_H

#include "engine/runner.h"

typedef struct Interrupt Interrupt;

// Call before any thread or driver starts. A broken pipe becomes an ordinary write error too.
void interrupt_block(void);

// Sends `quit` to the runner when a signal comes, or has come. With no runner, it exits at once.
Interrupt *interrupt_watch(Runner *runner);
void interrupt_free(Interrupt *interrupt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Interrupt, interrupt_free)

#endif
