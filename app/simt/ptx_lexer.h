// Splits PTX, NVIDIA's assembly language, into tokens.
#ifndef SIMT_PTX_LEXER_H
#define SIMT_PTX_LEXER_H

#include <glib.h>
#include <stdbool.h>

typedef enum {
    PTX_END,
    PTX_WORD,      // A name or an opcode, dots included: %tid.x, ld.global.f32
    PTX_DIRECTIVE, // A word that begins with a dot: .reg
    PTX_NUMBER,
    PTX_STRING, // Its text leaves out the quotes.
    PTX_PUNCTUATION
} PtxTokenKind;

typedef struct {
    const char *next;      // The text after the current token.
    GStringChunk *strings; // Owns every token's text.
    GString *scratch;

    // The current token.
    PtxTokenKind kind;
    const char *text;
    unsigned line;
} PtxLexer;

// Makes the next token the current one. White space and comments are skipped.
void ptx_lexer_advance(PtxLexer *lexer);

// Whether the current token is `text`.
bool ptx_lexer_is(const PtxLexer *lexer, const char *text);

// If the current token is `text`, advances past it and returns true.
bool ptx_lexer_accept(PtxLexer *lexer, const char *text);

// Whether a colon follows the current token, which makes it a label.
bool ptx_lexer_is_label(const PtxLexer *lexer);

#endif
