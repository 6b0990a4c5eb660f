// Finds the thread and the statement that last wrote to an address.
#ifndef SIMT_LAST_WRITER_H
#define SIMT_LAST_WRITER_H

#include "simt/dry_run.h"

// Runs a launch, or a sample of it, and returns it for the caller to free, or NULL after a refusal.
// `writer` gets the place of the last write, and the thread as its text. If there was none, it is
// left as it is.
Launch *find_last_writer(DryRun *run, LaunchPlan plan, Budget budget, uint64_t address,
                         KernelFault *writer, GError **error);

#endif
