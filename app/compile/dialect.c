#include "compile/dialect.h"

#include <string.h>

#include "compile/tokenizer.h"

const char *const c_headers[C_HEADER_COUNT] = {"stdio.h",
                                               "cstdio",
                                               "stdlib.h",
                                               "cstdlib",
                                               "stdint.h",
                                               "cstdint",
                                               "math.h",
                                               "cmath",
                                               "float.h",
                                               "cfloat",
                                               "limits.h",
                                               "climits",
                                               "assert.h",
                                               "cassert",
                                               "stddef.h",
                                               "cstddef",
                                               "string.h",
                                               "cstring",
                                               "cuda.h",
                                               "cuda_runtime.h",
                                               "cuda_runtime_api.h",
                                               "device_launch_parameters.h"};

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
    if (token->length < 2 || !strchr("234", token->start[token->length - 1]))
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

// Reads a kernel's signature token by token, and collects the statements that its body must begin
// with: one KS_BIND_LOCAL for each argument in local memory, under the same #if lines.
typedef struct {
    const char *text;
    GString *bindings;
    bool is_in_signature, is_in_local_argument, is_past_star;
    const char *directive_end; // Of the last directive within the signature, or NULL.
} LocalArguments;

// Returns the '{' of the body, with the bindings after it.
static const char *open_body(LocalArguments *locals, const Token *brace) {
    g_string_prepend_c(locals->bindings, '{');
    if (locals->directive_end) {
        g_autofree char *place = token_place(locals->text, brace);
        const char *colon = strrchr(place, ':');
        g_string_append_printf(locals->bindings, "\n#line %s\n", colon ? colon + 1 : "1");
    }
    return locals->bindings->str;
}

// Returns what replaces the token, or NULL to translate it as anywhere else.
static const char *read_signature(LocalArguments *locals, const Token *token) {
    if (locals->directive_end && token->start < locals->directive_end)
        return NULL;
    if (token_ends_head(token)) {
        locals->is_in_signature = false;
        const bool has_bindings = strstr(locals->bindings->str, "KS_BIND_LOCAL");
        return token_is(token, "{") && has_bindings ? open_body(locals, token) : NULL;
    }
    if (token_is(token, "#")) {
        const int length = (int)strcspn(token->start, "\n");
        locals->directive_end = token->start + length;
        g_string_append_printf(locals->bindings, "\n%.*s\n", length, token->start);
    } else if (token_is_keyword(token, "local")) {
        locals->is_in_local_argument = true;
        locals->is_past_star = false;
        return "";
    } else if (locals->is_in_local_argument &&
               (is_one_of(token + 1, ",)[#") || token_is(token + 1, "__attribute__"))) {
        locals->is_in_local_argument = false;
        g_string_append_printf(locals->bindings, "KS_BIND_LOCAL(%.*s)", (int)token->length,
                               token->start);
    }
    locals->is_past_star |= token_is(token, "*");
    // The binding assigns to the pointer, which therefore cannot stay const.
    return locals->is_in_local_argument && locals->is_past_star && token_is(token, "const") ? ""
                                                                                            : NULL;
}

// Returns the first token of the declaration that has this `__global__` in it.
static const Token *declaration_start(const Token *first, const Token *global) {
    for (const Token *head = global; head > first;) {
        const Token *before = head - 1;
        for (int depth = token_is(before, ")"); depth > 0 && before - first > 1;
             before -= depth == 0) {
            before--;
            depth += token_is(before, ")") - token_is(before, "(");
        }
        if (!token_is(before, "static") && !token_is(before, "void") &&
            !token_is(before, "__launch_bounds__"))
            return head;
        head = before;
    }
    return first;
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
        const Token *head = declaration_start(first, token);
        g_autofree char *line_before = token_line(cuda_c, head - (head > first));
        const bool is_template = head > first && token_is(head - 1, ">") && line_before[0] != '#';
        if (is_template || (head > first && token_is(head - 1, "\"C\"")))
            continue;
        g_string_append_len(text, copied, head->start - copied);
        g_string_append(text, ADDED_LINKAGE);
        copied = head->start + (token_is(head, "static") ? head->length : 0);
    }
    return g_string_free(g_string_append(text, copied), FALSE);
}

