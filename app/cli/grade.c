// The `grade` subcommand. Each submission is graded in a process of its own, so that nothing which
// it does can reach the others. As many run at once as there are cores.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for memfd_create().
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/thread_pool.h"
#include "cli/grade_output.h"
#include "cli/json.h"
#include "cli/json_output.h"
#include "cli/subcommands.h"
#include "io/file.h"
#include "io/protected_files.h"

// The limit on instructions should end a run long before these.
enum { MAX_SECONDS = 600, MAX_MEMORY_GIB = 4 };

typedef struct {
    const char *path; // NULL for the assignment's own solution.
    pid_t process;    // 0 unless it is running.
    int answer;       // A file in memory, which the process writes its JSON to.
    json_t *marks;    // NULL until it has ended.
} Grading;

// Returns the marks, or else an object with `error`.
static json_t *grade_here(const Assignment *assignment, const char *path) {
    g_autoptr(GError) error = NULL;
    g_autoptr(SourceSet) files =
        path ? submission_read(path, assignment, &error) : source_set_ref(assignment->source_set);
    Submission *submission = files ? submission_build(files, assignment, &error) : NULL;
    // A failure, as against a refusal, is the machine's and not the student's.
    const bool is_refused = !submission && path && error_status(error) == STATUS_REFUSED;
    g_autoptr(Grade) grade = submission   ? grade_new(assignment, submission, &error)
                             : is_refused ? grade_of_failure(assignment, error->message)
                                          : NULL;
    if (grade && (path || grade_check_reference(assignment, grade, &error)))
        return marks_of(path ? path : assignment->name, grade);
    g_assert(error);
    return json_pack("{so}", "error", json_text(error->message));
}

static void limit_process(void) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_CPU, &(struct rlimit){MAX_SECONDS, MAX_SECONDS + 1});
#ifndef __SANITIZE_ADDRESS__ // The sanitizer reserves terabytes.
    const rlim_t memory = (rlim_t)MAX_MEMORY_GIB << 30;
    setrlimit(RLIMIT_DATA, &(struct rlimit){memory, memory});
#endif
}

static bool begin(Grading *grading, const Assignment *assignment, GError **error) {
    fflush(NULL);
    grading->answer = memfd_create("marks", MFD_CLOEXEC);
    grading->process = grading->answer < 0 ? -1 : fork();
    if (grading->process != 0)
        return grading->process > 0 ||
               failure(error, "cannot start a process: %s", g_strerror(errno));
    limit_process();
    json_dumpfd(grade_here(assignment, grading->path), grading->answer, 0);
    _exit(STATUS_DONE);
}

static bool end(Grading *grading, const Assignment *assignment, int status, GError **error) {
    lseek(grading->answer, 0, SEEK_SET);
    grading->marks = json_loadfd(grading->answer, 0, NULL);
    close(grading->answer);
    grading->process = 0;
    const char *message = json_string_value(json_object_get(grading->marks, "error"));
    if (grading->marks)
        return !message || refusal(error, "%s", message);
    g_autofree char *reason =
        WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU
            ? g_strdup_printf("it was still running after %d s", MAX_SECONDS)
            : g_strdup_printf(
                  "its run was ended, most likely as it needed more than %d GiB of memory",
                  MAX_MEMORY_GIB);
    if (!grading->path)
        return refusal(error, "the assignment cannot be graded: %s", reason);
    g_autoptr(Grade) grade = grade_of_failure(assignment, reason);
    grading->marks = marks_of(grading->path, grade);
    return true;
}

// Appends the marks to `all` in order, and prints a line for each if it `reports`.
static bool grade_all(Grading *gradings, size_t count, const Assignment *assignment, json_t *all,
                      bool reports, GError **error) {
    size_t begun = 0;
    unsigned running = 0;
    while (json_array_size(all) < count) {
        for (; begun < count && running < thread_pool_size(); running++)
            if (!begin(&gradings[begun++], assignment, error))
                return false;
        int status = 0;
        const pid_t ended = wait(&status);
        if (ended < 0)
            return failure(error, "cannot wait for a process: %s", g_strerror(errno));
        for (size_t i = json_array_size(all); i < begun; i++) {
            running -= gradings[i].process == ended;
            if (gradings[i].process == ended && !end(&gradings[i], assignment, status, error))
                return false;
        }
        for (size_t i = json_array_size(all); i < begun && gradings[i].marks; i++) {
            json_array_append(all, gradings[i].marks);
            if (reports)
                marks_print_line(gradings[i].marks);
        }
    }
    return true;
}

// Returns an array of marks.
static json_t *grade_paths(const Assignment *assignment, char *const *paths, size_t count,
                           bool reports, GError **error) {
    g_autofree Grading *gradings = g_new0(Grading, count);
    for (size_t i = 0; i < count; i++)
        gradings[i].path = paths[i];
    json_auto_t *all = json_array();
    const bool ok = grade_all(gradings, count, assignment, all, reports, error);
    for (size_t i = 0; i < count; i++)
        json_decref(gradings[i].marks);
    return ok ? json_incref(all) : NULL;
}

static bool check_reference(const Assignment *assignment, GError **error) {
    json_auto_t *all = grade_paths(assignment, (char *[]){NULL}, 1, false, error);
    return all != NULL;
}

static bool check_options(const Options *options, GError **error) {
    if (!options_allow(options, "json csv headless", SIZE_MAX, error))
        return false;
    if (!options->words[1] || !options->words[2])
        return refusal(error, "this is written 'kernelscope grade ASSIGNMENT SUBMISSION…'; "
                              "'kernelscope list puzzles' lists the built-in assignments");
    if (options->csvs && (options->csvs[1] || (options->json && g_str_equal(*options->csvs, "-"))))
        return refusal(error,
                       "--csv takes one file here, and cannot share standard output with --json");
    EACH_VALUE (options->words + 2, path) {
        if (!g_file_test(*path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK))
            return refusal(error, "there is no file '%s'", *path);
        protect_input(*path);
    }
    return !options->csvs || !has_extension(*options->csvs, ".cu") ||
           refusal(error, "--csv is followed by the table's name, and '%s' is CUDA C",
                   *options->csvs);
}

static Status grade(const Options *options, GError **error) {
    g_autoptr(Assignment) assignment =
        check_options(options, error) ? assignment_read(options->words[1], error) : NULL;
    g_autoptr(AtomicFile) table = NULL;
    if (!assignment || !grade_check_assignment(assignment, error) ||
        !check_reference(assignment, error) ||
        (options->csvs && !(table = atomic_file_open(*options->csvs, error))))
        return STATUS_REFUSED;
    const size_t count = g_strv_length(options->words + 2);
    const bool prints = !options->json && !(table && g_str_equal(*options->csvs, "-"));
    json_auto_t *all =
        grade_paths(assignment, options->words + 2, count, prints && count > 1, error);
    if (!all)
        return STATUS_FAILED;
    if (prints && count == 1)
        marks_print(json_array_get(all, 0));
    if (options->json)
        json_set_result(count == 1 ? json_incref(json_array_get(all, 0))
                                   : json_pack("{sO}", "submissions", all));
    if (table)
        marks_write_csv(table->stream, all);
    if (table && !atomic_file_commit(table, error))
        return STATUS_FAILED;
    for (size_t i = 0; i < count; i++)
        if (!marks_are_full(json_array_get(all, i)))
            return STATUS_FOUND;
    return STATUS_DONE;
}

Status cli_grade(const Options *options) {
    g_autoptr(GError) error = NULL;
    const Status status = grade(options, &error);
    return error ? error_report(error) : status;
}
