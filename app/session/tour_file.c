#include "session/tour_file.h"

#include <string.h>

#include "base/system.h"
#include "io/file.h"
#include "session/tour_parse.h"

static const char built_in_folder[] = "tours";

GStrv tour_names(void) {
    GStrv names = embedded_files(built_in_folder);
    for (char **name = names; *name; name++)
        *strrchr(*name, '.') = '\0';
    return names;
}

// Returns the text of the built-in tour with that name, or NULL if there is none.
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

Tour *tour_read(const CommandTable *commands, const char *name, GError **error) {
    const bool is_file = has_extension(name, ".ini");
    g_autoptr(GBytes) bytes =
        is_file ? file_read(name, MAX_TOUR_SIZE, error) : built_in_bytes(name);
    if (!bytes && is_file) {
        g_prefix_error(error, "cannot read '%s': ", name);
    } else if (!bytes) {
        g_auto(GStrv) names = tour_names();
        names_find(NAMES(names, g_strv_length(names)), name, "tour", error);
    }
    Tour *tour = bytes ? tour_parse(commands, bytes, name, error) : NULL;
    if (tour)
        tour->is_built_in = !is_file;
    return tour;
}
