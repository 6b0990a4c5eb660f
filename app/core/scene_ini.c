#include "core/scene_ini.h"

#include <string.h>

#include "core/settings.h"
#include "media/colour_profile.h"

enum { FORMAT_VERSION = 1, MAX_ENTRIES = 4096 };
static const char main_group[] = "kernelscope";
static const char settings_group[] = "params";
static const char input[] = "input";
static const char param_file[] = "file";
static const char video[] = "video";
static const char automatic_key[] = "automatic";

// A URI keeps every byte of a name, which need not be text.
static void write_video(GKeyFile *file, const InputFile *played) {
    g_autofree char *uri = played->path ? g_filename_to_uri(played->path, NULL, NULL) : NULL;
    if (uri)
        g_key_file_set_string(file, video, "file", uri);
    g_key_file_set_uint64(file, video, "width", played->video.width);
    g_key_file_set_uint64(file, video, "height", played->video.height);
}

static void write_names(GKeyFile *file, const char *group, const char *key, GStrv names) {
    if (names)
        g_key_file_set_string_list(file, group, key, (const char **)names, g_strv_length(names));
}

static void write_input_file(GKeyFile *file, const char *group, const InputFile *kept) {
    g_key_file_set_string(file, group, "name", kept->name);
    g_key_file_set_uint64(file, group, "rows", kept->rows);
    g_key_file_set_uint64(file, group, "columns", kept->columns);
    if (kept->profile)
        g_key_file_set_uint64(file, group, "profile_size", g_bytes_get_size(kept->profile));
    if (kept->pages > 1) {
        g_key_file_set_uint64(file, group, "page", kept->page);
        g_key_file_set_uint64(file, group, "pages", kept->pages);
    }
    if (kept->units.offset != 0 || kept->units.scale != 1) {
        g_key_file_set_double(file, group, "offset", kept->units.offset);
        g_key_file_set_double(file, group, "scale", kept->units.scale);
    }
    write_names(file, group, "column_names", kept->column_names);
    write_names(file, group, "class_names", kept->class_names);
    write_names(file, group, "spellings", kept->spellings);
    if (kept->roles)
        g_key_file_set_string(file, group, "roles", kept->roles);
    if (kept->carried)
        g_key_file_set_uint64(file, group, "carried_size", g_bytes_get_size(kept->carried));
    if (*kept->class_column.text)
        g_key_file_set_string(file, group, "class_column", kept->class_column.text);
}

// Whether the setting is a buffer size that a sketch gives as a bare number, and is unchanged. Such
// a size is not saved, so that a later edit of the sketch takes effect.
static bool is_literal_sketch_size(const Scene *scene, size_t setting) {
    const KsSim *sim = scene->sim;
    return !setting_applies(scene, setting) && sim->params[setting].restarts &&
           !sim->params[setting].automatic &&
           scene_get(scene, &sim->params[setting]) == sim->params[setting].initial;
}

static void write_automatic(GKeyFile *file, const Scene *scene) {
    g_autoptr(GString) names = g_string_new(NULL);
    bool can_have_any = false;
    for (size_t i = 0; i < scene->sim->params_count; i++) {
        const KsParam *param = &scene->sim->params[i];
        can_have_any |= param->automatic != NULL;
        if (param->automatic && (scene->automatic | scene->pinned) >> i & 1)
            g_string_append_printf(names, "%s;", param->name);
    }
    if (can_have_any)
        g_key_file_set_value(file, main_group, automatic_key, names->str);
}

char *scene_to_text(const SimList *sims, const Scene *scene, uint64_t step) {
    const bool is_user_sim = !sim_is_built_in(sims, scene->sim);
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_key_file_set_integer(file, main_group, "format", FORMAT_VERSION);
    g_key_file_set_string(file, main_group, "sim", scene->sim->name);
    if (is_user_sim)
        g_key_file_set_boolean(file, main_group, "own", true);
    g_key_file_set_uint64(file, main_group, "seed", scene->seed);
    if (scene->sim->load && scene->first_seed != scene->seed)
        g_key_file_set_uint64(file, main_group, "first_seed", scene->first_seed);
    g_key_file_set_uint64(file, main_group, "step", step);
    write_automatic(file, scene);
    for (size_t i = 0; i < setting_count(scene->sim); i++)
        if (!is_user_sim || !is_literal_sketch_size(scene, i))
            g_key_file_set_string(file, settings_group, setting_name(scene->sim, i),
                                  setting_text(scene, i).text);
    if (scene->input && scene->input_kind->is_streamed)
        write_video(file, scene->input);
    else if (scene->input)
        write_input_file(file, input, scene->input);
    if (scene->param_file)
        write_input_file(file, param_file, scene->param_file);
    return g_key_file_to_data(file, NULL, NULL);
}

