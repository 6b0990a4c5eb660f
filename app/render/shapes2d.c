#include "render/shapes2d.h"

enum { ENDS_ATTRIBUTE, THICKNESS_ATTRIBUTE, COLOUR_ATTRIBUTE };

static void describe(GLuint attribute, GLint count, GLenum type, size_t offset) {
    glVertexAttribPointer(attribute, count, type, GL_TRUE, sizeof(KsMark),
                          GSIZE_TO_POINTER(offset));
    glVertexAttribDivisor(attribute, 1);
    glEnableVertexAttribArray(attribute);
}

bool shapes2d_init(Shapes2d *marks, GError **error) {
    *marks = (Shapes2d){gl_program_new("mark.vert", NULL, "mark.frag", error)};
    glGenVertexArrays(1, &marks->vertex_array);
    glGenBuffers(1, &marks->buffer);
    const GLuint before = gl_bind_vertex_array(marks->vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, marks->buffer);
    describe(ENDS_ATTRIBUTE, 4, GL_FLOAT, offsetof(KsMark, from_x));
    describe(THICKNESS_ATTRIBUTE, 1, GL_FLOAT, offsetof(KsMark, thickness));
    describe(COLOUR_ATTRIBUTE, 4, GL_UNSIGNED_BYTE, offsetof(KsMark, colour));
    glBindVertexArray(before);
    return marks->program != 0;
}

void shapes2d_clear(Shapes2d *marks) {
    glDeleteProgram(marks->program);
    glDeleteVertexArrays(1, &marks->vertex_array);
    glDeleteBuffers(1, &marks->buffer);
}

static GLsizeiptr bytes_of(size_t marks) {
    return (GLsizeiptr)(marks * sizeof(KsMark));
}

void shapes2d_take(Shapes2d *marks, const Frame *frame, uintptr_t address) {
    const MarkLayer *layers = (const MarkLayer *)frame->mark_layers->data;
    marks->count = frame->marks->len;
    for (unsigned i = 0; i < frame->mark_layers->len; i++)
        marks->count += layers[i].count;
    if (marks->count == 0)
        return;
    glBindBuffer(GL_ARRAY_BUFFER, marks->buffer);
    glBufferData(GL_ARRAY_BUFFER, bytes_of(marks->count), NULL, GL_STREAM_DRAW);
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

void shapes2d_draw(const Shapes2d *marks, Size target, Viewport viewport, KsRect view) {
    if (marks->count == 0)
        return;
    const GLuint program = marks->program;
    glUseProgram(program);
    glUniform2f(glGetUniformLocation(program, "corner"), (float)view.x, (float)view.y);
    glUniform1f(glGetUniformLocation(program, "scale"), (float)(viewport.width / view.width));
    glUniform1f(glGetUniformLocation(program, "picture_height"), (float)viewport.height);
    glUniform2f(glGetUniformLocation(program, "pixels"), (float)target.width, (float)target.height);
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    const GLuint before = gl_bind_vertex_array(marks->vertex_array);
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, (GLsizei)marks->count);
    glBindVertexArray(before);
    glDisable(GL_BLEND);
}
