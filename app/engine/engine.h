// One running sim. It has no thread or window of its own, and several can exist at once.
//
// A step is done in slices. Between any two, the sim can be drawn, moved to another device, or
// given new settings, which take effect from the next step. A call that is refused changes nothing.
//
// Starting and measuring can take as long as a step. What is left of them after a moment goes on in
// slices too, and until it is done the engine is `preparing`, which counts as being in mid-step.
#ifndef ENGINE_ENGINE_H
#define ENGINE_ENGINE_H

#include "device/catalog.h"
#include "engine/ladder.h"
#include "engine/run.h"
#include "engine/watcher.h"

typedef struct {
    DeviceTime device;
    double wall;   // Seconds spent on the step, waiting included, but not what came between slices.
    double decode; // Spent on its frame of video, beforehand and on other threads.
} StepTime;

void step_time_add(StepTime *sum, const StepTime *time);

// Others may read the fields. Only engine*.c writes them, but for those that say otherwise.
struct Engine {
    Catalog *catalog;
    Watcher *watcher;   // Or NULL.
    Scene *scene;       // As the user has set it.
    Scene *active;      // As the step under way began with it.
    const KsRung *rung; // The one that runs, which the device may have made fall back.
    Workspace *workspace;
    Queue *step_queue; // Empty between steps.
    Queue *side_queue; // For everything else. Empty between calls.
    uint64_t step;
    char *origin;                 // The checkpoint that the state has run on from. Or NULL.
    double *observables;          // A running mean is NaN until it has settled.
    double *raw_observables;      // As the sim gave them.
    Equilibration *equilibration; // NULL if the sim has no running mean that must settle.
    bool is_stochastic;           // Its steps have drawn random numbers.
    History history;
    StepTime step_time;   // Of the step under way, or else of the last one.
    DeviceTime last_time; // Of the last whole step.
    double pace;          // Recent wall time of a step. 0 until measured.
    StepTime start_time;  // From the input being loaded to being ready for the first step.
    bool loading;         // The first part of preparing, which `start` follows.
    bool starting;        // The second.
    bool preparing;
    bool finished;   // The sim has said so.
    bool unsettled;  // The user's settings wait for the end of the step.
    char *halt;      // Why the state is nonsense, until the next step or restart. Or NULL.
    unsigned halts;  // How often that has been set.
    bool failed;     // The device failed, and the state cannot be trusted.
    KsStroke stroke; // The last.

    Player *player; // NULL unless the sim plays a video.
    bool loops;
    double parts[TIME_PARTS]; // Of recent steps.
    unsigned steps_timed;

    char *warning;          // For whoever runs the engine to take and pass on. Or NULL.
    bool columns_are_fixed; // For it to set, while it writes an output row by row.
};

// Starts at step 0 of `scene`, or resumes from `saved` with the settings of `scene`. With no
// `device_id`, takes the fastest device that works.
Engine *engine_new(Catalog *catalog, const Scene *scene, const Snapshot *saved,
                   const char *device_id, GError **error);
Engine *engine_new_watched(Catalog *catalog, const Scene *scene, const Snapshot *saved,
                           const char *device_id, Watcher *watcher, GError **error);
void engine_free(Engine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Engine, engine_free)

// Carries on as the other engine, which it takes. The plots go on if they can.
void engine_become(Engine *engine, Engine *other);

// Each carries on as the other.
void engine_trade(Engine *engine, Engine *other);

// Goes to a state that it was in, on the present device. The speed and the looks stay as they are,
// and with `is_same_run`, the plots keep their past up to there.
bool engine_restore(Engine *engine, const Snapshot *state, bool is_same_run, GError **error);

// After the kernels have changed.
void engine_forget_pace(Engine *engine);

const KsRung *engine_rung_on(const Engine *engine, const DeviceInfo *device, const Scene *scene);
const DeviceInfo *engine_device(const Engine *engine);
bool engine_is_mid_step(const Engine *engine);

// Does one slice of a step, or of the preparation for one, or waits a moment for a frame of video.
bool engine_advance(Engine *engine, GError **error);

// Queues the next step, or the one under way once more, for any workspace of the sim's.
bool engine_queue_step(Engine *engine, Workspace *workspace, const KsRung *rung, Queue *queue,
                       GError **error);

// Advances until one more step is done.
bool engine_step(Engine *engine, GError **error);

// Completes the step or the preparation under way, if there is one.
bool engine_reach_step_end(Engine *engine, GError **error);

// Takes new settings. It starts again from step 0 if they call for that, or if `restart`.
bool engine_change(Engine *engine, const Scene *scene, bool restart, GError **error);

// Carries on, bit for bit, on another device. After a device has failed, it starts again there.
bool engine_move(Engine *engine, const DeviceInfo *to, GError **error);

// Applies the sim's tool, and then measures once for all the strokes.
bool engine_drag(Engine *engine, const KsStroke *strokes, size_t count, GError **error);

// Starts the running means again. They then drop the approach to equilibrium by themselves.
void engine_clear_averages(Engine *engine);

// Whether `observables` leaves out a running mean that has not settled.
bool engine_is_equilibrating(const Engine *engine);

// A video that loops starts again after its last frame, and a camera then drops frames to keep up.
void engine_set_looping(Engine *engine, bool loops);

// The sim has finished, or there is no frame for another step.
bool engine_has_ended(const Engine *engine);

// The state between steps. A step under way is completed first.
Snapshot *engine_snapshot(Engine *engine, GError **error);
Snapshot *engine_snapshot_as_it_stands(const Engine *engine, GError **error);

// Fills the frame's picture, for the frame's viewport. The second calls `draw` and not the sim's.
bool engine_draw(Engine *engine, Frame *frame, GError **error);
bool engine_draw_with(Engine *engine, Frame *frame, void (*draw)(KsRun *, void *), void *data,
                      GError **error);
Report *engine_report(Engine *engine);

// The rate, in the sim's unit, if the last step had taken a second.
double engine_work(Engine *engine);

// The sim's output for a file name's extension.
const KsOutput *output_find(const KsSim *sim, const char *path, GError **error);
bool engine_write_output(Engine *engine, const char *path, GError **error);

// A line of an output that is written row by row, without its line end.
char *engine_output_row(Engine *engine, const KsOutput *output, bool is_header, GError **error);

// For engine*.c: a run for a callback that is not a step.
KsRun engine_side_run(Engine *engine);

// From engine_step.c. The second queues what brings inputs and observables up to date with a state
// or settings that no step has made. `start`, unless NULL, makes that state first.
KsRun engine_deferred_run(Engine *engine);
bool engine_prepare(Engine *engine, void (*start)(KsRun *), GError **error);
bool engine_prepare_for_a_moment(Engine *engine, GError **error);
bool engine_settle_soon(Engine *engine, GError **error); // Makes the user's settings active.

// And from engine_video.c. All but engine_next_frame() may be called for any sim.
bool engine_give_video(const Engine *engine, Scene *scene, GError **error); // If it has none.
bool engine_cue(Engine *engine, const Scene *scene, const Snapshot *saved, GError **error);
bool engine_next_frame(Engine *engine, GError **error); // As player_advance().
void engine_queue_frame(const Engine *engine, Queue *queue);
void engine_note_parts(Engine *engine);

#endif
