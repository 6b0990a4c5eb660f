#include "user/trial.h"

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
#include "user/trial_court.h"
#include "user/vigil.h"

extern char **environ;

struct Trial {
    const Guest *guest;
    bool fast_math;
    char *folder;
    Pulse *pulse;
    Vigil vigil;
    pid_t court;     // Or 0.
    pid_t dismissed; // The one before, until it has been waited for. Or 0.
    int line;        // A socket to the present one.
    Word device;
    double began;
};

static char *path_in(const Trial *trial, const char *name) {
    return g_build_filename(trial->folder, name, NULL);
}

Trial *trial_new(const Guest *guest, bool fast_math, const char *folder, double time_limit) {
    Trial *trial = g_new(Trial, 1);
    *trial = (Trial){guest, fast_math, g_strdup(folder)};
    g_autofree char *path = path_in(trial, "pulse");
    const int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    trial->pulse =
        file >= 0 && ftruncate(file, sizeof(Pulse)) == 0 ? shared_page(file, sizeof(Pulse)) : NULL;
    trial->vigil = (Vigil){trial->pulse, time_limit};
    if (file >= 0)
        close(file);
    return trial;
}

// A GPU's driver may take seconds to clear up after a process, so this one is not waited for yet.
static void dismiss(Trial *trial, bool is_ending_anyway) {
    if (trial->dismissed > 0)
        waitpid(trial->dismissed, NULL, 0);
    if (trial->court > 0 && !is_ending_anyway)
        kill(trial->court, SIGKILL);
    if (trial->court > 0)
        close(trial->line);
    trial->dismissed = trial->court;
    trial->court = 0;
}

void trial_free(Trial *trial) {
    dismiss(trial, false);
    dismiss(trial, false);
    g_free(trial->folder);
    g_free(trial);
}

// It is spawned, as drivers do not survive a fork. What the kernels print there goes nowhere.
void trial_prepare(Trial *trial, const char *device) {
    if (trial->court > 0 && waitpid(trial->court, NULL, WNOHANG) != 0) {
        close(trial->line);
        trial->court = 0;
    }
    int ends[2];
    g_strlcpy(trial->device.text, device, sizeof trial->device.text);
    if (trial->court > 0 || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    char *const arguments[] = {"kernelscope", "--trial",          trial->folder,
                               "--device",    trial->device.text, NULL};
    trial->line = ends[0];
    if (posix_spawn(&trial->court, "/proc/self/exe", &files, NULL, arguments, environ) != 0) {
        trial->court = 0;
        close(ends[0]);
    }
    posix_spawn_file_actions_destroy(&files);
    close(ends[1]);
}

// A camera or a pipe cannot be opened twice, so there the sample stands in, from its start.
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

bool trial_begin(Trial *trial, const char *device, const Edition *edition, const Snapshot *state,
                 GError **error) {
    const Guest *guest = trial->guest;
    g_autofree char *state_path = path_in(trial, "trial.npz");
    g_autofree char *case_path = path_in(trial, "case");
    g_autoptr(GVariant) facts = g_variant_ref_sink(g_variant_new(
        CASE_FORMAT, device, guest->target ? guest->target : "", state->scene->sim->name,
        edition_pack(edition), guest->defines ? guest->defines : (char *[]){NULL}, trial->fast_math,
        state->scene->loads == NULL));
    trial_prepare(trial, device);
    if (!trial->court || !trial->pulse)
        return failure(error, "cannot start a process to try the kernels in");
    *trial->pulse = (Pulse){0};
    trial->began = now();
    return write_state(guest->sims, state, state_path, error) &&
           g_file_set_contents_full(case_path, g_variant_get_data(facts),
                                    (gssize)g_variant_get_size(facts),
                                    G_FILE_SET_CONTENTS_CONSISTENT, 0600, error) &&
           (send(trial->line, "", 1, MSG_NOSIGNAL) == 1 ||
            failure(error, "cannot reach the process that tries kernels: %s", g_strerror(errno)));
}

bool trial_has_ended(Trial *trial, double seconds, GError **error) {
    struct pollfd line = {trial->line, POLLIN};
    Verdict verdict = {0};
    const bool has_spoken = poll(&line, 1, (int)(1000 * seconds)) > 0;
    const bool is_stuck = !has_spoken && vigil_is_stuck(&trial->vigil);
    const bool is_late =
        !has_spoken && trial->pulse->beats % 2 == 0 && now() - trial->began > LONGEST_BUILD_SECONDS;
    if (!has_spoken && !is_stuck && !is_late)
        return false;
    const bool has_verdict =
        has_spoken && recv(trial->line, &verdict, sizeof verdict, 0) == sizeof verdict;
    if (has_verdict && verdict.status != STATUS_DONE)
        g_set_error(error, KERNELSCOPE_ERROR, (int)verdict.status, "%.*s", (int)sizeof verdict.text,
                    verdict.text);
    if (has_verdict && (verdict.status == STATUS_DONE || verdict.status == STATUS_REFUSED))
        return true;

    // After any other verdict, its memory or its device cannot be trusted.
    int status = 0;
    dismiss(trial, has_spoken);
    if (has_spoken && !has_verdict && waitpid(trial->dismissed, &status, 0) > 0)
        trial->dismissed = 0;
    g_autofree char *fate = vigil_verdict(&trial->vigil, is_stuck, status);
    if (!has_verdict)
        (void)failure(error, "%s", is_late ? "the kernels took too long to build" : fate);
    const Word device = trial->device;
    trial_prepare(trial, device.text);
    return true;
}
