#include "user/user_code.h"

#include <string.h>

#include "base/fault.h"
#include "base/system.h"
#include "io/file.h"
#include "user/plugin.h"
#include "user/puzzle.h"
#include "user/puzzle_files.h"
#include "user/recording.h"
#include "user/recording_sim.h"

static bool check_defines(GStrv defines, GError **error) {
    for (char **define = defines; define && *define; define++)
        if (!g_regex_match_simple("^[A-Za-z_]\\w*(=[^\\n\\r]*)?\\z", *define, G_REGEX_RAW, 0))
            return refusal(error, "-D takes NAME or NAME=VALUE, not '%s'", *define);
    return true;
}

bool is_reloadable_path(const char *path) {
    return is_sketch_path(path) || is_recording_path(path);
}

static void name_files(UserCode *user_code, const char *target, const char *kernels) {
    if (target && is_recording_path(target)) {
        user_code->recording = recording_folder(target);
        user_code->target = g_build_filename(user_code->recording, RECORDING_INDEX, NULL);
        user_code->folder = g_build_filename(user_code->recording, RECORDING_SOURCES, NULL);
        user_code->sketch = g_strdup(RECORDING_INDEX);
        return;
    }
    const bool is_sketch = target && is_sketch_path(target);
    user_code->target = g_strdup(target);
    user_code->folder = is_sketch ? g_path_get_dirname(target) : g_strdup(kernels);
    user_code->sketch = is_sketch ? g_path_get_basename(target) : NULL;
}

UserCode *user_code_new(const SimList *sims, const char *target, const char *kernels, GStrv defines,
                        GError **error) {
    g_autoptr(UserCode) user_code = g_new0(UserCode, 1);
    user_code->sims = sims;
    name_files(user_code, target, kernels);
    user_code->recording_sims = g_ptr_array_new_with_free_func(recording_sim_free);
    user_code->recorded_sources = g_hash_table_new(NULL, NULL);
    user_code->defines = g_strdupv(defines);
    user_code->sketches = g_ptr_array_new_with_free_func(sketch_free);
    user_code->puzzles = g_ptr_array_new_with_free_func(puzzle_free);
    user_code->secondaries = g_ptr_array_new_with_free_func((GDestroyNotify)user_code_free);
    user_code->sketch_sources =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)source_set_unref);
    if (user_code->sketch && kernels) {
        (void)refusal(error, "a %s is reloaded by itself, so it takes no --kernels",
                      user_code->recording ? "recording" : "sketch");
        return NULL;
    }
    if (target && is_plugin_path(target) && !(user_code->plugin = plugin_load(target, error)))
        return NULL;
    return check_defines(defines, error) ? g_steal_pointer(&user_code) : NULL;
}

void user_code_free(UserCode *user_code) {
    g_free(user_code->target);
    g_free(user_code->folder);
    g_free(user_code->sketch);
    g_free(user_code->recording);
    g_ptr_array_unref(user_code->recording_sims);
    g_hash_table_unref(user_code->recorded_sources);
    g_strfreev(user_code->defines);
    g_ptr_array_unref(user_code->sketches);
    g_ptr_array_unref(user_code->puzzles);
    g_clear_pointer(&user_code->secondaries, g_ptr_array_unref);
    g_hash_table_unref(user_code->sketch_sources);
    g_clear_pointer(&user_code->loaded, source_set_unref);
    g_free(user_code);
}

UserCode *user_code_secondary(const UserCode *user_code, const char *path) {
    for (unsigned i = 0; path && i < user_code->secondaries->len; i++) {
        UserCode *secondary = user_code->secondaries->pdata[i];
        g_autofree char *shown = source_set_path(secondary->loaded, secondary->sketch);
        if (g_str_equal(shown, path) || is_same_file(secondary->target, path))
            return secondary;
    }
    return NULL;
}

bool user_code_add_secondary(UserCode *user_code, const char *path, GError **error) {
    if (user_code_secondary(user_code, path))
        return true;
    g_autoptr(UserCode) secondary =
        user_code_new(user_code->sims, path, NULL, user_code->defines, error);
    if (!secondary)
        return false;
    g_clear_pointer(&secondary->secondaries, g_ptr_array_unref);
    g_hash_table_unref(secondary->sketch_sources);
    secondary->sketch_sources = g_hash_table_ref(user_code->sketch_sources);
    if (!(secondary->loaded = user_code_read(secondary, error)) ||
        !(secondary->current = user_code_sketch(secondary, secondary->loaded, error)))
        return false;
    g_ptr_array_add(user_code->secondaries, g_steal_pointer(&secondary));
    return true;
}

SourceSet *user_code_read(const UserCode *user_code, GError **error) {
    return user_code->recording ? recording_read_sources(user_code->recording, error)
                                : source_set_read(user_code->folder, user_code->sketch, error);
}

