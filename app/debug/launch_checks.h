// What --check does with each launch of a step: it runs it again from the same contents, with
// something changed that should not matter, and sees whether it did.
#ifndef DEBUG_LAUNCH_CHECKS_H
#define DEBUG_LAUNCH_CHECKS_H

#include "core/job_queue.h"
#include "debug/diagnostic.h"

typedef struct Check Check;

Check *check_new(void);
void check_free(Check *check);

// Poisons the scratch buffers. Floats may come out differently within `tolerance`.
bool check_begin(Check *check, BufferSet *buffer_set, double tolerance, GError **error);

// Round each job from then on. The buffers are left as the job's first run left them.
bool check_before(Check *check, BufferSet *buffer_set, const Job *job, GError **error);
bool check_after(Check *check, BufferSet *buffer_set, const Job *job, Diagnostic *diagnostic,
                 GError **error);

#endif
