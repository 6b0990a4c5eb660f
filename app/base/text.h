// Numbers and names as people type and read them. Nothing here depends on the locale.
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdint.h>

#include "base/error.h"
#include "kernelscope/arguments.h"

// Short text that is returned by value, and so needs no freeing.
typedef struct {
    char text[48];
} ShortString;

ShortString short_string(const char *text); // Cut short, if need be.

// Reads a finite number, with a decimal point or comma. `what` names it in a refusal.
bool parse_real(const char *text, const char *what, double *value, GError **error);

// The same, and refuses one below zero.
bool parse_non_negative(const char *text, const char *what, double *value, GError **error);

// Reads a whole number from 0 to `max`. "1e6" is one.
bool parse_count(const char *text, const char *what, uint64_t max, uint64_t *value, GError **error);

// Reads "X,Y,W,H", rounded to whole pixels, or "none".
bool parse_box(const char *text, const char *what, KsBox *box, GError **error);
ShortString format_box(KsBox box);

// The fewest digits that read back as exactly this value.
ShortString format_exact(double value);

ShortString format_count(uint64_t value);

// About three significant digits, with separators between thousands and no exponent.
ShortString format_rounded(double value);

// Three significant digits, with a power of ten where that is shorter: "0.125", "1.25e-7".
ShortString format_brief(double value);

// At least four, but without zeros at the end of a plain fraction: "0.5", "312500", "1.250e-7".
ShortString format_four_digits(double value);

// Six, without zeros at the end: "1.25", "3.14159e10".
ShortString format_six_digits(double value);

// One significant digit and a power of ten: "3e-7".
ShortString format_power(double value);

// "1:07.5", or from an hour on, "1:02:07".
ShortString format_clock(double seconds);

ShortString format_bytes(double bytes);

// "1.2 ms" or "35 µs".
char *format_duration(double seconds);

// A dash if it is 0, which stands for unmeasured.
ShortString format_rate(double rate);

// Quoted if a shell would need that.
char *shell_word(const char *text);

// Of the mark that some editors put before UTF-8. 0 if the text does not begin with it.
size_t byte_order_mark_size(const char *text, size_t size);

// Splits at white space. No word is empty.
GStrv split_words(const char *text);

// Takes an array of strings that has no free function.
GStrv names_sorted(GPtrArray *names);

// Ignores letter case, and takes '-' and '_' as the same.
bool names_match(const char *a, const char *b);

// A table of `count` rows, `stride` bytes apart, each of which begins with its name.
typedef struct {
    const void *rows;
    size_t count;
    size_t stride;
} Names;

#define NAMES(table, count) ((Names){(table), (count), sizeof(*(table))})

const char *names_at(Names names, size_t index);

// "a, b, c"
char *names_join(Names names);

// The row with that name, or -1 and a refusal that lists the valid names. `what` is "preset", say.
int names_find(Names names, const char *name, const char *what, GError **error);

// Takes off the spaces round a text, and then one pair of quotes, in place. Returns the text.
char *unquoted(char *text);

#endif
