#include "engine/command.h"

#include <string.h>

#include "io/file.h"

// clang-format off
const CommandInfo command_table[COMMAND_COUNT] = {
    [COMMAND_PAUSE] = {"pause", "", "pause, or go on", {{"Space"}}, .pauses = true},
    [COMMAND_STEP] = {"step", "", "pause after one more step", {{"N"}}, .repeats = true,
                      .pauses = true},
    [COMMAND_RESTART] = {"restart", "", "start again from step 0", {{"R"}}, .changes_state = true},
    [COMMAND_SLOWER] = {"slower", "", "half the speed", {{"Ctrl+Left"}}},
    [COMMAND_FASTER] = {"faster", "", "twice the speed", {{"Ctrl+Right"}}},
    [COMMAND_BACKEND] = {"backend", "[next|previous]", "next backend; Shift goes back",
                         {{"B", "next"}, {"Shift+B", "previous"}}},
    [COMMAND_DEVICE] = {"device", "[ID|next|previous]", "next device; Shift goes back",
                        {{"D", "next"}, {"Shift+D", "previous"}}},
    [COMMAND_KERNEL] = {"kernel", "[NAME|next|previous]", "next kernel; Shift goes back",
                        {{"K", "next"}, {"Shift+K", "previous"}}, .changes_state = true},
    [COMMAND_PRESET] = {"preset", "NAME|NUMBER", "start a preset",
                        {{"1", "1"}, {"2", "2"}, {"3", "3"}, {"4", "4"}, {"5", "5"}, {"6", "6"},
                         {"7", "7"}, {"8", "8"}, {"9", "9"}}, .changes_state = true},
    [COMMAND_VIEW] = {"view", "[next|previous]", "next view",
                      {{"V", "next"}, {"Shift+V", "previous"}}},
    [COMMAND_SET] = {"set", "NAME=VALUE...", "set parameters", .changes_state = true},
    [COMMAND_ADJUST] = {"adjust", "NAME PRESSES", "move a parameter as an arrow key would",
                        .changes_state = true},
    [COMMAND_DEFAULT] = {"default", "NAME", "give a parameter its default", .changes_state = true},
    [COMMAND_SEED] = {"seed", "N", "use other random numbers from here on", .changes_state = true},
    [COMMAND_PRESS] = {"press", "X Y RADIUS [SHIFTED]", "put the sim's tool down, in its own units",
                       .numeric = true, .changes_state = true},
    [COMMAND_DRAG] = {"drag", "X Y", "move the sim's tool on", .numeric = true},
    [COMMAND_RELEASE] = {"release", "", "lift the sim's tool"},
    [COMMAND_OPEN] = {"open", "FILE", "open an input, scene, tour or checkpoint, as dropping it does",
                      .changes_state = true},
    [COMMAND_SEEK] = {"seek", "SECONDS", "go to a time of the video", .numeric = true,
                      .needs_video = true},
    [COMMAND_FRAME] = {"frame", "NUMBER", "go to a frame of the video, counted from 0",
                       .numeric = true, .needs_video = true},
    [COMMAND_EARLIER] = {"earlier", "[SECONDS]", "skip back in the video", {{"Ctrl+Shift+Left"}},
                         .numeric = true, .repeats = true, .needs_video = true},
    [COMMAND_LATER] = {"later", "[SECONDS]", "skip on in the video", {{"Ctrl+Shift+Right"}},
                       .numeric = true, .repeats = true, .needs_video = true},
    [COMMAND_BACK] = {"back", "", "pause on the frame before", {{"Ctrl+N"}}, .repeats = true,
                      .needs_video = true, .pauses = true},
    [COMMAND_SAVE] = {"save", "[FILE.ini|FILE.npz]", "save the scene, beside a checkpoint",
                      {{"Ctrl+S"}}, .writes = true},
    [COMMAND_QUIT] = {"quit", "", "quit", {{"Ctrl+Q"}}},

    [COMMAND_SIM] = {"sim", "[NAME|next|previous]", "next sim; Shift goes back",
                     {{"Tab", "next"}, {"Shift+Tab", "previous"}}},
    [COMMAND_REWIND] = {"rewind", "[STATES]", "go back to an earlier state", {{"Z"}},
                        .numeric = true, .repeats = true},
    [COMMAND_FORWARD] = {"forward", "[STATES]", "and forward again", {{"Shift+Z"}},
                         .numeric = true, .repeats = true},
    [COMMAND_TOUR] = {"tour", "NAME|FILE.ini", "start a tour"},
    [COMMAND_STOP] = {"stop", "[NUMBER|next|previous]", "next or previous stop of the tour",
                      {{"PageDown", "next"}, {"PageUp", "previous"}}},
    [COMMAND_MARK] = {"mark", "[CAPTION...]", "add this scene to your tour", {{"Ctrl+T"}},
                      .writes = true},
    [COMMAND_ADVANCE] = {"advance", "SECONDS|off", "let the tour move on by itself, or never"},
    [COMMAND_CAPTION] = {"caption", "[TEXT...]", "show a caption below the picture, or none"},

    [COMMAND_LAUNCH] = {"launch", "", "pause after one more launch", {{"Shift+N"}}, .repeats = true,
                        .pauses = true},
    [COMMAND_INSPECT] = {"inspect", "[BUFFER|off] [NAME=VALUE...]", "inspect the buffers", {{"I"}}},
    [COMMAND_JUMP] = {"jump", "", "jump to the first bad value", {{"J"}}},
    [COMMAND_COMPARE] = {"compare", "[ID[/KERNEL]|off]", "compare with another device", {{"C"}}},
    [COMMAND_TIMING] = {"timing", "[on|off]", "show where the time goes", {{"T"}}},

    [COMMAND_SELECT] = {"select", "[NAME|next|previous]", "choose a parameter",
                        {{"Up", "previous"}, {"Down", "next"}}, .repeats = true},
    [COMMAND_CHANGE] = {"change", "PRESSES", "change it; Shift coarse, Alt fine",
                        {{"Left", "-1"}, {"Right", "1"}, {"Shift+Left", "-10"},
                         {"Shift+Right", "10"}, {"Alt+Left", "-0.1"}, {"Alt+Right", "0.1"}},
                        .numeric = true, .repeats = true},
    [COMMAND_TYPE] = {"type", "", "type its value", {{"Enter"}}},
    [COMMAND_RESET] = {"reset", "", "back to its default", {{"Backspace"}}},
    [COMMAND_PROMPT] = {"prompt", "", "type a command", {{"F2"}}},
    [COMMAND_ZOOM] = {"zoom", "FACTOR [X] [Y]", "zoom about a point of the picture, from 0 to 1",
                      .numeric = true},
    [COMMAND_PAN] = {"pan", "X Y", "move the view by parts of the picture's size", .numeric = true},
    [COMMAND_ORBIT] = {"orbit", "RIGHT UP", "go round a 3D view, by degrees", .numeric = true},
    [COMMAND_PICK] = {"pick", "X Y", "pick what is at a point of a 3D view, from 0 to 1",
                      .numeric = true},
    [COMMAND_POINT] = {"point", "[X] [Y]", "point into the picture, from 0 to 1; or at nothing",
                       .numeric = true},
    [COMMAND_HOME] = {"home", "", "reset the view", {{"Home"}}},
    [COMMAND_CAMERA] = {"camera", "X Y ZOOM [YAW] [PITCH]", "put the view where a scene's [view] would",
                        .numeric = true},
    [COMMAND_SCREENSHOT] = {"screenshot", "[FILE.png]", "save a screenshot", {{"S"}}, .writes = true},
    [COMMAND_RECORD] = {"record", "[FILE|mp4|gif|off]", "record an MP4; with Shift, a GIF",
                        {{"M"}, {"Shift+M", "gif"}}, .writes = true},
    [COMMAND_EXPORT] = {"export", "[NUMBER] [FILE|svg|pdf|png]", "save the plots as SVG; with Shift, PDF",
                        {{"E"}, {"Shift+E", "pdf"}}, .writes = true},
    [COMMAND_FULLSCREEN] = {"fullscreen", "[on|off]", "full screen", {{"F"}, {"F11"}}},
    [COMMAND_PANEL] = {"panel", "[on|off]", "hide or show the panel", {{"P"}}},
    [COMMAND_THEME] = {"theme", "[light|dark]", "light or dark theme", {{"L"}}},
    [COMMAND_TEXT] = {"text", "STEPS", "text size", {{"Ctrl+Up", "1"}, {"Ctrl+Down", "-1"}},
                      .numeric = true, .repeats = true},
    [COMMAND_FONT] = {"font", "STEPS", "set the text size, from -3 to 5", .numeric = true},
    [COMMAND_GALLERY] = {"gallery", "[on|off]", "gallery of sims and tours", {{"G"}}},
    [COMMAND_ABOUT] = {"about", "[on|off]", "what this shows, and what to try", {{"A"}}},
    [COMMAND_HELP] = {"help", "", "show the keys", {{"H"}, {"F1"}}},
    [COMMAND_CLOSE] = {"close", "", "close an overlay", {{"Escape"}}},
};
// clang-format on

