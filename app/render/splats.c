#include "render/splats.h"

enum {
    MIN_POINTS = 200000,
    GROUP_SIZE = 128, // Of both shaders.
    GROUP_COLUMNS = 16,
    // A shader sees a part of the vertices at a time, within the 16 MiB that every driver allows.
    PART_VERTICES = 1 << 19,
};
enum { VERTICES_BINDING, SUMS_BINDING };

void splats_clear(Splats *splats) {
    glDeleteProgram(splats->add);
    glDeleteProgram(splats->convert);
    glDeleteBuffers(1, &splats->sums);
}

static bool has_shaders(Splats *splats) {
    if (!splats->is_tried && GLEW_ARB_compute_shader && GLEW_ARB_shader_storage_buffer_object &&
        GLEW_ARB_clear_buffer_object) {
        g_autoptr(GError) error = NULL;
        splats->add = gl_compute_program_new("splat.comp", &error);
        splats->convert = error ? 0 : gl_compute_program_new("splat_sums.comp", &error);
        if (error)
            log_error("%s. Many points will be drawn slowly.", error->message);
    }
    splats->is_tried = true;
    return splats->convert != 0;
}

static bool bind_sums(Splats *splats, const Camera3d *camera3d) {
    const size_t size = sizeof(uint32_t[3]) * (size_t)camera3d->width * (size_t)camera3d->height;
    GLint64 max_size = 0;
    glGetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &max_size);
    if (size > (size_t)max_size)
        return false;
    if (!splats->sums)
        glGenBuffers(1, &splats->sums);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, SUMS_BINDING, splats->sums);
    if (size != splats->sums_size) {
        splats->sums_size = size;
        glBufferData(GL_SHADER_STORAGE_BUFFER, (GLsizeiptr)size, NULL, GL_DYNAMIC_COPY);
        glClearBufferData(GL_SHADER_STORAGE_BUFFER, GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT,
                          NULL);
    }
    return true;
}

void use_with_camera(GLuint program, const Camera3d *camera3d) {
    const float aspect = (float)camera3d->width / (float)camera3d->height;
    glUseProgram(program);
    glUniform4fv(glGetUniformLocation(program, "right"), 1, camera3d->right);
    glUniform4fv(glGetUniformLocation(program, "up"), 1, camera3d->up);
    glUniform4fv(glGetUniformLocation(program, "depth"), 1, camera3d->depth);
    glUniform2f(glGetUniformLocation(program, "focal_length"), camera3d->focal_length / aspect,
                camera3d->focal_length);
    glUniform1f(glGetUniformLocation(program, "zoom"), camera3d->zoom);
    glUniform2f(glGetUniformLocation(program, "target_size"), (float)camera3d->width,
                (float)camera3d->height);
}

static void add_points(const Splats *splats, GLuint vertices, VertexLayer layer) {
    const uint32_t end = layer.first + layer.count;
    for (uint32_t first = layer.first, count = 0; first < end; first += count) {
        const uint32_t skipped = first % PART_VERTICES;
        count = MIN(end - first, PART_VERTICES - skipped);
        glBindBufferRange(GL_SHADER_STORAGE_BUFFER, VERTICES_BINDING, vertices,
                          (GLintptr)((first - skipped) * sizeof(KsVertex)),
                          (GLsizeiptr)((skipped + count) * sizeof(KsVertex)));
        glUniform1ui(glGetUniformLocation(splats->add, "first"), skipped);
        glUniform1ui(glGetUniformLocation(splats->add, "count"), count);
        glDispatchCompute(ks_divide_up(count, GROUP_SIZE), 1, 1);
    }
}

bool splats_draw(Splats *splats, GLuint texture, GLuint vertices, VertexLayer layer,
                 const Camera3d *camera3d) {
    if (layer.is_lines || layer.count < MIN_POINTS || !has_shaders(splats) ||
        !bind_sums(splats, camera3d))
        return false;
    use_with_camera(splats->add, camera3d);
    add_points(splats, vertices, layer);
    glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);

    glUseProgram(splats->convert);
    glBindImageTexture(0, texture, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA32F);
    glDispatchCompute(ks_divide_up((uint32_t)camera3d->width, GROUP_COLUMNS),
                      ks_divide_up((uint32_t)camera3d->height, GROUP_SIZE / GROUP_COLUMNS), 1);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    return true;
}
