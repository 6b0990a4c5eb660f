// The connection to the client, which is the Python package. The client starts this process with
// two open descriptors: a socket, on which each request and each reply is one line of JSON, and a
// file in memory, which holds the arrays of the request under way.
#ifndef CLI_SERVE_CHANNEL_H
#define CLI_SERVE_CHANNEL_H

#include <jansson.h>

#include "base/error.h"

typedef struct Channel Channel;

// Takes the value of --serve, which is KIND,SOCKET,FILE. The two descriptors stay open until the
// process ends, but programs that it starts do not get them.
Channel *channel_new(const char *serve, GError **error);
void channel_free(Channel *channel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Channel, channel_free)

// Whether that KIND is `kind`.
bool channel_is_for(const Channel *channel, const char *kind);

// Starts a thread that ends the process soon after the client has closed its end, even if a kernel
// hangs. The system closes that end however the client dies. fork() does not copy the thread.
void channel_exit_with_client(const Channel *channel);

// Waits for the next request, and returns it as a new reference. Returns NULL at the end. A line
// that is not a JSON object is passed over, as an interrupted client may leave one unfinished.
json_t *channel_receive(Channel *channel);

// Makes channel_receive() return NULL, also if another thread is waiting in it.
void channel_stop_receiving(Channel *channel);

// Returns a text of a request, or "" if it has none of that name.
const char *request_text(const json_t *request, const char *name);

// Returns a whole number of a request, or 0 if it has none of that name, or a negative one.
size_t request_size(const json_t *request, const char *name);

// Returns whether the request's "op" is `name`.
bool request_is(const json_t *request, const char *name);

// Sends `reply`, and takes ownership of it. It first gets the request's "id", and the "error" and
// "faults" of `error`, which may be NULL. What kernels have printed is flushed before it.
void channel_reply(Channel *channel, const json_t *request, json_t *reply, const GError *error);

// Tells the client that the process is about to exit, with the last error and the logged faults.
void channel_report_exit(Channel *channel, Status status);

// Maps the whole shared file, after making it at least `min_size` bytes long. The bytes may be
// written to, and stay mapped until the caller drops the reference.
GBytes *channel_map(const Channel *channel, size_t min_size, GError **error);

#endif
