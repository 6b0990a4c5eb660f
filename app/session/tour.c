#include "session/tour.h"

#include "user/plugin.h"
#include "user/recording.h"
#include "user/sketch.h"

static void stop_clear(void *data) {
    Stop *stop = data;
    g_ptr_array_unref(stop->params);
    g_ptr_array_unref(stop->views);
    g_array_unref(stop->commands);
    g_string_free(stop->caption, TRUE);
    g_free(stop->code_path);
}

Tour *tour_new(const char *name) {
    Tour *tour = g_atomic_rc_box_new0(Tour);
    tour->name = g_strdup(name);
    tour->folder = g_path_get_dirname(name);
    tour->stops = g_array_new(FALSE, FALSE, sizeof(Stop));
    g_array_set_clear_func(tour->stops, stop_clear);
    return tour;
}

static void tour_clear(void *data) {
    Tour *tour = data;
    g_array_unref(tour->stops);
    g_clear_pointer(&tour->items, g_array_unref);
    g_free(tour->name);
    g_free(tour->folder);
    g_free(tour->user_sim_path);
    g_free(tour->kernels);
    g_strfreev(tour->defines);
}

Tour *tour_ref(Tour *tour) {
    return g_atomic_rc_box_acquire(tour);
}

void tour_unref(Tour *tour) {
    g_atomic_rc_box_release_full(tour, tour_clear);
}

bool tour_prefix_error(const Tour *tour, unsigned line, GError **error) {
    g_prefix_error(error, "%s, line %u: ", tour->name, line);
    return false;
}

bool tour_has_command(const Tour *tour, CommandTest *passes, const void *data) {
    for (unsigned i = 0; i < tour->stops->len; i++)
        for (unsigned j = 0; j < tour_stop(tour, i)->commands->len; j++)
            if (passes(g_array_index(tour_stop(tour, i)->commands, TimedCommand, j).command, data))
                return true;
    return false;
}

bool caption_check(const char *text, GError **error) {
    return g_utf8_strlen(text, -1) <= MAX_CAPTION_LENGTH ||
           refusal(error, "a caption may have up to %d letters", MAX_CAPTION_LENGTH);
}

bool stop_uses_user_sim(const Stop *stop) {
    return stop->sim &&
           (is_sketch_path(stop->sim->bare) || g_str_has_suffix(stop->sim->bare, RECORDING_INDEX) ||
            is_plugin_path(stop->sim->bare));
}
