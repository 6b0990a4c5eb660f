// A sim's INPUT, as the matrix that the sim has made of it. Counted by references, and not changed
// once it has its values.
#ifndef ENGINE_INPUT_FILE_H
#define ENGINE_INPUT_FILE_H

#include "base/error.h"
#include "kernelscope/sim.h"

typedef struct {
    char *name; // Without its folder, and fit to show.
    size_t rows, columns;
    GBytes *values; // Doubles.
} InputFile;

// Has the sim read a file, which may be a pipe.
InputFile *input_file_read(const KsSim *sim, const char *path, GError **error);

// The caller sets the values.
InputFile *input_file_new(const char *name, size_t rows, size_t columns);
InputFile *input_file_ref(InputFile *input);
void input_file_unref(InputFile *input);

#endif
