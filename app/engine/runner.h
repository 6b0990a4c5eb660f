// Runs an engine on a thread of its own, so that the window answers however slow a step is.
// The two threads share nothing but messages.
#ifndef ENGINE_RUNNER_H
#define ENGINE_RUNNER_H

#include "engine/actions.h"
#include "engine/log.h"
#include "guest/reloader.h"
#include "show/tour.h"

#define NO_STEP_LIMIT UINT64_MAX

typedef struct {
    uint64_t step;
    Command *command;
    const char *text; // As --at gave it, or NULL.
} Scheduled;

typedef struct {
    uint64_t steps; // How many to take, or NO_STEP_LIMIT.
    bool headless;
    bool paused;
    bool ends_on_whole_step; // Quitting waits for the step under way, as its state is wanted.
    const GArray *schedule;  // Of Scheduled, in the order of their steps.
    LogFiles files;
    void (*wake)(void); // Called, from the engine's thread, after each message. Or NULL.

    double rewind_bytes;   // For earlier states.
    bool must_compare;     // The exit status rests on a comparison.
    Tour *tour;            // Or NULL.
    bool hides_panel;      // Whatever the tour says.
    bool is_at_first_stop; // The engine has begun with that one's scene.

    const Guest *guest;
    Debugger *debugger; // The engine's watcher. The next three may be NULL.
    Reloader *reloader;
    Guard *guard;        // To keep states with.
    const char *problem; // To show over the picture at first.
} Plan;

typedef enum {
    MESSAGE_FRAME,    // Either way. A frame that is sent comes back filled.
    MESSAGE_COMMAND,  // Either way. From the runner, a view command: it waits for MESSAGE_RESUME.
    MESSAGE_NOTICE,   // From the runner. Without a text, it only says that there is news.
    MESSAGE_WARNING,  // From the runner.
    MESSAGE_LOG,      // From the runner, for standard error alone. The next frame may have news.
    MESSAGE_NEW_STOP, // From the runner. What was said of the last one no longer holds.
    MESSAGE_FINISHED, // From the runner. It takes no more steps, but still fills frames.
    MESSAGE_RESUME,
    MESSAGE_STOP,
} MessageKind;

typedef struct {
    MessageKind kind;
    Frame *frame; // Lent. The window owns it.
    Command *command;
    char *text;
    Seat seat; // With all that the window sends.
} Message;

void message_free(Message *message);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Message, message_free)

typedef struct {
    Status status;
    uint64_t steps;
    uint64_t timed_steps; // Since the sim that is on show came on.
    StepTime time;        // Summed over those.
    double work;          // Likewise, as KsSim.work gives it.
    double switch_seconds;
    Framing framing;
    Engine *first; // That of the sim that the run began with. It lasts as long as the runner.
} Outcome;

typedef struct Runner Runner;

// The engine is the runner's until runner_join().
Runner *runner_start(Engine *engine, Plan plan);

// Any thread may send. The runner takes the message's command.
void runner_send(Runner *runner, Message message);

// NULL if there is none and `wait` is false.
Message *runner_receive(Runner *runner, bool wait);

Outcome runner_join(Runner *runner);
void runner_free(Runner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runner, runner_free)

#endif
