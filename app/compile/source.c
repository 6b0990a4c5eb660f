#include "compile/source.h"

#include <string.h>

#include "base/system.h"
#include "compile/host_code.h"
#include "compile/macros.h"

enum { MAX_KERNELS = 256, MAX_HEAD_LENGTH = 1024, MAX_SOURCE_LENGTH = 2 << 20 };

typedef struct {
    SourceReader *read;
    void *context;
    GHashTable *seen_paths;
    GString *text;
    bool is_cuda_c;
    GHashTable *files;
} Expander;

char *source_read_embedded(const char *path, G_GNUC_UNUSED void *context, char **display_name) {
    *display_name = g_strconcat("kernels/", path, NULL);
    return g_strdup(embedded_text(*display_name));
}

static bool is_quoted_include(const Token *token) {
    return token_is(token, "#") && token_is(token + 1, "include") && token[2].length > 2 &&
           token[2].start[0] == '"';
}

GStrv source_includes(const char *text) {
    g_autoptr(GArray) tokens = tokens_scan(text);
    GPtrArray *paths = g_ptr_array_new();
    for (const Token *token = (Token *)tokens->data; token->length > 0; token++)
        if (is_quoted_include(token))
            g_ptr_array_add(paths, g_strndup(token[2].start + 1, token[2].length - 2));
    return names_sorted(paths);
}

// Appends the #line directive that begins a file, and returns where to copy its text from. Oclgrind
// quotes the expanded text by the file's own line numbers. So the first directive replaces an
// opening comment, and in a sketch the two numberings then agree.
static const char *begin_file(GString *expanded, const char *text, const char *display_name) {
    const size_t length = strcspn(text, "\n");
    const bool replaces =
        expanded->len == 0 && g_str_has_prefix(text, "//") && text[length - 1] != '\\';
    g_string_append_printf(expanded, replaces ? "#line 2 \"%s\"" : "\n#line 1 \"%s\"\n",
                           display_name);
    return replaces ? text + length : text;
}

static bool check_length(const Expander *expander, const char *display_name, GError **error) {
    return expander->text->len <= MAX_SOURCE_LENGTH ||
           refusal(error, "%s: a program may have %s of text, with all that it includes",
                   display_name, format_bytes(MAX_SOURCE_LENGTH).text);
}

// Appends a file with its includes expanded. `place` is the "file:line: " of the #include that asks
// for it, or empty for the main file.
// NOLINTNEXTLINE(misc-no-recursion): includes nest, and each file is entered once.
static bool expand_file(Expander *expander, const char *path, const char *place, GError **error) {
    if (!g_hash_table_add(expander->seen_paths, g_strdup(path)))
        return true;
    if (g_hash_table_size(expander->seen_paths) > MAX_SOURCE_FILES)
        return refusal(error, "%sa program may have %d files; include fewer", place,
                       MAX_SOURCE_FILES);
    g_autofree char *display_name = NULL;
    g_autofree char *text = expander->read(path, expander->context, &display_name);
    if (!text && expander->is_cuda_c && *place) { // It may be a CUDA Toolkit header.
        g_string_append_printf(expander->text, "#include <%s>", path);
        return true;
    }
    if (!text)
        return refusal(error, "%sthere is no kernel file '%s'", place, path);

    g_autoptr(GArray) tokens = tokens_scan(text);
    const char *copied =
        begin_file(expander->text, text, g_strdelimit(display_name, "\"\\\n", '_'));
    g_hash_table_insert(expander->files, g_strdup(display_name), g_strdup(text));
    unsigned line = 1;
    for (const Token *token = (Token *)tokens->data; token->length > 0; token++) {
        if (!is_quoted_include(token))
            continue;
        for (; copied < token->start; copied++) {
            g_string_append_c(expander->text, *copied);
            line += *copied == '\n';
        }
        g_autofree char *included = g_strndup(token[2].start + 1, token[2].length - 2);
        g_autofree char *here = g_strdup_printf("%s:%u: ", display_name, line);
        if (!check_length(expander, display_name, error) ||
            !expand_file(expander, included, here, error))
            return false;
        g_string_append_printf(expander->text, "\n#line %u \"%s\"\n", line, display_name);
        copied = token[2].start + token[2].length;
    }
    g_string_append(expander->text, copied);
    return check_length(expander, display_name, error);
}

