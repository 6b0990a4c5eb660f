// A frame is what the window shows of the engine at one moment: a picture, whose layers are in a
// device buffer, and a report for the panel. The engine's thread and the window's thread pass one
// Frame back and forth, so neither needs to lock it.
#ifndef CORE_FRAME_H
#define CORE_FRAME_H

#include "core/debug_report.h"
#include "core/scene.h"
#include "core/step_timer.h"
#include "core/trace_report.h"
#include "device/device.h"

typedef KsPoint Point;

// Which part of the sim's world is on screen, whatever the size of either.
typedef struct {
    double x, y;       // The point in the middle of the picture, as a fraction of the world.
    double zoom;       // At 1, the whole world just fits.
    double yaw, pitch; // In a 3D space: degrees round and up from the sim's opening view.
} Camera;

#define CAMERA_HOME ((Camera){0.5, 0.5, 1})

// The area of the window that shows the picture, with the camera and the mouse.
typedef struct {
    Camera camera;
    int width, height; // In pixels.
    bool has_pointer;
    Point pointer; // The mouse's position, from 0 to 1 across and down.
    double em;     // The size of text in pixels, by which axes get their room.
} Viewport;

// The extent of what a sim draws, as ks_world() or ks_space() has set it.
typedef struct {
    double width, height;
    bool is_space; // The world is 3D. Its width and height are the diameter of the ball in view.
    double tilt, turn;
    bool has_axes; // It keeps a margin for them.
} World;

bool worlds_equal(World a, World b);

// Returns the part of the viewport that is inside the margins for axes, in pixels.
KsRect viewport_inner(Viewport viewport, World world);

// Returns the number of pixels per unit of the world.
double viewport_scale(Viewport viewport, World world);

// Returns the part of the world that the viewport shows. It may reach beyond the world's edges.
KsRect viewport_rect(Viewport viewport, World world);

// Returns the camera nearest to the viewport's that shows as little as it can beyond the world's
// edges, and that keeps at least a few units of the world in view.
Camera viewport_clamp_camera(Viewport viewport, World world);

// Whether a sim would draw the same for both. The yaw and the pitch do not count, as the window
// applies them.
bool viewports_equal(Viewport a, Viewport b);

// An image layer, and the place of its texels in the canvas.
typedef struct {
    KsImage image;
    KsTexels texels;
} Layer;

// A layer of points or lines.
typedef struct {
    uint32_t first, count; // A range of the canvas, counted in KsVertex.
    bool is_lines;
    const char *picks; // The parameter that a double click sets, or NULL. See ks_points().
} VertexLayer;

typedef struct {
    uint32_t first, count; // A range of the canvas, counted in KsMark.
} MarkLayer;

typedef struct {
    double place[3];
    char text[96];
    bool is_anchored; // `anchor` and `tone` apply, as ks_text() describes them.
    double anchor;
    KsTone tone;
    bool is_plain;    // It is ordinary text with no card, whatever its tone.
    double max_width; // In world units: the text shrinks to fit. 0 for no limit.
} Label;

// One cell of a buffer whose value the window is to show.
typedef struct {
    uint32_t column, row;
    double value;
    bool is_dimmed;
    char text[15];
} CellValue;

// What the window draws round a view of a buffer, and over it.
typedef struct {
    bool is_shown;
    char title[100];
    Cells cells;
    bool is_folded; // Its rows are not the buffer's, so they are labelled with flat indices.
    bool has_key;   // Its colours stand for values from `low` to `high`.
    double low, high;
    bool has_bars; // The window draws the values as bars, and there is no image.
} BufferAxes;

typedef struct {
    KsStyle style;
    const char *name;
    size_t first, count; // A range of Report.points.
    KsColour colour;     // 0 lets the theme choose.
    double width;        // The width of a bar, along x.
} Series;

typedef struct {
    KsAxis x, y;
    size_t first, count;      // A range of Report.series.
    const char *const *names; // The labels for x = 0, 1, 2 and so on, or NULL for numbers.
    // The plot is part of an exported figure. It has more ticks and axis titles, but no legend.
    bool is_figure;
    // The plot has a legend even in a figure, as its colours mean other things in the other plots.
    bool keeps_legend;
} Plot;

