#include "media/array_file.h"

#include <string.h>
#include <sys/stat.h>

#include "io/array_npy.h"
#include "io/file.h"
#include "io/matrix_csv.h"
#include "media/still.h"

enum { MAX_PIXELS = 250 * 1000 * 1000 };

typedef struct {
    const char *path;
    GBytes *start; // Enough of the file to tell its format.
    GBytes *whole; // The whole file, or NULL until it is needed.
} Input;

static void input_clear(Input *input) {
    g_bytes_unref(input->start);
    g_bytes_unref(input->whole);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Input, input_clear)

static bool read_whole(Input *input, GError **error) {
    if (!input->whole)
        input->whole = file_read(input->path, MAX_ARRAY_BYTES + MAX_NPY_HEADER_SIZE, error);
    return input->whole != NULL;
}

// Reads the start of the file, or all of a pipe, which can be read only once. Devices and
// directories are left to the readers to refuse.
static bool read_start(Input *input, GError **error) {
    struct stat status;
    const mode_t mode = stat(input->path, &status) == 0 ? status.st_mode : 0;
    if (S_ISFIFO(mode)) {
        input->start = read_whole(input, error) ? g_bytes_ref(input->whole) : NULL;
        return input->start != NULL;
    }
    void *bytes = g_malloc(MAX_NPY_HEADER_SIZE);
    FILE *stream = S_ISREG(mode) ? fopen(input->path, "rbe") : NULL;
    input->start =
        g_bytes_new_take(bytes, stream ? fread(bytes, 1, MAX_NPY_HEADER_SIZE, stream) : 0);
    if (stream)
        fclose(stream);
    return true;
}

static bool begins_with(const Input *input, const char *magic) {
    size_t size = 0;
    const void *bytes = g_bytes_get_data(input->start, &size);
    return size >= strlen(magic) && memcmp(bytes, magic, strlen(magic)) == 0;
}

static Array *read_npy(Input *input, KsType type, GError **error) {
    NpyHeader header;
    return npy_header_parse(input->start, &header, error) && npy_check_numbers(&header, error) &&
                   check_array_memory((double)npy_data_size(&header), error) &&
                   read_whole(input, error)
               ? npy_read(input->whole, &header, type, error)
               : NULL;
}

static Still *read_still(const Input *input, StillReadMode mode, GError **error) {
    g_autoptr(Still) still = input->whole ? still_read_bytes(input->whole, mode, MAX_PIXELS, error)
                                          : still_read(input->path, mode, MAX_PIXELS, error);
    if (still && still->is_damaged) {
        (void)refusal(error, "the picture is damaged or cut short; try another copy");
        return NULL;
    }
    return g_steal_pointer(&still);
}

// Refuses a picture of more than 8 bits. Colour is decoded to 8 bits, which would not be the values
// that such a file stores.
static bool check_8_bit(const Input *input, GError **error) {
    g_autoptr(Still) grey = read_still(input, STILL_AS_GREY, error);
    return grey && (grey->layout == STILL_GREY8 ||
                    refusal(error, "its colours have more than 8 bits, and cannot be read as "
                                   "counts; save it with 8 bits, or as .npy"));
}

static Array *read_picture(const Input *input, KsType type, size_t channels, GError **error) {
    const bool in_colour = channels > 1, as_counts = !type_is_float(type);
    if (in_colour && as_counts && !check_8_bit(input, error))
        return NULL;
    const StillReadMode grey = as_counts ? STILL_AS_COUNTS : STILL_AS_GREY;
    g_autoptr(Still) still = read_still(input, in_colour ? STILL_AS_RGBA : grey, error);
    if (!still)
        return NULL;
    const bool is_deep = still->layout == STILL_GREY16;
    const size_t size = is_deep ? 2 : 1, stride = still_pixel_bytes(still->layout) / size;
    const double white = is_deep ? UINT16_MAX : UINT8_MAX;
    const Storage storage = {
        .kind = NUMBER_UNSIGNED,
        .size = size,
        .shape = {in_colour ? 3 : 2, {still->height, still->width, in_colour ? channels : 0}},
        .strides = {still->width * stride, stride, 1},
        .full_scale = as_counts ? 0 : white,
    };
    g_autoptr(GBytes) pixels = g_bytes_new_take(g_steal_pointer(&still->pixels),
                                                still->height * storage.strides[0] * size);
    return array_convert(pixels, &storage, type, error);
}

static bool is_table(const char *path) {
    return has_extension(path, ".csv") || has_extension(path, ".tsv") ||
           has_extension(path, ".txt") || has_extension(path, ".dat");
}

Array *array_read(const char *path, KsType type, size_t channels, GError **error) {
    g_auto(Input) input = {.path = path};
    if (!read_start(&input, error))
        return NULL;
    if (begins_with(&input, NPY_MAGIC))
        return read_npy(&input, type, error);
    if (begins_with(&input, "PK\3\4") || begins_with(&input, "PK\5\6"))
        (void)refusal(error, "it is an archive, such as .npz or a workbook; save one array with "
                             "numpy.save, or one sheet as CSV");
    else if (has_extension(path, ".npy") && g_bytes_get_size(input.start) > 0)
        (void)refusal(error, "it does not begin as a NumPy file does; write it with numpy.save");
    else if (!is_table(path))
        return read_picture(&input, type, channels, error);
    else if (read_whole(&input, error))
        return matrix_read(input.whole, type, error);
    return NULL;
}
