// A reference run is the other side of a comparison: a second device or rung that takes each step
// from the engine's state, so that the two results can be compared.
#ifndef DEBUG_REFERENCE_RUN_H
#define DEBUG_REFERENCE_RUN_H

#include "core/engine.h"
#include "debug/diagnostic.h"

// Other modules may read the fields, and may set `tolerance`.
typedef struct {
    const DeviceInfo *device;
    // The rung that the user named, or NULL to follow the engine's. It is kept by name, as an edit
    // gives a sketch new rungs.
    char *rung_name;
    const KsRung *rung; // The rung that runs. NULL until reference_prepare().
    double tolerance;
    BufferSet *buffer_set; // NULL until reference_prepare().
    double *min_sizes;     // Each buffer's Mismatch.min_size in the last comparison.
    Queue *queue;
    Snapshot *start;       // The state before the step under way, or NULL.
    bool is_in_sync;       // The buffers hold the result of the step that the engine took last.
    uint64_t steps_agreed; // The steps since the last mismatch.
    // Names for the engine's side and for this one, with the rungs if those differ: "cuda/tiles".
    ShortString names[2];
} ReferenceRun;

// Returns a reference run for `text`, which is a device's "ID" or "ID/RUNG". Refuses a rung that
// the device cannot run.
ReferenceRun *reference_new(DeviceRegistry *registry, const KsSim *sim, const char *text,
                            GError **error);
void reference_free(ReferenceRun *reference);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ReferenceRun, reference_free)

// Refuses a malformed ID or an unknown rung in `text`, without loading any driver.
bool reference_check_text(const KsSim *sim, const char *text, GError **error);

// Returns the text for the most useful reference run, for the caller to free: another device if
// there is one, and otherwise another rung. Returns NULL and a refusal if there is neither.
char *reference_suggest(Engine *engine, GError **error);

// Builds the kernels and allocates the buffers for the engine's current settings. Refuses settings
// that the reference run cannot follow.
bool reference_prepare(ReferenceRun *reference, Engine *engine, GError **error);

// Copies the engine's state, and queues the same step on it. Call it before each step, and after
// reference_prepare().
bool reference_begin(ReferenceRun *reference, Engine *engine, GError **error);

// Does one slice of the queued step.
bool reference_advance(ReferenceRun *reference, GError **error);

// Finishes the queued step, and compares the state and results with the engine's. A mismatch sets
// the diagnostic. Returns false only if the comparison could not be made.
bool reference_compare(ReferenceRun *reference, Engine *engine, Diagnostic *diagnostic,
                       GError **error);

// Discards the step under way. Call it when the engine's state has changed other than by a step.
void reference_invalidate(ReferenceRun *reference);

#endif
