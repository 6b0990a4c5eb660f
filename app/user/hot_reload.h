// Hot reloading. The reloader watches the user's kernel files, and swaps each saved edit into the
// run once it has passed its preflight: see preflight.h.
#ifndef USER_HOT_RELOAD_H
#define USER_HOT_RELOAD_H

#include "debug/debugger.h"
#include "user/preflight.h"
#include "user/supervisor.h"

#define RELOADER_SECONDS 0.04 // The time between two polls of the files.

// Returns a new snapshot for a sketch to start from when it first loads, as the options describe
// it. The snapshot may lack buffers.
typedef Snapshot *OpeningFunction(void *data, const KsSim *sim, GError **error);

// Other modules may read the fields. The caller sets `opening`, `opening_data`, `keeps_columns` and
// `is_waiting`.
typedef struct {
    UserCode *user_code;
    Supervisor *supervisor;
    Debugger *debugger;
    Preflight *preflight;
    OpeningFunction *opening;
    void *opening_data;
    bool keeps_columns; // Observables are being logged, so an edit must not change them.

    bool is_waiting; // No version of the sketch has loaded yet, so the engine has a blank one.
    // Why the latest edit was rejected, or what crash the run recovered from. Or NULL.
    char *problem;

    SourceSet *seen;         // The files as they were when last loaded or rejected.
    SourceSet *pending;      // The files at the last poll, if they differed from `seen`. Or NULL.
    SourceSet *in_preflight; // The files that are being tested, or NULL.
    const KsSim *sim;        // The sim that `in_preflight` gives.
    Snapshot *first;         // The state that this sim opens with, while `is_waiting`.
    double next_poll, pending_since;
    bool has_warned_of_cpu; // The user has been told that `cpu` cannot run the pending edit.
} Reloader;

// Returns a reloader, which borrows the first three arguments. `seen` is a version of the files
// that does not count as an edit, or NULL.
Reloader *reloader_new(UserCode *user_code, Supervisor *supervisor, Debugger *debugger,
                       bool fast_math, SourceSet *seen);
void reloader_free(Reloader *reloader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reloader, reloader_free)

// What a poll has done. RELOAD_NOTICE only has a notice, and RELOAD_BEGUN has started a preflight.
typedef enum { RELOAD_NOTHING, RELOAD_NOTICE, RELOAD_BEGUN, RELOAD_DONE, RELOAD_FAILED } Reload;

// Looks for an edit, and returns without waiting for its preflight, so call it often. With
// RELOAD_NOTICE or RELOAD_DONE, `notice` gets a text for the user, which the caller frees. With
// RELOAD_FAILED, `error` says why the edit was rejected. An edited sketch replaces `*engine`, and
// the old engine is freed.
Reload reloader_poll(Reloader *reloader, Engine **engine, char **notice, GError **error);

// Runs the preflight of these files now, waits for it, and swaps them in as reloader_poll() does.
bool reloader_load(Reloader *reloader, Engine **engine, SourceSet *source_set, GError **error);

#endif
