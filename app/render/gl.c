#include "render/gl.h"

#include <string.h>

#include "base/system.h"
#include "io/png_writer.h"

static void attach(GLuint program, GLenum kind, const char *name) {
    g_autofree char *path = g_strconcat("shaders/", name, NULL);
    const char *text = embedded_text(path);
    const GLuint shader = glCreateShader(kind);
    glShaderSource(shader, 1, &text, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

// Returns the program, or deletes it and returns 0.
static GLuint link_program(GLuint program, const char *name, GError **error) {
    glLinkProgram(program);
    GLint linked = GL_FALSE;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (linked)
        return program;
    char log[1024] = "";
    glGetProgramInfoLog(program, sizeof log, NULL, log);
    (void)failure(error, "OpenGL rejects %s: %s", name, log);
    glDeleteProgram(program);
    return 0;
}

GLuint gl_program_new(const char *vertex, const char *geometry, const char *fragment,
                      GError **error) {
    const GLuint program = glCreateProgram();
    attach(program, GL_VERTEX_SHADER, vertex);
    if (geometry)
        attach(program, GL_GEOMETRY_SHADER, geometry);
    attach(program, GL_FRAGMENT_SHADER, fragment);
    return link_program(program, fragment, error);
}

GLuint gl_compute_program_new(const char *name, GError **error) {
    const GLuint program = glCreateProgram();
    attach(program, GL_COMPUTE_SHADER, name);
    return link_program(program, name, error);
}

GLuint gl_texture_new(void) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    return texture;
}

GLuint gl_bind_vertex_array(GLuint array) {
    GLint before = 0;
    glGetIntegerv(GL_VERTEX_ARRAY_BINDING, &before);
    glBindVertexArray(array);
    return (GLuint)before;
}

void gl_draw_quad(GLuint program, Size target, KsRect rect, double texels_wide,
                  double texels_high) {
    const double across = 2.0 / target.width;
    const double down = 2.0 / target.height;
    glUniform4f(glGetUniformLocation(program, "screen_rect"), (float)(rect.x * across - 1),
                (float)(1 - rect.y * down), (float)((rect.x + rect.width) * across - 1),
                (float)(1 - (rect.y + rect.height) * down));
    glUniform2f(glGetUniformLocation(program, "texel_count"), (float)texels_wide,
                (float)texels_high);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

typedef struct {
    const uint8_t *pixels; // Bottom row first.
    size_t columns, rows;
} CapturedPixels;

static void fill_row(const void *source, size_t y, void *row) {
    const CapturedPixels *capture = source;
    const uint8_t *pixels = capture->pixels + 4 * (capture->rows - 1 - y) * capture->columns;
    for (size_t x = 0; x < capture->columns; x++)
        memcpy((uint8_t *)row + 3 * x, pixels + 4 * x, 3);
}

uint8_t *gl_capture(Size size, void (*draw)(void *), void *data, GError **error) {
    GLuint framebuffer = 0;
    GLuint storage = 0;
    glGenFramebuffers(1, &framebuffer);
    glGenRenderbuffers(1, &storage);
    glBindRenderbuffer(GL_RENDERBUFFER, storage);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, size.width, size.height);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, storage);

    const bool complete = glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
    // The extra bytes are for SIMD code, which may read past the last pixel.
    uint8_t *pixels = complete ? g_malloc(4 * (size_t)size.width * (size_t)size.height + 64) : NULL;
    if (complete) {
        draw(data);
        glPixelStorei(GL_PACK_ALIGNMENT, 1);
        glReadPixels(0, 0, size.width, size.height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    }
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glDeleteFramebuffers(1, &framebuffer);
    glDeleteRenderbuffers(1, &storage);

    if (!complete)
        (void)failure(error, "OpenGL cannot draw %dx%d pixels; choose a smaller --window",
                      size.width, size.height);
    return pixels;
}

bool gl_save_png(const char *path, Size size, void (*draw)(void *), void *data, GError **error) {
    g_autofree uint8_t *pixels = gl_capture(size, draw, data, error);
    const CapturedPixels capture = {pixels, (size_t)size.width, (size_t)size.height};
    return pixels &&
           image_write_png(path, capture.columns, capture.rows, true, fill_row, &capture, error);
}
