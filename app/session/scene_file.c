#include "session/scene_file.h"

#include <gio/gio.h>
#include <string.h>

#include "core/checkpoint.h"
#include "core/scene_input.h"
#include "core/settings.h"
#include "io/file.h"
#include "io/protected_files.h"
#include "session/scene_merge.h"
#include "session/tour.h"
#include "session/tour_parse.h"
#include "user/sketch.h"

typedef struct {
    GString *text;
    const char *path; // The file that the text is for.
    Engine *engine;
    const ViewState *view_state;
    bool keeps_state;
    const Stop *old; // The scene that is being brought up to date, or NULL.
} Writer;

// Writes a path, relative to the scene's folder if it lies below that. A name that is not plain
// text is written as a URI.
static void write_path(const Writer *writer, const char *key, const char *path) {
    g_autoptr(GFile) scene = g_file_new_for_path(writer->path);
    g_autoptr(GFile) folder = g_file_get_parent(scene);
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autofree char *relative = g_file_get_relative_path(folder, file);
    g_autofree char *uri = g_file_get_uri(file);
    const char *plain = relative ? relative : g_file_peek_path(file);
    const bool is_text = g_utf8_validate(plain, -1, NULL) && !strpbrk(plain, "\r\n\"");
    ini_write(writer->text, key, is_text ? plain : uri);
}

static bool can_read_again(const InputFile *file) {
    return !file || (file->path && g_file_test(file->path, G_FILE_TEST_IS_REGULAR));
}

static bool needs_checkpoint(const Scene *scene) {
    return scene->loads || !can_read_again(scene->param_file) ||
           (!scene->input_kind->is_streamed && !can_read_again(scene->input));
}

// Whether the setting differs from that of `defaults`, a new scene of the sim with the same input.
static bool differs_from_default(const Scene *scene, const Scene *defaults, size_t setting) {
    const KsParam *param = setting < scene->sim->params_count ? &scene->sim->params[setting] : NULL;
    const bool is_size = param && param->restarts && param->kind == KS_PARAM_INT;
    if (param && param->automatic) // A pinned size may have been chosen for this device.
        return !(((scene->automatic | (is_size ? 0 : scene->pinned)) & defaults->automatic) >>
                     setting &
                 1);
    return !g_str_equal(setting_text(scene, setting).text, setting_text(defaults, setting).text);
}

static void write_params(const Writer *writer, bool has_checkpoint) {
    const Scene *scene = engine_scene(writer->engine);
    g_autoptr(Scene) defaults = scene_new(scene->sim);
    const Stop *old = writer->old;
    if (old && old->preset)
        scene_use_preset(defaults, old->preset->bare, NULL);
    defaults->input = scene->input ? input_file_ref(scene->input) : NULL;
    if (scene->input)
        scene_apply_input_settings(defaults, NULL);
    g_string_append(writer->text, "\n[params]\n");
    for (size_t i = 0; i < setting_count(scene->sim); i++) {
        const char *name = setting_name(scene->sim, i);
        const InputFile *file = setting_file(scene, i);
        const bool is_listed = old && items_find(old->params, name);
        const bool is_automatic = i < scene->sim->params_count && scene->sim->params[i].automatic;
        if (file && !has_checkpoint)
            write_path(writer, name, file->path);
        else if (!file &&
                 (differs_from_default(scene, defaults, i) || (is_listed && !is_automatic)))
            ini_write(writer->text, name, setting_text(scene, i).text);
    }
}

