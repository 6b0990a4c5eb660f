#include "io/numpy.h"

#include <string.h>
#include <zip.h>

#include "base/system.h"
#include "io/file.h"
#include "io/npy_header.h"
#include "io/protected_files.h"

enum { MAX_TEXT_LENGTH = 64 << 20 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_file_t, zip_fclose)

bool npy_write(const char *path, KsType type, KsShape shape, KsRowFunction *fill,
               const void *source, GError **error) {
    g_autoptr(AtomicFile) file = atomic_file_open(path, error);
    if (!file)
        return false;
    g_autoptr(GBytes) header =
        npy_header_format(type_numpy_name(type), shape_as_stored(type, shape));
    fwrite(g_bytes_get_data(header, NULL), 1, g_bytes_get_size(header), file->stream);

    const size_t row_size = (size_t)shape_bytes(type, KS_SHAPE(shape.size[shape.rank - 1]));
    const size_t size = (size_t)shape_bytes(type, shape);
    g_autofree void *row = g_malloc0(row_size);
    for (size_t index = 0; index * row_size < size && !ferror(file->stream); index++) {
        fill(source, index, row);
        fwrite(row, 1, row_size, file->stream);
    }
    return atomic_file_commit(file, error);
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

// libzip writes under a temporary name and then renames, which makes the write atomic.
bool npz_write(const char *path, const NpzEntry *entries, size_t count, GError **error) {
    zip_t *zip = open_zip(path, ZIP_CREATE | ZIP_TRUNCATE, error);
    g_autoptr(GPtrArray) headers = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    bool ok = zip != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        g_ptr_array_add(headers, npy_header_format(entries[i].numpy_type, entries[i].shape));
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

static bool read_header(zip_file_t *file, NpyHeader *header) {
    uint8_t prefix[NPY_PREFIX_SIZE];
    const size_t size =
        zip_fread(file, prefix, sizeof prefix) == sizeof prefix ? npy_header_size(prefix, NULL) : 0;
    if (size == 0)
        return false;
    uint8_t *whole = memcpy(g_malloc(size), prefix, sizeof prefix);
    g_autoptr(GBytes) bytes = g_bytes_new_take(whole, size);
    const size_t rest = size - sizeof prefix;
    return zip_fread(file, whole + sizeof prefix, rest) == (zip_int64_t)rest &&
           npy_header_parse(bytes, header, NULL);
}

// Opens an array and reads its header, so that its data comes next. `size` gets the data's size.
static zip_file_t *open_array(Npz *npz, const char *name, NpyHeader *header, size_t *size,
                              GError **error) {
    g_autofree char *entry = g_strconcat(name, ".npy", NULL);
    zip_stat_t status;
    g_autoptr(zip_file_t) file =
        zip_stat(npz, entry, 0, &status) == 0 ? zip_fopen(npz, entry, 0) : NULL;
    if (file && read_header(file, header)) {
        *size = status.size - header->offset;
        return g_steal_pointer(&file);
    }
    (void)refusal(error, file ? "its array '%s' is damaged" : "it has no array '%s'", name);
    return NULL;
}

static bool is_stored_as(const NpyHeader *header, KsType type, KsShape shape) {
    const Storage *storage = &header->storage;
    const char kind = type_numpy_name(type)[1]; // After the sign for the byte order.
    return (char)storage->kind == kind && storage->size == type_size(type) && !storage->swapped &&
           !header->is_fortran_order && shapes_equal(storage->shape, shape_as_stored(type, shape));
}

// Reads an array's data, and adds a terminating zero.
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
    NpyHeader header;
    size_t size = 0;
    g_autoptr(zip_file_t) file = open_array(npz, name, &header, &size, error);
    if (!file)
        return NULL;
    g_autofree char *wanted = npy_dictionary(type_numpy_name(type), shape_as_stored(type, shape));
    if (!is_stored_as(&header, type, shape) || (double)size != shape_bytes(type, shape)) {
        (void)refusal(error, "its array '%s' does not fit its parameters, which call for %s", name,
                      wanted);
        return NULL;
    }
    char *data = read_rest(file, name, size, error);
    return data ? g_bytes_new_take(data, size) : NULL;
}

char *npz_read_text(Npz *npz, const char *name, GError **error) {
    NpyHeader header;
    size_t size = 0;
    g_autoptr(zip_file_t) file = open_array(npz, name, &header, &size, error);
    if (file && (char)header.storage.kind == 'S' && size <= MAX_TEXT_LENGTH)
        return read_rest(file, name, size, error);
    if (file)
        (void)refusal(error, "its array '%s' is not a short byte string", name);
    return NULL;
}
