// A polygon that finds an object by the statistics of the greys inside and outside it.
// Start with snake.c. This is what its companions share.
#ifndef SNAKE_H
#define SNAKE_H

#include "kernelscope/sim.h"

#include "snake/geometry.h"

enum { IMAGE_CELL, IMAGE_STAR, IMAGE_FLOWER, IMAGE_HORSESHOE, IMAGE_ISLAND, IMAGE_FILE };
enum { VIEW_SEARCH, VIEW_CONTOUR, VIEW_IMAGE };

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
    int view;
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
enum { PLAIN, LAZY, GROUPS };
enum { OUTLINE_NODES = 720, NODES_RATED = 24 };

// At each stride, the nodes first only move. Once they are still, they may also be removed.
enum { MOVING, PRUNING, STILL };

// The settings that the search has got this far with.
typedef struct {
    int64_t model, looks, node_cost, first_stride, shortest_edge;
} Terms;

// What the host keeps between steps.
typedef struct {
    int64_t nodes;
    int64_t stride;
    int64_t phase;
    int64_t moves; // Of the last pass.
    int64_t held;  // The node under the mouse, counted from 1. Or 0.
    Terms terms;
} Progress;

extern const KsBuffer snake_polygon, snake_progress, snake_greys, snake_sums, snake_regions,
    snake_stretch, snake_outcome, snake_edits, snake_stands, snake_spare, snake_crossings,
    snake_guesses, snake_shares, snake_outline, snake_levels, snake_counts, snake_candidates,
    snake_shelves, snake_fresh;
extern const KsProgram snake_start_program, snake_image_program, snake_plain_program,
    snake_lazy_program, snake_groups_program, snake_views_program;

// image.c
bool snake_is_generated(const void *params);
KsBox snake_whole_image(const KsRun *run);
KsBox snake_roi(const KsRun *run);
double snake_usual_looks(KsRun *run);
void snake_load(KsRun *run);

// shapes.c. The true outline of a generated image.
void snake_shape(int image, int size, Node outline[OUTLINE_NODES]);

// search.c
Rules snake_rules(const KsRun *run);
bool snake_has_converged(const Progress *progress);
Turn snake_turn(const KsRun *run, const Progress *progress, int32_t parity);
void snake_start(KsRun *run);
void snake_resume(KsRun *run);
void snake_configure(KsRun *run);
void snake_step(KsRun *run);
void snake_measure(KsRun *run);
void snake_accumulate(KsRun *run);

// polygon.c
typedef struct {
    const Node *nodes;
    int count; // 0 after a fault.
} Polygon;

Polygon snake_read_polygon(KsRun *run);
int snake_nearest_node(Polygon polygon, KsPoint to, double within); // -1 if there is none.
bool snake_is_sound(Polygon polygon, KsBox roi);
bool snake_is_still_sound(Polygon polygon, int moved); // After one node has moved within the roi.
void snake_write_mask(KsRun *run);
void snake_write_table(KsRun *run);
void snake_write_svg(KsRun *run);

// tool.c
KsBox snake_dragged_box(const KsRun *run, const KsStroke *stroke);
void snake_drag(KsRun *run, const KsStroke *stroke);

// pictures.c and plots.c
void snake_draw(KsRun *run);
void snake_plot(KsRun *run);

#endif