// A stop records neither the theme nor the text size, as those depend on where the tour is shown.
// It records the panel only if this stop or an earlier one hides that.
static void write_view(const Writer *writer, bool is_stop) {
    const ViewState *view_state = writer->view_state;
    const WindowState *window_state = &view_state->window_state;
    const Camera camera = window_state->is_taken ? window_state->camera : CAMERA_HOME;
    const struct {
        const char *key;
        double value, default_value;
    } numbers[] = {{"zoom", camera.zoom, NAN}, {"x", camera.x, 0.5},
                   {"y", camera.y, 0.5},       {"yaw", camera.yaw, 0},
                   {"pitch", camera.pitch, 0}, {"font", is_stop ? 0 : window_state->text_steps, 0}};
    g_string_append(writer->text, "\n[view]\n");
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (numbers[i].value != numbers[i].default_value ||
            (writer->old && items_find(writer->old->views, numbers[i].key)))
            ini_write(writer->text, numbers[i].key, format_exact(numbers[i].value).text);
    if (!is_stop || window_state->panel_hidden || strstr(writer->text->str, "\npanel = off"))
        ini_write(writer->text, "panel", window_state->panel_hidden ? "off" : "on");
    if ((window_state->light && !is_stop) ||
        (writer->old && items_find(writer->old->views, "theme")))
        ini_write(writer->text, "theme", window_state->light ? "light" : "dark");
    if (view_state->shows_timing || (writer->old && items_find(writer->old->views, "timing")))
        ini_write(writer->text, "timing", view_state->shows_timing ? "on" : "off");
    if (view_state->inspected)
        ini_write(writer->text, "inspect", view_state->inspected);
}

static void write_sim(const Writer *writer) {
    const Scene *scene = engine_scene(writer->engine);
    const UserCode *user_code = writer->view_state->user_code;
    if (sim_is_built_in(engine_context(writer->engine)->sims, scene->sim) || !user_code)
        ini_write(writer->text, "sim", scene->sim->name);
    else
        write_path(writer, "sim",
                   secondary_sketch_path(scene->sim) ? secondary_sketch_path(scene->sim)
                                                     : user_code->target);
    if (user_code && user_code->folder && !user_code->sketch &&
        writer->view_state->has_user_kernels)
        write_path(writer, "kernels", user_code->folder);
    ini_write(writer->text, "seed", format_count(scene->seed).text);
}

static void write_defines(const Writer *writer) {
    const UserCode *user_code = writer->view_state->user_code;
    for (char **define = user_code ? user_code->defines : NULL; define && *define; define++)
        ini_write(writer->text, "define", *define);
}

static bool write_scene(const Writer *writer, const char *checkpoint, bool is_stop,
                        GError **error) {
    const Scene *scene = engine_scene(writer->engine);
    const UserCode *user_code = writer->view_state->user_code;
    if (user_code && user_code->is_temporary && scene->sim->independent_steps > 0)
        return refusal(error, "these launches are not kept, so a scene could not open them; record "
                              "them first, with 'kernelscope capture DIR -- PROGRAM.cu'");
    const bool needs_state = writer->keeps_state || needs_checkpoint(scene);
    g_autofree char *stem = g_strndup(writer->path, strlen(writer->path) - strlen(".ini"));
    g_autofree char *new_checkpoint = needs_state && !checkpoint ? unused_path(stem, ".npz") : NULL;
    if (new_checkpoint && !checkpoint_save(writer->engine, new_checkpoint, error))
        return false;
    scene = engine_scene(writer->engine); // Saving may have ended a step and applied settings.
    write_sim(writer);
    if (scene->input && scene->input->path && (!needs_state || scene->input_kind->is_streamed))
        write_path(writer, "input", scene->input->path);
    if (checkpoint && !needs_state)
        g_string_append_printf(writer->text,
                               "# To go on from step %s, take the # off the next line.\n# ",
                               format_count(engine_steps(writer->engine)).text);
    if (checkpoint || new_checkpoint)
        write_path(writer, "checkpoint", new_checkpoint ? new_checkpoint : checkpoint);
    write_params(writer, needs_state);
    write_view(writer, is_stop);
    return true;
}

static void write_header(const Writer *writer) {
    g_string_append_printf(writer->text, "[kernelscope]\nformat = %d\n", TOUR_FORMAT);
    write_defines(writer);
}

