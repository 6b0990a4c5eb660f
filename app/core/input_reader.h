// Reads a file for a sim: with the host's reader for its kind of input, or by calling the sim's
// own.
#ifndef CORE_INPUT_READER_H
#define CORE_INPUT_READER_H

#include "core/scene.h"

// Reads `path`, which may be a pipe, as an INPUT for the scene's sim. The scene does not change.
InputFile *input_file_read(const Scene *scene, const char *path, GError **error);

// Reads the file that a parameter names. Its values are one row of bytes.
InputFile *input_file_of_param(const KsSim *sim, const KsParam *param, const char *path,
                               GError **error);

// Returns the present bytes of the file that the sim parsed as the scene's input, so that it can be
// brought up to date. Refuses a file that now gives other values.
GBytes *input_file_read_again(const Scene *scene, GError **error);

#endif
