// A step record holds a step's jobs, and copies of the buffers that they start from. The step can
// then be taken again, as often as is needed, while the run goes on.
#ifndef DEBUG_STEP_RECORD_H
#define DEBUG_STEP_RECORD_H

#include "core/engine.h"
#include "debug/operands.h"

// It is reference-counted, and does not change.
typedef struct {
    const KsSim *sim;
    const KsRung *rung;
    uint64_t step;        // Its number, from 1. It is 0 for the start of the sim.
    bool is_whole;        // It has the step's jobs from the first one on.
    unsigned main_launch; // The index among its launches of the rung's own with the most work.
    KsShape *shapes;
    GPtrArray *contents; // As in a Snapshot.
    Queue *jobs;
    GArray *auxiliary; // An AuxiliaryCopy of each such buffer that the jobs use.
} StepRecord;

// Records what is left of the step under way, or between steps that of engine_inspected_step(). The
// engine must not be in the middle of a launch.
StepRecord *step_record_new(Engine *engine, GError **error);

// Records one launch of the engine's, from the operands that were read before it.
StepRecord *step_record_of_launch(const Engine *engine, const Operands *operands);

StepRecord *step_record_ref(StepRecord *record);
void step_record_unref(StepRecord *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StepRecord, step_record_unref)

// Returns how many launches there are, or 0 if that depends on their results.
unsigned step_record_launch_count(const StepRecord *record);

#endif
