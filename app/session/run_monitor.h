// Reacts to what goes wrong in a run: errors, a sim that blows up, a fault that a check has found,
// and edits that fail. With someone at the window it pauses and shows the problem. Otherwise it
// ends the run. It also keeps the exit status, and a recent state for the supervisor to restart
// from.
#ifndef SESSION_RUN_MONITOR_H
#define SESSION_RUN_MONITOR_H

#include "core/controls.h"
#include "session/mailbox.h"
#include "session/plan.h"

typedef struct RunMonitor RunMonitor;

// All four outlive the monitor. `progress` is hidden before a message is printed.
RunMonitor *run_monitor_new(const Plan *plan, Controls *controls, const Mailbox *outbox,
                            Progress *progress);
void run_monitor_free(RunMonitor *monitor);

// Tells the user of an error. The run goes on, and its exit status is 1 if it has `lost_something`.
void run_monitor_report(RunMonitor *monitor, const GError *error, bool lost_something);

// As run_monitor_report(), for an error in a step, which ends an unattended run.
void run_monitor_report_step(RunMonitor *monitor, const GError *error);

// Passes on the engine's warnings, swaps in edited kernels, reacts to the debugger's diagnostics,
// and saves the state for the supervisor if that is due. Edits and that state belong to the sim
// that the run began with, so `is_first_sim` says whether it is on show. An edit may replace the
// engine.
void run_monitor_poll(RunMonitor *monitor, bool is_first_sim);

// The seconds after which run_monitor_poll() is due even if nothing happens, or INFINITY.
double run_monitor_interval(const RunMonitor *monitor);

// Pauses or ends the run if the sim has just halted, and ends that pause after a restart.
void run_monitor_check_halt(RunMonitor *monitor);

// Whether the sim has halted since the last run_monitor_check_halt().
bool run_monitor_has_new_halt(const RunMonitor *monitor);

// Call it when a step or a command has changed the state.
void run_monitor_note_change(RunMonitor *monitor);

// Call it when another sim or scene has come on. It starts paused only if it had halted.
void run_monitor_note_switch(RunMonitor *monitor);

// The user moves on from a fault, or from stepping launch by launch.
void run_monitor_release(RunMonitor *monitor);

// Returns the problem to show over the picture, for the caller to free. Or NULL.
char *run_monitor_problem(const RunMonitor *monitor, bool is_first_sim);

Status run_monitor_status(const RunMonitor *monitor);

#endif
