#include "user/sketch_axes.h"

#include <string.h>

enum { ALL_AXES = 7 };

// The body of a function, a macro or a struct.
typedef struct {
    const Token *first, *end;
} Body;

static bool is_any_of(const Token *token, const char *const *words) {
    for (; *words; words++)
        if (token_is(token, *words))
            return true;
    return false;
}

// get_global_id(1) and threadIdx.y both ask for axis 1.
static unsigned axes_asked_at(const Token *token) {
    static const char *const names[][3] = {{"0", "x", "0u"}, {"1", "y", "1u"}, {"2", "z", "2u"}};
    if (is_any_of(token, KS_NAMES("get_global_linear_id", "get_local_linear_id", "this_grid",
                                  "this_thread_block")))
        return ALL_AXES;
    if (!is_any_of(token, KS_NAMES("get_global_id", "get_local_id", "get_group_id", "threadIdx",
                                   "blockIdx")))
        return 0;
    for (unsigned axis = 0; token[1].length > 0 && axis < 3; axis++)
        for (size_t i = 0; i < G_N_ELEMENTS(names[axis]); i++)
            if (token_is(token + 2, names[axis][i]))
                return 1U << axis;
    return ALL_AXES;
}

static const Token *end_of_directive(const Token *token) {
    for (; token[1].length > 0; token++) {
        const size_t gap = (size_t)(token[1].start - token->start);
        if (memchr(token->start, '\n', gap) && !memchr(token->start, '\\', gap))
            break;
    }
    return token + 1;
}

static const Token *end_of_braces(const Token *token) {
    int depth = 0;
    do {
        depth += token_is(token, "{") - token_is(token, "}");
        token++;
    } while (depth > 0 && token->length > 0);
    return token;
}

static void define(GHashTable *bodies, const Token *name, Body body) {
    char *text = g_strndup(name->start, name->length);
    GArray *known = g_hash_table_lookup(bodies, text);
    known = known ? g_array_ref(known) : g_array_new(FALSE, FALSE, sizeof(Body));
    g_hash_table_replace(bodies, text, g_array_append_val(known, body));
}

// Returns a table from each name that is defined outside all braces to an array of its Bodies.
static GHashTable *find_bodies(const GArray *tokens) {
    GHashTable *bodies =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    const Token *head = (const Token *)tokens->data;
    for (const Token *token = head; token->length > 0;) {
        const Token *end = token_is(token, "#")   ? end_of_directive(token)
                           : token_is(token, "{") ? end_of_braces(token)
                                                  : token + 1;
        if (token_is(token, "#") && end - token > 2 && token_is(token + 1, "define"))
            define(bodies, token + 2, (Body){token + 3, end});
        for (const Token *name = head; token_is(token, "{") && name < token; name++)
            if (token_is(name + 1, "(") ||
                (name > head && is_any_of(name - 1, KS_NAMES("struct", "class", "namespace"))))
                define(bodies, name, (Body){token, end});
        head = end > token + 1 || token_is(token, ";") ? end : head;
        token = end;
    }
    return bodies;
}

// Goes through the kernel's body, and then through that of everything which it names.
AxesUsed axes_used_by(const GArray *tokens, const Signature *kernel) {
    g_autoptr(GHashTable) unvisited = find_bodies(tokens);
    g_autoptr(GArray) reached = g_array_new(FALSE, FALSE, sizeof(Body));
    const Token name = {kernel->name, strlen(kernel->name)};
    const Token own[] = {name, {""}};
    g_array_append_vals(reached, &(Body){own, own + 1}, 1);
    AxesUsed used = {0};
    for (unsigned i = 0; i < reached->len; i++) {
        const Body body = g_array_index(reached, Body, i);
        for (const Token *token = body.first; token < body.end; token++) {
            const unsigned axes = axes_asked_at(token);
            used.possible |= axes;
            used.definite |= axes == ALL_AXES ? 0 : axes;
            used.asks_size |=
                is_any_of(token, KS_NAMES("get_global_size", "get_num_groups", "gridDim"));
            g_autofree char *text = g_strndup(token->start, token->length);
            const GArray *named = g_hash_table_lookup(unvisited, text);
            if (named)
                g_array_append_vals(reached, named->data, named->len);
            g_hash_table_remove(unvisited, text);
        }
    }
    return used;
}