// Limits the number of kernels and the length of their heads, since each kernel costs a search of
// the text above it, and of its head for brackets that may not close. Also refuses a directive
// among the parameters.
static bool check_kernel(const char *text, const Token *keyword, unsigned number, GError **error) {
    const Token *end = keyword;
    int depth = 0;
    bool has_directive = false;
    for (; !token_ends_head(end); end++) {
        depth += token_is(end, "(") - token_is(end, ")");
        has_directive |= depth > 0 && token_is(end, "#");
    }
    if (number <= MAX_KERNELS && end - keyword <= MAX_HEAD_LENGTH && !has_directive)
        return true;
    g_autofree char *place = token_place(text, keyword);
    if (has_directive)
        return refusal(error,
                       "%s: this kernel's arguments depend on a condition that only the compiler "
                       "can work out; in a sketch, use #ifdef with a name of your own",
                       place);
    if (number > MAX_KERNELS)
        return refusal(error, "%s: a program may have %d kernels", place, MAX_KERNELS);
    return refusal(error, "%s: a kernel may have %d tokens before its '{'", place, MAX_HEAD_LENGTH);
}

static Source *source_expand(const char *path, SourceReader *read, void *context, GError **error) {
    g_autoptr(GHashTable) seen_paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    const char *extension = strrchr(path, '.');
    const bool is_cuda_c = extension && names_match(extension, ".cu");
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (!expand_file(&(Expander){read, context, seen_paths, text, is_cuda_c, files}, path, "",
                     error))
        return NULL;
    Source *source = g_new0(Source, 1);
    source->text = g_strdup(text->str);
    source->is_cuda_c = is_cuda_c;
    source->files = g_steal_pointer(&files);
    source->signatures = g_ptr_array_new_with_free_func(signature_free);
    return source;
}

static bool begins_kernel(const Source *source, const Token *token) {
    return source->is_cuda_c ? token_is(token, "__global__") : token_is_keyword(token, "kernel");
}

static bool find_kernels(Source *source, const GArray *tokens, GError **error) {
    unsigned kernels = 0;
    for (const Token *token = (Token *)tokens->data; token->length > 0; token++) {
        source->uses_work_groups |= token_is(token, "barrier") || token_is_keyword(token, "local");
        source->reads_grid_size |= token_is(token, "get_global_size") ||
                                   token_is(token, "get_num_groups") ||
                                   token_is(token, "get_work_dim");
        source->uses_host_types |= token_is(token, "KsRandom");
        const bool is_kernel = begins_kernel(source, token);
        if (is_kernel && !check_kernel(source->text, token, ++kernels, error))
            return false;
        Signature *found = is_kernel ? signature_parse(source->text, token) : NULL;
        if (!found)
            continue;
        g_ptr_array_add(source->signatures, found);
        if (!signature_merge((Signature *)source_find(source, found->name), found, error))
            return false;
    }
    return true;
}

Source *source_load(const char *path, SourceReader *read, void *context, GError **error) {
    g_autoptr(Source) source = source_expand(path, read, context, error);
    g_autoptr(GArray) tokens = source ? tokens_scan(source->text) : NULL;
    return tokens && find_kernels(source, tokens, error) ? g_steal_pointer(&source) : NULL;
}

Source *source_load_sketch(const char *path, SourceReader *read, void *context, GStrv defines,
                           GError **error) {
    g_autoptr(Source) source = source_expand(path, read, context, error);
    if (source && source->is_cuda_c)
        blank_host_code(source->text);
    g_autoptr(GHashTable) macros = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GArray) tokens =
        source ? macros_preprocess(macros, source->text, defines, error) : NULL;
    if (!tokens || !find_kernels(source, tokens, error))
        return NULL;
    source->is_sketch = source->is_user_code = true;
    return g_steal_pointer(&source);
}

static void find_plain_kernels(Source *source) {
    g_autoptr(GArray) tokens = tokens_scan(source->text);
    for (const Token *token = (Token *)tokens->data; token->length > 0; token++) {
        Signature *found = begins_kernel(source, token) && source->signatures->len < MAX_KERNELS
                               ? signature_parse(source->text, token)
                               : NULL;
        if (found)
            g_ptr_array_add(source->signatures, found);
    }
    source->is_sketch = source->is_user_code = true;
}

Source *source_load_recorded(const char *path, SourceReader *read, void *context, GError **error) {
    Source *source = source_expand(path, read, context, error);
    if (source)
        find_plain_kernels(source);
    return source;
}

