// A step batch is several steps of a sim, which go to the device as one batch.
//
// Clearing the results and reading them back would take longer than a small step's kernels. So each
// step's kernels get a slot of their own in place of the result buffers, and the batch clears and
// reads all of its slots at once. The slots of the batches in flight form a ring.
#ifndef CORE_STEP_BATCH_H
#define CORE_STEP_BATCH_H

#include "core/job_queue.h"

typedef struct StepBatch StepBatch;

// Returns NULL if the results are too large for a batch, or there is no memory for them.
// `buffer_set` must outlive the batch.
StepBatch *step_batch_new(BufferSet *buffer_set);
void step_batch_free(StepBatch *batch);

// Empties a batch that is not in flight.
void step_batch_begin(StepBatch *batch);

// Whether another step like the last would fit.
bool step_batch_has_room(const StepBatch *batch);

// Returns the queue for the next step's jobs, without the clearing and reading of its results.
Queue *step_batch_queue(StepBatch *batch);

// Adds the step that has just been queued. Returns false if it cannot run in a batch, and then no
// other may be added.
bool step_batch_add(StepBatch *batch);
size_t step_batch_count(const StepBatch *batch);

// The batch must have a step. Wait for batches in the order in which they were submitted.
bool step_batch_submit(StepBatch *batch, GError **error);
bool step_batch_wait(StepBatch *batch, GError **error);

// The rest are for a batch that is done. This one returns the device's time for all of it.
double step_batch_seconds(const StepBatch *batch);

// Returns the mean time of the batch's steps, except that launches with a timer are timed in each.
DeviceTime step_batch_time(const StepBatch *batch, size_t step);

// Copies one step's results to the host's copies of the result buffers.
void step_batch_deliver(const StepBatch *batch, size_t step);

#endif
