#include "io/dataset_csv.h"

#include <csv.h>
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "io/dataset_rows.h"
#include "io/file.h"

enum { FIRST_LISTED_CLASS = 2 }; // The cell in which a list of class names begins.

// What a counts line states about the rows below it. The line is either four numbers,
// "labelled,unlabelled,classes,dimensions", or scikit-learn's list of classes,
// "labelled,dimensions,name,name,...".
typedef struct {
    Cursor at; // Its line is 0 if there are no counts.
    uint64_t labelled, unlabelled, classes, dimensions;
    bool is_named;       // The line above names the four numbers.
    char list_separator; // The separator in a list of classes, or 0 for four numbers.
} StatedCounts;

static bool read_count(const Row *row, size_t cell, uint64_t *count) {
    return *row_cell(row, cell) != '-' &&
           number_read_magnitude(row_cell(row, cell), MARK_COMMA, count);
}

// Tries every separator, since the line is often typed by hand above rows that a program wrote.
static StatedCounts read_counts(Cursor line) {
    for (const char *separator = SEPARATORS; line.line > 0 && *separator; separator++) {
        g_autoptr(Row) row = peek_row(line, *separator);
        StatedCounts counts = {line};
        if (row->filled < 4 || !read_count(row, 0, &counts.labelled) ||
            !read_count(row, 1, &counts.unlabelled))
            continue;
        if (count_values(row) == FIRST_LISTED_CLASS)
            return (StatedCounts){line,
                                  counts.labelled,
                                  0,
                                  row->filled - FIRST_LISTED_CLASS,
                                  counts.unlabelled,
                                  .list_separator = *separator};
        if (row->filled == 4 && read_count(row, 2, &counts.classes) &&
            read_count(row, 3, &counts.dimensions))
            return counts;
    }
    return (StatedCounts){0};
}

static bool names_counts(Cursor cursor) {
    const Line line = cursor.line > 0 ? cursor_take_line(&cursor) : (Line){""};
    g_autofree char *text = g_strndup(line.text, line.length);
    return g_regex_match_simple("^\\W*labell?ed\\W+unlabell?ed\\W+classes\\W+dimensions\\W*$", text,
                                G_REGEX_CASELESS, 0);
}

static size_t count_labelled(const Points *points) {
    return points->dataset->rows - points->unlabelled;
}

// Returns how many classes the rows imply, if classes are numbered from 0.
static double count_implied_classes(const Classes *classes) {
    double count = 0;
    for (size_t i = 0; i < classes->count; i++)
        count = fmax(count, classes->at[i].number + 1);
    return count;
}

static bool check_count(size_t line, const char *what, uint64_t stated, size_t found,
                        GError **error) {
    return stated == found ||
           refusal(error, "line %zu states %" G_GUINT64_FORMAT " %s, but the rows have %zu", line,
                   stated, what, found);
}

static bool check_classes(const StatedCounts *counts, const Classes *classes, GError **error) {
    if (counts->classes > KS_MOST_CLASSES)
        return refusal(error, "line %zu states %" G_GUINT64_FORMAT " classes, and the limit is %d",
                       counts->at.line, counts->classes, KS_MOST_CLASSES);
    for (size_t i = 0; i < classes->count; i++) {
        const Class *class = &classes->at[i];
        if (!(class->number >= 0 && class->number < (double)counts->classes))
            return refusal(error,
                           "line %zu states %" G_GUINT64_FORMAT " classes, numbered from 0, but "
                           "line %zu has the class '%s'",
                           counts->at.line, counts->classes, class->line,
                           cell_excerpt(class->name).text);
    }
    return true;
}

static bool check_rows(const StatedCounts *counts, const Points *points, GError **error) {
    const size_t line = counts->at.line, labelled = count_labelled(points);
    if (!counts->list_separator)
        return check_count(line, "labelled points", counts->labelled, labelled, error) &&
               check_count(line, "unlabelled points", counts->unlabelled, points->unlabelled,
                           error);
    // To have something to classify, people erase classes from such a file, or add rows to it.
    const size_t nearest = CLAMP(counts->labelled, labelled, points->dataset->rows);
    return check_count(line, "points", counts->labelled, nearest, error);
}

