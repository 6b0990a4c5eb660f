// Finding and reading scenes and tours.
#include "show/tour.h"

#include <string.h>

#include "base/system.h"
#include "io/file.h"
#include "show/tour_parse.h"

static const char built_in_folder[] = "tours";

GStrv tour_names(void) {
    GStrv names = embedded_files(built_in_folder);
    for (char **name = names; *name; name++)
        *strrchr(*name, '.') = '\0';
    return names;
}

// NULL if there is none of that name.
static GBytes *built_in_bytes(const char *name) {
    g_auto(GStrv) names = tour_names();
    const int found = names_find(NAMES(names, g_strv_length(names)), name, "tour", NULL);
    g_autofree char *path =
        found < 0 ? NULL : g_strdup_printf("%s/%s.ini", built_in_folder, names[found]);
    return path ? embedded_bytes(path) : NULL;
}

bool is_tour_name(const char *name) {
    g_autoptr(GBytes) bytes = built_in_bytes(name);
    return bytes || has_extension(name, ".ini");
}

Tour *tour_read(const char *name, GError **error) {
    const bool is_file = has_extension(name, ".ini");
    g_autoptr(GBytes) bytes = is_file ? file_read(name, LARGEST_TOUR, error) : built_in_bytes(name);
    if (!bytes && is_file) {
        g_prefix_error(error, "cannot read '%s': ", name);
    } else if (!bytes) {
        g_auto(GStrv) names = tour_names();
        names_find(NAMES(names, g_strv_length(names)), name, "tour", error);
    }
    Tour *tour = bytes ? tour_parse(bytes, name, error) : NULL;
    if (tour)
        tour->is_built_in = !is_file;
    return tour;
}

static void stop_clear(void *data) {
    Stop *stop = data;
    g_ptr_array_unref(stop->params);
    g_ptr_array_unref(stop->views);
    g_array_unref(stop->cues);
    g_string_free(stop->caption, TRUE);
}

Tour *tour_parse(GBytes *bytes, const char *name, GError **error) {
    g_autoptr(Tour) tour = g_atomic_rc_box_new0(Tour);
    tour->name = g_strdup(name);
    tour->folder = g_path_get_dirname(name);
    tour->stops = g_array_new(FALSE, FALSE, sizeof(Stop));
    g_array_set_clear_func(tour->stops, stop_clear);
    tour->items = ini_read(bytes, error);
    if (!tour->items)
        g_prefix_error(error, "%s, ", name);
    return tour->items && tour_take_items(tour, error) ? g_steal_pointer(&tour) : NULL;
}

static void tour_clear(void *data) {
    Tour *tour = data;
    g_array_unref(tour->stops);
    g_clear_pointer(&tour->items, g_array_unref);
    g_free(tour->name);
    g_free(tour->folder);
    g_free(tour->own);
    g_free(tour->kernels);
    g_strfreev(tour->defines);
}

Tour *tour_ref(Tour *tour) {
    return g_atomic_rc_box_acquire(tour);
}

void tour_unref(Tour *tour) {
    g_atomic_rc_box_release_full(tour, tour_clear);
}

bool tour_blame(const Tour *tour, unsigned line, GError **error) {
    g_prefix_error(error, "%s, line %u: ", tour->name, line);
    return false;
}

bool tour_has_cue(const Tour *tour, CommandTest *passes, const void *data) {
    for (unsigned i = 0; i < tour->stops->len; i++)
        for (unsigned j = 0; j < tour_stop(tour, i)->cues->len; j++)
            if (passes(g_array_index(tour_stop(tour, i)->cues, Cue, j).command, data))
                return true;
    return false;
}

bool caption_check(const char *text, GError **error) {
    return g_utf8_strlen(text, -1) <= LONGEST_CAPTION ||
           refusal(error, "a caption may have up to %d letters", LONGEST_CAPTION);
}
