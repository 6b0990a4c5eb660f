#include "compile/macros.h"

#include <string.h>

#include "compile/tokenizer.h"

static const char ambiguous_macro[] = "?"; // The text of a macro with several definitions.

// Three-valued logic. In this order, the minimum of two values is their "and", and the maximum is
// their "or".
typedef enum { NO, MAYBE, YES } Truth;

// An #if whose #endif is still to come.
typedef struct {
    Truth outside; // Whether the compiler reads the lines round the #if.
    Truth taken;   // Whether it has taken one of the branches so far.
    Truth inside;  // Whether it reads the present branch.
} Conditional;

static Truth is_defined(GHashTable *macros, const char *name) {
    static const char *const built_in[] = {"_", "cl_", "CL_", "CLK_", "CUDA", "FP_", "KS_", "M_"};
    bool may_be_built_in = false;
    for (size_t i = 0; i < G_N_ELEMENTS(built_in); i++)
        may_be_built_in |= g_str_has_prefix(name, built_in[i]);
    return g_hash_table_contains(macros, name) ? YES : may_be_built_in ? MAYBE : NO;
}

// Evaluates only the simplest conditions: a number or a name, with `defined` and `!`.
static Truth evaluate_condition(GHashTable *macros, const char *directive, const char *condition) {
    if (g_str_equal(directive, "else"))
        return YES;
    g_auto(GStrv) parts = g_regex_split_simple("^(!?)\\s*(defined\\b|)\\s*\\(?\\s*(\\w+)\\s*\\)?$",
                                               condition, G_REGEX_RAW, 0);
    if (g_strv_length(parts) < 4)
        return MAYBE;
    const char *name = parts[3];
    const char *text = g_ascii_isdigit(*name) ? name : g_hash_table_lookup(macros, name);
    const bool is_number = text && *text && strspn(text, "0123456789") == strlen(text);
    const Truth truth = *parts[2] || g_str_has_suffix(directive, "def") || !text
                            ? is_defined(macros, name)
                        : !is_number                        ? MAYBE
                        : strspn(text, "0") == strlen(text) ? NO
                                                            : YES;
    return (*parts[1] == '!') != g_str_has_suffix(directive, "ndef") ? YES - truth : truth;
}

static void update_conditionals(GArray *stack, GHashTable *macros, const char *directive,
                                const char *rest) {
    const Conditional outer = g_array_index(stack, Conditional, stack->len - 1);
    if (g_str_has_prefix(directive, "if"))
        g_array_append_vals(stack, &(Conditional){outer.inside}, 1);
    if (stack->len == 1)
        return;
    Conditional *conditional = &g_array_index(stack, Conditional, stack->len - 1);
    if (g_str_equal(directive, "endif")) {
        g_array_set_size(stack, stack->len - 1);
    } else if (g_str_has_prefix(directive, "if") || g_str_has_prefix(directive, "el")) {
        const Truth truth = evaluate_condition(macros, directive, rest);
        conditional->inside = MIN(conditional->outside, MIN(truth, YES - conditional->taken));
        conditional->taken = MAX(conditional->taken, truth);
    }
}

// Whether a token is the first on its line. It must not be the first token of the text.
static bool begins_line(const Token *token) {
    return memchr(token[-1].start, '\n', (size_t)(token->start - token[-1].start)) != NULL;
}

// Returns the text after a token, up to the end of its line, a semicolon or the next typedef, and
// without a trailing comment.
static char *rest_of_line(const Token *word) {
    const Token *last = word;
    while (last[1].length > 0 && !begins_line(last + 1) && !token_is(last + 1, ";") &&
           !token_is(last + 1, "typedef"))
        last++;
    return last > word
               ? g_strndup(word[1].start, (size_t)(last->start + last->length - word[1].start))
               : g_strdup("");
}

// Records a definition. Returns true if it clashes with an earlier one, which makes the name
// ambiguous.
static bool record_macro(GHashTable *macros, const char *name, const char *text) {
    const char *known = g_hash_table_lookup(macros, name);
    const bool clashes = known && !g_str_equal(known, text);
    g_hash_table_insert(macros, g_strdup(name), g_strdup(clashes ? ambiguous_macro : text));
    return clashes;
}

static void record_typedef(GHashTable *macros, const Token *keyword) {
    g_autofree char *text = rest_of_line(keyword);
    char *space = strrchr(g_strdelimit(text, "\t", ' '), ' ');
    if (!space || strchr(text, '{'))
        return;
    *space = '\0';
    record_macro(macros, space + 1, g_strchomp(text));
}

static bool is_in_defines(GStrv defines, const char *name) {
    for (char **define = defines; define && *define; define++)
        if (strcspn(*define, "=") == strlen(name) && g_str_has_prefix(*define, name))
            return true;
    return false;
}

// Handles the directive that begins at `hash`. Returns false after a refusal.
static bool handle_directive(GHashTable *macros, GArray *stack, const char *source,
                             const Token *hash, GStrv defines, GError **error) {
    const Truth is_read = g_array_index(stack, Conditional, stack->len - 1).inside;
    g_autofree char *directive = g_strndup(hash[1].start, hash[1].length);
    g_autofree char *rest = rest_of_line(hash + 1);
    update_conditionals(stack, macros, directive, rest);
    if (is_read == YES && g_str_equal(directive, "undef"))
        g_hash_table_remove(macros, rest);
    if (is_read == NO || !g_str_equal(directive, "define") || !*rest)
        return true;
    g_autofree char *name = g_strndup(hash[2].start, hash[2].length);
    const bool clashes = record_macro(macros, name, g_strchug(rest + strlen(name)));
    if (!clashes || is_read != YES || !is_in_defines(defines, name))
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

GArray *macros_preprocess(GHashTable *macros, const char *source, GStrv defines, GError **error) {
    for (char **define = defines; define && *define; define++) {
        g_auto(GStrv) sides = g_strsplit(*define, "=", 2);
        record_macro(macros, sides[0], sides[1] ? g_strstrip(sides[1]) : "1");
    }
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(Conditional));
    g_array_append_vals(stack, &(Conditional){.inside = YES}, 1);
    g_autoptr(GArray) tokens = tokens_scan(source);
    g_autoptr(GArray) kept = g_array_new(TRUE, TRUE, sizeof(Token));
    const Token *first = (Token *)tokens->data;
    bool skips_line = false;
    for (const Token *token = first; token->length > 0; token++) {
        const Truth before = g_array_index(stack, Conditional, stack->len - 1).inside;
        const bool is_first_in_line = token == first || begins_line(token);
        const bool is_directive = is_first_in_line && token_is(token, "#") && token[1].length > 0;
        if (before != NO && token_is(token, "typedef"))
            record_typedef(macros, token);
        if (is_directive && !handle_directive(macros, stack, source, token, defines, error))
            return NULL;
        const Truth after = g_array_index(stack, Conditional, stack->len - 1).inside;
        if (is_first_in_line)
            skips_line = is_directive && is_conditional(token) && before != MAYBE && after != MAYBE;
        if (!skips_line && after != NO)
            g_array_append_val(kept, *token);
    }
    return g_steal_pointer(&kept);
}

char *macros_first_ambiguous(GHashTable *macros, const char *line) {
    g_autoptr(GArray) tokens = tokens_scan(line);
    for (const Token *token = (Token *)tokens->data; token->length > 0; token++) {
        g_autofree char *name = g_strndup(token->start, token->length);
        if (g_strcmp0(g_hash_table_lookup(macros, name), ambiguous_macro) == 0)
            return g_steal_pointer(&name);
    }
    return NULL;
}
