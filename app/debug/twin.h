// The other side of a comparison: a second device or rung that takes each step from the same state.
#ifndef DEBUG_TWIN_H
#define DEBUG_TWIN_H

#include "core/engine.h"
#include "debug/finding.h"

// Others may read the fields.
typedef struct {
    const DeviceInfo *device;
    const KsRung *chosen; // NULL: whichever the engine runs.
    const KsRung *rung;
    double tolerance;     // For the caller to set.
    Workspace *workspace; // NULL until the first step.
    double *least_sizes;  // Of each of its buffers, in the last comparison. See Mismatch.
    Queue *queue;
    Snapshot *start; // Of the step under way, or NULL.
    bool is_level;   // It has taken the step that the engine took last.
    uint64_t steps_agreed;
    Word names[2]; // Of the engine's side and this one, as far as they differ: "cuda/tiles".
} Twin;

// `text` is "ID" or "ID/RUNG".
Twin *twin_new(Catalog *catalog, const KsSim *sim, const char *text, GError **error);
void twin_free(Twin *twin);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Twin, twin_free)

// Finds what is wrong with the text, without loading any driver.
bool twin_check_text(const KsSim *sim, const char *text, GError **error);

// The text for the most telling twin that an engine could have.
char *twin_suggest(Engine *engine, GError **error);

// Gets ready to follow the engine as it is now set, or says why it cannot.
bool twin_suit(Twin *twin, Engine *engine, GError **error);

// Round each step, as a Watcher is called. twin_suit() comes first.
bool twin_begin(Twin *twin, Engine *engine, GError **error);
bool twin_work(Twin *twin, GError **error);
bool twin_judge(Twin *twin, Engine *engine, Finding *finding, GError **error);

// The engine's state has changed by other means than a step.
void twin_lose_track(Twin *twin);

#endif
