#include "cli/paths.h"

#include "cli/arrays.h"
#include "engine/runner.h"
#include "io/file.h"
#include "io/protected.h"

bool paths_check_apart(const Options *options, GError **error) {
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

// It is a CommandTest that no command passes, so that it sees them all.
static bool protect_read_by(const Command *command, G_GNUC_UNUSED const void *data) {
    g_auto(GStrv) values =
        command->id == COMMAND_SET ? assignments_values(command->argument) : NULL;
    EACH_VALUE (values, value)
        protect_from(command->folder, *value);
    if (command->id == COMMAND_OPEN)
        protect_from(command->folder, command->argument);
    return false;
}

// Which of a tour's values name files depends on its sims, so any that could is taken to.
static void protect_tour(const Tour *tour) {
    for (unsigned i = 0; i < tour->items->len; i++) {
        const IniItem *item = &g_array_index(tour->items, IniItem, i);
        if (!item->value)
            continue;
        protect_from(tour->folder, item->value);
        protect_from(tour->folder, item->bare);
    }
    tour_has_cue(tour, protect_read_by, NULL);
}

// A file that is saved before it is opened is the run's own. A mistake in a tour that a command
// opens is reported later, with its place.
void paths_protect_later_inputs(const Options *options, const GArray *schedule) {
    if (options->tour)
        protect_tour(options->tour);
    for (unsigned i = 0; i < schedule->len; i++) {
        const Command *command = g_array_index(schedule, Scheduled, i).command;
        const bool opens_tour = (command->id == COMMAND_TOUR || command->id == COMMAND_OPEN) &&
                                check_not_pipe(command->argument, NULL) &&
                                is_tour_name(command->argument);
        g_autoptr(Tour) tour = opens_tour ? tour_read(command->argument, NULL) : NULL;
        if (tour)
            protect_tour(tour);
        if (command->id == COMMAND_SAVE)
            protect_as_own(command->argument);
        protect_read_by(command, NULL);
    }
}
