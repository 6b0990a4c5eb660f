#include "user/supervisor.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fault.h"
#include "base/system.h"
#include "core/checkpoint.h"
#include "user/watchdog.h"

enum { MAX_FAILED_STARTS = 3, STATUS_AFTER_SIGNAL = 128 };
static const double snapshot_interval_seconds = 2;
static const double max_snapshot_time_fraction = 0.02;

static sigset_t watched_signals(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    return signals;
}

typedef struct {
    int status; // From waitpid().
    bool was_stuck;
    bool was_asked_to_end;
} ChildExit;

static ChildExit wait_for_child(pid_t child, Watchdog *watchdog) {
    const sigset_t signals = watched_signals();
    const struct timespec poll_interval = {.tv_nsec = 100000000};
    ChildExit child_exit = {0};
    while (waitpid(child, &child_exit.status, WNOHANG) == 0) {
        const int number = sigtimedwait(&signals, NULL, &poll_interval);
        if (number > 0 && number != SIGCHLD)
            child_exit.was_asked_to_end = kill(child, number) == 0;
        if (!child_exit.was_stuck && watchdog_is_stuck(watchdog))
            child_exit.was_stuck = kill(child, SIGKILL) == 0;
    }
    return child_exit;
}

// Writes the cause of a crash or a hang to `fault`. Returns false if the child ended normally, or
// because it was asked to.
static bool record_fault(CrashState *crash_state, const Watchdog *watchdog, ChildExit child_exit) {
    const bool has_crashed =
        child_exit.was_stuck ||
        (crash_state->heartbeat.beats % 2 == 1 && !child_exit.was_asked_to_end) ||
        (WIFSIGNALED(child_exit.status) && !child_exit.was_asked_to_end);
    if (!has_crashed && !crash_state->has_reported_fault)
        return false;
    g_autofree char *result =
        watchdog_explain_ending(watchdog, child_exit.was_stuck, child_exit.status);
    const uint64_t step = crash_state->heartbeat.step;
    if (crash_state->has_reported_fault)
        crash_state->fault[sizeof crash_state->fault - 1] = '\0';
    else if (step > 0)
        g_snprintf(crash_state->fault, sizeof crash_state->fault,
                   "in step %" G_GUINT64_FORMAT "%s, %s", step,
                   crash_state->heartbeat.is_in_batch ? " or a later one" : "", result);
    else
        g_strlcpy(crash_state->fault, result, sizeof crash_state->fault);
    return true;
}

static void report_fault(CrashState *crash_state, ChildExit child_exit, GError **error) {
    Heartbeat *heartbeat = &crash_state->heartbeat;
    heartbeat->kernel[sizeof heartbeat->kernel - 1] =
        heartbeat->place[sizeof heartbeat->place - 1] = '\0';
    (void)failure(error, "%s%s", crash_state->doing, crash_state->fault);
    error_set_fault(error, fault_in_kernel(child_exit.was_stuck ? FAULT_HANG : FAULT_CRASH,
                                           heartbeat->has_others ? "" : heartbeat->kernel,
                                           heartbeat->place));
}

