#include "io/dataset_names.h"

#include <csv.h>
#include <math.h>
#include <string.h>

// Whether a spreadsheet would run the name as a formula. Its own apostrophes are skipped, so that
// reading can always remove exactly one.
static bool name_needs_escape(const char *name) {
    name += strspn(name, "'");
    return *name != '\0' && strchr("=+-@\t\r", *name) && !is_number(name);
}

void name_write(FILE *stream, const char *name) {
    g_autofree char *cell = g_strconcat(name_needs_escape(name) ? "'" : "", name, NULL);
    // Without quotes, "#x" would begin a comment, and "1,5 stars" could have a decimal comma.
    if (*cell == '#' || *cell == '%' || strpbrk(cell, ",;|\t\"\r\n") ||
        (g_ascii_isdigit(*cell) && strchr(cell, ' ')))
        csv_fwrite(stream, cell, strlen(cell));
    else
        fputs(cell, stream);
}

char *name_read(const char *cell) {
    return g_strdup(cell + (*cell == '\'' && name_needs_escape(cell)));
}

static bool is_minus_one(const char *cell) {
    Number number;
    return number_read(cell, MARK_NONE, &number) && number.value == UNKNOWN_CLASS;
}

bool means_unknown(const char *cell) {
    static const char *const markers[] = {"", "?", "NA", "N/A", "#N/A", "nan"};
    for (size_t i = 0; i < G_N_ELEMENTS(markers); i++)
        if (names_match(cell, markers[i]))
            return strcmp(cell, "Na") != 0; // Sodium.
    return is_minus_one(cell);
}

static bool is_unknown_under(ClassRules rules, const char *cell) {
    return means_unknown(cell) && !(rules.minus_one_is_class && is_minus_one(cell)) &&
           !(rules.na_is_class && g_str_equal(cell, "NA")) &&
           !(rules.nan_is_class && g_str_equal(cell, "Nan"));
}

Classes *classes_new(ClassRules rules) {
    Classes *classes = g_new0(Classes, 1);
    classes->rules = rules;
    classes->by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    classes->by_cell = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return classes;
}

void classes_free(Classes *classes) {
    for (size_t i = 0; i < classes->count; i++)
        g_free(classes->at[i].name);
    for (size_t i = 0; i < classes->spelling_count; i++)
        g_free(classes->spellings[i].text);
    g_hash_table_unref(classes->by_key);
    g_hash_table_unref(classes->by_cell);
    g_free(classes);
}

// Returns a key that is equal for all spellings of a class. Single letters such as "a" and "A" stay
// distinct, as they are in a dataset of handwritten letters.
static char *key_of(const char *name, Mark thousands, double number, bool case_matters) {
    uint64_t magnitude = 0;
    if (number_read_magnitude(name, thousands, &magnitude))
        return g_strdup_printf("%s%" G_GUINT64_FORMAT, number < 0 ? "-" : "", magnitude);
    return case_matters || g_utf8_strlen(name, -1) == 1 ? g_strdup(name)
                                                        : g_utf8_casefold(name, -1);
}

// Finds the class of a name, or adds it.
static const Class *class_of(Classes *classes, const char *name, Mark thousands, size_t line,
                             GError **error) {
    Number read;
    const double number = number_read(name, thousands, &read) ? read.value : NAN;
    g_autofree char *key = key_of(name, thousands, number, classes->rules.case_matters);
    Class *class = g_hash_table_lookup(classes->by_key, key);
    if (number > floor(number)) {
        (void)refusal(error,
                      "'%s' is a fraction, so this column probably holds no classes; head the "
                      "one that does with 'class'",
                      cell_excerpt(name).text);
        return NULL;
    }
    if (class)
        return class;
    if (classes->count == KS_MOST_CLASSES) {
        (void)refusal(error,
                      "'%s' is one more than the limit of %d classes; check that this "
                      "column holds the classes",
                      cell_excerpt(name).text, KS_MOST_CLASSES);
        return NULL;
    }
    class = &classes->at[classes->count++];
    *class = (Class){g_strdup(name), number, line};
    g_hash_table_insert(classes->by_key, g_steal_pointer(&key), class);
    return class;
}

