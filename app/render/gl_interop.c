#include "render/gl_interop.h"

#include <string.h>

enum { TEST_SIZE = 256 };

static void release(GlInterop *interop) {
    if (interop->shared)
        device_unshare(interop->device, g_steal_pointer(&interop->shared));
    glDeleteBuffers(1, &interop->buffer);
    interop->buffer = 0;
    interop->buffer_size = 0;
}

void gl_interop_clear(GlInterop *interop) {
    release(interop);
    g_clear_pointer(&interop->why_copied, g_free);
}

static bool fill(const GlInterop *interop, const Memory *memory, const void *host, size_t size,
                 GError **error) {
    glFinish(); // OpenCL, unlike CUDA, does not wait for OpenGL to be done with the buffer.
    return device_fill_shared(interop->device, interop->shared, memory, host, size, error);
}

// Drivers have been known to accept every call and share nothing. So the device writes a pattern,
// and OpenGL reads it back.
static bool verify_sharing(const GlInterop *interop, GError **error) {
    uint8_t written[TEST_SIZE];
    uint8_t found[TEST_SIZE] = {0};
    for (size_t i = 0; i < TEST_SIZE; i++)
        written[i] = (uint8_t)~i;
    glBufferSubData(GL_PIXEL_UNPACK_BUFFER, 0, TEST_SIZE, found);
    if (!fill(interop, NULL, written, TEST_SIZE, error))
        return false;
    glGetBufferSubData(GL_PIXEL_UNPACK_BUFFER, 0, TEST_SIZE, found);
    return memcmp(written, found, TEST_SIZE) == 0 ||
           failure(error, "the driver's sharing failed a test");
}

static bool share(GlInterop *interop, const Frame *frame, GError **error) {
    if (interop->is_sharing_disabled)
        return failure(error, "--no-share was given");
    if (!interop->shared || interop->buffer_size < frame->canvas->size) {
        release(interop);
        interop->buffer_size = MAX(frame->canvas->size, TEST_SIZE);
        glGenBuffers(1, &interop->buffer);
        glBindBuffer(GL_PIXEL_UNPACK_BUFFER, interop->buffer);
        glBufferData(GL_PIXEL_UNPACK_BUFFER, (GLsizeiptr)interop->buffer_size, NULL,
                     GL_STREAM_DRAW);
        glFinish();
        interop->shared = device_share(interop->device, interop->buffer, error);
        if (!interop->shared || !verify_sharing(interop, error))
            return false;
    }
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, interop->buffer);
    return frame->canvas_used == 0 || fill(interop, frame->canvas, NULL, frame->canvas_used, error);
}

bool gl_interop_upload(GlInterop *interop, Frame *frame, uintptr_t *address) {
    if (interop->device != frame->canvas->device) {
        gl_interop_clear(interop);
        interop->device = frame->canvas->device;
    }
    g_autoptr(GError) error = NULL;
    if (!interop->why_copied && !share(interop, frame, &error)) {
        release(interop);
        interop->why_copied = g_strdup(error->message);
    }
    frame->download_from = interop->why_copied ? interop->device : NULL;
    *address = interop->why_copied ? (uintptr_t)frame->pixels->data : 0;
    return !interop->why_copied || frame->has_pixels;
}
