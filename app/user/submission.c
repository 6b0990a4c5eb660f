#include "user/submission.h"

#include <stdlib.h>

#include "io/file.h"

enum { MAX_VARIABLE_BYTES = 16 << 20 };

typedef struct {
    const char *folder, *main_file;
    const Assignment *assignment;
} Confinement;

// Links are followed first. A class's files may share one folder, so no other .cu file is read.
static bool may_read(const char *path, const void *context) {
    const Confinement *confinement = context;
    g_autofree char *real_folder = realpath(confinement->folder, NULL);
    g_autofree char *inside = g_build_filename(real_folder ? real_folder : "", "/", NULL);
    g_autofree char *real = realpath(path, NULL);
    if (!real || !real_folder || !g_str_has_prefix(real, inside))
        return false;
    if (is_same_file(path, confinement->main_file))
        return !g_file_test(path, G_FILE_TEST_IS_SYMLINK);
    return (has_extension(real, ".h") || has_extension(real, ".cuh") ||
            has_extension(real, ".hpp")) &&
           !assignment_has_file(confinement->assignment, real);
}

// A copy of a public assignment may lie beside the student's file.
static bool is_assignment(const char *path) {
    g_autoptr(GBytes) bytes = g_file_test(path, G_FILE_TEST_IS_REGULAR)
                                  ? file_read_unprotected(path, MAX_SET_FILE_SIZE, NULL)
                                  : NULL;
    size_t size = 0;
    const char *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    g_autofree char *text = g_strndup(size > 0 ? data : "", size);
    return g_regex_match_simple("^[ \\t]*//:[ \\t]*case\\b", text,
                                G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_CASELESS, 0);
}

// Returns the folder's file that has the assignment's name, or else its only .cu file. An unpacked
// archive may have that in one more folder.
// NOLINTNEXTLINE(misc-no-recursion): it follows no links, so it ends with the tree.
static char *find_in_folder(const char *folder, const Assignment *assignment, GError **error) {
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (*name == '.' || g_str_equal(name, "__MACOSX") ||
            g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            continue;
        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(folders, g_steal_pointer(&path));
        else if (has_extension(name, ".cu") && !is_assignment(path))
            g_ptr_array_add(files, g_steal_pointer(&path));
    }
    for (unsigned i = 0; i < files->len; i++) {
        g_autofree char *name = g_path_get_basename(files->pdata[i]);
        if (files->len == 1 || names_match(name, assignment->source_set->sketch))
            return g_strdup(files->pdata[i]);
    }
    if (files->len == 0 && folders->len == 1)
        return find_in_folder(folders->pdata[0], assignment, error);
    (void)refusal(error, "the folder has %u .cu files; it needs one, or one named %s", files->len,
                  assignment->source_set->sketch);
    return NULL;
}

SourceSet *submission_read(const char *path, const Assignment *assignment, GError **error) {
    g_autofree char *file = g_file_test(path, G_FILE_TEST_IS_DIR)
                                ? find_in_folder(path, assignment, error)
                                : g_strdup(path);
    if (!file)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(file);
    g_autofree char *name = g_path_get_basename(file);
    const Confinement confinement = {folder, file, assignment};
    if (!has_extension(name, ".cu"))
        (void)refusal(error, "a submission is CUDA C, in a .cu file");
    else if (!g_file_test(file, G_FILE_TEST_IS_REGULAR) || !may_read(file, &confinement))
        (void)refusal(error, "a submission is a plain file, and no link to one");
    else
        return source_set_read_some(folder, name, may_read, &confinement, error);
    return NULL;
}

// A number may be declared as signed or not, as a call in C would convert it.
static bool accepts_arguments(const Signature *own, const Signature *wanted, GError **error) {
    g_autoptr(GArray) parameters = g_array_new(FALSE, FALSE, sizeof(KernelParameter));
    g_array_append_vals(parameters, wanted->parameters->data, wanted->parameters->len);
    for (unsigned i = 0; i < MIN(parameters->len, own->parameters->len); i++) {
        KernelParameter *given = &g_array_index(parameters, KernelParameter, i);
        const KsType type = g_array_index(own->parameters, KernelParameter, i).type;
        if (!given->is_pointer && (given->type == KS_I32 || given->type == KS_U32) &&
            (type == KS_I32 || type == KS_U32))
            given->type = type;
    }
    Signature lenient = *wanted;
    lenient.parameters = parameters;
    return signature_is_compatible(own, &lenient, error);
}

static bool check_kernels(const Source *source, const Sketch *sketch, GError **error) {
    for (const Action *action = sketch->actions; action < sketch->actions + sketch->action_count;
         action++) {
        if (action->trigger != AT_STEP || action->kind != ACTION_LAUNCH)
            continue;
        const Signature *found = source_find(source, action->kernel.name);
        if (!found)
            return refusal(error, "there is no kernel '%s', which the assignment launches",
                           action->kernel.name);
        if (!accepts_arguments(found, action->signature, error))
            return false;
    }
    return true;
}

static bool check_variables(const SimtModule *module, GError **error) {
    const GArray *variables = module->symbols->variables;
    uint64_t bytes = 0;
    for (unsigned i = 0; i < variables->len; i++)
        bytes += g_array_index(variables, Variable, i).symbol->size;
    return bytes <= MAX_VARIABLE_BYTES ||
           refusal(error, "its __device__ variables have %s, and the limit is %s",
                   format_bytes((double)bytes).text, format_bytes(MAX_VARIABLE_BYTES).text);
}

// One build serves the counts and the checks, as clang's has every access that the source has.
Submission *submission_build(const SourceSet *files, const Assignment *assignment, GError **error) {
    g_autoptr(Submission) submission = g_new0(Submission, 1);
    submission->space = address_space_new(1);
    submission->source = source_set_source(files, &(KsProgram){files->sketch}, NULL, error);
    if (!submission->source)
        return NULL;
    submission->source->is_confined = true;
    submission->module =
        simt_module_build(submission->source, PTX_TO_COUNT, submission->space, error);
    if (!submission->module || !check_kernels(submission->source, assignment->sketch, error) ||
        !check_variables(submission->module, error))
        return NULL;
    submission->variables = dry_run_new(submission->module);
    return g_steal_pointer(&submission);
}

void submission_free(Submission *submission) {
    g_clear_pointer(&submission->variables, dry_run_free);
    g_clear_pointer(&submission->module, simt_module_free);
    g_clear_pointer(&submission->source, source_free);
    address_space_free(submission->space);
    g_free(submission);
}
