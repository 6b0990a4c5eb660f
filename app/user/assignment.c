#include "user/assignment.h"

#include <string.h>

#include "core/settings.h"
#include "io/file.h"
#include "media/array_file.h"
#include "user/puzzle_files.h"

enum { DEFAULT_MAX_INSTRUCTIONS = 10000000, MAX_CASE_BYTES = 64 << 20 };

static void test_case_clear(void *data) {
    TestCase *test_case = data;
    scene_free(test_case->scene);
    g_ptr_array_unref(test_case->loads);
    g_ptr_array_unref(test_case->expected);
}

void assignment_free(Assignment *assignment) {
    g_array_unref(assignment->cases);
    g_clear_pointer(&assignment->sketch, sketch_free);
    g_clear_pointer(&assignment->source_set, source_set_unref);
    g_free(assignment->name);
    g_free(assignment);
}

// `word` is BUFFER=FILE.
static bool read_array(const Assignment *assignment, const KsShape *shapes, const char *word,
                       bool is_expected, TestCase *test_case, GError **error) {
    g_auto(GStrv) sides = g_strsplit(word ? word : "", "=", 2);
    if (!sides[0] || !sides[1])
        return refusal(error, "'load' and 'expect' are followed by BUFFER=FILE");
    const int index = buffer_find(&assignment->sketch->sim, sides[0], error);
    if (index < 0)
        return false;
    const SketchBuffer *buffer = &assignment->sketch->buffers[index];
    if (is_expected && !buffer->is_answer)
        return refusal(error, "'%s' is not on the 'answer' line, so it is not compared", sides[0]);
    g_autofree char *path = path_from(assignment->source_set->folder, sides[1]);
    g_autoptr(Array) array =
        check_not_pipe(path, error)
            ? array_read(path, buffer->declared.type,
                         buffer->lanes == 3 || buffer->lanes == 4 ? buffer->lanes : 1, error)
            : NULL;
    if (!array) {
        g_prefix_error(error, "cannot read '%s': ", path);
        return false;
    }
    if (!shape_fits(array->shape, shapes[index])) {
        g_autofree char *has = shape_text(array->shape);
        g_autofree char *needs = shape_text(shapes[index]);
        return refusal(error, "'%s' has the shape %s, and in this case '%s' has %s", path, has,
                       sides[0], needs);
    }
    GPtrArray *contents = is_expected ? test_case->expected : test_case->loads;
    if (contents->pdata[index])
        return refusal(error, "'%s' is given two files", sides[0]);
    contents->pdata[index] = g_bytes_ref(array->values);
    return true;
}

static bool names_file(const char *word) {
    return names_match(word, "load") || names_match(word, "expect");
}

static bool apply_settings(Scene *scene, GStrv words, GError **error) {
    for (char **word = words; *word; word += names_file(*word) && word[1] ? 2 : 1) {
        g_auto(GStrv) sides = g_strsplit(*word, "=", 2);
        if (names_file(*word))
            continue;
        if (!sides[0] || !sides[1])
            return refusal(error, "expected NAME=VALUE, 'load' or 'expect', and not '%s'", *word);
        if (names_match(sides[0], "seed")
                ? !parse_count(sides[1], "seed", UINT32_MAX, &scene->seed, error)
                : !scene_set(scene, sides[0], sides[1], error))
            return false;
    }
    return true;
}

// Comments go, and so do spaces round an equals sign and commas between settings.
static GStrv split_case(const char *text, GError **error) {
    g_autoptr(GRegex) loose =
        g_regex_new("\\s*(=)\\s*|,(?=\\s)|(?<!\\S)//.*", G_REGEX_RAW, 0, NULL);
    g_autofree char *tidy = g_regex_replace(loose, text, -1, 0, "\\1", 0, NULL);
    GStrv words = NULL;
    if (!*g_strstrip(tidy))
        return g_new0(char *, 1);
    if (!g_shell_parse_argv(tidy, NULL, &words, NULL))
        (void)refusal(error, "a quote is not closed");
    return words;
}

