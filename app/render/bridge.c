#include "render/bridge.h"

#include <string.h>

enum { PROOF_SIZE = 256 };

static void release(Bridge *bridge) {
    if (bridge->shared)
        device_unshare(bridge->device, g_steal_pointer(&bridge->shared));
    glDeleteBuffers(1, &bridge->buffer);
    bridge->buffer = 0;
    bridge->buffer_size = 0;
}

void bridge_clear(Bridge *bridge) {
    release(bridge);
    g_clear_pointer(&bridge->why_copied, g_free);
}

static bool fill(const Bridge *bridge, const Memory *memory, const void *host, size_t size,
                 GError **error) {
    glFinish(); // OpenCL, unlike CUDA, does not wait for OpenGL to be done with the buffer.
    return device_fill_shared(bridge->device, bridge->shared, memory, host, size, error);
}

// Drivers have been known to accept every call and share nothing, so look before trusting one.
static bool prove(const Bridge *bridge, GError **error) {
    uint8_t written[PROOF_SIZE];
    uint8_t found[PROOF_SIZE] = {0};
    for (size_t i = 0; i < PROOF_SIZE; i++)
        written[i] = (uint8_t)~i;
    glBufferSubData(GL_PIXEL_UNPACK_BUFFER, 0, PROOF_SIZE, found);
    if (!fill(bridge, NULL, written, PROOF_SIZE, error))
        return false;
    glGetBufferSubData(GL_PIXEL_UNPACK_BUFFER, 0, PROOF_SIZE, found);
    return memcmp(written, found, PROOF_SIZE) == 0 ||
           failure(error, "the driver's sharing failed a test");
}

static bool share(Bridge *bridge, const Frame *frame, GError **error) {
    if (bridge->forbidden)
        return failure(error, "--no-share was given");
    if (!bridge->shared || bridge->buffer_size < frame->canvas->size) {
        release(bridge);
        bridge->buffer_size = MAX(frame->canvas->size, PROOF_SIZE);
        glGenBuffers(1, &bridge->buffer);
        glBindBuffer(GL_PIXEL_UNPACK_BUFFER, bridge->buffer);
        glBufferData(GL_PIXEL_UNPACK_BUFFER, (GLsizeiptr)bridge->buffer_size, NULL, GL_STREAM_DRAW);
        glFinish();
        bridge->shared = device_share(bridge->device, bridge->buffer, error);
        if (!bridge->shared || !prove(bridge, error))
            return false;
    }
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, bridge->buffer);
    return frame->canvas_used == 0 || fill(bridge, frame->canvas, NULL, frame->canvas_used, error);
}

bool bridge_cross(Bridge *bridge, Frame *frame, uintptr_t *address) {
    if (bridge->device != frame->canvas->device) {
        bridge_clear(bridge);
        bridge->device = frame->canvas->device;
    }
    g_autoptr(GError) error = NULL;
    if (!bridge->why_copied && !share(bridge, frame, &error)) {
        release(bridge);
        bridge->why_copied = g_strdup(error->message);
    }
    frame->download_from = bridge->why_copied ? bridge->device : NULL;
    *address = bridge->why_copied ? (uintptr_t)frame->pixels->data : 0;
    return !bridge->why_copied || frame->has_pixels;
}
