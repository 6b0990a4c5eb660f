#include "session/scene_merge.h"

#include <string.h>

#include "io/file.h"

typedef struct {
    GStrv lines; // Without line ends. One may grow to hold several, joined by `line_end`.
    const char *line_end;
    const Tour *old;
} MergedText;

const IniItem *items_find(const GPtrArray *items, const char *name) {
    for (unsigned i = 0; i < items->len; i++)
        if (names_match(((const IniItem *)items->pdata[i])->name, name))
            return items->pdata[i];
    return NULL;
}

static void replace_line(MergedText *text, unsigned line, char *with) {
    g_free(text->lines[line - 1]);
    text->lines[line - 1] = with;
}

static char *line_for(const char *name, const char *value) {
    GString *line = g_string_new(NULL);
    ini_write(line, name, value);
    return g_string_free(g_string_truncate(line, line->len - 1), FALSE);
}

// Whether the item has that value, however it was typed: as 2.50 or 2,5, in capitals, or as another
// path to the same file.
static bool has_value(const MergedText *text, const IniItem *item, const char *value) {
    double numbers[2];
    g_autofree char *old_path = path_from(text->old->folder, item->bare);
    g_autofree char *path = path_from(text->old->folder, value);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return is_same_file(old_path, path) || g_str_equal(item->value, value);
    return names_match(item->bare, value) ||
           (parse_real(item->bare, "", &numbers[0], NULL) &&
            parse_real(value, "", &numbers[1], NULL) && numbers[0] == numbers[1]);
}

static bool is_any_of(const char *name, const char *const *names) {
    return names_find(NAMES(names, g_strv_length((char **)names)), name, "", NULL) >= 0;
}

// A CommandTest: whether the command changes the value of the key that `data` names.
static bool changes_key(const Command *command, const void *data) {
    const char *key = data;
    const bool is_camera = is_any_of(key, KS_NAMES("x", "y", "zoom", "yaw", "pitch"));
    g_auto(GStrv) words =
        g_regex_split_simple("\\s*=\\s*\\S*\\s*|\\s+", command->argument, G_REGEX_RAW, 0);
    const char *name = command->info->name;
    if (is_any_of(name, KS_NAMES("set", "adjust", "default")))
        return is_any_of(key, (const char *const *)words);
    if (command_is(command, "preset"))
        return !is_camera &&
               !is_any_of(key, KS_NAMES("sim", "seed", "input", "checkpoint", "panel"));
    if (is_any_of(name, KS_NAMES("slower", "faster")))
        return names_match(key, "speed");
    if (command_is(command, "open"))
        return names_match(key, "input");
    if (is_any_of(name, KS_NAMES("zoom", "pan", "orbit", "home")))
        return is_camera;
    if (command_is(command, "text"))
        return names_match(key, "font");
    return command->info->edit && names_match(key, name); // `seed`, `kernel` and `view`.
}

// An item that the scene's own commands change is not updated, or its starting value would be
// replaced by their result.
static bool is_changed_by_commands(const MergedText *text, const IniItem *item) {
    return tour_has_command(text->old, changes_key, item->name);
}

static void comment_out(MergedText *text, unsigned first, unsigned last) {
    for (unsigned line = first; line <= last; line++)
        replace_line(text, line, g_strconcat("# ", text->lines[line - 1], NULL));
}

static void update_item(MergedText *text, const IniItem *item, const IniItem *saved) {
    if (!saved) {
        comment_out(text, item->line, MAX(item->line, item->last_line));
    } else if (!has_value(text, item, saved->bare)) {
        g_autofree char *assignment = line_for(item->name, saved->bare);
        const char *value = strchr(text->lines[item->line - 1], item->sign) + 1;
        replace_line(text, item->line, g_strconcat(assignment, ini_comment_after(value), NULL));
        comment_out(text, item->line + 1, item->last_line);
    }
}

static void add_after(MergedText *text, unsigned line, const char *addition) {
    replace_line(text, line, g_strconcat(text->lines[line - 1], text->line_end, addition, NULL));
}

static unsigned line_of_heading(const MergedText *text, const char *section) {
    for (unsigned i = 0; i < text->old->items->len; i++) {
        const IniItem *item = &g_array_index(text->old->items, IniItem, i);
        if (!item->value && names_match(item->name, section))
            return item->line;
    }
    return 0;
}

// New items follow the section's last one, or go to `new_sections` if the file lacks the section.
static void merge_items(MergedText *text, const GPtrArray *old, const GPtrArray *saved,
                        const char *section, GString *new_sections) {
    unsigned last = line_of_heading(text, section);
    for (unsigned i = 0; i < old->len; i++) {
        const IniItem *item = old->pdata[i];
        if (!is_changed_by_commands(text, item))
            update_item(text, item, items_find(saved, item->name));
        last = MAX(item->line, item->last_line);
    }
    const size_t length_before = new_sections->len;
    for (unsigned i = 0; i < saved->len; i++) {
        const IniItem *item = saved->pdata[i];
        if (items_find(old, item->name) || is_changed_by_commands(text, item))
            continue;
        g_autofree char *line = line_for(item->name, item->bare);
        if (last > 0) {
            add_after(text, last, line);
            continue;
        }
        if (new_sections->len == length_before)
            g_string_append_printf(new_sections, "%s[%s]%s", text->line_end, section,
                                   text->line_end);
        g_string_append_printf(new_sections, "%s%s", line, text->line_end);
    }
}

static GPtrArray *header_items(const Tour *scene) {
    const Stop *stop = tour_stop(scene, 0);
    const IniItem *items[] = {stop->sim, stop->seed, stop->input, stop->checkpoint};
    GPtrArray *given = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(items); i++)
        if (items[i])
            g_ptr_array_add(given, (IniItem *)items[i]);
    return given;
}

char *scene_merge(const char *old_text, const Tour *old, const Tour *saved) {
    g_auto(GStrv) lines = g_regex_split_simple("\\r\\n|\\r|\\n", old_text, G_REGEX_RAW, 0);
    const unsigned count = g_strv_length(lines);
    if (count > 1 && *lines[count - 1] == '\0')
        g_clear_pointer(&lines[count - 1], g_free);
    MergedText text = {lines, strstr(old_text, "\r\n") ? "\r\n" : "\n", old};
    g_autoptr(GPtrArray) old_header = header_items(old);
    g_autoptr(GPtrArray) saved_header = header_items(saved);
    const Stop *old_stop = tour_stop(old, 0);
    const Stop *saved_stop = tour_stop(saved, 0);
    g_autoptr(GString) new_sections = g_string_new(NULL);
    merge_items(&text, old_header, saved_header, "kernelscope", new_sections);
    merge_items(&text, old_stop->params, saved_stop->params, "params", new_sections);
    merge_items(&text, old_stop->views, saved_stop->views, "view", new_sections);
    g_autofree char *joined = g_strjoinv(text.line_end, lines);
    return g_strconcat(joined, text.line_end, new_sections->str, NULL);
}
