// A video's frame as it lies in the world, and boxes of its pixels.
#ifndef VIDEO_STAGE_H
#define VIDEO_STAGE_H

#include "kernelscope/sim.h"

#include "video/layout.h"

// The video is at the top of the world, and charts go under it.
enum { WORLD_WIDTH = 1250, WORLD_HEIGHT = 1000, WIDESCREEN_HEIGHT = WORLD_WIDTH * 9 / 16 };

#define BOX_COLOUR KS_RGBA(255, 255, 255, 255)

typedef struct {
    KsRect place;
    double across, down; // A pixel's size in the world.
} Stage;

// As large as fits in the top of the world, down to `height`.
Stage stage_above(const KsRun *run, double height);

KsPoint stage_point(Stage stage, double x, double y);

// `program` includes video/draw.h.
void stage_draw(KsRun *run, Stage stage, const KsProgram *program, Binning binning, Look look);

// An outline with a dark edge, which shows on any picture.
void stage_outline(KsRun *run, Stage stage, KsBox box, KsColour colour);

KsBox whole_frame(const KsRun *run);

// The pixels between where a drag began and where it is. No box, if it is only a click, or
// began on a chart.
KsBox dragged_box(const KsRun *run, Stage stage, const KsStroke *stroke);
bool begins_on_a_chart(Stage stage, const KsStroke *stroke);

#endif
