#include "core/command.h"

#include <string.h>

GPtrArray *command_table_rows(const CommandTable *table) {
    GPtrArray *rows = g_ptr_array_new();
    for (size_t i = 0; i < table->count; i++)
        for (size_t j = 0; j < table->groups[i]->count; j++)
            if (!table->groups[i]->rows[j].matches)
                g_ptr_array_add(rows, (void *)&table->groups[i]->rows[j]);
    return rows;
}

char *command_keys(const CommandInfo *info, bool brief) {
    const KeyBinding *last = &info->bindings[MAX_BINDINGS - 1];
    if (last->key)
        return g_strdup_printf("%s-%s", info->bindings[0].key, last->key);
    GString *keys = g_string_new(NULL);
    for (const KeyBinding *binding = info->bindings; binding->key; binding++)
        if (!brief || keys->len == 0 ||
            !(strstr(binding->key, "Shift+") || strstr(binding->key, "Alt+")))
            g_string_append_printf(keys, "%s%s", keys->len > 0 ? ", " : "", binding->key);
    return g_string_free(keys, FALSE);
}

static const CommandInfo *find_main_row(const CommandTable *table, const char *name,
                                        GError **error) {
    g_autoptr(GPtrArray) rows = command_table_rows(table);
    g_autofree const char **names = g_new(const char *, rows->len);
    for (unsigned i = 0; i < rows->len; i++)
        names[i] = ((const CommandInfo *)rows->pdata[i])->name;
    const int found = names_find(NAMES(names, rows->len), name, "command", error);
    return found < 0 ? NULL : rows->pdata[found];
}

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

Command *command_verbatim(const CommandTable *table, const char *name, const char *argument) {
    Command command = {.argument = g_strdup(argument)};
    for (size_t i = 0; i < table->count; i++) {
        const CommandGroup *group = table->groups[i];
        for (const CommandInfo *row = group->rows; row < group->rows + group->count; row++) {
            if (!g_str_equal(row->name, name) ||
                !(row->matches ? row->matches(argument) : !command.info))
                continue;
            command.info = row;
            command.group = group;
        }
    }
    g_assert(command.info);
    return g_memdup2(&command, sizeof command);
}

Command *command_new(const CommandTable *table, const char *name, const char *argument,
                     GError **error) {
    const CommandInfo *info = find_main_row(table, name, error);
    if (!info)
        return NULL;
    g_autofree char *text = g_strstrip(g_strdup(argument ? argument : ""));
    if (strstr(info->usage, "FILE")) {
        const size_t digits =
            g_str_has_prefix(info->usage, "[NUMBER]") ? strspn(text, "0123456789") : 0;
        unquoted(text + (text[digits] == ' ' ? digits + 1 : 0));
    }
    g_auto(GStrv) words = split_words(text);
    if (!fits_usage(info, words)) {
        (void)refusal(error, "the command is written '%s%s%s'", info->name, *info->usage ? " " : "",
                      info->usage);
        return NULL;
    }
    g_autoptr(Command) command = command_verbatim(table, info->name, text);
    for (char **word = words; info->numeric && *word; word++)
        if (!parse_real(*word, info->name, &command->numbers[command->number_count++], error))
            return NULL;
    return g_steal_pointer(&command);
}

Command *command_with_numbers(const CommandTable *table, const char *name, const double *numbers,
                              size_t count) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(text, " %s", format_exact(numbers[i]).text);
    return command_new(table, name, text->str, NULL);
}

Command *command_parse(const CommandTable *table, const char *text, GError **error) {
    text += strspn(text, " \t");
    const size_t length = strcspn(text, " \t");
    g_autofree char *name = g_strndup(text, length);
    return command_new(table, name, text + length, error);
}

Command *command_for_key(const CommandTable *table, const char *key, bool is_tracing) {
    g_autoptr(GPtrArray) rows = command_table_rows(table);
    for (unsigned i = 0; is_tracing && i < rows->len; i++) {
        const CommandInfo *info = rows->pdata[i];
        for (const KeyBinding *binding = info->trace_bindings; binding && binding->key; binding++)
            if (g_str_equal(binding->key, key))
                return command_new(table, info->name, binding->argument, NULL);
    }
    for (unsigned i = 0; i < rows->len; i++) {
        const CommandInfo *info = rows->pdata[i];
        for (size_t j = 0; j < MAX_BINDINGS; j++)
            if (g_strcmp0(info->bindings[j].key, key) == 0)
                return command_new(table, info->name, info->bindings[j].argument, NULL);
    }
    return NULL;
}

Command *command_copy(const Command *command) {
    Command *copy = g_memdup2(command, sizeof *command);
    copy->argument = g_strdup(command->argument);
    return copy;
}

void command_free(Command *command) {
    g_free(command->argument);
    g_free(command);
}

bool command_is(const Command *command, const char *name) {
    return g_str_equal(command->info->name, name);
}

bool command_check(const Command *command, const CommandContext *context, GError **error) {
    return !command->info->check || command->info->check(command, context, error);
}

int command_direction(const Command *command) {
    if (*command->argument == '\0' || names_match(command->argument, "next"))
        return 1;
    return names_match(command->argument, "previous") ? -1 : 0;
}

bool command_switch(const Command *command, const char *yes, bool now) {
    return *command->argument ? names_match(command->argument, yes) : !now;
}
