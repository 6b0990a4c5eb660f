#include "debug/inspector.h"

#include <string.h>

#include "core/settings.h"
#include "core/settings_adjust.h"

static bool has_vectors(const void *settings) {
    return ((const InspectorSettings *)settings)->components > 1;
}

static bool has_fixed_range(const void *settings) {
    return ((const InspectorSettings *)settings)->range == RANGE_FIXED;
}

enum { BUFFER, COMPONENT, SCALE, RANGE, LOW, HIGH, CHANGES, GROUPS, SETTINGS };

static const KsParam params[SETTINGS] = {
    [BUFFER] = KS_CHOICE(InspectorSettings, buffer, 0, .help = "Any of the sim's buffers."),
    [COMPONENT] =
        KS_CHOICE(InspectorSettings, component, 0, .choices = KS_NAMES("x", "y", "z", "w"),
                  .applies = has_vectors, .help = "The part of each vector to show."),
    [SCALE] = KS_CHOICE(InspectorSettings, scale, 0, .choices = KS_NAMES("linear", "log"),
                        .help = "A log scale shows the magnitude of each value."),
    [RANGE] = KS_CHOICE(InspectorSettings, range, 0, .choices = KS_NAMES("automatic", "fixed"),
                        .help = "An automatic range runs from the minimum to the maximum."),
    [LOW] = KS_REAL(InspectorSettings, low, 0, .min = -1e38, .max = 1e38, .step = 0.1,
                    .applies = has_fixed_range, .help = "The value that is dark blue."),
    [HIGH] = KS_REAL(InspectorSettings, high, 1, .min = -1e38, .max = 1e38, .step = 0.1,
                     .applies = has_fixed_range, .help = "The value that is gold."),
    [CHANGES] = KS_CHOICE(InspectorSettings, changes, 0, .choices = KS_NAMES("off", "on"),
                          .help = "Dims what the last launch to write it left as it was."),
    [GROUPS] = KS_CHOICE(InspectorSettings, groups, 0, .choices = KS_NAMES("off", "on"),
                         .help = "Outlines the work groups of that launch, once zoomed in enough."),
};

static const KsObservable observables[FIGURES] = {
    [FIGURE_MIN] = {"least", "", "min", true, .in_full = true},
    [FIGURE_MEAN] = {"mean", "", "mean", true, .in_full = true},
    [FIGURE_MAX] = {"most", "", "max", true, .in_full = true},
    [FIGURE_NANS] = {"nans", "", "NaN", .whole = true},
    [FIGURE_INFINITIES] = {"infinities", "", "∞", .whole = true},
    [FIGURE_CHANGED] = {"changed", "", "changed", .whole = true},
};

void inspector_clear(Inspector *inspector) {
    g_clear_pointer(&inspector->panel_scene, scene_free);
    g_clear_pointer(&inspector->arena, g_ptr_array_unref);
    g_free(inspector->launch);
    g_free(inspector->news);
}

static void *arena_add(Inspector *inspector, void *memory) {
    g_ptr_array_add(inspector->arena, memory);
    return memory;
}

static const KsSim *make_panel_sim(Inspector *inspector, const KsSim *subject) {
    const char **names = arena_add(inspector, g_new0(const char *, subject->buffers_count + 1));
    for (size_t i = 0; i < subject->buffers_count; i++)
        names[i] = subject->buffers[i]->name;
    KsParam *panel_params = arena_add(inspector, g_memdup2(params, sizeof params));
    panel_params[BUFFER].choices = names;
    const KsSim sim = {.name = "the inspector",
                       .params_size = sizeof(InspectorSettings),
                       .params = panel_params,
                       .params_count = SETTINGS,
                       KS_TABLE(observables)};
    return arena_add(inspector, g_memdup2(&sim, sizeof sim));
}

