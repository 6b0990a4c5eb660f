// Follows the user's kernel files, and swaps each saved edit into the run once it has been tried.
#ifndef USER_HOT_RELOAD_H
#define USER_HOT_RELOAD_H

#include "debug/debugger.h"
#include "user/preflight.h"
#include "user/supervisor.h"

#define RELOADER_SECONDS 0.04 // Between polls.

// How a sketch starts when it first loads, as the options say. Its buffers may be left out.
typedef Snapshot *Opening(void *data, const KsSim *sim, GError **error);

// Others may read the fields, and set those that say so.
typedef struct {
    UserCode *user_code;
    Supervisor *supervisor;
    Debugger *debugger;
    Preflight *preflight;
    Opening *opening; // For the caller to set, with the next.
    void *opening_data;
    bool keeps_columns; // Likewise, while observables are being logged.

    bool is_waiting; // The engine has a blank sketch.
    char *problem;   // With the latest edit, or what the run has come back from. Or NULL.

    SourceSet *seen;         // The files as they were last dealt with.
    SourceSet *glimpsed;     // Or at the last poll, if that was different.
    SourceSet *in_preflight; // Or NULL.
    const KsSim *sim;        // That source set's.
    Snapshot *first;         // And its opening state, while `is_waiting`.
    double next_poll, glimpse_time;
    bool has_mentioned_cpu;
} Reloader;

// `seen`, which may be NULL, will not be loaded.
Reloader *reloader_new(UserCode *user_code, Supervisor *supervisor, Debugger *debugger,
                       bool fast_math, SourceSet *seen);
void reloader_free(Reloader *reloader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reloader, reloader_free)

typedef enum { RELOAD_NOTHING, RELOAD_NEWS, RELOAD_BEGUN, RELOAD_DONE, RELOAD_FAILED } Reload;

// Looks for an edit, and returns without waiting for its preflight, so call it often. `news` gets
// what to tell the user, and `error` why an edit was rejected. An edited sketch replaces `*engine`,
// and the old engine is freed.
Reload reloader_poll(Reloader *reloader, Engine **engine, char **news, GError **error);

// Tries these files now, waits for the result, and swaps them in as reloader_poll() does.
bool reloader_load(Reloader *reloader, Engine **engine, SourceSet *source_set, GError **error);

#endif
