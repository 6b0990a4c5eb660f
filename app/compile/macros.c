#include "compile/macros.h"

#include <string.h>

#include "compile/tokenizer.h"

static const char macro_in_doubt[] = "?"; // In place of a text.

// In this order, the lesser of two is their "and", and the greater their "or".
typedef enum { NO, PERHAPS, YES } Truth;

// An #if whose #endif is still to come.
typedef struct {
    Truth outside; // Whether the compiler reads the lines round it,
    Truth taken;   // has taken one of its branches so far,
    Truth inside;  // and reads the present one.
} Choice;

static Truth is_defined(GHashTable *macros, const char *name) {
    static const char *const built_in[] = {"_", "cl_", "CL_", "CLK_", "CUDA", "FP_", "KS_", "M_"};
    bool may_be_built_in = false;
    for (size_t i = 0; i < G_N_ELEMENTS(built_in); i++)
        may_be_built_in |= g_str_has_prefix(name, built_in[i]);
    return g_hash_table_contains(macros, name) ? YES : may_be_built_in ? PERHAPS : NO;
}

// Only the plainest conditions are worked out: a number or a name, with `defined` and `!`.
static Truth truth_of(GHashTable *macros, const char *directive, const char *condition) {
    if (g_str_equal(directive, "else"))
        return YES;
    g_auto(GStrv) parts = g_regex_split_simple("^(!?)\\s*(defined\\b|)\\s*\\(?\\s*(\\w+)\\s*\\)?$",
                                               condition, G_REGEX_RAW, 0);
    if (g_strv_length(parts) < 4)
        return PERHAPS;
    const char *name = parts[3];
    const char *text = g_ascii_isdigit(*name) ? name : g_hash_table_lookup(macros, name);
    const bool is_number = text && *text && strspn(text, "0123456789") == strlen(text);
    const Truth truth = *parts[2] || g_str_has_suffix(directive, "def") || !text
                            ? is_defined(macros, name)
                        : !is_number                        ? PERHAPS
                        : strspn(text, "0") == strlen(text) ? NO
                                                            : YES;
    return (*parts[1] == '!') != g_str_has_suffix(directive, "ndef") ? YES - truth : truth;
}

static void follow(GArray *choices, GHashTable *macros, const char *directive, const char *rest) {
    const Choice outer = g_array_index(choices, Choice, choices->len - 1);
    if (g_str_has_prefix(directive, "if"))
        g_array_append_vals(choices, &(Choice){outer.inside}, 1);
    if (choices->len == 1)
        return;
    Choice *choice = &g_array_index(choices, Choice, choices->len - 1);
    if (g_str_equal(directive, "endif")) {
        g_array_set_size(choices, choices->len - 1);
    } else if (g_str_has_prefix(directive, "if") || g_str_has_prefix(directive, "el")) {
        const Truth truth = truth_of(macros, directive, rest);
        choice->inside = MIN(choice->outside, MIN(truth, YES - choice->taken));
        choice->taken = MAX(choice->taken, truth);
    }
}

// Not for the first token.
static bool begins_line(const Token *token) {
    return memchr(token[-1].start, '\n', (size_t)(token->start - token[-1].start)) != NULL;
}

// What follows a word, up to the end of its line, a semicolon or the next typedef, and without a
// comment there.
static char *rest_of_line(const Token *word) {
    const Token *last = word;
    while (last[1].length > 0 && !begins_line(last + 1) && !token_is(last + 1, ";") &&
           !token_is(last + 1, "typedef"))
        last++;
    return last > word
               ? g_strndup(word[1].start, (size_t)(last->start + last->length - word[1].start))
               : g_strdup("");
}

// True if that puts the name in doubt.
static bool note(GHashTable *macros, const char *name, const char *text) {
    const char *known = g_hash_table_lookup(macros, name);
    const bool clashes = known && !g_str_equal(known, text);
    g_hash_table_insert(macros, g_strdup(name), g_strdup(clashes ? macro_in_doubt : text));
    return clashes;
}