static const KsSim *open_recording(UserCode *user_code, const SourceSet *source_set,
                                   GError **error) {
    RecordingSim *opened = recording_sim_new(source_set, user_code->recorded_sources, error);
    if (opened)
        g_ptr_array_add(user_code->recording_sims, opened);
    return opened ? recording_sim_of(opened) : NULL;
}

static const KsSim *open_puzzle(UserCode *user_code, const SourceSet *source_set, const char *name,
                                GError **error) {
    Puzzle *puzzle = puzzle_new(source_set, name, error);
    if (puzzle)
        g_ptr_array_add(user_code->puzzles, puzzle);
    return puzzle ? puzzle_sim(puzzle) : NULL;
}

const KsSim *user_code_sketch(UserCode *user_code, const SourceSet *source_set, GError **error) {
    if (user_code->recording && source_set)
        return open_recording(user_code, source_set, error);
    g_autofree char *puzzle =
        source_set && user_code->secondaries ? puzzle_named_in(source_set) : NULL;
    if (puzzle)
        return open_puzzle(user_code, source_set, puzzle, error);
    Sketch *sketch = source_set
                         ? sketch_read(source_set, user_code->defines, error)
                         : sketch_blank(user_code->recording ? "Launches.cl" : user_code->sketch);
    if (sketch)
        g_ptr_array_add(user_code->sketches, sketch);
    if (sketch && !user_code->secondaries) {
        sketch_set_secondary(sketch);
        g_hash_table_insert(user_code->sketch_sources, (void *)sketch_sim(sketch)->program,
                            source_set_ref((SourceSet *)source_set));
    }
    return sketch ? sketch_sim(sketch) : NULL;
}

const KsSim *user_code_find_sim(UserCode *user_code, DeviceRegistry *registry, GError **error) {
    g_autoptr(SourceSet) source_set = user_code->folder ? user_code_read(user_code, error) : NULL;
    if (user_code->folder && !source_set)
        return NULL;
    if (registry)
        registry_use_source_set(registry, source_set);
    return user_code->sketch   ? user_code_sketch(user_code, source_set, error)
           : user_code->plugin ? user_code->plugin
                               : sim_list_find(user_code->sims, user_code->target, error);
}

void user_code_set_up(const UserCode *user_code, DeviceRegistry *registry, bool fast_math) {
    Setup *setup = registry_setup(registry);
    setup->defines = user_code->defines;
    setup->sketch_sources = user_code->sketch_sources;
    setup->recorded_sources = user_code->recorded_sources;
    setup->fast_math = fast_math;
    setup->wants_compiler = user_code->folder || user_code->defines || fast_math;
    setup->is_plugin = user_code->plugin != NULL;
}

static const KsProgram *declared_program(const KsSim *sim, const char *path) {
    for (size_t i = 0; i < sim->rungs_count; i++)
        if (sim->rungs[i].program && g_str_equal(sim->rungs[i].program->path, path))
            return sim->rungs[i].program;
    return g_str_equal(sim->program->path, path) ? sim->program : NULL;
}

static bool is_unsupported(const KsSim *sim, const KsProgram *program, const Device *device) {
    for (size_t i = 0; i < sim->rungs_count; i++)
        if (sim->rungs[i].program == program &&
            sim->rungs[i].needs & ~device_info(device)->capabilities)
            return true;
    return false;
}

bool user_code_build_edits(const SourceSet *source_set, const KsSim *sim, Device *device,
                           GError **error) {
    if (!source_set || source_set->sketch)
        return true;
    g_auto(GStrv) paths = sim_kernel_files(sim);
    for (char **path = paths; *path; path++) {
        const KsProgram other = {*path};
        const KsProgram *declared = declared_program(sim, *path);
        const bool is_program =
            has_extension(*path, ".cl") && !is_unsupported(sim, declared, device);
        g_autoptr(Source) source =
            is_program ? source_set_source(source_set, &other, NULL, error) : NULL;
        if (is_program && (!source || (source->is_user_code &&
                                       !(declared ? device_build(device, declared, error)
                                                  : device_try_build(device, &other, error)))))
            return source ? false : error_set_build_fault(error);
    }
    return true;
}

GStrv sim_kernel_files(const KsSim *sim) {
    GPtrArray *paths = g_ptr_array_new();
    const char *own = sim->program->path;
    const size_t folder_length = strcspn(own, "/") + 1;
    g_auto(GStrv) all = embedded_files("kernels");
    for (char **path = all; *path; path++)
        if (strncmp(*path, own, folder_length) == 0)
            g_ptr_array_add(paths, g_strdup(*path));
    for (unsigned i = 0; i < paths->len; i++) {
        g_autofree char *whole = g_strconcat("kernels/", paths->pdata[i], NULL);
        g_auto(GStrv) included = source_includes(embedded_text(whole));
        for (char **path = included; *path; path++)
            if (g_strv_contains((const char *const *)all, *path) &&
                !g_ptr_array_find_with_equal_func(paths, *path, g_str_equal, NULL))
                g_ptr_array_add(paths, g_strdup(*path));
    }
    return names_sorted(paths);
}
