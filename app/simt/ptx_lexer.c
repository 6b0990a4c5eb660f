#include "simt/ptx_lexer.h"

#include <string.h>

static void skip_blanks(PtxLexer *lexer) {
    const char *at = lexer->next;
    for (const char *end = NULL;; at = end) {
        if (g_ascii_isspace(*at)) {
            end = at + 1;
        } else if (at[0] == '/' && at[1] == '/') {
            end = at + strcspn(at, "\n");
        } else if (at[0] == '/' && at[1] == '*') {
            end = strstr(at + 2, "*/");
            end = end ? end + 2 : at + strlen(at);
        } else {
            break;
        }
        for (; at < end; at++)
            lexer->line += *at == '\n';
    }
    lexer->next = at;
}

static bool is_name_character(char character) {
    return g_ascii_isalnum(character) || character == '_' || character == '$';
}

// A word may have "::" in it, as in ld.global.L1::no_allocate.
static const char *end_of_word(const char *at, bool takes_dots) {
    for (at++;; at++) {
        if (at[0] == ':' && at[1] == ':')
            at++;
        else if (!is_name_character(*at) && !(takes_dots && *at == '.'))
            return at;
    }
}

static const char *end_of_number(const char *start) {
    const char *end = end_of_word(start, true);
    const bool is_decimal = !g_ascii_isalpha(start[1]) || g_ascii_tolower(start[1]) == 'e';
    const bool has_signed_exponent =
        is_decimal && g_ascii_tolower(end[-1]) == 'e' && (*end == '-' || *end == '+');
    return has_signed_exponent ? end_of_word(end, false) : end;
}

void ptx_lexer_advance(PtxLexer *lexer) {
    skip_blanks(lexer);
    const char *start = lexer->next;
    const char *end = start + 1;
    lexer->kind = PTX_PUNCTUATION;
    if (*start == '\0') {
        lexer->kind = PTX_END;
        end = start;
    } else if (*start == '"') {
        lexer->kind = PTX_STRING;
        start++;
        end = start + strcspn(start, "\"\n");
    } else if (g_ascii_isdigit(*start)) {
        lexer->kind = PTX_NUMBER;
        end = end_of_number(start);
    } else if (*start == '.' || *start == '%' || is_name_character(*start)) {
        lexer->kind = *start == '.' ? PTX_DIRECTIVE : PTX_WORD;
        end = end_of_word(start, lexer->kind == PTX_WORD);
    }
    lexer->next = end + (lexer->kind == PTX_STRING && *end == '"');
    g_string_append_len(g_string_truncate(lexer->scratch, 0), start, end - start);
    lexer->text = g_string_chunk_insert_const(lexer->strings, lexer->scratch->str);
}

bool ptx_lexer_is(const PtxLexer *lexer, const char *text) {
    return lexer->kind != PTX_STRING && g_str_equal(lexer->text, text);
}

bool ptx_lexer_accept(PtxLexer *lexer, const char *text) {
    const bool matches = ptx_lexer_is(lexer, text);
    if (matches)
        ptx_lexer_advance(lexer);
    return matches;
}

bool ptx_lexer_is_label(const PtxLexer *lexer) {
    return lexer->kind == PTX_WORD && lexer->next[strspn(lexer->next, " \t")] == ':';
}
