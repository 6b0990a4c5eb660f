// The knn sim: incremental k-nearest-neighbour classification. This header declares what the sim's
// files share. Start reading at knn.c.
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
enum { MAX_ADDED_POINTS = 1024, REGION_CELLS = 1280, SEARCH_TIMER = 1 };

typedef struct {
    int data;
    int k;
    int mode;
    int labelled, unlabelled, dimensions, classes;
    double scatter;
    int precision;
    int view;
    KsHeading class_column;
} Knn;

// The size of the data set, without the points that clicks have added.
typedef struct {
    uint32_t points, queries, dimensions, classes;
} DatasetSize;

// What the host keeps between steps.
typedef struct {
    uint32_t added;    // Points that clicks have added.
    uint32_t searched; // Queries whose neighbours have been found.
    uint32_t rounds;
    DatasetSize dataset;
} Progress;

// The coordinate frames. The device holds (coordinate − origin) × unit, and the picture is `width`
// by `height`.
typedef struct {
    double unit;
    double width, height;
    double origin[KS_MOST_DIMENSIONS];
} Axes;

extern const KsProgram knn_rounds_program, knn_views_program, knn_plain_program,
    knn_batches_program, knn_sieve_program, knn_exact_program;
#define KERNEL(file, name) (&(const KsKernel){&knn_##file##_program, #name})

// The sim's files follow from the bottom up: each uses only those before it. knn.c, which defines
// the KsSim, comes last, and no other file uses it.

// buffers.c: the buffers.
extern const KsBuffer knn_classes, knn_rounds, knn_neighbours, knn_progress, knn_clicks, knn_frame,
    knn_points, knn_turns, knn_queries, knn_truths, knn_places, knn_plane, knn_shortlists,
    knn_picked, knn_point_panels, knn_point_slots, knn_query_panels, knn_query_slots, knn_survivors,
    knn_counts, knn_bars, knn_distances, knn_exact, knn_candidates;

// dataset.c: the source, the size and the rows of the chosen data set.
bool knn_is_generated(const void *params);
bool knn_uses_doubles(const Knn *knn);
KsExamples knn_examples(const KsRun *run); // It has no rows if the points are generated.
DatasetSize knn_dataset_size(const KsRun *run);
const double *knn_row(KsExamples examples, size_t row);
bool knn_is_labelled(const Knn *knn, KsExamples examples, size_t row);
// Returns a stride of at least `min_stride` for subsampling the points, which misses no class.
uint32_t knn_sampling_stride(DatasetSize dataset, uint32_t min_stride);

// coordinates.c: converts a file's coordinates for the device, to floats and if necessary to
// doubles.
double knn_default_precision(KsRun *run);
void knn_convert_to_floats(KsExamples examples, Axes *frame, float *points);
// Also writes the floats' origin to row `info_row`, and the ratio of the two units after it.
void knn_convert_to_doubles(KsExamples examples, const Axes *frame, double *exact, size_t info_row);

// shapes.c: generates one point, and returns its true class.
int32_t knn_generate(const Knn *knn, const KsRandom *key, uint32_t index, float *point);

// projection.c: projects the points onto the picture's plane, and sets the picture's size. `points`
// are in the device's coordinates.
void knn_project(KsRun *run, DatasetSize dataset, const float *points);

// io.c: loading the points, and writing them out.
void knn_load(KsRun *run);
void knn_write_table(KsRun *run);

// search.c: the launches that find neighbours.
Search knn_search(KsRun *run); // Returns a search that covers all the queries.
void knn_shape_search(KsRun *run, DatasetSize dataset);
void knn_find_neighbours(KsRun *run, uint32_t first_query);

// chain.c: settles the waiting points one after another, and finds how many rounds that stood for.
void knn_settle_in_order(KsRun *run);
uint32_t knn_last_round(KsRun *run);

// pictures.c: the picture and the plot.
void knn_draw(KsRun *run);
void knn_plot(KsRun *run);

#endif
