#include "core/scene_input.h"

#include "core/input_reader.h"
#include "core/settings.h"
#include "io/file.h"

void scene_use_input(Scene *scene, InputFile *input) {
    g_clear_pointer(&scene->input, input_file_unref);
    scene->input = input_file_ref(input);
    scene->has_resolved_defaults = false;
    scene_unpin(scene, true);
    scene_reset_input_params(scene);
    if (scene_page_param(scene))
        scene_reset_param(scene, scene_page_param(scene));
}

void scene_reset_input_params(Scene *scene) {
    for (size_t i = 0; i < scene->sim->params_count; i++)
        if (scene->sim->params[i].of_input)
            scene_reset(scene, i);
}

bool scene_apply_input_settings(Scene *scene, GError **error) {
    return !scene->sim->input_settings || scene_assign(scene, scene->sim->input_settings, error);
}

bool scene_uses_input(const Scene *scene) {
    g_autoptr(Scene) with_input = scene->input ? scene_copy(scene) : NULL;
    return with_input && scene_apply_input_settings(with_input, NULL) &&
           !scene_needs_restart(scene, with_input);
}

bool scene_input_is_updated_by(const Scene *scene, const char *path) {
    return scene->input_kind->is_read_by_sim && scene_uses_input(scene) && scene->input->path &&
           is_same_file(scene->input->path, path);
}

bool scene_open_input(Scene *scene, const char *path, GError **error) {
    g_autoptr(InputFile) input = input_file_read(scene, path, error);
    if (input)
        scene_use_input(scene, input);
    return input && scene_apply_input_settings(scene, error);
}
