// The files that --output asks a sim to write. A file's extension picks one of the sim's KsOutputs.
#ifndef CORE_OUTPUTS_H
#define CORE_OUTPUTS_H

#include "core/engine.h"

// Returns the output for the path's extension, or NULL and a refusal that lists the valid ones.
const KsOutput *output_find(const KsSim *sim, const char *path, GError **error);

// Finishes the step under way, and writes the file atomically. If `path` is the sim's own input
// table, that is updated in place, and keeps whatever else the user has in it.
bool engine_write_output(Engine *engine, const char *path, GError **error);

// Returns one line of an output that grows by a row with each step, or with `is_header`, its
// header. The line has no line end, and the caller frees it. NULL on failure.
char *engine_output_row(Engine *engine, const KsOutput *output, bool is_header, GError **error);

#endif
