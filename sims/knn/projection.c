// Projects the points onto the picture's plane. With more than two dimensions, the plane is that of
// the first two principal components (PCA).
#include <math.h>

#include "knn/knn.h"

enum { MAX_SAMPLED_COORDINATES = 1 << 20, POWER_ITERATIONS = 48 };
static const double page_size = 1000, page_margin = 0.07;

typedef double Vector[KS_MOST_DIMENSIONS];

typedef struct {
    const float *points;
    size_t count, dimensions, pitch;
    size_t stride; // The axes are estimated from every `stride`-th point.
    Vector mean;
    Vector axes[2];
} Cloud;

static double dot(const Cloud *cloud, const Vector a, const Vector b) {
    double sum = 0;
    for (size_t i = 0; i < cloud->dimensions; i++)
        sum += a[i] * b[i];
    return sum;
}

static void add_scaled(const Cloud *cloud, Vector sum, double factor, const Vector vector) {
    for (size_t i = 0; i < cloud->dimensions; i++)
        sum[i] += factor * vector[i];
}

static void from_mean(const Cloud *cloud, size_t point, Vector offset) {
    for (size_t i = 0; i < cloud->dimensions; i++)
        offset[i] = cloud->points[point * cloud->pitch + i] - cloud->mean[i];
}

// Sets an axis to `direction`, made orthogonal to the previous axis and normalised. The axis
// becomes zero if the points have no extent in that direction.
static void orthonormalise_axis(Cloud *cloud, int axis, Vector direction) {
    const double full_length = sqrt(dot(cloud, direction, direction));
    if (axis == 1)
        add_scaled(cloud, direction, -dot(cloud, direction, cloud->axes[0]), cloud->axes[0]);
    const double length = sqrt(dot(cloud, direction, direction));
    for (size_t i = 0; i < cloud->dimensions; i++)
        cloud->axes[axis][i] = length > 1e-9 * full_length ? direction[i] / length : 0;
}

// Power iteration: a vector that is repeatedly multiplied by the covariance matrix turns towards
// the direction of greatest variance.
static void find_principal_axes(Cloud *cloud) {
    for (size_t i = 0; i < cloud->dimensions; i++) {
        cloud->axes[0][i] = 1.5 + cos((double)(i * i));
        cloud->axes[1][i] = sin((double)(i * i + 1));
    }
    for (int iteration = 0; iteration < POWER_ITERATIONS; iteration++) {
        Vector products[2] = {{0}};
        for (size_t point = 0; point < cloud->count; point += cloud->stride) {
            Vector offset;
            from_mean(cloud, point, offset);
            for (int axis = 0; axis < 2; axis++)
                add_scaled(cloud, products[axis], dot(cloud, offset, cloud->axes[axis]), offset);
        }
        for (int axis = 0; axis < 2; axis++)
            orthonormalise_axis(cloud, axis, products[axis]);
    }
}

static void find_axes(Cloud *cloud) {
    for (size_t point = 0; point < cloud->count; point++)
        for (size_t i = 0; i < cloud->dimensions; i++)
            cloud->mean[i] += cloud->points[point * cloud->pitch + i] / (double)cloud->count;
    if (cloud->dimensions > 2) {
        find_principal_axes(cloud);
        return;
    }
    cloud->axes[0][0] = 1;
    cloud->axes[1][1] = -1; // The picture's y runs down.
}

// Projects every point, and returns their bounding box.
static KsRect project_points(const Cloud *cloud, Place *positions) {
    KsPoint low = {0, 0};
    KsPoint high = {0, 0};
    for (size_t point = 0; point < cloud->count; point++) {
        Vector offset;
        from_mean(cloud, point, offset);
        const double x = dot(cloud, offset, cloud->axes[0]);
        const double y = dot(cloud, offset, cloud->axes[1]);
        const double residual = fmax(dot(cloud, offset, offset) - x * x - y * y, 0);
        positions[point] = (Place){(float)x, (float)y, cloud->dimensions > 2 ? (float)residual : 0};
        low = (KsPoint){fmin(low.x, x), fmin(low.y, y)};
        high = (KsPoint){fmax(high.x, x), fmax(high.y, y)};
    }
    return (KsRect){low.x, low.y, high.x - low.x, high.y - low.y};
}

void knn_project(KsRun *run, DatasetSize dataset, const float *points) {
    const size_t stride =
        knn_sampling_stride(dataset, dataset.points * dataset.dimensions / MAX_SAMPLED_COORDINATES);
    Cloud cloud = {points, dataset.points, dataset.dimensions, round_up(dataset.dimensions, 4),
                   stride};
    Place *positions = ks_write(run, &knn_places);
    find_axes(&cloud);
    const KsRect box = project_points(&cloud, positions);

    const double longest = fmax(box.width, box.height);
    const double zoom = page_size / (longest > 0 ? longest : 1);
    Axes *frame = ks_host(run, &knn_frame);
    frame->width = fmax(box.width * zoom, page_size / 2) + 2 * page_margin * page_size;
    frame->height = fmax(box.height * zoom, page_size / 2) + 2 * page_margin * page_size;
    const KsPoint corner = {box.x + (box.width - frame->width / zoom) / 2,
                            box.y + (box.height - frame->height / zoom) / 2};
    for (Place *position = positions; position < positions + dataset.points; position++)
        *position = (Place){(float)((position->x - corner.x) * zoom),
                            (float)((position->y - corner.y) * zoom),
                            (float)(position->off_plane_squared * zoom * zoom)};

    float *plane = ks_write(run, &knn_plane);
    for (size_t i = 0; i < cloud.dimensions; i++) {
        plane[i] =
            (float)(cloud.mean[i] + corner.x * cloud.axes[0][i] + corner.y * cloud.axes[1][i]);
        plane[cloud.pitch + i] = (float)(cloud.axes[0][i] / zoom);
        plane[2 * cloud.pitch + i] = (float)(cloud.axes[1][i] / zoom);
    }
}
