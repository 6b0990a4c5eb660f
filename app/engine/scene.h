// A sim with its settings: all that a person chooses, and none of what is computed.
#ifndef ENGINE_SCENE_H
#define ENGINE_SCENE_H

#include <math.h>

#include "base/text.h"
#include "device/device.h"
#include "engine/input_file.h"

#define FULL_SPEED INFINITY
#define SLOWEST_SPEED (1.0 / 64)
#define FASTEST_SPEED 4096.0

typedef struct {
    const KsSim *sim;
    void *params;       // The sim's own struct.
    const KsRung *rung; // The `kernel` parameter. NULL: the best for the device.
    uint64_t seed;
    uint64_t first_seed;   // The one that the sim started with, and made its input by.
    double speed;          // Steps a frame, or a video's pace against its own; or FULL_SPEED.
    InputFile *input;      // Or NULL.
    InputFile *sample;     // The sim's still or examples, or NULL.
    InputFile *param_file; // The last that the parameter with `read_file` named, or NULL.
    GPtrArray *loads;      // GBytes or NULL for each buffer, to start with. Or NULL.

    // What scene_suit() last saw of a device, and a bit for each parameter that it is to choose.
    unsigned device_offers;
    double nominal_gflops;
    bool is_watched; // The engine sets this.
    uint64_t automatic;
    uint64_t pinned; // Parameters that were automatic, and keep their value until scene_unpin().
    bool is_suited;  // Nothing that those follow has changed since. Sizing up an input is slow.
} Scene;

const KsSim *sim_find(const char *name, GError **error);
bool sim_is_built_in(const KsSim *sim);

Scene *scene_new(const KsSim *sim);
Scene *scene_copy(const Scene *scene);
void scene_free(Scene *scene);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scene, scene_free)

// Puts a copy in place of a scene, or of NULL.
void scene_replace(Scene **scene, const Scene *with);

// Works out the automatic parameters for a device. Refuses a choice that the device does not offer,
// whether the user made it or the data calls for it.
bool scene_suit(Scene *scene, const DeviceInfo *device, GError **error);

// Refuses a choice, as it stands now, that the device does not offer.
bool scene_check_offered(const Scene *scene, const DeviceInfo *device, GError **error);

// Pins the automatic parameters at the values that they have in `from`.
void scene_inherit(Scene *scene, const Scene *from);

// Makes pinned parameters automatic again, as what they follow has changed. Those that would
// restart the sim stay pinned, unless it `restarts` anyway.
void scene_unpin(Scene *scene, bool restarts);

// Replaces the input, and resets the parameters that pointed into the old one. Takes a reference.
void scene_use_input(Scene *scene, InputFile *input);

void scene_forget_places(Scene *scene); // Only the latter.

// Takes the settings under which the sim uses its input, if it needs any.
bool scene_heed_input(Scene *scene, GError **error);

// Whether an output at `path` would bring the table that the sim starts from up to date.
bool scene_input_is_updated_by(const Scene *scene, const char *path);

// Reads a file, and uses and heeds it.
bool scene_open_input(Scene *scene, const char *path, GError **error);

// A choice is given by its index. What is put is not checked. A box has no number, and is reached
// directly.
KsBox *scene_box(const Scene *scene, const KsParam *param);
double scene_get(const Scene *scene, const KsParam *param);
void scene_put(Scene *scene, const KsParam *param, double value);

// How many of a parameter's choices the device and the input allow.
size_t scene_choices_offered(const Scene *scene, const KsParam *param);

// A setting is one of the sim's parameters, or `kernel` or `speed`, which every sim with kernels
// has. They are numbered in that order.
size_t setting_count(const KsSim *sim);
const char *setting_name(const KsSim *sim, size_t setting);
const char *setting_help(const KsSim *sim, size_t setting);
char *setting_range(const KsSim *sim, size_t setting); // "0 to 100", or the choices.
int setting_find(const KsSim *sim, const char *name, GError **error);

// The first reads back exactly. The second has only the digits that are worth showing.
Word setting_text(const Scene *scene, size_t setting);
Word setting_shown(const Scene *scene, size_t setting);

// The file that a setting stands for, or NULL.
const InputFile *setting_file(const Scene *scene, size_t setting);

bool setting_applies(const Scene *scene, size_t setting);

// A sketch that has not built yet.
static inline bool sim_is_blank(const KsSim *sim) {
    return sim->buffers_count == 0;
}

bool scene_set(Scene *scene, const char *name, const char *value, GError **error);

// Takes "NAME=VALUE NAME=VALUE". After a refusal, the ones before it have been applied.
bool scene_assign(Scene *scene, const char *assignments, GError **error);

// The same, as a file in `folder` means them: paths start from there, and a pipe is refused.
bool scene_assign_from(Scene *scene, const char *assignments, const char *folder, GError **error);

// A parameter that reads files takes any value but a choice as a path.
bool setting_names_a_file(const KsSim *sim, const char *name, const char *value);
bool setting_check_no_path(const KsSim *sim, const char *name, const char *value, GError **error);

// All that could be a value in them, and so a file's name.
GStrv assignments_values(const char *assignments);

// Moves a setting by so many presses of an arrow key. `running` is the rung to count on from.
void scene_adjust(Scene *scene, size_t setting, double presses, const KsRung *running);
void scene_reset(Scene *scene, size_t setting);

// By name, or by number from 1.
const KsPreset *preset_find(const KsSim *sim, const char *name, GError **error);

// Keeps the rung, the seed, the input, and what points into a video.
bool scene_use_preset(Scene *scene, const char *name, GError **error);

// The first parameter that differs and restarts the sim, or NULL.
const KsParam *scene_needs_restart(const Scene *from, const Scene *to);

// Whether a parameter with that flag differs.
bool scene_picks_another_input(const Scene *from, const Scene *to);
bool scene_rescales(const Scene *from, const Scene *to);

// Refuses a change to a parameter that shapes an output.
bool scene_check_same_columns(const Scene *from, const Scene *to, GError **error);

// Whether steps taken with the one could differ from steps taken with the other.
bool scene_steps_differ(const Scene *from, const Scene *to);

// The scene as an INI file, with its format version and the step that it belongs to.
char *scene_to_text(const Scene *scene, uint64_t step);
// An input or a parameter's file has its names and shape but no values, and is not open.
// `own` is the sketch or plug-in that the text belongs to, or NULL. The parameters that the text
// lists as automatic are pinned.
Scene *scene_from_text(const char *text, const KsSim *own, uint64_t *step, GError **error);

#endif
