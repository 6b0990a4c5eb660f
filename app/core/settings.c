#include "core/settings.h"

#include <string.h>

#include "core/input_reader.h"
#include "io/file.h"

static const char *const host_settings[] = {"kernel", "speed"};
static const char no_heading[] = "automatic";
static const char best_rung[] = "best";
static const KsParam speed_param = {.name = "speed", .min = MIN_SPEED, .max = MAX_SPEED};

static ShortString param_text(const Scene *scene, const KsParam *param) {
    if (param->kind == KS_PARAM_BOX)
        return format_box(*scene_box(scene, param));
    if (param->kind == KS_PARAM_HEADING) {
        const char *heading = scene_heading(scene, param)->text;
        return short_string(*heading ? heading : no_heading);
    }
    const double value = scene_get(scene, param);
    return param->choices ? short_string(param->choices[(int)value]) : format_exact(value);
}

static char *param_range(const KsParam *param) {
    if (param->kind == KS_PARAM_BOX)
        return g_strdup("X,Y,W,H or none");
    if (param->kind == KS_PARAM_HEADING)
        return g_strconcat("a HEADING or ", no_heading, NULL);
    if (param->read_file) {
        g_autofree char *named = names_join(NAMES(param->choices, param_choices(param).count - 1));
        return g_strconcat(named, " or a FILE", NULL);
    }
    if (param->choices)
        return names_join(param_choices(param));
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
    return input_kind_of(sim)->is_streamed
               ? "How fast the window plays the video. 1 is its own pace."
               : "Steps a frame in the window, from slow motion up to max.";
}

char *setting_range(const KsSim *sim, size_t setting) {
    if (setting < sim->params_count)
        return param_range(&sim->params[setting]);
    g_autofree char *values = is_kernel(sim, setting)
                                  ? names_join(NAMES(sim->rungs, sim->rungs_count))
                                  : param_range(&speed_param);
    return g_strconcat(values, ", ", is_kernel(sim, setting) ? best_rung : "max", NULL);
}

int setting_find(const KsSim *sim, const char *name, GError **error) {
    g_autofree const char **names = g_new(const char *, setting_count(sim));
    for (size_t i = 0; i < setting_count(sim); i++)
        names[i] = setting_name(sim, i);
    return names_find(NAMES(names, setting_count(sim)), name, "parameter", error);
}

ShortString setting_text(const Scene *scene, size_t setting) {
    const KsSim *sim = scene->sim;
    if (setting < sim->params_count)
        return param_text(scene, &sim->params[setting]);
    if (is_kernel(sim, setting))
        return short_string(scene->rung ? scene->rung->name : best_rung);
    return scene->speed == FULL_SPEED ? short_string("max") : format_exact(scene->speed);
}

const InputFile *setting_file(const Scene *scene, size_t setting) {
    const KsParam *param = setting < scene->sim->params_count ? &scene->sim->params[setting] : NULL;
    return param && param->read_file && !param->choices[(int)scene_get(scene, param) + 1]
               ? scene->param_file
               : NULL;
}

ShortString setting_shown(const Scene *scene, size_t setting) {
    const InputFile *file = setting_file(scene, setting);
    ShortString word = file ? short_string(file->name) : setting_text(scene, setting);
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
    return (!param->choices || param->read_file || scene_choices_supported(scene, param) > 1) &&
           (!param->applies || param->applies(scene->params));
}

