#include "io/dataset_csv.h"

#include <csv.h>
#include <math.h>
#include <string.h>

#include "io/dataset_layout.h"
#include "io/dataset_rows.h"
#include "io/file.h"
#include "io/matrix_rows.h"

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
                       counts->line, counts->classes, KS_MOST_CLASSES);
    for (size_t i = 0; i < classes->count; i++) {
        const Class *class = &classes->at[i];
        if (!(class->number >= 0 && class->number < (double)counts->classes))
            return refusal(error,
                           "line %zu states %" G_GUINT64_FORMAT " classes, numbered from 0, but "
                           "line %zu has the class '%s'",
                           counts->line, counts->classes, class->line,
                           cell_excerpt(class->name).text);
    }
    return true;
}

static bool check_rows(const StatedCounts *counts, const Points *points, GError **error) {
    const size_t line = counts->line, labelled = count_labelled(points);
    if (!counts->list_separator)
        return check_count(line, "labelled points", counts->labelled, labelled, error) &&
               check_count(line, "unlabelled points", counts->unlabelled, points->unlabelled,
                           error);
    // To have something to classify, people erase classes from such a file, or add rows to it.
    const size_t nearest = CLAMP(counts->labelled, labelled, points->dataset->rows);
    return check_count(line, "points", counts->labelled, nearest, error);
}

static bool check_counts(const StatedCounts *counts, const Points *points, GError **error) {
    return check_count(counts->line, "dimensions", counts->dimensions, points->dataset->dimensions,
                       error) &&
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
        (void)refusal(error, "no row has a class; give some a number or a name in the last column");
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
static Dataset *finish_counted(Points *points, const DatasetStart *start, GError **error) {
    const StatedCounts *counts = &start->counts;
    g_autoptr(Row) list =
        counts->list_separator ? peek_row(start->first, counts->list_separator) : NULL;
    GStrv names = points->dataset->classes = g_new0(char *, counts->classes + 1);
    for (size_t i = 0; i < counts->classes; i++) {
        names[i] = list ? name_read(row_cell(list, FIRST_LISTED_CLASS + i), error)
                        : g_strdup_printf("%zu", i);
        if (!names[i]) {
            error_at_cell(counts->line, FIRST_LISTED_CLASS + i, error);
            return NULL;
        }
    }
    size_t final_indices[KS_MOST_CLASSES] = {0};
    for (size_t i = 0; i < points->classes->count; i++)
        final_indices[i] = (size_t)points->classes->at[i].number;
    return finish(points, final_indices, error);
}

static Dataset *read_without_counts(const DatasetStart *start, GError **error) {
    g_autoptr(Points) points = points_read(start, false, error);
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

static Points *read_below(Cursor line, GError **error) {
    DatasetStart start;
    cursor_take_line(&line);
    return dataset_start_find(line, &start, error) ? points_read(&start, true, error) : NULL;
}

// Four whole numbers are counts if they fit the rows below. If not, they may be the first point.
static Dataset *read_with_counts(const DatasetStart *start, GError **error) {
    const StatedCounts *counts = &start->counts;
    g_autoptr(GError) counts_error = NULL;
    g_autoptr(Points) points = read_below(start->first, &counts_error);
    if (points && check_counts(counts, points, &counts_error))
        return finish_counted(points, start, error);
    if (!(points ? is_meant_as_counts(counts, points) : counts->is_named)) {
        Dataset *dataset = read_without_counts(start, NULL);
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

Dataset *dataset_read(GBytes *text, GError **error) {
    Cursor cursor;
    DatasetStart start;
    if (!cursor_start(&cursor, text, error) || !dataset_start_find(cursor, &start, error))
        return NULL;
    const bool may_be_counts =
        start.counts.is_named || (start.counts.line > 0 && !is_under_header(&start));
    return may_be_counts ? read_with_counts(&start, error) : read_without_counts(&start, error);
}

static void write_name(FILE *stream, const char *name) {
    g_autofree char *cell = g_strconcat(name_needs_escape(name) ? "'" : "", name, NULL);
    // Without quotes, "#x" would begin a comment, and "1,5 stars" could have a decimal comma.
    if (*cell == '#' || strpbrk(cell, ",;|\t\"\r\n") ||
        (g_ascii_isdigit(*cell) && strchr(cell, ' ')))
        csv_fwrite(stream, cell, strlen(cell));
    else
        fputs(cell, stream);
}

static const char *class_name(const Dataset *dataset, const Dataset *original, size_t row,
                              double class) {
    const bool is_unchanged = original && original->spellings && row < original->rows &&
                              original->values[(row + 1) * (original->dimensions + 1) - 1] == class;
    return is_unchanged ? original->spellings[original->row_spellings[row]]
                        : dataset->classes[(size_t) class];
}

bool dataset_write(const char *path, const Dataset *dataset, const Dataset *original,
                   KsRowFunction *fill, const void *source, GError **error) {
    g_autoptr(AtomicFile) file = atomic_file_open(path, error);
    if (!file)
        return false;
    const size_t dimensions = dataset->dimensions;
    for (size_t column = 0; dataset->columns && column <= dimensions; column++) {
        write_name(file->stream, dataset->columns[column]);
        fputc(column < dimensions ? ',' : '\n', file->stream);
    }
    g_autofree double *values = g_new0(double, dimensions + 1);
    for (size_t row = 0; row < dataset->rows && !ferror(file->stream); row++) {
        fill(source, row, values);
        for (size_t column = 0; column < dimensions; column++)
            fprintf(file->stream, "%s,", format_exact(values[column]).text);
        if (values[dimensions] >= 0)
            write_name(file->stream, class_name(dataset, original, row, values[dimensions]));
        fputc('\n', file->stream);
    }
    return atomic_file_commit(file, error);
}
