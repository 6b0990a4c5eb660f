// The CSV log: the files that get a row after each step, which are those of --csv and any --output
// that is written row by row. A headless run also shows its progress on the terminal from here.
#ifndef SESSION_CSV_LOG_H
#define SESSION_CSV_LOG_H

#include "base/progress.h"
#include "core/engine.h"
#include "io/file.h"
#include "user/supervisor.h"

typedef struct {
    size_t count;
    struct {
        AtomicFile *file;       // The CsvLog sets its copy to NULL once a write has failed.
        const KsOutput *output; // The output that fills the rows, or NULL for the observables.
    } at[MAX_LOGS];
} LogFiles;

// Opens `path` and adds it to the files. Refuses more than MAX_LOGS of them.
bool log_files_add(LogFiles *files, const char *path, const KsOutput *output, GError **error);

// Closes the files, and discards any that has not been committed.
void log_files_clear(LogFiles *files);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LogFiles, log_files_clear)

typedef struct {
    LogFiles files;         // Borrowed. The caller commits and clears the files after the run.
    uint64_t planned_steps; // For the progress line. UINT64_MAX if there is no limit.
    Progress progress;
} CsvLog;

// Starts a log, and writes the header of each file.
CsvLog csv_log_begin(Engine *engine, LogFiles files, bool headless, uint64_t planned_steps);

// Writes the rows of the step that has just ended, and updates the progress line. Returns false if
// a file fails. That file is dropped from the log, and the others go on.
bool csv_log_step(CsvLog *log, Engine *engine, uint64_t steps_taken, GError **error);

#endif
