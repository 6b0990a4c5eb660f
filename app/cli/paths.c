#include "cli/paths.h"

#include "cli/arrays.h"
#include "engine/runner.h"
#include "io/file.h"

static bool is_among(const char *path, GStrv assignments) {
    for (char **assignment = assignments; assignment && *assignment; assignment++)
        if (is_same_file(path, array_path(*assignment)))
            return true;
    return false;
}

static bool is_named(const char *path, const char *folder, const char *given) {
    g_autofree char *named = path_from(folder, given);
    return is_same_file(path, named);
}

static bool is_read_by(const Command *command, const void *path) {
    if (command->id == COMMAND_SET)
        return assignments_name(command->argument, command->folder, path);
    return command->id == COMMAND_OPEN && is_named(path, command->folder, command->argument);
}

static bool is_in_tour(const Tour *tour, const char *path) {
    for (unsigned i = 0; i < tour->items->len; i++) {
        const IniItem *item = &g_array_index(tour->items, IniItem, i);
        if (item->value &&
            (is_named(path, tour->folder, item->value) || is_named(path, tour->folder, item->bare)))
            return true;
    }
    return tour_has_cue(tour, is_read_by, path) || is_same_file(path, tour->name);
}

// A mistake in the tour that it opens is reported later, with its place.
static bool is_scheduled(const Command *command, const char *path) {
    const bool opens_tour = (command->id == COMMAND_TOUR || command->id == COMMAND_OPEN) &&
                            check_not_pipe(command->argument, NULL) &&
                            is_tour_name(command->argument);
    g_autoptr(Tour) tour = opens_tour ? tour_read(command->argument, NULL) : NULL;
    return is_read_by(command, path) || (tour && is_in_tour(tour, path));
}

// The checkpoint, bodies or array that a run starts from may be brought up to date. But a file that
// is to be read later may never be, and nothing that is written can stand in for a picture, a
// video, a known answer or a program.
static bool would_lose_input(const Options *options, const Scene *scene, const GArray *schedule,
                             const char *path, bool is_dump) {
    const KsSim *sim = scene->sim;
    const InputFile *named[] = {sim->read && path == options->output ? NULL : scene->input,
                                scene->param_file};
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++)
        if (named[i] && named[i]->path && is_same_file(path, named[i]->path))
            return true;
    if (options->tour && is_in_tour(options->tour, path))
        return true;
    for (char **word = options->words; *word; word++) {
        const bool is_updated = (path == options->save && has_extension(*word, ".npz")) ||
                                (path == options->output && sim->read && word != options->words);
        if (!is_updated && is_same_file(path, *word))
            return true;
    }
    for (unsigned i = 0; schedule && i < schedule->len; i++)
        if (is_scheduled(g_array_index(schedule, Scheduled, i).command, path))
            return true;
    for (char **set = options->sets; set && *set; set++)
        if (assignments_name(*set, NULL, path))
            return true;
    return is_among(path, options->expects) || (!is_dump && is_among(path, options->loads));
}

bool paths_check_apart(const Options *options, const Scene *scene, const GArray *schedule,
                       GError **error) {
    const char *plain[] = {options->csv,        options->output, options->save,
                           options->screenshot, options->plot,   options->record};
    const size_t dumps = options->dumps ? g_strv_length(options->dumps) : 0;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < dumps + G_N_ELEMENTS(plain); i++) {
        const char *path = i < dumps ? array_path(options->dumps[i]) : plain[i - dumps];
        if (!path || !*path)
            continue;
        if (!g_hash_table_add(seen, g_canonicalize_filename(path, NULL)))
            return refusal(error, "two outputs would both go to '%s'; give them different names",
                           path);
        if (g_file_test(path, G_FILE_TEST_EXISTS) &&
            would_lose_input(options, scene, schedule, path, i < dumps))
            return refusal(error, "writing '%s' would replace the input; give it another name",
                           path);
    }
    return true;
}
