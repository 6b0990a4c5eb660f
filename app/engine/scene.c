#include "engine/scene.h"

#include <string.h>

#include "engine/run.h"
#include "io/file.h"
#include "sims.h"

enum { DEFAULT_SEED = 1 };
static const char *const host_settings[] = {"kernel", "speed"};
static const char best_rung[] = "best";
static const KsParam speed_param = {.name = "speed", .min = SLOWEST_SPEED, .max = FASTEST_SPEED};

const KsSim *sim_find(const char *name, GError **error) {
    g_autofree const char **names = g_new(const char *, sim_count);
    for (size_t i = 0; i < sim_count; i++)
        names[i] = sims[i]->name;
    const int found = names_find(NAMES(names, sim_count), name, "sim", error);
    return found < 0 ? NULL : sims[found];
}

bool sim_is_built_in(const KsSim *sim) {
    for (size_t i = 0; i < sim_count; i++)
        if (sims[i] == sim)
            return true;
    return false;
}

static uint64_t bit_of(const Scene *scene, const KsParam *param) {
    return param->automatic ? (uint64_t)1 << (param - scene->sim->params) : 0;
}

KsBox *scene_box(const Scene *scene, const KsParam *param) {
    return (KsBox *)((char *)scene->params + param->offset);
}

void scene_put(Scene *scene, const KsParam *param, double value) {
    scene->automatic &= ~bit_of(scene, param);
    scene->pinned &= ~bit_of(scene, param);
    scene->is_suited &= param->cosmetic && !param->restarts && !param->automatic;
    void *field = (char *)scene->params + param->offset;
    if (param->kind == KS_PARAM_REAL)
        *(double *)field = value;
    else if (param->kind == KS_PARAM_BOX)
        *(KsBox *)field = (KsBox){0};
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

Scene *scene_new(const KsSim *sim) {
    Scene *scene = g_new(Scene, 1);
    *scene = (Scene){.sim = sim,
                     .params = g_malloc0(sim->params_size),
                     .seed = DEFAULT_SEED,
                     .first_seed = DEFAULT_SEED,
                     .sample = input_file_of_sample(sim),
                     .device_offers = ~KS_NEEDS_INPUT};
    for (size_t setting = 0; setting < setting_count(sim); setting++)
        scene_reset(scene, setting);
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

static Names choices_of(const KsParam *param) {
    return NAMES(param->choices, g_strv_length((char **)param->choices));
}

static unsigned lacking(const Scene *scene, const KsParam *param) {
    if (param->read_file)
        return scene->param_file ? 0 : KS_NEEDS_INPUT;
    return param->last_needs & ~(scene->device_offers | (scene->input ? KS_NEEDS_INPUT : 0));
}

size_t scene_choices_offered(const Scene *scene, const KsParam *param) {
    return choices_of(param).count - (lacking(scene, param) != 0);
}

static bool check_offered(const Scene *scene, const KsParam *param, double value,
                          const char *device_id, GError **error) {
    if (!param->choices || value < (double)scene_choices_offered(scene, param))
        return true;
    const char *choice = param->choices[(int)value];
    if (param->read_file)
        return refusal(error, "give the file's own name, as in %s=FILE", param->name);
    if (lacking(scene, param) & KS_NEEDS_INPUT)
        return refusal(error, "%s=%s needs a file; start with 'kernelscope %s FILE'", param->name,
                       choice, scene->sim->name);
    return refusal(error, "%s cannot do %s=%s; choose %s or another device", device_id, param->name,
                   choice, param->choices[0]);
}

bool scene_check_offered(const Scene *scene, const DeviceInfo *device, GError **error) {
    Scene there = *scene;
    there.device_offers = device->offers;
    for (size_t i = 0; i < scene->sim->params_count; i++) {
        const KsParam *param = &scene->sim->params[i];
        if (!check_offered(&there, param, scene_get(scene, param), device->id, error))
            return false;
    }
    return true;
}

bool scene_suit(Scene *scene, const DeviceInfo *device, GError **error) {
    const KsSim *sim = scene->sim;
    scene->is_suited &= scene->device_offers == device->offers;
    scene->device_offers = device->offers;
    scene->nominal_gflops = device_nominal_gflops(device);
    if (!scene_check_offered(scene, device, error))
        return false;
    if (scene->is_suited)
        return true;
    for (size_t i = 0; i < sim->params_count; i++) {
        const KsParam *param = &sim->params[i];
        const bool is_held = param->automatic && param->applies && !param->applies(scene->params);
        if (!is_held && !(scene->automatic & bit_of(scene, param)))
            continue;
        const double value = param->automatic(&(KsRun){.scene = scene});
        const bool is_offered = check_offered(scene, param, value, "", NULL);
        if (!is_offered && lacking(scene, param) & ~KS_NEEDS_INPUT)
            return refusal(error, "%s cannot do %s=%s, which a right result needs here", device->id,
                           param->name, param->choices[(int)value]);
        scene_put(scene, param, is_offered ? value : 0);
        if (is_held || !param->restarts)
            scene->automatic |= bit_of(scene, param);
        else // If it stayed automatic, a change of device could throw the state away.
            scene->pinned |= bit_of(scene, param);
    }
    scene->is_suited = true;
    return true;
}

void scene_inherit(Scene *scene, const Scene *from) {
    for (size_t i = 0; i < scene->sim->params_count; i++) {
        const KsParam *param = &scene->sim->params[i];
        if (!(scene->automatic & bit_of(scene, param)))
            continue;
        scene_put(scene, param, scene_get(from, param));
        scene->pinned |= bit_of(scene, param);
    }
}

void scene_unpin(Scene *scene, bool restarts) {
    for (const KsParam *param = scene->sim->params;
         param < scene->sim->params + scene->sim->params_count; param++) {
        const uint64_t bit =
            restarts || !param->restarts ? scene->pinned & bit_of(scene, param) : 0;
        scene->pinned &= ~bit;
        scene->automatic |= bit;
        scene->is_suited &= bit == 0;
    }
}

void scene_use_input(Scene *scene, InputFile *input) {
    g_clear_pointer(&scene->input, input_file_unref);
    scene->input = input_file_ref(input);
    scene->is_suited = false;
    scene_unpin(scene, true);
    scene_forget_places(scene);
}

bool scene_heed_input(Scene *scene, GError **error) {
    return !scene->sim->input_settings || scene_assign(scene, scene->sim->input_settings, error);
}

// It may start from a shape of its own instead.
static bool uses_input(const Scene *scene) {
    g_autoptr(Scene) using = scene->input ? scene_copy(scene) : NULL;
    return using && scene_heed_input(using, NULL) && !scene_needs_restart(scene, using);
}

bool scene_input_is_updated_by(const Scene *scene, const char *path) {
    return scene->sim->read && uses_input(scene) && scene->input->path &&
           is_same_file(scene->input->path, path);
}

bool scene_open_input(Scene *scene, const char *path, GError **error) {
    g_autoptr(InputFile) input = input_file_read(scene->sim, path, error);
    if (input)
        scene_use_input(scene, input);
    return input && scene_heed_input(scene, error);
}

void scene_forget_places(Scene *scene) {
    for (size_t i = 0; i < scene->sim->params_count; i++)
        if (scene->sim->params[i].of_input)
            scene_reset(scene, i);
}

static Word param_text(const Scene *scene, const KsParam *param) {
    if (param->kind == KS_PARAM_BOX)
        return format_box(*scene_box(scene, param));
    const double value = scene_get(scene, param);
    return param->choices ? word_of(param->choices[(int)value]) : format_exact(value);
}

static char *param_range(const KsParam *param) {
    if (param->kind == KS_PARAM_BOX)
        return g_strdup("X,Y,W,H or none");
    if (param->read_file) {
        g_autofree char *named = names_join(NAMES(param->choices, choices_of(param).count - 1));
        return g_strconcat(named, " or a FILE", NULL);
    }
    if (param->choices)
        return names_join(choices_of(param));
    return g_strdup_printf("%s to %s", format_exact(param->min).text,
                           format_exact(param->max).text);
}

static bool is_kernel(const KsSim *sim, size_t setting) {
    return setting == sim->params_count;
}

size_t setting_count(const KsSim *sim) {
    return sim->params_count + (sim->rungs ? G_N_ELEMENTS(host_settings) : 0);
}

const char *setting_name(const KsSim *sim, size_t setting) {
    return setting < sim->params_count ? sim->params[setting].name
                                       : host_settings[setting - sim->params_count];
}

const char *setting_help(const KsSim *sim, size_t setting) {
    if (setting < sim->params_count)
        return sim->params[setting].help;
    if (is_kernel(sim, setting))
        return "The rung of the kernel ladder.";
    return sim->plays_video ? "How fast the window plays the video. 1 is its own pace."
                            : "Steps a frame in the window, from slow motion up to max.";
}

char *setting_range(const KsSim *sim, size_t setting) {
    if (setting < sim->params_count)
        return param_range(&sim->params[setting]);
    g_autofree char *usual = is_kernel(sim, setting)
                                 ? names_join(NAMES(sim->rungs, sim->rungs_count))
                                 : param_range(&speed_param);
    return g_strconcat(usual, ", ", is_kernel(sim, setting) ? best_rung : "max", NULL);
}

int setting_find(const KsSim *sim, const char *name, GError **error) {
    g_autofree const char **names = g_new(const char *, setting_count(sim));
    for (size_t i = 0; i < setting_count(sim); i++)
        names[i] = setting_name(sim, i);
    return names_find(NAMES(names, setting_count(sim)), name, "parameter", error);
}

Word setting_text(const Scene *scene, size_t setting) {
    const KsSim *sim = scene->sim;
    if (setting < sim->params_count)
        return param_text(scene, &sim->params[setting]);
    if (is_kernel(sim, setting))
        return word_of(scene->rung ? scene->rung->name : best_rung);
    return scene->speed == FULL_SPEED ? word_of("max") : format_exact(scene->speed);
}

const InputFile *setting_file(const Scene *scene, size_t setting) {
    const KsParam *param = setting < scene->sim->params_count ? &scene->sim->params[setting] : NULL;
    return param && param->read_file && !param->choices[(int)scene_get(scene, param) + 1]
               ? scene->param_file
               : NULL;
}

Word setting_shown(const Scene *scene, size_t setting) {
    const InputFile *file = setting_file(scene, setting);
    Word word = file ? word_of(file->name) : setting_text(scene, setting);
    const KsSim *sim = scene->sim;
    if (setting < sim->params_count && sim->params[setting].kind == KS_PARAM_REAL)
        g_ascii_formatd(word.text, sizeof word.text, "%.4g",
                        scene_get(scene, &sim->params[setting]));
    return word;
}

bool setting_applies(const Scene *scene, size_t setting) {
    if (setting >= scene->sim->params_count)
        return true;
    const KsParam *param = &scene->sim->params[setting];
    return (!param->choices || param->read_file || scene_choices_offered(scene, param) > 1) &&
           (!param->applies || param->applies(scene->params));
}

static bool parse_param(const KsParam *param, const char *text, double *value, GError **error) {
    if (param->choices) {
        *value = names_find(choices_of(param), text, param->name, error);
        return *value >= 0;
    }
    if (!parse_real(text, param->name, value, error))
        return false;
    if (*value < param->min || *value > param->max) {
        g_autofree char *range = param_range(param);
        return refusal(error, "%s must be from %s, not %s", param->name, range, text);
    }
    if (param->kind == KS_PARAM_INT && *value != floor(*value))
        return refusal(error, "%s must be a whole number, not %s", param->name, text);
    if (param->even && fmod(*value, 2) != 0)
        return refusal(error, "%s must be even, not %s; try %.0f or %.0f", param->name, text,
                       *value - 1, *value + 1);
    return true;
}

static bool set_rung(Scene *scene, const char *name, GError **error) {
    const KsSim *sim = scene->sim;
    if (names_match(name, best_rung)) {
        scene->rung = NULL;
        return true;
    }
    const int found = names_find(NAMES(sim->rungs, sim->rungs_count), name, "kernel", error);
    if (found >= 0)
        scene->rung = &sim->rungs[found];
    return found >= 0;
}

static bool set_speed(Scene *scene, const char *text, GError **error) {
    double value = FULL_SPEED;
    if (!names_match(text, "max") && !parse_param(&speed_param, text, &value, error))
        return false;
    scene->speed = value;
    return true;
}

bool setting_check_no_path(const KsSim *sim, const char *name, const char *value, GError **error) {
    const int setting = setting_find(sim, name, NULL);
    double choice = 0;
    return setting < 0 || (size_t)setting >= sim->params_count || !sim->params[setting].read_file ||
           parse_param(&sim->params[setting], value, &choice, error);
}

bool setting_names_a_file(const KsSim *sim, const char *name, const char *value) {
    return !setting_check_no_path(sim, name, value, NULL);
}

static bool set_file(Scene *scene, const KsParam *param, const char *path, GError **error) {
    InputFile *file = input_file_of_param(scene->sim, param, path, error);
    if (!file)
        return false;
    g_clear_pointer(&scene->param_file, input_file_unref);
    scene->param_file = file;
    scene_put(scene, param, (double)choices_of(param).count - 1);
    return true;
}

bool scene_set(Scene *scene, const char *name, const char *value, GError **error) {
    const KsSim *sim = scene->sim;
    const int setting = setting_find(sim, name, error);
    if (setting < 0)
        return false;
    if ((size_t)setting >= sim->params_count)
        return (is_kernel(sim, (size_t)setting) ? set_rung : set_speed)(scene, value, error);
    scene->is_suited &= sim->params[setting].kind != KS_PARAM_BOX;
    if (sim->params[setting].kind == KS_PARAM_BOX)
        return parse_box(value, name, scene_box(scene, &sim->params[setting]), error);
    if (setting_names_a_file(sim, name, value))
        return set_file(scene, &sim->params[setting], value, error);
    double number = 0;
    if (!parse_param(&sim->params[setting], value, &number, error))
        return false;
    if (!check_offered(scene, &sim->params[setting], number, "this device", error))
        return false;
    scene_put(scene, &sim->params[setting], number);
    return true;
}

void scene_reset(Scene *scene, size_t setting) {
    const KsSim *sim = scene->sim;
    if (setting < sim->params_count) {
        scene_put(scene, &sim->params[setting], sim->params[setting].initial);
        scene->automatic |= bit_of(scene, &sim->params[setting]);
    } else if (is_kernel(sim, setting)) {
        scene->rung = NULL;
    } else {
        scene->speed = sim->presets[0].speed;
    }
}

const KsPreset *preset_find(const KsSim *sim, const char *name, GError **error) {
    guint64 number = 0;
    if (g_ascii_string_to_unsigned(name, 10, 1, sim->presets_count, &number, NULL))
        return &sim->presets[number - 1];
    const int found = names_find(NAMES(sim->presets, sim->presets_count), name, "preset", error);
    return found < 0 ? NULL : &sim->presets[found];
}

bool scene_use_preset(Scene *scene, const char *name, GError **error) {
    const KsPreset *preset = preset_find(scene->sim, name, error);
    if (!preset)
        return false;
    for (size_t setting = 0; setting < scene->sim->params_count; setting++)
        if (!scene->sim->params[setting].of_input || !scene->sim->plays_video)
            scene_reset(scene, setting);
    scene->speed = preset->speed;
    return scene_assign(scene, preset->settings, error);
}
