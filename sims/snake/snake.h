// The snake sim: a region-based active contour. A polygon finds an object by the statistics of the
// greys inside and outside it. This header declares what the sim's files share. Start reading at
// snake.c.
#ifndef SNAKE_H
#define SNAKE_H

#include "kernelscope/sim.h"

#include "snake/geometry.h"

enum { IMAGE_CELL, IMAGE_STAR, IMAGE_FLOWER, IMAGE_HORSESHOE, IMAGE_ISLAND, IMAGE_FILE };
enum { VIEW_SEARCH, VIEW_CONTOUR, VIEW_IMAGE };
enum { BACKGROUND_WHOLE, BACKGROUND_LOCAL };
enum { MAX_NODE_COST = 1000000000, MAX_PRIOR = 100 };
// With a wider margin the box is only a seed, and says nothing of the object's shape.
#define MAX_PRIOR_MARGIN 0.5

typedef struct {
    int image;
    int size;
    double contrast;
    double noise;
    int model;
    int looks;
    int first_stride;
    int shortest_edge;
    double node_cost;
    KsBox roi, box;
    int background;
    double margin;
    double prior;
    int view;
    int page;
} Settings;

enum {
    CRITERION,
    GAIN,
    GROSS_GAIN,
    NODES,
    AREA,
    STRIDE,
    MEAN_INSIDE,
    MEAN_OUTSIDE,
    MOVES,
    CONVERGED,
    OBSERVABLES
};
enum { PLAIN, LAZY, GROUPS, AHEAD };
enum { OUTLINE_NODES = 720, NODES_RATED = 24 };
enum { MAX_TALLY_GROUPS = 512 }; // Among which `ahead` shares out the rows of long edges.

// The settings that the search has run with so far. A change restarts it at the first stride.
typedef struct {
    int64_t model, looks, node_cost, first_stride, shortest_edge;
} SearchSettings;

// What the host keeps between steps.
typedef struct {
    int64_t nodes;
    int64_t stride;
    int64_t phase;
    int64_t moves;        // Nodes that the last pass moved or removed.
    int64_t dragged_node; // Counted from 1. 0 if no node is being dragged.
    SearchSettings search_settings;
} Progress;

extern const KsProgram snake_start_program, snake_image_program, snake_plain_program,
    snake_lazy_program, snake_groups_program, snake_ahead_program, snake_prior_program,
    snake_views_program;

// The sim's files follow from the bottom up: each uses only those before it. snake.c, which defines
// the KsSim, comes last, and no other file uses it.

// buffers.c: the buffers, the image's source and size, the region of interest, and the Rules.
extern const KsBuffer snake_polygon, snake_progress, snake_greys, snake_sums, snake_regions,
    snake_stretch, snake_outcome, snake_edits, snake_stands, snake_spare, snake_crossings,
    snake_guesses, snake_shares, snake_outline, snake_levels, snake_counts, snake_candidates,
    snake_device_phase, snake_part_sums, snake_shelves, snake_fresh;
bool snake_is_generated(const void *params);
KsGreys snake_stored_greys(const KsRun *run); // The INPUT's, or else the sample's.
KsBox snake_whole_image(const KsRun *run);
bool snake_is_local(const void *params); // Whether only the box and its surroundings count.
bool snake_allows_prior(const void *params);
bool snake_has_prior(const void *params);
KsBox snake_bounds(const KsRun *run); // The `roi` parameter, or else the whole image.
// Returns the `box` with a margin on every side, as a share of its size, and cut to the bounds. It
// has a width of 0 if there is no box.
KsBox snake_enlarged_box(const KsRun *run, double margin);
KsBox snake_roi(const KsRun *run); // The pixels that count: the box and its margin, or the bounds.
Rules snake_rules(const KsRun *run);

// shapes.c: the true outline of a generated image.
void snake_shape(int image, int size, Node outline[OUTLINE_NODES]);

// image.c: estimating the image's number of looks, and putting the image on the device.
double snake_default_looks(KsRun *run);
double snake_added_deviation(const KsRun *run); // Of the `noise` parameter, in a file's greys.
void snake_load(KsRun *run);
bool snake_uses_file(const void *params);
// Returns the value that a grey stands for. They differ if the file has floats or signed values.
double snake_in_file_units(const KsRun *run, double grey);

// cells.c has a header of its own.

// surroundings.c: how much of the image round the box is the background.
double snake_default_background(KsRun *run);
double snake_default_margin(KsRun *run);

// estimates.c: the criterion's parameters, estimated from the greys, and the prior that follows.
double snake_default_model(KsRun *run);
double snake_default_node_cost(KsRun *run);
double snake_default_prior(KsRun *run);
Prior snake_prior(const KsRun *run);

// polygon.c: the host's copy of the polygon, checks on it, and output files.
typedef struct {
    const Node *nodes;
    int count; // 0 after a fault.
} Polygon;

Polygon snake_read_polygon(KsRun *run);
// Returns the node nearest to `to`, or -1 if none is closer than `within`.
int snake_nearest_node(Polygon polygon, KsPoint to, double within);
// Returns whether the polygon is clockwise, lies within `roi`, and does not cross itself.
bool snake_polygon_is_valid(Polygon polygon, KsBox roi);
// A quicker check, for a valid polygon of which one node has moved within the region of interest.
bool snake_move_is_valid(Polygon polygon, int moved);
void snake_write_mask(KsRun *run);
void snake_write_table(KsRun *run);
void snake_write_svg(KsRun *run);

// search.c: the launches of the search.
bool snake_has_converged(const Progress *progress);
Turn snake_turn(const KsRun *run, const Progress *progress, int32_t parity);
void snake_start(KsRun *run);
void snake_resume(KsRun *run);
void snake_configure(KsRun *run);
void snake_step(KsRun *run);
void snake_measure(KsRun *run);
void snake_accumulate(KsRun *run);

// mouse.c: dragging nodes and boxes.
KsBox snake_dragged_box(const KsRun *run, const KsStroke *stroke);
void snake_drag(KsRun *run, const KsStroke *stroke);

// pictures.c: the picture.
void snake_draw(KsRun *run);

// plots.c: the panel's plots.
void snake_plot(KsRun *run);

#endif
