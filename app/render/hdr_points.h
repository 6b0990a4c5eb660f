// Draws the points and lines of a space as light.
//
// Light is added up in floats. A small copy of that picture is blurred at several scales into a
// haze, and the sum of the two is compressed into the range of the screen. The vertices stay in a
// buffer of their own, so the camera moves at once however slow the sim is.
#ifndef RENDER_HDR_POINTS_H
#define RENDER_HDR_POINTS_H

#include "render/camera3d.h"
#include "render/gl.h"

enum { BLOOM_LEVELS = 5 };

typedef struct {
    GLuint framebuffer, texture;
    Size size;
} Target;

typedef struct {
    GLuint points, lines, shrink, blur, tone; // Programs.
    GLuint vertex_array, vertices;
    GArray *vertex_layers;
    Target sharp, bloom[BLOOM_LEVELS];
} HdrPoints;

bool hdr_points_init(HdrPoints *hdr_points, GError **error);
void hdr_points_clear(HdrPoints *hdr_points);

// Copies the frame's vertices from the buffer that is bound for unpacking pixels, or if `address`
// is not 0, from there.
void hdr_points_take(HdrPoints *hdr_points, const Frame *frame, uintptr_t address);

// Draws into the top left corner of the target. On a light background, light is drawn as ink.
void hdr_points_draw(HdrPoints *hdr_points, Size target, const Camera3d *camera3d,
                     Colour background);

// The parameter that points of the sky set, or NULL if there is none. `number` is that of the point
// nearest the pixel, from 1, or 0 if none is near.
const char *hdr_points_pick(const HdrPoints *hdr_points, const Camera3d *camera3d, Point pixel,
                            size_t *number);

#endif
