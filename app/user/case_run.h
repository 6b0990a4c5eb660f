// Runs one case of an assignment twice: with the teacher's kernels for the wanted answer, and then
// with a submission's, which are counted and checked. The two runs share no memory.
#ifndef USER_CASE_RUN_H
#define USER_CASE_RUN_H

#include "core/engine.h"
#include "simt/metered_launch.h"
#include "user/submission.h"

typedef struct {
    Grid grid; // Only its module, its program, its signature and its sizes.
    LineMeter *lines;
} MeteredLaunch;

// What has happened to each of one buffer's elements.
typedef struct {
    uint32_t *reads;
    ElementWriter *writers;
} ElementLog;

// It points into the assignment and the submission.
typedef struct {
    const TestCase *test_case;
    KsShape *shapes;
    Snapshot *inputs, *wanted, *results; // After a fault that stops it, the results so far.
    GArray *launches;                    // Of MeteredLaunch.
    ElementLog logs[MAX_BUFFERS];
    char *printed;

    char *fault;          // The message about the first one, or NULL.
    bool was_stopped;     // The fault has ended the step.
    ElementWriter faulty; // The fault's launch, thread and statement, if they are known.
} CaseRun;

// `context` has no hooks, and its registry has the assignment's source set. A fault of the
// submission is no error: this fails only if the assignment does.
CaseRun *case_run_new(EngineContext context, const Assignment *assignment,
                      const TestCase *test_case, const Submission *submission, GError **error);
void case_run_free(CaseRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CaseRun, case_run_free)

static inline const MeteredLaunch *case_run_launch(const CaseRun *run, uint32_t number) {
    return &g_array_index(run->launches, MeteredLaunch, number - 1);
}

// Returns one of the buffers in `inputs`, `wanted` or `results`.
Values case_run_values(const CaseRun *run, const Snapshot *snapshot, size_t buffer);

#endif
