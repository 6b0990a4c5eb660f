// Makes a recording into a KsSim, whose steps are its launches. Each launch starts from the inputs
// that were recorded for it, so any one can be shown without running those before it.
#ifndef USER_RECORDING_SIM_H
#define USER_RECORDING_SIM_H

#include "compile/source_set.h"

typedef struct RecordingSim RecordingSim;

// Reads the sources of the recording in `folder`, for the caller to unref. The set also changes if
// the recording itself is replaced, as when `folder` is a link that is moved.
SourceSet *recording_read_sources(const char *folder, GError **error);

// Opens the recording that a set came from, with the set's version of its sources. It adds each
// KsProgram with its Source to `sources`, which must not outlive the sim.
RecordingSim *recording_sim_new(const SourceSet *source_set, GHashTable *sources, GError **error);
void recording_sim_free(void *recording_sim);
const KsSim *recording_sim_of(const RecordingSim *recording_sim);

#endif