const Spelling *classes_add(Classes *classes, const char *cell, Mark thousands, size_t line,
                            GError **error) {
    Spelling *spelling = g_hash_table_lookup(classes->by_cell, cell);
    if (spelling)
        return spelling;
    if (classes->spelling_count == MAX_SPELLINGS) {
        (void)refusal(error, "'%s' is one more than the limit of %d spellings of classes",
                      cell_excerpt(cell).text, MAX_SPELLINGS);
        return NULL;
    }
    g_autofree char *name = name_read(cell);
    const bool is_unknown = is_unknown_under(classes->rules, cell);
    const Class *class = is_unknown ? NULL : class_of(classes, name, thousands, line, error);
    if (!class && !is_unknown)
        return NULL;
    spelling = &classes->spellings[classes->spelling_count++];
    *spelling =
        (Spelling){g_steal_pointer(&name), class ? (int)(class - classes->at) : UNKNOWN_CLASS};
    g_hash_table_insert(classes->by_cell, g_strdup(cell), spelling);
    return spelling;
}

// Whether a name is a code, in which letter case has a meaning: the genotypes Aa and AaBb, the
// ratings Aaa and AAA, or the formulas Co and CO. In an ordinary word, case is ignored.
static bool is_code(const char *name) {
    const gunichar first = g_unichar_tolower(g_utf8_get_char(name));
    bool is_one_letter = true;
    bool has_capital_within = false;
    gunichar before = 0;
    for (const char *at = name; *at; before = g_utf8_get_char(at), at = g_utf8_next_char(at)) {
        is_one_letter &= g_unichar_tolower(g_utf8_get_char(at)) == first;
        has_capital_within |= at > g_utf8_next_char(name) && // Not just caps lock, as in cAT.
                              g_unichar_islower(before) && g_unichar_isupper(g_utf8_get_char(at));
    }
    const bool is_short = g_utf8_strlen(name, -1) <= 2;
    const bool is_short_word = names_match(name, "no") || names_match(name, "ok") ||
                               names_match(name, "on") || names_match(name, "up");
    return is_one_letter || has_capital_within || (is_short && !is_short_word);
}

static bool is_in_capitals(const char *name) {
    return strlen(name) >= 2 && strspn(name, G_CSET_A_2_Z) == strlen(name);
}

// A file has only one way to say "unknown". So -1 is a class if the file has another such marker,
// or if the only other class is 1. With another marker, "Nan" is a name too, and "NA" is a class if
// the others are codes such as "EU".
ClassRules classes_rules(const Classes *classes) {
    bool has_minus_one = false;
    bool has_na = false;
    bool has_nan = false;
    bool has_other_marker = false;
    bool all_are_codes = classes->count > 0;
    bool case_matters = false;
    for (size_t i = 0; i < classes->spelling_count; i++) {
        const Spelling *spelling = &classes->spellings[i];
        const char *text = spelling->text;
        if (spelling->class == UNKNOWN_CLASS) {
            has_minus_one |= is_minus_one(text);
            has_na |= g_str_equal(text, "NA");
            has_nan |= g_str_equal(text, "Nan");
            has_other_marker |=
                !is_minus_one(text) && !g_strv_contains(KS_NAMES("NA", "Nan"), text);
            continue;
        }
        const Class *class = &classes->at[spelling->class];
        all_are_codes &= is_in_capitals(text);
        case_matters |= isnan(class->number) && !g_str_equal(text, class->name) &&
                        (is_code(text) || is_code(class->name));
    }
    const bool is_plus_and_minus = classes->count == 1 && classes->at[0].number == 1;
    return (ClassRules){has_minus_one && (has_other_marker || has_na || is_plus_and_minus),
                        has_na && has_other_marker && all_are_codes, has_nan && has_other_marker,
                        case_matters};
}

size_t classes_count_numbers(const Classes *classes) {
    size_t count = 0;
    for (size_t i = 0; i < classes->count; i++)
        count += !isnan(classes->at[i].number);
    return count;
}

size_t classes_rank(const Classes *classes, size_t index) {
    if (classes_count_numbers(classes) < classes->count)
        return index;
    const double number = classes->at[index].number;
    size_t rank = 0;
    for (size_t i = 0; i < classes->count; i++) // Long numbers can round to the same double.
        rank += classes->at[i].number < number || (classes->at[i].number == number && i < index);
    return rank;
}
