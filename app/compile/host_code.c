#include "compile/host_code.h"

#include <string.h>

#include "compile/tokenizer.h"

// A macro, or a function without __device__ or __global__. It is needed only if its name is used.
typedef struct {
    const Token *first, *end;
    bool is_macro, is_needed;
} Definition;

typedef struct {
    char *text;
    GHashTable *by_name; // From a name to a GArray of its Definitions.
    GArray *needed;      // Of Definition: code whose names are still to be looked up.
} Reachability;

static void blank(const Reachability *search, const Token *first, const Token *end) {
    for (char *at = search->text + (first->start - search->text);
         at < end[-1].start + end[-1].length; at++)
        *at = *at == '\n' ? '\n' : ' ';
}

// Returns the token after the directive that begins at `hash`.
static const Token *after_directive(const Token *hash) {
    const char *end = hash->start + strcspn(hash->start, "\n");
    while (*end && (end[-1] == '\\' || (end[-1] == '\r' && end[-2] == '\\')))
        end += 1 + strcspn(end + 1, "\n");
    while (hash->length > 0 && hash->start < end)
        hash++;
    return hash;
}

static void define(const Reachability *search, const Token *name, Definition definition) {
    g_autofree char *key = g_strndup(name->start, name->length);
    GArray *all = g_hash_table_lookup(search->by_name, key);
    if (!all)
        g_hash_table_insert(search->by_name, g_steal_pointer(&key),
                            all = g_array_new(FALSE, FALSE, sizeof(Definition)));
    g_array_append_val(all, definition);
}

static bool is_host_header(const Token *name) {
    static const char *const headers[] = {
        "algorithm", "array",      "chrono", "ctime",    "fstream", "iomanip", "iostream",
        "limits",    "map",        "memory", "numeric",  "random",  "sstream", "stdexcept",
        "string",    "sys/time.h", "time.h", "unistd.h", "vector",  NULL};
    g_autofree char *header = g_strndup(name->start, strcspn(name->start, ">\n"));
    return g_strv_contains(headers, header);
}

static void read_directives(const Reachability *search, const Token *token) {
    while (token->length > 0) {
        const Token *end = token_is(token, "#") ? after_directive(token) : token + 1;
        if (end - token > 2 && token_is(token + 1, "define"))
            define(search, token + 2, (Definition){token + 3, end, .is_macro = true});
        else if (end - token > 4 && token_is(token + 1, "include") && token_is(end - 1, ">") &&
                 is_host_header(token + 3))
            blank(search, token, end);
        token = end;
    }
}

static bool is_identifier(const Token *token) {
    return g_ascii_isalpha(*token->start);
}

// Returns the name of the function that these tokens declare, or NULL if they do something else.
static const Token *function_name(const Token *first, const Token *end) {
    const Token *token = first;
    while (token < end && !token_ends_head(token) && !token_is(token, "(") &&
           !token_is(token, "=") && !token_is(token, "typedef") && !token_is(token, "operator"))
        token = token_is(token, "#") ? after_directive(token) : token + 1;
    return token < end && token - first >= 2 && token_is(token, "(") && is_identifier(token - 1) &&
                   !token_is(token - 1, "alignas")
               ? token - 1
               : NULL;
}

static bool head_has(const Token *first, const char *word) {
    while (!token_ends_head(first) && !token_is(first, word))
        first++;
    return token_is(first, word);
}

// Where the branches of an #if each open a brace, one declaration seems to hold all that follow.
static bool holds_kernel(const Token *first, const Token *end) {
    while (first < end && !token_is(first, "__global__"))
        first++;
    return first < end;
}

// Returns the token after the declaration at `first`. A namespace's braces count as declarations.
static const Token *after_declaration(const Token *first) {
    const bool opens_scope =
        token_is(first, "namespace") ||
        (token_is(first, "extern") && first[1].length > 0 && token_is(first + 2, "{"));
    bool is_function = false;
    int depth = 0;
    const Token *token = first;
    while (token->length > 0) {
        if (token_is(token, "#")) {
            token = after_directive(token);
            continue;
        }
        if (depth == 0 && token_is(token, "{"))
            is_function =
                token > first && (token_is(token - 1, ")") || token_is(token - 1, "const"));
        depth += token_is(token, "{") - token_is(token, "}");
        if (depth < 0 || (opens_scope && depth > 0) ||
            (depth == 0 && token_is(token, is_function ? "}" : ";")))
            return token + 1;
        token++;
    }
    return token;
}

// Directives stay, as one may close an #if, or begin another file.
static void blank_declaration(const Reachability *search, const Token *token, const Token *end) {
    while (token < end) {
        const bool is_directive = token_is(token, "#");
        if (!is_directive)
            blank(search, token, token + 1);
        token = is_directive ? after_directive(token) : token + 1;
    }
}

static void read_declarations(const Reachability *search, const Token *first) {
    while (first->length > 0) {
        if (token_is(first, "#")) {
            first = after_directive(first);
            continue;
        }
        const Token *end = after_declaration(first);
        const Token *name = function_name(first, end);
        g_autofree char *key = name ? g_strndup(name->start, name->length) : NULL;
        const GArray *same = key ? g_hash_table_lookup(search->by_name, key) : NULL;
        const bool is_kernel = head_has(first, "__global__");
        const bool is_whole = token_is(end - 1, ";") || token_is(end - 1, "}");
        if (is_kernel && token_is(end - 1, ";") && !head_has(first, "template"))
            blank_declaration(search, first, end);
        else if (name && is_whole && !holds_kernel(first, end) && !head_has(first, "__device__") &&
                 !(same && g_array_index(same, Definition, 0).is_macro))
            define(search, name, (Definition){first, end});
        else
            g_array_append_vals(search->needed, &(Definition){first, end}, 1);
        first = end;
    }
}

static void follow_names(const Reachability *search, Definition code) {
    for (const Token *token = code.first; token < code.end; token++) {
        g_autofree char *key = g_strndup(token->start, token->length);
        const GArray *all = g_hash_table_lookup(search->by_name, key);
        for (unsigned i = 0; all && i < all->len && !g_array_index(all, Definition, i).is_needed;
             i++) {
            g_array_index(all, Definition, i).is_needed = true;
            g_array_append_val(search->needed, g_array_index(all, Definition, i));
        }
    }
}

void blank_host_code(char *text) {
    g_autoptr(GArray) tokens = tokens_scan(text);
    g_autoptr(GHashTable) by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    g_autoptr(GArray) needed = g_array_new(FALSE, FALSE, sizeof(Definition));
    const Reachability search = {text, by_name, needed};
    read_directives(&search, (Token *)tokens->data);
    g_autoptr(GArray) remaining = tokens_scan(text);
    read_declarations(&search, (Token *)remaining->data);
    for (unsigned i = 0; i < needed->len; i++)
        follow_names(&search, g_array_index(needed, Definition, i));

    g_autoptr(GList) names = g_hash_table_get_values(by_name);
    for (const GList *name = names; name; name = name->next) {
        const GArray *all = name->data;
        for (const Definition *at = (Definition *)all->data;
             at < (Definition *)all->data + all->len; at++)
            if (!at->is_needed && !at->is_macro)
                blank_declaration(&search, at->first, at->end);
    }
}
