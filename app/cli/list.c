// The `list` and `devices` subcommands print the sims, tours, commands and devices that there are.
#include "base/fault.h"
#include "cli/built_ins.h"
#include "cli/json.h"
#include "cli/json_output.h"
#include "cli/options.h"
#include "cli/subcommands.h"
#include "core/command.h"
#include "core/settings.h"
#include "session/tour_file.h"
#include "user/assignment.h"
#include "user/puzzle_files.h"
#include "user/user_code.h"

static void list_one(json_t *all, const KsSim *sim, int name_width, bool json) {
    json_array_append_new(
        all, json_pack("{ss ss ss}", "name", sim->name, "title", sim->title, "help", sim->help));
    if (!json)
        printf("%-*s %s\n", name_width, sim->name, sim->help);
}

static void list_sims(bool json) {
    json_auto_t *all = json_array();
    for (size_t i = 0; i < built_in_sims.count; i++)
        list_one(all, built_in_sims.at[i].sim, 12, json);
    if (json)
        json_set_result(json_pack("{sO}", "sims", all));
}

static void list_lessons(bool json) {
    json_auto_t *all = json_array();
    for (size_t i = 0; i < built_in_sims.lesson_count; i++)
        list_one(all, built_in_sims.lesson(i), 12, json);
    if (json)
        json_set_result(json_pack("{sO}", "lessons", all));
}

static void list_puzzles(bool json) {
    json_auto_t *all = json_array();
    g_auto(GStrv) names = puzzle_names();
    EACH_VALUE (names, name) {
        g_autoptr(Assignment) assignment = assignment_read(*name, NULL);
        list_one(all, &assignment->sketch->sim, 20, json);
    }
    if (json)
        json_set_result(json_pack("{sO}", "puzzles", all));
}

static void list_tours(bool json) {
    json_auto_t *all = json_array();
    g_auto(GStrv) names = tour_names();
    for (char **name = names; *name; name++) {
        g_autoptr(Tour) tour = tour_read(&all_commands, *name, NULL);
        json_array_append_new(all, json_pack("{ss ss ss si}", "name", *name, "title", tour->title,
                                             "help", tour->help, "stops", (int)tour->stops->len));
        if (!json)
            printf("%-18s %s\n", *name, tour->help);
    }
    if (json)
        json_set_result(json_pack("{sO}", "tours", all));
}

static void list_commands(bool json) {
    json_auto_t *all = json_array();
    g_autoptr(GPtrArray) rows = command_table_rows(&all_commands);
    for (unsigned i = 0; i < rows->len; i++) {
        const CommandInfo *info = rows->pdata[i];
        g_autofree char *keys = command_keys(info, !json);
        g_autofree char *form = g_strconcat(info->name, " ", info->usage, NULL);
        json_array_append_new(all, json_pack("{ss ss ss ss}", "name", info->name, "usage",
                                             info->usage, "keys", keys, "help", info->help));
        if (!json)
            printf("%-35s %-19s %s\n", form, keys, info->help);
    }
    if (json)
        json_set_result(json_pack("{sO}", "commands", all));
}

static void add_entry(json_t *section, const char *name, const char *help, json_t *more) {
    json_t *entry = json_pack("{ss ss}", "name", name, "help", help ? help : "");
    if (more)
        json_object_update_new(entry, more);
    json_array_append_new(section, entry);
}

static json_t *describe_sim(const Scene *scene) {
    const KsSim *sim = scene->sim;
    json_t *params = json_array();
    json_t *presets = json_array();
    json_t *kernels = json_array();
    json_t *observables = json_array();
    json_t *outputs = json_array();
    json_t *buffers = json_array();
    for (size_t i = 0; i < setting_count(sim); i++) {
        g_autofree char *range = setting_range(sim, i);
        add_entry(params, setting_name(sim, i), setting_help(sim, i),
                  json_pack("{so sb ss sb}", "default", json_setting(scene, i), "automatic",
                            i < sim->params_count && sim->params[i].automatic, "range", range,
                            "restarts", i < sim->params_count && sim->params[i].restarts));
    }
    for (size_t i = 0; i < sim->presets_count; i++)
        add_entry(presets, sim->presets[i].name, sim->presets[i].help,
                  json_pack("{ss}", "settings", sim->presets[i].settings));
    const RecordedTimes times = sketch_recorded_times(sim);
    for (size_t i = 0; i < sim->rungs_count; i++)
        add_entry(kernels, sim->rungs[i].name, sim->rungs[i].help,
                  *times.gpu.text
                      ? json_pack("{s{ss ss sf}}", "recorded", "gpu", times.gpu.text, "settings",
                                  times.settings.text, "ms", 1e3 * times.seconds[i])
                      : NULL);
    for (size_t i = 0; i < sim->observables_count; i++)
        add_entry(observables, sim->observables[i].name, sim->observables[i].help, NULL);
    for (size_t i = 0; i < sim->outputs_count; i++)
        add_entry(outputs, sim->outputs[i].extension, sim->outputs[i].help, NULL);
    for (size_t i = 0; i < sim->buffers_count; i++)
        add_entry(buffers, sim->buffers[i]->name, sim->buffers[i]->help,
                  json_pack("{ss ss}", "type", type_name(sim->buffers[i]->type), "role",
                            role_name(sim->buffers[i]->role)));
    return json_pack("{ss ss ss? so so so so so so}", "name", sim->name, "help", sim->help, "input",
                     sim->input_help, "params", params, "presets", presets, "kernels", kernels,
                     "observables", observables, "outputs", outputs, "buffers", buffers);
}

