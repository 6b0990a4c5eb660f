#include "session/deferred_commands.h"

#include "core/checkpoint.h"
#include "session/save.h"

Deferred deferred_new(void) {
    return (Deferred){{.ends = true},
                      g_array_new(FALSE, FALSE, sizeof(KsStroke)),
                      g_ptr_array_new_with_free_func(g_free)};
}

void deferred_clear(Deferred *deferred) {
    g_array_unref(deferred->strokes);
    g_ptr_array_unref(deferred->saves);
}

static void add_stroke(Deferred *deferred, KsPoint to, bool begins, bool ends) {
    KsStroke *stroke = &deferred->stroke;
    if (stroke->ends)
        return;
    stroke->begins = begins;
    stroke->ends = ends;
    stroke->from_x = stroke->to_x;
    stroke->from_y = stroke->to_y;
    stroke->to_x = to.x;
    stroke->to_y = to.y;
    g_array_append_val(deferred->strokes, *stroke);
}

void deferred_press(Deferred *deferred, KsPoint at, double radius, bool shifted) {
    deferred->stroke =
        (KsStroke){.to_x = at.x, .to_y = at.y, .radius = radius, .shifted = shifted, .origin = at};
    add_stroke(deferred, at, true, false);
}

void deferred_drag(Deferred *deferred, KsPoint to) {
    add_stroke(deferred, to, false, false);
}

void deferred_release(Deferred *deferred) {
    add_stroke(deferred, (KsPoint){deferred->stroke.to_x, deferred->stroke.to_y}, false, true);
}

void deferred_drop_strokes(Deferred *deferred) {
    g_array_set_size(deferred->strokes, 0);
    deferred->stroke.ends = true;
}

void deferred_save(Deferred *deferred, const char *path) {
    g_ptr_array_add(deferred->saves, g_strdup(path));
}

// With an empty path, saves a scene and a checkpoint under the first number that is free for both.
static bool save(const Controls *controls, const ViewState *view_state, const char *path,
                 GError **error) {
    Engine *engine = controls->engine;
    if (*path)
        return save_to(engine, view_state, path, error) && controls_say(controls, "Saved %s", path);
    for (unsigned number = 1;; number++) {
        g_autofree char *scene = g_strdup_printf("%s-%u.ini", engine_sim(engine)->name, number);
        g_autofree char *state = g_strdup_printf("%s-%u.npz", engine_sim(engine)->name, number);
        if (!g_file_test(scene, G_FILE_TEST_EXISTS) && !g_file_test(state, G_FILE_TEST_EXISTS))
            return checkpoint_save(engine, state, error) &&
                   scene_file_save(engine, view_state, scene, state, error) &&
                   controls_say(controls, "Saved %s, and its state in %s", scene, state);
    }
}

bool deferred_flush(Deferred *deferred, const Controls *controls, const ViewState *view_state,
                    GError **error) {
    GArray *strokes = deferred->strokes;
    GPtrArray *saves = deferred->saves;
    if (engine_is_mid_step(controls->engine))
        return true;
    bool ok = strokes->len == 0 ||
              engine_drag(controls->engine, (KsStroke *)strokes->data, strokes->len, error);
    for (unsigned i = 0; ok && i < saves->len; i++)
        ok = save(controls, view_state, saves->pdata[i], error);
    g_array_set_size(strokes, 0);
    g_ptr_array_set_size(saves, 0);
    return ok;
}
