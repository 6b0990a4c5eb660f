#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for pipe2.
#include "user/program_watcher.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <poll.h>
#include <sys/wait.h>

#include "base/fault.h"
#include "io/file.h"
#include "user/deferred_signals.h"

// The window goes on showing an earlier run if it rejects the later ones. So those are kept while
// they take little space, and the last few in any case.
enum { MIN_KEPT_RUNS = 3, MAX_KEPT_BYTES = 1 << 30, POLL_MILLISECONDS = 50 };

typedef struct {
    char *folder;
    double bytes;
} KeptRun;

static void kept_run_free(void *run) {
    g_free(((KeptRun *)run)->folder);
    g_free(run);
}

struct ProgramWatcher {
    RecordedRun plan;
    pid_t owner, process; // `process` is 0 until it has been started.
    int pipe;             // It carries nothing. The watching process ends when it is closed.
    char *folder, *link;
    unsigned run_count;
    GQueue kept; // Of KeptRun, the oldest first.
    double kept_bytes;
    GHashTable *files; // From each path that is watched to its version when that was last noted.
};

ProgramWatcher *program_watcher_new(const RecordedRun *plan, GError **error) {
    char *folder = g_dir_make_tmp("kernelscope-XXXXXX", error);
    if (!folder)
        return NULL;
    const ProgramWatcher watcher = {
        *plan,
        getpid(),
        .pipe = -1,
        folder,
        g_build_filename(folder, "recording", NULL),
        .files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    g_hash_table_insert(watcher.files, g_strdup(plan->recipe.path), NULL);
    EACH_VALUE (plan->recipe.more_files, path)
        if (**path != '-')
            g_hash_table_insert(watcher.files, g_strdup(*path), NULL);
    return g_memdup2(&watcher, sizeof watcher);
}

void program_watcher_free(ProgramWatcher *watcher) {
    if (watcher->pipe >= 0)
        close(watcher->pipe);
    if (getpid() == watcher->owner && watcher->process > 0)
        waitpid(watcher->process, NULL, 0);
    if (getpid() == watcher->owner)
        remove_tree(watcher->folder);
    g_queue_clear_full(&watcher->kept, kept_run_free);
    g_hash_table_unref(watcher->files);
    g_free(watcher->folder);
    g_free(watcher->link);
    g_free(watcher);
}

const char *program_watcher_recording(const ProgramWatcher *watcher) {
    return watcher->link;
}

// Files.

static char *version_of(const char *path) {
    GStatBuf status = {0};
    g_stat(path, &status);
    return g_strdup_printf("%lld.%ld %lld", (long long)status.st_mtime, status.st_mtim.tv_nsec,
                           (long long)status.st_size);
}

// Returns whether a file has changed since its version was noted. With `notes`, it is noted again.
static bool look_at_files(const ProgramWatcher *watcher, bool notes) {
    bool has_changed = false;
    GHashTableIter files;
    g_hash_table_iter_init(&files, watcher->files);
    for (void *path, *known; g_hash_table_iter_next(&files, &path, &known);) {
        g_autofree char *version = version_of(path);
        has_changed |= g_strcmp0(version, known) != 0;
        if (notes)
            g_hash_table_iter_replace(&files, g_steal_pointer(&version));
    }
    return has_changed;
}

static bool has_window_closed(const ProgramWatcher *watcher, int milliseconds) {
    return poll(&(struct pollfd){watcher->pipe, POLLIN}, 1, milliseconds) > 0;
}

static bool is_outdated(void *context) {
    const ProgramWatcher *watcher = context;
    return getpid() != watcher->owner &&
           (has_window_closed(watcher, 0) || look_at_files(watcher, false));
}

// Runs.

// Takes ownership of the folder's name.
static void publish(ProgramWatcher *watcher, char *folder, double bytes) {
    g_autofree char *next = g_strconcat(watcher->link, ".next", NULL);
    if (symlink(folder, next) != 0 || rename(next, watcher->link) != 0)
        log_error("cannot link to '%s': %s", folder, g_strerror(errno));
    g_queue_push_tail(&watcher->kept, g_memdup2(&(KeptRun){folder, bytes}, sizeof(KeptRun)));
    watcher->kept_bytes += bytes;
    while (bytes > 0 && watcher->kept.length > MIN_KEPT_RUNS &&
           watcher->kept_bytes > MAX_KEPT_BYTES) {
        KeptRun *oldest = g_queue_pop_head(&watcher->kept);
        remove_tree(oldest->folder);
        watcher->kept_bytes -= oldest->bytes;
        kept_run_free(oldest);
    }
}

int64_t program_watcher_record(ProgramWatcher *watcher, int *status, GError **error) {
    g_autofree char *folder = g_strdup_printf("%s/run-%u", watcher->folder, ++watcher->run_count);
    CapturePlan capture = watcher->plan.capture;
    capture.recording.folder = folder;
    capture.should_stop = is_outdated;
    capture.context = watcher;
    look_at_files(watcher, true);
    g_autoptr(CaptureServer) server = capture_server_new(&capture, error);
    if (!server)
        return -1;
    g_auto(GStrv) originals = recording_original_files(server->writer);
    EACH_VALUE (originals, path)
        if (!g_hash_table_contains(watcher->files, *path))
            g_hash_table_insert(watcher->files, g_strdup(*path), version_of(*path));
    ProgramPlan run = watcher->plan.run;
    g_autoptr(ProgramBuild) build = program_build(watcher->plan.recipe, error);
    run.build = build;
    run.capture = server;
    if (build)
        *status = program_run(&run);
    else
        recording_finish(server->writer, (*error)->message, NULL);
    if (is_outdated(watcher))
        remove_tree(folder);
    else
        publish(watcher, g_steal_pointer(&folder), recording_bytes(server->writer));
    if (server->note)
        log_error("%s", server->note);
    g_autofree char *reason = capture_server_explain_none(server);
    if (build && server->recorded == 0 && !server->has_killed && !signals_deferred())
        log_error("there is no launch to show: %s", reason);
    return build ? (int64_t)server->recorded : -1;
}

// Editors save in several operations, so a run waits until the files have stopped changing.
static void watch(ProgramWatcher *watcher) {
    for (bool is_due = false; !has_window_closed(watcher, POLL_MILLISECONDS);) {
        const bool has_changed = look_at_files(watcher, true);
        g_autoptr(GError) error = NULL;
        if (is_due && !has_changed) {
            lseek(STDIN_FILENO, 0, SEEK_SET);
            log_error("running %s again", watcher->plan.recipe.path);
            program_watcher_record(watcher, &(int){0}, &error);
        }
        if (error && !error_fault(error)) // The window reports a build's errors itself.
            log_error("%s", error->message);
        is_due = has_changed;
    }
}

// The signals that end the window reach this process too, which must live to tidy up.
void program_watcher_start(ProgramWatcher *watcher) {
    int ends[2];
    fflush(NULL);
    if (pipe2(ends, O_CLOEXEC) != 0 || (watcher->process = fork()) < 0) {
        log_error("cannot watch the program's files: %s", g_strerror(errno));
        return;
    }
    const bool is_watcher = watcher->process == 0;
    watcher->pipe = ends[!is_watcher];
    close(ends[is_watcher]);
    if (!is_watcher)
        return;
    signals_defer();
    watch(watcher);
    remove_tree(watcher->folder);
    _exit(STATUS_DONE);
}