bool inspector_attach(Inspector *inspector, const KsSim *sim, GError **error) {
    inspector->is_open &= !sim_is_blank(sim);
    if (sim_is_blank(sim))
        return refusal(error, "%s has no buffers to inspect", sim->name);
    if (inspector->subject == sim)
        return true;
    if (!inspector->arena)
        inspector->arena = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Scene) old = inspector->panel_scene;
    const char *inspected_name = old ? inspector_buffer(inspector)->name : "";
    inspector->panel_scene = scene_new(make_panel_sim(inspector, sim));
    inspector->subject = sim;
    inspector->copied = inspector->marked = inspector->coverage.buffer = NULL;
    if (old)
        memcpy(inspector->panel_scene->params, old->params, sizeof(InspectorSettings));
    const int same = buffer_find(sim, inspected_name, NULL);
    inspector_settings(inspector)->buffer = same < 0 ? (int)sim->first_inspected : same;
    return true;
}

InspectorSettings *inspector_settings(const Inspector *inspector) {
    return inspector->panel_scene->params;
}

const KsBuffer *inspector_buffer(const Inspector *inspector) {
    return inspector->subject->buffers[inspector_settings(inspector)->buffer];
}

// Keeps the range consistent after a change of settings. A range that becomes fixed starts as it
// was last drawn, and the arrow keys move its ends by about a tenth of it.
static void update_range(Inspector *inspector, InspectorSettings old) {
    InspectorSettings *settings = inspector_settings(inspector);
    const bool sets_low = settings->low != old.low;
    const bool sets_high = settings->high != old.high;
    if (sets_low || sets_high)
        settings->range = RANGE_FIXED;
    else if (settings->buffer != old.buffer && settings->range == old.range)
        settings->range = RANGE_AUTOMATIC;
    if (settings->range == RANGE_FIXED && old.range != RANGE_FIXED &&
        inspector->inspection.is_open && settings->buffer == old.buffer) {
        settings->low = sets_low ? settings->low : inspector->inspection.low;
        settings->high = sets_high ? settings->high : inspector->inspection.high;
    }
    KsParam *panel_params = (KsParam *)inspector->panel_scene->sim->params;
    const double span = settings->high - settings->low;
    panel_params[LOW].step = panel_params[HIGH].step =
        span > 0 ? pow(10, floor(log10(span / 5))) : 1;
}

bool inspector_assign(Inspector *inspector, const char *words, GError **error) {
    const InspectorSettings old = *inspector_settings(inspector);
    const size_t length = strcspn(words, " \t=");
    const bool names_buffer = length > 0 && words[length + strspn(words + length, " \t")] != '=';
    g_autofree char *assignments = g_strconcat(names_buffer ? "buffer=" : "", words, NULL);
    if (!scene_assign(inspector->panel_scene, assignments, error)) {
        *inspector_settings(inspector) = old;
        return false;
    }
    update_range(inspector, old);
    return true;
}

bool inspector_adjust(Inspector *inspector, const char *name, double presses, GError **error) {
    InspectorSettings *settings = inspector_settings(inspector);
    const InspectorSettings old = *settings;
    const int setting = setting_find(inspector->panel_scene->sim, name, error);
    if (setting < 0)
        return false;
    if (presses == 0)
        scene_reset(inspector->panel_scene, (size_t)setting);
    else
        scene_adjust(inspector->panel_scene, (size_t)setting, CLAMP(presses, -1e6, 1e6), NULL);
    if (setting == COMPONENT && settings->component >= settings->components)
        settings->component = presses > 0 ? 0 : MAX(0, settings->components - 1);
    update_range(inspector, old);
    return true;
}

void inspector_mark(Inspector *inspector, const KsBuffer *buffer, size_t index) {
    const InspectorSettings old = *inspector_settings(inspector);
    for (size_t i = 0; i < inspector->subject->buffers_count; i++)
        if (inspector->subject->buffers[i] == buffer)
            inspector_settings(inspector)->buffer = (int)i;
    update_range(inspector, old);
    inspector->is_open = true;
    inspector->marked = index == SIZE_MAX ? NULL : buffer;
    inspector->marked_index = index;
}
