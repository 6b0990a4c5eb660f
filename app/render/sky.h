// Draws the points and lines of a space as light.
//
// Light is added up in floats. A small copy of that picture is blurred at several scales into a
// haze, and the sum of the two is compressed into the range of the screen. The vertices stay in a
// buffer of their own, so the camera moves at once however slow the sim is.
#ifndef RENDER_SKY_H
#define RENDER_SKY_H

#include "render/gl.h"
#include "render/lens.h"

enum { HAZE_LEVELS = 5 };

typedef struct {
    GLuint framebuffer, texture;
    Size size;
} Target;

typedef struct {
    GLuint points, lines, shrink, blur, tone; // Programs.
    GLuint vertex_array, vertices;
    GArray *glows;
    Target sharp, haze[HAZE_LEVELS];
} Sky;

bool sky_init(Sky *sky, GError **error);
void sky_clear(Sky *sky);

// Copies the frame's vertices from the buffer that is bound for unpacking pixels, or if `address`
// is not 0, from there.
void sky_take(Sky *sky, const Frame *frame, uintptr_t address);

// Draws into the top left corner of the target. On a light background, light is drawn as ink.
void sky_draw(Sky *sky, Size target, const Lens *lens, Colour background);

// The parameter that points of the sky set, or NULL if there is none. `number` is that of the point
// nearest the pixel, from 1, or 0 if none is near.
const char *sky_pick(const Sky *sky, const Lens *lens, Point pixel, size_t *number);

#endif
