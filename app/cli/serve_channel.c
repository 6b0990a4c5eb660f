#include "cli/serve_channel.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/json.h"

// How long the process gets to finish its files and exit by itself, once the client has gone.
enum { EXIT_GRACE_MICROSECONDS = 500000 };

struct Channel {
    ShortString kind;
    int socket, shared_file;
    GIOChannel *lines;
};

// Returns -1 unless the text is the number of an open descriptor.
static int take_descriptor(const char *text) {
    uint64_t number = 0;
    return parse_count(text, "", INT32_MAX, &number, NULL) &&
                   fcntl((int)number, F_SETFD, FD_CLOEXEC) == 0
               ? (int)number
               : -1;
}

Channel *channel_new(const char *serve, GError **error) {
    g_auto(GStrv) parts = g_strsplit(serve, ",", 0);
    const int socket = g_strv_length(parts) == 3 ? take_descriptor(parts[1]) : -1;
    const int shared_file = socket < 0 ? -1 : take_descriptor(parts[2]);
    if (shared_file < 0) {
        (void)refusal(error, "--serve is only for the Python package");
        return NULL;
    }
    Channel *channel = g_new(Channel, 1);
    *channel =
        (Channel){short_string(parts[0]), socket, shared_file, g_io_channel_unix_new(socket)};
    g_io_channel_set_encoding(channel->lines, NULL, NULL);
    g_io_channel_set_line_term(channel->lines, "\n", 1);
    return channel;
}

void channel_free(Channel *channel) {
    g_io_channel_unref(channel->lines);
    g_free(channel);
}

bool channel_is_for(const Channel *channel, const char *kind) {
    return g_str_equal(channel->kind.text, kind);
}

static void *await_hang_up(void *socket) {
    struct pollfd watched = {GPOINTER_TO_INT(socket)}; // POLLHUP is reported without being asked.
    while (poll(&watched, 1, -1) < 0 && errno == EINTR)
        continue;
    g_usleep(EXIT_GRACE_MICROSECONDS);
    _exit(STATUS_FAILED);
}

// The thread blocks every signal, so that it takes none that another thread waits for.
void channel_exit_with_client(const Channel *channel) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    if (pthread_create(&thread, NULL, await_hang_up, GINT_TO_POINTER(channel->socket)) == 0)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

json_t *channel_receive(Channel *channel) {
    for (;;) {
        g_autofree char *line = NULL;
        if (g_io_channel_read_line(channel->lines, &line, NULL, NULL, NULL) != G_IO_STATUS_NORMAL)
            return NULL;
        json_auto_t *request = json_loads(line, 0, NULL);
        if (json_is_object(request))
            return json_incref(request);
    }
}

void channel_stop_receiving(Channel *channel) {
    shutdown(channel->socket, SHUT_RD);
}

const char *request_text(const json_t *request, const char *name) {
    const char *text = json_string_value(json_object_get(request, name));
    return text ? text : "";
}

size_t request_size(const json_t *request, const char *name) {
    return (size_t)MAX(json_integer_value(json_object_get(request, name)), 0);
}

bool request_is(const json_t *request, const char *name) {
    return g_str_equal(request_text(request, "op"), name);
}

// Takes ownership of the message. A failure means that the client has gone, and needs no report.
static void send_line(const Channel *channel, json_t *message) {
    fflush(stdout);
    char *text = json_dumps(message, JSON_COMPACT);
    g_autofree char *line = g_strconcat("\n", text, "\n", NULL);
    free(text);
    json_decref(message);
    for (const char *rest = line; *rest;) {
        const ssize_t sent = send(channel->socket, rest, strlen(rest), MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return;
        rest += MAX(sent, 0);
    }
}

void channel_reply(Channel *channel, const json_t *request, json_t *reply, const GError *error) {
    json_t *faults = json_array();
    if (error && error_fault(error))
        json_array_append_new(faults, json_fault(error_fault(error), error->message));
    json_object_update_new(
        reply, json_pack("{sO? so so}", "id", json_object_get(request, "id"), "error",
                         error ? json_text(error->message) : json_null(), "faults", faults));
    send_line(channel, reply);
}

void channel_report_exit(Channel *channel, Status status) {
    send_line(channel,
              json_pack("{si so so}", "exit", (int)status, "error",
                        json_text_or_null(status == STATUS_DONE ? NULL : fault_log_last_message()),
                        "faults", json_logged_faults()));
}

typedef struct {
    void *start;
    size_t size;
} Mapping;

static void unmap(void *data) {
    const Mapping *mapping = data;
    munmap(mapping->start, mapping->size);
    g_free(data);
}

GBytes *channel_map(const Channel *channel, size_t min_size, GError **error) {
    struct stat file = {0};
    int problem = fstat(channel->shared_file, &file) == 0 ? 0 : errno;
    Mapping mapping = {MAP_FAILED, MAX(MAX(min_size, 1), (size_t)file.st_size)};
    if (problem == 0 && mapping.size > (size_t)file.st_size)
        problem = posix_fallocate(channel->shared_file, 0, (off_t)mapping.size);
    if (problem == 0)
        mapping.start = mmap(NULL, mapping.size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE,
                             channel->shared_file, 0);
    if (mapping.start != MAP_FAILED)
        return g_bytes_new_with_free_func(mapping.start, mapping.size, unmap,
                                          g_memdup2(&mapping, sizeof mapping));
    (void)failure(error, "cannot share %s of memory: %s", format_bytes((double)mapping.size).text,
                  g_strerror(problem ? problem : errno));
    return NULL;
}