static bool fits_usage(const CommandInfo *info, char **words) {
    g_auto(GStrv) expected = split_words(info->usage);
    size_t required = 0;
    for (char **word = expected; *word; word++)
        required += **word != '[';
    const bool takes_text = strstr(info->usage, "FILE") || strstr(info->usage, "...");
    const size_t given = g_strv_length(words);
    if (given == 1 && g_regex_match_simple("^\\[[a-z|]+]$", info->usage, 0, 0)) {
        g_auto(GStrv) choices = g_strsplit_set(info->usage, "[|]", -1);
        return names_find(NAMES(choices, g_strv_length(choices)), words[0], "", NULL) >= 0;
    }
    return given >= required && (takes_text || given <= g_strv_length(expected));
}

Command *command_new(CommandId id, const char *argument, GError **error) {
    const CommandInfo *info = &command_table[id];
    g_autoptr(Command) command = g_new0(Command, 1);
    command->id = id;
    command->argument = g_strstrip(g_strdup(argument ? argument : ""));
    if (strstr(info->usage, "FILE")) { // In `export`, a plot's number may come first.
        const size_t number = id == COMMAND_EXPORT ? strspn(command->argument, "0123456789") : 0;
        unquoted(command->argument + (command->argument[number] == ' ' ? number + 1 : 0));
    }
    g_auto(GStrv) words = split_words(command->argument);
    if (!fits_usage(info, words)) {
        (void)refusal(error, "the command is written '%s%s%s'", info->name, *info->usage ? " " : "",
                      info->usage);
        return NULL;
    }
    for (char **word = words; info->numeric && *word; word++)
        if (!parse_real(*word, info->name, &command->numbers[command->number_count++], error))
            return NULL;
    return g_steal_pointer(&command);
}

