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

// Returns a new array of the Tokens in `text`, which must outlive it. White space and comments are
// left out. The last token is followed by one of length 0.
GArray *tokens_scan(const char *text);

// Whether the token is exactly `text`.
bool token_is(const Token *token, const char *text);

// Whether the token is `keyword`, with or without two underscores before it, as in "__kernel".
bool token_is_keyword(const Token *token, const char *keyword);

// Whether the token is a '{', a ';' or the end of the text. Any of them ends a function's head,
// which is the part with its name and parameters.
bool token_ends_head(const Token *token);

// Returns the token after the ')' that closes the '(' at `open`. If the function's head ends first,
// returns the token that ends it.
const Token *token_after_brackets(const Token *open);

// Returns a token's "file:line", by the #line directives in `text`. The caller frees the result.
char *token_place(const char *text, const Token *token);

// Returns the line that a token is in, without the spaces round it. The caller frees the result.
char *token_line(const char *text, const Token *token);

#endif
