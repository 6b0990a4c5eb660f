// Brings a frame's canvas over to OpenGL: shared, if its device draws the window, or else copied.
#ifndef RENDER_GL_INTEROP_H
#define RENDER_GL_INTEROP_H

#include "core/frame.h"
#include "render/gl.h"

typedef struct {
    bool forbidden; // By --no-share.
    Device *device; // Of the last frame. Sharing is decided anew whenever that changes.
    GLuint buffer;
    size_t buffer_size;
    void *shared;     // The device's handle on the buffer.
    char *why_copied; // NULL while it is shared.
} GlInterop;

// Readies the canvas for glTexImage2D, and gives the address to add a layer's `first` to. It may
// leave a pixel buffer bound. False if the frame lacks pixels that turn out to be needed: then it
// sets the frame's `download_from`, and the frame is to be sent again.
bool gl_interop_upload(GlInterop *interop, Frame *frame, uintptr_t *address);

void gl_interop_clear(GlInterop *interop);

#endif
