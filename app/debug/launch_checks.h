// The checks that --check makes on each launch. It first runs on simt, which sees every access
// (simt_checks.h), and its results on the device are then scanned for NaN. A kernel that simt
// cannot run is judged by its results alone (rerun_checks.h).
#ifndef DEBUG_LAUNCH_CHECKS_H
#define DEBUG_LAUNCH_CHECKS_H

#include "core/buffer_set.h"
#include "core/job.h"
#include "debug/diagnostic.h"

typedef struct Check Check;

Check *check_new(void);
void check_free(Check *check);

// Call this between two unrelated runs of the same kernels. See simt_checks_restart().
void check_restart(Check *check);

// Call this before each step or preparation. It fills the scratch buffers with poison. Floats may
// differ between the reruns of a launch by `tolerance`.
bool check_begin(Check *check, BufferSet *buffer_set, double tolerance, GError **error);

typedef struct {
    BufferSet *buffer_set;
    const Job *job;
    bool is_side_job;       // It is not part of a step.
    Diagnostic *diagnostic; // Gets the fault, if one is found.
    const Engine *engine;
    char **warnings; // As for warning_add(). Only check_before() needs it.
} CheckedJob;

// Call these before and after each job. They leave the buffers as they find them, and return false
// only if a check could not be run. `is_unsafe` is set if the job must be left out.
bool check_before(Check *check, CheckedJob checked, bool *is_unsafe, GError **error);
bool check_after(Check *check, CheckedJob checked, GError **error);

#endif
