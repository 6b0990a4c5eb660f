// The run monitor reacts to what goes wrong in a run: errors, a sim that halts, a fault that a
// check has found, and edits that fail. With someone at the window it pauses and shows the problem.
// In a run with a client it keeps the problem for that. Otherwise it ends the run. It also keeps
// the exit status, and saves a recent state for the supervisor to restart from.
#ifndef SESSION_RUN_MONITOR_H
#define SESSION_RUN_MONITOR_H

#include "core/controls.h"
#include "session/mailbox.h"
#include "session/run_plan.h"

typedef struct RunMonitor RunMonitor;

// The four arguments must outlive the monitor. It hides `progress` before a message is printed.
RunMonitor *run_monitor_new(const Plan *plan, Controls *controls, const Mailbox *outbox,
                            Progress *progress);
void run_monitor_free(RunMonitor *monitor);

// Tells the user of an error, and lets the run go on. With `fails_run`, the exit status becomes 1.
// If the device no longer answers and there is a supervisor, this ends the process instead.
void run_monitor_report(RunMonitor *monitor, const GError *error, bool fails_run);

// Reports an error in a step, which also ends an unattended run.
void run_monitor_report_step(RunMonitor *monitor, const GError *error);

// Passes on the engine's warnings, swaps in edited kernels, reacts to the debugger's diagnostics,
// and saves the state for the supervisor if that is due. Edits and the saved state belong to the
// sim that the run began with, and `is_first_sim` says whether that is the current one. An edit may
// replace the engine in the monitor's Controls.
void run_monitor_poll(RunMonitor *monitor, bool is_first_sim);

// Returns the seconds after which run_monitor_poll() is due even if nothing happens, or INFINITY.
double run_monitor_interval(const RunMonitor *monitor);

// Pauses or ends the run if the sim has just halted, and ends that pause after a restart.
void run_monitor_check_halt(RunMonitor *monitor);

// Whether the sim has halted since the last run_monitor_check_halt().
bool run_monitor_has_new_halt(const RunMonitor *monitor);

// Call it when a step or a command has changed the state.
void run_monitor_note_change(RunMonitor *monitor);

// Call it after a switch to another sim or scene. It pauses the run if the new engine has halted
// and someone is at the window, and otherwise ends any pause.
void run_monitor_note_switch(RunMonitor *monitor);

// Call it when the user goes on from a fault, or from stepping launch by launch. It clears the
// problem, and lets the debugger run freely again.
void run_monitor_release(RunMonitor *monitor);

// Returns the problem to show over the picture, for the caller to free. Or NULL. `is_fault` gets
// false if it is an edit that was rejected.
char *run_monitor_problem(const RunMonitor *monitor, bool is_first_sim, bool *is_fault);

// In a run with a client, returns the first problem since the last call, for the caller to free.
// Returns NULL if there has been none.
GError *run_monitor_take_failure(RunMonitor *monitor);

// Whether run_monitor_take_failure() has a problem to return.
bool run_monitor_has_failure(const RunMonitor *monitor);

// Returns the exit status that the run has so far.
Status run_monitor_status(const RunMonitor *monitor);

#endif