// Looks for a [stop] heading instead of parsing, so that a tour with a mistake is protected too.
bool scene_file_check_path(const char *path, GError **error) {
    g_autoptr(GBytes) old = g_file_test(path, G_FILE_TEST_IS_REGULAR)
                                ? file_read_unprotected(path, MAX_TOUR_SIZE, NULL)
                                : NULL;
    g_autofree char *text =
        old ? g_strndup(g_bytes_get_data(old, NULL), g_bytes_get_size(old)) : NULL;
    if (text && g_regex_match_simple("\\[\\s*stop", text, G_REGEX_RAW | G_REGEX_CASELESS, 0))
        return refusal(error,
                       "'%s' is a tour, whose stops would be lost; choose another name, or add to "
                       "it with Ctrl+T",
                       path);
    return check_writable(path, error);
}

static Tour *parse_text(const ViewState *view_state, const char *text, const char *path,
                        GError **error) {
    g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
    return tour_parse(view_state->commands, bytes, path, error);
}

// The file is read again, as it may have been edited since the run began from it.
static bool update_in_place(Engine *engine, const ViewState *view_state, const char *path,
                            GError **error) {
    G_GNUC_UNUSED g_autoptr(UpdatePermit) permit = update_permit_new(path);
    g_autoptr(GBytes) bytes =
        scene_file_check_path(path, error) ? file_read(path, MAX_TOUR_SIZE, error) : NULL;
    g_autoptr(Tour) old = bytes ? tour_parse(view_state->commands, bytes, path, error) : NULL;
    if (!old)
        return false;
    const Stop *stop = tour_stop(old, 0);
    g_autoptr(GString) text = g_string_new(NULL);
    const Writer writer = {text, path, engine, view_state, stop->checkpoint != NULL, stop};
    g_autoptr(Tour) saved = write_scene(&writer, NULL, false, error)
                                ? parse_text(view_state, text->str, path, error)
                                : NULL;
    g_autofree char *old_text = g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    g_autofree char *merged = saved ? scene_merge(old_text, old, saved) : NULL;
    g_autoptr(Tour) checked = merged ? parse_text(view_state, merged, path, error) : NULL;
    return checked && file_write_text(path, merged, error);
}

bool scene_file_save(Engine *engine, const ViewState *view_state, const char *path,
                     const char *checkpoint, GError **error) {
    if (view_state->scene_path && is_same_file(view_state->scene_path, path))
        return update_in_place(engine, view_state, path, error);
    if (!scene_file_check_path(path, error))
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    const Writer writer = {text, path, engine, view_state};
    write_header(&writer);
    return write_scene(&writer, checkpoint, false, error) &&
           file_write_text(path, text->str, error);
}

bool scene_file_add_stop(Engine *engine, const ViewState *view_state, const char *path,
                         const char *caption, bool keeps_state, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    const Writer writer = {text, path, engine, view_state, keeps_state};
    const bool exists = g_file_test(path, G_FILE_TEST_EXISTS);
    g_autoptr(GBytes) old = exists ? file_read(path, MAX_TOUR_SIZE, error) : NULL;
    if (exists && !old)
        return false;
    if (old)
        g_string_append_len(text, g_bytes_get_data(old, NULL), (gssize)g_bytes_get_size(old));
    else
        write_header(&writer);
    g_string_append(text, g_str_has_suffix(text->str, "\n") ? "\n[stop]\n" : "\n\n[stop]\n");
    g_autofree char *valid = g_utf8_make_valid(caption, -1);
    g_string_append_printf(text, "caption = %s\n", g_strdelimit(valid, "\r\n", ' '));
    if (!write_scene(&writer, NULL, true, error))
        return false;
    // The file may have been edited since it was read, and must not be left worse.
    g_autoptr(Tour) tour = parse_text(view_state, text->str, path, error);
    G_GNUC_UNUSED g_autoptr(UpdatePermit) permit = update_permit_new(path);
    return tour && (text->len <= MAX_TOUR_SIZE || refusal(error, "'%s' is full", path)) &&
           file_write_text(path, text->str, error);
}