Command *command_verbatim(CommandId id, const char *argument) {
    return g_memdup2(&(Command){id, g_strdup(argument)}, sizeof(Command));
}

Command *command_with_numbers(CommandId id, const double *numbers, size_t count) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(text, " %s", format_exact(numbers[i]).text);
    return command_new(id, text->str, NULL);
}

Command *command_parse(const char *text, GError **error) {
    text += strspn(text, " \t");
    const size_t length = strcspn(text, " \t");
    g_autofree char *name = g_strndup(text, length);
    const int id = names_find(NAMES(command_table, COMMAND_COUNT), name, "command", error);
    return id < 0 ? NULL : command_new((CommandId)id, text + length, error);
}

void command_free(Command *command) {
    g_free(command->argument);
    g_free(command);
}

Command *command_for_key(const char *key) {
    for (CommandId id = 0; id < COMMAND_COUNT; id++)
        for (size_t i = 0; i < MOST_BINDINGS; i++)
            if (g_strcmp0(command_table[id].bindings[i].key, key) == 0)
                return command_new(id, command_table[id].bindings[i].argument, NULL);
    return NULL;
}

char *command_keys(const CommandInfo *info, bool brief) {
    const Binding *last = &info->bindings[MOST_BINDINGS - 1];
    if (last->key)
        return g_strdup_printf("%s-%s", info->bindings[0].key, last->key);
    GString *keys = g_string_new(NULL);
    for (const Binding *binding = info->bindings; binding->key; binding++)
        if (!brief || keys->len == 0 ||
            !(strstr(binding->key, "Shift+") || strstr(binding->key, "Alt+")))
            g_string_append_printf(keys, "%s%s", keys->len > 0 ? ", " : "", binding->key);
    return g_string_free(keys, FALSE);
}

int command_direction(const Command *command) {
    if (*command->argument == '\0' || names_match(command->argument, "next"))
        return 1;
    return names_match(command->argument, "previous") ? -1 : 0;
}

bool command_switch(const Command *command, const char *yes, bool now) {
    return *command->argument ? names_match(command->argument, yes) : !now;
}

bool command_leaves_scene(const Command *command) {
    return command->id == COMMAND_SIM || command->id == COMMAND_TOUR ||
           command->id == COMMAND_STOP ||
           (command->id == COMMAND_OPEN &&
            (has_extension(command->argument, ".ini") || has_extension(command->argument, ".npz")));
}
