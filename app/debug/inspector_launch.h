// How the inspector follows launches: which one ran last, and what a buffer held before it.
#ifndef DEBUG_INSPECTOR_LAUNCH_H
#define DEBUG_INSPECTOR_LAUNCH_H

#include "debug/inspector.h"

// The auxiliary buffer that holds the inspected buffer's contents from before the last launch.
extern const KsBuffer inspector_copy;

// Whether the inspector has to see each job alone, as it does to show changes.
bool inspector_wants_single_jobs(const Inspector *inspector);

// Call this before a job runs. It copies the inspected buffer if changes are shown and the job may
// write it. `is_stepped` says that the user has asked for just this launch.
bool inspector_before_job(Inspector *inspector, Engine *engine, const Job *job, bool is_stepped,
                          GError **error);

// Records the grid of a launch that uses the inspected buffer, for the outlines of its work groups.
void inspector_record_job(Inspector *inspector, const Job *job);

#endif
