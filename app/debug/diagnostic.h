// A fault that a check or a comparison has found.
#ifndef DEBUG_DIAGNOSTIC_H
#define DEBUG_DIAGNOSTIC_H

#include "base/fault.h"
#include "kernelscope/sim.h"

typedef struct {
    char *text;             // NULL if nothing has been found.
    const KsBuffer *buffer; // Where to look.
    size_t index;
    Fault fault;
} Diagnostic;

// The first diagnostic stands, until its text is taken.
void diagnostic_make(Diagnostic *diagnostic, Fault fault, const KsBuffer *buffer, size_t index,
                     const char *format, ...) G_GNUC_PRINTF(5, 6);

#endif
