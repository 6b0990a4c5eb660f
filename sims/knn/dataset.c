// Describes the chosen data set: where its points come from, how many there are, and which of them
// are labelled.
#include "knn/knn.h"

bool knn_is_generated(const void *params) {
    return ((const Knn *)params)->data < DATA_IRIS;
}

bool knn_uses_doubles(const Knn *knn) {
    return knn->data == DATA_FILE && knn->precision == FP64;
}

KsExamples knn_examples(const KsRun *run) {
    const int data = ((const Knn *)ks_params(run))->data;
    return data == DATA_FILE   ? ks_input_examples(run)
           : data == DATA_IRIS ? ks_sample_examples(run)
                               : (KsExamples){0};
}

const double *knn_row(KsExamples examples, size_t row) {
    return examples.values + row * (examples.dimensions + 1);
}

// In the iris data, `labelled` flowers keep their class, and they are evenly spread through the
// file.
bool knn_is_labelled(const Knn *knn, KsExamples examples, size_t row) {
    if (examples.rows == 0)
        return row < (size_t)knn->labelled;
    return knn->data == DATA_IRIS
               ? row * (size_t)knn->labelled % examples.rows < (size_t)knn->labelled
               : knn_row(examples, row)[examples.dimensions] >= 0;
}

DatasetSize knn_dataset_size(const KsRun *run) {
    const Knn *knn = ks_params(run);
    if (knn_is_generated(knn))
        return (DatasetSize){(uint32_t)(knn->labelled + knn->unlabelled), (uint32_t)knn->unlabelled,
                             (uint32_t)knn->dimensions,
                             knn->data == DATA_MOONS ? 2 : (uint32_t)knn->classes};
    const KsExamples examples = knn_examples(run);
    DatasetSize dataset = {(uint32_t)examples.rows, 0, (uint32_t)examples.dimensions,
                           (uint32_t)examples.classes};
    for (size_t row = 0; row < examples.rows; row++)
        dataset.queries += !knn_is_labelled(knn, examples, row);
    return dataset;
}

// The classes may alternate from point to point, so a stride that shared a factor with their number
// would miss some.
uint32_t knn_sampling_stride(DatasetSize dataset, uint32_t min_stride) {
    for (uint32_t stride = min_stride > 1 ? min_stride : 1;; stride++) {
        uint32_t factor = 2;
        while (factor <= dataset.classes && (stride % factor != 0 || dataset.classes % factor != 0))
            factor++;
        if (factor > dataset.classes)
            return stride;
    }
}
