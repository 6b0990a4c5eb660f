#include "user/recording_writer.h"

#include <glib/gstdio.h>
#include <jansson.h>

#include "compile/mangling.h"
#include "io/file.h"
#include "io/npy_header.h"
#include "user/capture_names.h"
#include "user/recording.h"
#include "user/recording_sources.h"

// Each array that is remembered stays mapped, and a process may have only so many mappings.
enum { MAX_REMEMBERED_ARRAYS = 10000 };

// A source text with its build options.
typedef struct {
    json_t *fields; // Those of a launch's line that describe it.
    Declarations *declarations;
} WrittenProgram;

typedef struct {
    KsType type;
    uint32_t lanes;
    GBytes *data;
} ArrayKey;

struct RecordingWriter {
    char *folder;
    FILE *index;
    double bytes, max_bytes;
    unsigned array_count;
    GHashTable *arrays; // From an ArrayKey to its file's name.
    SourceCopies sources;
    GHashTable *programs; // From a text with its options to its WrittenProgram.
    WrittenProgram *cuda_program;
};

static json_t *json_from_text(const char *text) {
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : NULL;
}

static json_t *json_from_words(GStrv words) {
    json_t *array = json_array();
    for (char **word = words; word && *word; word++)
        json_array_append_new(array, json_from_text(*word));
    return array;
}

static bool cannot_write(const RecordingWriter *writer, GError **error) {
    return failure(error, "cannot write in '%s': %s", writer->folder, g_strerror(errno));
}

// Takes over the reference to `line`.
static bool write_line(const RecordingWriter *writer, json_t *line, GError **error) {
    g_autofree char *text = json_dumps(line, 0);
    json_decref(line);
    return (fprintf(writer->index, "%s\n", text) > 0 && fflush(writer->index) == 0) ||
           cannot_write(writer, error);
}

// Arrays.

// A sample of the bytes is enough, as equal hashes are followed by a whole comparison.
static guint array_hash(const void *key) {
    enum { SAMPLES = 1 << 14 };
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(((const ArrayKey *)key)->data, &size);
    guint hash = (guint)size;
    for (size_t i = 0; i < size; i += size / SAMPLES | 1)
        hash = 33 * hash + bytes[i];
    return hash;
}

static gboolean arrays_equal(const void *first, const void *second) {
    const ArrayKey *a = first, *b = second;
    return a->type == b->type && a->lanes == b->lanes && g_bytes_equal(a->data, b->data);
}

static void array_key_free(void *key) {
    g_bytes_unref(((ArrayKey *)key)->data);
    g_free(key);
}

static void remember_array(const RecordingWriter *writer, ArrayKey key, const char *name,
                           const char *path, size_t header_size) {
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, FALSE, NULL);
    if (!mapped)
        return;
    if (g_hash_table_size(writer->arrays) == MAX_REMEMBERED_ARRAYS)
        g_hash_table_remove_all(writer->arrays);
    g_autoptr(GBytes) file = g_mapped_file_get_bytes(mapped);
    key.data = g_bytes_new_from_bytes(file, header_size, g_bytes_get_size(key.data));
    g_hash_table_insert(writer->arrays, g_memdup2(&key, sizeof key), g_strdup(name));
}

// Returns the name of a file with these contents, as JSON.
static json_t *add_array(RecordingWriter *writer, ArrayKey key, GError **error) {
    if (g_hash_table_contains(writer->arrays, &key))
        return json_string(g_hash_table_lookup(writer->arrays, &key));
    const size_t size = g_bytes_get_size(key.data);
    if (writer->bytes + (double)size > writer->max_bytes) {
        (void)refusal(error, RECORDING_IS_FULL, format_bytes(writer->max_bytes).text);
        return NULL;
    }
    writer->bytes += (double)size;
    const size_t count = size / type_size(key.type) / key.lanes;
    g_autoptr(GBytes) header = npy_header_format(
        type_numpy_name(key.type), key.lanes > 1 ? KS_SHAPE(count, key.lanes) : KS_SHAPE(count));
    g_autofree char *name = g_strdup_printf("arrays/%u.npy", ++writer->array_count);
    g_autofree char *path = g_build_filename(writer->folder, name, NULL);
    FILE *file = fopen(path, "wbe");
    bool ok = file && fwrite(g_bytes_get_data(header, NULL), g_bytes_get_size(header), 1, file) &&
              fwrite(g_bytes_get_data(key.data, NULL), size, 1, file);
    ok = file && fclose(file) == 0 && ok;
    if (!ok) {
        cannot_write(writer, error);
        g_unlink(path);
        return NULL;
    }
    remember_array(writer, key, name, path, g_bytes_get_size(header));
    return json_string(name);
}

// Programs.

