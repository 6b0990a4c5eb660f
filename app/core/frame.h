// What the engine shows of itself at one moment: layers in a device buffer, and numbers.
// The engine's thread and the window's hand one Frame back and forth, so neither locks it.
#ifndef CORE_FRAME_H
#define CORE_FRAME_H

#include "core/debug_report.h"
#include "core/scene.h"
#include "core/step_timer.h"
#include "device/device.h"

typedef KsPoint Point;

// Which part of the sim's world is on screen, whatever the size of either.
typedef struct {
    double x, y;       // The point in the middle of the picture, as a fraction of the world.
    double zoom;       // At 1, the whole world just fits.
    double yaw, pitch; // In a space: degrees round and up, from where the sim opens the view.
} Camera;

#define CAMERA_HOME ((Camera){0.5, 0.5, 1})

typedef struct {
    Camera camera;
    int width, height; // In pixels.
    bool has_pointer;
    Point pointer; // From 0 to 1 across and down.
} Viewport;

typedef struct {
    double width, height;
    bool is_space; // Then both are the diameter of the ball in view.
    double tilt, turn;
} World;

bool worlds_equal(World a, World b);

// Pixels to a unit of the world.
double viewport_scale(Viewport viewport, World world);

// The part of the world that the viewport shows, which may reach beyond the world.
KsRect viewport_rect(Viewport viewport, World world);

// The nearest camera that wastes no room on the void and does not zoom past a few units.
Camera viewport_confine(Viewport viewport, World world);

// As far as what a sim draws can depend on them.
bool viewports_equal(Viewport a, Viewport b);

typedef struct {
    KsImage image;
    KsTexels texels;
} Layer;

// A layer of points or lines.
typedef struct {
    uint32_t first, count; // Of the canvas's KsVertex.
    bool is_lines;
    const char *picks;
} VertexLayer;

typedef struct {
    uint32_t first, count; // Of the canvas's KsMark.
} MarkLayer;

typedef struct {
    double place[3];
    char text[96];
    bool is_anchored; // As ks_text() describes, with the next two.
    double anchor;
    KsTone tone;
    double max_width; // In world units: the text shrinks to fit. 0 for no limit.
} Label;

typedef struct {
    KsStyle style;
    const char *name;
    size_t first, count; // In Report.points.
    KsColour colour;     // 0 leaves it to the theme.
    double width;        // Of bars, along x.
} Series;

typedef struct {
    KsAxis x, y;
    size_t first, count;      // In Report.series.
    const char *const *names; // What 0, 1, 2 and so on stand for along x. Or NULL.
    bool is_figure;    // It has room for more ticks and for titles, and leaves out its legend,
    bool keeps_legend; // unless its colours mean other things in the plots beside it.
} Plot;

// All that the panel needs. It is not changed once made, and is counted by references.
typedef struct {
    Scene *scene;
    Scene *panel_scene; // Whose settings, observables and plots the panel shows: the sim's, or the
                        // inspector's.
    const KsRung *rung;
    DeviceInfo device;
    char *gpu_advice; // What to install or set, if it runs on a CPU beside an unused GPU. Or NULL.
    uint64_t step;
    double progress;          // Of a slow step that is under way.
    bool is_slow;             // A step takes over a second, or has not been timed.
    double rate;              // In the sim's unit, while stepping. 0 until measured.
    VideoPlace place;         // Of the frame shown, if the sim plays a video.
    double parts[TIME_PARTS]; // Seconds, in recent steps.
    char *halt;               // See Engine.
    bool finished;
    bool paused;  // Or finished.
    bool at_rest; // Nothing will change until a command comes.
    double *observables;
    bool is_equilibrating; // The running means among them have not settled, and are NaN.
    GArray *plots, *series, *points;

    char *caption;        // Or NULL.
    unsigned stop, stops; // Of a tour, from 1. Both are 0 without one.

    char *problem; // With the user's kernels. It stays over the picture. Or NULL.
    Inspection inspection;
    Timings timings;
} Report;

Report *report_new(void);
Report *report_ref(Report *report);
void report_unref(Report *report);

typedef struct {
    // From the window.
    bool as_it_stands;     // Draw at once and in any case, and take no steps on its account.
    bool is_for_recording; // The recording is ready for its next picture.
    Viewport viewport;
    const Device *download_from; // It cannot share, so its canvas is to be read into `pixels`.

    // From the engine.
    Report *report;
    bool follows_command;
    bool is_ready_to_record; // The sim has got to that picture.
    bool has_picture; // If not, the last picture still stands, and what follows means nothing.
    World world;
    Camera look_at; // Where the view should go, unless its zoom is 0.
    GArray *layers, *vertex_layers, *mark_layers, *marks, *labels;
    Memory *canvas;
    size_t canvas_used;
    bool has_pixels;
    GByteArray *pixels;
} Frame;

Frame *frame_new(void);
void frame_free(Frame *frame);

#endif
