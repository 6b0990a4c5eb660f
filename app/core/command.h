// Whatever a person can do is a command with a text form, such as "set temperature=2". Keys, the
// mouse, --at and tours all make commands.
//
// One table describes them all. Each row has a command's name, keys, help, check and handler. A
// module that carries out commands brings its rows as a CommandGroup, and cli/built_ins.c joins the
// groups.
#ifndef CORE_COMMAND_H
#define CORE_COMMAND_H

#include "core/scene.h"
#include "core/sim_list.h"

typedef struct Command Command;

// What is known of the run at the point where a command will be given.
typedef struct {
    const SimList *sims;
    const KsSim *first_sim; // The sim that the run starts with. It may be a sketch or a plug-in.
    const Scene *scene;     // The scene at that point, or NULL if it cannot be predicted.
    bool columns_are_fixed; // As engine_has_fixed_columns().
} CommandContext;

// Finds what is wrong with a command before the run starts, and changes nothing.
typedef bool CommandCheck(const Command *command, const CommandContext *context, GError **error);

// Carries out a command. The declaration of each CommandGroup says what its `target` is.
typedef bool CommandHandler(const Command *command, void *target, GError **error);

// Makes a command's change to a scene. `running` is the rung that runs now.
typedef bool SceneEdit(const Command *command, Scene *scene, const KsRung *running, GError **error);

enum { MAX_BINDINGS = 9, MAX_NUMBERS = 5 };

typedef struct {
    const char *key; // "Ctrl+Left". Modifiers come in the order Ctrl, Alt, Shift.
    const char *argument;
    const char *help; // Only for a key of the trace view. NULL keeps it out of the help.
} KeyBinding;

// A row of the table.
typedef struct {
    const char *name;
    const char *usage; // The words of its argument. Brackets mark those that may be left out.
    const char *help;
    KeyBinding bindings[MAX_BINDINGS];
    // Keys that take the place of any others while the trace view is open. The list ends with one
    // that has no key. Or NULL.
    const KeyBinding *trace_bindings;
    CommandHandler *handler;
    CommandCheck *check; // Or NULL, if it is enough that the argument fits `usage`.
    SceneEdit *edit;     // For a command that only changes settings. Otherwise NULL.

    // A row with this is a variant: it takes the place of the main row of the same name, for the
    // arguments that it matches. So `open` has one row for inputs and one for checkpoints. A
    // variant has no usage, help or keys.
    bool (*matches)(const char *argument);

    bool numeric;       // Each word of the argument is a number.
    bool repeats;       // The command repeats while its key is held.
    bool needs_video;   // The help leaves the command out for a sim that plays no video.
    bool needs_picture; // A run without a window still has to draw for this command.
    bool pauses;        // The command pauses the run, so it needs someone at a window.
    bool resumes;       // The command ends a pause at a fault or between two launches.
    bool changes_state; // The command changes what later steps compute, so rewind saves the state.
    bool leaves_scene;  // The command goes to another sim, scene or stop of a tour.
    bool is_stroke;     // The command is part of a drag. Such commands are applied in batches.
    bool is_optional;   // A failure of the command does not affect the run's results.
    bool writes;        // The command writes a file.
    bool looks_back;    // The command needs a record of the step before it.
} CommandInfo;

typedef struct {
    const CommandInfo *rows;
    size_t count;
} CommandGroup;

typedef struct {
    const CommandGroup *const *groups;
    size_t count;
} CommandTable;

// Returns the table's main rows in order, as pointers to CommandInfo. The caller frees the array.
GPtrArray *command_table_rows(const CommandTable *table);

// Returns the keys of a row, such as "Left, Right", for the caller to free. With `brief`, it leaves
// out those with Shift or Alt, except for the first key.
char *command_keys(const CommandInfo *info, bool brief);

struct Command {
    const CommandInfo *info;
    const CommandGroup *group;
    char *argument;              // All that follows the name. Empty if nothing does.
    double numbers[MAX_NUMBERS]; // The parsed argument of a numeric command.
    size_t number_count;
    // The folder of the tour that holds the command, where relative paths start. Or NULL.
    const char *folder;
};

// Parses "NAME ARGUMENT" into a command, for the caller to free. Refuses an unknown name, and an
// argument that does not fit the usage.
Command *command_parse(const CommandTable *table, const char *text, GError **error);

// As command_parse(), with the two parts given separately. `argument` may be NULL.
Command *command_new(const CommandTable *table, const char *name, const char *argument,
                     GError **error);

// As command_new(), but `name` must exist and the argument is not checked. Any spaces at its ends
// are kept, as a file's name may have them.
Command *command_verbatim(const CommandTable *table, const char *name, const char *argument);

// As command_new(), for a numeric command. Returns NULL if the numbers do not fit its usage.
Command *command_with_numbers(const CommandTable *table, const char *name, const double *numbers,
                              size_t count);

// Returns a new command for a key, or NULL if none is bound to it.
Command *command_for_key(const CommandTable *table, const char *key, bool is_tracing);

Command *command_copy(const Command *command);
void command_free(Command *command);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Command, command_free)

bool command_is(const Command *command, const char *name);

// Calls the row's check, if it has one. What depends on the scene passes if the context has none.
bool command_check(const Command *command, const CommandContext *context, GError **error);

// Returns 1 if the argument is "next" or empty, -1 if it is "previous", and otherwise 0.
int command_direction(const Command *command);

// Returns the new state of an on/off setting: true if the argument is `yes`, false if it is another
// word, and the opposite of `now` if there is none.
bool command_switch(const Command *command, const char *yes, bool now);

#endif
