// Splits kernel source into tokens, far enough to find its kernels and to rewrite its keywords.
#ifndef COMPILE_TOKENIZER_H
#define COMPILE_TOKENIZER_H

#include <glib.h>
#include <stdbool.h>

// A word, a number, a quoted literal or one other character. It points into the text.
typedef struct {
    const char *start;
    size_t length;
} Token;

// Leaves out white space and comments. The array ends with an empty Token.
GArray *tokens_scan(const char *text);

bool token_is(const Token *token, const char *text);

// Matches "kernel" and "__kernel" alike.
bool token_is_keyword(const Token *token, const char *keyword);

// Whether a function's name and arguments can go no further.
bool token_ends_head(const Token *token);

// The token after the bracket that closes the one at `open`, or the one that ends the head.
const Token *token_after_brackets(const Token *open);

// "file:line", by the #line directives in `text`.
char *token_place(const char *text, const Token *token);

#endif
