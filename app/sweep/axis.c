#include "sweep/axis.h"

#include <string.h>

#include "core/settings.h"

static bool refuse_length(GError **error) {
    return refusal(error, "a sweep may have %d points; take larger steps", MAX_POINTS);
}

// Formats a value without its rounding error, so that 0.1 + 0.2 gives "0.3". A value that is tiny
// compared with `size` becomes 0.
static char *format_grid_value(double value, double size) {
    ShortString formatted;
    g_ascii_formatd(formatted.text, sizeof formatted.text, "%.14g",
                    fabs(value) < 1e-13 * size ? 0 : value);
    return g_strdup(formatted.text);
}

static bool read_range(Axis *axis, char **parts, GPtrArray *values, GError **error) {
    const bool is_whole = axis->param->kind == KS_PARAM_INT;
    if (g_strv_length(parts) > 3 || (!parts[2] && !is_whole))
        return refusal(error, "a range is FROM:TO:STEP, or FROM:TO:x2 to double");
    const char *step_text = parts[2] ? g_strstrip(parts[2]) : "1";
    axis->is_geometric = *step_text && strchr("xX*", *step_text);
    double from = 0;
    double to = 0;
    double step = 0;
    if (!parse_real(g_strstrip(parts[0]), "the range's start", &from, error) ||
        !parse_real(g_strstrip(parts[1]), "the range's end", &to, error) ||
        !parse_real(step_text + axis->is_geometric, "the range's step", &step, error))
        return false;
    if (axis->is_geometric && !(from > 0 && to > 0 && step > 0 && step != 1))
        return refusal(
            error, "a range with a factor needs positive ends, and a positive factor other than 1");
    if (step == 0)
        return refusal(error, "the range's step cannot be 0");
    const double steps = axis->is_geometric ? log(to / from) / log(step) : (to - from) / step;
    if (!(fabs(steps) < MAX_POINTS))
        return refuse_length(error);
    if (from != to && fabs(steps) < 1 - 1e-9)
        return refusal(error, "its first step goes past its end; the order is FROM:TO:STEP");
    // The range runs towards its end, whatever the sign of its step.
    for (int i = 0; i <= fabs(steps) + 1e-9; i++) {
        const double taken = copysign(i, steps);
        const double value = axis->is_geometric ? from * pow(step, taken) : from + taken * step;
        g_autofree char *text =
            format_grid_value(axis->is_geometric && is_whole ? round(value) : value,
                              axis->is_geometric ? 0 : fabs(from));
        if (i == 0 || !g_str_equal(text, values->pdata[values->len - 1]))
            g_ptr_array_add(values, g_steal_pointer(&text));
    }
    return true;
}

static bool list_all(const Axis *axis, const Scene *scene, DeviceRegistry *registry,
                     GPtrArray *values, GError **error) {
    if (axis->setting == DEVICE_AXIS) {
        g_autoptr(GPtrArray) devices = registry_all(registry);
        for (unsigned i = 0; i < devices->len; i++)
            if (!registry_passes_by(registry, devices->pdata[i], scene->sim->rungs->needs))
                g_ptr_array_add(values, g_strdup(((DeviceInfo *)devices->pdata[i])->id));
    } else if (!axis->param) {
        for (size_t i = 0; i < scene->sim->rungs_count; i++)
            g_ptr_array_add(values, g_strdup(scene->sim->rungs[i].name));
    } else if (axis->param->choices) {
        for (size_t i = 0; i < scene_choices_supported(scene, axis->param); i++)
            g_ptr_array_add(values, g_strdup(axis->param->choices[i]));
    }
    return values->len > 0 ||
           refusal(error, "give the values too, as in %s=1:8:x2, %s=1:2:0.5 or %s=1,2,5",
                   axis->name, axis->name, axis->name);
}

// Values are separated by commas, or by semicolons, which leave the comma free for decimals.
static bool read_list(const char *text, GPtrArray *values, GError **error) {
    g_auto(GStrv) words = g_strsplit_set(text, strchr(text, ';') ? "; \t" : ", \t", -1);
    for (char **word = words; *word; word++)
        if (**word)
            g_ptr_array_add(values, g_strdup(*word));
    if (values->len > MAX_POINTS)
        return refuse_length(error);
    return values->len > 0 || refusal(error, "there are no values");
}

// Returns the value in the spelling that the program prints, or NULL after a refusal.
static char *canonical_value(const Axis *axis, const char *value, const Scene *scene,
                             DeviceRegistry *registry, GError **error) {
    if (axis->setting == DEVICE_AXIS) {
        const DeviceInfo *device = registry_find(registry, value, error);
        return device ? g_strdup(device->id) : NULL;
    }
    g_autoptr(Scene) probe = scene_copy(scene);
    const size_t setting = (size_t)axis->setting;
    if (!scene_set(probe, axis->name, value, error))
        return NULL;
    return g_strdup(setting_file(probe, setting) ? value : setting_text(probe, setting).text);
}

static bool read_name(Axis *axis, const char *name, const KsSim *sim, GError **error) {
    *axis = (Axis){"device", DEVICE_AXIS};
    if (names_match(name, "device") && setting_find(sim, name, NULL) < 0)
        return true;
    axis->setting = setting_find(sim, name, error);
    if (axis->setting < 0)
        return false;
    axis->name = setting_name(sim, (size_t)axis->setting);
    axis->param = (size_t)axis->setting < sim->params_count ? &sim->params[axis->setting] : NULL;
    axis->is_numeric =
        axis->param && !axis->param->choices && axis->param->kind != KS_PARAM_HEADING;
    if ((size_t)axis->setting > sim->params_count)
        return refusal(error, "%s only paces the window, so it cannot be swept", axis->name);
    return !axis->param || axis->param->kind != KS_PARAM_BOX ||
           refusal(error, "a box cannot be swept");
}

bool axis_read(Axis *axis, const char *text, const Scene *scene, DeviceRegistry *registry,
               GError **error) {
    g_auto(GStrv) sides = g_strsplit(text, "=", 2);
    if (!read_name(axis, sides[0] ? g_strstrip(sides[0]) : "", scene->sim, error))
        return false;
    const char *given = sides[1] ? g_strstrip(sides[1]) : "all";
    g_auto(GStrv) parts = g_strsplit(given, ":", 4);
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    if (!(names_match(given, "all") ? list_all(axis, scene, registry, values, error)
          : axis->is_numeric && parts[0] && parts[1] ? read_range(axis, parts, values, error)
                                                     : read_list(given, values, error)))
        return false;
    axis->count = values->len;
    axis->values = g_new0(char *, values->len + 1);
    for (unsigned i = 0; i < values->len; i++)
        if (!(axis->values[i] = canonical_value(axis, values->pdata[i], scene, registry, error)))
            return false;
    return true;
}

void axis_clear(Axis *axis) {
    g_clear_pointer(&axis->values, g_strfreev);
}

double axis_position(const Axis *axis, size_t index) {
    return axis->is_numeric ? g_ascii_strtod(axis->values[index], NULL) : (double)index;
}

bool axis_affects_only_speed(const Axis *axis) {
    return !axis->param || axis->param->cosmetic;
}
