// The checks for a kernel that simt cannot run. The launch is run again on its own device, from the
// same buffer contents but with a change that should not matter, and the results are compared.
//
// Reversing the order of the work items finds races. Replacing the poison in guard zones and in
// unwritten scratch memory with zeros finds reads of either.
#ifndef DEBUG_RERUN_CHECKS_H
#define DEBUG_RERUN_CHECKS_H

#include "debug/diagnostic.h"
#include "debug/operands.h"

// Call this once the operands' results have been read. It sets the diagnostic if it finds a fault,
// clears the `unwritten` flags where the launch writes, and leaves the buffers as it found them.
// Floats may differ between the runs by `tolerance`. Returns false only if a run fails.
bool rerun_check(Operands *operands, double tolerance, Diagnostic *diagnostic, GError **error);

#endif
