// Loads the points onto the device, and writes them back out as a table.
#include <stdio.h>
#include <string.h>

#include "knn/knn.h"

static bool first_column_counts_rows(KsExamples examples) {
    enum { MIN_ROWS_FOR_ID = 8 };
    for (size_t row = 1; row < examples.rows; row++)
        if (knn_row(examples, row)[0] != knn_row(examples, row - 1)[0] + 1)
            return false;
    return examples.rows >= MIN_ROWS_FOR_ID && examples.dimensions > 1;
}

static void name_columns(KsRun *run, KsExamples examples) {
    enum { MAX_LISTED = 6 };
    char list[400] = "";
    for (size_t i = 0, length = 0; i < examples.dimensions; i++, length = strlen(list))
        if (i + 1 < MAX_LISTED || i + 1 == examples.dimensions)
            snprintf(list + length, sizeof list - length, "%s%.40s",
                     i == 0            ? ""
                     : i >= MAX_LISTED ? " and so on to "
                                       : ", ",
                     examples.columns[i]);
    ks_warn(run, "the class is '%.40s', and the coordinate%s %s",
            examples.columns[examples.dimensions], examples.dimensions == 1 ? " is" : "s are",
            list);
}

// Warns of input that can be classified, but is probably not what the user meant.
static void check_input(KsRun *run, KsExamples examples, DatasetSize dataset) {
    if (dataset.classes == 1)
        ks_warn(run, "the file has only one class, so every point gets it");
    else if (first_column_counts_rows(examples))
        ks_warn(run, "the first column counts the rows, and is taken as a coordinate; if it is an "
                     "ID, head it 'id'");
    else if (dataset.queries == 0)
        ks_warn(run, "every row has a class already; leave some empty, or click to add points");
}

void knn_load(KsRun *run) {
    const Knn *knn = ks_params(run);
    const KsExamples examples = knn_examples(run);
    const DatasetSize dataset = knn_dataset_size(run);
    const KsRandom key = ks_random_key(run);
    Axes *frame = ks_host(run, &knn_frame);
    float *points = ks_write(run, &knn_points);
    int32_t *true_classes = ks_write(run, &knn_truths);
    uint32_t *orders = ks_write(run, &knn_turns);
    uint32_t *queries = ks_write(run, &knn_queries);

    *frame = (Axes){.unit = 1};
    if (examples.rows > 0)
        knn_convert_to_floats(examples, frame, points);
    if (knn_uses_doubles(knn))
        knn_convert_to_doubles(examples, frame, ks_write(run, &knn_exact),
                               dataset.points + MAX_ADDED_POINTS);
    for (size_t row = 0; row < examples.rows; row++)
        true_classes[row] = (int32_t)knn_row(examples, row)[examples.dimensions];
    for (uint32_t i = 0; examples.rows == 0 && i < dataset.points; i++)
        true_classes[i] =
            knn_generate(knn, &key, i, points + (size_t)i * round_up(dataset.dimensions, 4));
    for (uint32_t i = 0, count = 0; i < dataset.points + MAX_ADDED_POINTS; i++) {
        if (i < dataset.points && knn_is_labelled(knn, examples, i))
            continue;
        queries[count] = i;
        orders[i] = ++count;
        true_classes[i] = i < dataset.points ? true_classes[i] : UNKNOWN;
    }
    if (knn->data == DATA_FILE && examples.columns)
        name_columns(run, examples);
    if (knn->data == DATA_FILE)
        check_input(run, examples, dataset);
    knn_project(run, dataset, points);
}

typedef struct {
    KsExamples examples;
    size_t dimensions;
    const Axes *frame;
    const float *points;
    const int32_t *classes;
} Table;

static void fill_row(const void *source, size_t index, void *row) {
    const Table *table = source;
    const float *point = table->points + index * round_up((uint32_t)table->dimensions, 4);
    double *values = row;
    for (size_t axis = 0; axis < table->dimensions; axis++)
        values[axis] = index < table->examples.rows
                           ? knn_row(table->examples, index)[axis]
                           : table->frame->origin[axis] + point[axis] / table->frame->unit;
    values[table->dimensions] = table->classes[index];
}

void knn_write_table(KsRun *run) {
    const Progress *progress = ks_host(run, &knn_progress);
    const Table table = {knn_examples(run), progress->dataset.dimensions, ks_host(run, &knn_frame),
                         ks_read(run, &knn_points), ks_read(run, &knn_classes)};
    char numbers[KS_MOST_CLASSES][sizeof "-2147483648"];
    const char *names[KS_MOST_CLASSES + 1] = {0};
    for (int i = 0; i < KS_MOST_CLASSES; i++) {
        snprintf(numbers[i], sizeof numbers[i], "%d", i);
        names[i] = numbers[i];
    }
    KsExamples whole = table.examples;
    whole.rows = progress->dataset.points + progress->added;
    whole.dimensions = table.dimensions;
    whole.class_names = whole.class_names ? whole.class_names : names;
    if (ks_observables(run)[WAITING] > 0)
        ks_warn(run, "%.0f points were still waiting, so their class is left empty",
                ks_observables(run)[WAITING]);
    ks_save_examples(run, whole, fill_row, &table);
}
