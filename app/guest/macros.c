#include "guest/macros.h"

#include <string.h>

#include "device/tokens.h"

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
    const bool may_be_the_compilers = *name == '_' || g_str_has_prefix(name, "cl_");
    return g_hash_table_contains(macros, name) ? YES : may_be_the_compilers ? PERHAPS : NO;
}

// Only the plainest conditions are worked out.
static Truth truth_of(GHashTable *macros, const char *directive, const char *condition) {
    if (g_str_has_suffix(directive, "def")) {
        const Truth defined = is_defined(macros, condition);
        return g_str_equal(directive, "ifdef") ? defined : YES - defined;
    }
    const char *meant = g_hash_table_lookup(macros, condition);
    const char *number = meant ? meant : condition;
    if (g_str_equal(directive, "else") || g_str_equal(number, "1"))
        return YES;
    return g_str_equal(number, "0") ? NO : PERHAPS;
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

bool macros_find(GHashTable *macros, const char *source, GStrv defines, GError **error) {
    for (char **define = defines; define && *define; define++) {
        g_auto(GStrv) sides = g_strsplit(*define, "=", 2);
        note(macros, sides[0], sides[1] ? g_strstrip(sides[1]) : "1");
    }
    g_autoptr(GArray) choices = g_array_new(FALSE, FALSE, sizeof(Choice));
    g_array_append_vals(choices, &(Choice){.inside = YES}, 1);
    g_autoptr(GArray) tokens = tokens_scan(source);
    const Token *first = (Token *)tokens->data;
    for (const Token *token = first; token[0].length && token[1].length; token++) {
        const Truth is_read = g_array_index(choices, Choice, choices->len - 1).inside;
        if (is_read != NO && token_is(token, "typedef"))
            note_type(macros, token);
        if (!token_is(token, "#") || (token > first && !begins_line(token)))
            continue;
        g_autofree char *directive = g_strndup(token[1].start, token[1].length);
        g_autofree char *rest = rest_of_line(token + 1);
        follow(choices, macros, directive, rest);
        if (is_read == NO || !g_str_equal(directive, "define") || !*rest)
            continue;
        g_autofree char *name = g_strndup(token[2].start, token[2].length);
        const bool clashes = note(macros, name, g_strchug(rest + strlen(name)));
        if (clashes && is_read == YES && is_given(defines, name)) {
            g_autofree char *place = token_place(source, token);
            return refusal(error, "%s: this overrules -D %s; put it within '#ifndef %s'", place,
                           name, name);
        }
    }
    return true;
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
