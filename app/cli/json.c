#include "cli/json.h"

#include "core/settings.h"

json_t *json_number(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_spread(Spread spread) {
    return json_pack("{so so so}", "median", json_number(spread.median), "mean",
                     json_number(spread.mean), "spread", json_number(spread.deviation));
}

json_t *json_text(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *json_text_or_null(const char *text) {
    return text && *text ? json_text(text) : json_null();
}

static json_t *line_or_null(unsigned line) {
    return line > 0 ? json_integer(line) : json_null();
}

json_t *json_fault(const Fault *fault, const char *message) {
    return json_pack("{ss so so so so so}", "kind", fault_kind_name(fault->kind), "kernel",
                     json_text_or_null(fault->kernel), "file", json_text_or_null(fault->file),
                     "line", line_or_null(fault->line), "other_line",
                     line_or_null(fault->other_line), "message", json_text(message));
}

json_t *json_logged_faults(void) {
    json_t *faults = json_array();
    for (size_t i = 0; i < fault_log_count(); i++)
        json_array_append_new(faults,
                              json_fault(&fault_log_at(i)->fault, fault_log_at(i)->message));
    return faults;
}

json_t *json_observables(const Engine *engine) {
    const KsSim *sim = engine_sim(engine);
    json_t *observables = json_object();
    for (size_t i = 0; i < sim->observables_count; i++)
        json_object_set_new(observables, sim->observables[i].name,
                            json_number(engine_observables(engine)->values[i]));
    return observables;
}

json_t *json_setting(const Scene *scene, size_t setting) {
    const InputFile *file = setting_file(scene, setting);
    if (file)
        return json_text(file->path ? file->path : file->name);
    const ShortString text = setting_text(scene, setting);
    double number = 0;
    if (!parse_real(text.text, "", &number, NULL)) // A box's three commas make it no number.
        return json_string(text.text);
    const KsSim *sim = scene->sim;
    if (setting >= sim->params_count || sim->params[setting].kind == KS_PARAM_REAL)
        return json_real(number);
    return sim->params[setting].choices ? json_string(text.text) : json_integer((json_int_t)number);
}

json_t *json_settings(const Engine *engine) {
    const KsSim *sim = engine_sim(engine);
    json_t *settings = json_object();
    for (size_t i = 0; i < setting_count(sim); i++)
        json_object_set_new(settings, setting_name(sim, i), json_setting(engine_scene(engine), i));
    json_object_set_new(settings, "kernel", json_string(engine_rung(engine)->name));
    return settings;
}

json_t *json_with_counts(json_t *object, const Counts *counts) {
    for (size_t kind = 0; kind < COUNT_KINDS; kind++)
        json_object_set_new(object, count_name(kind), json_integer((json_int_t)counts->of[kind]));
    return object;
}

const char *json_text_in(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}
