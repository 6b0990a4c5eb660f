// The runner is the engine's thread. It takes steps, carries out commands and fills frames, so that
// the window stays responsive however slow a step is. The window talks to it only through messages:
// see mailbox.h.
#ifndef SESSION_RUNNER_H
#define SESSION_RUNNER_H

#include "session/mailbox.h"
#include "session/run_plan.h"
#include "session/scene_file.h"

// How a run ended. The engines belong to the runner.
typedef struct {
    Status status;
    uint64_t steps;        // How many were taken in the whole run.
    uint64_t timed_steps;  // How many were taken since the last switch of sim or scene.
    StepTime time;         // The sum over the timed steps.
    double work;           // The sum of KsSim.work over the timed steps.
    double switch_seconds; // How long the last change of device took, or 0.
    ViewState view_state;
    Engine *current; // The engine of the sim that was shown last.
    Engine *first;   // The engine of the sim that the run began with. It may be `current`.
} Outcome;

typedef struct Runner Runner;

// Takes ownership of the engine, and starts the thread.
Runner *runner_start(Engine *engine, Plan plan);

// Sends a message to the runner, which takes ownership of what it holds. Any thread may call this.
void runner_send(Runner *runner, Message message);

// Returns the next message for the window, for the caller to free. Returns NULL if there is none
// and `wait` is false.
Message *runner_receive(Runner *runner, bool wait);

// Ends the thread. The caller may then use the engines, until runner_free().
Outcome runner_join(Runner *runner);

// Frees the runner and its engines. Call runner_join() first.
void runner_free(Runner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runner, runner_free)

#endif
