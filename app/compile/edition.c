#include "compile/edition.h"

#include <string.h>

#include "base/system.h"
#include "compile/formals.h"
#include "io/file.h"

enum { LARGEST_FILE = 1 << 20 };

static Edition *edition_new(const char *folder, const char *sketch) {
    Edition *edition = g_atomic_rc_box_new(Edition);
    *edition = (Edition){g_strdup(folder), g_strdup(sketch),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return edition;
}

Edition *edition_of_text(const char *sketch, const char *text) {
    Edition *edition = edition_new(".", sketch);
    g_hash_table_insert(edition->files, g_strdup(sketch), g_strdup(text));
    return edition;
}

Edition *edition_ref(Edition *edition) {
    return g_atomic_rc_box_acquire(edition);
}

static void clear(void *data) {
    Edition *edition = data;
    g_free(edition->folder);
    g_free(edition->sketch);
    g_hash_table_unref(edition->files);
}

void edition_unref(Edition *edition) {
    g_atomic_rc_box_release_full(edition, clear);
}

char *edition_path(const Edition *edition, const char *path) {
    return g_str_equal(edition->folder, ".") ? g_strdup(path)
                                             : g_build_filename(edition->folder, path, NULL);
}

static const char *text_in(const Edition *edition, const char *path) {
    const char *own = edition ? g_hash_table_lookup(edition->files, path) : NULL;
    g_autofree char *embedded = own ? NULL : g_strconcat("kernels/", path, NULL);
    return own ? own : embedded_text(embedded);
}

static char *read_text(const char *path, GError **error) {
    g_autoptr(GBytes) bytes = file_read(path, LARGEST_FILE, error);
    size_t size = 0;
    const char *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    if (size > 0 && memchr(data, '\0', size))
        (void)refusal(error, "it is not plain text; save it as UTF-8");
    else if (bytes) {
        g_autofree char *text = g_strndup(size > 0 ? data : "", size);
        return g_strdup(text + byte_order_mark_size(text, size));
    }
    g_prefix_error(error, "cannot read '%s': ", path);
    return NULL;
}

// Takes in a file and all that it includes, as far as the folder has them.
// NOLINTNEXTLINE(misc-no-recursion): includes nest, and each file is entered once.
static bool gather(Edition *edition, const char *path, GError **error) {
    enum { MOST_FILES = 256 };
    g_autofree char *whole = edition_path(edition, path);
    if (g_hash_table_contains(edition->files, path) || !g_file_test(whole, G_FILE_TEST_IS_REGULAR))
        return true;
    if (g_hash_table_size(edition->files) == MOST_FILES)
        return refusal(error, "'%s' is one too many: kernels may have up to %d files", whole,
                       MOST_FILES);
    char *text = read_text(whole, error);
    if (!text)
        return false;
    g_hash_table_insert(edition->files, g_strdup(path), text);
    g_auto(GStrv) included = source_includes(text);
    bool ok = true;
    for (char **name = included; ok && *name; name++)
        ok = gather(edition, *name, error);
    return ok;
}

Edition *edition_read(const char *folder, const char *sketch, GError **error) {
    g_autoptr(Edition) edition = edition_new(folder, sketch);
    g_auto(GStrv) built_in = sketch ? NULL : embedded_files("kernels");
    bool ok = !sketch || gather(edition, sketch, error);
    for (char **path = built_in; ok && path && *path; path++)
        ok = g_str_has_prefix(*path, "prelude/") || gather(edition, *path, error);
    if (ok && sketch && g_hash_table_size(edition->files) == 0) {
        g_autofree char *whole = edition_path(edition, sketch);
        ok = refusal(
            error, "there is no file '%s'; 'kernelscope edit sketches DIR' writes examples", whole);
    }
    return ok ? g_steal_pointer(&edition) : NULL;
}

GStrv edition_changes(const Edition *from, const Edition *to) {
    GPtrArray *paths = g_ptr_array_new();
    const Edition *both[] = {from, to};
    for (size_t side = 0; side < G_N_ELEMENTS(both); side++) {
        g_autoptr(GList) own = both[side] ? g_hash_table_get_keys(both[side]->files) : NULL;
        for (const GList *path = own; path; path = path->next)
            if (g_strcmp0(text_in(from, path->data), text_in(to, path->data)) != 0 &&
                !g_ptr_array_find_with_equal_func(paths, path->data, g_str_equal, NULL))
                g_ptr_array_add(paths, g_strdup(path->data));
    }
    return names_sorted(paths);
}

GVariant *edition_pack(const Edition *edition) {
    GVariantBuilder files;
    g_variant_builder_init(&files, G_VARIANT_TYPE("a(ayay)"));
    g_autoptr(GList) paths = edition ? g_hash_table_get_keys(edition->files) : NULL;
    for (const GList *path = paths; path; path = path->next)
        g_variant_builder_add(&files, "(^ay^ay)", path->data, text_in(edition, path->data));
    return g_variant_new("(^ay^aya(ayay))", edition ? edition->folder : "",
                         edition && edition->sketch ? edition->sketch : "", &files);
}

Edition *edition_unpack(GVariant *packed) {
    g_autofree char *folder = NULL;
    g_autofree char *sketch = NULL;
    g_autoptr(GVariantIter) files = NULL;
    if (packed)
        g_variant_get(packed, "(^ay^aya(ayay))", &folder, &sketch, &files);
    if (!folder || *folder == '\0')
        return NULL;
    Edition *edition = edition_new(folder, *sketch ? sketch : NULL);
    for (char *path, *text; g_variant_iter_next(files, "(^ay^ay)", &path, &text);)
        g_hash_table_insert(edition->files, path, text);
    return edition;
}

typedef struct {
    const Edition *edition;
    bool has_changed;
} Reading;

static char *read_from_edition(const char *path, void *context, char **shown) {
    Reading *reading = context;
    const char *own = g_hash_table_lookup(reading->edition->files, path);
    if (!own)
        return source_read_embedded(path, NULL, shown);
    reading->has_changed |= g_strcmp0(own, text_in(NULL, path)) != 0;
    *shown = edition_path(reading->edition, path);
    return g_strdup(own);
}

static bool check_fit(const Edition *edition, const char *path, const Source *edited,
                      const Source *original, GError **error) {
    for (unsigned i = 0; i < original->signatures->len; i++) {
        const Signature *launched = original->signatures->pdata[i];
        const Signature *found = source_find(edited, launched->name);
        g_autofree char *whole = edition_path(edition, path);
        if (!found)
            return refusal(error, "%s: the kernel %s is missing, and the sim launches it", whole,
                           launched->name);
        if (!signature_stands_for(found, launched, error))
            return false;
    }
    return true;
}

Source *edition_source(const Edition *edition, const KsProgram *program, GStrv defines,
                       GError **error) {
    const bool is_sketch = edition && g_strcmp0(edition->sketch, program->path) == 0;
    Reading reading = {edition};
    if (!edition || (edition->sketch && !is_sketch))
        return source_of_program(program, error);
    if (is_sketch)
        return source_load_sketch(program->path, read_from_edition, &reading, defines, error);
    g_autoptr(Source) edited = source_load(program->path, read_from_edition, &reading, error);
    if (!edited)
        return NULL;
    edited->is_users = true;
    g_autoptr(Source) original = source_of_program(program, error);
    if (!original || !reading.has_changed)
        return g_steal_pointer(&original);
    if (program->is_in_doubles)
        source_define(edited, "KS_DOUBLES");
    return check_fit(edition, program->path, edited, original, error) ? g_steal_pointer(&edited)
                                                                      : NULL;
}
