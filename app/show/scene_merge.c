#include "show/scene_merge.h"

#include <string.h>

#include "io/file.h"

typedef struct {
    GStrv lines; // Without their ends. One may grow to hold several, joined by `line_end`.
    const char *line_end;
    const char *folder;
} Text;

const IniItem *items_find(const GPtrArray *items, const char *name) {
    for (unsigned i = 0; i < items->len; i++)
        if (names_match(((const IniItem *)items->pdata[i])->name, name))
            return items->pdata[i];
    return NULL;
}

static void replace_line(Text *text, unsigned line, char *with) {
    g_free(text->lines[line - 1]);
    text->lines[line - 1] = with;
}

static char *line_for(const char *name, const char *value) {
    GString *line = g_string_new(NULL);
    ini_write(line, name, value);
    return g_string_free(g_string_truncate(line, line->len - 1), FALSE);
}

// However it was typed: as 2.50 or 2,5, in capitals, or by another path to the same file.
static bool has_value(const Text *text, const IniItem *item, const char *value) {
    double numbers[2];
    g_autofree char *old_path = path_from(text->folder, item->bare);
    g_autofree char *path = path_from(text->folder, value);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return is_same_file(old_path, path) || g_str_equal(item->value, value);
    return names_match(item->bare, value) ||
           (parse_real(item->bare, "", &numbers[0], NULL) &&
            parse_real(value, "", &numbers[1], NULL) && numbers[0] == numbers[1]);
}

static void update_line(Text *text, const IniItem *item, const IniItem *saved) {
    const char *line = text->lines[item->line - 1];
    if (!saved) {
        replace_line(text, item->line, g_strconcat("# ", line, NULL));
    } else if (!has_value(text, item, saved->bare)) {
        g_autofree char *assignment = line_for(item->name, saved->bare);
        const char *value = strchr(line, item->sign) + 1;
        replace_line(text, item->line, g_strconcat(assignment, ini_comment_after(value), NULL));
    }
}

static void add_after(Text *text, unsigned line, const char *addition) {
    replace_line(text, line, g_strconcat(text->lines[line - 1], text->line_end, addition, NULL));
}

// New items follow the last old one, or if there is none, a new heading at the end.
static void merge_items(Text *text, const GPtrArray *old, const GPtrArray *saved,
                        const char *heading) {
    unsigned last = 0;
    for (unsigned i = 0; i < old->len; i++) {
        const IniItem *item = old->pdata[i];
        update_line(text, item, items_find(saved, item->name));
        last = MAX(last, item->line);
    }
    for (unsigned i = 0; i < saved->len; i++) {
        const IniItem *item = saved->pdata[i];
        if (items_find(old, item->name))
            continue;
        if (last == 0) {
            last = g_strv_length(text->lines);
            add_after(text, last, "");
            add_after(text, last, heading);
        }
        g_autofree char *line = line_for(item->name, item->bare);
        add_after(text, last, line);
    }
}

static GPtrArray *head_items(const Tour *scene) {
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
    Text text = {lines, strstr(old_text, "\r\n") ? "\r\n" : "\n", old->folder};
    g_autoptr(GPtrArray) old_head = head_items(old);
    g_autoptr(GPtrArray) saved_head = head_items(saved);
    const Stop *old_stop = tour_stop(old, 0);
    const Stop *saved_stop = tour_stop(saved, 0);
    // A section that is added comes after the last line, so the one that has that line goes first.
    const bool has_params = old_stop->params->len > 0;
    merge_items(&text, old_head, saved_head, "[kernelscope]");
    if (has_params)
        merge_items(&text, old_stop->params, saved_stop->params, "[params]");
    merge_items(&text, old_stop->views, saved_stop->views, "[view]");
    if (!has_params)
        merge_items(&text, old_stop->params, saved_stop->params, "[params]");
    g_autofree char *joined = g_strjoinv(text.line_end, lines);
    return g_strconcat(joined, text.line_end, NULL);
}
