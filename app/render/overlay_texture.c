#include "render/overlay_texture.h"

#include <math.h>

cairo_t *overlay_texture_begin(OverlayTexture *overlay, KsRect place) {
    const double left = floor(place.x);
    const double top = floor(place.y);
    overlay->place =
        (KsRect){left, top, ceil(place.x + place.width) - left, ceil(place.y + place.height) - top};
    cairo_surface_t *surface = cairo_image_surface_create(
        CAIRO_FORMAT_ARGB32, (int)overlay->place.width, (int)overlay->place.height);
    cairo_t *cairo = cairo_create(surface);
    cairo_surface_destroy(surface);
    cairo_translate(cairo, -left, -top);
    return cairo;
}

void overlay_texture_end(OverlayTexture *overlay, cairo_t *cairo) {
    cairo_surface_t *surface = cairo_get_target(cairo);
    cairo_surface_flush(surface);
    if (!overlay->texture)
        overlay->texture = gl_texture_new();
    glBindTexture(GL_TEXTURE_2D, overlay->texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, cairo_image_surface_get_width(surface),
                 cairo_image_surface_get_height(surface), 0, GL_BGRA, GL_UNSIGNED_INT_8_8_8_8_REV,
                 cairo_image_surface_get_data(surface));
    cairo_destroy(cairo);
}

void overlay_texture_draw(const OverlayTexture *overlay, GLuint program, Size target) {
    if (overlay->place.width <= 0 || overlay->place.height <= 0)
        return;
    glUseProgram(program);
    glBindTexture(GL_TEXTURE_2D, overlay->texture);
    gl_draw_quad(program, target, overlay->place, overlay->place.width, overlay->place.height);
}

void overlay_texture_clear(OverlayTexture *overlay) {
    glDeleteTextures(1, &overlay->texture);
    *overlay = (OverlayTexture){0};
}
