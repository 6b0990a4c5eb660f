// The engine's thread. It takes steps, commands and requests for frames, so that the window answers
// however slow a step is. The window talks to it only through messages: see mailbox.h.
#ifndef SESSION_RUNNER_H
#define SESSION_RUNNER_H

#include "session/mailbox.h"
#include "session/plan.h"
#include "session/scene_file.h"

// The engines in it belong to the runner.
typedef struct {
    Status status;
    uint64_t steps;
    uint64_t timed_steps;  // Since the sim that is on show came on.
    StepTime time;         // Summed over those steps.
    double work;           // Likewise, as KsSim.work gives it.
    double switch_seconds; // How long the last change of device took, or 0.
    ViewState view_state;
    Engine *current; // The one on show.
    Engine *first;   // That of the sim that the run began with.
} Outcome;

typedef struct Runner Runner;

// Takes ownership of the engine, and starts the thread.
Runner *runner_start(Engine *engine, Plan plan);

// Any thread may send. The runner takes ownership of the message's command.
void runner_send(Runner *runner, Message message);

// Returns the next message for the window. NULL if there is none and `wait` is false.
Message *runner_receive(Runner *runner, bool wait);

// Ends the thread. The caller may then use the engines, until runner_free().
Outcome runner_join(Runner *runner);

void runner_free(Runner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runner, runner_free)

#endif
