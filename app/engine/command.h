// Whatever a person can do is a command with a text form. Keys, the mouse and --at all make these.
#ifndef ENGINE_COMMAND_H
#define ENGINE_COMMAND_H

#include "base/text.h"

typedef enum {
    // The engine's thread carries these out (actions.c).
    COMMAND_PAUSE,
    COMMAND_STEP,
    COMMAND_RESTART,
    COMMAND_SLOWER,
    COMMAND_FASTER,
    COMMAND_BACKEND,
    COMMAND_DEVICE,
    COMMAND_KERNEL,
    COMMAND_PRESET,
    COMMAND_VIEW,
    COMMAND_SET,
    COMMAND_ADJUST,
    COMMAND_DEFAULT,
    COMMAND_SEED,
    COMMAND_PRESS,
    COMMAND_DRAG,
    COMMAND_RELEASE,
    COMMAND_OPEN,
    COMMAND_SEEK,
    COMMAND_FRAME,
    COMMAND_EARLIER,
    COMMAND_LATER,
    COMMAND_BACK,
    COMMAND_SAVE,
    COMMAND_QUIT,

    // Likewise these (runner_show.c),
    COMMAND_SIM,
    COMMAND_REWIND,
    COMMAND_FORWARD,
    COMMAND_TOUR,
    COMMAND_STOP,
    COMMAND_MARK,
    COMMAND_ADVANCE,
    COMMAND_CAPTION,

    // and these (debug/debug_actions.c).
    COMMAND_LAUNCH,
    COMMAND_INSPECT,
    COMMAND_JUMP,
    COMMAND_COMPARE,
    COMMAND_TIMING,

    // And the window's thread these (ui/view.c).
    COMMAND_SELECT,
    COMMAND_CHANGE,
    COMMAND_TYPE,
    COMMAND_RESET,
    COMMAND_PROMPT,
    COMMAND_ZOOM,
    COMMAND_PAN,
    COMMAND_ORBIT,
    COMMAND_PICK,
    COMMAND_POINT,
    COMMAND_HOME,
    COMMAND_CAMERA,
    COMMAND_SCREENSHOT,
    COMMAND_RECORD,
    COMMAND_EXPORT,
    COMMAND_FULLSCREEN,
    COMMAND_PANEL,
    COMMAND_THEME,
    COMMAND_TEXT,
    COMMAND_FONT,
    COMMAND_GALLERY,
    COMMAND_ABOUT,
    COMMAND_HELP,
    COMMAND_CLOSE,

    COMMAND_COUNT,
    FIRST_SHOW_COMMAND = COMMAND_SIM,
    FIRST_DEBUG_COMMAND = COMMAND_LAUNCH,
    FIRST_VIEW_COMMAND = COMMAND_SELECT,
} CommandId;

enum { MOST_BINDINGS = 9, MOST_NUMBERS = 5 };

typedef struct {
    const char *key; // "Ctrl+Left". Modifiers come in the order Ctrl, Alt, Shift.
    const char *argument;
} Binding;

typedef struct {
    const char *name;
    // Brackets mark what may be left out. With `numeric`, each word is a number.
    const char *usage;
    const char *help;
    Binding bindings[MOST_BINDINGS];
    bool numeric;
    bool repeats; // While its key is held.
    bool needs_video;
    bool pauses;        // So it needs someone at a window.
    bool changes_state; // So that steps no longer lead where they led before.
    bool writes;        // A file.
} CommandInfo;

extern const CommandInfo command_table[COMMAND_COUNT];

typedef struct {
    CommandId id;
    char *argument; // All that follows the name. Empty if nothing does.
    double numbers[MOST_NUMBERS];
    size_t number_count;
    const char *folder; // Of the tour that holds it, where its paths start from. Or NULL.
} Command;

Command *command_new(CommandId id, const char *argument, GError **error);
// Unchecked, and with any spaces at its ends, which a file's name may have.
Command *command_verbatim(CommandId id, const char *argument);

Command *command_with_numbers(CommandId id, const double *numbers, size_t count);
Command *command_parse(const char *text, GError **error);
void command_free(Command *command);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Command, command_free)

// NULL if the key has none.
Command *command_for_key(const char *key);

// "Left, Right". With `brief`, leaves out the variants with Shift and Alt.
char *command_keys(const CommandInfo *info, bool brief);

// 1 for "next" or nothing, -1 for "previous", and otherwise 0.
int command_direction(const Command *command);

// For a switch that is `now` so: true after `yes`, false after another word, and otherwise flipped.
bool command_switch(const Command *command, const char *yes, bool now);

// Whether it goes to another sim, scene or stop.
bool command_leaves_scene(const Command *command);

#endif
