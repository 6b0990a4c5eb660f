#include "io/npy_header.h"

#include <string.h>

enum { VERSION_AT = sizeof NPY_MAGIC - 1, LENGTH_AT = VERSION_AT + 2, ALIGNMENT = 64 };

bool npy_refuse_header(GError **error) {
    return refusal(error, "its NumPy header is damaged or cut short; save or copy it again");
}

static size_t dictionary_offset(int version) {
    return LENGTH_AT + (version == 1 ? sizeof(uint16_t) : sizeof(uint32_t));
}

size_t npy_header_size(const uint8_t prefix[NPY_PREFIX_SIZE], GError **error) {
    const int version = prefix[VERSION_AT];
    if (memcmp(prefix, NPY_MAGIC, VERSION_AT) != 0)
        return npy_refuse_header(error);
    if (version < 1 || version > 3)
        return refusal(error, "it has version %d of NumPy's format; save it as version 1, 2 or 3",
                       version);
    size_t length = 0;
    for (size_t at = dictionary_offset(version); at-- > LENGTH_AT;)
        length = length << 8 | prefix[at];
    const size_t size = dictionary_offset(version) + length;
    return size >= NPY_PREFIX_SIZE && size <= MAX_NPY_HEADER_SIZE ? size : npy_refuse_header(error);
}

// Returns what the first group of `pattern` matches in the key's value, or NULL.
static char *find_entry(const char *dictionary, const char *key, const char *pattern) {
    g_autofree char *entry = g_strdup_printf("[{,]\\s*['\"]%s['\"]\\s*:\\s*%s", key, pattern);
    g_autoptr(GRegex) regex = g_regex_new(entry, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, dictionary, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

// A plain type is written as '<f8', and a record type as a list.
static bool read_type(const char *dictionary, Storage *storage, GError **error) {
    g_autofree char *text = find_entry(dictionary, "descr", "['\"]?([<>|=]?[[:alpha:][]\\d*)");
    if (!text)
        return npy_refuse_header(error);
    const char *kind = text + strspn(text, "<>|=");
    storage->kind = (NumberKind)*kind;
    storage->size = g_ascii_strtoull(kind + 1, NULL, 10);
    storage->swapped = storage->size > 1 && *text == (G_BYTE_ORDER == G_LITTLE_ENDIAN ? '>' : '<');
    return true;
}

// A size may end with L, since Python 2 wrote (3L, 4L).
static bool read_shape(const char *dictionary, KsShape *shape, GError **error) {
    g_autofree char *text =
        find_entry(dictionary, "shape", "\\(((\\s*\\d+L?\\s*(,|(?=\\))))*)\\s*\\)");
    if (!text)
        return npy_refuse_header(error);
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

static bool read_order(const char *dictionary, NpyHeader *header, GError **error) {
    g_autofree char *fortran = find_entry(dictionary, "fortran_order", "(True|False)");
    if (!fortran)
        return npy_refuse_header(error);
    Storage *storage = &header->storage;
    header->is_fortran_order = *fortran == 'T';
    for (size_t i = 0, stride = 1; i < storage->shape.rank; i++) {
        const size_t axis = header->is_fortran_order ? i : storage->shape.rank - 1 - i;
        storage->strides[axis] = stride;
        stride *= storage->shape.size[axis];
    }
    return true;
}

bool npy_header_parse(GBytes *start, NpyHeader *header, GError **error) {
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(start, &size);
    if (size < NPY_PREFIX_SIZE)
        return npy_refuse_header(error);
    *header = (NpyHeader){.offset = npy_header_size(bytes, error)};
    if (header->offset == 0)
        return false;
    if (header->offset > size)
        return npy_refuse_header(error);
    const size_t begins = dictionary_offset(bytes[VERSION_AT]);
    g_autofree char *dictionary = g_strndup((const char *)bytes + begins, header->offset - begins);
    return read_type(dictionary, &header->storage, error) &&
           read_shape(dictionary, &header->storage.shape, error) &&
           read_order(dictionary, header, error);
}

char *npy_dictionary(const char *numpy_type, KsShape shape) {
    g_autofree char *sizes = shape_text(shape);
    return g_strdup_printf("{'descr': '%s', 'fortran_order': False, 'shape': %s, }", numpy_type,
                           sizes);
}

GBytes *npy_header_format(const char *numpy_type, KsShape shape) {
    g_autofree char *dictionary = npy_dictionary(numpy_type, shape);
    const size_t begins = dictionary_offset(1);
    const size_t length =
        (begins + strlen(dictionary) + ALIGNMENT) / ALIGNMENT * ALIGNMENT - begins;
    GString *header = g_string_new_len(NPY_MAGIC "\x01\x00", LENGTH_AT);
    g_string_append_c(header, (char)(length & 0xff));
    g_string_append_c(header, (char)(length >> 8));
    g_string_append_printf(header, "%-*s\n", (int)length - 1, dictionary);
    return g_string_free_to_bytes(header);
}
