#include "core/input_kind.h"

#include "base/system.h"
#include "core/input_dataset.h"
#include "core/input_image.h"

enum { MAX_MATRIX_VALUES = 1 << 28 };

static InputFile *read_grey_image(const char *path, GBytes *contents, GError **error) {
    return input_image_read(path, contents, 1, false, error);
}

static InputFile *read_colour_image(const char *path, GBytes *contents, GError **error) {
    return input_image_read(path, contents, 1, true, error);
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
                                  .has_classes = true,
                                  .type = KS_F64,
                                  .max_values = KS_MOST_COORDINATES + KS_MOST_EXAMPLES,
                                  .read = input_dataset_read,
                                  .check = input_dataset_check};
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
