// Runs a whole CUDA program, from its main(), in a process of its own.
//
// On simt, that process loads the program as a library, so its calls to CUDA's runtime reach the
// simulated GPU directly. On a GPU, it becomes the program.
#ifndef USER_PROGRAM_H
#define USER_PROGRAM_H

#include "compile/program_build.h"
#include "debug/profiler.h"
#include "user/capture_server.h"

typedef struct {
    int status;           // The program's own exit status, or -1 if it has crashed.
    bool has_found_fault; // By --check.
    int64_t launches;     // Or -1 if they were not counted.
} ProgramOutcome;

typedef struct {
    const ProgramBuild *build;
    char **arguments; // With the program's name first.
    bool checks;
    Profiler *profiler; // Or NULL.
    double time_limit;
    CaptureServer *capture; // Records the launches. Or NULL.

    // Is called when the program ends, in its process if that can still do so, and otherwise in the
    // caller's. It returns the exit status.
    int (*conclude)(ProgramOutcome outcome, const void *context);
    const void *context;
} ProgramPlan;

// Returns the exit status. It forks, so call it before any device has been opened, and after
// signals_defer().
int program_run(const ProgramPlan *plan);

#endif
