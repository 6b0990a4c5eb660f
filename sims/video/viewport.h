// The viewport is the rectangle of the world in which a video's frame is drawn. These functions
// draw the frame, and convert between its pixels and world coordinates.
#ifndef VIDEO_VIEWPORT_H
#define VIDEO_VIEWPORT_H

#include "kernelscope/sim.h"

#include "video/layout.h"

// The video is at the top of the world, and charts go under it.
enum { WORLD_WIDTH = 1250, WORLD_HEIGHT = 1000, WIDESCREEN_HEIGHT = WORLD_WIDTH * 9 / 16 };

#define BOX_COLOUR KS_RGBA(255, 255, 255, 255)

typedef struct {
    KsRect rect;
    double pixel_width, pixel_height; // In world units.
} VideoViewport;

// Returns the largest viewport that fits between the top of the world and `height`.
VideoViewport viewport_at_top(const KsRun *run, double height);

KsPoint viewport_to_world(VideoViewport viewport, double x, double y);

// Draws the current frame. `program` must be a kernel file that includes video/draw.h.
void viewport_draw_frame(KsRun *run, VideoViewport viewport, const KsProgram *program,
                         Binning binning, Look style);

// Outlines a box of pixels. The line has a dark edge, so that it shows on any picture.
void viewport_outline_box(KsRun *run, VideoViewport viewport, KsBox box, KsColour colour);

KsBox whole_frame(const KsRun *run);

// Returns the pixels between where a drag began and where it is now. The box is empty for a mere
// click, or for a drag that began on a chart.
KsBox dragged_box(const KsRun *run, VideoViewport viewport, const KsStroke *stroke);
bool drag_began_on_chart(VideoViewport viewport, const KsStroke *stroke);

#endif
