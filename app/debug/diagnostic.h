// A diagnostic describes a fault that a check or a comparison has found.
#ifndef DEBUG_DIAGNOSTIC_H
#define DEBUG_DIAGNOSTIC_H

#include "base/fault.h"
#include "debug/step_record.h"
#include "kernelscope/sim.h"
#include "simt/execution.h"

// Where in a launch simt has found a fault. The second of each pair is a race's other access.
typedef struct {
    ThreadId threads[2];
    char files[2][256];
    unsigned lines[2]; // 0 if it is not known.
    char array[64];    // The name of the array that it concerns, if any.
    uint64_t offset;
} FaultSite;

typedef struct {
    char *text; // The message, which the diagnostic owns. NULL if nothing has been found.
    const KsBuffer *buffer; // The buffer in which the fault shows.
    size_t index;           // The element of that buffer.
    Fault fault;            // The fault's kind and place, for --json.
    FaultSite site;
    StepRecord *record; // The faulty launch, if its site is known. The diagnostic owns it. Or NULL.
} Diagnostic;

// Fills in the diagnostic, unless it already has a text. So the first fault found is kept until its
// text has been taken.
void diagnostic_set(Diagnostic *diagnostic, Fault fault, const KsBuffer *buffer, size_t index,
                    const char *format, ...) G_GNUC_PRINTF(5, 6);

#endif
