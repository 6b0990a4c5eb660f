#include "render/shapes2d.h"

enum { ENDS_ATTRIBUTE, THICKNESS_ATTRIBUTE, COLOUR_ATTRIBUTE };

static void add_attribute(GLuint attribute, GLint count, GLenum type, size_t offset) {
    glVertexAttribPointer(attribute, count, type, GL_TRUE, sizeof(KsMark),
                          GSIZE_TO_POINTER(offset));
    glVertexAttribDivisor(attribute, 1);
    glEnableVertexAttribArray(attribute);
}

bool shapes2d_init(Shapes2d *shapes, GError **error) {
    *shapes = (Shapes2d){gl_program_new("shape.vert", NULL, "shape.frag", error)};
    glGenVertexArrays(1, &shapes->vertex_array);
    glGenBuffers(1, &shapes->buffer);
    const GLuint before = gl_bind_vertex_array(shapes->vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, shapes->buffer);
    add_attribute(ENDS_ATTRIBUTE, 4, GL_FLOAT, offsetof(KsMark, from_x));
    add_attribute(THICKNESS_ATTRIBUTE, 1, GL_FLOAT, offsetof(KsMark, thickness));
    add_attribute(COLOUR_ATTRIBUTE, 4, GL_UNSIGNED_BYTE, offsetof(KsMark, colour));
    glBindVertexArray(before);
    return shapes->program != 0;
}

void shapes2d_clear(Shapes2d *shapes) {
    glDeleteProgram(shapes->program);
    glDeleteVertexArrays(1, &shapes->vertex_array);
    glDeleteBuffers(1, &shapes->buffer);
}

static GLsizeiptr bytes_of(size_t count) {
    return (GLsizeiptr)(count * sizeof(KsMark));
}

void shapes2d_upload(Shapes2d *shapes, const Frame *frame, uintptr_t address) {
    const MarkLayer *layers = (const MarkLayer *)frame->mark_layers->data;
    shapes->count = frame->marks->len;
    for (unsigned i = 0; i < frame->mark_layers->len; i++)
        shapes->count += layers[i].count;
    if (shapes->count == 0)
        return;
    glBindBuffer(GL_ARRAY_BUFFER, shapes->buffer);
    glBufferData(GL_ARRAY_BUFFER, bytes_of(shapes->count), NULL, GL_STREAM_DRAW);
    GLintptr filled = 0;
    for (unsigned i = 0; i < frame->mark_layers->len; i++) {
        const GLintptr from = bytes_of(layers[i].first);
        const GLsizeiptr size = bytes_of(layers[i].count);
        if (address == 0)
            glCopyBufferSubData(GL_PIXEL_UNPACK_BUFFER, GL_ARRAY_BUFFER, from, filled, size);
        else
            glBufferSubData(GL_ARRAY_BUFFER, filled, size,
                            GSIZE_TO_POINTER(address + (size_t)from));
        filled += size;
    }
    glBufferSubData(GL_ARRAY_BUFFER, filled, bytes_of(frame->marks->len), frame->marks->data);
}

void shapes2d_draw(const Shapes2d *shapes, Size target, Viewport viewport, KsRect view) {
    if (shapes->count == 0)
        return;
    const GLuint program = shapes->program;
    glUseProgram(program);
    glUniform2f(glGetUniformLocation(program, "view_origin"), (float)view.x, (float)view.y);
    glUniform1f(glGetUniformLocation(program, "scale"), (float)(viewport.width / view.width));
    glUniform1f(glGetUniformLocation(program, "picture_height"), (float)viewport.height);
    glUniform2f(glGetUniformLocation(program, "target_size"), (float)target.width,
                (float)target.height);
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    const GLuint before = gl_bind_vertex_array(shapes->vertex_array);
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, (GLsizei)shapes->count);
    glBindVertexArray(before);
    glDisable(GL_BLEND);
}
