#include "render/sky.h"

enum { HAZE_ROWS = 192 }; // At any size of window, so that the look is the same.
enum { PLACE_ATTRIBUTE, LIGHT_ATTRIBUTE };
static const float haze_falloff = 0.62F; // The weight of each wider blur against the last.
static const double pick_radius = 0.03;  // Of the picture's height.

static GLuint program_of(const char *vertex, const char *geometry, const char *fragment,
                         GError **error) {
    return *error ? 0 : gl_program_new(vertex, geometry, fragment, error);
}

bool sky_init(Sky *sky, GError **error) {
    GError *why = NULL;
    *sky = (Sky){.glows = g_array_new(FALSE, FALSE, sizeof(Glow))};
    sky->points = program_of("glow.vert", NULL, "point.frag", &why);
    sky->lines = program_of("glow.vert", "line.geom", "line.frag", &why);
    sky->shrink = program_of("quad.vert", NULL, "shrink.frag", &why);
    sky->blur = program_of("quad.vert", NULL, "blur.frag", &why);
    sky->tone = program_of("quad.vert", NULL, "tone.frag", &why);

    glGenVertexArrays(1, &sky->vertex_array);
    glGenBuffers(1, &sky->vertices);
    const GLuint before = gl_bind_vertex_array(sky->vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, sky->vertices);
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

void sky_clear(Sky *sky) {
    const GLuint programs[] = {sky->points, sky->lines, sky->shrink, sky->blur, sky->tone};
    for (size_t i = 0; i < G_N_ELEMENTS(programs); i++)
        glDeleteProgram(programs[i]);
    glDeleteVertexArrays(1, &sky->vertex_array);
    glDeleteBuffers(1, &sky->vertices);
    target_clear(&sky->sharp);
    for (int level = 0; level < HAZE_LEVELS; level++)
        target_clear(&sky->haze[level]);
    g_clear_pointer(&sky->glows, g_array_unref);
}

void sky_take(Sky *sky, const Frame *frame, uintptr_t address) {
    g_array_append_vals(g_array_set_size(sky->glows, 0), frame->glows->data, frame->glows->len);
    if (sky->glows->len == 0)
        return;
    const GLsizeiptr size = (GLsizeiptr)frame->canvas_used;
    glBindBuffer(GL_ARRAY_BUFFER, sky->vertices);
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

static void draw_glows(const Sky *sky, const Lens *lens, bool lines) {
    const GLuint program = lines ? sky->lines : sky->points;
    const float aspect = (float)lens->width / (float)lens->height;
    glUseProgram(program);
    glUniform4fv(glGetUniformLocation(program, "right"), 1, lens->right);
    glUniform4fv(glGetUniformLocation(program, "up"), 1, lens->up);
    glUniform4fv(glGetUniformLocation(program, "depth"), 1, lens->depth);
    glUniform2f(glGetUniformLocation(program, "focus"), lens->focus / aspect, lens->focus);
    glUniform1f(glGetUniformLocation(program, "zoom"), lens->zoom);
    glUniform2f(glGetUniformLocation(program, "pixels"), (float)lens->width, (float)lens->height);
    const GLuint before = gl_bind_vertex_array(sky->vertex_array);
    for (unsigned i = 0; i < sky->glows->len; i++) {
        const Glow *glow = &g_array_index(sky->glows, Glow, i);
        if (glow->is_lines == lines)
            glDrawArrays(lines ? GL_LINE_STRIP : GL_POINTS, (GLint)glow->first,
                         (GLsizei)glow->count);
    }
    glBindVertexArray(before);
}

// Fills a part of the present target with a picture of our own, whose first row is its lowest.
static void draw_upright(GLuint program, Size target, Size part) {
    gl_draw_quad(program, target, (KsRect){0, part.height, part.width, -part.height}, 1, 1);
}

static void add_blurred(const Sky *sky, const Target *from, const Target *to, float weight) {
    glBindTexture(GL_TEXTURE_2D, from->texture);
    glUniform1f(glGetUniformLocation(sky->blur, "weight"), weight);
    // The ring is turned about on the way back, which evens out its five corners.
    glUniform1f(glGetUniformLocation(sky->blur, "radius"), to > from ? 1.9F : -1.1F);
    draw_upright(sky->blur, to->size, to->size);
}

static void shrink(const Sky *sky, const Target *from, const Target *to) {
    glUseProgram(sky->shrink);
    glUniform2f(glGetUniformLocation(sky->shrink, "cell"), 1.0F / (float)to->size.width,
                1.0F / (float)to->size.height);
    glUniform1i(glGetUniformLocation(sky->shrink, "samples"),
                (from->size.height - 1) / (2 * to->size.height) + 1);
    glBindTexture(GL_TEXTURE_2D, from->texture);
    draw_upright(sky->shrink, to->size, to->size);
}

// Halves the picture again and again, and on the way back adds each level to the one above. The
// first level is not blurred yet, so it is replaced and not added to.
static void make_haze(Sky *sky) {
    const Size full = sky->sharp.size;
    const int columns = MIN(HAZE_ROWS * full.width / full.height, 8 * HAZE_ROWS);
    Target *haze = sky->haze;
    begin_target(&haze[0], (Size){MAX(columns, 1), HAZE_ROWS});
    shrink(sky, &sky->sharp, &haze[0]);
    glUseProgram(sky->blur);
    for (int level = 1; level < HAZE_LEVELS; level++) {
        begin_target(&haze[level], (Size){MAX(columns >> level, 1), HAZE_ROWS >> level});
        add_blurred(sky, &haze[level - 1], &haze[level], 1);
    }
    for (int level = HAZE_LEVELS - 1; level > 1; level--) {
        aim_at(&haze[level - 1]);
        add_blurred(sky, &haze[level], &haze[level - 1], haze_falloff);
    }
    begin_target(&haze[0], haze[0].size);
    add_blurred(sky, &haze[1], &haze[0], 1);
}

void sky_draw(Sky *sky, Size target, const Lens *lens, Colour background) {
    const Size size = {lens->width, lens->height};
    GLint final = 0;
    glGetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &final);
    glEnable(GL_PROGRAM_POINT_SIZE);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE);
    begin_target(&sky->sharp, size);
    draw_glows(sky, lens, false);
    draw_glows(sky, lens, true);
    make_haze(sky);
    glDisable(GL_BLEND);

    aim_at(&(Target){.framebuffer = (GLuint) final, .size = target});
    glUseProgram(sky->tone);
    glUniform1i(glGetUniformLocation(sky->tone, "haze"), 1);
    glUniform3f(glGetUniformLocation(sky->tone, "background"), (float)background.red,
                (float)background.green, (float)background.blue);
    glActiveTexture(GL_TEXTURE1);
    glBindTexture(GL_TEXTURE_2D, sky->haze[0].texture);
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(GL_TEXTURE_2D, sky->sharp.texture);
    draw_upright(sky->tone, target, size);
}

