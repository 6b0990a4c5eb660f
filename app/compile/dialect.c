#include "compile/dialect.h"

#include <string.h>

#include "compile/tokenizer.h"

static bool is_one_of(const Token *token, const char *characters) {
    return token->length == 1 && strchr(characters, token->start[0]);
}

// An address space on a pointer says where it points, which CUDA and C need not be told. On
// anything else it says where the variable lives.
static bool declares_pointer(const Token *qualifier) {
    enum { MAX_TYPE_LENGTH = 32 }; // In tokens.
    for (const Token *at = qualifier;
         at - qualifier < MAX_TYPE_LENGTH && at->length > 0 && !is_one_of(at, ";,=[(){"); at++)
        if (token_is(at, "*"))
            return true;
    return false;
}

static bool is_vector_type(const Token *token) {
    if (token->length < 2 || !strchr("24", token->start[token->length - 1]))
        return false;
    g_autofree char *component = g_strndup(token->start, token->length - 1);
    return type_from_name(component) != KS_STRUCT;
}

// In C and C++, (float4)(a, b, c, d) would be a cast of a comma expression.
static bool begins_vector_literal(const Token *token) {
    return token_is(token, "(") && is_vector_type(token + 1) && token_is(token + 2, ")") &&
           token_is(token + 3, "(");
}

// Returns what replaces a token in CUDA or C, or NULL if the token stays as it is.
static const char *translate_keyword(Dialect dialect, const Token *token) {
    const bool cuda = dialect == DIALECT_CUDA;
    if (!cuda && token_is(token, "pragma") && token_is(token + 1, "unroll"))
        return "pragma GCC";
    if (!cuda && token_is(token, "unroll") && token[1].length > 0 &&
        !g_ascii_isdigit(*token[1].start))
        return "unroll 32";
    if (token_is_keyword(token, "kernel"))
        return cuda ? "extern \"C\" __global__" : "static inline";
    if (token_is_keyword(token, "global") || token_is_keyword(token, "private"))
        return "";
    if (token_is_keyword(token, "local"))
        return declares_pointer(token) ? "" : "__shared__";
    if (token_is(token, "static") && token_is_keyword(token + 1, "constant"))
        return "";
    if (token_is_keyword(token, "constant")) {
        const bool says_const = token_is(token + 1, "const");
        if (declares_pointer(token))
            return says_const ? "" : "const";
        if (cuda)
            return says_const ? "static __constant__" : "static __constant__ const";
        return says_const ? "static" : "static const";
    }
    return token_is(token, "restrict") ? "__restrict__" : NULL;
}

static bool check_kernel_head(const Source *source, const Token *kernel, GError **error) {
    for (const Token *at = kernel; !token_ends_head(at); at++) {
        if (token_is_keyword(at, "local")) {
            g_autofree char *place = token_place(source->text, at);
            return refusal(error,
                           "%s: a kernel cannot take local memory as an argument; declare "
                           "the array inside it",
                           place);
        }
    }
    return true;
}

// Gives each kernel of a .cu file C linkage, because kernels are looked up by their unmangled
// names. Templates are left alone: they can neither have C linkage nor be launched.
static char *with_c_linkage(const char *cuda_c) {
    g_autoptr(GArray) tokens = tokens_scan(cuda_c);
    GString *text = g_string_new(NULL);
    const char *copied = cuda_c;
    const Token *first = (Token *)tokens->data;
    for (const Token *token = first; token->length > 0; token++) {
        if (!token_is(token, "__global__"))
            continue;
        const Token *head = token;
        while (head > first && (token_is(head - 1, "static") || token_is(head - 1, "void")))
            head--;
        if (head > first && (token_is(head - 1, ">") || token_is(head - 1, "\"C\"")))
            continue;
        g_string_append_len(text, copied, head->start - copied);
        g_string_append(text, "extern \"C\" ");
        copied = head->start + (token_is(head, "static") ? head->length : 0);
    }
    return g_string_free(g_string_append(text, copied), FALSE);
}

char *dialect_translate(const Source *source, Dialect dialect, GError **error) {
    if (dialect == DIALECT_OPENCL)
        return g_strdup(source->text);
    if (source->is_cuda_c)
        return with_c_linkage(source->text);

    g_autoptr(GArray) tokens = tokens_scan(source->text);
    g_autoptr(GString) text = g_string_new(NULL);
    const char *copied = source->text;
    for (const Token *token = (Token *)tokens->data; token->length > 0; token++) {
        if (token_is_keyword(token, "kernel") && !check_kernel_head(source, token, error))
            return NULL;
        g_string_append_len(text, copied, token->start - copied);
        const char *keyword = translate_keyword(dialect, token);
        if (keyword) {
            g_string_append(text, keyword);
        } else if (begins_vector_literal(token)) {
            g_string_append_printf(text, " make_%.*s", (int)token[1].length, token[1].start);
            token += 2;
        } else {
            g_string_append_len(text, token->start, (gssize)token->length);
        }
        copied = token->start + token->length;
    }
    return g_strconcat(text->str, "\n", NULL);
}

static void append_prelude(GString *text, const char *path) {
    g_autoptr(Source) prelude = source_load(path, source_read_embedded, NULL, NULL);
    g_string_append_printf(text, "%s\n", prelude->text);
}

char *dialect_whole_text(const Source *source, Dialect dialect, GError **error) {
    g_autofree char *body = dialect_translate(source, dialect, error);
    if (!body)
        return NULL;
    GString *text = g_string_new(NULL);
    if (dialect == DIALECT_CUDA)
        append_prelude(text, source->is_cuda_c ? "prelude/cuda_c.h" : "prelude/cuda.h");
    else if (!source->is_sketch || source->uses_host_types)
        append_prelude(text, "prelude/opencl.h");
    if (source->is_reversed)
        append_prelude(text, "prelude/mirror.h");
    return g_string_free(g_string_append(text, body), FALSE);
}
