// The tools that watch an engine: the inspector, comparison, checks and timing.
#ifndef DEBUG_DEBUGGER_H
#define DEBUG_DEBUGGER_H

#include "debug/inspector.h"
#include "debug/launch_checks.h"
#include "debug/reference_run.h"
#include "debug/timing.h"

typedef enum { CHECK_NOTHING, CHECK_GUARD_ZONES, CHECK_EVERYTHING } Checking;

// Others may read the fields.
typedef struct {
    EngineHooks hooks; // To make the engine with.
    DeviceRegistry *registry;
    Checking checking;
    double tolerance; // For the caller to set. NaN, as at first, stands for the sim's.
    Check *check;
    ReferenceRun *reference; // Or NULL.
    Inspector inspector;
    Timing timing;

    unsigned launches_wanted; // By the user, one at a time.
    bool holds;               // The step under way is to wait where it is.
    bool has_shown_changes;   // On their account, and not as the user's own setting.
    Diagnostic diagnostic;
    GError *dropped; // Why the comparison could not go on, until that is taken. Or NULL.
} Debugger;

// Before any device is opened.
Debugger *debugger_new(DeviceRegistry *registry, Checking checking);
void debugger_free(Debugger *debugger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Debugger, debugger_free)

// Takes the reference run, or NULL for none. Before there is an engine, that only steers its
// choices.
void debugger_use_reference(Debugger *debugger, ReferenceRun *reference);

// After that, settles on a rung that both sides can run, or drops the reference run and says why.
bool debugger_begin_comparing(Debugger *debugger, Engine *engine, GError **error);

void debugger_note_step(Debugger *debugger, Engine *engine);

// Opens the inspector on the diagnostic, and hands over its text.
char *debugger_take_diagnostic(Debugger *debugger, const Engine *engine);

// The run goes on at its own pace.
void debugger_release(Debugger *debugger);

// After the kernels, or the whole sim, have been replaced.
void debugger_forget(Debugger *debugger);

// Before another sim or scene comes on.
void debugger_close_tools(Debugger *debugger);

// The sim's picture or the inspector's, and what goes with it.
bool debugger_draw(Debugger *debugger, Engine *engine, Frame *frame, GError **error);
void debugger_report(Debugger *debugger, Frame *frame);

#endif