static size_t nearest_point(const Glow *glow, const Lens *lens, Point pixel) {
    g_autofree KsVertex *points = g_new0(KsVertex, glow->count);
    glGetBufferSubData(GL_ARRAY_BUFFER, (GLintptr)(glow->first * sizeof(KsVertex)),
                       (GLsizeiptr)(glow->count * sizeof(KsVertex)), points);
    size_t number = 0;
    double least = pick_radius * lens->height;
    for (size_t i = 0; i < glow->count; i++) {
        Point at;
        if (points[i].size == 0 ||
            !lens_project(lens, (double[]){points[i].x, points[i].y, points[i].z}, &at))
            continue;
        const double distance = hypot(at.x - pixel.x, at.y - pixel.y);
        if (distance < least) {
            least = distance;
            number = i + 1;
        }
    }
    return number;
}

const char *sky_pick(const Sky *sky, const Lens *lens, Point pixel, size_t *number) {
    glBindBuffer(GL_ARRAY_BUFFER, sky->vertices);
    for (unsigned i = 0; i < sky->glows->len; i++) {
        const Glow *glow = &g_array_index(sky->glows, Glow, i);
        if (glow->picks) {
            *number = nearest_point(glow, lens, pixel);
            return glow->picks;
        }
    }
    return NULL;
}