char *dialect_translate(const Source *source, Dialect dialect) {
    if (dialect == DIALECT_OPENCL)
        return g_strdup(source->text);
    if (source->is_cuda_c)
        return with_c_linkage(source->text);

    g_autoptr(GArray) tokens = tokens_scan(source->text);
    g_autoptr(GString) text = g_string_new(NULL);
    const char *copied = source->text;
    g_autoptr(GString) bindings = g_string_new(NULL);
    LocalArguments locals = {0};
    for (const Token *token = (Token *)tokens->data; token->length > 0; token++) {
        if (token_is_keyword(token, "kernel"))
            locals = (LocalArguments){source->text, g_string_truncate(bindings, 0), true};
        g_string_append_len(text, copied, token->start - copied);
        const char *special = locals.is_in_signature ? read_signature(&locals, token) : NULL;
        const char *keyword = special ? special : translate_keyword(dialect, token);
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

static void append_preludes(GString *text, const Source *source, Dialect dialect) {
    if (dialect == DIALECT_CUDA)
        append_prelude(text, source->is_cuda_c ? "prelude/cuda_c.h" : "prelude/cuda.h");
    else if (!source->is_sketch || source->uses_host_types)
        append_prelude(text, "prelude/opencl.h");
    if (source->is_reversed)
        append_prelude(text, "prelude/mirror.h");
}

char *dialect_whole_text(const Source *source, Dialect dialect) {
    g_autofree char *body = dialect_translate(source, dialect);
    GString *text = g_string_new(NULL);
    append_preludes(text, source, dialect);
    return g_string_free(g_string_append(text, body), FALSE);
}

// Returns the prelude that stands in for one of the toolkit's headers, "" if it needs none, or NULL
// if we have nothing for it.
static const char *prelude_for_header(const char *header) {
    if (g_str_equal(header, "cuda_fp16.h"))
        return "prelude/simt_half.h";
    if (g_regex_match_simple("^cooperative_groups(/reduce|/scan)?\\.h$", header, G_REGEX_RAW, 0))
        return "prelude/simt_groups.h";
    for (size_t i = 0; i < C_HEADER_COUNT; i++)
        if (g_str_equal(header, c_headers[i]))
            return "";
    return NULL;
}

// Blanks out each #include <…> of `body` that we have a prelude for, and appends that to `text`.
static void replace_includes(GString *text, char *body) {
    g_autoptr(GArray) tokens = tokens_scan(body);
    g_autoptr(GHashTable) appended = g_hash_table_new(g_str_hash, g_str_equal);
    for (const Token *token = (Token *)tokens->data; token->length > 0; token++) {
        if (!token_is(token, "#") || !token_is(token + 1, "include") || !token_is(token + 2, "<"))
            continue;
        const char *name = token[2].start + 1;
        const size_t length = strcspn(name, ">\n");
        g_autofree char *header = g_strndup(name, length);
        const char *prelude = name[length] == '>' ? prelude_for_header(header) : NULL;
        if (prelude && *prelude && g_hash_table_add(appended, (char *)prelude))
            append_prelude(text, prelude);
        for (char *at = (char *)token->start; prelude && at <= name + length; at++)
            *at = *at == '\n' ? '\n' : ' ';
    }
}

// Every function is inlined, as NVIDIA's compiler would. Those of the preludes get no line numbers,
// so their code counts towards the user's line that calls them.
char *dialect_text_for_clang(const Source *source, Dialect dialect) {
    g_autofree char *body = dialect_translate(source, dialect);
    const bool is_cuda = dialect == DIALECT_CUDA;
    GString *text = g_string_new(is_cuda ? "#pragma clang force_cuda_host_device begin\n" : NULL);
    g_string_append(
        text, "#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)\n"
              "#pragma clang attribute push(__attribute__((nodebug)), apply_to = "
              "hasType(functionType))\n");
    append_prelude(text, is_cuda ? "prelude/simt_cuda.h" : "prelude/simt_opencl.h");
    if (is_cuda)
        replace_includes(text, body);
    append_preludes(text, source, dialect);
    g_string_append_printf(text, "#pragma clang attribute pop\n%s\n\n#pragma clang attribute pop\n",
                           body);
    return g_string_free(text, FALSE);
}
