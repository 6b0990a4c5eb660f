// A fault that a check or a comparison has found.
#ifndef DEBUG_FINDING_H
#define DEBUG_FINDING_H

#include "base/fault.h"
#include "kernelscope/sim.h"

typedef struct {
    char *text;             // NULL if nothing has been found.
    const KsBuffer *buffer; // Where to look.
    size_t index;
    Fault fault;
} Finding;

// The first finding stands, until its text is taken.
void finding_make(Finding *finding, Fault fault, const KsBuffer *buffer, size_t index,
                  const char *format, ...) G_GNUC_PRINTF(5, 6);

#endif
