// Reading one line of a sketch's declarations: its words, and its sums.
#ifndef USER_PHRASE_H
#define USER_PHRASE_H

#include "base/text.h"

// As in C, whole numbers divide to a whole number.
typedef struct {
    double value;
    bool is_whole;
} Amount;

// False if the name stands for nothing.
typedef bool Lookup(void *context, const char *name, Amount *amount);

// After the first fault, nothing more is read.
typedef struct {
    const char *at;
    Lookup *lookup;
    void *context;
    GError *error;
    unsigned depth;
} Phrase;

void phrase_refuse(Phrase *phrase, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Refuses with "expected WHAT before ...".
void phrase_expected(Phrase *phrase, const char *what);

// Takes a sign, or a word in any letter case, if it comes next.
bool phrase_takes(Phrase *phrase, const char *text);
void phrase_needs(Phrase *phrase, const char *text);
bool phrase_has_ended(Phrase *phrase);

// Empty after a fault. `what` is "a buffer's name", say.
Word phrase_name(Phrase *phrase, const char *what);

// What is between double quotes, if they come next. Or NULL.
char *phrase_quoted(Phrase *phrase);

// Numbers, names, + - * / % << >> and brackets.
Amount phrase_sum(Phrase *phrase);

// The same, and returns its text, to be worked out again later.
char *phrase_formula(Phrase *phrase);

#endif