static void list_sim(const KsSim *sim, bool json) {
    g_autoptr(Scene) scene = scene_new(sim);
    json_auto_t *description = describe_sim(scene);
    if (json) {
        json_set_result(json_incref(description));
        return;
    }
    printf("%s: %s\n", sim->name, sim->help);
    if (sim->input_help)
        printf("INPUT: %s\n", sim->input_help);
    static const char *const sections[] = {"params",      "presets", "kernels",
                                           "observables", "outputs", "buffers"};
    for (size_t section = 0; section < G_N_ELEMENTS(sections); section++) {
        const json_t *entries = json_object_get(description, sections[section]);
        if (json_array_size(entries) > 0)
            printf("\n%s\n", section == 0 ? "parameters" : sections[section]);
        for (size_t i = 0; i < json_array_size(entries); i++) {
            const json_t *entry = json_array_get(entries, i);
            printf("  %-24s ", json_text_in(entry, "name"));
            if (json_text_in(entry, "role"))
                printf("%s, %s. ", json_text_in(entry, "type"), json_text_in(entry, "role"));
            puts(json_text_in(entry, "help"));
            const json_t *recorded = json_object_get(entry, "recorded");
            if (recorded)
                printf("  %-24s %s ms, as recorded on an %s at %s\n", "",
                       format_brief(json_number_value(json_object_get(recorded, "ms"))).text,
                       json_text_in(recorded, "gpu"), json_text_in(recorded, "settings"));
            if (section == 0)
                printf("  %-24s %s; default %s%s\n", "", json_text_in(entry, "range"),
                       json_is_true(json_object_get(entry, "automatic"))
                           ? "automatic"
                           : setting_shown(scene, i).text,
                       json_is_true(json_object_get(entry, "restarts")) ? "; a change restarts"
                                                                        : "");
        }
    }
}

Status cli_list(const Options *options) {
    g_autoptr(GError) error = NULL;
    if (!options_allow(options, "json", 2, &error))
        return error_report(error);
    const char *what = options->words[1];
    if (!what) {
        list_sims(options->json);
    } else if (names_match(what, "lessons")) {
        list_lessons(options->json);
    } else if (names_match(what, "puzzles")) {
        list_puzzles(options->json);
    } else if (names_match(what, "tours")) {
        list_tours(options->json);
    } else if (names_match(what, "commands")) {
        list_commands(options->json);
    } else {
        g_autoptr(UserCode) user_code = user_code_new(&built_in_sims, what, NULL, NULL, &error);
        const KsSim *sim = user_code ? user_code_find_sim(user_code, NULL, &error) : NULL;
        if (!sim)
            return error_report(error);
        list_sim(sim, options->json);
    }
    return STATUS_DONE;
}

Status cli_devices(const Options *options) {
    g_autoptr(GError) error = NULL;
    if (!options_allow(options, "json", 1, &error))
        return error_report(error);
    g_autoptr(DeviceRegistry) registry = registry_new();
    json_auto_t *devices = json_array();
    json_auto_t *missing = json_array();
    for (size_t backend = 0; backend < BACKEND_COUNT; backend++) {
        g_autoptr(GError) why = NULL;
        const GArray *infos = registry_list(registry, backend, &why);
        if (!infos) {
            json_array_append_new(missing, json_pack("{ss so}", "backend", backend_name(backend),
                                                     "reason", json_text(why->message)));
            if (!options->json)
                printf("%-9s not available: %s\n", backend_name(backend), why->message);
        }
        for (unsigned i = 0; infos && i < infos->len; i++) {
            const DeviceInfo *info = &g_array_index(infos, DeviceInfo, i);
            json_array_append_new(devices,
                                  json_pack("{ss ss so so sb sb sI}", "id", info->id, "backend",
                                            backend_name(backend), "name", json_text(info->name),
                                            "driver", json_text(info->driver), "gpu", info->is_gpu,
                                            "doubles", (info->capabilities & KS_NEEDS_DOUBLES) != 0,
                                            "memory", (json_int_t)info->memory));
            if (!options->json)
                printf("%-9s %s (%s; %s)\n", info->id, info->name, format_bytes(info->memory).text,
                       info->driver);
        }
    }
    const char *advice = registry_gpu_advice(registry);
    if (options->json)
        json_set_result(
            json_pack("{sO sO ss?}", "devices", devices, "missing", missing, "advice", advice));
    else if (advice)
        printf("\n%s.\n", advice);
    return STATUS_DONE;
}
