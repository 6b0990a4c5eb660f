// The checks that --check makes on each launch of a step. The launch is run again from the same
// buffer contents, with a change that should not matter, and the results are compared:
//
// Reversing the order of the work items finds races. Replacing the poison in guard zones and in
// unwritten scratch memory with zeros finds reads of either. The results are also scanned for NaN.
#ifndef DEBUG_LAUNCH_CHECKS_H
#define DEBUG_LAUNCH_CHECKS_H

#include "core/buffer_set.h"
#include "core/job.h"
#include "debug/diagnostic.h"

typedef struct Check Check;

Check *check_new(void);
void check_free(Check *check);

// Call this before each step or preparation. It fills the scratch buffers with poison. Floats may
// differ between the runs of a launch by `tolerance`.
bool check_begin(Check *check, BufferSet *buffer_set, double tolerance, GError **error);

// Call this before each job. It saves the contents of the job's buffers.
bool check_before(Check *check, BufferSet *buffer_set, const Job *job, GError **error);

// Call this after each job. It runs the checks, sets the diagnostic if one finds a fault, and
// leaves the buffers as the job's first run left them. Returns false only if a check could not be
// run.
bool check_after(Check *check, BufferSet *buffer_set, const Job *job, Diagnostic *diagnostic,
                 GError **error);

#endif
