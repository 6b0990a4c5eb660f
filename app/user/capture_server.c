#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for accept4.
#include "user/capture_server.h"

#include <poll.h>
#include <signal.h>
#include <sys/wait.h>

#include "compile/mangling.h"
#include "io/file.h"
#include "user/recording.h"

enum { POLL_MILLISECONDS = 20, MAX_SMALL_FIELD = 16 << 20 };

static char *socket_path(const CaptureServer *server) {
    return g_build_filename(server->folder, "socket", NULL);
}

static bool start_listening(CaptureServer *server, GError **error) {
    g_autofree char *path = socket_path(server);
    struct sockaddr_un address = {AF_UNIX};
    if (g_strlcpy(address.sun_path, path, sizeof address.sun_path) >= sizeof address.sun_path)
        return failure(error, "'%s' is too long a path for a socket; set TMPDIR to a shorter one",
                       path);
    server->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return (server->listener >= 0 &&
            bind(server->listener, (const struct sockaddr *)&address, sizeof address) == 0 &&
            listen(server->listener, SOMAXCONN) == 0) ||
           failure(error, "cannot listen at '%s': %s", path, g_strerror(errno));
}

CaptureServer *capture_server_new(const CapturePlan *plan, GError **error) {
    g_autoptr(CaptureServer) server = g_new(CaptureServer, 1);
    *server = (CaptureServer){*plan, .listener = -1,
                              .kernel_names =
                                  g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return (server->folder = g_dir_make_tmp("kernelscope-XXXXXX", error)) &&
                   start_listening(server, error) &&
                   (server->writer = recording_create(&plan->recording, error))
               ? g_steal_pointer(&server)
               : NULL;
}

void capture_server_free(CaptureServer *server) {
    ks_capture_close(&server->listener);
    if (server->folder)
        remove_tree(server->folder);
    g_clear_pointer(&server->writer, recording_writer_free);
    g_hash_table_unref(server->kernel_names);
    g_free(server->folder);
    g_free(server->note);
    g_free(server);
}

void capture_server_announce(const CaptureServer *server) {
    g_autofree char *path = socket_path(server);
    g_setenv(KS_CAPTURE_VARIABLE, path, TRUE);
    close(server->listener);
}

// Takes ownership of `note`. The program then runs on at its own speed.
static void stop_recording(CaptureServer *server, char *note) {
    ks_capture_close(&server->listener);
    g_free(server->note);
    server->note = note;
}

static bool is_readable(CaptureServer *server, int file) {
    if (server->plan.should_stop && server->plan.should_stop(server->plan.context))
        server->has_killed = kill(server->program, SIGKILL) == 0;
    return poll(&(struct pollfd){file, POLLIN}, 1, POLL_MILLISECONDS) > 0;
}

static bool receive(CaptureServer *server, int connection, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t count = recv(connection, (char *)bytes + done, size - done, MSG_DONTWAIT);
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || (errno != EAGAIN && errno != EINTR))
            return false;
        else
            is_readable(server, connection);
    }
    return true;
}

// Returns false at the end of the connection, and for a launch that is too large.
static bool receive_field(CaptureServer *server, int connection, CapturedLaunch *launch,
                          GError **error) {
    KsFieldHeader header;
    if (!receive(server, connection, &header, sizeof header))
        return false;
    const double max_bytes = server->plan.recording.max_bytes;
    double size = (double)header.size;
    EACH_BUFFER(launch, buffer)
    size += header.field == KS_FIELD_BEFORE ? (double)g_bytes_get_size(buffer->before) : 0;
    const bool is_array = header.field == KS_FIELD_BEFORE || header.field == KS_FIELD_AFTER;
    void *data =
        size <= (is_array ? max_bytes : MAX_SMALL_FIELD) ? g_try_malloc(header.size + 1) : NULL;
    if (!data)
        return refusal(error, RECORDING_IS_FULL, format_bytes(max_bytes).text);
    g_autoptr(GBytes) bytes = g_bytes_new_take(data, header.size);
    return receive(server, connection, data, header.size) &&
           captured_launch_add(launch, header.field, bytes);
}

