#include "render/hdr_points.h"

enum { BLOOM_ROWS = 192 }; // Fixed, so that the bloom looks the same in any window.
enum { POSITION_ATTRIBUTE, LIGHT_ATTRIBUTE };
static const float bloom_falloff = 0.62F; // The weight of each blur against the next finer one.
static const double pick_radius = 0.03;   // Of the picture's height.

static GLuint program_of(const char *vertex, const char *geometry, const char *fragment,
                         GError **error) {
    return *error ? 0 : gl_program_new(vertex, geometry, fragment, error);
}

bool hdr_points_init(HdrPoints *hdr_points, GError **error) {
    GError *why = NULL;
    *hdr_points = (HdrPoints){.vertex_layers = g_array_new(FALSE, FALSE, sizeof(VertexLayer))};
    hdr_points->points = program_of("hdr_points.vert", NULL, "point.frag", &why);
    hdr_points->lines = program_of("hdr_points.vert", "line.geom", "line.frag", &why);
    hdr_points->downsample = program_of("quad.vert", NULL, "downsample.frag", &why);
    hdr_points->blur = program_of("quad.vert", NULL, "blur.frag", &why);
    hdr_points->tone_map = program_of("quad.vert", NULL, "tone_map.frag", &why);

    glGenVertexArrays(1, &hdr_points->vertex_array);
    glGenBuffers(1, &hdr_points->vertices);
    const GLuint before = gl_bind_vertex_array(hdr_points->vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, hdr_points->vertices);
    glVertexAttribPointer(POSITION_ATTRIBUTE, 4, GL_FLOAT, GL_FALSE, sizeof(KsVertex), NULL);
    glVertexAttribPointer(LIGHT_ATTRIBUTE, 3, GL_FLOAT, GL_FALSE, sizeof(KsVertex),
                          GSIZE_TO_POINTER(offsetof(KsVertex, red)));
    glEnableVertexAttribArray(POSITION_ATTRIBUTE);
    glEnableVertexAttribArray(LIGHT_ATTRIBUTE);
    glBindVertexArray(before);
    if (why)
        g_propagate_error(error, why);
    return !why;
}

static void target_clear(RenderTarget *target) {
    glDeleteFramebuffers(1, &target->framebuffer);
    glDeleteTextures(1, &target->texture);
}

void hdr_points_clear(HdrPoints *hdr_points) {
    const GLuint programs[] = {hdr_points->points, hdr_points->lines, hdr_points->downsample,
                               hdr_points->blur, hdr_points->tone_map};
    for (size_t i = 0; i < G_N_ELEMENTS(programs); i++)
        glDeleteProgram(programs[i]);
    glDeleteVertexArrays(1, &hdr_points->vertex_array);
    glDeleteBuffers(1, &hdr_points->vertices);
    splats_clear(&hdr_points->splats);
    target_clear(&hdr_points->hdr);
    for (int level = 0; level < BLOOM_LEVELS; level++)
        target_clear(&hdr_points->bloom[level]);
    g_clear_pointer(&hdr_points->vertex_layers, g_array_unref);
}

void hdr_points_upload(HdrPoints *hdr_points, const Frame *frame, uintptr_t address) {
    g_array_append_vals(g_array_set_size(hdr_points->vertex_layers, 0), frame->vertex_layers->data,
                        frame->vertex_layers->len);
    if (hdr_points->vertex_layers->len == 0)
        return;
    const GLsizeiptr size = (GLsizeiptr)frame->canvas_used;
    glBindBuffer(GL_ARRAY_BUFFER, hdr_points->vertices);
    if (frame->canvas_used > hdr_points->vertices_size) {
        hdr_points->vertices_size = frame->canvas_used;
        glBufferData(GL_ARRAY_BUFFER, size, NULL, GL_DYNAMIC_COPY);
    }
    if (address == 0)
        glCopyBufferSubData(GL_PIXEL_UNPACK_BUFFER, GL_ARRAY_BUFFER, 0, 0, size);
    else
        glBufferSubData(GL_ARRAY_BUFFER, 0, size, GSIZE_TO_POINTER(address));
}

static void bind_target(const RenderTarget *target) {
    glBindFramebuffer(GL_FRAMEBUFFER, target->framebuffer);
    glViewport(0, 0, target->size.width, target->size.height);
}

// Binds and clears a target, at that size. It has 32-bit floats, as a sum in half floats stops
// growing after a couple of thousand stars.
static void begin_target(RenderTarget *target, Size size) {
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
    bind_target(target);
    glClearColor(0, 0, 0, 0);
    glClear(GL_COLOR_BUFFER_BIT);
}

// Rasterises the points or the lines among the layers from `first` on.
static void draw_vertex_layers(const HdrPoints *hdr_points, const Camera3d *camera3d,
                               unsigned first, bool lines) {
    use_with_camera(lines ? hdr_points->lines : hdr_points->points, camera3d);
    const GLuint before = gl_bind_vertex_array(hdr_points->vertex_array);
    for (unsigned i = first; i < hdr_points->vertex_layers->len; i++) {
        const VertexLayer *layer = &g_array_index(hdr_points->vertex_layers, VertexLayer, i);
        if (layer->is_lines == lines)
            glDrawArrays(lines ? GL_LINE_STRIP : GL_POINTS, (GLint)layer->first,
                         (GLsizei)layer->count);
    }
    glBindVertexArray(before);
}

// Fills the top left `part` of the bound framebuffer with a RenderTarget's texture, whose first row
// is its lowest.
static void draw_bottom_up(GLuint program, Size target, Size part) {
    gl_draw_quad(program, target, (KsRect){0, part.height, part.width, -part.height}, 1, 1);
}

