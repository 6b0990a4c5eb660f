// A submission is a student's kernels, built for simt. It is not trusted: it reaches no files but
// its own, its `//:` lines count for nothing, and its kernels never run on a real device.
#ifndef USER_SUBMISSION_H
#define USER_SUBMISSION_H

#include "simt/dry_run.h"
#include "user/assignment.h"

typedef struct {
    Source *source;
    AddressSpace *space;
    SimtModule *module;
    DryRun *variables; // Its reset gives the __device__ variables their first values again.
} Submission;

// Reads a .cu file, or the one in a folder, with the headers beside it or below it.
SourceSet *submission_read(const char *path, const Assignment *assignment, GError **error);

// Refuses files that do not build, or that lack one of the kernels which the step launches.
Submission *submission_build(const SourceSet *files, const Assignment *assignment, GError **error);
void submission_free(Submission *submission);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Submission, submission_free)

#endif