// A kernel may be named with its namespace or its template's arguments, or without.
static bool is_chosen(const CaptureServer *server, const char *symbol) {
    if (!server->plan.kernels)
        return true;
    g_autofree char *demangled = demangle(symbol);
    g_autofree char *name = demangled_short_name(demangled, false);
    g_autofree char *instance = demangled_short_name(demangled, true);
    g_hash_table_add(server->kernel_names, g_strdup(name));
    EACH_VALUE (server->plan.kernels, wanted) {
        const bool has_arguments = strchr(*wanted, '<') != NULL;
        g_auto(GStrv) words = g_strsplit(*wanted, " ", 0);
        g_autofree char *joined = g_strjoinv("", words);
        g_autofree char *typed = demangled_short_name(joined, true);
        if (g_str_equal(typed, has_arguments ? instance : name))
            return true;
    }
    return false;
}

static void serve_launch(CaptureServer *server, int connection) {
    g_autoptr(CapturedLaunch) launch = captured_launch_new();
    g_autoptr(GError) error = NULL;
    if (!receive_field(server, connection, launch, NULL) || !launch->kernel)
        return;
    server->seen++;
    if (!is_chosen(server, launch->kernel) || ++server->counted < server->plan.first)
        return;
    if (server->counted > server->plan.last) {
        stop_recording(server, g_strdup_printf("the program went on after launch %s; --launches "
                                               "chooses others",
                                               count_text(server->plan.last).text));
        return;
    }
    send(connection, "\1", 1, MSG_NOSIGNAL);
    while (receive_field(server, connection, launch, &error))
        continue;
    server->missed += !error && !launch->has_started;
    if (!error && launch->has_started && !launch->was_rejected)
        server->recorded += recording_add_launch(server->writer, launch, server->seen, &error);
    server->has_failed = error && error->code == STATUS_FAILED;
    if (error)
        stop_recording(server, g_strdup_printf("the recording ends before launch %s: %s",
                                               count_text(server->counted).text, error->message));
}

char *capture_server_explain_none(const CaptureServer *server) {
    if (server->seen == 0)
        return g_strdup("the program launched no kernel");
    if (server->counted > 0)
        return g_strdup_printf("the program had %s launch%s, and none of those that were asked for "
                               "could be kept",
                               count_text(server->counted).text,
                               plural_ending("launch", (double)server->counted));
    g_autofree char **names = (char **)g_hash_table_get_keys_as_array(server->kernel_names, NULL);
    g_autofree char *list = g_strjoinv(", ", names);
    return g_strconcat("--only names none of the program's kernels, which are ", list, NULL);
}

static char *describe_ending(const CaptureServer *server, int status) {
    if (server->note)
        return g_strdup(server->note);
    if (WIFSIGNALED(status))
        return g_strdup_printf("the program was ended by a signal: %s",
                               g_strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status) == 0
               ? NULL
               : g_strdup_printf("the program ended with status %d", WEXITSTATUS(status));
}

int capture_server_run(CaptureServer *server, pid_t program) {
    server->program = program;
    int status = 0;
    while (true) {
        const int connection = is_readable(server, server->listener)
                                   ? accept4(server->listener, NULL, NULL, SOCK_CLOEXEC)
                                   : -1;
        if (connection >= 0) {
            serve_launch(server, connection);
            close(connection);
        } else if (waitpid(program, &status, WNOHANG) != 0) {
            break;
        }
    }
    g_autofree char *ending = describe_ending(server, status);
    g_autoptr(GError) error = NULL;
    if (!recording_finish(server->writer, ending, &error) && !server->has_failed) {
        server->has_failed = true;
        stop_recording(server, g_strdup(error->message));
    }
    return status;
}