Source *source_of_cuda_program(const char *main_file, GHashTable *files) {
    GString *text = g_string_new(NULL);
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(files), (GCompareFunc)strcmp);
    for (const GList *path = paths; path; path = path->next) {
        g_autofree char *name = g_strdelimit(g_strdup(path->data), "\"\\\n", '_');
        g_string_append_printf(text, "\n#line 1 \"%s\"\n%s", name,
                               (const char *)g_hash_table_lookup(files, path->data));
    }
    Source *source = g_new(Source, 1);
    *source =
        (Source){g_string_free(text, FALSE), g_ptr_array_new_with_free_func(signature_free),
                 g_hash_table_ref(files), .is_cuda_c = true, .main_file = g_strdup(main_file)};
    find_plain_kernels(source);
    return source;
}

Source *source_copy(const Source *source) {
    Source *copy = g_memdup2(source, sizeof *source);
    copy->text = g_strdup(source->text);
    copy->options = g_strdupv(source->options);
    copy->main_file = g_strdup(source->main_file);
    g_ptr_array_ref(copy->signatures);
    g_hash_table_ref(copy->files);
    return copy;
}

void source_free(Source *source) {
    g_strfreev(source->options);
    g_free(source->main_file);
    g_free(source->text);
    g_ptr_array_unref(source->signatures);
    g_hash_table_unref(source->files);
    g_free(source);
}

void source_define(Source *source, const char *definition) {
    g_autofree char *rest = source->text;
    source->text = g_strconcat("\n#define ", definition, "\n", rest, NULL);
}

void source_set_work_dim(Source *source, unsigned dimensions) {
    g_autofree char *rest = source->text;
    source->text =
        g_strdup_printf("\n#undef get_work_dim\n#define get_work_dim() %uU\n%s", dimensions, rest);
}

static char *read_lesson(const char *path, G_GNUC_UNUSED void *context, char **display_name) {
    *display_name = g_path_get_basename(path);
    return g_strdup(embedded_text(path));
}

void source_define_option(Source *source, const char *option) {
    g_auto(GStrv) sides = g_strsplit(option, "=", 2);
    g_autofree char *line = g_strconcat(sides[0], " ", sides[0] && sides[1] ? sides[1] : "1", NULL);
    source_define(source, line);
    if (source->main_file)
        source_add_option(source, g_strconcat("-D", option, NULL));
}

void source_add_option(Source *source, char *option) {
    const unsigned count = source->options ? g_strv_length(source->options) : 0;
    source->options = g_renew(char *, source->options, count + 2);
    source->options[count] = option;
    source->options[count + 1] = NULL;
}

Source *source_of_program(const KsProgram *program, GError **error) {
    if (g_str_has_prefix(program->path, LESSONS_FOLDER)) {
        Source *lesson = source_load_sketch(program->path, read_lesson, NULL, NULL, error);
        if (lesson)
            lesson->is_user_code = false;
        return lesson;
    }
    Source *source = source_load(program->path, source_read_embedded, NULL, error);
    if (source && program->is_in_doubles)
        source_define(source, "KS_DOUBLES");
    return source;
}

const Signature *source_find(const Source *source, const char *kernel) {
    for (size_t i = 0; i < source->signatures->len; i++) {
        const Signature *signature = source->signatures->pdata[i];
        if (strcmp(signature->name, kernel) == 0)
            return signature;
    }
    return NULL;
}

// If a line is a #line directive, returns its file for the caller to free, and gives its number.
static char *line_directive(const char *line, unsigned *number) {
    char *name = NULL;
    if (!g_str_has_prefix(line, "#line "))
        return NULL;
    *number = (unsigned)g_ascii_strtoull(line + strlen("#line "), &name, 10);
    return g_str_has_prefix(name, " \"") ? g_strndup(name + 2, strcspn(name + 2, "\"\n")) : NULL;
}

static const char *next_line(const char *line) {
    const char *end = strchr(line, '\n');
    return end ? end + 1 : NULL;
}

GStrv source_files(const Source *source) {
    GPtrArray *names = g_ptr_array_new();
    for (const char *at = source->text; at; at = next_line(at)) {
        g_autofree char *name = line_directive(at, &(unsigned){0});
        if (name && !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
    return names_sorted(names);
}

char *source_line(const Source *source, const char *file, unsigned line) {
    bool is_in_file = false;
    unsigned number = 0;
    for (const char *at = source->text; at; at = next_line(at)) {
        g_autofree char *name = line_directive(at, &number);
        if (name)
            is_in_file = g_str_equal(name, file);
        else if (number++ == line && is_in_file)
            return token_line(source->text, &(Token){at, 0});
    }
    return g_strdup("");
}
