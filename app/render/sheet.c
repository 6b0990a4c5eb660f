#include "render/sheet.h"

#include <math.h>

cairo_t *sheet_begin(Sheet *sheet, KsRect place) {
    const double left = floor(place.x);
    const double top = floor(place.y);
    sheet->place =
        (KsRect){left, top, ceil(place.x + place.width) - left, ceil(place.y + place.height) - top};
    cairo_surface_t *surface = cairo_image_surface_create(
        CAIRO_FORMAT_ARGB32, (int)sheet->place.width, (int)sheet->place.height);
    cairo_t *cairo = cairo_create(surface);
    cairo_surface_destroy(surface);
    cairo_translate(cairo, -left, -top);
    return cairo;
}

void sheet_end(Sheet *sheet, cairo_t *cairo) {
    cairo_surface_t *surface = cairo_get_target(cairo);
    cairo_surface_flush(surface);
    if (!sheet->texture)
        sheet->texture = gl_texture_new();
    glBindTexture(GL_TEXTURE_2D, sheet->texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, cairo_image_surface_get_width(surface),
                 cairo_image_surface_get_height(surface), 0, GL_BGRA, GL_UNSIGNED_INT_8_8_8_8_REV,
                 cairo_image_surface_get_data(surface));
    cairo_destroy(cairo);
}

void sheet_draw(const Sheet *sheet, GLuint program, Size target) {
    if (sheet->place.width <= 0 || sheet->place.height <= 0)
        return;
    glUseProgram(program);
    glBindTexture(GL_TEXTURE_2D, sheet->texture);
    gl_draw_quad(program, target, sheet->place, sheet->place.width, sheet->place.height);
}

void sheet_clear(Sheet *sheet) {
    glDeleteTextures(1, &sheet->texture);
    *sheet = (Sheet){0};
}
