// Receives the launches of a running program, and writes those that are wanted to a recording.
#ifndef USER_CAPTURE_SERVER_H
#define USER_CAPTURE_SERVER_H

#include <sys/types.h>

#include "user/recording_writer.h"

enum { DEFAULT_RECORDED_LAUNCHES = 1000, DEFAULT_RECORDING_MIB = 1024 };

typedef struct {
    RecordingPlan recording;
    GStrv kernels;        // Only launches of these are counted and recorded. NULL for all.
    uint64_t first, last; // Of the launches that are counted, from 1.

    // Is asked often while the program runs, which is killed if it returns true. It may be NULL.
    bool (*should_stop)(void *context);
    void *context;
} CapturePlan;

// Other modules may read the fields.
typedef struct {
    CapturePlan plan;
    RecordingWriter *writer;
    char *folder; // A temporary one, with the socket.
    int listener; // Or -1, once no more launches are wanted.
    pid_t program;
    uint64_t seen, counted, recorded; // Launches.
    uint64_t missed;                  // They were wanted, and the program could not send them.
    GHashTable *kernel_names;         // Under --only, the set of those that were launched.
    char *note;                       // Why the recording has ended before the program. Or NULL.
    bool has_killed;                  // The plan has asked to stop.
    bool has_failed;                  // That was an error, and not a limit.
} CaptureServer;

// Begins the recording. All that `plan` points to must outlive the server.
CaptureServer *capture_server_new(const CapturePlan *plan, GError **error);
void capture_server_free(CaptureServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CaptureServer, capture_server_free)

// Call this in the program's process, before it starts. It tells the program where the server is.
void capture_server_announce(const CaptureServer *server);

// Records until the program has ended, ends the recording, and returns the status as waitpid()
// does.
int capture_server_run(CaptureServer *server, pid_t program);

// Says why no launch was recorded. The caller frees the text.
char *capture_server_explain_none(const CaptureServer *server);

#endif
