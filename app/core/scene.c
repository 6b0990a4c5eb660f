#include "core/scene.h"

#include <string.h>

#include "core/input_dataset.h"
#include "core/input_image.h"

enum { DEFAULT_SEED = 1 };

uint64_t scene_automatic_bit(const Scene *scene, const KsParam *param) {
    return param->automatic ? (uint64_t)1 << (param - scene->sim->params) : 0;
}

KsBox *scene_box(const Scene *scene, const KsParam *param) {
    return (KsBox *)((char *)scene->params + param->offset);
}

KsHeading *scene_heading(const Scene *scene, const KsParam *param) {
    return (KsHeading *)((char *)scene->params + param->offset);
}

void scene_put(Scene *scene, const KsParam *param, double value) {
    scene->automatic &= ~scene_automatic_bit(scene, param);
    scene->pinned &= ~scene_automatic_bit(scene, param);
    scene->has_resolved_defaults &= param->cosmetic && !param->restarts && !param->automatic;
    void *field = (char *)scene->params + param->offset;
    if (param->kind == KS_PARAM_REAL)
        *(double *)field = value;
    else if (param->kind == KS_PARAM_BOX)
        *(KsBox *)field = (KsBox){0};
    else if (param->kind == KS_PARAM_HEADING)
        *(KsHeading *)field = (KsHeading){0};
    else if (param->is_long)
        *(int64_t *)field = (int64_t)value;
    else
        *(int *)field = (int)value;
}

double scene_get(const Scene *scene, const KsParam *param) {
    const void *field = (const char *)scene->params + param->offset;
    if (param->is_long)
        return (double)*(const int64_t *)field;
    return param->kind == KS_PARAM_REAL ? *(const double *)field : *(const int *)field;
}

void scene_reset_param(Scene *scene, const KsParam *param) {
    scene_put(scene, param, param->initial);
    scene->automatic |= scene_automatic_bit(scene, param);
}

Scene *scene_new(const KsSim *sim) {
    Scene *scene = g_new(Scene, 1);
    *scene = (Scene){.sim = sim,
                     .params = g_malloc0(sim->params_size),
                     .seed = DEFAULT_SEED,
                     .first_seed = DEFAULT_SEED,
                     .speed = sim->rungs ? sim->presets[0].speed : 0,
                     .input_kind = input_kind_of(sim),
                     .sample = input_sample_of(sim),
                     .device_capabilities = ~KS_NEEDS_INPUT};
    for (size_t i = 0; i < sim->params_count; i++)
        scene_reset_param(scene, &sim->params[i]);
    return scene;
}

Scene *scene_copy(const Scene *scene) {
    Scene *copy = g_memdup2(scene, sizeof *scene);
    copy->params = g_memdup2(scene->params, scene->sim->params_size);
    if (copy->input)
        input_file_ref(copy->input);
    if (copy->sample)
        input_file_ref(copy->sample);
    if (copy->param_file)
        input_file_ref(copy->param_file);
    if (copy->loads)
        g_ptr_array_ref(copy->loads);
    return copy;
}

void scene_free(Scene *scene) {
    g_clear_pointer(&scene->input, input_file_unref);
    g_clear_pointer(&scene->sample, input_file_unref);
    g_clear_pointer(&scene->param_file, input_file_unref);
    g_clear_pointer(&scene->loads, g_ptr_array_unref);
    g_free(scene->params);
    g_free(scene);
}

void scene_replace(Scene **scene, const Scene *with) {
    Scene *old = *scene;
    *scene = scene_copy(with);
    if (old)
        scene_free(old);
}

const KsParam *scene_page_param(const Scene *scene) {
    for (size_t i = 0; i < scene->sim->params_count; i++)
        if (scene->sim->params[i].picks_page)
            return &scene->sim->params[i];
    return NULL;
}

// Returns the input as the parameters ask for it, for the caller to unref.
static InputFile *input_as_asked(const Scene *scene, GError **error) {
    if (scene->input_kind->has_classes) {
        const char *heading = "";
        for (size_t i = 0; i < scene->sim->params_count; i++)
            if (scene->sim->params[i].kind == KS_PARAM_HEADING)
                heading = scene_heading(scene, &scene->sim->params[i])->text;
        return input_dataset_with_classes(scene->input, heading, error);
    }
    const KsParam *param = scene_page_param(scene);
    const uint32_t page = param && (!param->applies || param->applies(scene->params))
                              ? (uint32_t)fmax(scene_get(scene, param), 1)
                              : scene->input->page;
    return page == scene->input->page
               ? input_file_ref(scene->input)
               : input_image_other_page(scene->input, page, scene->input_kind->has_colours, error);
}

