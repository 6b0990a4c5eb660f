// A pipeline keeps the device busy with a sim whose steps do not depend on what the host reads.
// While the device runs one batch of steps, the host goes through the results of the last, step by
// step, and queues the next.
//
// Each call ends with the device idle, and at the step that the host has reached. So the rest of
// the program never sees a step in flight.
#ifndef CORE_PIPELINE_H
#define CORE_PIPELINE_H

#include "core/job_queue.h"

// What became of a step whose results the host has been through.
typedef enum {
    STEP_FAILED,
    STEP_GOES_ON,
    STEP_DROPS_REST, // Those in flight do not count, and have changed nothing.
    STEP_HALTED,     // Those in flight must be undone.
} StepOutcome;

// The engine's part, which gets `engine` as its first argument.
typedef struct {
    Engine *engine;
    // Queues the step that follows `steps_done` others, and leaves its results alone.
    bool (*queue_step)(Engine *, uint64_t steps_done, Queue *, GError **);
    // Returns how many steps past the last counted one the sim allows to be queued.
    uint32_t (*steps_ahead)(const Engine *);
    // Counts the next step, whose results are now on the host.
    StepOutcome (*end_step)(Engine *, const StepTime *, GError **);
} PipelineSteps;

typedef struct Pipeline Pipeline;

// Returns NULL if these buffers or their device do not allow batches. For a sim that `may_halt`, it
// keeps a second copy of the state on the device. `buffer_set` must outlive the pipeline.
Pipeline *pipeline_new(BufferSet *buffer_set, bool may_halt, PipelineSteps steps);
void pipeline_free(Pipeline *pipeline);

typedef struct {
    uint64_t first, end; // The steps that are done so far, and the most that may be.
    double seconds;      // About how long the call may take.
    double step_seconds; // About how long a step takes.
} PipelineRun;

// Takes steps until one of the limits is reached, the sim drops the rest or halts, or a step cannot
// run in a batch. The device's result buffers are brought up to date only if the sim stops it, and
// `dropped` then gets the time of the steps in flight.
bool pipeline_run(Pipeline *pipeline, PipelineRun run, StepTime *dropped, GError **error);

#endif
