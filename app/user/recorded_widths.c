#include "user/recorded_widths.h"

#include <math.h>

#include "user/recorded_kernels.h"

// Returns the value of an argument that is a whole number, or 0.
static size_t size_in(const RecordedArgument *argument) {
    const KsType type = recorded_argument_type(argument);
    if (type == KS_STRUCT || type_is_float(type))
        return 0;
    const Values value = {type, KS_SHAPE(1), g_bytes_get_data(argument->bytes, NULL)};
    return (size_t)CLAMP(values_at(value, 0), 0, UINT32_MAX);
}

// Whether the launch has that many threads along an axis, but for the rounding up to whole groups.
static bool covers(const KsGrid *grid, int axis, size_t length) {
    return length <= grid->size[axis] && length + MAX(grid->group[axis], 1) > grid->size[axis];
}

static bool is_argument(const RecordedLaunch *launch, size_t size) {
    for (unsigned i = 0; i < launch->arguments->len; i++)
        if (size_in(recorded_argument(launch, i)) == size)
            return true;
    return false;
}

// Scores a shape by how well its two sides match the launch's grid and arguments.
static int score_of(const RecordedLaunch *launch, size_t width, size_t height) {
    const KsGrid *grid = &launch->grid;
    const bool is_flat = grid->size[1] == 1;
    const bool names_width = is_argument(launch, width);
    const bool names_height = is_argument(launch, height);
    if (is_flat)
        return names_width && names_height ? 1 + (width >= height) : 0;
    return 4 * covers(grid, 0, width) + 3 * covers(grid, 1, height) + 2 * names_width +
           2 * names_height + (width == height);
}

static size_t width_from_launches(const Recording *recording, unsigned buffer) {
    enum { MAX_LAUNCHES_TRIED = 8 };
    const size_t count = recorded_buffer(recording, buffer)->count;
    g_auto(GStrv) choices = width_choices(count);
    size_t best = 0;
    int best_score = 0;
    for (unsigned i = 0, tried = 0; i < recording->launches->len && tried < MAX_LAUNCHES_TRIED;
         i++) {
        const RecordedLaunch *launch = recorded_launch(recording, i);
        const RecordedOperand *operand = recorded_launch_operand(launch, buffer);
        tried += operand != NULL;
        for (char **choice = choices + 1; operand && *choice; choice++) {
            const size_t width = g_ascii_strtoull(*choice, NULL, 10);
            const int score = operand->variable && width * width != count
                                  ? 0
                                  : score_of(launch, width, count / width);
            best = score > best_score ? width : best;
            best_score = MAX(score, best_score);
        }
    }
    return best;
}

// Buffers of one size tend to have one shape, even if some launches take them as lists.
size_t recorded_width(const Recording *recording, unsigned buffer) {
    size_t width = width_from_launches(recording, buffer);
    for (unsigned i = 0; width == 0 && i < recording->buffers->len; i++)
        if (recorded_buffer(recording, i)->count == recorded_buffer(recording, buffer)->count)
            width = width_from_launches(recording, i);
    return width;
}

GStrv width_choices(size_t count) {
    g_autoptr(GStrvBuilder) choices = g_strv_builder_new();
    g_strv_builder_add(choices, "none");
    const size_t root = (size_t)sqrt((double)count);
    for (size_t width = 2; width <= root; width++)
        if (count % width == 0)
            g_strv_builder_add(choices, format_count(width).text);
    for (size_t height = root; height >= 2; height--)
        if (count % height == 0 && height * height != count)
            g_strv_builder_add(choices, format_count(count / height).text);
    return g_strv_builder_end(choices);
}
