#include "user/preflight.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/system.h"
#include "core/checkpoint.h"
#include "core/scene_input.h"
#include "user/preflight_worker.h"
#include "user/watchdog.h"

extern char **environ;

struct Preflight {
    const UserCode *user_code;
    bool fast_math;
    char *folder;
    Heartbeat *heartbeat;
    Watchdog watchdog;
    pid_t worker;      // Or 0.
    pid_t old_worker;  // The previous worker, until it has been waited for. Or 0.
    int worker_socket; // The socket to the current worker.
    ShortString device;
    double start_time;
};

static char *path_in(const Preflight *preflight, const char *name) {
    return g_build_filename(preflight->folder, name, NULL);
}

Preflight *preflight_new(const UserCode *user_code, bool fast_math, const char *folder,
                         double time_limit) {
    Preflight *preflight = g_new(Preflight, 1);
    *preflight = (Preflight){user_code, fast_math, g_strdup(folder)};
    g_autofree char *path = path_in(preflight, "heartbeat");
    const int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    preflight->heartbeat = file >= 0 && ftruncate(file, sizeof(Heartbeat)) == 0
                               ? shared_page(file, sizeof(Heartbeat))
                               : NULL;
    preflight->watchdog = (Watchdog){preflight->heartbeat, time_limit};
    if (file >= 0)
        close(file);
    return preflight;
}

// Ends the worker. A GPU's driver may take seconds to clean up after a process, so the worker is
// not waited for until the next call.
static void stop_worker(Preflight *preflight, bool is_ending_anyway) {
    if (preflight->old_worker > 0)
        waitpid(preflight->old_worker, NULL, 0);
    if (preflight->worker > 0 && !is_ending_anyway)
        kill(preflight->worker, SIGKILL);
    if (preflight->worker > 0)
        close(preflight->worker_socket);
    preflight->old_worker = preflight->worker;
    preflight->worker = 0;
}

void preflight_free(Preflight *preflight) {
    stop_worker(preflight, false);
    stop_worker(preflight, false);
    g_free(preflight->folder);
    g_free(preflight);
}

// The worker is spawned, as drivers do not survive a fork. What its kernels print is discarded.
void preflight_prepare(Preflight *preflight, const char *device) {
    if (preflight->worker > 0 && waitpid(preflight->worker, NULL, WNOHANG) != 0) {
        close(preflight->worker_socket);
        preflight->worker = 0;
    }
    int ends[2];
    g_strlcpy(preflight->device.text, device, sizeof preflight->device.text);
    if (preflight->worker > 0 || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    char *const arguments[] = {"kernelscope", "--preflight",          preflight->folder,
                               "--device",    preflight->device.text, NULL};
    preflight->worker_socket = ends[0];
    if (posix_spawn(&preflight->worker, "/proc/self/exe", &files, NULL, arguments, environ) != 0) {
        preflight->worker = 0;
        close(ends[0]);
    }
    posix_spawn_file_actions_destroy(&files);
    close(ends[1]);
}

// A camera or a pipe cannot be opened twice, so the worker starts on the sample video instead.
static bool write_state(const SimList *sims, const Snapshot *state, const char *path,
                        GError **error) {
    const InputFile *input = state->scene->input;
    if (!state->scene->input_kind->is_streamed || input->video.can_seek || input->video.is_still)
        return checkpoint_write_scratch(sims, state, path, error);
    g_autoptr(Snapshot) fresh = snapshot_new(scene_copy(state->scene), 0);
    g_autoptr(InputFile) sample = input_file_of_video(NULL, error);
    if (sample)
        scene_use_input(fresh->scene, sample);
    g_clear_pointer(&fresh->scene->loads, g_ptr_array_unref);
    return sample && checkpoint_write_scratch(sims, fresh, path, error);
}

bool preflight_begin(Preflight *preflight, const char *device, const SourceSet *source_set,
                     const Snapshot *state, GError **error) {
    const UserCode *user_code = preflight->user_code;
    g_autofree char *state_path = path_in(preflight, "preflight.npz");
    g_autofree char *request_path = path_in(preflight, "request");
    g_autoptr(GVariant) request = g_variant_ref_sink(g_variant_new(
        REQUEST_FORMAT, device, user_code->target ? user_code->target : "", state->scene->sim->name,
        source_set_pack(source_set), user_code->defines ? user_code->defines : (char *[]){NULL},
        preflight->fast_math, state->scene->loads == NULL));
    preflight_prepare(preflight, device);
    if (!preflight->worker || !preflight->heartbeat)
        return failure(error, "cannot start a process to try the kernels in");
    *preflight->heartbeat = (Heartbeat){.time_limit = preflight->watchdog.limit};
    preflight->start_time = now();
    return write_state(user_code->sims, state, state_path, error) &&
           g_file_set_contents_full(request_path, g_variant_get_data(request),
                                    (gssize)g_variant_get_size(request),
                                    G_FILE_SET_CONTENTS_CONSISTENT, 0600, error) &&
           (send(preflight->worker_socket, "", 1, MSG_NOSIGNAL) == 1 ||
            failure(error, "cannot reach the process that tries kernels: %s", g_strerror(errno)));
}

bool preflight_has_ended(Preflight *preflight, double seconds, GError **error) {
    struct pollfd reply = {preflight->worker_socket, POLLIN};
    PreflightResult result = {0};
    const bool is_readable = poll(&reply, 1, (int)(1000 * seconds)) > 0;
    const bool is_stuck = !is_readable && watchdog_is_stuck(&preflight->watchdog);
    const bool is_late = !is_readable && preflight->heartbeat->beats % 2 == 0 &&
                         now() - preflight->start_time > MAX_BUILD_SECONDS;
    if (!is_readable && !is_stuck && !is_late)
        return false;
    const bool has_result =
        is_readable && recv(preflight->worker_socket, &result, sizeof result, 0) == sizeof result;
    if (has_result && result.status != STATUS_DONE)
        g_set_error(error, KERNELSCOPE_ERROR, (int)result.status, "%.*s", (int)sizeof result.text,
                    result.text);
    if (has_result && result.has_fault)
        error_set_fault(error, result.fault);
    if (has_result && (result.status == STATUS_DONE || result.status == STATUS_REFUSED))
        return true;

    // After any other result, the worker's memory and device cannot be trusted.
    int status = 0;
    stop_worker(preflight, is_readable);
    if (is_readable && !has_result && waitpid(preflight->old_worker, &status, 0) > 0)
        preflight->old_worker = 0;
    g_autofree char *explanation = watchdog_explain_ending(&preflight->watchdog, is_stuck, status);
    if (!has_result)
        (void)failure(error, "%s", is_late ? "the kernels took too long to build" : explanation);
    const ShortString device = preflight->device;
    preflight_prepare(preflight, device.text);
    return true;
}
