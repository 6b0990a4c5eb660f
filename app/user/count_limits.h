// An assignment's limits: conditions on what a submission's kernels have done in a case.
#ifndef USER_COUNT_LIMITS_H
#define USER_COUNT_LIMITS_H

#include "user/case_run.h"

// Refuses a limit whose condition cannot be read.
bool limits_check(const Sketch *sketch, GError **error);

typedef struct {
    char *text; // The counts, and what did most. NULL if the limit is met. The caller frees it.
    uint32_t launch; // That of the statement which did most, from 1. Or 0.
    uint16_t place;
} Excess;

Excess limit_find_excess(const Sketch *sketch, const SketchTest *limit, const CaseRun *run);

#endif
