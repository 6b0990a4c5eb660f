// What is written after each step: a row of the log, a row of a growing output, and progress on a
// terminal.
#ifndef SESSION_CSV_LOG_H
#define SESSION_CSV_LOG_H

#include "base/progress.h"
#include "core/engine.h"
#include "io/file.h"
#include "user/supervisor.h"

typedef struct {
    size_t count;
    struct {
        AtomicFile *file;       // NULL once writing to it has failed.
        const KsOutput *output; // What fills its rows, or NULL for the observables.
    } at[MAX_LOGS];
} LogFiles;

// Opens one more, or refuses.
bool log_files_add(LogFiles *files, const char *path, const KsOutput *output, GError **error);
void log_files_clear(LogFiles *files);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LogFiles, log_files_clear)

typedef struct {
    LogFiles files;
    uint64_t planned_steps;
    Progress progress;
} Log;

// Writes the headers.
Log log_begin(Engine *engine, LogFiles files, bool headless, uint64_t planned_steps);
bool log_step(Log *log, Engine *engine, uint64_t steps_taken, GError **error);

#endif
