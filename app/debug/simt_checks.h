// The checks that run a launch on simt, before the device itself runs it.
#ifndef DEBUG_SIMT_CHECKS_H
#define DEBUG_SIMT_CHECKS_H

#include "debug/diagnostic.h"
#include "debug/simt_replay.h"

typedef enum {
    CHECKED_NOTHING, // simt cannot run the kernel.
    CHECKED_SAMPLE,
    CHECKED_ALL,
    FOUND_UNSAFE // It has a fault that could crash or hang the device, so it must not be run.
} CheckExtent;

typedef struct SimtChecks SimtChecks;

SimtChecks *simt_checks_new(void);
void simt_checks_free(SimtChecks *checks);

// From now on, each kernel's next launch counts as its first, which gets the largest budget.
void simt_checks_restart(SimtChecks *checks);

// Checks a launch, sets the diagnostic if it has a fault, and clears the operands' `unwritten`
// flags where it writes. The first time that a kernel is not checked in full, a line in `warnings`
// says so.
CheckExtent simt_check(SimtChecks *checks, Operands *operands, Diagnostic *diagnostic,
                       char **warnings);

// Adds the thread and the statement that wrote an element of an operand to the diagnostic about it.
void simt_name_writer(SimtChecks *checks, const Operands *operands, Diagnostic *diagnostic);

// Tries a launch of an edited kernel, and fails if it writes out of bounds, reads far out of
// bounds, or crashes. A kernel that simt cannot run passes, with a line in `warnings`.
bool simt_try(SimtModules *modules, BufferSet *buffer_set, const Job *job, char **warnings,
              GError **error);

#endif
