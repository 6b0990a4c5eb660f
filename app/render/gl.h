// The little OpenGL that everything drawn has in common: programs, textures and rectangles.
#ifndef RENDER_GL_H
#define RENDER_GL_H

#include <GL/glew.h>

#include "base/error.h"
#include "kernelscope/sim.h"

typedef struct {
    double red, green, blue;
} Colour;

// In pixels.
typedef struct {
    int width, height;
} Size;

// Links shaders, named as in shaders/. `geometry` may be NULL. 0 after a failure.
GLuint gl_program_new(const char *vertex, const char *geometry, const char *fragment,
                      GError **error);

GLuint gl_texture_new(void);

// Returns the one that was bound, to be put back.
GLuint gl_bind_vertex_array(GLuint array);

// With the program in use, draws so many texels of the bound texture over `place`, which is in
// pixels from the top left of a target of size `target`.
void gl_draw_quad(GLuint program, Size target, KsRect place, double texels_wide,
                  double texels_high);

// Calls `draw` with a target of that size in place of the window, and returns what it drew: RGBA,
// with the bottom row first.
uint8_t *gl_capture(Size size, void (*draw)(void *), void *data, GError **error);

// The same, into a file.
bool gl_save_png(const char *path, Size size, void (*draw)(void *), void *data, GError **error);

#endif
