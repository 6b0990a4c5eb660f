// An engine is one running sim. It has no thread or window of its own, and several can exist at
// once.
//
// A step is done in slices. Between any two, the sim can be drawn, moved to another device, or
// given new settings, which take effect from the next step. A call that is refused changes nothing.
//
// Starting a sim, and measuring it after a change, can take as long as a step. What is left of that
// work after a moment goes on in slices too. The engine is then "preparing", which counts as being
// in the middle of a step.
#ifndef CORE_ENGINE_H
#define CORE_ENGINE_H

#include "core/engine_context.h"
#include "core/kernel_ladder.h"
#include "core/run.h"
#include "core/snapshot.h"

// Starts at step 0 of `scene`. Or if `saved` is not NULL, resumes from it with the settings of
// `scene`. If `device_id` is NULL, it takes the fastest device that works.
Engine *engine_new(EngineContext context, const Scene *scene, const Snapshot *saved,
                   const char *device_id, GError **error);
void engine_free(Engine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Engine, engine_free)

// Stepping.

// Does one slice of a step or of the preparation for one, or waits a moment for a frame of video.
bool engine_advance(Engine *engine, GError **error);

typedef struct {
    uint64_t steps; // The most steps to take.
    double seconds; // About how long the call may take, if steps are quick.
    // Called at the end of each step. It may use the observables and the timer, but not the device.
    void (*on_step)(void *listener);
    void *listener;
} StepRequest;

// As engine_advance(), but if the sim and the debugging tools allow, it first takes many steps in
// batches. It stops at the step in which the sim halts or finishes.
bool engine_run(Engine *engine, StepRequest request, GError **error);

// Advances until one more step is done.
bool engine_step(Engine *engine, GError **error);

// Completes the step or the preparation that is under way, if there is one.
bool engine_reach_step_end(Engine *engine, GError **error);

// Changing the run.

// Takes new settings. The sim starts again from step 0 if they call for that, or if `restart`.
bool engine_change(Engine *engine, const Scene *scene, bool restart, GError **error);

// Continues on another device, from the same state bit for bit. If the old device has failed, the
// sim starts again.
bool engine_move(Engine *engine, const DeviceInfo *to, GError **error);

// Goes back to an earlier state, on the present device. The speed and the cosmetic parameters stay
// as they are. With `is_same_run`, the plots keep their history up to that state.
bool engine_restore(Engine *engine, const Snapshot *state, bool is_same_run, GError **error);

// For a sim with independent steps: goes to the state after that one, or the nearest that there is.
bool engine_go_to(Engine *engine, int64_t step, GError **error);

// Applies strokes of the mouse through the sim's `drag`, and then measures once for all of them.
bool engine_drag(Engine *engine, const KsStroke *strokes, size_t count, GError **error);

// Resets the running means. They then leave out the approach to equilibrium by themselves.
void engine_clear_averages(Engine *engine);

// Resets the average time of a step, after the kernels have changed.
void engine_restart_timing(Engine *engine);

// Sets whether a video starts again after its last frame. With looping on, a camera also drops
// frames to keep up.
void engine_set_looping(Engine *engine, bool loops);

// From now on, refuses changes to the columns of an output, as one is being written row by row.
void engine_fix_columns(Engine *engine);

// For an engine that replaces `old` after an edit: takes over its looping, and its plots and
// observables if the two are at the same step and have as many observables.
void engine_inherit(Engine *engine, const Engine *old);

// Returns the warnings since the last call, one to a line, for the caller to free. Or NULL.
char *engine_take_warnings(Engine *engine);

// Snapshots.

// Completes the step under way, and returns the state after it.
Snapshot *engine_snapshot(Engine *engine, GError **error);

// Returns the state buffers as they are now, even in the middle of a step.
Snapshot *engine_snapshot_now(const Engine *engine, GError **error);

// Calling the sim, for pictures, outputs and the debugging tools.

// Returns a KsRun for a callback that is not part of a step. Its work goes to the side queue, which
// run_complete() carries out.
KsRun engine_side_run(Engine *engine);

// Queues the next step, or the one under way once more, for other buffers of the same sim.
bool engine_queue_step(Engine *engine, BufferSet *buffer_set, const KsRung *rung, Queue *queue,
                       GError **error);

// Returns the number, from 1, of the step that the debugging tools look at. It is the one under
// way, or between steps the next. For a sim with independent steps, it is the one just taken
// instead.
uint64_t engine_inspected_step(const Engine *engine);

// Queues that step, for the engine's own buffers.
bool engine_queue_inspected_step(Engine *engine, Queue *queue, GError **error);

// Returns the rate, in the sim's unit, that a step would have if it took one second.
double engine_work(Engine *engine);

// The state of the run. A pointer is valid until the next call that steps or changes the engine.

const EngineContext *engine_context(const Engine *engine);
const KsSim *engine_sim(const Engine *engine);
const Scene *engine_scene(const Engine *engine);        // As the user has set it.
const Scene *engine_active_scene(const Engine *engine); // As the step under way began with it.

// The settings to draw with. A change of view need not wait for the end of a slow step, unless the
// user's settings need buffers that are not there yet.
const Scene *engine_drawn_scene(const Engine *engine);

const DeviceInfo *engine_device(const Engine *engine);
const KsRung *engine_rung(const Engine *engine); // The running rung, which may be a fallback.
BufferSet *engine_buffer_set(const Engine *engine);
const Queue *engine_step_queue(const Engine *engine); // What is left of the step under way.
Player *engine_player(const Engine *engine);          // NULL unless the sim plays a video.
const Observables *engine_observables(const Engine *engine);
const StepTimer *engine_timer(const Engine *engine);
uint64_t engine_steps(const Engine *engine);     // The number of steps done.
double engine_progress(const Engine *engine);    // How much of the step is done, from 0 to 1.
const char *engine_origin(const Engine *engine); // The checkpoint that it resumed from, or NULL.

// Returns the message of the sim's ks_halt(), until the next step or restart. Otherwise NULL.
const char *engine_halt(const Engine *engine);
unsigned engine_halt_count(const Engine *engine); // How many times the sim has halted.

bool engine_is_mid_step(const Engine *engine);
bool engine_is_preparing(const Engine *engine);
bool engine_is_starting(const Engine *engine);          // It is preparing for its first step.
bool engine_has_pending_settings(const Engine *engine); // New settings await the step's end.
bool engine_has_failed(const Engine *engine);           // The device failed, and the state is lost.
bool engine_has_finished(const Engine *engine);         // The sim has called ks_finish().
bool engine_has_ended(const Engine *engine); // It has finished, or its video has no more frames.
bool engine_is_stochastic(const Engine *engine); // Its steps have drawn random numbers.
bool engine_observes_time(const Engine *engine); // An observable is a measured time or rate.
// Whether the last picture used ks_step_fraction(). The window then shows every step, and otherwise
// only multiples of the sim's `steps_per_picture`.
void engine_set_animated(Engine *engine, bool is_animated);
bool engine_is_animated(const Engine *engine);
unsigned engine_steps_per_picture(const Engine *engine);

bool engine_is_looping(const Engine *engine);
bool engine_has_fixed_columns(const Engine *engine);

#endif