bool scene_update_input(Scene *scene, GError **error) {
    if (!scene->input)
        return true;
    g_autoptr(InputFile) input = input_as_asked(scene, error);
    if (!input || input == scene->input)
        return input != NULL;
    input_file_unref(scene->input);
    scene->input = g_steal_pointer(&input);
    scene->has_resolved_defaults = false;
    scene_unpin(scene, true);
    return true;
}

Names param_choices(const KsParam *param) {
    return NAMES(param->choices, g_strv_length((char **)param->choices));
}

unsigned scene_unmet_needs(const Scene *scene, const KsParam *param) {
    if (param->read_file)
        return scene->param_file ? 0 : KS_NEEDS_INPUT;
    return param->last_needs & ~(scene->device_capabilities | (scene->input ? KS_NEEDS_INPUT : 0));
}

size_t scene_choices_supported(const Scene *scene, const KsParam *param) {
    return param_choices(param).count - (scene_unmet_needs(scene, param) != 0);
}

bool scene_check_choice(const Scene *scene, const KsParam *param, double value,
                        const char *device_id, GError **error) {
    if (!param->choices || value < (double)scene_choices_supported(scene, param))
        return true;
    const char *choice = param->choices[(int)value];
    if (param->read_file)
        return refusal(error, "give the file's own name, as in %s=FILE", param->name);
    if (scene_unmet_needs(scene, param) & KS_NEEDS_INPUT)
        return refusal(error, "%s=%s needs a file; start with 'kernelscope %s FILE'", param->name,
                       choice, scene->sim->name);
    return refusal(error, "%s cannot do %s=%s; choose %s or another device", device_id, param->name,
                   choice, param->choices[0]);
}

bool scene_check_supported(const Scene *scene, const DeviceInfo *device, GError **error) {
    Scene on_device = *scene;
    on_device.device_capabilities = device->capabilities;
    for (size_t i = 0; i < scene->sim->params_count; i++) {
        const KsParam *param = &scene->sim->params[i];
        if (!scene_check_choice(&on_device, param, scene_get(scene, param), device->id, error))
            return false;
    }
    return true;
}

void scene_inherit(Scene *scene, const Scene *from) {
    for (size_t i = 0; i < scene->sim->params_count; i++) {
        const KsParam *param = &scene->sim->params[i];
        if (!(scene->automatic & scene_automatic_bit(scene, param)))
            continue;
        scene_put(scene, param, scene_get(from, param));
        scene->pinned |= scene_automatic_bit(scene, param);
    }
}

void scene_unpin(Scene *scene, bool restarts) {
    for (const KsParam *param = scene->sim->params;
         param < scene->sim->params + scene->sim->params_count; param++) {
        const uint64_t bit =
            restarts || !param->restarts ? scene->pinned & scene_automatic_bit(scene, param) : 0;
        scene->pinned &= ~bit;
        scene->automatic |= bit;
        scene->has_resolved_defaults &= bit == 0;
    }
}

static bool differs(const Scene *from, const Scene *to, const KsParam *param) {
    if (param->read_file && from->param_file != to->param_file)
        return true;
    if (param->kind == KS_PARAM_HEADING)
        return !g_str_equal(scene_heading(from, param)->text, scene_heading(to, param)->text);
    return param->kind == KS_PARAM_BOX
               ? memcmp(scene_box(from, param), scene_box(to, param), sizeof(KsBox)) != 0
               : scene_get(from, param) != scene_get(to, param);
}

// Returns the first parameter that differs and has `flag`, one of KsParam's bools, set. Or NULL.
#define FIRST_CHANGED(from, to, flag) first_changed(from, to, offsetof(KsParam, flag))

static const KsParam *first_changed(const Scene *from, const Scene *to, size_t flag_offset) {
    for (size_t i = 0; i < from->sim->params_count; i++) {
        const KsParam *param = &from->sim->params[i];
        if (G_STRUCT_MEMBER(bool, param, flag_offset) && differs(from, to, param))
            return param;
    }
    return NULL;
}

bool scene_picks_another_input(const Scene *from, const Scene *to) {
    return FIRST_CHANGED(from, to, picks_input) != NULL;
}

bool scene_rescales(const Scene *from, const Scene *to) {
    return FIRST_CHANGED(from, to, rescales) != NULL;
}

bool scene_check_same_columns(const Scene *from, const Scene *to, GError **error) {
    const KsParam *param = FIRST_CHANGED(from, to, shapes_output);
    return !param || refusal(error, "%s is fixed while --output is written, as it sets the columns",
                             param->name);
}

const KsParam *scene_needs_restart(const Scene *from, const Scene *to) {
    return FIRST_CHANGED(from, to, restarts);
}

bool scene_steps_differ(const Scene *from, const Scene *to) {
    for (size_t i = 0; i < from->sim->params_count; i++) {
        const KsParam *param = &from->sim->params[i];
        if (!param->cosmetic && differs(from, to, param))
            return true;
    }
    return from->seed != to->seed;
}
