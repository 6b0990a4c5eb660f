#include "io/numpy.h"

#include <string.h>
#include <zip.h>

#include "base/system.h"
#include "io/file.h"
#include "io/protected.h"

// A file opens with this, two bytes of length, and that many bytes of a Python dictionary.
static const char magic[] = "\x93NUMPY\x01\x00";
enum { MAGIC_SIZE = sizeof magic - 1, PREFIX_SIZE = MAGIC_SIZE + 2, ALIGNMENT = 64 };
enum { LONGEST_TEXT = 64 << 20 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_file_t, zip_fclose)

static char *dictionary_for(const char *numpy_type, KsShape shape) {
    g_autofree char *sizes = shape_text(shape);
    return g_strdup_printf("{'descr': '%s', 'fortran_order': False, 'shape': %s, }", numpy_type,
                           sizes);
}

static GBytes *header_for(const char *numpy_type, KsShape shape) {
    g_autofree char *dictionary = dictionary_for(numpy_type, shape);
    const size_t size = (PREFIX_SIZE + strlen(dictionary) + ALIGNMENT) / ALIGNMENT * ALIGNMENT;
    const size_t length = size - PREFIX_SIZE;
    GString *header = g_string_new_len(magic, MAGIC_SIZE);
    g_string_append_c(header, (char)(length & 0xff));
    g_string_append_c(header, (char)(length >> 8));
    g_string_append_printf(header, "%-*s\n", (int)length - 1, dictionary);
    return g_string_free_to_bytes(header);
}

bool npy_write(const char *path, KsType type, KsShape shape, KsRowFunction *fill,
               const void *source, GError **error) {
    g_autoptr(NewFile) file = new_file_open(path, error);
    if (!file)
        return false;
    g_autoptr(GBytes) header = header_for(type_numpy_name(type), shape_as_stored(type, shape));
    fwrite(g_bytes_get_data(header, NULL), 1, g_bytes_get_size(header), file->stream);

    const size_t row_size = (size_t)shape_bytes(type, KS_SHAPE(shape.size[shape.rank - 1]));
    const size_t size = (size_t)shape_bytes(type, shape);
    g_autofree void *row = g_malloc0(row_size);
    for (size_t index = 0; index * row_size < size && !ferror(file->stream); index++) {
        fill(source, index, row);
        fwrite(row, 1, row_size, file->stream);
    }
    return new_file_commit(file, error);
}

static bool add_entry(zip_t *zip, const NpzEntry *entry, GBytes *header) {
    const zip_buffer_fragment_t parts[] = {
        {(void *)g_bytes_get_data(header, NULL), g_bytes_get_size(header)},
        {(void *)g_bytes_get_data(entry->data, NULL), g_bytes_get_size(entry->data)},
    };
    zip_source_t *source = zip_source_buffer_fragment(zip, parts, G_N_ELEMENTS(parts), 0);
    g_autofree char *name = g_strconcat(entry->name, ".npy", NULL);
    const zip_int64_t index = source ? zip_file_add(zip, name, source, 0) : -1;
    if (index < 0)
        zip_source_free(source);
    return index >= 0 && zip_set_file_compression(zip, (zip_uint64_t)index, ZIP_CM_STORE, 0) == 0;
}

static zip_t *open_zip(const char *path, int flags, GError **error) {
    int code = 0;
    zip_t *zip = zip_open(path, flags, &code);
    if (!zip) {
        zip_error_t why;
        zip_error_init_with_code(&why, code);
        (void)refusal(error, "%s", zip_error_strerror(&why));
        zip_error_fini(&why);
    }
    return zip;
}

