// Settings as people type them, several to a line, of which one may name a file.
#include <string.h>

#include "engine/scene.h"
#include "io/file.h"

static GStrv split_assignments(const char *text) {
    g_autoptr(GRegex) joints = g_regex_new("\\s*([=,;])\\s*", G_REGEX_RAW, 0, NULL);
    g_autofree char *tight = g_regex_replace(joints, text, -1, 0, "\\1", 0, NULL);
    return split_words(tight);
}

// A file's name may hold spaces and any sign, if nothing else is set along with it.
static bool names_one_file(const KsSim *sim, GStrv sides, const char *folder) {
    if (!sides[0] || !sides[1] ||
        !setting_names_a_file(sim, g_strstrip(sides[0]), unquoted(sides[1])))
        return false;
    g_autofree char *path = path_from(folder, sides[1]);
    return !strchr(sides[1], '=') || g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool assign(Scene *scene, GStrv sides, const char *folder, GError **error) {
    if (!setting_names_a_file(scene->sim, sides[0], unquoted(sides[1])) || !folder)
        return scene_set(scene, sides[0], sides[1], error);
    g_autofree char *path = path_from(folder, sides[1]);
    return check_not_pipe(path, error) && scene_set(scene, sides[0], path, error);
}

bool scene_assign_from(Scene *scene, const char *assignments, const char *folder, GError **error) {
    g_auto(GStrv) halves = g_strsplit(assignments, "=", 2);
    if (names_one_file(scene->sim, halves, folder))
        return assign(scene, halves, folder, error);
    g_auto(GStrv) words = split_assignments(assignments);
    for (char **word = words; *word; word++) {
        g_auto(GStrv) sides = g_strsplit(*word, "=", 2);
        if (!sides[1])
            return refusal(error, "'%s' should have the form NAME=VALUE", assignments);
        if (!assign(scene, sides, folder, error))
            return false;
    }
    return true;
}

bool scene_assign(Scene *scene, const char *assignments, GError **error) {
    return scene_assign_from(scene, assignments, NULL, error);
}

GStrv assignments_values(const char *assignments) {
    g_auto(GStrv) words = split_assignments(assignments);
    GPtrArray *values = g_ptr_array_new();
    for (char **word = words;; word++) { // Each word, and at last the whole text.
        const char *sign = strchr(*word ? *word : assignments, '=');
        if (sign)
            g_ptr_array_add(values, unquoted(g_strdup(sign + 1)));
        if (!*word)
            return names_sorted(values);
    }
}