static bool read_case(const Assignment *assignment, TestCase *test_case, GError **error) {
    const KsSim *sim = &assignment->sketch->sim;
    g_auto(GStrv) words = split_case(test_case->test->text, error);
    g_autofree KsShape *shapes = words && apply_settings(test_case->scene, words, error)
                                     ? scene_layout(test_case->scene, error)
                                     : NULL;
    if (!shapes)
        return false;
    double bytes = 0;
    for (size_t i = 0; i < sim->buffers_count; i++)
        bytes += shape_bytes(sim->buffers[i]->type, shapes[i]);
    if (bytes > MAX_CASE_BYTES)
        return refusal(error, "its buffers have %s, and a case may have %s",
                       format_bytes(bytes).text, format_bytes(MAX_CASE_BYTES).text);
    for (char **word = words; *word; word++)
        if (names_file(*word) && !read_array(assignment, shapes, word[1],
                                             names_match(*word, "expect"), test_case, error))
            return false;
    return true;
}

static bool check_form(const Assignment *assignment, GError **error) {
    const Sketch *sketch = assignment->sketch;
    const SourceSet *files = assignment->source_set;
    if (g_regex_match_simple("^\\s*//[ \\t]+:\\s*(case|limit|random|answer)\\b",
                             g_hash_table_lookup(files->files, files->sketch),
                             G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_CASELESS, 0))
        return refusal(error,
                       "%s: a line begins with '// :', and would be left out; write '//:', or "
                       "remove the colon",
                       sketch->shown);
    bool has_answer = false;
    for (size_t i = 0; i < sketch->sim.buffers_count; i++)
        has_answer |= sketch->buffers[i].is_answer;
    if (!has_answer || assignment->cases->len == 0)
        return refusal(
            error,
            "%s: an assignment needs a buffer to compare and a case to test, declared in "
            "comments such as these:\n//: answer %s\n//: case small 1 seed=1",
            sketch->shown, sketch->buffers[0].declared.name);
    return (!sketch->has_ladder && !sketch->check_switch && !sketch->assertion) ||
           refusal(error, "%s: an assignment has no 'rung', 'check' or 'assert' lines",
                   sketch->shown);
}

static SourceSet *read_files(const char *name, GError **error) {
    if (has_extension(name, ".cl")) {
        (void)refusal(error, "an assignment is written in CUDA C, in a .cu file");
        return NULL;
    }
    g_autofree char *folder = g_path_get_dirname(name);
    g_autofree char *file = has_extension(name, ".cu") ? g_path_get_basename(name) : NULL;
    return file ? source_set_read(folder, file, error) : puzzle_assignment(name, error);
}

Assignment *assignment_read(const char *name, GError **error) {
    g_autoptr(Assignment) assignment = g_new0(Assignment, 1);
    assignment->cases = g_array_new(FALSE, FALSE, sizeof(TestCase));
    g_array_set_clear_func(assignment->cases, test_case_clear);
    assignment->name = g_strdup(name);
    if (!(assignment->source_set = read_files(name, error)))
        return NULL;
    g_autofree char *puzzle = puzzle_named_in(assignment->source_set);
    if (puzzle) {
        (void)refusal(
            error,
            "'%s' is a submission; the assignment comes first, as in 'kernelscope grade %s %s'",
            name, puzzle, name);
        return NULL;
    }
    const Sketch *sketch = assignment->sketch = sketch_read(assignment->source_set, NULL, error);
    for (size_t i = 0; sketch && i < sketch->test_count; i++) {
        const SketchTest *test = &sketch->tests[i];
        if (test_is_limit(test))
            continue;
        TestCase test_case = {test, scene_new(&sketch->sim), contents_new(&sketch->sim),
                              contents_new(&sketch->sim)};
        g_array_append_val(assignment->cases, test_case);
        if (!read_case(assignment, &test_case, error)) {
            g_prefix_error(error, "%s:%u: ", sketch->shown, test->line);
            return NULL;
        }
    }
    if (!sketch || !check_form(assignment, error))
        return NULL;
    assignment->max_instructions =
        sketch->max_instructions ? sketch->max_instructions : DEFAULT_MAX_INSTRUCTIONS;
    return g_steal_pointer(&assignment);
}

bool assignment_has_file(const Assignment *assignment, const char *path) {
    g_autoptr(GList) names = has_extension(assignment->name, ".cu")
                                 ? g_hash_table_get_keys(assignment->source_set->files)
                                 : NULL;
    for (const GList *name = names; name; name = name->next) {
        g_autofree char *own = source_set_path(assignment->source_set, name->data);
        if (is_same_file(own, path))
            return true;
    }
    return false;
}
