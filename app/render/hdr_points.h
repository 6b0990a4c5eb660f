// Draws the points and lines of a 3D view as light, with a high dynamic range (HDR).
//
// Their light is added up in a floating-point texture. A small copy of that is blurred at several
// scales into a bloom, and the sum of the two is tone-mapped into the range of the screen. The
// vertices stay in a buffer of their own, so the camera moves at once however slow the sim is.
#ifndef RENDER_HDR_POINTS_H
#define RENDER_HDR_POINTS_H

#include "render/splats.h"

enum { BLOOM_LEVELS = 5 };

// A framebuffer that draws into a floating-point texture.
typedef struct {
    GLuint framebuffer, texture;
    Size size;
} RenderTarget;

typedef struct {
    GLuint points, lines, downsample, blur, tone_map; // Shader programs.
    GLuint vertex_array, vertices;
    size_t vertices_size;
    Splats splats;
    GArray *vertex_layers;                 // Of VertexLayer.
    RenderTarget hdr, bloom[BLOOM_LEVELS]; // `hdr` has the summed light at full size.
} HdrPoints;

// Builds the shader programs. Call hdr_points_clear() whether or not this succeeds.
bool hdr_points_init(HdrPoints *hdr_points, GError **error);
void hdr_points_clear(HdrPoints *hdr_points);

// Copies the frame's vertices into the vertex buffer. `address` is as gl_interop_upload() gave it.
void hdr_points_upload(HdrPoints *hdr_points, const Frame *frame, uintptr_t address);

// Draws into the top left corner of the bound framebuffer, whose size is `target`. On a light
// background, brighter points are drawn darker.
void hdr_points_draw(HdrPoints *hdr_points, Size target, const Camera3d *camera3d,
                     Colour background);

// Returns the name of the parameter that picking a point sets, or NULL if no layer has one. Unless
// that is NULL, `*number` gets the point nearest to `pixel`, counted from 1, or 0 if none is near.
const char *hdr_points_pick(const HdrPoints *hdr_points, const Camera3d *camera3d, Point pixel,
                            size_t *number);

#endif
