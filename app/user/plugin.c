#include "user/plugin.h"

#include <gmodule.h>

#include "io/file.h"
#include "io/protected_files.h"

bool is_plugin_path(const char *path) {
    return has_extension(path, ".so");
}

static const char *first_missing(const KsSim *sim) {
    const struct {
        const char *name;
        bool is_present;
    } required[] = {
        {"name", sim->name},
        {"title", sim->title},
        {"help", sim->help},
        {"presets", sim->presets_count > 0},
        {"step_name", sim->step_name},
        {"rate_unit", sim->rate_unit},
        {"layout", sim->layout},
        {"start", sim->start},
        {"step", sim->step},
        {"program", sim->program},
        {"rungs", sim->rungs_count > MAX(sim->best_on_gpu, sim->best_on_cpu)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(required); i++)
        if (!required[i].is_present)
            return required[i].name;
    for (size_t i = 0; i < sim->params_count; i++)
        if (!sim->params[i].help)
            return "help for each parameter";
    return NULL;
}

static bool check_plugin(const KsPlugin *plugin, GError **error) {
    if (!plugin)
        return refusal(error, "it is not a Kernelscope plug-in, as it has no KS_PLUGIN()");
    if (plugin->interface_version != KS_INTERFACE_VERSION)
        return refusal(error,
                       "it was built for version %u of the interface, and this is version %d; "
                       "build it again with this Kernelscope's header",
                       plugin->interface_version, KS_INTERFACE_VERSION);
    const char *missing = first_missing(plugin->sim);
    return !missing || refusal(error, "its KsSim needs %s", missing);
}

const KsSim *plugin_load(const char *path, GError **error) {
    protect_input(path);
    // A bare name would be looked for among the system's libraries.
    g_autofree char *explicit_path =
        g_path_is_absolute(path) ? g_strdup(path) : g_strconcat("./", path, NULL);
    GModule *module = g_module_open(explicit_path, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
    const KsPlugin *plugin = NULL;
    if (module)
        g_module_symbol(module, "ks_plugin", (void **)&plugin);
    else
        (void)refusal(error, "%s", g_module_error());
    if (module && check_plugin(plugin, error))
        return plugin->sim;
    g_prefix_error(error, "cannot load '%s': ", path);
    return NULL;
}
