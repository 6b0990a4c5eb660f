// All that a run needs, put together from its options: at first, and after a kernel has crashed it.
#ifndef CLI_STARTUP_H
#define CLI_STARTUP_H

#include "cli/request.h"
#include "ui/window.h"
#include "user/reloader.h"

typedef struct {
    const Options *options;
    Guard *guard; // Or NULL.
    Guest *guest;
    Edition *edition; // To begin with. Or NULL.
    Request request;
    const char *device; // Or NULL for the best.
    bool paused;
    char *problem; // What the run has come back from, or NULL.

    Window *window; // Or NULL.
    Catalog *catalog;
    Debugger *debugger;
    Reloader *reloader; // Or NULL.
    Engine *engine;     // Until the runner takes it.
} Session;

// Whether someone is at the window, and could mend a kernel that fails.
bool is_attended(const Options *options);

// Whether the user's kernel files are followed while it runs.
bool follows_edits(const Options *options);

// Calls `run`, under a guard if the options or the target bring code of the user's. The plan's
// time limit comes from the options.
Status guard_if_needed(const Options *options, const char *target, GuardPlan plan,
                       Status (*run)(const void *, Guard *), const void *data);

// The same for a subcommand that measures the sim named after it. No driver has been loaded when
// `measure` is called, and its guard may be NULL.
typedef Status Measure(const Options *options, Guest *guest, Catalog *catalog, Guard *guard);
Status measure_guarded(const Options *options, Measure *measure);

// Clear it whether or not this succeeds.
bool session_open(Session *session, const Options *options, Guard *guard, GError **error);
void session_clear(Session *session);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Session, session_clear)

#endif
