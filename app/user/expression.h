// Reading one line of a sketch's declarations: its words, and its sums.
#ifndef USER_EXPRESSION_H
#define USER_EXPRESSION_H

#include "base/text.h"

// As in C, whole numbers divide to a whole number.
typedef struct {
    double value;
    bool is_whole;
} ExpressionValue;

// False if the name stands for nothing.
typedef bool Lookup(void *context, const char *name, ExpressionValue *amount);

// After the first fault, nothing more is read.
typedef struct {
    const char *at;
    Lookup *lookup;
    void *context;
    GError *error;
    unsigned depth;
} LineParser;

void parser_refuse(LineParser *parser, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Refuses with "expected WHAT before ...".
void parser_expected(LineParser *parser, const char *what);

// Takes a sign, or a word in any letter case, if it comes next.
bool parser_accept(LineParser *parser, const char *text);
void parser_expect(LineParser *parser, const char *text);
bool parser_at_end(LineParser *parser);

// Empty after a fault. `what` is "a buffer's name", say.
ShortString parser_name(LineParser *parser, const char *what);

// What is between double quotes, if they come next. Or NULL.
char *parser_quoted(LineParser *parser);

// Numbers, names, + - * / % << >> and brackets.
ExpressionValue parser_evaluate(LineParser *parser);

// The same, and returns its text, to be worked out again later.
char *parser_expression(LineParser *parser);

#endif
