#include "io/array_npy.h"

#include <string.h>

static bool refuse_header(GError **error) {
    return refusal(error, "its NumPy header is damaged or cut short; save or copy it again");
}

// The magic is followed by two bytes of version, the dictionary's length, and the dictionary.
static bool read_dictionary(GBytes *start, char **dictionary, size_t *end, GError **error) {
    enum { VERSION_AT = sizeof NPY_MAGIC - 1, LENGTH_AT = VERSION_AT + 2 };
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(start, &size);
    if (size < LENGTH_AT + sizeof(uint32_t))
        return refuse_header(error);
    const int version = bytes[VERSION_AT];
    if (version < 1 || version > 3)
        return refusal(error, "it has version %d of NumPy's format; save it as version 1, 2 or 3",
                       version);
    const size_t text_at = LENGTH_AT + (version == 1 ? sizeof(uint16_t) : sizeof(uint32_t));
    size_t length = 0;
    for (size_t at = text_at; at-- > LENGTH_AT;)
        length = length << 8 | bytes[at];
    *end = text_at + length;
    if (*end > MIN(size, LONGEST_NPY_HEADER))
        return refuse_header(error);
    *dictionary = g_strndup((const char *)bytes + text_at, length);
    return true;
}

// What the first group of `pattern` matches in the key's value, or NULL.
static char *find_entry(const char *dictionary, const char *key, const char *pattern) {
    g_autofree char *entry = g_strdup_printf("[{,]\\s*['\"]%s['\"]\\s*:\\s*%s", key, pattern);
    g_autoptr(GRegex) regex = g_regex_new(entry, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, dictionary, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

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
    return refuse_header(error);
}

// A type is written as '<f8', and a structure as a list.
static bool read_type(const char *dictionary, Storage *storage, GError **error) {
    g_autofree char *text = find_entry(dictionary, "descr", "['\"]?([<>|=]?[[:alpha:][]\\d*)");
    if (!text)
        return refuse_header(error);
    const char *kind = text + strspn(text, "<>|=");
    const size_t size = g_ascii_strtoull(kind + 1, NULL, 10);
    const bool is_word = size == 2 || size == 4 || size == 8;
    if (!(size == 1 && strchr("biu", *kind)) && !(is_word && strchr("iuf", *kind)))
        return refuse_kind(*kind, error);
    storage->kind = (NumberKind)*kind;
    storage->size = size;
    storage->swapped = is_word && *text == (G_BYTE_ORDER == G_LITTLE_ENDIAN ? '>' : '<');
    return true;
}

// Python 2 wrote (3L, 4L).
static bool read_shape(const char *dictionary, KsShape *shape, GError **error) {
    g_autofree char *text =
        find_entry(dictionary, "shape", "\\(((\\s*\\d+L?\\s*(,|(?=\\))))*)\\s*\\)");
    if (!text)
        return refuse_header(error);
    g_auto(GStrv) sizes = split_words(g_strdelimit(text, ",L", ' '));
    const size_t rank = g_strv_length(sizes);
    if (rank > KS_MAX_RANK)
        return refusal(error, "the array has %zu dimensions, over the limit of %d; reshape it",
                       rank, KS_MAX_RANK);
    *shape = (KsShape){MAX(rank, 1), {1}};
    for (size_t axis = 0; axis < rank; axis++)
        shape->size[axis] = g_ascii_strtoull(sizes[axis], NULL, 10);
    return true;
}

static bool read_order(const char *dictionary, Storage *storage, GError **error) {
    g_autofree char *fortran = find_entry(dictionary, "fortran_order", "(True|False)");
    if (!fortran)
        return refuse_header(error);
    for (size_t i = 0, stride = 1; i < storage->shape.rank; i++) {
        const size_t axis = *fortran == 'T' ? i : storage->shape.rank - 1 - i;
        storage->strides[axis] = stride;
        stride *= storage->shape.size[axis];
    }
    return true;
}

bool npy_read_header(GBytes *start, NpyHeader *header, GError **error) {
    *header = (NpyHeader){0};
    Storage *storage = &header->storage;
    g_autofree char *dictionary = NULL;
    if (!read_dictionary(start, &dictionary, &header->offset, error) ||
        !read_type(dictionary, storage, error) || !read_shape(dictionary, &storage->shape, error) ||
        !read_order(dictionary, storage, error))
        return false;
    g_autofree char *shape = shape_text(storage->shape);
    const double size = shape_bytes(KS_U8, storage->shape) * (double)storage->size;
    if (size == 0)
        return refusal(error, "the array of shape %s has no elements; save one that has some",
                       shape);
    if (size > (double)MOST_ARRAY_BYTES)
        return refusal(error, "the array of shape %s is over the limit of %s; save a smaller one",
                       shape, format_bytes((double)MOST_ARRAY_BYTES).text);
    header->size = (size_t)size;
    return true;
}

Array *npy_read(GBytes *file, const NpyHeader *header, KsType type, GError **error) {
    const size_t size = g_bytes_get_size(file), wanted = header->offset + header->size;
    if (size != wanted) {
        (void)refusal(error, "it has %zu bytes, but its header calls for %zu; %s", size, wanted,
                      size < wanted ? "it is cut short, so save or copy it again"
                                    : "save it again, with just one array in the file");
        return NULL;
    }
    g_autoptr(GBytes) data = g_bytes_new_from_bytes(file, header->offset, header->size);
    return array_convert(data, &header->storage, type, error);
}
