#include "user/recording_sources.h"

#include <stdlib.h>
#include <string.h>

#include "compile/build_folder.h"
#include "compile/source_set.h"
#include "io/file.h"

SourceCopies source_copies_new(const char *folder) {
    return (SourceCopies){g_strdup(folder),
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
}

void source_copies_clear(SourceCopies *copies) {
    g_free(copies->folder);
    g_hash_table_unref(copies->names);
    g_hash_table_unref(copies->texts);
}

// Returns a name that no copy has yet. `copies` owns it.
static const char *reserve_name(const SourceCopies *copies, const char *wanted) {
    g_autofree char *plain =
        g_strcanon(g_strdup(wanted), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+-._", '_');
    if (*plain == '.')
        *plain = '_';
    const char *dot = strrchr(plain, '.');
    const int stem = (int)(dot ? dot - plain : (ptrdiff_t)strlen(plain));
    char *name = g_strdup(plain);
    for (unsigned number = 2; g_hash_table_contains(copies->texts, name); number++) {
        g_free(name);
        name = g_strdup_printf("%.*s_%u%s", stem, plain, number, plain + stem);
    }
    g_hash_table_insert(copies->texts, name, g_strdup(""));
    return name;
}

// Returns the path of an included file, for the caller to free, or NULL for a system header.
static char *find_include(const char *name, const char *own_folder, GStrv include_folders) {
    g_autofree char *path = own_folder ? path_from(own_folder, name) : NULL;
    for (char **folder = include_folders; !(path && g_file_test(path, G_FILE_TEST_IS_REGULAR));
         folder++) {
        if (!folder || !*folder)
            return NULL;
        g_free(path);
        path = path_from(*folder, name);
    }
    return g_steal_pointer(&path);
}

// A file that is not found gets angle brackets, as it may be in a branch that the compiler skips.
// NOLINTNEXTLINE(misc-no-recursion): includes nest, and each file is entered once.
static bool store(SourceCopies *copies, const char *name, const char *text, const char *folder,
                  GStrv include_folders, GError **error) {
    if (g_hash_table_size(copies->texts) >= MAX_SET_FILES || strlen(text) > MAX_SET_FILE_SIZE)
        return refusal(error, "a recording may have %d source files, of %s each", MAX_SET_FILES - 1,
                       format_bytes(MAX_SET_FILE_SIZE).text);
    g_autoptr(GRegex) include =
        g_regex_new("^[ \\t]*#[ \\t]*include[ \\t]*\\K[\"<]([^\">\\n]+)[\">]",
                    G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GString) copy = g_string_new(NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int copied = 0;
    for (g_regex_match(include, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int start = 0;
        g_match_info_fetch_pos(match, 0, &start, NULL);
        g_string_append_len(copy, text + copied, start - copied);
        g_match_info_fetch_pos(match, 0, NULL, &copied);
        g_autofree char *wanted = g_match_info_fetch(match, 1);
        g_autofree char *path =
            find_include(wanted, text[start] == '"' ? folder : NULL, include_folders);
        const char *stored =
            path ? source_copies_add_file(copies, path, include_folders, error) : NULL;
        if (path && !stored)
            return false;
        g_string_append_printf(copy, stored ? "\"%s\"" : "<%s>", stored ? stored : wanted);
    }
    g_string_append(copy, text + copied);
    g_hash_table_insert(copies->texts, g_strdup(name), g_strdup(copy->str));
    return write_in(copies->folder, name, copy->str, error);
}

// NOLINTNEXTLINE(misc-no-recursion)
const char *source_copies_add_file(SourceCopies *copies, const char *path, GStrv include_folders,
                                   GError **error) {
    g_autofree char *real_path = realpath(path, NULL);
    const char *name = real_path ? g_hash_table_lookup(copies->names, real_path) : NULL;
    g_autofree char *text = NULL;
    if (name || !g_file_get_contents(path, &text, NULL, error))
        return name;
    g_autofree char *base = g_path_get_basename(path);
    g_autofree char *folder = g_path_get_dirname(path);
    name = reserve_name(copies, base);
    g_hash_table_insert(copies->names, g_strdup(real_path ? real_path : path), (char *)name);
    return store(copies, name, text, folder, include_folders, error) ? name : NULL;
}

const char *source_copies_add_text(SourceCopies *copies, const char *name, const char *text,
                                   const char *folder, GStrv include_folders, GError **error) {
    name = reserve_name(copies, name);
    return store(copies, name, text, folder, include_folders, error) ? name : NULL;
}
