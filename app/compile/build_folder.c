#include "compile/build_folder.h"

#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/system.h"
#include "base/text.h"

enum { MAX_LOG_LINES = 40 };

Compiler compiler_start(const char *folder, GStrv options, const char *compiler, const char *flags,
                        ...) {
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(words, g_strdup(compiler));
    g_auto(GStrv) split = split_words(flags);
    for (char **word = split; *word; word++)
        g_ptr_array_add(words, g_strdup(*word));
    for (char **option = options; option && *option; option++)
        g_ptr_array_add(words, g_strdup(*option));
    va_list arguments;
    va_start(arguments, flags);
    for (const char *word; (word = va_arg(arguments, const char *));)
        g_ptr_array_add(words,
                        *word == '@' ? g_build_filename(folder, word + 1, NULL) : g_strdup(word));
    va_end(arguments);
    g_ptr_array_add(words, NULL);
    g_autofree char *log = g_build_filename(folder, "log-XXXXXX", NULL);
    Compiler started = {.log = g_mkstemp_full(log, O_RDWR | O_CLOEXEC, 0600)};
    g_spawn_async_with_fds(NULL, (char **)words->pdata, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
                           &started.process, -1, started.log, started.log, NULL);
    return started;
}

// Keeps the messages about the user's files, each with its lines of source.
static char *errors_in(const char *log, const char *folder) {
    g_auto(GStrv) lines = g_strsplit(log, "\n", 0);
    GString *errors = g_string_new(NULL);
    bool keeps = true;
    unsigned kept = 0;
    for (char **line = lines; *line && kept < MAX_LOG_LINES; line++) {
        if (g_regex_match_simple(
                "^(In file included|\\d+ errors? (generated|detected)|clang.*: error: linker)",
                *line, G_REGEX_RAW, 0))
            keeps = false;
        else if (g_regex_match_simple("^\\S.*: (note|(fatal )?error)", *line, G_REGEX_RAW, 0))
            keeps = strstr(*line, "error") ||
                    !(g_str_has_prefix(*line, folder) || g_str_has_prefix(*line, "/usr/"));
        if (keeps && **line) {
            g_string_append_printf(errors, "\n%s", *line);
            kept++;
        }
    }
    return g_string_free(errors, FALSE);
}

bool compiler_finish(Compiler started, const char *folder, GError **error) {
    enum { MAX_LOG_SIZE = 1 << 16 };
    int status = -1;
    if (started.process > 0)
        waitpid(started.process, &status, 0);
    g_autofree char *log = g_malloc0(MAX_LOG_SIZE + 1);
    if (pread(started.log, log, MAX_LOG_SIZE, 0) <= 0)
        g_strlcpy(log, "the compiler could not be run", MAX_LOG_SIZE);
    close(started.log);
    if (*error || status == 0)
        return !*error;
    g_autofree char *errors = errors_in(log, folder);
    return refusal(error, "%s", errors);
}

bool write_in(const char *folder, const char *name, const char *text, GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    g_mkdir_with_parents(parent, 0700);
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, error);
}

char *read_in(const char *folder, const char *name, GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, error);
    return text;
}

bool write_embedded(const char *folder, const char *embedded, GError **error) {
    g_auto(GStrv) names = embedded_files(embedded);
    bool ok = true;
    for (char **name = names; ok && *name; name++) {
        g_autofree char *path = g_build_filename(embedded, *name, NULL);
        ok = write_in(folder, path, embedded_text(path), error);
    }
    return ok;
}
