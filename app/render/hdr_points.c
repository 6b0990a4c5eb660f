#include "render/hdr_points.h"

enum { BLOOM_ROWS = 192 }; // At any size of window, so that the look is the same.
enum { PLACE_ATTRIBUTE, LIGHT_ATTRIBUTE };
static const float bloom_falloff = 0.62F; // The weight of each wider blur against the last.
static const double pick_radius = 0.03;   // Of the picture's height.

static GLuint program_of(const char *vertex, const char *geometry, const char *fragment,
                         GError **error) {
    return *error ? 0 : gl_program_new(vertex, geometry, fragment, error);
}

bool hdr_points_init(HdrPoints *hdr_points, GError **error) {
    GError *why = NULL;
    *hdr_points = (HdrPoints){.vertex_layers = g_array_new(FALSE, FALSE, sizeof(VertexLayer))};
    hdr_points->points = program_of("glow.vert", NULL, "point.frag", &why);
    hdr_points->lines = program_of("glow.vert", "line.geom", "line.frag", &why);
    hdr_points->shrink = program_of("quad.vert", NULL, "shrink.frag", &why);
    hdr_points->blur = program_of("quad.vert", NULL, "blur.frag", &why);
    hdr_points->tone = program_of("quad.vert", NULL, "tone.frag", &why);

    glGenVertexArrays(1, &hdr_points->vertex_array);
    glGenBuffers(1, &hdr_points->vertices);
    const GLuint before = gl_bind_vertex_array(hdr_points->vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, hdr_points->vertices);
    glVertexAttribPointer(PLACE_ATTRIBUTE, 4, GL_FLOAT, GL_FALSE, sizeof(KsVertex), NULL);
    glVertexAttribPointer(LIGHT_ATTRIBUTE, 3, GL_FLOAT, GL_FALSE, sizeof(KsVertex),
                          GSIZE_TO_POINTER(offsetof(KsVertex, red)));
    glEnableVertexAttribArray(PLACE_ATTRIBUTE);
    glEnableVertexAttribArray(LIGHT_ATTRIBUTE);
    glBindVertexArray(before);
    if (why)
        g_propagate_error(error, why);
    return !why;
}

static void target_clear(Target *target) {
    glDeleteFramebuffers(1, &target->framebuffer);
    glDeleteTextures(1, &target->texture);
}

void hdr_points_clear(HdrPoints *hdr_points) {
    const GLuint programs[] = {hdr_points->points, hdr_points->lines, hdr_points->shrink,
                               hdr_points->blur, hdr_points->tone};
    for (size_t i = 0; i < G_N_ELEMENTS(programs); i++)
        glDeleteProgram(programs[i]);
    glDeleteVertexArrays(1, &hdr_points->vertex_array);
    glDeleteBuffers(1, &hdr_points->vertices);
    target_clear(&hdr_points->sharp);
    for (int level = 0; level < BLOOM_LEVELS; level++)
        target_clear(&hdr_points->bloom[level]);
    g_clear_pointer(&hdr_points->vertex_layers, g_array_unref);
}

void hdr_points_take(HdrPoints *hdr_points, const Frame *frame, uintptr_t address) {
    g_array_append_vals(g_array_set_size(hdr_points->vertex_layers, 0), frame->vertex_layers->data,
                        frame->vertex_layers->len);
    if (hdr_points->vertex_layers->len == 0)
        return;
    const GLsizeiptr size = (GLsizeiptr)frame->canvas_used;
    glBindBuffer(GL_ARRAY_BUFFER, hdr_points->vertices);
    glBufferData(GL_ARRAY_BUFFER, size, GSIZE_TO_POINTER(address), GL_STREAM_DRAW);
    if (address == 0)
        glCopyBufferSubData(GL_PIXEL_UNPACK_BUFFER, GL_ARRAY_BUFFER, 0, 0, size);
}

static void aim_at(const Target *target) {
    glBindFramebuffer(GL_FRAMEBUFFER, target->framebuffer);
    glViewport(0, 0, target->size.width, target->size.height);
}

// Whole floats, as half floats stop adding up after a couple of thousand stars.
static void begin_target(Target *target, Size size) {
    if (!target->framebuffer) {
        glGenFramebuffers(1, &target->framebuffer);
        target->texture = gl_texture_new();
    }
    if (target->size.width != size.width || target->size.height != size.height) {
        target->size = size;
        glBindTexture(GL_TEXTURE_2D, target->texture);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32F, size.width, size.height, 0, GL_RGBA, GL_FLOAT,
                     NULL);
        glBindFramebuffer(GL_FRAMEBUFFER, target->framebuffer);
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, target->texture,
                               0);
    }
    aim_at(target);
    glClearColor(0, 0, 0, 0);
    glClear(GL_COLOR_BUFFER_BIT);
}

static void draw_vertex_layers(const HdrPoints *hdr_points, const Camera3d *camera3d, bool lines) {
    const GLuint program = lines ? hdr_points->lines : hdr_points->points;
    const float aspect = (float)camera3d->width / (float)camera3d->height;
    glUseProgram(program);
    glUniform4fv(glGetUniformLocation(program, "right"), 1, camera3d->right);
    glUniform4fv(glGetUniformLocation(program, "up"), 1, camera3d->up);
    glUniform4fv(glGetUniformLocation(program, "depth"), 1, camera3d->depth);
    glUniform2f(glGetUniformLocation(program, "focus"), camera3d->focus / aspect, camera3d->focus);
    glUniform1f(glGetUniformLocation(program, "zoom"), camera3d->zoom);
    glUniform2f(glGetUniformLocation(program, "pixels"), (float)camera3d->width,
                (float)camera3d->height);
    const GLuint before = gl_bind_vertex_array(hdr_points->vertex_array);
    for (unsigned i = 0; i < hdr_points->vertex_layers->len; i++) {
        const VertexLayer *vertex_layer = &g_array_index(hdr_points->vertex_layers, VertexLayer, i);
        if (vertex_layer->is_lines == lines)
            glDrawArrays(lines ? GL_LINE_STRIP : GL_POINTS, (GLint)vertex_layer->first,
                         (GLsizei)vertex_layer->count);
    }
    glBindVertexArray(before);
}

