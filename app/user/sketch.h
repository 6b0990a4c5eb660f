// A sketch is one file of kernels whose `//:` comments declare its parameters, buffers and
// launches. This module turns it into a KsSim at run time. docs/sketches.md describes the language.
#ifndef USER_SKETCH_H
#define USER_SKETCH_H

#include "compile/source_set.h"
#include "core/frame.h"

typedef struct Sketch Sketch;

#define DEFAULT_SKETCH_TOLERANCE 1e-5

// Whether the path names a sketch, going by its extension.
bool is_sketch_path(const char *path);

// Parses the sketch in a source set, for the caller to free. `defines` are those of -D, and may be
// NULL. A refusal begins with the file's name and the line.
Sketch *sketch_read(const SourceSet *source_set, GStrv defines, GError **error);

// Returns the built-in lesson with that name, which must exist, for the caller to free.
Sketch *sketch_of_lesson(const char *name);

// Returns the times of a lesson, or of an unedited copy of one. For any other sim they are empty.
RecordedTimes sketch_recorded_times(const KsSim *sim);

// Returns an empty sketch, to keep the window and the device open while `name` fails to load.
Sketch *sketch_blank(const char *name);

// Frees a Sketch, and with it the sim that sketch_sim() returns.
void sketch_free(void *sketch);
const KsSim *sketch_sim(const Sketch *sketch);

// A tour may have further sketches besides the one that the run starts with. They are secondary.
void sketch_set_secondary(Sketch *sketch);

// Returns the file of a secondary sketch, which identifies it through all its edits. NULL for any
// other sim, and for NULL.
const char *secondary_sketch_path(const KsSim *sim);

#endif
