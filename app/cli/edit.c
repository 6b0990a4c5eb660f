// `edit`: writing out kernel sources for the user to change.
#include <errno.h>

#include "base/system.h"
#include "cli/cli.h"
#include "guest/guest.h"
#include "io/file.h"

typedef struct {
    const char *folder;
    json_t *written, *kept;
} Copying;

// A file that is there is never touched. It counts as kept if it differs.
static bool copy_out(const Copying *copying, const char *prefix, const char *path, GError **error) {
    g_autofree char *name = g_strconcat(prefix, "/", path, NULL);
    g_autofree char *target = g_build_filename(copying->folder, path, NULL);
    g_autofree char *parent = g_path_get_dirname(target);
    g_autofree char *old = NULL;
    if (g_file_test(target, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK)) {
        if (!g_file_get_contents(target, &old, NULL, NULL) ||
            !g_str_equal(old, embedded_text(name)))
            json_array_append_new(copying->kept, json_text(target));
        return true;
    }
    if (g_mkdir_with_parents(parent, 0777) != 0)
        return refusal(error, "cannot make the folder '%s': %s", parent, g_strerror(errno));
    g_autoptr(NewFile) file = new_file_open(target, error);
    if (!file)
        return false;
    fputs(embedded_text(name), file->stream);
    json_array_append_new(copying->written, json_text(target));
    return new_file_commit(file, error);
}

static void print_paths(const char *verb, const json_t *paths, const char *remark) {
    for (size_t i = 0; i < json_array_size(paths); i++)
        printf("%s %s%s\n", verb, json_string_value(json_array_get(paths, i)), remark);
}

static void print_next_step(const char *target, const char *folder, bool are_sketches) {
    g_autofree char *path =
        are_sketches ? g_build_filename(folder, "heat.cl", NULL) : g_strdup(folder);
    g_autofree char *shown_path = shell_word(path);
    g_autofree char *shown_target = shell_word(target);
    printf("Run this, and then edit and save:\n    kernelscope %s%s%s\n",
           are_sketches ? "" : shown_target, are_sketches ? "" : " --kernels ", shown_path);
}

static bool edit(const Options *options, GError **error) {
    if (!options_allow(options, "json", 3, error))
        return false;
    const char *target = options->words[1];
    if (!target || !options->words[2] || *options->words[2] == '\0')
        return refusal(error, "this is written 'kernelscope edit SIM DIR', or for the example "
                              "sketches 'kernelscope edit sketches DIR'");
    if (is_sketch_path(target))
        return refusal(error, "'%s' is a sketch, which is edited where it is", target);
    const bool are_sketches = names_match(target, "sketches");
    g_autoptr(Guest) guest = are_sketches ? NULL : guest_new(target, NULL, NULL, error);
    const KsSim *sim = guest ? guest_find_sim(guest, NULL, error) : NULL;
    if (!sim && !are_sketches)
        return false;
    json_auto_t *written = json_array();
    json_auto_t *kept = json_array();
    const Copying copying = {options->words[2], written, kept};
    g_auto(GStrv) paths = sim ? sim_kernel_files(sim) : embedded_files("sketches");
    for (char **path = paths; *path; path++)
        if (!copy_out(&copying, sim ? "kernels" : "sketches", *path, error))
            return false;
    if (options->json) {
        json_print(json_pack("{sO sO}", "written", written, "kept", kept));
        return true;
    }
    print_paths("wrote", written, "");
    print_paths("kept ", kept, ", which has your edits");
    print_next_step(target, copying.folder, are_sketches);
    return true;
}

Status cli_edit(const Options *options) {
    g_autoptr(GError) error = NULL;
    return edit(options, &error) ? STATUS_DONE : error_report(error);
}
