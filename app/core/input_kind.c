#include "core/input_kind.h"

#include <math.h>

#include "base/system.h"
#include "core/input_image.h"
#include "io/dataset.h"
#include "io/dataset_csv.h"
#include "io/file.h"

enum { MAX_MATRIX_VALUES = 1 << 27 };

static InputFile *read_grey_image(const char *path, GBytes *contents, GError **error) {
    return input_image_read(path, contents, 1, false, error);
}

static InputFile *read_colour_image(const char *path, GBytes *contents, GError **error) {
    return input_image_read(path, contents, 1, true, error);
}

static InputFile *read_dataset(const char *path, GBytes *contents, GError **error) {
    g_autoptr(GBytes) bytes =
        contents ? g_bytes_ref(contents) : file_read(path, MAX_INPUT_FILE_SIZE, error);
    g_autoptr(Dataset) dataset = bytes ? dataset_read(bytes, "", error) : NULL;
    if (!dataset)
        return NULL;
    InputFile *input = input_file_named_after(path, dataset->rows, dataset->dimensions + 1);
    input->values = g_bytes_new_take(g_steal_pointer(&dataset->values),
                                     input->rows * input->columns * sizeof(double));
    input->column_names = g_steal_pointer(&dataset->columns);
    input->class_names = g_steal_pointer(&dataset->classes);
    input->spellings = g_steal_pointer(&dataset->spellings);
    if (input->spellings)
        input->row_spellings = g_bytes_new_take(g_steal_pointer(&dataset->row_spellings),
                                                input->rows * sizeof(uint16_t));
    return input;
}

static bool check_dataset(const InputFile *input, GError **error) {
    const size_t classes = input->class_names ? g_strv_length(input->class_names) : 0;
    if (classes == 0 || classes > KS_MOST_CLASSES || input->rows == 0 ||
        input->rows > KS_MOST_EXAMPLES || input->columns < 2 ||
        input->columns > KS_MOST_DIMENSIONS + 1 ||
        (input->column_names && g_strv_length(input->column_names) != input->columns))
        return refusal(error, "its scene does not describe a table of points with classes");
    const double *values = g_bytes_get_data(input->values, NULL);
    for (size_t i = 0; i < input->rows * input->columns; i++) {
        const bool is_class = (i + 1) % input->columns == 0;
        if (!isfinite(values[i]) || (is_class && (values[i] < -1 || values[i] >= (double)classes)))
            return refusal(error, "row %zu of its input has %g for a %s", i / input->columns + 1,
                           values[i], is_class ? "class" : "coordinate");
    }
    const uint16_t *used = input->spellings ? g_bytes_get_data(input->row_spellings, NULL) : NULL;
    const size_t spellings = used ? g_strv_length(input->spellings) : 0;
    for (size_t row = 0; used && row < input->rows; row++)
        if (used[row] >= spellings)
            return refusal(
                error, "row %zu of its input has a spelling that its scene does not list", row + 1);
    return true;
}

static const InputKind no_input = {.type = KS_F64, .max_values = MAX_MATRIX_VALUES};
static const InputKind matrix = {
    .takes_file = true, .is_read_by_sim = true, .type = KS_F64, .max_values = MAX_MATRIX_VALUES};
static const InputKind grey_image = {
    .takes_file = true, .type = KS_U16, .max_values = KS_MOST_GREYS, .read = read_grey_image};
static const InputKind colour_image = {.takes_file = true,
                                       .has_colours = true,
                                       .type = KS_U32,
                                       .max_values = KS_MOST_COLOURS,
                                       .read = read_colour_image};
static const InputKind dataset = {.takes_file = true,
                                  .type = KS_F64,
                                  .max_values = KS_MOST_COORDINATES + KS_MOST_EXAMPLES,
                                  .read = read_dataset,
                                  .check = check_dataset};
static const InputKind video = {.takes_file = true, .is_streamed = true};

const InputKind *input_kind_of(const KsSim *sim) {
    if (sim->plays_video)
        return &video;
    if (sim->sample_still)
        return sim->still_in_colour ? &colour_image : &grey_image;
    return sim->sample_examples ? &dataset : sim->read ? &matrix : &no_input;
}

InputFile *input_sample_of(const KsSim *sim) {
    const InputKind *kind = input_kind_of(sim);
    const char *name = sim->sample_still ? sim->sample_still : sim->sample_examples;
    g_autofree char *path = name && kind->read ? g_strconcat("assets/", name, NULL) : NULL;
    g_autoptr(GBytes) contents = path ? embedded_bytes(path) : NULL;
    return contents ? kind->read(path, contents, NULL) : NULL;
}