static char *read_text(GKeyFile *file, const char *group, const char *key, GError **error) {
    char *text = g_key_file_get_value(file, group, key, NULL);
    if (!text)
        (void)refusal(error, "its scene does not give '%s'", key);
    return text ? g_strstrip(text) : NULL;
}

static bool read_count(GKeyFile *file, const char *group, const char *key, uint64_t max,
                       uint64_t *value, GError **error) {
    g_autofree char *text = read_text(file, group, key, error);
    return text && parse_count(text, key, max, value, error);
}

// Counts the lines and the names in lists. Parsing each takes far more time and memory than its
// text does.
static size_t count_entries(const char *text) {
    size_t count = 0;
    for (bool is_escaped = false; *text != '\0'; text++) {
        count += *text == '\n' || (*text == ';' && !is_escaped);
        is_escaped = *text == '\\' && !is_escaped;
    }
    return count;
}

// GKeyFile loads a text with other escapes too, and then fails to give the values that have them.
static bool has_valid_escapes(const char *text) {
    for (const char *escape = strchr(text, '\\'); escape; escape = strchr(escape + 2, '\\'))
        if (escape[1] == '\0' || !strchr("sntr\\;", escape[1]))
            return false;
    return true;
}

static bool read_format(GKeyFile *file, const char *text, GError **error) {
    uint64_t format = 0;
    if (count_entries(text) > MAX_ENTRIES)
        return refusal(error, "its scene has more than %d lines and names", MAX_ENTRIES);
    if (!has_valid_escapes(text) ||
        !g_key_file_load_from_data(file, text, (gsize)-1, G_KEY_FILE_NONE, NULL))
        return refusal(error, "its scene is damaged");
    return read_count(file, main_group, "format", G_MAXINT, &format, error) &&
           (format == FORMAT_VERSION ||
            refusal(error,
                    "it has format %d, and this version reads format %d; use a newer "
                    "Kernelscope",
                    (int)format, FORMAT_VERSION));
}

static bool read_video(GKeyFile *file, Scene *scene, GError **error) {
    uint64_t width = 0;
    uint64_t height = 0;
    if (!g_key_file_has_group(file, video))
        return true;
    if (!read_count(file, video, "width", MAX_VIDEO_PIXELS, &width, error) ||
        !read_count(file, video, "height", MAX_VIDEO_PIXELS, &height, error))
        return false;
    g_autofree char *uri = g_key_file_get_value(file, video, "file", NULL);
    scene->input = input_file_new(video, 0, 0);
    scene->input->video = (VideoInfo){(uint32_t)width, (uint32_t)height};
    scene->input->path = uri ? g_filename_from_uri(g_strstrip(uri), NULL, NULL) : NULL;
    return !uri || scene->input->path ||
           refusal(error, "its scene names the video '%s', which is not a file:// address", uri);
}

// Reads an image's page, its profile's size and its units, each of which may be left out.
static bool read_image_keys(GKeyFile *file, const char *group, InputFile *kept, GError **error) {
    uint64_t page = 1;
    uint64_t pages = 1;
    if (g_key_file_has_key(file, group, "pages", NULL) &&
        !(read_count(file, group, "pages", G_MAXUINT32, &pages, error) &&
          read_count(file, group, "page", pages, &page, error)))
        return false;
    if (g_key_file_has_key(file, group, "profile_size", NULL) &&
        !read_count(file, group, "profile_size", MAX_PROFILE_BYTES, &kept->profile_size, error))
        return false;
    kept->page = (uint32_t)page;
    kept->pages = (uint32_t)pages;
    if (g_key_file_has_key(file, group, "scale", NULL))
        kept->units = (KsUnits){g_key_file_get_double(file, group, "offset", NULL),
                                g_key_file_get_double(file, group, "scale", NULL)};
    return (isfinite(kept->units.offset) && isfinite(kept->units.scale) && kept->units.scale > 0) ||
           refusal(error, "its scene gives its input an offset or a scale that is out of range");
}

