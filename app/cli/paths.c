#include "cli/paths.h"

#include "cli/arrays.h"
#include "cli/built_ins.h"
#include "core/settings.h"
#include "io/file.h"
#include "io/protected_files.h"
#include "session/run_plan.h"
#include "session/tour_file.h"

bool paths_check_distinct(const Options *options, GError **error) {
    const GStrv outputs[] = {options->dumps,       options->csvs,  options->outputs, options->saves,
                             options->screenshots, options->plots, options->records};
    g_autoptr(GPtrArray) seen = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++) {
        EACH_VALUE (outputs[i], given) {
            const char *path = outputs[i] == options->dumps ? array_path(*given) : *given;
            g_ptr_array_add(seen, g_canonicalize_filename(path, NULL));
            const char *whole = seen->pdata[seen->len - 1];
            if (options->json && g_str_equal(path, "-"))
                return refusal(error, "--json and '--csv -' cannot share standard output");
            for (unsigned j = 0; *path && j + 1 < seen->len; j++)
                if (g_str_equal(seen->pdata[j], whole) || is_same_file(seen->pdata[j], whole))
                    return refusal(error,
                                   "two outputs would both go to '%s'; give them different names",
                                   path);
        }
    }
    return true;
}

static void protect_from(const char *folder, const char *given) {
    g_autofree char *path = path_from(folder, given);
    protect_input(path);
}

// Protects the files that a command may read. As a CommandTest it always returns false, so that
// tour_has_command() calls it for every command.
static bool protect_read_by(const Command *command, G_GNUC_UNUSED const void *data) {
    g_auto(GStrv) values =
        command_is(command, "set") ? assignments_values(command->argument) : NULL;
    EACH_VALUE (values, value)
        protect_from(command->folder, *value);
    if (command_is(command, "open"))
        protect_from(command->folder, command->argument);
    return false;
}

// Which of a tour's values name files depends on its sims, so every value is treated as a path.
static void protect_tour(const Tour *tour) {
    for (unsigned i = 0; i < tour->items->len; i++) {
        const IniItem *item = &g_array_index(tour->items, IniItem, i);
        if (!item->value)
            continue;
        protect_from(tour->folder, item->value);
        protect_from(tour->folder, item->bare);
    }
    tour_has_command(tour, protect_read_by, NULL);
}

// A file that is saved before it is opened is the run's own output, and is not protected. A mistake
// in a tour that a command opens is reported later, with its line.
void paths_protect_later_inputs(const Options *options, const GArray *schedule) {
    if (options->tour)
        protect_tour(options->tour);
    for (unsigned i = 0; i < schedule->len; i++) {
        const Command *command = g_array_index(schedule, Scheduled, i).command;
        const bool opens_tour = (command_is(command, "tour") || command_is(command, "open")) &&
                                check_not_pipe(command->argument, NULL) &&
                                is_tour_name(command->argument);
        g_autoptr(Tour) tour =
            opens_tour ? tour_read(&all_commands, command->argument, NULL) : NULL;
        if (tour)
            protect_tour(tour);
        if (command_is(command, "save"))
            mark_as_own_output(command->argument);
        protect_read_by(command, NULL);
    }
}

bool paths_is_start(const Options *options, const Snapshot *saved, const char *path) {
    const Tour *tour = options->tour;
    return (saved && is_same_file(saved->origin, path) && !tour_has_stops(tour)) ||
           (tour && !tour->is_built_in && is_same_file(tour->name, path));
}
