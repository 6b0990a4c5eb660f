// A parser for one line of a sketch's declarations: its words and its arithmetic expressions.
#ifndef USER_EXPRESSION_H
#define USER_EXPRESSION_H

#include "base/text.h"

// The value of an expression. As in C, dividing two whole numbers gives a whole number.
typedef struct {
    double value;
    bool is_whole;
} ExpressionValue;

// Sets `value` to what a name stands for. Returns false if the name is unknown.
typedef bool Lookup(void *context, const char *name, ExpressionValue *value);

// After the first error, the parser reads nothing more, so its caller can check once at the end.
typedef struct {
    const char *at; // The text that is still to be read.
    Lookup *lookup;
    void *context;  // The first argument of `lookup`.
    GError *error;  // The first error, or NULL. The caller frees it.
    unsigned depth; // How deeply the expression is nested at this point.
} LineParser;

// Records an error, unless there is one already, and skips the rest of the line.
void parser_refuse(LineParser *parser, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Refuses with "expected WHAT before ...".
void parser_expected(LineParser *parser, const char *what);

// Consumes `text` if it comes next, and returns whether it did. `text` is punctuation, or a whole
// word in any letter case.
bool parser_accept(LineParser *parser, const char *text);

// As parser_accept(), but refuses if `text` does not come next.
void parser_expect(LineParser *parser, const char *text);

// Skips spaces, and returns whether the line ends here or has only a comment left.
bool parser_at_end(LineParser *parser);

// Reads an identifier, which is empty after an error. `what` describes it for the refusal, such as
// "a buffer's name".
ShortString parser_name(LineParser *parser, const char *what);

// Reads text in double quotes, and returns it for the caller to free. NULL if no quote comes next.
char *parser_quoted(LineParser *parser);

// Reads and evaluates an expression made of numbers, names, brackets, and C's operators for
// arithmetic, shifts, comparison and logic.
ExpressionValue parser_evaluate(LineParser *parser);

// As parser_evaluate(), but returns the expression's text, so that it can be evaluated again later.
// The caller frees it.
char *parser_expression(LineParser *parser);

#endif
