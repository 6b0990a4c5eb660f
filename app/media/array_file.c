#include "media/array_file.h"

#include <string.h>
#include <sys/stat.h>

#include "io/array_npy.h"
#include "io/file.h"
#include "io/matrix_csv.h"
#include "media/raster_convert.h"
#include "media/raster_file.h"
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

static bool check_undamaged(bool is_damaged, GError **error) {
    return !is_damaged || refusal(error, "the picture is damaged or cut short; try another copy");
}

static Still *read_still(const Input *input, StillReadMode mode, GError **error) {
    g_autoptr(Still) still = still_read_page(input->path, input->whole, 1, mode, MAX_PIXELS, error);
    return still && check_undamaged(still->is_damaged, error) ? g_steal_pointer(&still) : NULL;
}

static Array *read_raster(const char *path, MediaSource *source, KsType type, size_t channels,
                          GError **error) {
    g_autoptr(Raster) raster = raster_read(source, 1, MAX_PIXELS, error);
    if (!raster || !check_undamaged(raster->is_damaged, error))
        return NULL;
    if (raster->pages > 1)
        log_error("'%s' has %u pages, and only page 1 is read", path, raster->pages);
    if (raster->warning)
        log_error("'%s': %s", path, raster->warning);
    return raster_to_array(raster, type, channels, error);
}

// Refuses a picture of more than 8 bits. FFmpeg scales its colours, which would then not be the
// values that the file stores.
static bool check_8_bit(const Input *input, GError **error) {
    g_autoptr(Still) grey = read_still(input, STILL_AS_GREY, error);
    return grey && (grey->layout == STILL_GREY8 ||
                    refusal(error, "its colours have more than 8 bits, and cannot be read as "
                                   "counts; save it with 8 bits, or as .npy"));
}

static Array *read_picture(const Input *input, KsType type, size_t channels, GError **error) {
    g_autoptr(MediaSource) source = input->whole ? media_source_from_bytes(input->whole)
                                                 : media_source_open(input->path, error);
    if (!source)
        return NULL;
    if (raster_format_of(source) != RASTER_NONE)
        return read_raster(input->path, source, type, channels, error);
    const bool in_colour = channels > 1, as_counts = !type_is_float(type);
    if (in_colour && as_counts && !check_8_bit(input, error))
        return NULL;
    const StillReadMode grey = as_counts ? STILL_AS_COUNTS : STILL_AS_GREY;
    g_autoptr(Still) still = read_still(input, in_colour ? STILL_AS_DEEP_RGBA : grey, error);
    if (!still)
        return NULL;
    const bool is_deep = still_is_deep(still->layout);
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

bool array_file_is_table(const char *path) {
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
    else if (!array_file_is_table(path))
        return read_picture(&input, type, channels, error);
    else if (read_whole(&input, error))
        return matrix_read(input.whole, type, error);
    return NULL;
}
