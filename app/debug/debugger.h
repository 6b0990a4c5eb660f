// The debugger holds the tools that observe an engine through its hooks: the inspector, the
// comparison with a reference run, the checks of --check, timing, the tracer and the source panel.
#ifndef DEBUG_DEBUGGER_H
#define DEBUG_DEBUGGER_H

#include "debug/inspector.h"
#include "debug/launch_checks.h"
#include "debug/profiler.h"
#include "debug/reference_run.h"
#include "debug/source_panel.h"
#include "debug/timing.h"
#include "debug/tracer.h"

// What is checked after each launch. CHECK_EVERYTHING adds the checks of launch_checks.h.
typedef enum { CHECK_NOTHING, CHECK_GUARD_ZONES, CHECK_EVERYTHING } Checking;

// When the user's kernels are tried on simt before the device runs them.
typedef enum {
    TRY_NEVER,
    TRY_FOR_GPUS, // At the start of a run and in its first step, if the device is a GPU.
    TRY_ALWAYS    // On any other device than simt itself.
} Trial;

// Other modules may read the fields, and may set `tolerance`, `profiler` and `records_steps`.
typedef struct {
    // The hooks to put in the engine's context. They come first, so that a hook can find the rest.
    EngineHooks hooks;
    DeviceRegistry *registry;
    Checking checking;
    double tolerance; // The tolerance of checks and comparisons. NaN, the default, means the sim's.
    Check *check;     // NULL unless `checking` is CHECK_EVERYTHING.
    Check *fault_check; // In a recording, this checks the launches that did not finish. Or NULL.
    ReferenceRun *reference; // NULL unless a comparison is on.
    Profiler *profiler; // Counts every launch of a step. Or NULL. The debugger does not own it.
    Inspector inspector;
    Timing timing;
    Tracer tracer;
    SourcePanel source_panel;

    bool records_steps;    // Each step is recorded, so that `writer` can look back at it.
    StepRecord *last_step; // The one under way, or else the one that gave the state. Or NULL.

    uint64_t step; // The one under way, from 1. While the sim prepares, the one before.

    Trial trial;
    SimtModules *trial_modules;
    const KsRung *tried_rung; // Under TRY_FOR_GPUS, the last one. Any other gets its own trial.
    GHashTable *tried;        // From a kernel's name to how often it has been tried.
    bool skips_job;           // The checks have found the job under way unsafe to run.

    // The launches that the user has asked to step through, one at a time.
    unsigned launches_wanted;
    bool holds;                  // The step under way is paused where it is.
    bool stepping_shows_changes; // Stepping, and not the user, turned `changes` on.
    Diagnostic diagnostic;       // The first fault found, until debugger_take_diagnostic().
    GError *dropped; // Why the comparison had to end, for the caller to take and free. Or NULL.
} Debugger;

// Call this before any device is opened, as checking needs guard zones around every buffer.
Debugger *debugger_new(DeviceRegistry *registry, Checking checking);
void debugger_free(Debugger *debugger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Debugger, debugger_free)

// From now on, each of the user's kernels is tried the first few times that it is launched.
void debugger_try_on_simt(Debugger *debugger, Trial trial);

// Takes ownership of a reference run, or ends the comparison if that is NULL. If there is no engine
// yet, the reference run only guides the engine's choice of device and rung.
void debugger_use_reference(Debugger *debugger, ReferenceRun *reference);

// Call this after debugger_use_reference(). It moves the engine to a rung that both sides can run,
// and prepares the reference run. On failure it ends the comparison, and returns false.
bool debugger_begin_comparing(Debugger *debugger, Engine *engine, GError **error);

// Opens the inspector, which draws both sides, if there is a comparison.
void debugger_show_comparison(Debugger *debugger, const Engine *engine);

// Adds the step that has just ended to the timing figures, unless it ran in a batch.
void debugger_record_step(Debugger *debugger, Engine *engine);

// Opens the inspector where the diagnostic points, and pauses the step. With `traces`, the trace
// view opens over that, if the faulty statement is known. Returns the diagnostic's text, for the
// caller to free.
char *debugger_take_diagnostic(Debugger *debugger, Engine *engine, bool traces);

// Call it when the state has changed other than by a step.
void debugger_forget_step(Debugger *debugger);

// Brings the trace view and the source panel up to date with the run. With `follows_steps`, a new
// step is traced again too. Returns false if the trace view has had to close.
bool debugger_refresh(Debugger *debugger, Engine *engine, bool follows_steps, GError **error);

// Ends a pause at a fault or between two launches, so that the run can go on.
void debugger_release(Debugger *debugger);

// As debugger_release(), and also discards the marked element and the reference run's step. Call it
// after the kernels, or the whole sim, have been replaced.
void debugger_invalidate(Debugger *debugger);

// Closes the inspector, the timing panel and the trace view, and ends any comparison. Call it
// before switching to another sim or scene.
void debugger_close_tools(Debugger *debugger);

// Fills in the frame's picture: the inspector's if that is open, and otherwise the sim's. The trace
// view hides the picture, so then nothing is drawn.
bool debugger_draw(Debugger *debugger, Engine *engine, Frame *frame, GError **error);

// Adds what the open tools show to the frame's report.
void debugger_report(Debugger *debugger, Frame *frame);

#endif