static bool read_input_file(GKeyFile *file, const char *group, InputFile **kept, GError **error) {
    uint64_t rows = 0;
    uint64_t columns = 0;
    if (!g_key_file_has_group(file, group))
        return true;
    if (!read_count(file, group, "rows", G_MAXINT, &rows, error) ||
        !read_count(file, group, "columns", G_MAXINT, &columns, error))
        return false;
    g_autofree char *name = g_key_file_get_string(file, group, "name", NULL);
    *kept = input_file_new(name ? name : group, rows, columns);
    (*kept)->column_names = g_key_file_get_string_list(file, group, "column_names", NULL, NULL);
    (*kept)->class_names = g_key_file_get_string_list(file, group, "class_names", NULL, NULL);
    (*kept)->spellings = g_key_file_get_string_list(file, group, "spellings", NULL, NULL);
    (*kept)->roles = g_key_file_get_string(file, group, "roles", NULL);
    g_autofree char *heading = g_key_file_get_string(file, group, "class_column", NULL);
    (*kept)->class_column = short_string(heading ? heading : "");
    if (g_key_file_has_key(file, group, "carried_size", NULL) &&
        !read_count(file, group, "carried_size", MAX_INPUT_FILE_SIZE, &(*kept)->carried_size,
                    error))
        return false;
    return read_image_keys(file, group, *kept, error);
}

static const KsSim *read_sim(GKeyFile *file, const SimList *sims, const KsSim *user_sim,
                             GError **error) {
    g_autofree char *name = g_key_file_get_string(file, main_group, "sim", NULL);
    if (!name)
        (void)refusal(error, "its scene does not give 'sim'");
    else if (user_sim && !g_str_equal(g_strstrip(name), user_sim->name))
        (void)refusal(error, "it belongs to '%s', and not to '%s'", name, user_sim->name);
    else if (!user_sim && g_key_file_get_boolean(file, main_group, "own", NULL))
        (void)refusal(error, "it belongs to the sketch or plug-in '%s'; name that file before it",
                      name);
    else
        return user_sim ? user_sim : sim_list_find(sims, g_strstrip(name), error);
    return NULL;
}

// Pins the parameters that the text lists as automatic. If it has no such list, all that can be
// automatic are marked so, for scene_pin_defaults() to decide.
static void read_automatic(GKeyFile *file, Scene *scene) {
    g_auto(GStrv) names = g_key_file_get_string_list(file, main_group, automatic_key, NULL, NULL);
    scene->automatic = 0;
    for (size_t i = 0; i < scene->sim->params_count; i++) {
        const KsParam *param = &scene->sim->params[i];
        if (param->automatic && !names)
            scene->automatic |= (uint64_t)1 << i;
        else if (param->automatic && g_strv_contains((const char **)names, param->name))
            scene->pinned |= (uint64_t)1 << i;
    }
}

Scene *scene_from_text(const SimList *sims, const char *text, const KsSim *user_sim, uint64_t *step,
                       GError **error) {
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (!read_format(file, text, error))
        return NULL;
    const KsSim *sim = read_sim(file, sims, user_sim, error);
    if (!sim)
        return NULL;

    g_autoptr(Scene) scene = scene_new(sim);
    bool ok =
        read_count(file, main_group, "seed", UINT64_MAX, &scene->seed, error) &&
        read_count(file, main_group,
                   g_key_file_has_key(file, main_group, "first_seed", NULL) ? "first_seed" : "seed",
                   UINT64_MAX, &scene->first_seed, error) &&
        read_count(file, main_group, "step", INT64_MAX, step, error) &&
        (scene->input_kind->is_streamed ? read_video(file, scene, error)
                                        : read_input_file(file, input, &scene->input, error)) &&
        read_input_file(file, param_file, &scene->param_file, error);
    g_auto(GStrv) keys = g_key_file_get_keys(file, settings_group, NULL, NULL);
    for (char **key = keys; ok && key && *key; key++) {
        g_autofree char *value = read_text(file, settings_group, *key, error);
        const bool is_removed =
            user_sim && setting_find(user_sim, *key, NULL) < 0; // An edit removed it.
        // A checkpoint holds a parameter's file itself, so it must not name a path.
        ok = value && (is_removed || (setting_check_no_path(sim, *key, value, error) &&
                                      scene_set(scene, *key, value, error)));
    }
    read_automatic(file, scene);
    return ok ? g_steal_pointer(&scene) : NULL;
}
