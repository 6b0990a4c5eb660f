#include "device/source.h"

#include <string.h>

#include "base/system.h"
#include "device/tokens.h"

typedef struct {
    SourceReader *read;
    void *context;
    GHashTable *joined;
    GString *text;
} Joiner;

char *source_read_embedded(const char *path, G_GNUC_UNUSED void *context, char **shown) {
    *shown = g_strconcat("kernels/", path, NULL);
    return g_strdup(embedded_text(*shown));
}

static bool is_quoted_include(const Token *token) {
    return token_is(token, "#") && token_is(token + 1, "include") && token[2].length > 2 &&
           token[2].start[0] == '"';
}

// NOLINTNEXTLINE(misc-no-recursion): includes nest, and each file is entered once.
static bool join(Joiner *joiner, const char *path, GError **error) {
    if (!g_hash_table_add(joiner->joined, g_strdup(path)))
        return true;
    g_autofree char *shown = NULL;
    g_autofree char *text = joiner->read(path, joiner->context, &shown);
    if (!text)
        return refusal(error, "there is no kernel file '%s'", path);

    g_autoptr(GArray) tokens = tokens_scan(text);
    const char *copied = text;
    unsigned line = 1;
    g_string_append_printf(joiner->text, "\n#line 1 \"%s\"\n", shown);
    for (const Token *token = (Token *)tokens->data; token->length > 0; token++) {
        if (!is_quoted_include(token))
            continue;
        for (; copied < token->start; copied++) {
            g_string_append_c(joiner->text, *copied);
            line += *copied == '\n';
        }
        g_autofree char *included = g_strndup(token[2].start + 1, token[2].length - 2);
        if (!join(joiner, included, error))
            return false;
        g_string_append_printf(joiner->text, "\n#line %u \"%s\"\n", line, shown);
        copied = token[2].start + token[2].length;
    }
    g_string_append(joiner->text, copied);
    return true;
}

static bool is_qualifier(const Token *token) {
    static const char *const qualifiers[] = {"global", "constant", "local",   "private",
                                             "const",  "volatile", "restrict"};
    for (size_t i = 0; i < G_N_ELEMENTS(qualifiers); i++)
        if (token_is_keyword(token, qualifiers[i]))
            return true;
    return false;
}

static KsType type_of(const char *text, bool is_pointer) {
    g_autofree char *name = g_str_has_prefix(text, "unsigned ")
                                ? g_strconcat("u", text + strlen("unsigned "), NULL)
                                : g_strdup(text);
    const size_t length = strlen(name);
    if (is_pointer && length > 0 && strchr("24", name[length - 1]))
        name[length - 1] = '\0';
    return type_from_name(name);
}

// Reads the tokens from `first` up to `end`, the last of which is the name.
static Formal parse_formal(const Token *first, const Token *end) {
    Formal formal = {.name = g_strndup(end[-1].start, end[-1].length)};
    GString *type = g_string_new(NULL);
    for (const Token *token = first; token < end - 1; token++) {
        if (token_is(token, "*"))
            formal.is_pointer = true;
        else if (!is_qualifier(token))
            g_string_append_printf(type, "%s%.*s", type->len > 0 ? " " : "", (int)token->length,
                                   token->start);
    }
    formal.type_text = g_string_free(type, FALSE);
    formal.type = type_of(formal.type_text, formal.is_pointer);
    return formal;
}

static void formal_clear(void *data) {
    const Formal *formal = data;
    g_free(formal->name);
    g_free(formal->type_text);
}

static void signature_free(void *data) {
    Signature *signature = data;
    g_free(signature->name);
    g_array_unref(signature->formals);
    g_free(signature);
}

// Reads on from the keyword `kernel`. NULL if no kernel follows.
static Signature *parse_signature(const Token *token) {
    while (token_is(token, "__attribute__") || token_is(token, "void"))
        token = token_is(token, "void") ? token + 1 : token_after_brackets(token + 1);
    if (token->length == 0 || !token_is(token + 1, "("))
        return NULL;

    Signature *signature = g_new0(Signature, 1);
    signature->name = g_strndup(token->start, token->length);
    signature->formals = g_array_new(FALSE, FALSE, sizeof(Formal));
    g_array_set_clear_func(signature->formals, formal_clear);
    const Token *close = token_after_brackets(token + 1) - 1;
    const Token *first = token + 2;
    for (const Token *at = first; at <= close; at++) {
        if (at != close && !token_is(at, ","))
            continue;
        if (at - first >= 2) {
            const Formal formal = parse_formal(first, at);
            g_array_append_val(signature->formals, formal);
        }
        first = at + 1;
    }
    return signature;
}

Source *source_load(const char *path, SourceReader *read, void *context, GError **error) {
    g_autoptr(GHashTable) joined = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    if (!join(&(Joiner){read, context, joined, text}, path, error))
        return NULL;

    Source *source = g_new0(Source, 1);
    source->text = g_strdup(text->str);
    source->signatures = g_ptr_array_new_with_free_func(signature_free);
    g_autoptr(GArray) tokens = tokens_scan(source->text);
    for (const Token *token = (Token *)tokens->data; token->length > 0; token++) {
        source->cooperates |= token_is(token, "barrier") || token_is_keyword(token, "local");
        source->sees_whole_grid |=
            token_is(token, "get_global_size") || token_is(token, "get_num_groups");
        Signature *found = token_is_keyword(token, "kernel") ? parse_signature(token + 1) : NULL;
        if (found)
            g_ptr_array_add(source->signatures, found);
    }
    return source;
}

void source_free(Source *source) {
    g_free(source->text);
    g_ptr_array_unref(source->signatures);
    g_free(source);
}

void source_define(Source *source, const char *name) {
    g_autofree char *rest = source->text;
    source->text = g_strconcat("\n#define ", name, rest, NULL);
}

Source *source_of_program(const KsProgram *program, GError **error) {
    Source *source = source_load(program->path, source_read_embedded, NULL, error);
    if (source && program->is_in_doubles)
        source_define(source, "KS_DOUBLES");
    return source;
}

const Signature *source_find(const Source *source, const char *kernel) {
    for (size_t i = 0; i < source->signatures->len; i++) {
        const Signature *signature = source->signatures->pdata[i];
        if (strcmp(signature->name, kernel) == 0)
            return signature;
    }
    return NULL;
}
