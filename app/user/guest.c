#include "user/guest.h"

#include <string.h>

#include "base/fault.h"
#include "base/system.h"
#include "io/file.h"
#include "user/plugin.h"

static bool check_defines(GStrv defines, GError **error) {
    for (char **define = defines; define && *define; define++)
        if (!g_regex_match_simple("^[A-Za-z_]\\w*(=[^\\n\\r]*)?\\z", *define, G_REGEX_RAW, 0))
            return refusal(error, "-D takes NAME or NAME=VALUE, not '%s'", *define);
    return true;
}

Guest *guest_new(const SimList *sims, const char *target, const char *kernels, GStrv defines,
                 GError **error) {
    g_autoptr(Guest) guest = g_new0(Guest, 1);
    const bool is_sketch = target && is_sketch_path(target);
    guest->sims = sims;
    guest->target = g_strdup(target);
    guest->folder = is_sketch ? g_path_get_dirname(target) : g_strdup(kernels);
    guest->sketch = is_sketch ? g_path_get_basename(target) : NULL;
    guest->defines = g_strdupv(defines);
    guest->sketches = g_ptr_array_new_with_free_func(sketch_free);
    if (is_sketch && kernels) {
        (void)refusal(error, "a sketch is reloaded by itself, so it takes no --kernels");
        return NULL;
    }
    if (target && is_plugin_path(target) && !(guest->plugin = plugin_load(target, error)))
        return NULL;
    return check_defines(defines, error) ? g_steal_pointer(&guest) : NULL;
}

void guest_free(Guest *guest) {
    g_free(guest->target);
    g_free(guest->folder);
    g_free(guest->sketch);
    g_strfreev(guest->defines);
    g_ptr_array_unref(guest->sketches);
    g_free(guest);
}

Edition *guest_read(const Guest *guest, GError **error) {
    return edition_read(guest->folder, guest->sketch, error);
}

const KsSim *guest_sketch(Guest *guest, const Edition *edition, GError **error) {
    Sketch *sketch =
        edition ? sketch_read(edition, guest->defines, error) : sketch_blank(guest->sketch);
    if (sketch)
        g_ptr_array_add(guest->sketches, sketch);
    return sketch ? sketch_sim(sketch) : NULL;
}

const KsSim *guest_find_sim(Guest *guest, Catalog *catalog, GError **error) {
    g_autoptr(Edition) edition = guest->folder ? guest_read(guest, error) : NULL;
    if (guest->folder && !edition)
        return NULL;
    if (catalog)
        catalog_use_edition(catalog, edition);
    return guest->sketch   ? guest_sketch(guest, edition, error)
           : guest->plugin ? guest->plugin
                           : sim_list_find(guest->sims, guest->target, error);
}

void guest_set_up(const Guest *guest, Catalog *catalog, bool fast_math) {
    Setup *setup = catalog_setup(catalog);
    setup->defines = guest->defines;
    setup->fast_math = fast_math;
    setup->wants_compiler = guest->folder || guest->defines || fast_math;
    setup->is_plugin = guest->plugin != NULL;
}

static const KsProgram *declared_program(const KsSim *sim, const char *path) {
    for (size_t i = 0; i < sim->rungs_count; i++)
        if (sim->rungs[i].program && g_str_equal(sim->rungs[i].program->path, path))
            return sim->rungs[i].program;
    return g_str_equal(sim->program->path, path) ? sim->program : NULL;
}

static bool is_beyond(const KsSim *sim, const KsProgram *program, const Device *device) {
    for (size_t i = 0; i < sim->rungs_count; i++)
        if (sim->rungs[i].program == program && sim->rungs[i].needs & ~device_info(device)->offers)
            return true;
    return false;
}

bool guest_build_edits(const Edition *edition, const KsSim *sim, Device *device, GError **error) {
    if (!edition || edition->sketch)
        return true;
    g_auto(GStrv) paths = sim_kernel_files(sim);
    for (char **path = paths; *path; path++) {
        const KsProgram other = {*path};
        const KsProgram *declared = declared_program(sim, *path);
        const bool is_program = has_extension(*path, ".cl") && !is_beyond(sim, declared, device);
        g_autoptr(Source) source = is_program ? edition_source(edition, &other, NULL, error) : NULL;
        if (is_program && (!source || (source->is_users &&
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