static void add_blurred(const HdrPoints *hdr_points, const RenderTarget *from,
                        const RenderTarget *to, float weight) {
    glBindTexture(GL_TEXTURE_2D, from->texture);
    glUniform1f(glGetUniformLocation(hdr_points->blur, "weight"), weight);
    // A negative radius turns the ring by 180° when upsampling, which evens out its five corners.
    glUniform1f(glGetUniformLocation(hdr_points->blur, "radius"), to > from ? 1.9F : -1.1F);
    draw_bottom_up(hdr_points->blur, to->size, to->size);
}

static void downsample(const HdrPoints *hdr_points, const RenderTarget *from,
                       const RenderTarget *to) {
    glUseProgram(hdr_points->downsample);
    glUniform2f(glGetUniformLocation(hdr_points->downsample, "footprint"),
                1.0F / (float)to->size.width, 1.0F / (float)to->size.height);
    glUniform1i(glGetUniformLocation(hdr_points->downsample, "samples"),
                (from->size.height - 1) / (2 * to->size.height) + 1);
    glBindTexture(GL_TEXTURE_2D, from->texture);
    draw_bottom_up(hdr_points->downsample, to->size, to->size);
}

// Halves the picture level by level, and on the way back adds each level to the next larger one.
// The first level is not blurred yet, so it is replaced and not added to.
static void make_bloom(HdrPoints *hdr_points) {
    const Size full = hdr_points->hdr.size;
    const int columns = MIN(BLOOM_ROWS * full.width / full.height, 8 * BLOOM_ROWS);
    RenderTarget *bloom = hdr_points->bloom;
    begin_target(&bloom[0], (Size){MAX(columns, 1), BLOOM_ROWS});
    downsample(hdr_points, &hdr_points->hdr, &bloom[0]);
    glUseProgram(hdr_points->blur);
    for (int level = 1; level < BLOOM_LEVELS; level++) {
        begin_target(&bloom[level], (Size){MAX(columns >> level, 1), BLOOM_ROWS >> level});
        add_blurred(hdr_points, &bloom[level - 1], &bloom[level], 1);
    }
    for (int level = BLOOM_LEVELS - 1; level > 1; level--) {
        bind_target(&bloom[level - 1]);
        add_blurred(hdr_points, &bloom[level], &bloom[level - 1], bloom_falloff);
    }
    begin_target(&bloom[0], bloom[0].size);
    add_blurred(hdr_points, &bloom[1], &bloom[0], 1);
}

void hdr_points_draw(HdrPoints *hdr_points, Size target, const Camera3d *camera3d,
                     Colour background) {
    const Size size = {camera3d->width, camera3d->height};
    GLint output = 0;
    glGetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &output);
    glEnable(GL_PROGRAM_POINT_SIZE);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE);
    begin_target(&hdr_points->hdr, size);
    const GArray *layers = hdr_points->vertex_layers;
    const bool has_drawn_first =
        layers->len > 0 &&
        splats_draw(&hdr_points->splats, hdr_points->hdr.texture, hdr_points->vertices,
                    g_array_index(layers, VertexLayer, 0), camera3d);
    draw_vertex_layers(hdr_points, camera3d, has_drawn_first, false);
    draw_vertex_layers(hdr_points, camera3d, has_drawn_first, true);
    make_bloom(hdr_points);
    glDisable(GL_BLEND);

    bind_target(&(RenderTarget){.framebuffer = (GLuint)output, .size = target});
    glUseProgram(hdr_points->tone_map);
    glUniform1i(glGetUniformLocation(hdr_points->tone_map, "bloom"), 1);
    glUniform3f(glGetUniformLocation(hdr_points->tone_map, "background"), (float)background.red,
                (float)background.green, (float)background.blue);
    glActiveTexture(GL_TEXTURE1);
    glBindTexture(GL_TEXTURE_2D, hdr_points->bloom[0].texture);
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(GL_TEXTURE_2D, hdr_points->hdr.texture);
    draw_bottom_up(hdr_points->tone_map, target, size);
}

static size_t nearest_point(const VertexLayer *layer, const Camera3d *camera3d, Point pixel) {
    g_autofree KsVertex *points = g_new0(KsVertex, layer->count);
    glGetBufferSubData(GL_ARRAY_BUFFER, (GLintptr)(layer->first * sizeof(KsVertex)),
                       (GLsizeiptr)(layer->count * sizeof(KsVertex)), points);
    size_t number = 0;
    double min_distance = pick_radius * camera3d->height;
    for (size_t i = 0; i < layer->count; i++) {
        Point at;
        if (points[i].size == 0 ||
            !camera3d_project(camera3d, (double[]){points[i].x, points[i].y, points[i].z}, &at))
            continue;
        const double distance = hypot(at.x - pixel.x, at.y - pixel.y);
        if (distance < min_distance) {
            min_distance = distance;
            number = i + 1;
        }
    }
    return number;
}

const char *hdr_points_pick(const HdrPoints *hdr_points, const Camera3d *camera3d, Point pixel,
                            size_t *number) {
    glBindBuffer(GL_ARRAY_BUFFER, hdr_points->vertices);
    for (unsigned i = 0; i < hdr_points->vertex_layers->len; i++) {
        const VertexLayer *layer = &g_array_index(hdr_points->vertex_layers, VertexLayer, i);
        if (layer->picks) {
            *number = nearest_point(layer, camera3d, pixel);
            return layer->picks;
        }
    }
    return NULL;
}
