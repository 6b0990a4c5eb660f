#include "compile/source_set.h"

#include <string.h>

#include "base/system.h"
#include "compile/kernel_signature.h"
#include "compile/shipped_kernels.h"
#include "io/file.h"

static SourceSet *source_set_new(const char *folder, const char *sketch) {
    SourceSet *source_set = g_atomic_rc_box_new(SourceSet);
    *source_set = (SourceSet){g_strdup(folder), g_strdup(sketch),
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return source_set;
}

SourceSet *source_set_of_text(const char *sketch, const char *text) {
    SourceSet *source_set = source_set_new(".", sketch);
    g_hash_table_insert(source_set->files, g_strdup(sketch), g_strdup(text));
    return source_set;
}

SourceSet *source_set_ref(SourceSet *source_set) {
    return g_atomic_rc_box_acquire(source_set);
}

static void clear(void *data) {
    SourceSet *source_set = data;
    g_free(source_set->folder);
    g_free(source_set->sketch);
    g_hash_table_unref(source_set->files);
}

void source_set_unref(SourceSet *source_set) {
    g_atomic_rc_box_release_full(source_set, clear);
}

char *source_set_path(const SourceSet *source_set, const char *path) {
    return g_str_equal(source_set->folder, ".") ? g_strdup(path)
                                                : g_build_filename(source_set->folder, path, NULL);
}

// Returns the file's text if the user has edited it, and otherwise NULL.
static const char *edited_text(const SourceSet *source_set, const char *path) {
    const char *text = source_set ? g_hash_table_lookup(source_set->files, path) : NULL;
    return text && kernel_file_state(path, text) == KERNEL_FILE_EDITED ? text : NULL;
}

static char *read_text(const char *path, GError **error) {
    g_autoptr(GBytes) bytes = file_read(path, MAX_SET_FILE_SIZE, error);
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

typedef struct {
    FileFilter *accepts; // NULL for every file.
    const void *context;
} Filter;

// Adds a file and all that it includes to the set, as far as the folder has those files.
// NOLINTNEXTLINE(misc-no-recursion): includes nest, and each file is entered once.
static bool add_with_includes(SourceSet *source_set, const char *path, Filter filter,
                              GError **error) {
    g_autofree char *full_path = source_set_path(source_set, path);
    if (g_hash_table_contains(source_set->files, path) ||
        !g_file_test(full_path, G_FILE_TEST_IS_REGULAR) ||
        (filter.accepts && !filter.accepts(full_path, filter.context)))
        return true;
    if (g_hash_table_size(source_set->files) == MAX_SET_FILES)
        return refusal(error, "'%s' is one too many: kernels may have up to %d files", full_path,
                       MAX_SET_FILES);
    char *text = read_text(full_path, error);
    if (!text)
        return false;
    g_hash_table_insert(source_set->files, g_strdup(path), text);
    g_auto(GStrv) included = source_includes(text);
    bool ok = true;
    for (char **name = included; ok && *name; name++)
        ok = add_with_includes(source_set, *name, filter, error);
    return ok;
}

SourceSet *source_set_read(const char *folder, const char *sketch, GError **error) {
    return source_set_read_some(folder, sketch, NULL, NULL, error);
}

SourceSet *source_set_read_some(const char *folder, const char *sketch, FileFilter *accepts,
                                const void *context, GError **error) {
    const Filter filter = {accepts, context};
    g_autoptr(SourceSet) source_set = source_set_new(folder, sketch);
    g_auto(GStrv) built_in = sketch ? NULL : embedded_files("kernels");
    bool ok = !sketch || add_with_includes(source_set, sketch, filter, error);
    for (char **path = built_in; ok && path && *path; path++)
        ok = g_str_has_prefix(*path, "prelude/") ||
             add_with_includes(source_set, *path, filter, error);
    if (ok && sketch && g_hash_table_size(source_set->files) == 0) {
        g_autofree char *full_path = source_set_path(source_set, sketch);
        ok =
            refusal(error, "there is no file '%s'; 'kernelscope edit sketches DIR' writes examples",
                    full_path);
    }
    return ok ? g_steal_pointer(&source_set) : NULL;
}

SourceSet *source_set_read_all(const char *folder, const char *sketch, GError **error) {
    g_autoptr(SourceSet) source_set = source_set_new(folder, sketch);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        if (!strchr(".#", *name) && !g_str_has_suffix(name, "~") &&
            !add_with_includes(source_set, name, (Filter){0}, error))
            return NULL;
    return g_steal_pointer(&source_set);
}

GStrv source_set_changes(const SourceSet *from, const SourceSet *to) {
    GPtrArray *paths = g_ptr_array_new();
    const SourceSet *both[] = {from, to};
    for (size_t side = 0; side < G_N_ELEMENTS(both); side++) {
        g_autoptr(GList) own = both[side] ? g_hash_table_get_keys(both[side]->files) : NULL;
        for (const GList *path = own; path; path = path->next)
            if (g_strcmp0(edited_text(from, path->data), edited_text(to, path->data)) != 0 &&
                !g_ptr_array_find_with_equal_func(paths, path->data, g_str_equal, NULL))
                g_ptr_array_add(paths, g_strdup(path->data));
    }
    return names_sorted(paths);
}

GVariant *source_set_pack(const SourceSet *source_set) {
    GVariantBuilder files;
    g_variant_builder_init(&files, G_VARIANT_TYPE("a(ayay)"));
    g_autoptr(GList) paths = source_set ? g_hash_table_get_keys(source_set->files) : NULL;
    for (const GList *path = paths; path; path = path->next)
        g_variant_builder_add(&files, "(^ay^ay)", path->data,
                              g_hash_table_lookup(source_set->files, path->data));
    return g_variant_new("(^ay^aya(ayay))", source_set ? source_set->folder : "",
                         source_set && source_set->sketch ? source_set->sketch : "", &files);
}

SourceSet *source_set_unpack(GVariant *packed) {
    g_autofree char *folder = NULL;
    g_autofree char *sketch = NULL;
    g_autoptr(GVariantIter) files = NULL;
    if (packed)
        g_variant_get(packed, "(^ay^aya(ayay))", &folder, &sketch, &files);
    if (!folder || *folder == '\0')
        return NULL;
    SourceSet *source_set = source_set_new(folder, *sketch ? sketch : NULL);
    for (char *path, *text; g_variant_iter_next(files, "(^ay^ay)", &path, &text);)
        g_hash_table_insert(source_set->files, path, text);
    return source_set;
}

bool source_set_has_outdated_files(const SourceSet *source_set) {
    g_autoptr(GList) paths = source_set ? g_hash_table_get_keys(source_set->files) : NULL;
    for (const GList *path = paths; path; path = path->next)
        if (kernel_file_state(path->data, g_hash_table_lookup(source_set->files, path->data)) ==
            KERNEL_FILE_OUTDATED)
            return true;
    return false;
}

typedef struct {
    const SourceSet *source_set;
    bool takes_only_edits; // For a file that the user has not edited, read the built-in one.
    bool found_edit;
} ReaderState;

static char *read_from_source_set(const char *path, void *context, char **display_name) {
    ReaderState *state = context;
    const char *edited = edited_text(state->source_set, path);
    const char *own =
        state->takes_only_edits ? edited : g_hash_table_lookup(state->source_set->files, path);
    if (!own)
        return source_read_embedded(path, NULL, display_name);
    state->found_edit |= edited != NULL;
    *display_name = source_set_path(state->source_set, path);
    return g_strdup(own);
}

static bool check_compatible(const SourceSet *source_set, const char *path, const Source *edited,
                             const Source *original, GError **error) {
    for (unsigned i = 0; i < original->signatures->len; i++) {
        const Signature *launched = original->signatures->pdata[i];
        const Signature *found = source_find(edited, launched->name);
        g_autofree char *full_path = source_set_path(source_set, path);
        if (!found)
            return refusal(error, "%s: the kernel %s is missing, and the sim launches it",
                           full_path, launched->name);
        if (!signature_is_compatible(found, launched, error))
            return false;
    }
    return true;
}

// Loads a program from the user's files. Returns the built-in source if none of them is edited.
static Source *load_edited(ReaderState state, const KsProgram *program, GError **error) {
    g_autoptr(Source) edited = source_load(program->path, read_from_source_set, &state, error);
    g_autoptr(Source) original = edited ? source_of_program(program, error) : NULL;
    if (!original || !state.found_edit)
        return g_steal_pointer(&original);
    edited->is_user_code = true;
    if (program->is_in_doubles)
        source_define(edited, "KS_DOUBLES");
    g_autoptr(GError) mismatch = NULL;
    if (check_compatible(state.source_set, program->path, edited, original, &mismatch))
        return g_steal_pointer(&edited);
    (void)refusal(error, "%s. " HOW_TO_UPDATE_KERNELS, mismatch->message);
    return NULL;
}

// An edited file is built with the folder's own headers, even outdated ones, as it was written for
// those. A .cl file that the user never changed is replaced by the built-in one if it no longer
// fits.
Source *source_set_source(const SourceSet *source_set, const KsProgram *program, GStrv defines,
                          GError **error) {
    const bool is_sketch = source_set && g_strcmp0(source_set->sketch, program->path) == 0;
    if (!source_set || (source_set->sketch && !is_sketch) ||
        g_str_has_prefix(program->path, LESSONS_FOLDER))
        return source_of_program(program, error);
    if (is_sketch)
        return source_load_sketch(program->path, read_from_source_set, &(ReaderState){source_set},
                                  defines, error);
    if (edited_text(source_set, program->path))
        return load_edited((ReaderState){source_set}, program, error);
    Source *source = load_edited((ReaderState){source_set}, program, NULL);
    return source
               ? source
               : load_edited((ReaderState){source_set, .takes_only_edits = true}, program, error);
}

Source *source_set_fallback(const SourceSet *source_set, const KsProgram *program,
                            SourceFallback fallback) {
    if (!source_set_has_outdated_files(source_set) || source_set->sketch)
        return NULL;
    if (fallback == FALLBACK_CURRENT_HEADERS)
        return load_edited((ReaderState){source_set, .takes_only_edits = true}, program, NULL);
    const char *own = g_hash_table_lookup(source_set->files, program->path);
    const bool is_current = !own || kernel_file_state(program->path, own) == KERNEL_FILE_CURRENT;
    return is_current ? source_of_program(program, NULL) : NULL;
}