static void note_type(GHashTable *macros, const Token *keyword) {
    g_autofree char *text = rest_of_line(keyword);
    char *space = strrchr(g_strdelimit(text, "\t", ' '), ' ');
    if (!space)
        return;
    *space = '\0';
    note(macros, space + 1, g_strchomp(text));
}

static bool is_given(GStrv defines, const char *name) {
    for (char **define = defines; define && *define; define++)
        if (strcspn(*define, "=") == strlen(name) && g_str_has_prefix(*define, name))
            return true;
    return false;
}

// Follows the directive that begins at `hash`. Returns false after a refusal.
static bool take_directive(GHashTable *macros, GArray *choices, const char *source,
                           const Token *hash, GStrv defines, GError **error) {
    const Truth is_read = g_array_index(choices, Choice, choices->len - 1).inside;
    g_autofree char *directive = g_strndup(hash[1].start, hash[1].length);
    g_autofree char *rest = rest_of_line(hash + 1);
    follow(choices, macros, directive, rest);
    if (is_read == YES && g_str_equal(directive, "undef"))
        g_hash_table_remove(macros, rest);
    if (is_read == NO || !g_str_equal(directive, "define") || !*rest)
        return true;
    g_autofree char *name = g_strndup(hash[2].start, hash[2].length);
    const bool clashes = note(macros, name, g_strchug(rest + strlen(name)));
    if (!clashes || is_read != YES || !is_given(defines, name))
        return true;
    g_autofree char *place = token_place(source, hash);
    return refusal(error, "%s: this overrules -D %s; put it within '#ifndef %s'", place, name,
                   name);
}

static bool is_conditional(const Token *hash) {
    static const char *const names[] = {"if", "ifdef", "ifndef", "elif", "else", "endif"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (token_is(hash + 1, names[i]))
            return true;
    return false;
}

GArray *macros_follow(GHashTable *macros, const char *source, GStrv defines, GError **error) {
    for (char **define = defines; define && *define; define++) {
        g_auto(GStrv) sides = g_strsplit(*define, "=", 2);
        note(macros, sides[0], sides[1] ? g_strstrip(sides[1]) : "1");
    }
    g_autoptr(GArray) choices = g_array_new(FALSE, FALSE, sizeof(Choice));
    g_array_append_vals(choices, &(Choice){.inside = YES}, 1);
    g_autoptr(GArray) tokens = tokens_scan(source);
    g_autoptr(GArray) kept = g_array_new(TRUE, TRUE, sizeof(Token));
    const Token *first = (Token *)tokens->data;
    bool skips_line = false;
    for (const Token *token = first; token->length > 0; token++) {
        const Truth before = g_array_index(choices, Choice, choices->len - 1).inside;
        const bool is_first_in_line = token == first || begins_line(token);
        const bool is_directive = is_first_in_line && token_is(token, "#") && token[1].length > 0;
        if (before != NO && token_is(token, "typedef"))
            note_type(macros, token);
        if (is_directive && !take_directive(macros, choices, source, token, defines, error))
            return NULL;
        const Truth after = g_array_index(choices, Choice, choices->len - 1).inside;
        if (is_first_in_line)
            skips_line =
                is_directive && is_conditional(token) && before != PERHAPS && after != PERHAPS;
        if (!skips_line && after != NO)
            g_array_append_val(kept, *token);
    }
    return g_steal_pointer(&kept);
}

char *macros_first_in_doubt(GHashTable *macros, const char *line) {
    g_autoptr(GArray) tokens = tokens_scan(line);
    for (const Token *token = (Token *)tokens->data; token->length > 0; token++) {
        g_autofree char *name = g_strndup(token->start, token->length);
        if (g_strcmp0(g_hash_table_lookup(macros, name), macro_in_doubt) == 0)
            return g_steal_pointer(&name);
    }
    return NULL;
}