static void written_program_free(void *data) {
    WrittenProgram *program = data;
    json_decref(program->fields);
    declarations_free(program->declarations);
    g_free(program);
}

static char *read_copy(const char *path, void *texts, char **display_name) {
    *display_name = g_strdup(path);
    return g_strdup(g_hash_table_lookup(texts, path));
}

static WrittenProgram *written_program_new(const char *name, Source *source, GStrv defines,
                                           GStrv options) {
    const WrittenProgram program = {json_pack("{ss? so so}", "source", name, "defines",
                                              json_from_words(defines), "options",
                                              json_from_words(options)),
                                    declarations_new(source, defines)};
    return g_memdup2(&program, sizeof program);
}

// Returns the values of an option such as -D, whether or not a space follows it. With `folder` they
// are paths from there. The caller frees the list.
static GStrv option_values(GStrv words, const char *option, const char *folder) {
    g_autoptr(GStrvBuilder) values = g_strv_builder_new();
    for (char **word = words; word && *word; word++) {
        const char *value = !g_str_has_prefix(*word, option) ? NULL
                            : (*word)[strlen(option)]        ? *word + strlen(option)
                                                             : word[1];
        g_autofree char *resolved = value ? path_from(folder, value) : NULL;
        if (resolved)
            g_strv_builder_add(values, resolved);
    }
    return g_strv_builder_end(values);
}

static GStrv standard_options(GStrv words) {
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    for (char **word = words; word && *word; word++)
        if (is_recordable_option(*word) && !g_str_equal(*word, "-cl-kernel-arg-info"))
            g_strv_builder_add(options, *word);
    return g_strv_builder_end(options);
}

// A source is named after the first of its kernels to be launched.
static WrittenProgram *opencl_program(RecordingWriter *writer, const CapturedLaunch *launch,
                                      GError **error) {
    const char *options = launch->options ? launch->options : "";
    g_autofree char *key = g_strconcat(options, "\n", launch->source, NULL);
    WrittenProgram *program = g_hash_table_lookup(writer->programs, key);
    if (program)
        return program;
    g_auto(GStrv) words = NULL;
    g_shell_parse_argv(options, NULL, &words, NULL);
    g_auto(GStrv) defines = option_values(words, "-D", NULL);
    g_auto(GStrv) include_folders = option_values(words, "-I", launch->folder);
    g_auto(GStrv) standard = standard_options(words);
    g_autofree char *wanted = g_strdup_printf("%.64s.cl", launch->kernel);
    const char *name = launch->source
                           ? source_copies_add_text(&writer->sources, wanted, launch->source,
                                                    launch->folder, include_folders, error)
                           : NULL;
    if (launch->source && !name)
        return NULL;
    program = written_program_new(
        name, name ? source_load_recorded(name, read_copy, writer->sources.texts, NULL) : NULL,
        defines, standard);
    g_hash_table_insert(writer->programs, g_steal_pointer(&key), program);
    return program;
}

// Launches.

// Addresses mean nothing outside their process, so they are written as zeros.
static json_t *json_argument(const CapturedArgument *argument) {
    json_t *object = json_pack("{so so}", "name", json_from_text(argument->name), "type",
                               json_from_text(argument->type));
    if (argument->local_bytes > 0) {
        json_object_set_new(object, "local_bytes", json_integer((json_int_t)argument->local_bytes));
        return object;
    }
    const size_t size = g_bytes_get_size(argument->bytes);
    g_autofree uint8_t *bytes = g_memdup2(g_bytes_get_data(argument->bytes, NULL), size);
    json_auto_t *pointers = json_array();
    EACH_IN(KsCapturedPointer, argument->pointers, pointer) {
        memset(bytes + pointer->byte, 0, sizeof(uint64_t));
        json_array_append_new(pointers, json_pack("{sI sI sI}", "byte", (json_int_t)pointer->byte,
                                                  "buffer", (json_int_t)pointer->buffer, "offset",
                                                  (json_int_t)pointer->offset));
    }
    g_autofree char *encoded = g_base64_encode(bytes, size);
    json_object_set_new(object, "bytes", json_string(encoded));
    if (argument->pointers->len > 0)
        json_object_set(object, "pointers", pointers);
    return object;
}

static json_t *json_buffers(RecordingWriter *writer, const CapturedLaunch *launch, GError **error) {
    json_auto_t *buffers = json_array();
    EACH_BUFFER(launch, buffer) {
        json_auto_t *before =
            add_array(writer, (ArrayKey){buffer->type, buffer->lanes, buffer->before}, error);
        json_auto_t *after =
            before && launch->has_finished
                ? add_array(writer, (ArrayKey){buffer->type, buffer->lanes, buffer->after}, error)
                : json_null();
        if (!before || !after)
            return NULL;
        json_array_append_new(buffers,
                              json_pack("{so sO sO so*}", "name", json_from_text(buffer->name),
                                        "before", before, "after", after, "variable",
                                        json_from_text(buffer->variable)));
    }
    return json_incref(buffers);
}

