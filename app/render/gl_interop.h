// GL interop brings a frame's canvas, the device buffer that a sim draws into, over to OpenGL. If
// the device can share a buffer with OpenGL, the canvas is copied there without leaving the device.
// Otherwise it goes through main memory.
#ifndef RENDER_GL_INTEROP_H
#define RENDER_GL_INTEROP_H

#include "core/frame.h"
#include "render/gl.h"

typedef struct {
    bool is_sharing_disabled; // --no-share was given.
    Device *device;           // That of the last frame. Sharing is tried again whenever it changes.
    GLuint buffer;            // The pixel buffer that is shared with the device, or 0.
    size_t buffer_size;
    void *shared;     // The device's handle on that buffer, or NULL.
    char *why_copied; // Why the canvas goes through main memory. NULL while it is shared.
} GlInterop;

// Makes the canvas readable by OpenGL. If it is shared, this leaves it bound as the pixel unpack
// buffer, and sets `*address` to 0. Otherwise `*address` points to the frame's `pixels`. Either
// way, glTexImage2D() takes that address plus a layer's offset.
//
// Returns false if the pixels are needed and the frame lacks them. The frame's `download_from` is
// then set, and the caller must send the frame to the engine again.
bool gl_interop_upload(GlInterop *interop, Frame *frame, uintptr_t *address);

void gl_interop_clear(GlInterop *interop);

#endif
