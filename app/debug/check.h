// What --check does with each launch of a step: it runs it again from the same contents, with
// something changed that should not matter, and sees whether it did.
#ifndef DEBUG_CHECK_H
#define DEBUG_CHECK_H

#include "core/queue.h"
#include "debug/finding.h"

typedef struct Check Check;

Check *check_new(void);
void check_free(Check *check);

// Poisons the scratch buffers. Floats may come out differently within `tolerance`.
bool check_begin(Check *check, Workspace *workspace, double tolerance, GError **error);

// Round each job from then on. The buffers are left as the job's first run left them.
bool check_before(Check *check, Workspace *workspace, const Job *job, GError **error);
bool check_after(Check *check, Workspace *workspace, const Job *job, Finding *finding,
                 GError **error);

#endif
