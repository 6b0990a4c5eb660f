#include "io/ini.h"

#include <string.h>

#include "base/text.h"

static const char no_break_space[] = "\xC2\xA0";

static void item_clear(void *data) {
    IniItem *item = data;
    g_free(item->name);
    g_free(item->value);
    g_free(item->bare);
}

// A comment begins with a '#' or ';' that follows white space and is not within quotes.
const char *ini_comment_after(const char *value) {
    value += strspn(value, " \t");
    const char *closing = *value && strchr("\"'", *value) ? strchr(value + 1, *value) : NULL;
    const char *end = closing ? closing : value;
    while (*end && !(strchr("#;", *end) && end > value && g_ascii_isspace(end[-1])))
        end++;
    while (end > value && g_ascii_isspace(end[-1]))
        end--;
    return end;
}

static char *without_comment(const char *value) {
    return g_strndup(value, (size_t)(ini_comment_after(value) - value));
}

static void set_value(IniItem *item, const char *value) {
    char *whole = unquoted(g_strdup(value));
    char *bare = unquoted(without_comment(value));
    g_free(item->value);
    g_free(item->bare);
    item->value = whole;
    item->bare = bare;
}

// Returns the '=' or ':' that follows the name at the start of a line, or NULL.
static const char *find_sign(const char *line) {
    const char *end = line;
    while (g_ascii_isalnum(*end) || *end == '_' || *end == '-')
        end++;
    const char *sign = end + strspn(end, " \t");
    return end > line && (*sign == '=' || *sign == ':') ? sign : NULL;
}

static bool read_heading(GArray *items, const char *line, unsigned number, GError **error) {
    g_autofree char *heading = g_strstrip(without_comment(line));
    if (!g_str_has_suffix(heading, "]"))
        return refusal(error, "a heading stands alone on its line, as in [params]");
    const IniItem item = {number, g_strstrip(g_strndup(heading + 1, strlen(heading) - 2))};
    g_array_append_val(items, item);
    return true;
}

static bool read_line(GArray *items, char *line, unsigned number, GError **error) {
    enum { MAX_VALUE_LENGTH = 4096 };
    const bool is_indented = g_ascii_isspace(*line);
    IniItem *last = items->len > 0 ? &g_array_index(items, IniItem, items->len - 1) : NULL;
    if (!g_utf8_validate(line, -1, NULL))
        return refusal(error, "this is not UTF-8; save the file as that");
    // Word processors leave no-break spaces in text.
    for (char *space = line; (space = strstr(space, no_break_space));)
        memset(space, ' ', strlen(no_break_space));
    g_strstrip(line);
    if (*line == '\0' || *line == '#' || *line == ';')
        return true;
    if (*line == '[')
        return read_heading(items, line, number, error);
    const char *sign = find_sign(line);
    const bool is_continuation =
        last && last->value && is_indented && (!sign || (*sign == ':' && last->sign == '='));
    if (sign && !is_continuation) {
        const IniItem item = {number, g_strstrip(g_strndup(line, (size_t)(sign - line))),
                              .sign = *sign};
        last = &g_array_index(g_array_append_val(items, item), IniItem, items->len - 1);
        set_value(last, sign + 1 + strspn(sign + 1, " \t"));
    } else if (is_continuation) {
        g_autofree char *joined = g_strconcat(last->value, " ", line, NULL);
        set_value(last, joined);
        last->last_line = number;
    } else {
        return !last || refusal(error, "this should be NAME = VALUE, a [heading] or a # comment");
    }
    return strlen(last->value) <= MAX_VALUE_LENGTH ||
           refusal(error, "a value may have up to %d bytes", MAX_VALUE_LENGTH);
}

GArray *ini_read(GBytes *bytes, GError **error) {
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    g_autofree char *text = g_strndup(size > 0 ? data : "", size);
    if (strlen(text) < size) {
        (void)refusal(error, "line 1: this is not UTF-8 text; save the file as that");
        return NULL;
    }
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(IniItem));
    g_array_set_clear_func(items, item_clear);
    char *line = text + byte_order_mark_size(text, size);
    for (unsigned number = 1; *line; number++) {
        char *end = line + strcspn(line, "\r\n");
        char *next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        if (!read_line(items, line, number, error)) {
            g_prefix_error(error, "line %u: ", number);
            return NULL;
        }
        line = next;
    }
    return g_steal_pointer(&items);
}

void ini_write(GString *text, const char *key, const char *value) {
    g_autofree char *plain = unquoted(without_comment(value));
    const char *quote = g_str_equal(plain, value) ? "" : strchr(value, '"') ? "'" : "\"";
    g_string_append_printf(text, "%s = %s%s%s\n", key, quote, value, quote);
}
