// A sketch: a file of kernels whose comments declare the rest, made into a KsSim at run time.
// docs/sketches.md has the language.
#ifndef USER_SKETCH_H
#define USER_SKETCH_H

#include "compile/source_set.h"

typedef struct Sketch Sketch;

#define DEFAULT_SKETCH_TOLERANCE 1e-5

bool is_sketch_path(const char *path);

// `defines` are those of -D, and may be NULL. A refusal begins with the file's name and the line.
Sketch *sketch_read(const SourceSet *source_set, GStrv defines, GError **error);

// One with nothing in it, to hold the window and the device while that file does not load.
Sketch *sketch_blank(const char *name);

void sketch_free(void *sketch);
const KsSim *sketch_sim(const Sketch *sketch);

#endif