// Fills a part of the present target with a picture of our own, whose first row is its lowest.
static void draw_upright(GLuint program, Size target, Size part) {
    gl_draw_quad(program, target, (KsRect){0, part.height, part.width, -part.height}, 1, 1);
}

static void add_blurred(const HdrPoints *hdr_points, const Target *from, const Target *to,
                        float weight) {
    glBindTexture(GL_TEXTURE_2D, from->texture);
    glUniform1f(glGetUniformLocation(hdr_points->blur, "weight"), weight);
    // The ring is turned about on the way back, which evens out its five corners.
    glUniform1f(glGetUniformLocation(hdr_points->blur, "radius"), to > from ? 1.9F : -1.1F);
    draw_upright(hdr_points->blur, to->size, to->size);
}

static void shrink(const HdrPoints *hdr_points, const Target *from, const Target *to) {
    glUseProgram(hdr_points->shrink);
    glUniform2f(glGetUniformLocation(hdr_points->shrink, "cell"), 1.0F / (float)to->size.width,
                1.0F / (float)to->size.height);
    glUniform1i(glGetUniformLocation(hdr_points->shrink, "samples"),
                (from->size.height - 1) / (2 * to->size.height) + 1);
    glBindTexture(GL_TEXTURE_2D, from->texture);
    draw_upright(hdr_points->shrink, to->size, to->size);
}

// Halves the picture again and again, and on the way back adds each level to the one above. The
// first level is not blurred yet, so it is replaced and not added to.
static void make_bloom(HdrPoints *hdr_points) {
    const Size full = hdr_points->sharp.size;
    const int columns = MIN(BLOOM_ROWS * full.width / full.height, 8 * BLOOM_ROWS);
    Target *bloom = hdr_points->bloom;
    begin_target(&bloom[0], (Size){MAX(columns, 1), BLOOM_ROWS});
    shrink(hdr_points, &hdr_points->sharp, &bloom[0]);
    glUseProgram(hdr_points->blur);
    for (int level = 1; level < BLOOM_LEVELS; level++) {
        begin_target(&bloom[level], (Size){MAX(columns >> level, 1), BLOOM_ROWS >> level});
        add_blurred(hdr_points, &bloom[level - 1], &bloom[level], 1);
    }
    for (int level = BLOOM_LEVELS - 1; level > 1; level--) {
        aim_at(&bloom[level - 1]);
        add_blurred(hdr_points, &bloom[level], &bloom[level - 1], bloom_falloff);
    }
    begin_target(&bloom[0], bloom[0].size);
    add_blurred(hdr_points, &bloom[1], &bloom[0], 1);
}

void hdr_points_draw(HdrPoints *hdr_points, Size target, const Camera3d *camera3d,
                     Colour background) {
    const Size size = {camera3d->width, camera3d->height};
    GLint final = 0;
    glGetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &final);
    glEnable(GL_PROGRAM_POINT_SIZE);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE);
    begin_target(&hdr_points->sharp, size);
    draw_vertex_layers(hdr_points, camera3d, false);
    draw_vertex_layers(hdr_points, camera3d, true);
    make_bloom(hdr_points);
    glDisable(GL_BLEND);

    aim_at(&(Target){.framebuffer = (GLuint) final, .size = target});
    glUseProgram(hdr_points->tone);
    glUniform1i(glGetUniformLocation(hdr_points->tone, "haze"), 1);
    glUniform3f(glGetUniformLocation(hdr_points->tone, "background"), (float)background.red,
                (float)background.green, (float)background.blue);
    glActiveTexture(GL_TEXTURE1);
    glBindTexture(GL_TEXTURE_2D, hdr_points->bloom[0].texture);
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(GL_TEXTURE_2D, hdr_points->sharp.texture);
    draw_upright(hdr_points->tone, target, size);
}

static size_t nearest_point(const VertexLayer *vertex_layer, const Camera3d *camera3d,
                            Point pixel) {
    g_autofree KsVertex *points = g_new0(KsVertex, vertex_layer->count);
    glGetBufferSubData(GL_ARRAY_BUFFER, (GLintptr)(vertex_layer->first * sizeof(KsVertex)),
                       (GLsizeiptr)(vertex_layer->count * sizeof(KsVertex)), points);
    size_t number = 0;
    double least = pick_radius * camera3d->height;
    for (size_t i = 0; i < vertex_layer->count; i++) {
        Point at;
        if (points[i].size == 0 ||
            !camera3d_project(camera3d, (double[]){points[i].x, points[i].y, points[i].z}, &at))
            continue;
        const double distance = hypot(at.x - pixel.x, at.y - pixel.y);
        if (distance < least) {
            least = distance;
            number = i + 1;
        }
    }
    return number;
}

const char *hdr_points_pick(const HdrPoints *hdr_points, const Camera3d *camera3d, Point pixel,
                            size_t *number) {
    glBindBuffer(GL_ARRAY_BUFFER, hdr_points->vertices);
    for (unsigned i = 0; i < hdr_points->vertex_layers->len; i++) {
        const VertexLayer *vertex_layer = &g_array_index(hdr_points->vertex_layers, VertexLayer, i);
        if (vertex_layer->picks) {
            *number = nearest_point(vertex_layer, camera3d, pixel);
            return vertex_layer->picks;
        }
    }
    return NULL;
}
