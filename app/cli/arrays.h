// Moves buffers from and to files, for --load, --dump and --expect. Each of those options takes an
// assignment of the form "BUFFER=FILE".
#ifndef CLI_ARRAYS_H
#define CLI_ARRAYS_H

#include "cli/options.h"
#include "core/engine.h"

// Reads the files of --load into the scene's `loads`, and sets the size parameters so that the
// buffers fit them. `saved` is the checkpoint that the run resumes, or NULL. With a checkpoint the
// sizes are fixed, and the files replace its buffers.
bool arrays_load(GStrv assignments, Scene *scene, Snapshot *saved, GError **error);

// Returns the FILE of an assignment, as a pointer into it, or "" if it has no '='.
const char *array_path(const char *assignment);

// Refuses a --dump of an unknown buffer, or to a path that could not be written.
bool array_check_dump(const char *assignment, const Options *options, const Scene *scene,
                      GError **error);

// Completes the step under way, and writes the buffer as an .npy file.
bool array_dump(const char *assignment, const Options *options, Engine *engine, GError **error);

// The contents that one --expect says a buffer should have at the end of the run.
typedef struct Expectation Expectation;

// Reads the expected contents from their file, or returns NULL after a refusal.
Expectation *expectation_read(const char *assignment, const KsSim *sim, GError **error);
void expectation_free(void *expectation);

// Refuses a file whose shape or type is not the buffer's. This can be checked before the run.
bool expectation_check_shape(const Expectation *expectation, const Engine *engine, GError **error);

// Completes the step under way, and compares the buffer with the file. A difference is an error
// with STATUS_FOUND. If `tolerance` is NaN, the sim's own is used.
bool expectation_check(const Expectation *expectation, Engine *engine, double tolerance,
                       GError **error);

#endif
