#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for memmem.
#include "compile/vector_components.h"

#include <glib.h>
#include <string.h>

// Values without a name are numbered in order, so each rewrite still defines all of those.
#define WHOLE_LOAD                                                                   \
    "^  (?<whole>%\\d+) = load (?<volatile>volatile |)(?<vector><(?<length>\\d+) x " \
    "(?<type>\\w+)>), "                                                              \
    "(?<pointer>[^%@\\n]+) (?<address>%[\\w.]+), align \\d+(?<location>.*)\\n"
#define WHOLE_STORE \
    "  store \\k<volatile>\\k<vector> \\k<changed>, \\k<pointer> \\k<address>, .*\\n"

static const char *const patterns[] = {
    WHOLE_LOAD
    "  (?<result>%[\\w.]+) = extractelement \\k<vector> \\k<whole>, (?<index>i\\d+ \\d+).*\\n",
    WHOLE_LOAD
    "  (?<changed>%[\\w.]+) = insertelement \\k<vector> \\k<whole>, \\w+ (?<value>\\S+), "
    "(?<index>i\\d+ \\d+).*\\n" WHOLE_STORE,
    // As in `v[i].xy = w`, where the new values are first widened to the vector's length.
    WHOLE_LOAD
    "(?<widening>  (?<wide>%[\\w.]+) = shufflevector .*\\n)"
    "  (?<changed>%[\\w.]+) = shufflevector \\k<vector> \\k<whole>, \\k<vector> \\k<wide>, "
    "<\\d+ x i32> <(?<mask>[^>]*)>.*\\n" WHOLE_STORE,
};

#define PART(name) g_autofree char *name = g_match_info_fetch_named(match, #name)

// Appends the address of a component, and returns the end of a load or a store of it.
static char *component_at(GString *text, const GMatchInfo *match, const char *index) {
    PART(whole);
    PART(vector);
    PART(type);
    PART(pointer);
    PART(address);
    PART(location);
    g_autofree char *name =
        g_strdup_printf("%%ks.component%s.%s", whole + 1, strchr(index, ' ') + 1);
    g_string_append_printf(text, "  %s = getelementptr %s, %s %s, i32 0, %s\n", name, vector,
                           pointer, address, index);
    g_autoptr(GString) narrow = g_string_new(pointer);
    g_string_replace(narrow, vector, type, 1);
    return g_strdup_printf("%s %s, align %d%s\n", narrow->str, name,
                           type[0] == 'i'   ? (int)g_ascii_strtoull(type + 1, NULL, 10) / 8
                           : type[0] == 'd' ? 8
                           : type[0] == 'f' ? 4
                                            : 2,
                           location);
}

static void store_component(GString *text, const GMatchInfo *match, const char *index,
                            const char *value) {
    PART(type);
    g_autofree char *qualifier = g_match_info_fetch_named(match, "volatile");
    g_autofree char *end = component_at(text, match, index);
    g_string_append_printf(text, "  store %s%s %s, %s", qualifier, type, value, end);
}

// Entries of the mask from the vector's length on pick one of the new values.
static void store_masked(GString *text, const GMatchInfo *match, const char *mask) {
    PART(whole);
    PART(vector);
    PART(length);
    PART(wide);
    g_auto(GStrv) entries = g_strsplit(mask, ", ", 0);
    for (unsigned i = 0; entries[i]; i++) {
        const gint64 picked = g_ascii_strtoll(entries[i] + strlen("i32"), NULL, 10) -
                              g_ascii_strtoll(length, NULL, 10);
        if (picked < 0)
            continue;
        g_autofree char *value = g_strdup_printf("%%ks.new%s.%u", whole + 1, i);
        g_autofree char *index = g_strdup_printf("i32 %u", i);
        g_string_append_printf(text, "  %s = extractelement %s %s, i32 %d\n", value, vector, wide,
                               (int)picked);
        store_component(text, match, index, value);
    }
}

static gboolean rewrite(const GMatchInfo *match, GString *text, G_GNUC_UNUSED void *data) {
    PART(whole);
    PART(type);
    PART(index);
    PART(result);
    PART(changed);
    PART(value);
    PART(widening);
    PART(mask);
    g_string_append_printf(text, "  %s = add i32 0, 0\n%s", whole, widening ? widening : "");
    if (result) {
        g_autofree char *qualifier = g_match_info_fetch_named(match, "volatile");
        g_autofree char *end = component_at(text, match, index);
        g_string_append_printf(text, "  %s = load %s%s, %s", result, qualifier, type, end);
        return FALSE;
    }
    g_string_append_printf(text, "  %s = add i32 0, 0\n", changed);
    if (mask)
        store_masked(text, match, mask);
    else
        store_component(text, match, index, value);
    return FALSE;
}

// Code that is written for vectors may use the loaded one again, and then it must stay whole.
static gboolean rewrite_if_unused(const GMatchInfo *match, GString *text, void *data) {
    PART(whole);
    int end = 0;
    g_match_info_fetch_pos(match, 0, NULL, &end);
    const char *rest = g_match_info_get_string(match) + end;
    const char *function_end = strstr(rest, "\n}");
    g_autofree char *use = g_strconcat(" ", whole, NULL);
    for (const char *at = rest;
         function_end && (at = memmem(at, (size_t)(function_end - at), use, strlen(use))); at++) {
        if (g_ascii_isdigit(at[strlen(use)]))
            continue;
        g_autofree char *all = g_match_info_fetch(match, 0);
        g_string_append(text, all);
        return FALSE;
    }
    return rewrite(match, text, data);
}

char *access_vector_components(const char *ir) {
    char *text = g_strdup(ir);
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        g_autoptr(GRegex) regex =
            g_regex_new(patterns[i], G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_OPTIMIZE, 0, NULL);
        g_autofree char *before = text;
        text = g_regex_replace_eval(regex, before, -1, 0, 0, rewrite_if_unused, NULL, NULL);
    }
    return text;
}
