#include "user/puzzle_files.h"

#include <string.h>

#include "base/system.h"
#include "io/file.h"

GStrv puzzle_names(void) {
    GStrv names = embedded_files("puzzles");
    EACH_VALUE (names, name)
        *strrchr(*name, '.') = '\0';
    return names;
}

static const char *assignment_text(const char *name) {
    g_autofree char *path = g_strdup_printf("puzzles/%s.cu", name);
    return embedded_text(path);
}

SourceSet *puzzle_assignment(const char *name, GError **error) {
    g_auto(GStrv) names = puzzle_names();
    EACH_VALUE (names, known)
        if (names_match(name, strchr(*known, '_') + 1))
            name = *known;
    const int found = names_find(NAMES(names, g_strv_length(names)), name, "puzzle", error);
    g_autofree char *file = found < 0 ? NULL : g_strconcat(names[found], ".cu", NULL);
    return file ? source_set_of_text(file, assignment_text(names[found])) : NULL;
}

char *puzzle_text(const char *name, bool with_solution) {
    g_auto(GStrv) lines = g_strsplit(assignment_text(name), "\n", 0);
    GString *text = g_string_new(NULL);
    bool is_named = false;
    bool is_in_solution = false;
    for (char **line = lines; line[1]; line++) {
        const bool is_declaration = g_str_has_prefix(*line, "//:");
        const bool begins = g_str_has_suffix(*line, "// BEGIN SOLUTION");
        const bool ends = g_str_has_suffix(*line, "// END SOLUTION");
        if (is_declaration && !is_named)
            g_string_append_printf(text, "//: puzzle %s\n", name);
        else if (begins && !with_solution)
            g_string_append(text, "    // Your code goes here.\n");
        else if (!is_declaration && !begins && !ends && (with_solution || !is_in_solution))
            g_string_append_printf(text, "%s\n", *line);
        is_named |= is_declaration;
        is_in_solution = begins || (is_in_solution && !ends);
    }
    return g_string_free(text, FALSE);
}

char *puzzle_named_in(const SourceSet *source_set) {
    g_autoptr(GRegex) line =
        g_regex_new("^[ \\t]*//:[ \\t]*puzzle\\b(.*)",
                    G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    const char *text = g_hash_table_lookup(source_set->files, source_set->sketch);
    if (!text || !has_extension(source_set->sketch, ".cu") || !g_regex_match(line, text, 0, &match))
        return NULL;
    g_autofree char *rest = g_match_info_fetch(match, 1);
    return g_strdup(unquoted(rest));
}
