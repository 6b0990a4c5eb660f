// Checks a launch for every kind of fault that simt can see. The interpreter itself finds accesses
// that are out of bounds or misaligned. This adds memory_checks.h and convergence_checks.h.
#ifndef SIMT_CHECKER_H
#define SIMT_CHECKER_H

#include "simt/memory_checks.h"

// Runs a launch, or a sample of it, and clears the buffers' `unwritten` flags where it writes.
// Returns the launch, whose outcome has the first fault, for the caller to free. Returns NULL after
// a refusal.
Launch *check_launch(DryRun *run, LaunchPlan plan, Budget budget, const CheckedBuffer *buffers,
                     size_t buffer_count, GError **error);

#endif