static bool check_counts(const StatedCounts *counts, const Points *points, GError **error) {
    return check_count(counts->at.line, "dimensions", counts->dimensions,
                       points->dataset->dimensions, error) &&
           check_rows(counts, points, error) && check_classes(counts, points->classes, error);
}

// Whether four numbers that do not match the rows below still come too close to be a point that
// matches by chance.
static bool is_meant_as_counts(const StatedCounts *counts, const Points *points) {
    const bool dimensions_fit = counts->dimensions == points->dataset->dimensions;
    const int fitting = dimensions_fit + (counts->labelled == count_labelled(points)) +
                        (counts->unlabelled == points->unlabelled) +
                        ((double)counts->classes == count_implied_classes(points->classes));
    return counts->is_named ||
           (counts->labelled > 0 && (fitting >= 3 || (dimensions_fit && points->has_minus_one)));
}

// The spellings are kept only if some class has more than one.
static void keep_spellings(Dataset *dataset, const Classes *classes) {
    size_t named = 0;
    for (size_t i = 0; i < classes->spelling_count; i++)
        named += classes->spellings[i].class != UNKNOWN_CLASS;
    if (named == classes->count) {
        g_clear_pointer(&dataset->row_spellings, g_free);
        return;
    }
    dataset->spellings = g_new0(char *, classes->spelling_count + 1);
    for (size_t i = 0; i < classes->spelling_count; i++)
        dataset->spellings[i] = g_strdup(classes->spellings[i].text);
}

// Takes the dataset out of `points`, and renumbers class i as `final_indices[i]`.
static Dataset *finish(Points *points, const size_t *final_indices, GError **error) {
    if (points->classes->count == 0) {
        (void)refusal(error, "no row has a class; give some a number or a name as their class");
        return NULL;
    }
    Dataset *dataset = g_steal_pointer(&points->dataset);
    keep_spellings(dataset, points->classes);
    for (size_t row = 1; row <= dataset->rows; row++) {
        double *value = &dataset->values[row * (dataset->dimensions + 1) - 1];
        if (*value != UNKNOWN_CLASS)
            *value = (double)final_indices[(size_t)*value];
    }
    return dataset;
}

// Finishes a file that has a counts line. Every class that the line states is kept, so that a
// class's index is its own number.
static Dataset *finish_counted(Points *points, const StatedCounts *counts, GError **error) {
    g_autoptr(Row) list =
        counts->list_separator ? peek_row(counts->at, counts->list_separator) : NULL;
    GStrv names = points->dataset->classes = g_new0(char *, counts->classes + 1);
    for (size_t i = 0; i < counts->classes; i++)
        names[i] =
            list ? name_read(row_cell(list, FIRST_LISTED_CLASS + i)) : g_strdup_printf("%zu", i);
    size_t final_indices[KS_MOST_CLASSES] = {0};
    for (size_t i = 0; i < points->classes->count; i++)
        final_indices[i] = (size_t)points->classes->at[i].number;
    return finish(points, final_indices, error);
}

static Dataset *read_without_counts(TableLayout *layout, GError **error) {
    g_autoptr(Points) points = points_read(layout, false, error);
    if (!points)
        return NULL;
    const Classes *classes = points->classes;
    points->dataset->classes = g_new0(char *, classes->count + 1);
    size_t final_indices[KS_MOST_CLASSES] = {0};
    for (size_t i = 0; i < classes->count; i++) {
        final_indices[i] = classes_rank(classes, i);
        points->dataset->classes[final_indices[i]] = g_strdup(classes->at[i].name);
    }
    return finish(points, final_indices, error);
}

