// All that a run needs, put together from its options: at first, and after a kernel has crashed it.
#ifndef CLI_STARTUP_H
#define CLI_STARTUP_H

#include "cli/request.h"
#include "ui/window.h"
#include "user/hot_reload.h"

typedef struct {
    const Options *options;
    Supervisor *supervisor; // Or NULL.
    UserCode *user_code;
    SourceSet *source_set; // To begin with. Or NULL.
    Request request;
    const char *device; // Or NULL for the best.
    bool paused;
    char *problem; // What the run has come back from, or NULL.

    Window *window; // Or NULL.
    DeviceRegistry *registry;
    Debugger *debugger;
    Reloader *reloader; // Or NULL.
    Engine *engine;     // Until the runner takes it.
} Startup;

// Whether someone is at the window, and could mend a kernel that fails.
bool is_attended(const Options *options);

// Whether the user's kernel files are followed while it runs.
bool follows_edits(const Options *options);

// Calls `run`, under a guard if the options or the target bring code of the user's. The plan's
// time limit comes from the options.
Status supervise_if_needed(const Options *options, const char *target, SupervisorPlan plan,
                           Status (*run)(const void *, Supervisor *), const void *data);

// The same for a subcommand that measures the sim named after it. No driver has been loaded when
// `measure` is called, and its guard may be NULL.
typedef Status Measure(const Options *options, UserCode *user_code, DeviceRegistry *registry,
                       Supervisor *supervisor);
Status measure_supervised(const Options *options, Measure *measure);

// Clear it whether or not this succeeds.
bool startup_open(Startup *startup, const Options *options, Supervisor *supervisor, GError **error);
void startup_clear(Startup *startup);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Startup, startup_clear)

#endif
