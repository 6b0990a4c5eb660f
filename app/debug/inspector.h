// Shows one buffer of a sim in place of the sim's picture.
//
// To the panel it is a small sim without kernels: its settings are parameters, its figures are
// observables, and its histogram is a plot. So the usual keys and clicks work on it.
#ifndef DEBUG_INSPECTOR_H
#define DEBUG_INSPECTOR_H

#include "core/engine.h"
#include "core/heat_map.h"

// What the arrow keys put before a setting's name, so that it is not taken for the sim's.
#define INSPECTOR_PREFIX "inspect."

typedef struct {
    int buffer, component, range, scale, changes, groups;
    double low, high;
    int components; // Of that buffer.
} InspectorSettings;

enum { RANGE_AUTOMATIC, RANGE_FIXED };

// The last launch to write a buffer, or if none does, to read it.
typedef struct {
    const KsBuffer *buffer;
    KsGrid grid;
    bool is_written;
} Coverage;

// Others may read the fields, and inspector*.c write them.
typedef struct {
    bool is_open;
    const KsSim *subject;
    Scene *panel_scene;
    GPtrArray *arena; // Reports refer to what describes the knobs, so it is kept to the end.

    const KsBuffer *copied; // Whose contents from before the last job are in the annex, or NULL.
    Coverage coverage;
    char *launch; // The one that was stepped last, in words. Or NULL.

    const KsBuffer *marked; // With the next, an element to draw a ring round. Or NULL.
    size_t marked_index;
    bool wants_jump;

    // As last drawn.
    BufferStatistics statistics;
    bool counts_changes;
    uint64_t bars[BARS];
    Inspection inspection;
    char *news; // For whoever runs it to take and pass on. Or NULL.
} Inspector;

void inspector_clear(Inspector *inspector);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inspector, inspector_clear)

// Call it before the rest, and whenever the sim may have been replaced. False if it has no buffers.
bool inspector_follow(Inspector *inspector, const KsSim *sim, GError **error);

InspectorSettings *inspector_settings(const Inspector *inspector);
const KsBuffer *inspector_buffer(const Inspector *inspector);

// Takes "[BUFFER] [NAME=VALUE...]".
bool inspector_assign(Inspector *inspector, const char *words, GError **error);

// With no presses, the setting gets its default.
bool inspector_adjust(Inspector *inspector, const char *name, double presses, GError **error);

// Opens on a buffer, with a ring round an element of it unless the index is SIZE_MAX.
void inspector_mark(Inspector *inspector, const KsBuffer *buffer, size_t index);

enum {
    FIGURE_MIN,
    FIGURE_MEAN,
    FIGURE_MAX,
    FIGURE_NANS,
    FIGURE_INFINITIES,
    FIGURE_CHANGED,
    FIGURES
};

#endif
