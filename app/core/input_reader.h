// Reads a file for a sim, either with the host's reader for that kind of input or with the sim's
// own callback. Each function returns a reference for the caller to drop, or NULL with an error.
#ifndef CORE_INPUT_READER_H
#define CORE_INPUT_READER_H

#include "core/scene.h"

// Reads `path`, which may be a pipe, as an INPUT for the scene's sim. The scene does not change.
InputFile *input_file_read(const Scene *scene, const char *path, GError **error);

// Reads the file that a parameter names. The result's values are one row of bytes.
InputFile *input_file_of_param(const KsSim *sim, const KsParam *param, const char *path,
                               GError **error);

// Returns the current bytes of the file that the sim parsed as the scene's input, so that an output
// can update it. Refuses a file that now parses to other values.
GBytes *input_file_read_again(const Scene *scene, GError **error);

#endif