static bool parse_param(const KsParam *param, const char *text, double *value, GError **error) {
    if (param->choices) {
        *value = names_find(param_choices(param), text, param->name, error);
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
    // A checkpoint of a sketch that had no rungs yet names the one that it had then.
    const bool was_only_rung = g_str_equal(name, "sketch") &&
                               sim->rungs->needs & KS_NEEDS_COMPILER &&
                               names_find(NAMES(sim->rungs, sim->rungs_count), name, "", NULL) < 0;
    if (names_match(name, best_rung) || was_only_rung) {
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
    scene_put(scene, param, (double)param_choices(param).count - 1);
    return true;
}

static bool set_heading(Scene *scene, const KsParam *param, const char *text, GError **error) {
    if (strlen(text) >= sizeof(KsHeading) || !g_utf8_validate(text, -1, NULL))
        return refusal(error, "%s must be UTF-8 text of at most %zu bytes", param->name,
                       sizeof(KsHeading) - 1);
    scene_put(scene, param, 0);
    if (!names_match(text, no_heading))
        g_strlcpy(scene_heading(scene, param)->text, text, sizeof(KsHeading));
    return true;
}

bool scene_set(Scene *scene, const char *name, const char *value, GError **error) {
    const KsSim *sim = scene->sim;
    const int setting = setting_find(sim, name, error);
    if (setting < 0)
        return false;
    if ((size_t)setting >= sim->params_count)
        return (is_kernel(sim, (size_t)setting) ? set_rung : set_speed)(scene, value, error);
    scene->has_resolved_defaults &= sim->params[setting].kind != KS_PARAM_BOX;
    if (sim->params[setting].kind == KS_PARAM_BOX)
        return parse_box(value, name, scene_box(scene, &sim->params[setting]), error);
    if (sim->params[setting].kind == KS_PARAM_HEADING)
        return set_heading(scene, &sim->params[setting], value, error);
    if (setting_names_a_file(sim, name, value))
        return set_file(scene, &sim->params[setting], value, error);
    double number = 0;
    if (!parse_param(&sim->params[setting], value, &number, error))
        return false;
    if (!scene_check_choice(scene, &sim->params[setting], number, "this device", error))
        return false;
    scene_put(scene, &sim->params[setting], number);
    return true;
}

void scene_reset(Scene *scene, size_t setting) {
    const KsSim *sim = scene->sim;
    if (setting < sim->params_count) {
        scene_reset_param(scene, &sim->params[setting]);
    } else if (is_kernel(sim, setting)) {
        scene->rung = NULL;
    } else {
        scene->speed = sim->presets[0].speed;
    }
}

static GStrv split_assignments(const char *text) {
    g_autoptr(GRegex) separators = g_regex_new("\\s*([=,;])\\s*", G_REGEX_RAW, 0, NULL);
    g_autofree char *without_spaces = g_regex_replace(separators, text, -1, 0, "\\1", 0, NULL);
    return split_words(without_spaces);
}

// Whether the assignment names one file. Such a name may contain spaces and any punctuation,
// provided that nothing else is set along with it.
static bool names_one_file(const KsSim *sim, GStrv sides, const char *folder) {
    if (!sides[0] || !sides[1] ||
        !setting_names_a_file(sim, g_strstrip(sides[0]), unquoted(sides[1])))
        return false;
    g_autofree char *path = path_from(folder, sides[1]);
    return !strchr(sides[1], '=') || g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool assign(Scene *scene, GStrv sides, const char *folder, GError **error) {
    if (!setting_names_a_file(scene->sim, sides[0], unquoted(sides[1])) || !folder)
        return scene_set(scene, sides[0], sides[1], error);
    g_autofree char *path = path_from(folder, sides[1]);
    return check_not_pipe(path, error) && scene_set(scene, sides[0], path, error);
}

bool scene_assign_from(Scene *scene, const char *assignments, const char *folder, GError **error) {
    g_auto(GStrv) halves = g_strsplit(assignments, "=", 2);
    if (names_one_file(scene->sim, halves, folder))
        return assign(scene, halves, folder, error);
    g_auto(GStrv) words = split_assignments(assignments);
    for (char **word = words; *word; word++) {
        g_auto(GStrv) sides = g_strsplit(*word, "=", 2);
        if (!sides[1])
            return refusal(error, "'%s' should have the form NAME=VALUE", assignments);
        if (!assign(scene, sides, folder, error))
            return false;
    }
    return true;
}

bool scene_assign(Scene *scene, const char *assignments, GError **error) {
    return scene_assign_from(scene, assignments, NULL, error);
}

GStrv assignments_values(const char *assignments) {
    g_auto(GStrv) words = split_assignments(assignments);
    GPtrArray *values = g_ptr_array_new();
    for (char **word = words;; word++) { // Each word, and finally the whole text.
        const char *sign = strchr(*word ? *word : assignments, '=');
        if (sign)
            g_ptr_array_add(values, unquoted(g_strdup(sign + 1)));
        if (!*word)
            return names_sorted(values);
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
        if (!scene->sim->params[setting].of_input || !scene->input_kind->is_streamed)
            scene_reset(scene, setting);
    scene->speed = preset->speed;
    return scene_assign(scene, preset->settings, error);
}
