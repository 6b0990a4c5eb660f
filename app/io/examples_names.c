#include "io/examples_names.h"

#include <math.h>
#include <string.h>

// Looks past a name's own apostrophes, so that reading can always take off just one.
bool name_needs_guard(const char *name) {
    name += strspn(name, "'");
    return *name != '\0' && strchr("=+-@\t\r", *name) && !is_number(name);
}

char *name_read(const char *cell, GError **error) {
    if (g_utf8_validate(cell, -1, NULL))
        return g_strdup(cell + (*cell == '\'' && name_needs_guard(cell)));
    (void)refusal(error, "'%s' is not UTF-8 text; save the file as UTF-8 CSV",
                  cell_excerpt(cell).text);
    return NULL;
}

bool means_unknown(const char *cell) {
    static const char *const marks[] = {"", "?", "NA", "N/A", "#N/A", "nan"};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (names_match(cell, marks[i]))
            return strcmp(cell, "Na") != 0; // Sodium.
    Number number;
    return number_read(cell, MARK_NONE, &number) && number.value == UNKNOWN_CLASS;
}

Classes *classes_new(void) {
    Classes *classes = g_new0(Classes, 1);
    classes->by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return classes;
}

void classes_free(Classes *classes) {
    for (size_t i = 0; i < classes->count; i++)
        g_free(classes->at[i].name);
    g_hash_table_unref(classes->by_key);
    g_free(classes);
}

// The same for all spellings of a class. "a" and "A" differ, as in a set of handwritten letters.
static char *key_of(const char *name, Mark thousands, double number) {
    uint64_t magnitude = 0;
    if (number_read_magnitude(name, thousands, &magnitude))
        return g_strdup_printf("%s%" G_GUINT64_FORMAT, number < 0 ? "-" : "", magnitude);
    return g_utf8_strlen(name, -1) == 1 ? g_strdup(name) : g_utf8_casefold(name, -1);
}

bool classes_add(Classes *classes, const char *cell, Mark thousands, size_t line, size_t *index,
                 GError **error) {
    Number read;
    const double number = number_read(cell, thousands, &read) ? read.value : NAN;
    if (number > floor(number))
        return refusal(error,
                       "'%s' is a fraction, so the last column probably holds no classes; end "
                       "each row with a whole number or a name",
                       cell_excerpt(cell).text);
    g_autofree char *name = name_read(cell, error);
    if (!name)
        return false;
    g_autofree char *key = key_of(name, thousands, number);
    Class *class = g_hash_table_lookup(classes->by_key, key);
    if (!class) {
        if (classes->count == KS_MOST_CLASSES)
            return refusal(error,
                           "'%s' is one more than the limit of %d classes; check that the last "
                           "column holds the classes",
                           cell_excerpt(cell).text, KS_MOST_CLASSES);
        class = &classes->at[classes->count++];
        *class = (Class){g_steal_pointer(&name), number, line};
        g_hash_table_insert(classes->by_key, g_steal_pointer(&key), class);
    }
    *index = (size_t)(class - classes->at);
    return true;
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
