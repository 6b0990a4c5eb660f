// How a program that is being recorded sends its launches to Kernelscope. Both sides include this,
// as C or as C++.
//
// Each launch is one connection to a Unix socket, so the launches of several threads or processes
// take turns. It is a series of fields, in the order of KsField. Kernelscope answers the first with
// one byte. If the connection ends early, the program has crashed in that launch.
#ifndef RUNTIME_CAPTURE_H
#define RUNTIME_CAPTURE_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define KS_CAPTURE_VARIABLE "KERNELSCOPE_CAPTURE" // It holds the socket's path.

typedef enum {
    KS_FIELD_KERNEL, // Its symbol.
    KS_FIELD_DEVICE,
    KS_FIELD_SOURCE, // These three are OpenCL's: the text, its build options, and the current
                     // folder.
    KS_FIELD_OPTIONS,
    KS_FIELD_FOLDER,
    KS_FIELD_OBSTACLE, // What the launch uses that a replay cannot, such as "images".
    KS_FIELD_GRID,     // A KsCapturedGrid.

    KS_FIELD_ARGUMENT, // An argument's bytes. The next four describe the latest argument.
    KS_FIELD_NAME,
    KS_FIELD_TYPE,
    KS_FIELD_LOCAL,   // A uint64_t: it points to that many bytes of local memory.
    KS_FIELD_POINTER, // A KsCapturedPointer.

    KS_FIELD_BEFORE,   // A buffer's contents. Buffers are numbered in this order.
    KS_FIELD_VARIABLE, // The symbol of the variable that the latest buffer is.
    KS_FIELD_STARTED,  // Everything has been described, and the kernel now runs.
    KS_FIELD_AFTER,    // Each buffer's contents again.
    KS_FIELD_FINISHED,
    KS_FIELD_REJECTED, // In place of the results, if the call has returned an error.
} KsField;

typedef struct {
    uint64_t field, size; // That many bytes follow.
} KsFieldHeader;

typedef struct {
    uint64_t threads[3];
    uint64_t group[3]; // Zeros if the driver chooses.
    uint64_t shared_bytes;
    uint64_t dimensions; // OpenCL's work_dim, or 0 for CUDA.
} KsCapturedGrid;

typedef struct {
    uint64_t byte; // Where the pointer is in its argument.
    uint64_t buffer, offset;
} KsCapturedPointer;

// A connection, or -1. After any failure it is -1, and sending does nothing.
typedef int KsCapture;

static inline void ks_capture_close(KsCapture *capture) {
    if (*capture >= 0)
        close(*capture);
    *capture = -1;
}

static inline void ks_capture_write(KsCapture *capture, const void *bytes, size_t size) {
    for (size_t done = 0; *capture >= 0 && done < size;) {
        const ssize_t sent = send(*capture, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (sent > 0)
            done += (size_t)sent;
        else if (errno != EINTR)
            ks_capture_close(capture);
    }
}

static inline void ks_capture_send(KsCapture *capture, KsField field, const void *bytes,
                                   size_t size) {
    const KsFieldHeader header = {(uint64_t)field, size};
    ks_capture_write(capture, &header, sizeof header);
    ks_capture_write(capture, bytes, size);
}

// `text` may be NULL.
static inline void ks_capture_send_text(KsCapture *capture, KsField field, const char *text) {
    if (text)
        ks_capture_send(capture, field, text, strlen(text));
}

// Returns a connection if Kernelscope wants this launch. It removes the socket once it wants no
// more.
static inline KsCapture ks_capture_open(const char *kernel) {
    const char *path = getenv(KS_CAPTURE_VARIABLE);
    struct sockaddr_un address = {AF_UNIX, ""};
    if (!path || !kernel || strlen(path) >= sizeof address.sun_path)
        return -1;
    memcpy(address.sun_path, path, strlen(path));
    KsCapture capture = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (capture >= 0 && connect(capture, (const struct sockaddr *)&address, sizeof address) != 0)
        ks_capture_close(&capture);
    ks_capture_send_text(&capture, KS_FIELD_KERNEL, kernel);
    char is_wanted = 0;
    while (capture >= 0 && recv(capture, &is_wanted, 1, 0) < 0 && errno == EINTR)
        continue;
    if (!is_wanted)
        ks_capture_close(&capture);
    return capture;
}

#endif
