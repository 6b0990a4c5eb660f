// The `edit` subcommand writes out a sim's kernels, a lesson, or the sketches, puzzles or tours.
#include <errno.h>

#include "base/fault.h"
#include "base/system.h"
#include "cli/built_ins.h"
#include "cli/json.h"
#include "cli/json_output.h"
#include "cli/options.h"
#include "cli/subcommands.h"
#include "compile/shipped_kernels.h"
#include "io/file.h"
#include "user/puzzle_files.h"
#include "user/user_code.h"

typedef struct {
    const char *folder;
    json_t *written, *kept;
    json_t *edited, *outdated; // The two kinds of file that are kept.
} CopyJob;

// Writes out one file. An existing file is left alone, and counts as kept if it differs.
static bool copy_out(const CopyJob *job, const char *path, const char *text, GError **error) {
    g_autofree char *target = g_build_filename(job->folder, path, NULL);
    g_autofree char *parent = g_path_get_dirname(target);
    g_autofree char *old = NULL;
    if (g_file_test(target, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK)) {
        const bool is_read = g_file_get_contents(target, &old, NULL, NULL);
        if (is_read && g_str_equal(old, text))
            return true;
        const bool is_outdated = is_read && kernel_file_state(path, old) == KERNEL_FILE_OUTDATED;
        json_array_append_new(job->kept, json_text(target));
        json_array_append_new(is_outdated ? job->outdated : job->edited, json_text(target));
        return true;
    }
    if (g_mkdir_with_parents(parent, 0777) != 0)
        return refusal(error, "cannot make the folder '%s': %s", parent, g_strerror(errno));
    json_array_append_new(job->written, json_text(target));
    return file_write_text(target, text, error);
}

static bool copy_embedded(const CopyJob *job, const char *prefix, GStrv paths, GError **error) {
    EACH_VALUE (paths, path) {
        g_autofree char *name = g_strconcat(prefix, "/", *path, NULL);
        if (!copy_out(job, *path, embedded_text(name), error))
            return false;
    }
    return true;
}

static bool copy_puzzles(const CopyJob *job, GError **error) {
    g_auto(GStrv) names = puzzle_names();
    for (int is_solution = 0; is_solution < 2; is_solution++) {
        EACH_VALUE (names, name) {
            g_autofree char *path =
                g_strconcat(is_solution ? "solutions/" : "", *name, ".cu", NULL);
            g_autofree char *text = puzzle_text(*name, is_solution);
            if (!copy_out(job, path, text, error))
                return false;
        }
    }
    return true;
}

static void print_paths(const char *verb, const json_t *paths, const char *remark) {
    for (size_t i = 0; i < json_array_size(paths); i++)
        printf("%s %s%s\n", verb, json_string_value(json_array_get(paths, i)), remark);
}

// A set of embedded files that belongs to no sim.
typedef struct {
    const char *name, *first, *advice;
} Collection;

static const Collection collections[] = {
    {"sketches", "heat.cl", "Run this, and then edit and save"},
    {"puzzles", "01_add_one.cu", "Open the first, and then fill it in and save"},
    {"tours", "showcase.ini", "Edit one, and then run it like this"},
};

static void print_next_step(const char *target, const char *folder, const Collection *collection) {
    g_autofree char *path = g_build_filename(folder, collection ? collection->first : NULL, NULL);
    g_autofree char *shown_path = shell_quote_if_needed(path);
    g_autofree char *shown_target = shell_quote_if_needed(target);
    printf("%s:\n    kernelscope %s%s%s\n", (collection ? collection : collections)->advice,
           collection ? "" : shown_target, collection ? "" : " --kernels ", shown_path);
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
    const int found = names_find(NAMES(collections, G_N_ELEMENTS(collections)), target, "", NULL);
    const int lesson =
        names_find(NAMES(built_in_sims.lesson_names, built_in_sims.lesson_count), target, "", NULL);
    g_autofree char *lesson_file =
        lesson < 0 ? NULL : g_strconcat(built_in_sims.lesson_names[lesson], ".cu", NULL);
    const Collection one_lesson = {"lessons", lesson_file, collections->advice};
    const Collection *collection = lesson_file ? &one_lesson
                                   : found < 0 ? NULL
                                               : &collections[found];
    g_autoptr(UserCode) user_code =
        collection ? NULL : user_code_new(&built_in_sims, target, NULL, NULL, error);
    const KsSim *sim = user_code ? user_code_find_sim(user_code, NULL, error) : NULL;
    if (!sim && !collection)
        return false;
    json_auto_t *written = json_array();
    json_auto_t *kept = json_array();
    json_auto_t *edited = json_array();
    json_auto_t *outdated = json_array();
    const CopyJob job = {options->words[2], written, kept, edited, outdated};
    g_auto(GStrv) paths = sim           ? sim_kernel_files(sim)
                          : lesson_file ? g_strdupv((char *[]){lesson_file, NULL})
                                        : embedded_files(collection->name);
    if (names_match(target, "puzzles")
            ? !copy_puzzles(&job, error)
            : !copy_embedded(&job, sim ? "kernels" : collection->name, paths, error))
        return false;
    if (options->json) {
        json_set_result(json_pack("{sO sO}", "written", written, "kept", kept));
        return true;
    }
    print_paths("wrote", written, "");
    print_paths("kept ", edited, ", which has your edits");
    print_paths("kept ", outdated,
                ", which an earlier version wrote; a new folder gets the present one");
    print_next_step(target, job.folder, collection);
    return true;
}

Status cli_edit(const Options *options) {
    g_autoptr(GError) error = NULL;
    return edit(options, &error) ? STATUS_DONE : error_report(error);
}
