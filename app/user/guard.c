#include "user/guard.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fault.h"
#include "base/system.h"
#include "core/checkpoint.h"
#include "io/file.h"
#include "user/vigil.h"

enum { MOST_FALSE_STARTS = 3, STATUS_AFTER_SIGNAL = 128 };
static const double keeping_seconds = 2;
static const double keeping_share = 0.02;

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
} Ending;

static Ending watch(pid_t child, Vigil *vigil) {
    const sigset_t signals = watched_signals();
    const struct timespec moment = {.tv_nsec = 100000000};
    Ending ending = {0};
    while (waitpid(child, &ending.status, WNOHANG) == 0) {
        const int number = sigtimedwait(&signals, NULL, &moment);
        if (number > 0 && number != SIGCHLD)
            ending.was_asked_to_end = kill(child, number) == 0;
        if (!ending.was_stuck && vigil_is_stuck(vigil))
            ending.was_stuck = kill(child, SIGKILL) == 0;
    }
    return ending;
}

// False if the child ended of its own accord.
static bool note_fault(Lifeline *lifeline, const Vigil *vigil, Ending ending) {
    const bool was_cut_off = ending.was_stuck ||
                             (lifeline->pulse.beats % 2 == 1 && !ending.was_asked_to_end) ||
                             (WIFSIGNALED(ending.status) && !ending.was_asked_to_end);
    if (!was_cut_off && !lifeline->has_given_up)
        return false;
    g_autofree char *verdict = vigil_verdict(vigil, ending.was_stuck, ending.status);
    const uint64_t step = lifeline->pulse.step;
    if (lifeline->has_given_up)
        lifeline->fault[sizeof lifeline->fault - 1] = '\0';
    else if (step > 0)
        g_snprintf(lifeline->fault, sizeof lifeline->fault, "in step %" G_GUINT64_FORMAT ", %s",
                   step, verdict);
    else
        g_strlcpy(lifeline->fault, verdict, sizeof lifeline->fault);
    return true;
}

static void report_fault(Lifeline *lifeline, Ending ending, GError **error) {
    Pulse *pulse = &lifeline->pulse;
    pulse->kernel[sizeof pulse->kernel - 1] = pulse->place[sizeof pulse->place - 1] = '\0';
    (void)failure(error, "%s%s", lifeline->doing, lifeline->fault);
    error_set_fault(error, fault_in_kernel(ending.was_stuck ? FAULT_HANG : FAULT_CRASH,
                                           pulse->kernel, pulse->place));
}

static void remove_folder(const char *path) {
    g_autoptr(GDir) folder = path ? g_dir_open(path, 0, NULL) : NULL;
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        unlink(file);
    }
    if (folder)
        rmdir(path);
}

Status guard_run(GuardPlan plan, Status (*run)(const void *, Guard *), const void *data) {
    g_autoptr(GError) error = NULL;
    g_autofree char *folder =
        plan.comes_back || plan.needs_folder ? g_dir_make_tmp("kernelscope-XXXXXX", &error) : NULL;
    Guard guard = {shared_page(-1, sizeof(Lifeline)), folder, plan.time_limit};
    Lifeline *lifeline = guard.lifeline;
    const sigset_t signals = watched_signals();
    sigset_t before;
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &before);
    Status status = STATUS_FAILED;
    for (unsigned false_starts = 0; !error;) {
        const pid_t child = lifeline ? fork() : -1;
        if (child == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            sigprocmask(SIG_SETMASK, &before, NULL);
            return run(data, &guard);
        }
        if (child < 0) {
            (void)failure(&error, "cannot start a process: %s", g_strerror(errno));
            break;
        }
        Vigil vigil = {&lifeline->pulse, plan.time_limit};
        const Ending ending = watch(child, &vigil);
        if (!note_fault(lifeline, &vigil, ending)) {
            status = WIFEXITED(ending.status) ? WEXITSTATUS(ending.status)
                                              : STATUS_AFTER_SIGNAL + WTERMSIG(ending.status);
            break;
        }
        false_starts = lifeline->is_settled ? 0 : false_starts + 1;
        if (!plan.comes_back || ending.was_asked_to_end || false_starts == MOST_FALSE_STARTS ||
            lifeline->device[0] == '\0' ||
            (WIFSIGNALED(ending.status) && WTERMSIG(ending.status) == SIGKILL && !ending.was_stuck))
            report_fault(lifeline, ending, &error);
        lifeline->pulse = (Pulse){0};
        lifeline->has_given_up = lifeline->is_settled = false;
    }
    for (size_t i = 0; lifeline && i < MAX_LOGS; i++) {
        if (error && lifeline->keeps_logs)
            rename(lifeline->logs[i].temporary, lifeline->logs[i].path);
        unlink(lifeline->logs[i].temporary);
    }
    remove_folder(folder);
    return error ? error_report(error) : status;
}

void guard_note_log(Guard *guard, size_t index, const NewFile *log) {
    g_strlcpy(guard->lifeline->logs[index].temporary, log->temporary ? log->temporary : "",
              PATH_MAX);
    g_strlcpy(guard->lifeline->logs[index].path, log->path, PATH_MAX);
}

void guard_give_up(Guard *guard, const char *why) {
    g_strlcpy(guard->lifeline->fault, why, sizeof guard->lifeline->fault);
    guard->lifeline->has_given_up = true;
    _exit(STATUS_FAILED);
}

char *guard_state_path(const Guard *guard) {
    return g_build_filename(guard->folder, "state.npz", NULL);
}

bool guard_keep_state(Guard *guard, Engine *engine) {
    Lifeline *lifeline = guard->lifeline;
    const double start = now();
    g_strlcpy(lifeline->device, engine_device(engine)->id, sizeof lifeline->device);
    if (engine_is_mid_step(engine) || start < guard->next_keeping)
        return false;
    g_autofree char *path = guard_state_path(guard);
    g_autoptr(Snapshot) snapshot = engine_snapshot(engine, NULL);
    // If this fails, the one before will have to do.
    if (snapshot && checkpoint_write_scratch(engine_context(engine)->sims, snapshot, path, NULL))
        lifeline->kept_edition = lifeline->editions;
    guard->next_keeping = now() + fmax(keeping_seconds, (now() - start) / keeping_share);
    return true;
}

static char *edition_file(const Guard *guard, unsigned number) {
    return g_strdup_printf("%s/edition-%u", guard->folder, number);
}

void guard_push_edition(Guard *guard, const Edition *edition) {
    g_autofree char *path = edition_file(guard, guard->lifeline->editions + 1);
    g_autoptr(GVariant) packed = g_variant_ref_sink(edition_pack(edition));
    guard->lifeline->editions += g_file_set_contents_full(
        path, g_variant_get_data(packed), (gssize)g_variant_get_size(packed),
        G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
}

Edition *guard_edition(const Guard *guard, unsigned number) {
    g_autofree char *path = edition_file(guard, number);
    g_autoptr(GBytes) bytes = file_peek(path, SIZE_MAX, NULL);
    g_autoptr(GVariant) packed = bytes ? g_variant_ref_sink(g_variant_new_from_bytes(
                                             G_VARIANT_TYPE(EDITION_FORMAT), bytes, FALSE))
                                       : NULL;
    return edition_unpack(packed);
}
