// The inspector shows one buffer of a sim in place of the sim's picture.
//
// To the panel it is a small sim without kernels: its settings are parameters, its statistics are
// observables, and its histogram is a plot. So the same keys and clicks work on it as on a sim.
#ifndef DEBUG_INSPECTOR_H
#define DEBUG_INSPECTOR_H

#include "core/engine.h"
#include "core/heat_map.h"

// The arrow keys put this before a setting's name, so that it is not taken for the sim's setting.
#define INSPECTOR_PREFIX "inspect."

// The inspector's parameters. Users see these fields' names, except for `components`.
typedef struct {
    int buffer, component, range, scale, changes, groups;
    double low, high;
    int components; // The length of the inspected buffer's vectors, or 1.
} InspectorSettings;

enum { RANGE_AUTOMATIC, RANGE_FIXED };

// The grid of the last launch that wrote a buffer, or if none writes it, of the last that read it.
typedef struct {
    const KsBuffer *buffer;
    KsGrid grid;
    bool is_written;
} Coverage;

// Other modules may read the fields, and the inspector*.c files write them. All zeros is a valid,
// closed inspector.
typedef struct {
    bool is_open;
    const KsSim *subject; // The sim whose buffers are inspected.
    Scene *panel_scene;   // The scene that holds the InspectorSettings.
    // The memory of each KsSim that has described the settings. Reports point into it, so it is
    // kept until inspector_clear().
    GPtrArray *arena;

    const KsBuffer *copied; // The buffer whose earlier contents are in inspector_copy, or NULL.
    Coverage coverage;
    char *launch; // A description of the launch that was stepped last, or NULL.

    const KsBuffer *marked; // The buffer in which element `marked_index` is highlighted, or NULL.
    size_t marked_index;
    bool wants_jump; // The next picture moves the view to the marked or first bad element.

    // The results of the last picture.
    BufferStatistics statistics;
    bool counts_changes;
    uint64_t bars[INSPECTOR_BINS];
    Inspection inspection;
    char *news; // A notice for the user, for the caller to take and free. Or NULL.
} Inspector;

void inspector_clear(Inspector *inspector);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inspector, inspector_clear)

// Attaches the inspector to a sim. Call it before the functions below, and whenever the sim may
// have been replaced. Refuses a sim that has no buffers.
bool inspector_attach(Inspector *inspector, const KsSim *sim, GError **error);

InspectorSettings *inspector_settings(const Inspector *inspector);
const KsBuffer *inspector_buffer(const Inspector *inspector);

// Changes settings, from text of the form "[BUFFER] [NAME=VALUE...]". A refusal changes nothing.
bool inspector_assign(Inspector *inspector, const char *words, GError **error);

// Changes a setting as scene_adjust() does. With 0 presses, the setting gets its default.
bool inspector_adjust(Inspector *inspector, const char *name, double presses, GError **error);

// Opens the inspector on a buffer, and highlights one element unless `index` is SIZE_MAX.
void inspector_mark(Inspector *inspector, const KsBuffer *buffer, size_t index);

// The indices of the inspector's observables.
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
