// --load, --dump and --expect: buffers from and to files.
#ifndef CLI_ARRAYS_H
#define CLI_ARRAYS_H

#include "cli/options.h"
#include "core/engine.h"

// Gives the scene its `loads`, and the parameters that make the buffers fit them. With `saved`,
// which may be NULL, the shapes are settled already, and the files replace what it holds.
bool arrays_load(GStrv assignments, Scene *scene, Snapshot *saved, GError **error);

// Each takes "BUFFER=FILE".
const char *array_path(const char *assignment);
bool array_check_dump(const char *assignment, const Options *options, const Scene *scene,
                      GError **error);
bool array_dump(const char *assignment, const Options *options, Engine *engine, GError **error);

typedef struct Expectation Expectation;

Expectation *expectation_read(const char *assignment, const KsSim *sim, GError **error);
void expectation_free(void *expectation);

// Before the run.
bool expectation_check_shape(const Expectation *expectation, const Engine *engine, GError **error);

// A difference is an error with STATUS_FOUND. With a tolerance of NaN, the sim's own is used.
bool expectation_check(const Expectation *expectation, Engine *engine, double tolerance,
                       GError **error);

#endif
