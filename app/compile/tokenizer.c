#include "compile/tokenizer.h"

#include <string.h>

static const char *skip_blanks(const char *at) {
    for (;;) {
        if (g_ascii_isspace(*at) || *at == '\\') {
            at++;
        } else if (g_str_has_prefix(at, "//")) {
            at += strcspn(at, "\n");
        } else if (g_str_has_prefix(at, "/*")) {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
        } else {
            return at;
        }
    }
}

static size_t token_length(const char *at) {
    size_t length = 0;
    if (*at == '"' || *at == '\'') {
        for (length = 1; at[length] != *at && at[length] != '\n' && at[length] != '\0'; length++)
            if (at[length] == '\\' && at[length + 1] != '\0')
                length++;
        return length + (at[length] == *at);
    }
    while (g_ascii_isalnum(at[length]) || at[length] == '_')
        length++;
    return MAX(length, 1);
}

GArray *tokens_scan(const char *text) {
    GArray *tokens = g_array_new(TRUE, TRUE, sizeof(Token));
    for (const char *at = skip_blanks(text); *at != '\0';) {
        const Token token = {at, token_length(at)};
        g_array_append_val(tokens, token);
        at = skip_blanks(at + token.length);
    }
    return tokens;
}

bool token_is(const Token *token, const char *text) {
    return token->length == strlen(text) && memcmp(token->start, text, token->length) == 0;
}

bool token_is_keyword(const Token *token, const char *keyword) {
    if (token->length > 2 && token->start[0] == '_' && token->start[1] == '_')
        return token_is(&(Token){token->start + 2, token->length - 2}, keyword);
    return token_is(token, keyword);
}

bool token_ends_head(const Token *token) {
    return token->length == 0 || token_is(token, "{") || token_is(token, ";");
}

const Token *token_after_brackets(const Token *open) {
    int depth = 0;
    const Token *token = open;
    for (; !token_ends_head(token) && (token == open || depth > 0); token++)
        depth += token_is(token, "(") - token_is(token, ")");
    return token;
}

char *token_place(const char *text, const Token *token) {
    const char *directive = g_strrstr_len(text, token->start - text, "#line ");
    if (!directive)
        return g_strdup("kernel source");
    char *name = NULL;
    guint64 line = g_ascii_strtoull(directive + strlen("#line "), &name, 10) - 1;
    for (const char *at = name; at < token->start; at++)
        line += *at == '\n';
    name += strspn(name, " \"");
    return g_strdup_printf("%.*s:%" G_GUINT64_FORMAT, (int)strcspn(name, "\"\n"), name, line);
}

char *token_line(const char *text, const Token *token) {
    enum { MAX_LENGTH = 200 };
    const char *start = token->start;
    while (start > text && start[-1] != '\n')
        start--;
    start += strspn(start, " \t");
    g_autofree char *line = g_strndup(start, MIN(strcspn(start, "\n"), MAX_LENGTH));
    return g_strchomp(g_utf8_make_valid(line, -1));
}
