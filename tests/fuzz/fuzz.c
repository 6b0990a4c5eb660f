// libFuzzer's side of the targets: fuzz --target=NAME FOLDER|FILE [OPTION...]
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "targets.h"

static const char option[] = "--target="; // libFuzzer passes over options with two dashes.
static const Target *chosen;

static void write_seeds(const char *folder) {
    g_autoptr(GPtrArray) seeds = target_seeds(chosen);
    for (unsigned i = 0; i < seeds->len; i++) {
        g_autofree char *path = g_strdup_printf("%s/seed-%u", folder, i);
        size_t size = 0;
        const char *bytes = g_bytes_get_data(seeds->pdata[i], &size);
        g_assert_true(g_file_set_contents(path, bytes, (gssize)size, NULL));
    }
}

int LLVMFuzzerInitialize(const int *argc, char ***argv) {
    char **words = *argv;
    const Names names = NAMES(targets, target_count);
    const int found = *argc > 2 && g_str_has_prefix(words[1], option)
                          ? names_find(names, words[1] + strlen(option), "target", NULL)
                          : -1;
    if (found < 0) {
        char *list = names_join(names);
        g_printerr("usage: fuzz %sNAME FOLDER|FILE [OPTION...]\nNAME: %s\n", option, list);
        g_free(list);
        exit(STATUS_REFUSED);
    }
    chosen = &targets[found];
    if (*words[2] != '-' && g_mkdir_with_parents(words[2], 0777) == 0)
        write_seeds(words[2]);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    target_read(chosen, bytes, size, NULL);
    return 0;
}
