// Start-up puts together all that a run needs from its options: the user code, the request, the
// window, the devices and the engine. It does so again after a kernel has crashed the process.
#ifndef CLI_STARTUP_H
#define CLI_STARTUP_H

#include "cli/request.h"
#include "ui/window.h"
#include "user/hot_reload.h"

typedef struct {
    const Options *options;
    Supervisor *supervisor; // Or NULL.
    UserCode *user_code;
    SourceSet *source_set; // The user's kernel files to begin with, or NULL.
    Request request;
    const char *device; // The device's id, or NULL for the fastest.
    bool paused;
    char *problem; // The crash that the run has recovered from, or NULL.

    Window *window; // NULL if nothing is to be drawn.
    DeviceRegistry *registry;
    Debugger *debugger;
    Reloader *reloader;             // NULL without hot reload.
    GPtrArray *secondary_reloaders; // As in a Plan.
    Engine *engine;                 // NULL once the runner has taken it.
} Startup;

// Whether someone is at the window, and could fix a kernel that fails.
bool is_attended(const Options *options);

// Whether the user's kernel files are watched for edits during the run.
bool uses_hot_reload(const Options *options);

// Calls `run` with `data`, and returns its exit status. If the options or `target` bring user code,
// `run` is called in a child process under a supervisor, and otherwise with NULL for that. The
// plan's time limit is replaced by that of the options, or the default.
Status supervise_if_needed(const Options *options, const char *target, SupervisorPlan plan,
                           Status (*run)(const void *, Supervisor *), const void *data);

// The body of a subcommand that runs a target. It is called as `run` is above.
typedef Status TargetRun(const Options *options, Supervisor *supervisor);

// Reads the tour or scene that the first word names, if it names one, and calls `run`.
Status run_target(const Options *options, TargetRun *run);

// The body of a subcommand that measures a sim, such as `bench`. No driver has been loaded when it
// is called, and `supervisor` may be NULL.
typedef Status Measure(const Options *options, UserCode *user_code, DeviceRegistry *registry,
                       Supervisor *supervisor);

// Loads the user code that the second word names, and calls `measure`. That happens under a
// supervisor if supervise_if_needed() finds that one is needed.
Status measure_supervised(const Options *options, Measure *measure);

// Sets everything up, as far as a started engine. `supervisor` may be NULL. Call startup_clear()
// whether or not this succeeds.
bool startup_open(Startup *startup, const Options *options, Supervisor *supervisor, GError **error);
void startup_clear(Startup *startup);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Startup, startup_clear)

#endif
