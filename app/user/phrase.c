#include "user/phrase.h"

#include <math.h>
#include <string.h>

enum { DEEPEST = 32 };

void phrase_refuse(Phrase *phrase, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!phrase->error)
        phrase->error = g_error_new_valist(KERNELSCOPE_ERROR, STATUS_REFUSED, format, arguments);
    va_end(arguments);
    phrase->at = "";
}

bool phrase_has_ended(Phrase *phrase) {
    phrase->at += strspn(phrase->at, " \t\r");
    return *phrase->at == '\0' || g_str_has_prefix(phrase->at, "//");
}

void phrase_expected(Phrase *phrase, const char *what) {
    if (phrase_has_ended(phrase))
        phrase_refuse(phrase, "expected %s, and the line ends", what);
    else
        phrase_refuse(phrase, "expected %s before '%.*s'", what,
                      (int)MIN(strcspn(phrase->at, "\r"), 24), phrase->at);
}

static size_t name_length(const char *at) {
    size_t length = 0;
    while (g_ascii_isalpha(at[length]) || at[length] == '_' ||
           (length > 0 && g_ascii_isdigit(at[length])))
        length++;
    return length;
}

bool phrase_takes(Phrase *phrase, const char *text) {
    const size_t length = strlen(text);
    const bool is_next = !phrase_has_ended(phrase) &&
                         g_ascii_strncasecmp(phrase->at, text, length) == 0 &&
                         (name_length(text) == 0 || name_length(phrase->at) == length);
    phrase->at += is_next ? length : 0;
    return is_next;
}

void phrase_needs(Phrase *phrase, const char *text) {
    g_autofree char *quoted = phrase_takes(phrase, text) ? NULL : g_strdup_printf("'%s'", text);
    if (quoted)
        phrase_expected(phrase, quoted);
}

Word phrase_name(Phrase *phrase, const char *what) {
    Word word = {""};
    const size_t length = phrase_has_ended(phrase) ? 0 : name_length(phrase->at);
    if (length == 0) {
        phrase_expected(phrase, what);
    } else if (length >= sizeof word.text) {
        phrase_refuse(phrase, "a name may have at most %zu letters", sizeof word.text - 1);
    } else {
        memcpy(word.text, phrase->at, length);
        phrase->at += length;
    }
    return word;
}

char *phrase_quoted(Phrase *phrase) {
    if (!phrase_takes(phrase, "\""))
        return NULL;
    const size_t length = strcspn(phrase->at, "\"");
    char *text = g_utf8_make_valid(phrase->at, (gssize)length);
    phrase->at += length;
    phrase_needs(phrase, "\"");
    return text;
}

static Amount read_number(Phrase *phrase) {
    char *end = NULL;
    const double value = g_ascii_strtod(phrase->at, &end);
    const bool is_hexadecimal = g_ascii_strncasecmp(phrase->at, "0x", 2) == 0;
    const bool is_whole =
        is_hexadecimal || strspn(phrase->at, "0123456789") == (size_t)(end - phrase->at);
    phrase->at = end + (name_length(end) <= 2 ? strspn(end, "fFuUlL") : 0); // As in 0.5f.
    return (Amount){value, is_whole};
}

// NOLINTBEGIN(misc-no-recursion): brackets nest, as far as DEEPEST.
static Amount read_factor(Phrase *phrase) {
    Amount amount = {0};
    if (++phrase->depth > DEEPEST) {
        phrase_refuse(phrase, "brackets may nest %d deep", DEEPEST);
    } else if (phrase_takes(phrase, "-")) {
        amount = read_factor(phrase);
        amount.value = 0 - amount.value;
    } else if (phrase_takes(phrase, "(")) {
        amount = phrase_sum(phrase);
        phrase_needs(phrase, ")");
    } else if (g_ascii_isdigit(phrase->at[*phrase->at == '.'])) {
        amount = read_number(phrase);
    } else {
        const Word name = phrase_name(phrase, "a number or a name");
        if (!phrase->error && !phrase->lookup(phrase->context, name.text, &amount))
            phrase_refuse(phrase, "'%s' is no number here; declare it, as in '//: param %s = 1'",
                          name.text, name.text);
    }
    phrase->depth--;
    return amount;
}

static Amount read_product(Phrase *phrase) {
    Amount product = read_factor(phrase);
    while (phrase_takes(phrase, "*") || phrase_takes(phrase, "/") || phrase_takes(phrase, "%")) {
        const char sign = phrase->at[-1];
        const Amount factor = read_factor(phrase);
        product.is_whole &= factor.is_whole;
        product.value = sign == '*'   ? product.value * factor.value
                        : sign == '/' ? product.value / factor.value
                                      : fmod(product.value, factor.value);
        product.value = product.is_whole ? trunc(product.value) : product.value;
    }
    return product;
}

static Amount read_terms(Phrase *phrase) {
    Amount sum = read_product(phrase);
    while (phrase_takes(phrase, "+") || phrase_takes(phrase, "-")) {
        const double sign = phrase->at[-1] == '+' ? 1 : -1;
        const Amount term = read_product(phrase);
        sum = (Amount){sum.value + sign * term.value, sum.is_whole && term.is_whole};
    }
    return sum;
}

Amount phrase_sum(Phrase *phrase) {
    Amount sum = read_terms(phrase);
    while (phrase_takes(phrase, "<<") || phrase_takes(phrase, ">>")) {
        const bool is_left = phrase->at[-1] == '<';
        const double factor = exp2(read_terms(phrase).value);
        sum.value = is_left ? sum.value * factor : floor(sum.value / factor);
    }
    return sum;
}
// NOLINTEND(misc-no-recursion)

char *phrase_formula(Phrase *phrase) {
    const char *start = phrase->at;
    phrase_sum(phrase);
    return g_strstrip(g_strndup(start, phrase->error ? 0 : (size_t)(phrase->at - start)));
}
