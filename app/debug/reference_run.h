// The other side of a comparison: a second device or rung that takes each step from the same state.
#ifndef DEBUG_REFERENCE_RUN_H
#define DEBUG_REFERENCE_RUN_H

#include "core/engine.h"
#include "debug/diagnostic.h"

// Others may read the fields.
typedef struct {
    const DeviceInfo *device;
    const KsRung *chosen; // NULL: whichever the engine runs.
    const KsRung *rung;
    double tolerance;      // For the caller to set.
    BufferSet *buffer_set; // NULL until the first step.
    double *min_sizes;     // Of each of its buffers, in the last comparison. See Mismatch.
    Queue *queue;
    Snapshot *start; // Of the step under way, or NULL.
    bool is_level;   // It has taken the step that the engine took last.
    uint64_t steps_agreed;
    ShortString names[2]; // Of the engine's side and this one, as far as they differ: "cuda/tiles".
} ReferenceRun;

// `text` is "ID" or "ID/RUNG".
ReferenceRun *reference_new(DeviceRegistry *registry, const KsSim *sim, const char *text,
                            GError **error);
void reference_free(ReferenceRun *reference);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ReferenceRun, reference_free)

// Finds what is wrong with the text, without loading any driver.
bool reference_check_text(const KsSim *sim, const char *text, GError **error);

// The text for the most telling reference run that an engine could have.
char *reference_suggest(Engine *engine, GError **error);

// Gets ready to follow the engine as it is now set, or says why it cannot.
bool reference_prepare(ReferenceRun *reference, Engine *engine, GError **error);

// Round each step, as a EngineHooks is called. reference_prepare() comes first.
bool reference_begin(ReferenceRun *reference, Engine *engine, GError **error);
bool reference_work(ReferenceRun *reference, GError **error);
bool reference_compare(ReferenceRun *reference, Engine *engine, Diagnostic *diagnostic,
                       GError **error);

// The engine's state has changed by other means than a step.
void reference_invalidate(ReferenceRun *reference);

#endif
