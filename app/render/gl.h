// OpenGL helpers that all the drawing code shares: programs, textures, quads and offscreen capture.
#ifndef RENDER_GL_H
#define RENDER_GL_H

#include <GL/glew.h>

#include "base/error.h"
#include "kernelscope/sim.h"

// Each channel is from 0 to 1.
typedef struct {
    double red, green, blue;
} Colour;

// A width and a height, in pixels.
typedef struct {
    int width, height;
} Size;

// Compiles and links the shaders with these file names in shaders/. `geometry` may be NULL. Returns
// the program, or 0 after a failure.
GLuint gl_program_new(const char *vertex, const char *geometry, const char *fragment,
                      GError **error);
GLuint gl_compute_program_new(const char *name, GError **error);

// Creates and binds a 2D texture, with linear filtering and clamped edges.
GLuint gl_texture_new(void);

// Binds `array`, and returns the vertex array that was bound before, for the caller to restore.
GLuint gl_bind_vertex_array(GLuint array);

// Draws the bound texture over `rect`, which is in pixels from the top left of a framebuffer of
// size `target`. `program` must be in use, and made from shaders/quad.vert. Its fragment shader
// gets texture coordinates from 0 to `texels_wide` and `texels_high`.
void gl_draw_quad(GLuint program, Size target, KsRect rect, double texels_wide, double texels_high);

// Calls `draw` with an offscreen framebuffer of that size bound. Returns the RGBA pixels, bottom
// row first, for the caller to free. NULL if OpenGL cannot make such a framebuffer.
uint8_t *gl_capture(Size size, void (*draw)(void *), void *data, GError **error);

// Draws as gl_capture() does, and writes the pixels to a PNG file.
bool gl_save_png(const char *path, Size size, void (*draw)(void *), void *data, GError **error);

#endif
