// A scene is a sim with its settings: all that a person chooses, and nothing that is computed.
// settings.h reads and writes those as text.
#ifndef CORE_SCENE_H
#define CORE_SCENE_H

#include <math.h>

#include "base/text.h"
#include "core/input_kind.h"
#include "device/device.h"

#define FULL_SPEED INFINITY
#define MIN_SPEED (1.0 / 256)
#define MAX_SPEED 4096.0

typedef struct {
    const KsSim *sim;
    void *params;       // The sim's own struct.
    const KsRung *rung; // The `kernel` setting. NULL stands for the best one for the device.
    uint64_t seed;
    uint64_t first_seed; // The seed that the sim started with, and generated its input from.
    double speed; // Steps per frame, or for a video a multiple of its own speed; or FULL_SPEED.

    const InputKind *input_kind;
    InputFile *input;      // Or NULL.
    InputFile *sample;     // The sim's built-in image or dataset, or NULL.
    InputFile *param_file; // The last file that the parameter with `read_file` named, or NULL.
    GPtrArray *loads; // What --load gave: a GBytes or NULL for each buffer. NULL without --load.

    // What automatic parameters are computed from. See defaults.h.
    unsigned device_capabilities;
    double nominal_gflops;
    bool is_watched; // The run has a window or a recording. The engine sets this.
    bool is_opening; // The user has set nothing, so the engine may use the sim's Opening.

    uint64_t automatic; // A bit for each parameter that scene_resolve_defaults() is to choose.
    // A bit for each parameter that was automatic, and is held until scene_unpin().
    uint64_t pinned;
    bool has_resolved_defaults; // The automatic values are up to date. Computing them can be slow.
} Scene;

// Returns a scene in which every setting has its default.
Scene *scene_new(const KsSim *sim);

// Returns a copy with parameters of its own. It shares the input files by reference.
Scene *scene_copy(const Scene *scene);
void scene_free(Scene *scene);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scene, scene_free)

// Frees `*scene`, unless it is NULL, and puts a copy of `with` there.
void scene_replace(Scene **scene, const Scene *with);

// Whether the sim is the empty placeholder for a sketch that has not built yet.
static inline bool sim_is_blank(const KsSim *sim) {
    return sim->buffers_count == 0;
}

// Returns a parameter's value as a number, which for a choice is its index. A box has scene_box().
double scene_get(const Scene *scene, const KsParam *param);

// Sets a parameter without checking the value, and marks it as the user's own choice. A box is
// cleared, whatever the value.
void scene_put(Scene *scene, const KsParam *param, double value);

// Returns a pointer to a box parameter's value within the scene.
KsBox *scene_box(const Scene *scene, const KsParam *param);
KsHeading *scene_heading(const Scene *scene, const KsParam *param);

// Gives the parameter its default, which may be automatic.
void scene_reset_param(Scene *scene, const KsParam *param);

// Returns the parameter with the flag `picks_page`, or NULL.
const KsParam *scene_page_param(const Scene *scene);

// Reads the input again if the parameters ask for another page of it, or another column of classes.
// Refuses a dataset that makes no sense with the column that they ask for.
bool scene_update_input(Scene *scene, GError **error);

// Choices. The last one of a parameter may need something, such as doubles or an INPUT.

Names param_choices(const KsParam *param);

// Returns the KS_NEEDS_ flags of the last choice that the device or the input does not meet.
unsigned scene_unmet_needs(const Scene *scene, const KsParam *param);

// Returns how many of the parameter's choices the device and the input allow.
size_t scene_choices_supported(const Scene *scene, const KsParam *param);

// Refuses a value that is a choice with unmet needs. `device_id` is for the message.
bool scene_check_choice(const Scene *scene, const KsParam *param, double value,
                        const char *device_id, GError **error);

// Refuses a scene with a choice that `device` cannot do.
bool scene_check_supported(const Scene *scene, const DeviceInfo *device, GError **error);

// Automatic and pinned parameters.

// Returns the parameter's bit in `automatic` and `pinned`, or 0 if it cannot be automatic.
uint64_t scene_automatic_bit(const Scene *scene, const KsParam *param);

// Pins the scene's automatic parameters at the values that they have in `from`.
void scene_inherit(Scene *scene, const Scene *from);

// Makes pinned parameters automatic again, as what they depend on has changed. Those that would
// restart the sim stay pinned, unless it `restarts` anyway.
void scene_unpin(Scene *scene, bool restarts);

// Differences between two scenes of one sim.

// Returns the first parameter that differs and restarts the sim, or NULL.
const KsParam *scene_needs_restart(const Scene *from, const Scene *to);

// Whether a parameter with the flag `picks_input` differs.
bool scene_picks_another_input(const Scene *from, const Scene *to);

// Whether a parameter with the flag `rescales` differs.
bool scene_rescales(const Scene *from, const Scene *to);

// Refuses a change to a parameter that decides the columns of an output.
bool scene_check_same_columns(const Scene *from, const Scene *to, GError **error);

// Whether a step could give different results in the two scenes.
bool scene_steps_differ(const Scene *from, const Scene *to);

#endif
