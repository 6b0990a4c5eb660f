// The files that --output asks a sim to write. The file name's extension picks one of its
// KsOutputs.
#ifndef CORE_OUTPUTS_H
#define CORE_OUTPUTS_H

#include "core/engine.h"

// Returns the output for the path's extension, or NULL and a refusal that lists the valid ones.
const KsOutput *output_find(const KsSim *sim, const char *path, GError **error);

// Finishes the step under way, and writes the file whole or not at all. The sim's own input file is
// updated in place, and keeps what else the user has in it.
bool engine_write_output(Engine *engine, const char *path, GError **error);

// Returns one line, without its line end, of an output that grows by a row with each step.
char *engine_output_row(Engine *engine, const KsOutput *output, bool is_header, GError **error);

#endif