// Four whole numbers are counts if they fit the rows below. If not, they may be the first point.
static Dataset *read_with_counts(TableLayout *whole, const StatedCounts *counts, GError **error) {
    g_autoptr(GError) counts_error = NULL;
    g_auto(TableLayout) layout = {0};
    Cursor below = counts->at;
    cursor_take_line(&below);
    g_autoptr(Points) points = points_find_layout(&layout, below, whole->rules.data, &counts_error)
                                   ? points_read(&layout, true, &counts_error)
                                   : NULL;
    if (points && check_counts(counts, points, &counts_error))
        return finish_counted(points, counts, error);
    if (!(points ? is_meant_as_counts(counts, points) : counts->is_named)) {
        Dataset *dataset = read_without_counts(whole, NULL);
        if (dataset)
            return dataset;
    }
    const bool may_be_point =
        points && points->dataset->dimensions == 3 && !counts->is_named && !counts->list_separator;
    (void)refusal(error, "%s%s%s", counts_error->message,
                  points ? "; correct or remove the counts" : "",
                  may_be_point ? ", or if they are a point, put 'x,y,z,class' above them" : "");
    return NULL;
}

Dataset *dataset_read(GBytes *text, const char *class_column, GError **error) {
    Cursor start;
    g_auto(TableLayout) layout = {0};
    if (!cursor_start(&start, text, error) ||
        !points_find_layout(&layout, start, class_column, error))
        return NULL;

    // A list of many classes has too few numbers for a row, so it is the line above those.
    StatedCounts counts = read_counts(layout.above);
    counts = counts.at.line > 0 ? counts : read_counts(layout.numbers);
    counts.is_named = names_counts(layout.above);
    if (counts.is_named && counts.at.line == 0) {
        (void)refusal(error, "line %zu: the counts that line %zu names must be four whole numbers",
                      layout.numbers.line, layout.above.line);
        return NULL;
    }

    // Between spaces, a title could have as many words as a header.
    const Row *header = layout.header;
    const bool is_under_header = header && header->line < counts.at.line && header->filled >= 4 &&
                                 (layout.rating > 0 || layout.separator != ' ');
    return counts.is_named || (counts.at.line > 0 && !is_under_header)
               ? read_with_counts(&layout, &counts, error)
               : read_without_counts(&layout, error);
}

static const char *class_name(const Dataset *dataset, const Dataset *original, size_t row,
                              double class) {
    const bool is_unchanged = original && original->spellings && row < original->rows &&
                              original->values[(row + 1) * (original->dimensions + 1) - 1] == class;
    return is_unchanged ? original->spellings[original->row_spellings[row]]
                        : dataset->classes[(size_t) class];
}

// Writes the header if `values` is NULL. `carried` moves on past the cells that it gives.
static void write_row(FILE *stream, const Dataset *dataset, const Dataset *original, size_t row,
                      const double *values, const char **carried) {
    const char *roles = original ? original->roles : NULL;
    const size_t dimensions = dataset->dimensions;
    const size_t width = roles ? strlen(roles) : dimensions + 1;
    for (size_t cell = 0, axis = 0; cell < width; cell++) {
        const int role = roles ? roles[cell] : cell < dimensions ? ROLE_COORDINATE : ROLE_CLASS;
        const size_t column = role == ROLE_COORDINATE ? axis++ : dimensions;
        if (role == ROLE_CARRIED && original && (!values || row < original->rows)) {
            name_write(stream, *carried);
            *carried += strlen(*carried) + 1;
        } else if (!values) {
            name_write(stream, dataset->columns ? dataset->columns[column] : "");
        } else if (role == ROLE_COORDINATE) {
            fputs(format_exact(values[column]).text, stream);
        } else if (role == ROLE_CLASS && values[column] >= 0) {
            name_write(stream, class_name(dataset, original, row, values[column]));
        }
        fputc(cell + 1 < width ? ',' : '\n', stream);
    }
}

bool dataset_write(const char *path, const Dataset *dataset, const Dataset *original,
                   KsRowFunction *fill, const void *source, GError **error) {
    g_autoptr(AtomicFile) file = atomic_file_open(path, error);
    if (!file)
        return false;
    const char *carried =
        original && original->carried ? g_bytes_get_data(original->carried, NULL) : "";
    if (dataset->columns)
        write_row(file->stream, dataset, original, 0, NULL, &carried);
    g_autofree double *values = g_new0(double, dataset->dimensions + 1);
    for (size_t row = 0; row < dataset->rows && !ferror(file->stream); row++) {
        fill(source, row, values);
        write_row(file->stream, dataset, original, row, values, &carried);
    }
    return atomic_file_commit(file, error);
}
