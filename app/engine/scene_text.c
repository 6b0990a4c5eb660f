// A scene as an INI file. docs/files.md describes the format.
#include "engine/scene.h"

enum { FORMAT_VERSION = 1 };
static const char head[] = "kernelscope";
static const char settings[] = "params";

char *scene_to_text(const Scene *scene, uint64_t step) {
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_key_file_set_integer(file, head, "format", FORMAT_VERSION);
    g_key_file_set_string(file, head, "sim", scene->sim->name);
    g_key_file_set_uint64(file, head, "seed", scene->seed);
    g_key_file_set_uint64(file, head, "step", step);
    for (size_t i = 0; i < setting_count(scene->sim); i++)
        g_key_file_set_string(file, settings, setting_name(scene->sim, i),
                              setting_text(scene, i).text);
    return g_key_file_to_data(file, NULL, NULL);
}

static char *read_text(GKeyFile *file, const char *group, const char *key, GError **error) {
    char *text = g_key_file_get_value(file, group, key, NULL);
    if (!text)
        (void)refusal(error, "its scene does not give '%s'", key);
    return text ? g_strstrip(text) : NULL;
}

static bool read_count(GKeyFile *file, const char *key, uint64_t max, uint64_t *value,
                       GError **error) {
    g_autofree char *text = read_text(file, head, key, error);
    return text && parse_count(text, key, max, value, error);
}

static bool read_format(GKeyFile *file, const char *text, GError **error) {
    uint64_t format = 0;
    if (!g_key_file_load_from_data(file, text, (gsize)-1, G_KEY_FILE_NONE, NULL))
        return refusal(error, "its scene is damaged");
    return read_count(file, "format", G_MAXINT, &format, error) &&
           (format == FORMAT_VERSION ||
            refusal(error,
                    "it has format %d, and this version reads format %d; use a newer "
                    "Kernelscope",
                    (int)format, FORMAT_VERSION));
}

Scene *scene_from_text(const char *text, uint64_t *step, GError **error) {
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (!read_format(file, text, error))
        return NULL;
    g_autofree char *name = read_text(file, head, "sim", error);
    const KsSim *sim = name ? sim_find(name, error) : NULL;
    if (!sim)
        return NULL;

    g_autoptr(Scene) scene = scene_new(sim);
    bool ok = read_count(file, "seed", UINT64_MAX, &scene->seed, error) &&
              read_count(file, "step", INT64_MAX, step, error);
    g_auto(GStrv) keys = g_key_file_get_keys(file, settings, NULL, NULL);
    for (char **key = keys; ok && key && *key; key++) {
        g_autofree char *value = read_text(file, settings, *key, error);
        ok = value && scene_set(scene, *key, value, error);
    }
    return ok ? g_steal_pointer(&scene) : NULL;
}