// A recording's launches round the present one.
enum { LISTED_LAUNCHES = 5 };
typedef struct {
    uint64_t first; // The number of the first row's launch, from 1.
    unsigned count; // 0 for any other sim.
    char rows[LISTED_LAUNCHES][120];
    char details[240]; // Of the present launch.
} LaunchList;

// What each rung of a lesson took on a real GPU.
enum { MAX_RECORDED_RUNGS = 8 };
typedef struct {
    ShortString gpu; // Empty if there are no such times.
    ShortString settings;
    double seconds[MAX_RECORDED_RUNGS];
} RecordedTimes;

typedef struct {
    ShortString name;
    double points;
    bool has_passed;
} ListedTest;

// A puzzle's cases and limits.
enum { MAX_TESTS = 32 };
typedef struct {
    unsigned count; // 0 for any other sim.
    unsigned shown;
    ListedTest tests[MAX_TESTS];
    // Where the test on show goes wrong: as `trace` takes it, or else as `writer` does. Or empty.
    char trace_settings[120], element[80];
} GradeReport;

// All that the panel shows. A report is reference-counted, and does not change once it is sent.
typedef struct {
    Scene *scene;
    // The sim's scene or the inspector's: the one whose settings and plots the panel shows.
    Scene *panel_scene;
    const KsRung *rung;
    DeviceInfo device;
    // What to install or set, if the sim runs on a CPU beside an unused GPU. Or NULL.
    char *gpu_advice;
    char advice[200]; // What ks_advise() has said, or "".
    LaunchList launches;
    RecordedTimes recorded_times;
    GradeReport grade;
    uint64_t step;
    double progress;          // How much of the step under way is done, from 0 to 1.
    bool is_slow;             // A step takes over a second, or has not been timed.
    double rate;              // In the sim's unit, while stepping. 0 until measured.
    VideoPosition place;      // The position of the frame shown, if the sim plays a video.
    double parts[TIME_PARTS]; // The mean seconds for each TimePart of a video's recent steps.
    char *halt;               // As engine_halt().
    bool finished;
    bool paused;  // The run is paused, has ended or failed, or is waiting for an edit.
    bool at_rest; // Nothing will change until a command comes.
    double *observables;
    bool is_equilibrating; // The running means among the observables have not settled, and are NaN.
    GArray *plots, *series, *points; // Arrays of Plot, Series and Point.

    char *caption;        // Or NULL.
    unsigned stop, stops; // A tour's current stop, from 1, and its length. Both are 0 without one.

    char *problem; // A fault in the user's kernels, which stays over the picture. Or NULL.
    bool is_problem_a_fault; // It is not a rejected edit, so the trace view has no need of it.
    Inspection inspection;
    Timings timings;
    TraceReport trace;
    SourceReport source;
} Report;

// Returns an empty report with one reference.
Report *report_new(void);
Report *report_ref(Report *report);
void report_unref(Report *report);

typedef struct {
    // The window fills in these fields, as its request.
    bool is_immediate;     // Draw at once, even if nothing changed, and take no steps for it.
    bool is_for_recording; // The recording is ready for its next picture.
    Viewport viewport;
    // A device that cannot share memory with OpenGL, or NULL. If the sim runs on that device, the
    // canvas is downloaded into `pixels`.
    const Device *download_from;

    // The engine fills in these fields, as its answer.
    Report *report;
    double step_fraction; // What ks_step_fraction() returns.
    bool is_animated;     // The sim has asked for that.
    bool follows_command; // Something other than a step has changed the run since the last picture.
    bool is_ready_to_record; // The sim has reached the recording's next picture.
    bool has_picture; // If false, the last picture is still valid, and the fields below are not.
    World world;
    Camera look_at; // Where the view should move to. A zoom of 0 leaves it where it is.
    GArray *layers, *vertex_layers, *mark_layers, *marks, *labels;
    BufferAxes axes;
    GArray *cell_values; // Of CellValue.
    Memory *canvas;      // The device memory behind ks_canvas. The frame owns it.
    size_t canvas_used;  // In bytes.
    bool has_pixels;     // `pixels` holds a copy of the canvas.
    GByteArray *pixels;
} Frame;

Frame *frame_new(void);
void frame_free(Frame *frame);

#endif