// libzip writes under a temporary name and renames, so the file is whole or as it was.
bool npz_write(const char *path, const NpzEntry *entries, size_t count, GError **error) {
    zip_t *zip = open_zip(path, ZIP_CREATE | ZIP_TRUNCATE, error);
    g_autoptr(GPtrArray) headers = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    bool ok = zip != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        g_ptr_array_add(headers, header_for(entries[i].numpy_type, entries[i].shape));
        ok = add_entry(zip, &entries[i], headers->pdata[i]);
    }
    if (ok && zip_close(zip) == 0)
        return true;
    if (zip) {
        (void)failure(error, "%s", zip_strerror(zip));
        zip_discard(zip);
    }
    return false;
}

Npz *npz_open(const char *path, GError **error) {
    protect_input(path);
    return open_zip(path, ZIP_RDONLY, error);
}

void npz_close(Npz *npz) {
    zip_discard(npz);
}

bool npz_has(Npz *npz, const char *name) {
    g_autofree char *entry = g_strconcat(name, ".npy", NULL);
    return zip_name_locate(npz, entry, 0) >= 0;
}

// Leaves the file at the start of the data, whose size goes to `size`.
static zip_file_t *open_array(Npz *npz, const char *name, char **dictionary, size_t *size,
                              GError **error) {
    g_autofree char *entry = g_strconcat(name, ".npy", NULL);
    zip_stat_t status;
    g_autoptr(zip_file_t) file =
        zip_stat(npz, entry, 0, &status) == 0 ? zip_fopen(npz, entry, 0) : NULL;
    uint8_t prefix[PREFIX_SIZE];
    if (file && zip_fread(file, prefix, PREFIX_SIZE) == PREFIX_SIZE &&
        memcmp(prefix, magic, MAGIC_SIZE) == 0) {
        const size_t length = prefix[MAGIC_SIZE] | (size_t)prefix[MAGIC_SIZE + 1] << 8;
        *dictionary = g_malloc0(length + 1);
        *size = status.size - PREFIX_SIZE - length;
        if (zip_fread(file, *dictionary, length) == (zip_int64_t)length)
            return g_steal_pointer(&file);
    }
    (void)refusal(error, file ? "its array '%s' is damaged" : "it has no array '%s'", name);
    return NULL;
}

// Adds a zero after the data.
static char *read_rest(zip_file_t *file, const char *name, size_t size, GError **error) {
    g_autofree char *data = (double)size < memory_available() ? g_try_malloc(size + 1) : NULL;
    if (!data)
        (void)refusal(error, "its array '%s' does not fit in memory", name);
    // The read past the end is what makes libzip compare the checksum.
    else if (zip_fread(file, data, size) != (zip_int64_t)size ||
             zip_fread(file, data + size, 1) != 0)
        (void)refusal(error, "its array '%s' is damaged", name);
    else {
        data[size] = '\0';
        return g_steal_pointer(&data);
    }
    return NULL;
}

GBytes *npz_read(Npz *npz, const char *name, KsType type, KsShape shape, GError **error) {
    g_autofree char *dictionary = NULL;
    size_t size = 0;
    g_autoptr(zip_file_t) file = open_array(npz, name, &dictionary, &size, error);
    if (!file)
        return NULL;
    g_autofree char *wanted = dictionary_for(type_numpy_name(type), shape_as_stored(type, shape));
    if (strcmp(g_strchomp(dictionary), wanted) != 0 || (double)size != shape_bytes(type, shape)) {
        (void)refusal(error, "its array '%s' does not fit its parameters, which call for %s", name,
                      wanted);
        return NULL;
    }
    char *data = read_rest(file, name, size, error);
    return data ? g_bytes_new_take(data, size) : NULL;
}

char *npz_read_text(Npz *npz, const char *name, GError **error) {
    g_autofree char *dictionary = NULL;
    size_t size = 0;
    g_autoptr(zip_file_t) file = open_array(npz, name, &dictionary, &size, error);
    if (file && strstr(dictionary, "'|S") && size <= LONGEST_TEXT)
        return read_rest(file, name, size, error);
    if (file)
        (void)refusal(error, "its array '%s' is not a short byte string", name);
    return NULL;
}
