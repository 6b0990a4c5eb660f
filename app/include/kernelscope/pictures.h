// The part of sim.h that draws, plots and follows the mouse.
#ifndef KERNELSCOPE_PICTURES_H
#define KERNELSCOPE_PICTURES_H

#include "kernelscope/buffers.h"

// Pictures are drawn in the sim's own world, where x runs right and y runs down.

typedef struct {
    double x, y;
} KsPoint;

typedef struct {
    double x, y, width, height;
} KsRect;

// A texel's byte picks its colour from a map that runs from dark blue to gold.
typedef struct {
    KsRect place;
    uint32_t columns, rows; // Its cells, however many.
    bool periodic;          // Dimmed copies fill the window around it.
    bool in_colour;         // Each texel is a KsColour instead.
} KsImage;

// The bytes behind the layers of the frame being drawn.
extern const KsBuffer ks_canvas;

// States the extent of the world, before anything is drawn in it.
void ks_world(KsRun *run, double width, double height);

// The part of the world that is on screen. It may reach beyond the world.
KsRect ks_view(const KsRun *run);

// Adds an image layer. The caller launches a kernel that fills the texels returned. Their number is
// bounded by the window, and is zero if the image is out of sight.
KsTexels ks_image(KsRun *run, KsImage image);

// Or makes the world a heat map of a buffer, with a unit for each value, and a list folded into
// rows. Returns its width and height.
KsPoint ks_heat_map(KsRun *run, const KsBuffer *buffer, double low, double high);

// Adds text with its top left corner at a point of the world.
void ks_label(KsRun *run, double x, double y, const char *format, ...) KS_PRINTF(4);

// Marks lie over the images. The first call adds a layer of KsMark, and the caller launches a
// kernel that fills `count` of them in the canvas, from the index returned. The others draw over
// those.
uint32_t ks_marks(KsRun *run, uint32_t count);
void ks_line(KsRun *run, KsPoint from, KsPoint to, double thickness, KsColour colour);
void ks_fill(KsRun *run, KsRect rect, KsColour colour);
void ks_outline(KsRun *run, KsRect rect, double thickness, KsColour colour);

typedef enum { KS_NOTE, KS_TAG, KS_ALERT } KsTone; // Faint; on a card; large and loud on a card.

// Adds text that is level with a point. `anchor` is the part of it there: 0 left, 1 right.
void ks_text(KsRun *run, KsPoint at, double anchor, KsTone tone, const char *format, ...)
    KS_PRINTF(5);

// Where the mouse is in the world, for a sim that `follows_pointer`. NaN if it is elsewhere.
KsPoint ks_pointer(const KsRun *run);

// Or the world is a space with z up, which the user orbits. All in it glows, and its light adds up.
// The view opens on a ball of this radius round the origin, from `tilt` degrees above the plane,
// and `turn` degrees round from where x runs right.
void ks_space(KsRun *run, double radius, double tilt, double turn);

// Each adds a layer of KsVertex. The caller launches a kernel that fills `count` of them in the
// canvas, from the index returned. Lines join each vertex to the next, unless either has size 0.
// A double click on point i sets the parameter `picks`, unless that is NULL, to i + 1.
uint32_t ks_points(KsRun *run, uint32_t count, const char *picks);
uint32_t ks_lines(KsRun *run, uint32_t count);

// Adds text beside a point of the space.
void ks_name(KsRun *run, const double place[3], const char *text);

typedef struct {
    const char *label;
    double min, max; // Equal: the axis follows the data.
    bool is_log;     // Points that are not above 0 are left out.
} KsAxis;

// KS_AREA and KS_BARS stand on 0. KS_SPANS joins its points in pairs,
// as error bars. It and the line of a KS_FIT have the colour of the series before them.
typedef enum { KS_LINE, KS_DOTS, KS_THEORY, KS_AREA, KS_FIT, KS_SPANS, KS_BARS } KsStyle;

enum { KS_STEP_NUMBER = -1 };

// Adds a plot to the panel. The calls below fill the latest one.
void ks_plot(KsRun *run, KsAxis x, KsAxis y);

// Begins a series. A name, if it has one, is shown as its legend.
void ks_series(KsRun *run, KsStyle style, const char *name);
void ks_point(KsRun *run, double x, double y);

// Adds a line through the recent past of two observables, given by index or as KS_STEP_NUMBER.
void ks_history(KsRun *run, int x, int y, const char *name);

// Adds a level line at a value that theory predicts, as wide as the series before it.
void ks_level(KsRun *run, double y, const char *name);

// One piece of a drag with the left button, in world coordinates.
typedef struct {
    double from_x, from_y, to_x, to_y;
    double radius;
    bool begins;    // The button has just gone down.
    bool shifted;   // With Shift held.
    bool ends;      // The button has just come up.
    KsPoint origin; // Where it went down.
} KsStroke;

// The last piece of the drag under way, or NULL.
const KsStroke *ks_stroke(const KsRun *run);

bool ks_is_click(const KsStroke *stroke);

// The whole pixels between two corners, or of a box, that lie within bounds. No box, if none do.
KsBox ks_box_between(KsPoint a, KsPoint b, KsBox bounds);
KsBox ks_box_within(KsBox box, KsBox bounds);

// For `layout`. Refuses a box parameter that lies wholly outside a place, such as the "frame".
void ks_check_box(KsRun *run, const char *name, KsBox box, const char *place, KsBox bounds);

// For `drag`. Sets parameters as the user could, "NAME=VALUE NAME=VALUE", once the callback is
// over.
void ks_set(KsRun *run, const char *format, ...) KS_PRINTF(2);

#endif
