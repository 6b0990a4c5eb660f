#include "user/expression.h"

#include <math.h>
#include <string.h>

enum { MAX_DEPTH = 32 };

void parser_refuse(LineParser *parser, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!parser->error)
        parser->error = g_error_new_valist(KERNELSCOPE_ERROR, STATUS_REFUSED, format, arguments);
    va_end(arguments);
    parser->at = "";
}

bool parser_at_end(LineParser *parser) {
    parser->at += strspn(parser->at, " \t\r");
    return *parser->at == '\0' || g_str_has_prefix(parser->at, "//");
}

void parser_expected(LineParser *parser, const char *what) {
    if (parser_at_end(parser))
        parser_refuse(parser, "expected %s, and the line ends", what);
    else
        parser_refuse(parser, "expected %s before '%.*s'", what,
                      (int)MIN(strcspn(parser->at, "\r"), 24), parser->at);
}

static size_t name_length(const char *at) {
    size_t length = 0;
    while (g_ascii_isalpha(at[length]) || at[length] == '_' ||
           (length > 0 && g_ascii_isdigit(at[length])))
        length++;
    return length;
}

bool parser_accept(LineParser *parser, const char *text) {
    const size_t length = strlen(text);
    const bool is_next = !parser_at_end(parser) &&
                         g_ascii_strncasecmp(parser->at, text, length) == 0 &&
                         (name_length(text) == 0 || name_length(parser->at) == length);
    parser->at += is_next ? length : 0;
    return is_next;
}

void parser_expect(LineParser *parser, const char *text) {
    g_autofree char *quoted = parser_accept(parser, text) ? NULL : g_strdup_printf("'%s'", text);
    if (quoted)
        parser_expected(parser, quoted);
}

ShortString parser_name(LineParser *parser, const char *what) {
    ShortString word = {""};
    const size_t length = parser_at_end(parser) ? 0 : name_length(parser->at);
    if (length == 0) {
        parser_expected(parser, what);
    } else if (length >= sizeof word.text) {
        parser_refuse(parser, "a name may have at most %zu letters", sizeof word.text - 1);
    } else {
        memcpy(word.text, parser->at, length);
        parser->at += length;
    }
    return word;
}

char *parser_quoted(LineParser *parser) {
    if (!parser_accept(parser, "\""))
        return NULL;
    const size_t length = strcspn(parser->at, "\"");
    char *text = g_utf8_make_valid(parser->at, (gssize)length);
    parser->at += length;
    parser_expect(parser, "\"");
    return text;
}

static ExpressionValue read_number(LineParser *parser) {
    char *end = NULL;
    const double value = g_ascii_strtod(parser->at, &end);
    const bool is_hexadecimal = g_ascii_strncasecmp(parser->at, "0x", 2) == 0;
    const bool is_whole =
        is_hexadecimal || strspn(parser->at, "0123456789") == (size_t)(end - parser->at);
    parser->at = end + (name_length(end) <= 2 ? strspn(end, "fFuUlL") : 0); // As in 0.5f.
    return (ExpressionValue){value, is_whole};
}

// NOLINTBEGIN(misc-no-recursion): brackets nest, as far as MAX_DEPTH.
static ExpressionValue read_factor(LineParser *parser) {
    ExpressionValue factor = {0};
    if (++parser->depth > MAX_DEPTH) {
        parser_refuse(parser, "brackets may nest %d deep", MAX_DEPTH);
    } else if (parser_accept(parser, "-")) {
        factor = read_factor(parser);
        factor.value = 0 - factor.value;
    } else if (parser_accept(parser, "!")) {
        factor = (ExpressionValue){read_factor(parser).value == 0, true};
    } else if (parser_accept(parser, "(")) {
        factor = parser_evaluate(parser);
        parser_expect(parser, ")");
    } else if (g_ascii_isdigit(parser->at[*parser->at == '.'])) {
        factor = read_number(parser);
    } else {
        const ShortString name = parser_name(parser, "a number or a name");
        if (!parser->error && !parser->lookup(parser->context, name.text, &factor))
            parser_refuse(parser, "'%s' is no number here; declare it, as in '//: param %s = 1'",
                          name.text, name.text);
    }
    parser->depth--;
    return factor;
}

// C's operators, from the loosest binding up. One that begins another comes after it.
static const struct {
    const char *text;
    int precedence;
} operators[] = {{"||", 0}, {"&&", 1}, {"|", 2},  {"&", 3},  {"==", 4}, {"!=", 4},
                 {"<<", 6}, {">>", 6}, {"<=", 5}, {">=", 5}, {"<", 5},  {">", 5},
                 {"+", 7},  {"-", 7},  {"*", 8},  {"/", 8},  {"%", 8}};

static int64_t bits_of(double value) {
    return fabs(value) < 0x1p62 ? (int64_t)value : 0;
}

static ExpressionValue apply(const char *sign, ExpressionValue left, ExpressionValue right) {
    const double a = left.value;
    const double b = right.value;
    const bool is_whole = left.is_whole && right.is_whole;
    const bool is_doubled = sign[1] == sign[0];
    const bool or_equal = sign[1] == '=' && a == b;
    switch (sign[0]) {
    case '|':
        return (ExpressionValue){is_doubled ? a != 0 || b != 0 : (double)(bits_of(a) | bits_of(b)),
                                 true};
    case '&':
        return (ExpressionValue){is_doubled ? a != 0 && b != 0 : (double)(bits_of(a) & bits_of(b)),
                                 true};
    case '=':
    case '!':
        return (ExpressionValue){(a == b) == is_doubled, true};
    case '<':
        return is_doubled ? (ExpressionValue){a * exp2(b), left.is_whole}
                          : (ExpressionValue){a < b || or_equal, true};
    case '>':
        return is_doubled ? (ExpressionValue){floor(a / exp2(b)), left.is_whole}
                          : (ExpressionValue){a > b || or_equal, true};
    case '+':
    case '-':
        return (ExpressionValue){sign[0] == '+' ? a + b : a - b, is_whole};
    default: {
        const double value = sign[0] == '*' ? a * b : sign[0] == '/' ? a / b : fmod(a, b);
        return (ExpressionValue){is_whole ? trunc(value) : value, is_whole};
    }
    }
}

// Reads operands for as long as the operators between them bind at least that tightly.
static ExpressionValue read_operations(LineParser *parser, int min_precedence) {
    ExpressionValue result = read_factor(parser);
    for (size_t i = 0; i < G_N_ELEMENTS(operators) && !parser_at_end(parser);) {
        if (!g_str_has_prefix(parser->at, operators[i].text)) {
            i++;
            continue;
        }
        if (operators[i].precedence < min_precedence)
            break;
        parser->at += strlen(operators[i].text);
        result =
            apply(operators[i].text, result, read_operations(parser, operators[i].precedence + 1));
        i = 0;
    }
    return result;
}

ExpressionValue parser_evaluate(LineParser *parser) {
    return read_operations(parser, 0);
}
// NOLINTEND(misc-no-recursion)

char *parser_expression(LineParser *parser) {
    const char *start = parser->at;
    parser_evaluate(parser);
    return g_strstrip(g_strndup(start, parser->error ? 0 : (size_t)(parser->at - start)));
}
