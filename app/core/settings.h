// A scene's settings as people read and type them.
//
// A setting is one of the sim's parameters, or `kernel` or `speed`, which every sim with kernels
// has. Settings are numbered in that order.
#ifndef CORE_SETTINGS_H
#define CORE_SETTINGS_H

#include "core/scene.h"

size_t setting_count(const KsSim *sim);
const char *setting_name(const KsSim *sim, size_t setting);
const char *setting_help(const KsSim *sim, size_t setting);

// Returns the valid values as text, for the caller to free: "0 to 100", or the choices.
char *setting_range(const KsSim *sim, size_t setting);

// Returns the setting's number, or -1 and a refusal that lists the valid names.
int setting_find(const KsSim *sim, const char *name, GError **error);

// Returns the value as text that reads back exactly.
ShortString setting_text(const Scene *scene, size_t setting);

// Returns the value with only the digits that are worth showing, or the name of the setting's file.
ShortString setting_shown(const Scene *scene, size_t setting);

// Returns the file that the setting names, or NULL.
const InputFile *setting_file(const Scene *scene, size_t setting);

// Whether the setting has any effect, with the others as they are.
bool setting_applies(const Scene *scene, size_t setting);

// Parses and checks `value`. After a refusal the scene is unchanged.
bool scene_set(Scene *scene, const char *name, const char *value, GError **error);

// Gives the setting its default.
void scene_reset(Scene *scene, size_t setting);

// Takes "NAME=VALUE NAME=VALUE". A refusal does not undo the assignments before the bad one.
bool scene_assign(Scene *scene, const char *assignments, GError **error);

// As scene_assign(), for assignments in a file in `folder`: relative paths start from there, and a
// pipe is refused. `folder` may be NULL.
bool scene_assign_from(Scene *scene, const char *assignments, const char *folder, GError **error);

// Returns every part of the assignments that could be a value, and so the name of a file.
GStrv assignments_values(const char *assignments);

// Whether `value` is a path. A parameter that reads files takes anything but its choices for one.
bool setting_names_a_file(const KsSim *sim, const char *name, const char *value);

// Refuses a value that setting_names_a_file() takes for a path, as if it were an unknown choice.
bool setting_check_no_path(const KsSim *sim, const char *name, const char *value, GError **error);

// Finds a preset by its name, or by its number from 1.
const KsPreset *preset_find(const KsSim *sim, const char *name, GError **error);

// Resets the parameters and applies a preset. The rung, the seed and the input stay, and so do
// parameters that point into a video.
bool scene_use_preset(Scene *scene, const char *name, GError **error);

#endif
