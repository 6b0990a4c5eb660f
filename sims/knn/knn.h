// What the files of knn share.
#ifndef KNN_KNN_H
#define KNN_KNN_H

#include "kernelscope/sim.h"
#include "knn/layout.h"

enum { DATA_SPIRALS, DATA_MOONS, DATA_BLOBS, DATA_RANDOM, DATA_IRIS, DATA_FILE };
enum { MODE_INCREMENTAL, MODE_ORDINARY };
enum { FP32, FP64 };
enum { VIEW_ALL, VIEW_REGIONS, VIEW_POINTS };
enum { PLAIN, BATCHES, SIEVE };
enum { WAITING, SETTLED, JUST_SETTLED, ROUNDS, ACCURACY, SEARCH_MS };
enum { MOST_ADDED = 1024, REGION_CELLS = 1280, SEARCH_TIMER = 1 };

typedef struct {
    int data;
    int k;
    int mode;
    int labelled, unlabelled, dimensions, classes;
    double scatter;
    int precision;
    int view;
} Knn;

// Of the data as it came, without the points that clicks have added.
typedef struct {
    uint32_t points, queries, dimensions, classes;
} Census;

typedef struct {
    uint32_t added;
    uint32_t searched; // The queries that have their neighbours.
    uint32_t rounds;
    Census census;
} Progress;

// The device has (coordinate − origin) × unit, and the picture is `width` by `height`.
typedef struct {
    double unit;
    double width, height;
    double origin[KS_MOST_DIMENSIONS];
} Axes;

extern const KsBuffer knn_classes, knn_rounds, knn_neighbours, knn_progress, knn_clicks, knn_frame,
    knn_points, knn_turns, knn_queries, knn_truths, knn_places, knn_plane, knn_shortlists,
    knn_picked, knn_point_panels, knn_point_slots, knn_query_panels, knn_query_slots, knn_survivors,
    knn_counts, knn_bars, knn_distances, knn_exact, knn_candidates;
extern const KsProgram knn_rounds_program, knn_views_program, knn_plain_program,
    knn_batches_program, knn_sieve_program, knn_exact_program;
#define KERNEL(file, name) (&(const KsKernel){&knn_##file##_program, #name})

// data.c
bool knn_is_generated(const void *params);
bool knn_uses_doubles(const Knn *knn);
KsExamples knn_examples(const KsRun *run); // No rows, if they are generated.
Census knn_census(const KsRun *run);
const double *knn_row(KsExamples examples, size_t row);
uint32_t knn_skip(Census census, uint32_t least); // A crowd is thinned to every so many points.
void knn_load(KsRun *run);
void knn_write_table(KsRun *run);

// coordinates.c. A file's numbers as the device gets them: in floats, and if need be in doubles.
double knn_usual_precision(KsRun *run);
void knn_convert_to_floats(KsExamples examples, Axes *frame, float *points);
// After the points, from `info_row`, come the floats' origin and then the ratio of the two units.
void knn_convert_to_doubles(KsExamples examples, const Axes *frame, double *exact, size_t info_row);

// shapes.c. Makes one generated point, and returns its true class.
int32_t knn_generate(const Knn *knn, const KsRandom *key, uint32_t index, float *point);

// plane.c. Fills the places, the plane and the frame's size. `points` are as the device has them.
void knn_project(KsRun *run, Census census, const float *points);

// search.c
Search knn_search(KsRun *run); // For all the queries.
void knn_shape_search(KsRun *run, Census census);
void knn_find_neighbours(KsRun *run, uint32_t first_query);

// pictures.c
void knn_draw(KsRun *run);
void knn_plot(KsRun *run);

#endif
