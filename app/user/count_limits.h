// An assignment's limits: conditions on what a submission's kernels have done in a case.
#ifndef USER_COUNT_LIMITS_H
#define USER_COUNT_LIMITS_H

#include "user/case_run.h"

// Refuses a limit whose condition cannot be read.
bool limits_check(const Sketch *sketch, GError **error);

// Returns NULL if the run keeps to the limit. Otherwise it returns what the counts were, and the
// line or the element that did most, for the caller to free.
char *limit_find_excess(const Sketch *sketch, const SketchTest *limit, const CaseRun *run);

#endif
