#include "render/picture.h"

static const float copy_fade = 0.78F; // How far the copies round a periodic image are faded.

bool picture_init(Picture *picture, bool may_share, GError **error) {
    *picture = (Picture){.interop.is_sharing_disabled = !may_share,
                         .program = gl_program_new("quad.vert", NULL, "image.frag", error),
                         .textures = g_array_new(FALSE, FALSE, sizeof(GLuint)),
                         .world = {1, 1},
                         .layers = g_array_new(FALSE, FALSE, sizeof(Layer)),
                         .labels = g_array_new(FALSE, FALSE, sizeof(Label)),
                         .cell_values = g_array_new(FALSE, FALSE, sizeof(CellValue))};
    return picture->program != 0 && hdr_points_init(&picture->hdr_points, error) &&
           shapes2d_init(&picture->shapes, error);
}

void picture_clear(Picture *picture) {
    gl_interop_clear(&picture->interop);
    hdr_points_clear(&picture->hdr_points);
    shapes2d_clear(&picture->shapes);
    glDeleteProgram(picture->program);
    glDeleteTextures((GLsizei)picture->textures->len, (GLuint *)picture->textures->data);
    g_array_unref(picture->textures);
    g_array_unref(picture->layers);
    g_array_unref(picture->labels);
    g_array_unref(picture->cell_values);
}

static void copy_array(GArray *to, const GArray *from) {
    g_array_append_vals(g_array_set_size(to, 0), from->data, from->len);
}

bool picture_upload(Picture *picture, Frame *frame) {
    uintptr_t address = 0;
    if (!gl_interop_upload(&picture->interop, frame, &address))
        return false;
    picture->world = frame->world;
    copy_array(picture->layers, frame->layers);
    copy_array(picture->labels, frame->labels);
    copy_array(picture->cell_values, frame->cell_values);
    picture->axes = frame->axes;
    picture->uploads++;
    hdr_points_upload(&picture->hdr_points, frame, address);
    shapes2d_upload(&picture->shapes, frame, address);

    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    for (unsigned i = 0; i < picture->layers->len; i++) {
        if (i == picture->textures->len) {
            const GLuint texture = gl_texture_new();
            g_array_append_val(picture->textures, texture);
        }
        const Layer *layer = &g_array_index(picture->layers, Layer, i);
        const KsTexels *texels = &layer->texels;
        const bool in_colour = layer->image.in_colour;
        glBindTexture(GL_TEXTURE_2D, g_array_index(picture->textures, GLuint, i));
        glTexImage2D(
            GL_TEXTURE_2D, 0, in_colour ? GL_RGBA8 : GL_R8, (GLsizei)texels->width,
            (GLsizei)texels->height, 0, in_colour ? GL_RGBA : GL_RED, GL_UNSIGNED_BYTE,
            GSIZE_TO_POINTER(address + texels->first * (in_colour ? sizeof(KsColour) : 1)));
    }
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    return true;
}

// The number of copies that a periodic image needs on each side to fill the view.
static int copies_to_fill(const KsImage *image, double view_length, double image_length) {
    return image->periodic ? (int)ceil(fmax(0, view_length / image_length - 1.0001) / 2) : 0;
}

static void draw_layer(GLuint program, const Layer *layer, Size target, KsRect view, double scale,
                       Colour background) {
    const KsImage *image = &layer->image;
    const KsTexels *texels = &layer->texels;
    const double cell_width = image->place.width / image->columns;
    const double cell_height = image->place.height / image->rows;
    const double columns = MIN(texels->width * texels->stride, image->columns - texels->left);
    const double rows = MIN(texels->height * texels->stride, image->rows - texels->top);
    glUniform1f(glGetUniformLocation(program, "texel_pixels"),
                (float)fmax(1, texels->stride * cell_width * scale));
    glUniform1i(glGetUniformLocation(program, "in_colour"), image->in_colour);

    const int across = copies_to_fill(image, view.width, image->place.width);
    const int down = copies_to_fill(image, view.height, image->place.height);
    for (int y = -down; y <= down; y++) {
        for (int x = -across; x <= across; x++) {
            const double left = image->place.x + x * image->place.width + texels->left * cell_width;
            const double top = image->place.y + y * image->place.height + texels->top * cell_height;
            const KsRect place = {(left - view.x) * scale, (top - view.y) * scale,
                                  columns * cell_width * scale, rows * cell_height * scale};
            glUniform4f(glGetUniformLocation(program, "fade"), (float)background.red,
                        (float)background.green, (float)background.blue,
                        x == 0 && y == 0 ? 0 : copy_fade);
            gl_draw_quad(program, target, place, columns / texels->stride, rows / texels->stride);
        }
    }
}

void picture_draw(Picture *picture, Size target, Viewport viewport, Colour background) {
    if (picture->world.is_space) {
        const Camera3d camera3d = camera3d_of(viewport, picture->world);
        hdr_points_draw(&picture->hdr_points, target, &camera3d, background);
        return;
    }
    const KsRect view = viewport_rect(viewport, picture->world);
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, target.height - viewport.height, viewport.width, viewport.height);
    glClearColor((float)background.red, (float)background.green, (float)background.blue, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glUseProgram(picture->program);
    for (unsigned i = 0; i < picture->layers->len; i++) {
        glBindTexture(GL_TEXTURE_2D, g_array_index(picture->textures, GLuint, i));
        draw_layer(picture->program, &g_array_index(picture->layers, Layer, i), target, view,
                   viewport.width / view.width, background);
    }
    shapes2d_draw(&picture->shapes, target, viewport, view);
    glDisable(GL_SCISSOR_TEST);
}
