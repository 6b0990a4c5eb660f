// Parsing and formatting of numbers and names as people type and read them. Nothing here depends on
// the locale.
//
// The `what` parameter of a parser is the name by which a refusal calls the value.
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdint.h>

#include "base/error.h"
#include "kernelscope/arguments.h"

// Short text that is returned by value, and so needs no freeing.
typedef struct {
    char text[48];
} ShortString;

// Returns a copy of `text`, truncated if it does not fit.
ShortString short_string(const char *text);

// Parses a finite number with a decimal point or a decimal comma. Refuses an ambiguous one such as
// "1,234".
bool parse_real(const char *text, const char *what, double *value, GError **error);

// Parses a number as parse_real() does, and refuses one below zero.
bool parse_non_negative(const char *text, const char *what, double *value, GError **error);

// Parses a whole number from 0 to `max`. Forms such as "1e6" are accepted.
bool parse_count(const char *text, const char *what, uint64_t max, uint64_t *value, GError **error);

// Parses "X,Y,W,H", rounded to whole pixels, or "none", which gives a box of zeros.
bool parse_box(const char *text, const char *what, KsBox *box, GError **error);

// Formats a box so that parse_box() reads it back.
ShortString format_box(KsBox box);

// Formats a number with the fewest digits that read back as exactly that value.
ShortString format_exact(double value);

// Formats a whole number with all its digits and no separators.
ShortString format_count(uint64_t value);

// Formats a number without an exponent, to three significant digits or to the nearest whole number,
// with commas between thousands: "0.125", "4,096".
ShortString format_rounded(double value);

// Formats a whole number with commas between thousands.
ShortString count_text(uint64_t value);

// Formats a number to about three significant digits, with an exponent if it is very large or very
// small: "0.125", "1.2e-7".
ShortString format_brief(double value);

// Formats a number to at least four significant digits. A plain fraction loses its trailing zeros:
// "0.5", "312500", "1.250e-7".
ShortString format_four_digits(double value);

// Formats a number to six significant digits, without trailing zeros: "1.25", "3.14159e10".
ShortString format_six_digits(double value);

// Returns a number's `text` if it has at most `room` characters. Otherwise returns the number with
// fewer decimals, or an empty text if it does not fit even so.
ShortString format_to_fit(const char *text, double value, size_t room);

// Formats a number as one significant digit and an exponent: "3e-7".
ShortString format_power(double value);

// Formats a time as "1:07.5", or from an hour on, as "1:02:07".
ShortString format_clock(double seconds);

// Formats a size in binary units: "512 bytes", "1.50 MiB".
ShortString format_bytes(double bytes);

// Formats a short time as "1.2 ms" or "35 µs". The caller frees the result.
char *format_duration(double seconds);

// Formats a rate. A rate of 0 means that none has been measured, and gives a dash.
ShortString format_rate(double rate);

// Returns a copy of `text`, quoted if a shell would need that. The caller frees it.
char *shell_quote_if_needed(const char *text);

// Returns the size of the UTF-8 byte-order mark that `text` begins with, or 0 if it has none.
size_t byte_order_mark_size(const char *text, size_t size);

// Splits text at white space into words, none of which is empty. The caller frees the list.
GStrv split_words(const char *text);

// Loops over a list of strings, which may be NULL. `word` is a char **.
// NOLINTBEGIN(bugprone-macro-parentheses): `word` is declared.
#define EACH_VALUE(words, word) for (char **word = (words); word && *word; word++)
// NOLINTEND(bugprone-macro-parentheses)

// Turns an array of allocated strings into a sorted list, which the caller frees. It consumes the
// array, which must have no free function.
GStrv names_sorted(GPtrArray *names);

// Whether two names are equal if letter case is ignored and '-' is taken as '_'.
bool names_match(const char *a, const char *b);

// A view of the names in a table of `count` rows, `stride` bytes apart. Each row begins with a
// pointer to its name.
typedef struct {
    const void *rows;
    size_t count;
    size_t stride;
} Names;

#define NAMES(table, count) ((Names){(table), (count), sizeof(*(table))})

const char *names_at(Names names, size_t index);

// Returns the names as "a, b, c". The caller frees the result.
char *names_join(Names names);

// Returns the index of the row whose name matches, or -1 and a refusal that lists the valid names.
// `what` says what kind of name it is, such as "preset".
int names_find(Names names, const char *name, const char *what, GError **error);

// Removes the spaces round `text` and then one pair of quotes, in place. Returns `text`.
char *unquoted(char *text);

// Returns the ending that a noun gets after that count: "", "s" or "es".
const char *plural_ending(const char *noun, double count);

#endif
