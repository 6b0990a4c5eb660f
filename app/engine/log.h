// What is written after each step: a row of the log, a row of a growing output, and progress on a
// terminal.
#ifndef ENGINE_LOG_H
#define ENGINE_LOG_H

#include "base/progress.h"
#include "engine/engine.h"
#include "io/file.h"

// Each file is NULL if there is none, or once writing to it has failed.
typedef struct {
    NewFile *csv;
    NewFile *rows;
    const KsOutput *output; // What fills `rows`.
} LogFiles;

typedef struct {
    LogFiles files;
    uint64_t planned_steps;
    Progress progress;
} Log;

// Writes the headers.
Log log_begin(Engine *engine, LogFiles files, bool headless, uint64_t planned_steps);
bool log_step(Log *log, Engine *engine, uint64_t steps_taken, GError **error);

#endif
