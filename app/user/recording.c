#include "user/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/file.h"
#include "io/npy_header.h"
#include "io/protected_files.h"

enum { MAX_INDEX_SIZE = 256 << 20, MAX_LIST_LENGTH = 256, MAX_LANES = 16, HEADER_ROOM = 1024 };

char *recording_folder(const char *path) {
    return g_str_has_suffix(path, RECORDING_INDEX) ? g_path_get_dirname(path) : g_strdup(path);
}

bool is_recording_path(const char *path) {
    g_autofree char *index = g_build_filename(path, RECORDING_INDEX, NULL);
    g_autofree char *name = g_path_get_basename(path);
    return g_str_equal(name, RECORDING_INDEX) || g_file_test(index, G_FILE_TEST_EXISTS);
}

static bool matches(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

bool is_recordable_option(const char *word) {
    return matches("^-cl-[\\w.=-]+$", word);
}

// Arrays.

// Opens an array, and fills in its type and size. Returns -1 after a refusal.
static int open_array(const Recording *recording, const char *file, RecordedBuffer *buffer,
                      size_t *offset, GError **error) {
    g_autofree char *path = g_build_filename(recording->folder, file, NULL);
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    char start[HEADER_ROOM];
    const ssize_t length = descriptor < 0 ? -1 : pread(descriptor, start, sizeof start, 0);
    g_autoptr(GBytes) bytes = g_bytes_new(start, (size_t)MAX(length, 0));
    NpyHeader header = {0};
    struct stat status = {0};
    bool ok =
        (length >= 0 && fstat(descriptor, &status) == 0) || refusal(error, "%s", g_strerror(errno));
    ok = ok && npy_header_parse(bytes, &header, error);
    const Storage *storage = &header.storage;
    const KsShape shape = storage->shape;
    buffer->type = KS_STRUCT;
    for (KsType type = KS_I8; type <= KS_F64; type++)
        if (type_numpy_name(type)[1] == (char)storage->kind && type_size(type) == storage->size)
            buffer->type = type;
    if (ok && (buffer->type == KS_STRUCT || storage->swapped || header.is_fortran_order ||
               shape.rank > 2 || shape.size[0] == 0 ||
               (shape.rank == 2 && (shape.size[1] == 0 || shape.size[1] > MAX_LANES))))
        ok = refusal(error, "it is not a list of plain numbers or of vectors");
    if (ok && shape_bytes(buffer->type, shape) != (double)status.st_size - (double)header.offset)
        ok = refusal(error, "it has not as many bytes as its header says");
    buffer->count = shape.size[0];
    buffer->lanes = shape.rank > 1 ? (uint32_t)shape.size[1] : 1;
    *offset = header.offset;
    if (ok)
        return descriptor;
    if (descriptor >= 0)
        close(descriptor);
    g_prefix_error(error, "%s: ", file);
    return -1;
}

bool recording_read_array(const Recording *recording, const char *file, void *data, size_t size,
                          GError **error) {
    size_t offset = 0;
    const int descriptor = open_array(recording, file, &(RecordedBuffer){0}, &offset, error);
    if (descriptor < 0)
        return false;
    size_t done = 0;
    for (ssize_t count = 1; done < size && count > 0; done += (size_t)MAX(count, 0))
        count = pread(descriptor, (char *)data + done, size - done, (off_t)(offset + done));
    close(descriptor);
    return done == size || refusal(error, "%s has changed since it was opened", file);
}

// Lines.

typedef struct {
    Recording *recording;
    GHashTable *arrays;   // From a file's name to a RecordedBuffer with its type and size.
    GHashTable *programs; // From a program's fields, as JSON, to one more than its index.
} Reader;

#define UNPACK(object, error, ...) \
    unpack_result(json_unpack_ex(object, &why, 0, __VA_ARGS__), &why, error)

static bool unpack_result(int result, const json_error_t *why, GError **error) {
    return result == 0 || refusal(error, "%s", why->text);
}

static const char *keep(const Reader *reader, const char *text) {
    return text ? g_string_chunk_insert_const(reader->recording->strings, text) : NULL;
}

static bool check_list(const json_t *list, const char *name, GError **error) {
    return (json_is_array(list) && json_array_size(list) <= MAX_LIST_LENGTH) ||
           refusal(error, "'%s' must be a list of at most %d", name, MAX_LIST_LENGTH);
}

static const RecordedBuffer *describe_array(const Reader *reader, const char *file,
                                            GError **error) {
    RecordedBuffer buffer = {0};
    if (g_hash_table_contains(reader->arrays, file))
        return g_hash_table_lookup(reader->arrays, file);
    const int descriptor = matches("^arrays/[\\w.-]+$", file) ||
                                   refusal(error, "'%s' is not in the folder 'arrays'", file)
                               ? open_array(reader->recording, file, &buffer, &(size_t){0}, error)
                               : -1;
    if (descriptor < 0)
        return NULL;
    close(descriptor);
    g_autofree char *path = g_build_filename(reader->recording->folder, file, NULL);
    protect_input(path);
    g_hash_table_insert(reader->arrays, (char *)keep(reader, file),
                        g_memdup2(&buffer, sizeof buffer));
    return g_hash_table_lookup(reader->arrays, file);
}

static bool are_alike(const RecordedBuffer *a, const RecordedBuffer *b) {
    return a->type == b->type && a->count == b->count && a->lanes == b->lanes;
}

const RecordedOperand *recorded_launch_operand(const RecordedLaunch *launch, unsigned buffer) {
    for (unsigned i = 0; i < launch->operands->len; i++)
        if (recorded_operand(launch, i)->buffer == buffer)
            return recorded_operand(launch, i);
    return NULL;
}

static bool is_name_taken(const Recording *recording, const char *name) {
    for (unsigned i = 0; i < recording->buffers->len; i++)
        if (names_match(recorded_buffer(recording, i)->name, name))
            return true;
    return false;
}

// Returns the index of a buffer like this one that the launch does not use yet, and adds one if
// need be.
static unsigned buffer_for(Reader *reader, const RecordedLaunch *launch, RecordedBuffer wanted) {
    GArray *buffers = reader->recording->buffers;
    unsigned namesakes = 0;
    for (unsigned i = 0; i < buffers->len; i++) {
        const RecordedBuffer *buffer = recorded_buffer(reader->recording, i);
        namesakes += buffer->argument_name == wanted.argument_name;
        if (buffer->argument_name == wanted.argument_name && are_alike(buffer, &wanted) &&
            !recorded_launch_operand(launch, i))
            return i;
    }
    ShortString name;
    g_snprintf(name.text, sizeof name.text, "%.32s", wanted.argument_name);
    g_strcanon(name.text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    const size_t length = strlen(name.text);
    for (unsigned number = MAX(namesakes, 1) + 1;
         !*name.text || is_name_taken(reader->recording, name.text); number++)
        g_snprintf(name.text + length, sizeof name.text - length, "_%u", number);
    wanted.name = keep(reader, name.text);
    return g_array_append_val(buffers, wanted)->len - 1;
}

static bool read_operand(Reader *reader, RecordedLaunch *launch, json_t *object, GError **error) {
    json_error_t why;
    const char *name = NULL, *before = NULL, *variable = NULL;
    json_t *after = NULL;
    if (!UNPACK(object, error, "{ss ss so s?s}", "name", &name, "before", &before, "after", &after,
                "variable", &variable))
        return false;
    if (variable && !reader->recording->is_cuda)
        return refusal(error, "only CUDA has variables");
    const RecordedBuffer *first = describe_array(reader, before, error);
    const RecordedBuffer *second = first && json_is_string(after)
                                       ? describe_array(reader, json_string_value(after), error)
                                       : first;
    if (!second)
        return false;
    if (!are_alike(first, second))
        return refusal(error, "%s and %s differ in type or size", before, json_string_value(after));
    RecordedBuffer wanted = *first;
    wanted.argument_name = keep(reader, name);
    const RecordedOperand operand = {buffer_for(reader, launch, wanted), keep(reader, before),
                                     keep(reader, json_string_value(after)),
                                     keep(reader, variable)};
    g_array_append_val(launch->operands, operand);
    return reader->recording->buffers->len <= MAX_RECORDED_BUFFERS ||
           refusal(error,
                   "the launches have more than %s arrays of different names or sizes; record "
                   "fewer, with --launches or --only",
                   count_text(MAX_RECORDED_BUFFERS).text);
}

static bool read_pointer(const Reader *reader, RecordedLaunch *launch, size_t argument_size,
                         json_t *object, GError **error) {
    json_error_t why;
    json_int_t byte = 0, operand = 0, offset = 0;
    if (!UNPACK(object, error, "{sI sI sI}", "byte", &byte, "buffer", &operand, "offset", &offset))
        return false;
    const bool is_whole_buffer = argument_size == sizeof(uint64_t) && offset == 0;
    if (byte < 0 || (size_t)byte + sizeof(uint64_t) > argument_size || operand < 0 ||
        operand >= launch->operands->len || !(is_whole_buffer || reader->recording->is_cuda))
        return refusal(error, "a pointer does not fit its argument or the launch's buffers");
    const RecordedPointer pointer = {launch->arguments->len - 1, (unsigned)operand, (uint32_t)byte,
                                     offset};
    g_array_append_val(launch->pointers, pointer);
    return true;
}

static bool read_argument(const Reader *reader, RecordedLaunch *launch, json_t *object,
                          GError **error) {
    json_error_t why;
    const char *name = NULL, *type = NULL, *encoded = "";
    json_int_t local_bytes = 0;
    json_t *pointers = NULL;
    if (!UNPACK(object, error, "{ss ss s?s s?I s?o}", "name", &name, "type", &type, "bytes",
                &encoded, "local_bytes", &local_bytes, "pointers", &pointers))
        return false;
    size_t size = 0;
    g_autofree void *bytes = g_base64_decode(encoded, &size);
    const bool is_local =
        local_bytes > 0 && local_bytes <= INT32_MAX && !reader->recording->is_cuda;
    if ((size > 0) == is_local)
        return refusal(error, "the argument '%s' must have either bytes or local memory", name);
    const RecordedArgument argument = {keep(reader, name), keep(reader, type),
                                       is_local ? NULL : g_bytes_new(bytes, size),
                                       is_local ? (uint32_t)local_bytes : 0};
    g_array_append_val(launch->arguments, argument);
    bool ok = !pointers || check_list(pointers, "pointers", error);
    for (size_t i = 0; ok && i < json_array_size(pointers); i++)
        ok = read_pointer(reader, launch, size, json_array_get(pointers, i), error);
    return ok;
}

// Returns the strings of a list, for the caller to free, or NULL unless all match the pattern.
static GStrv read_words(const json_t *list, const char *name, bool (*is_valid)(const char *),
                        GError **error) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    bool ok = check_list(list, name, error);
    for (size_t i = 0; ok && i < json_array_size(list); i++) {
        const char *word = json_string_value(json_array_get(list, i));
        ok = (word && is_valid(word)) || refusal(error, "'%s' has one that is not allowed", name);
        if (ok)
            g_strv_builder_add(words, word);
    }
    return ok ? g_strv_builder_end(words) : NULL;
}

static bool is_define(const char *word) {
    return matches("^[A-Za-z_][^\\n\\r]*$", word);
}

static bool read_program(const Reader *reader, RecordedLaunch *launch, json_t *line,
                         GError **error) {
    json_error_t why;
    json_t *source = NULL, *defines = NULL, *options = NULL;
    const unsigned implied = grid_dimensions(&launch->grid);
    json_int_t dimensions = implied;
    if (!UNPACK(line, error, "{so so so s?I}", "source", &source, "defines", &defines, "options",
                &options, "dimensions", &dimensions))
        return false;
    if (dimensions < implied || dimensions > 3)
        return refusal(error, "'dimensions' does not fit 'threads'");
    const json_int_t work_dim = dimensions > implied ? dimensions : 0;
    json_auto_t *fields = json_pack("[OOOI]", source, defines, options, work_dim);
    g_autofree char *key = json_dumps(fields, 0);
    GArray *programs = reader->recording->programs;
    if (!g_hash_table_contains(reader->programs, key)) {
        g_array_set_size(programs, programs->len + 1);
        RecordedProgram *program = &g_array_index(programs, RecordedProgram, programs->len - 1);
        program->source = keep(reader, json_string_value(source));
        program->work_dim = (unsigned)work_dim;
        if (!(program->defines = read_words(defines, "defines", is_define, error)) ||
            !(program->options = read_words(options, "options", is_recordable_option, error)))
            return false;
        g_hash_table_insert(reader->programs, g_strdup(key), GUINT_TO_POINTER(programs->len));
    }
    launch->program = GPOINTER_TO_UINT(g_hash_table_lookup(reader->programs, key)) - 1;
    return json_is_string(source) || launch->obstacle || refusal(error, "the launch has no source");
}

static bool read_grid(RecordedLaunch *launch, json_t *line, GError **error) {
    json_error_t why;
    json_int_t threads[3], group[3], shared_bytes = 0;
    if (!UNPACK(line, error, "{s[III] s[III] sI}", "threads", &threads[0], &threads[1], &threads[2],
                "group", &group[0], &group[1], &group[2], "shared_bytes", &shared_bytes))
        return false;
    bool is_valid = shared_bytes >= 0 && shared_bytes <= INT32_MAX;
    for (int axis = 0; axis < 3; axis++) {
        is_valid &= threads[axis] >= 0 && group[axis] >= 0 && group[axis] <= UINT16_MAX &&
                    (group[axis] == 0) == (group[0] == 0);
        if (threads[axis] > INT32_MAX || threads[axis] == 0)
            launch->obstacle = "an empty grid, or one of 2³¹ threads along an axis";
        else if (is_valid && group[axis] > 0 && threads[axis] % group[axis] != 0)
            launch->obstacle = "groups of several sizes";
        launch->grid.size[axis] = (uint32_t)CLAMP(threads[axis], 1, INT32_MAX);
        launch->grid.group[axis] = (uint32_t)group[axis];
    }
    launch->grid.shared_bytes = (uint32_t)shared_bytes;
    return is_valid || refusal(error, "the launch's sizes make no sense");
}

static void argument_clear(void *argument) {
    g_bytes_unref(((RecordedArgument *)argument)->bytes);
}

static bool read_launch(Reader *reader, json_t *line, GError **error) {
    json_error_t why;
    GArray *launches = reader->recording->launches;
    json_int_t number = 0;
    const char *kernel = NULL, *device = "another device", *obstacle = NULL;
    json_t *arguments = NULL, *buffers = NULL;
    if (!UNPACK(line, error, "{sI ss s?s s?s so so}", "launch", &number, "kernel", &kernel,
                "device", &device, "obstacle", &obstacle, "arguments", &arguments, "buffers",
                &buffers) ||
        !check_list(arguments, "arguments", error) || !check_list(buffers, "buffers", error))
        return false;
    if (launches->len == MAX_RECORDED_LAUNCHES)
        return refusal(error, "a recording may have %s launches", count_text(launches->len).text);
    g_array_append_vals(
        launches,
        &(RecordedLaunch){(uint64_t)number, keep(reader, kernel), keep(reader, device),
                          keep(reader, obstacle),
                          .arguments = g_array_new(FALSE, FALSE, sizeof(RecordedArgument)),
                          g_array_new(FALSE, FALSE, sizeof(RecordedOperand)),
                          g_array_new(FALSE, FALSE, sizeof(RecordedPointer))},
        1);
    RecordedLaunch *launch = &g_array_index(launches, RecordedLaunch, launches->len - 1);
    g_array_set_clear_func(launch->arguments, argument_clear);
    bool ok = read_grid(launch, line, error) && read_program(reader, launch, line, error);
    for (size_t i = 0; ok && i < json_array_size(buffers); i++)
        ok = read_operand(reader, launch, json_array_get(buffers, i), error);
    for (size_t i = 0; ok && i < json_array_size(arguments); i++)
        ok = read_argument(reader, launch, json_array_get(arguments, i), error);
    return ok;
}

static bool read_header(const Reader *reader, json_t *line, GError **error) {
    json_error_t why;
    int format = 0;
    const char *language = NULL, *command = NULL;
    if (!UNPACK(line, NULL, "{si}", "kernelscope_recording", &format))
        return refusal(error, "it is not the first line of a recording");
    if (format != RECORDING_FORMAT)
        return refusal(error, "it has format %d, and this version of Kernelscope reads format %d",
                       format, RECORDING_FORMAT);
    if (!UNPACK(line, error, "{ss s[s]}", "language", &language, "command", &command))
        return false;
    reader->recording->is_cuda = g_str_equal(language, "cuda");
    reader->recording->command = keep(reader, command);
    return reader->recording->is_cuda || g_str_equal(language, "opencl") ||
           refusal(error, "its language must be cuda or opencl");
}

static bool read_line(Reader *reader, const char *text, size_t length, GError **error) {
    json_error_t why;
    json_auto_t *line = json_loadb(text, length, 0, &why);
    if (!line)
        return refusal(error, "%s", why.text);
    if (!reader->recording->command)
        return read_header(reader, line, error);
    if (!json_object_get(line, "end"))
        return read_launch(reader, line, error);
    reader->recording->note = keep(reader, json_string_value(json_object_get(line, "end")));
    return true;
}

static bool read_lines(Reader *reader, GBytes *index, GError **error) {
    size_t size = 0;
    const char *text = g_bytes_get_data(index, &size);
    unsigned number = 1;
    for (size_t at = byte_order_mark_size(text, size); at < size; number++) {
        const char *end = memchr(text + at, '\n', size - at);
        const size_t length = end ? (size_t)(end - text) - at : size - at;
        const bool is_blank = length == 0 || (length == 1 && text[at] == '\r');
        if (!is_blank && !read_line(reader, text + at, length, error)) {
            g_prefix_error(error, "line %u of " RECORDING_INDEX ": ", number);
            return false;
        }
        at += length + 1;
    }
    return reader->recording->command || refusal(error, RECORDING_INDEX " is empty");
}

static void launch_clear(void *data) {
    const RecordedLaunch *launch = data;
    g_array_unref(launch->arguments);
    g_array_unref(launch->operands);
    g_array_unref(launch->pointers);
}

static void program_clear(void *data) {
    g_strfreev(((RecordedProgram *)data)->defines);
    g_strfreev(((RecordedProgram *)data)->options);
}

Recording *recording_read(const char *folder, GError **error) {
    g_autoptr(Recording) recording = g_new(Recording, 1);
    *recording = (Recording){g_strdup(folder),
                             .note = "the recording was cut short",
                             g_array_new(FALSE, FALSE, sizeof(RecordedLaunch)),
                             g_array_new(FALSE, FALSE, sizeof(RecordedBuffer)),
                             g_array_new(FALSE, TRUE, sizeof(RecordedProgram)),
                             g_string_chunk_new(1024)};
    g_array_set_clear_func(recording->launches, launch_clear);
    g_array_set_clear_func(recording->programs, program_clear);
    g_autoptr(GHashTable) arrays = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GHashTable) programs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *path = g_build_filename(folder, RECORDING_INDEX, NULL);
    g_autoptr(GBytes) index =
        check_not_pipe(path, error) ? file_read(path, MAX_INDEX_SIZE, error) : NULL;
    if (index && read_lines(&(Reader){recording, arrays, programs}, index, error))
        return g_steal_pointer(&recording);
    g_prefix_error(error, "cannot open the recording '%s': ", folder);
    return NULL;
}

void recording_free(Recording *recording) {
    g_array_unref(recording->launches);
    g_array_unref(recording->buffers);
    g_array_unref(recording->programs);
    g_string_chunk_free(recording->strings);
    g_free(recording->folder);
    g_free(recording);
}
