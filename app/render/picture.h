// The sim's layers, as OpenGL holds them. They remember their place in the world, so the view
// can be moved and drawn again at once, before the engine has a frame to match.
#ifndef RENDER_PICTURE_H
#define RENDER_PICTURE_H

#include "render/gl_interop.h"
#include "render/hdr_points.h"
#include "render/shapes2d.h"

typedef struct {
    GlInterop interop;
    HdrPoints hdr_points;
    Shapes2d marks;
    GLuint program;
    GArray *textures;
    World world;
    GArray *layers, *labels;
} Picture;

bool picture_init(Picture *picture, bool may_share, GError **error);
void picture_clear(Picture *picture);

// False if the frame has to be sent again. See gl_interop_upload().
bool picture_take(Picture *picture, Frame *frame);

// Draws into the top left corner of the target.
void picture_draw(Picture *picture, Size target, Viewport viewport, Colour background);

#endif