Status supervisor_run(SupervisorPlan plan, Status (*run)(const void *, Supervisor *),
                      const void *data) {
    g_autoptr(GError) error = NULL;
    g_autofree char *folder = plan.replaces_crashed_child || plan.needs_folder
                                  ? g_dir_make_tmp("kernelscope-XXXXXX", &error)
                                  : NULL;
    Supervisor supervisor = {shared_page(-1, sizeof(CrashState)), folder, plan.time_limit};
    CrashState *crash_state = supervisor.crash_state;
    const sigset_t signals = watched_signals();
    sigset_t before;
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &before);
    Status status = STATUS_FAILED;
    for (unsigned failed_starts = 0; !error;) {
        if (crash_state)
            crash_state->heartbeat.time_limit = plan.time_limit;
        const pid_t child = crash_state ? fork() : -1;
        if (child == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            sigprocmask(SIG_SETMASK, &before, NULL);
            return run(data, &supervisor);
        }
        if (child < 0) {
            (void)failure(&error, "cannot start a process: %s", g_strerror(errno));
            break;
        }
        Watchdog watchdog = {&crash_state->heartbeat, plan.time_limit};
        const ChildExit child_exit = wait_for_child(child, &watchdog);
        if (!record_fault(crash_state, &watchdog, child_exit)) {
            status = WIFEXITED(child_exit.status)
                         ? WEXITSTATUS(child_exit.status)
                         : STATUS_AFTER_SIGNAL + WTERMSIG(child_exit.status);
            break;
        }
        failed_starts = crash_state->has_drawn_picture ? 0 : failed_starts + 1;
        if (!plan.replaces_crashed_child || child_exit.was_asked_to_end ||
            failed_starts == MAX_FAILED_STARTS || crash_state->device[0] == '\0' ||
            (WIFSIGNALED(child_exit.status) && WTERMSIG(child_exit.status) == SIGKILL &&
             !child_exit.was_stuck))
            report_fault(crash_state, child_exit, &error);
        crash_state->heartbeat = (Heartbeat){0};
        crash_state->has_reported_fault = crash_state->has_drawn_picture = false;
    }
    for (size_t i = 0; crash_state && i < MAX_LOGS; i++) {
        if (error && crash_state->keeps_logs)
            rename(crash_state->logs[i].temporary, crash_state->logs[i].path);
        unlink(crash_state->logs[i].temporary);
    }
    if (folder)
        remove_tree(folder);
    return error ? error_report(error) : status;
}

void supervisor_register_log(Supervisor *supervisor, size_t index, const AtomicFile *log) {
    g_strlcpy(supervisor->crash_state->logs[index].temporary, log->temporary ? log->temporary : "",
              PATH_MAX);
    g_strlcpy(supervisor->crash_state->logs[index].path, log->path, PATH_MAX);
}

void supervisor_abort_child(Supervisor *supervisor, const char *why) {
    g_strlcpy(supervisor->crash_state->fault, why, sizeof supervisor->crash_state->fault);
    supervisor->crash_state->has_reported_fault = true;
    _exit(STATUS_FAILED);
}

char *supervisor_state_path(const Supervisor *supervisor) {
    return g_build_filename(supervisor->folder, "state.npz", NULL);
}

bool supervisor_save_state(Supervisor *supervisor, Engine *engine) {
    CrashState *crash_state = supervisor->crash_state;
    const double start = now();
    g_strlcpy(crash_state->device, engine_device(engine)->id, sizeof crash_state->device);
    if (engine_is_mid_step(engine) || start < supervisor->next_snapshot_time)
        return false;
    g_autofree char *path = supervisor_state_path(supervisor);
    g_autoptr(Snapshot) snapshot = engine_snapshot(engine, NULL);
    // If this fails, the previously saved state remains.
    if (snapshot && checkpoint_write_scratch(engine_context(engine)->sims, snapshot, path, NULL))
        crash_state->saved_source_set = crash_state->source_sets;
    supervisor->next_snapshot_time =
        now() + fmax(snapshot_interval_seconds, (now() - start) / max_snapshot_time_fraction);
    return true;
}

static char *source_set_file(const Supervisor *supervisor, unsigned number) {
    return g_strdup_printf("%s/source-set-%u", supervisor->folder, number);
}

void supervisor_push_source_set(Supervisor *supervisor, const SourceSet *source_set) {
    g_autofree char *path = source_set_file(supervisor, supervisor->crash_state->source_sets + 1);
    g_autoptr(GVariant) packed = g_variant_ref_sink(source_set_pack(source_set));
    supervisor->crash_state->source_sets += g_file_set_contents_full(
        path, g_variant_get_data(packed), (gssize)g_variant_get_size(packed),
        G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
}

SourceSet *supervisor_source_set(const Supervisor *supervisor, unsigned number) {
    g_autofree char *path = source_set_file(supervisor, number);
    g_autoptr(GBytes) bytes = file_read_unprotected(path, SIZE_MAX, NULL);
    g_autoptr(GVariant) packed = bytes ? g_variant_ref_sink(g_variant_new_from_bytes(
                                             G_VARIANT_TYPE(SOURCE_SET_FORMAT), bytes, FALSE))
                                       : NULL;
    return source_set_unpack(packed);
}
