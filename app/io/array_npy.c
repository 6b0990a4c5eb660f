#include "io/array_npy.h"

#include <string.h>

static bool refuse_kind(char kind, GError **error) {
    static const struct {
        const char *kinds, *why;
    } others[] = {
        {"O", "Python objects; convert it with astype(float)"},
        {"[V", "structured records; save one field, or stack the fields"},
        {"c", "complex numbers; save the real or the imaginary part, or stack the two"},
        {"SUa", "strings; convert it with astype(float)"},
        {"Mm", "dates or durations; convert it with astype('int64')"},
        {"f", "floats that are not of 16, 32 or 64 bits; convert it with astype(float)"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (strchr(others[i].kinds, kind))
            return refusal(error, "the array holds %s", others[i].why);
    return npy_refuse_header(error);
}

size_t npy_data_size(const NpyHeader *header) {
    return shape_count(header->storage.shape) * header->storage.size;
}

bool npy_check_numbers(const NpyHeader *header, GError **error) {
    const Storage *storage = &header->storage;
    const char kind = (char)storage->kind;
    const bool is_multibyte = storage->size == 2 || storage->size == 4 || storage->size == 8;
    if (!(storage->size == 1 && strchr("biu", kind)) && !(is_multibyte && strchr("iuf", kind)))
        return refuse_kind(kind, error);
    g_autofree char *shape = shape_text(storage->shape);
    const double size = shape_bytes(KS_U8, storage->shape) * (double)storage->size;
    if (size == 0)
        return refusal(error, "the array of shape %s has no elements; save one that has some",
                       shape);
    if (size > (double)MAX_ARRAY_BYTES)
        return refusal(error, "the array of shape %s is over the limit of %s; save a smaller one",
                       shape, format_bytes((double)MAX_ARRAY_BYTES).text);
    return true;
}

Array *npy_read(GBytes *file, const NpyHeader *header, KsType type, GError **error) {
    const size_t size = g_bytes_get_size(file), wanted = header->offset + npy_data_size(header);
    if (size != wanted) {
        (void)refusal(error, "it has %zu bytes, but its header calls for %zu; %s", size, wanted,
                      size < wanted ? "it is cut short, so save or copy it again"
                                    : "save it again, with just one array in the file");
        return NULL;
    }
    g_autoptr(GBytes) data = g_bytes_new_from_bytes(file, header->offset, npy_data_size(header));
    return array_convert(data, &header->storage, type, error);
}
