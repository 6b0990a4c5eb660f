#include "session/scene_edits.h"

#include "core/settings.h"
#include "core/settings_adjust.h"

static bool adjust(Scene *scene, const char *name, double presses, const KsRung *running,
                   GError **error) {
    const int setting = setting_find(scene->sim, name, error);
    if (setting >= 0 && presses != 0)
        scene_adjust(scene, (size_t)setting, CLAMP(presses, -1e6, 1e6), running);
    return setting >= 0;
}

bool edit_set(const Command *command, Scene *scene, G_GNUC_UNUSED const KsRung *running,
              GError **error) {
    return scene_assign_from(scene, command->argument, command->folder, error);
}

bool edit_preset(const Command *command, Scene *scene, G_GNUC_UNUSED const KsRung *running,
                 GError **error) {
    return scene_use_preset(scene, command->argument, error);
}

bool edit_seed(const Command *command, Scene *scene, G_GNUC_UNUSED const KsRung *running,
               GError **error) {
    return parse_count(command->argument, "seed", UINT64_MAX, &scene->seed, error);
}

bool edit_slower(G_GNUC_UNUSED const Command *command, Scene *scene, const KsRung *running,
                 GError **error) {
    return adjust(scene, "speed", -1, running, error);
}

bool edit_faster(G_GNUC_UNUSED const Command *command, Scene *scene, const KsRung *running,
                 GError **error) {
    return adjust(scene, "speed", 1, running, error);
}

bool edit_view(const Command *command, Scene *scene, const KsRung *running, GError **error) {
    if (setting_find(scene->sim, "view", NULL) < 0)
        return refusal(error, "%s has only one view", scene->sim->name);
    return adjust(scene, "view", command_direction(command), running, error);
}

bool edit_kernel(const Command *command, Scene *scene, const KsRung *running, GError **error) {
    const int direction = command_direction(command);
    return direction != 0 ? adjust(scene, "kernel", direction, running, error)
                          : scene_set(scene, "kernel", command->argument, error);
}

bool edit_adjust(const Command *command, Scene *scene, const KsRung *running, GError **error) {
    g_auto(GStrv) words = split_words(command->argument);
    double presses = 0;
    return parse_real(words[1], "adjust", &presses, error) &&
           adjust(scene, words[0], presses, running, error);
}

// Gives a setting its default. Resetting a box also resets the other parameters that point into the
// input, such as the box's frame, as they mean nothing without it.
static void reset(Scene *scene, size_t setting) {
    const KsSim *sim = scene->sim;
    const bool is_box = setting < sim->params_count && sim->params[setting].kind == KS_PARAM_BOX;
    scene_reset(scene, setting);
    for (size_t i = 0; is_box && i < sim->params_count; i++)
        if (sim->params[i].of_input && sim->params[i].kind != KS_PARAM_BOX)
            scene_reset(scene, i);
}

bool edit_default(const Command *command, Scene *scene, G_GNUC_UNUSED const KsRung *running,
                  GError **error) {
    const int setting = setting_find(scene->sim, command->argument, error);
    if (setting >= 0)
        reset(scene, (size_t)setting);
    return setting >= 0;
}
