// The part of sim.h that draws pictures, adds plots and handles the mouse.
#ifndef KERNELSCOPE_PICTURES_H
#define KERNELSCOPE_PICTURES_H

#include "kernelscope/buffers.h"

// Pictures, for `draw`. Their coordinates are those of the sim's own world, where x runs right and
// y runs down.

typedef struct {
    double x, y;
} KsPoint;

typedef struct {
    double x, y, width, height;
} KsRect;

// An image layer: a grid of cells, drawn at a place in the world. Each texel's byte picks a colour
// from a map that runs from dark blue to gold.
typedef struct {
    KsRect place;
    // The number of cells, which may be far more than the window has pixels.
    uint32_t columns, rows;
    bool periodic;  // Dimmed copies of the image fill the window around it.
    bool in_colour; // Each texel is a KsColour instead of a byte.
} KsImage;

// The device buffer that holds the texels, marks and vertices of the frame being drawn.
extern const KsBuffer ks_canvas;

// Sets the size of the world. Call it before drawing anything.
void ks_world(KsRun *run, double width, double height);

// Returns the part of the world that is on screen. It may reach beyond the world's edges.
KsRect ks_view(const KsRun *run);

// In slow motion, returns how much of the wait for the next step has passed, from 0 to 1, and
// otherwise NaN. A sim that calls this is drawn for each frame of slow motion, and the window shows
// each of its steps, whatever `steps_per_picture` is.
double ks_step_fraction(KsRun *run);

// Adds an image layer, and returns the texels that are visible. The caller launches a kernel that
// fills them in ks_canvas. The window's size bounds their number, which is zero if the image is out
// of sight.
KsTexels ks_image(KsRun *run, KsImage image);

// Draws a buffer as a heat map whose colours run from `low` to `high`. It sets the world's size
// too, with one unit for each value, and returns that width and height. A long list is folded into
// rows.
KsPoint ks_heat_map(KsRun *run, const KsBuffer *buffer, double low, double high);

// Adds text with its top left corner at a point of the world.
void ks_label(KsRun *run, double x, double y, const char *format, ...) KS_PRINTF(4);

// Adds a layer of KsMark over the images, and returns the index of its first mark in ks_canvas. The
// caller launches a kernel that fills in `count` marks from there.
uint32_t ks_marks(KsRun *run, uint32_t count);

// ks_line(), ks_fill() and ks_outline() each draw one shape over all the layers, without a kernel.
// A thickness is in thousandths of the picture's height.
void ks_line(KsRun *run, KsPoint from, KsPoint to, double thickness, KsColour colour);
void ks_fill(KsRun *run, KsRect rect, KsColour colour);
void ks_outline(KsRun *run, KsRect rect, double thickness, KsColour colour);

// A text's style: KS_NOTE is faint, KS_TAG is on a card, and KS_ALERT is large and on a card.
typedef enum { KS_NOTE, KS_TAG, KS_ALERT } KsTone;

// Adds text that is centred vertically on `at`. `anchor` says which part of the text lies there: 0
// for its left end, 0.5 for its middle and 1 for its right end.
void ks_text(KsRun *run, KsPoint at, double anchor, KsTone tone, const char *format, ...)
    KS_PRINTF(5);

// Returns the mouse's position in the world, for a sim that sets `follows_pointer`. Both
// coordinates are NaN if the mouse is outside the picture.
KsPoint ks_pointer(const KsRun *run);

// Makes the world a 3D space with z up, in place of ks_world(). The user orbits it. Everything in
// it glows, and overlapping light adds up. The view opens on a ball of `radius` around the origin,
// seen from `tilt` degrees above the xy plane, and `turn` degrees round from where x runs right.
void ks_space(KsRun *run, double radius, double tilt, double turn);

// Adds a layer of points to the space, and returns the index of its first KsVertex in ks_canvas.
// The caller launches a kernel that fills in `count` vertices from there. `picks` is a parameter's
// name, or NULL. A double click on point i sets that parameter to i + 1.
uint32_t ks_points(KsRun *run, uint32_t count, const char *picks);

// As ks_points(), but a line joins each vertex to the next, unless either has size 0.
uint32_t ks_lines(KsRun *run, uint32_t count);

// Adds text beside a point of the space.
void ks_name(KsRun *run, const double place[3], const char *text);

// An axis of a plot. Plots are added by the `plot` callback.
typedef struct {
    const char *label;
    double min, max; // If they are equal, the axis fits the data.
    bool is_log;     // Points that are not above 0 are left out.
} KsAxis;

// How a series is drawn. KS_AREA and KS_BARS rise from 0. KS_SPANS joins its points in pairs, as
// error bars. KS_SPANS and KS_FIT take the colour of the series before them.
typedef enum { KS_LINE, KS_DOTS, KS_THEORY, KS_AREA, KS_FIT, KS_SPANS, KS_BARS } KsStyle;

enum { KS_STEP_NUMBER = -1 };

// Adds a plot to the panel. Later series go into this plot, until another is added.
void ks_plot(KsRun *run, KsAxis x, KsAxis y);

// Begins a series in the latest plot. Its name, unless that is NULL, is shown in the legend.
void ks_series(KsRun *run, KsStyle style, const char *name);

// Adds a point to the latest series, unless a coordinate is not finite.
void ks_point(KsRun *run, double x, double y);

// Adds a series with the recent history of one observable against another. `x` and `y` are each an
// observable's index, or KS_STEP_NUMBER.
void ks_history(KsRun *run, int x, int y, const char *name);

// Adds a horizontal line at a value that theory predicts, as wide as the series before it.
void ks_level(KsRun *run, double y, const char *name);

// For `plot`. Puts a sentence or two at the top of the panel, such as what to change or to look
// for.
void ks_advise(KsRun *run, const char *format, ...) KS_PRINTF(2);

// One segment of a drag with the left mouse button, in world coordinates.
typedef struct {
    double from_x, from_y, to_x, to_y;
    double radius;  // The radius of the sim's tool.
    bool begins;    // The button has just gone down.
    bool shifted;   // Shift is held.
    bool ends;      // The button has just come up.
    KsPoint origin; // Where the button went down.
} KsStroke;

// Returns the latest segment of the drag under way, or NULL if the button is up.
const KsStroke *ks_stroke(const KsRun *run);

// Whether the mouse is still about where the button went down.
bool ks_is_click(const KsStroke *stroke);

// Returns the whole pixels that lie between two corners and within `bounds`. The box has a width of
// 0 if there are none.
KsBox ks_box_between(KsPoint a, KsPoint b, KsBox bounds);

// Returns the part of `box` that lies within `bounds`. It has a width of 0 if there is none.
KsBox ks_box_within(KsBox box, KsBox bounds);

// For `layout`. Refuses the box parameter `name` if it lies wholly outside `bounds`. `place` is
// what the message calls those bounds, such as "frame".
void ks_check_box(KsRun *run, const char *name, KsBox box, const char *place, KsBox bounds);

// For `drag`. Sets parameters as the user could, from text of the form "NAME=VALUE NAME=VALUE".
// They change after the callback has returned.
void ks_set(KsRun *run, const char *format, ...) KS_PRINTF(2);

#endif
