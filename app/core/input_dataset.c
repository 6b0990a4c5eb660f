#include "core/input_dataset.h"

#include <math.h>
#include <string.h>

#include "io/dataset_csv.h"
#include "io/file.h"

static InputFile *parse(const char *path, GBytes *contents, const char *heading, GError **error) {
    g_autoptr(Dataset) dataset = dataset_read(contents, heading, error);
    if (!dataset)
        return NULL;
    InputFile *input = input_file_named_after(path, dataset->rows, dataset->dimensions + 1);
    input->values = g_bytes_new_take(g_steal_pointer(&dataset->values),
                                     input->rows * input->columns * sizeof(double));
    input->class_column = short_string(heading);
    input->column_names = g_steal_pointer(&dataset->columns);
    input->class_names = g_steal_pointer(&dataset->classes);
    input->spellings = g_steal_pointer(&dataset->spellings);
    input->roles = g_steal_pointer(&dataset->roles);
    input->carried = g_steal_pointer(&dataset->carried);
    if (input->spellings)
        input->row_spellings = g_bytes_new_take(g_steal_pointer(&dataset->row_spellings),
                                                input->rows * sizeof(uint16_t));
    return input;
}

InputFile *input_dataset_read(const char *path, GBytes *contents, GError **error) {
    g_autoptr(GBytes) bytes =
        contents ? g_bytes_ref(contents) : file_read(path, MAX_INPUT_FILE_SIZE, error);
    if (!bytes)
        return NULL;
    g_autoptr(GError) why = NULL;
    InputFile *input = parse(path, bytes, "", &why);
    if (!input) {
        input = input_file_named_after(path, 0, 0);
        input->warning = g_strdup(why->message);
    }
    if (!contents && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        input->piped = g_steal_pointer(&bytes);
    return input;
}

InputFile *input_dataset_with_classes(InputFile *input, const char *heading, GError **error) {
    const bool is_same = g_str_equal(input->class_column.text, heading);
    if (is_same && input->values)
        return input_file_ref(input);
    if (!input->path) {
        (void)refusal(error,
                      "the checkpoint holds '%s' only with the classes that it had; open that file",
                      input->name);
        return NULL;
    }
    if (is_same) {
        (void)refusal(error, "cannot read '%s': %s", input->path, input->warning);
        return NULL;
    }
    g_autoptr(GBytes) bytes = input->piped ? g_bytes_ref(input->piped)
                                           : file_read(input->path, MAX_INPUT_FILE_SIZE, error);
    InputFile *other = bytes ? parse(input->path, bytes, heading, error) : NULL;
    if (!other) {
        g_prefix_error(error, "cannot read '%s': ", input->path);
        return NULL;
    }
    other->path = g_strdup(input->path);
    other->piped = input->piped ? g_bytes_ref(input->piped) : NULL;
    return other;
}

static size_t count_bytes(const char *bytes, size_t size, char wanted) {
    size_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += bytes[i] == wanted;
    return count;
}

static bool has_sound_roles(const InputFile *input) {
    const size_t width = strlen(input->roles);
    const size_t carried = count_bytes(input->roles, width, ROLE_CARRIED);
    size_t size = 0;
    const char *cells = input->carried ? g_bytes_get_data(input->carried, &size) : NULL;
    return input->column_names && width == input->columns + carried &&
           count_bytes(input->roles, width, ROLE_COORDINATE) == input->columns - 1 &&
           count_bytes(input->roles, width, ROLE_CLASS) == 1 &&
           count_bytes(cells, size, '\0') == carried * (input->rows + 1);
}

bool input_dataset_check(const InputFile *input, GError **error) {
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
    return !input->roles || has_sound_roles(input) ||
           refusal(error, "the columns of its input do not match its scene");
}