static json_t *json_sizes(const uint64_t sizes[3]) {
    return json_pack("[III]", (json_int_t)sizes[0], (json_int_t)sizes[1], (json_int_t)sizes[2]);
}

bool recording_add_launch(RecordingWriter *writer, CapturedLaunch *launch, uint64_t number,
                          GError **error) {
    const WrittenProgram *program =
        writer->cuda_program ? writer->cuda_program : opencl_program(writer, launch, error);
    if (!program)
        return false;
    captured_launch_name(launch, program->declarations);
    json_t *buffers = json_buffers(writer, launch, error);
    if (!buffers)
        return false;
    json_t *arguments = json_array();
    EACH_ARGUMENT(launch, argument)
    json_array_append_new(arguments, json_argument(argument));
    json_t *line = json_pack(
        "{sI so so* so so sI so so so*}", "launch", (json_int_t)number, "kernel",
        json_from_text(launch->kernel), "device", json_from_text(launch->device), "threads",
        json_sizes(launch->grid.threads), "group", json_sizes(launch->grid.group), "shared_bytes",
        (json_int_t)launch->grid.shared_bytes, "arguments", arguments, "buffers", buffers,
        "obstacle", json_from_text(launch->obstacle));
    if (launch->grid.dimensions > 0)
        json_object_set_new(line, "dimensions", json_integer((json_int_t)launch->grid.dimensions));
    json_object_update(line, program->fields);
    return write_line(writer, line, error);
}

// The whole.

static bool make_folders(const char *folder, GError **error) {
    g_autoptr(GDir) existing = g_dir_open(folder, 0, NULL);
    if (existing && g_dir_read_name(existing))
        return refusal(error, "'%s' is not empty; remove it, or name a new folder", folder);
    g_autofree char *arrays = g_build_filename(folder, "arrays", NULL);
    g_autofree char *sources = g_build_filename(folder, RECORDING_SOURCES, NULL);
    return (g_mkdir_with_parents(arrays, 0777) == 0 && g_mkdir(sources, 0777) == 0) ||
           refusal(error, "cannot make the folder '%s': %s", folder, g_strerror(errno));
}

static bool copy_cuda_program(RecordingWriter *writer, const RecordingPlan *plan, GError **error) {
    const char *name =
        source_copies_add_file(&writer->sources, plan->cuda_file, plan->include_folders, error);
    if (name)
        writer->cuda_program = written_program_new(
            name, source_of_cuda_program(name, writer->sources.texts), plan->defines, NULL);
    return name != NULL;
}

RecordingWriter *recording_create(const RecordingPlan *plan, GError **error) {
    if (!make_folders(plan->folder, error))
        return NULL;
    g_autofree char *index = g_build_filename(plan->folder, RECORDING_INDEX, NULL);
    g_autofree char *sources = g_build_filename(plan->folder, RECORDING_SOURCES, NULL);
    g_autoptr(RecordingWriter) writer = g_new(RecordingWriter, 1);
    *writer = (RecordingWriter){
        g_strdup(plan->folder),
        fopen(index, "we"),
        .max_bytes = plan->max_bytes,
        .arrays = g_hash_table_new_full(array_hash, arrays_equal, array_key_free, g_free),
        source_copies_new(sources),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, written_program_free)};
    const bool ok = (writer->index || cannot_write(writer, error)) &&
                    write_line(writer,
                               json_pack("{si ss so}", "kernelscope_recording", RECORDING_FORMAT,
                                         "language", plan->cuda_file ? "cuda" : "opencl", "command",
                                         json_from_words(plan->command)),
                               error) &&
                    (!plan->cuda_file || copy_cuda_program(writer, plan, error));
    return ok ? g_steal_pointer(&writer) : NULL;
}

void recording_writer_free(RecordingWriter *writer) {
    if (writer->index)
        fclose(writer->index);
    g_clear_pointer(&writer->cuda_program, written_program_free);
    g_hash_table_unref(writer->programs);
    g_hash_table_unref(writer->arrays);
    source_copies_clear(&writer->sources);
    g_free(writer->folder);
    g_free(writer);
}

bool recording_finish(RecordingWriter *writer, const char *note, GError **error) {
    return write_line(writer, json_pack("{so?}", "end", json_from_text(note)), error);
}

double recording_bytes(const RecordingWriter *writer) {
    return writer->bytes;
}

GStrv recording_original_files(const RecordingWriter *writer) {
    g_autofree char **paths = (char **)g_hash_table_get_keys_as_array(writer->sources.names, NULL);
    return g_strdupv(paths);
}
