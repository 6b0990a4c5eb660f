// The plane that the picture shows: the first two axes, or among more, the two principal ones.
#include <math.h>

#include "knn/knn.h"

enum { MOST_ASKED = 1 << 20, REFINEMENTS = 48 }; // The first counts coordinates.
static const double page_size = 1000, page_margin = 0.07;

typedef double Vector[KS_MOST_DIMENSIONS];

typedef struct {
    const float *points;
    size_t count, dimensions, pitch;
    size_t skip; // The axes are found from every so many points.
    Vector mean;
    Vector axes[2];
} Cloud;

static double dot(const Cloud *cloud, const Vector a, const Vector b) {
    double sum = 0;
    for (size_t i = 0; i < cloud->dimensions; i++)
        sum += a[i] * b[i];
    return sum;
}

static void add_times(const Cloud *cloud, Vector sum, double factor, const Vector vector) {
    for (size_t i = 0; i < cloud->dimensions; i++)
        sum[i] += factor * vector[i];
}

static void from_mean(const Cloud *cloud, size_t point, Vector offset) {
    for (size_t i = 0; i < cloud->dimensions; i++)
        offset[i] = cloud->points[point * cloud->pitch + i] - cloud->mean[i];
}

// Turns an axis to `direction`, at right angles to the one before. If the points do not reach out
// that way, it becomes zero.
static void turn_axis(Cloud *cloud, int axis, Vector direction) {
    const double whole = sqrt(dot(cloud, direction, direction));
    if (axis == 1)
        add_times(cloud, direction, -dot(cloud, direction, cloud->axes[0]), cloud->axes[0]);
    const double length = sqrt(dot(cloud, direction, direction));
    for (size_t i = 0; i < cloud->dimensions; i++)
        cloud->axes[axis][i] = length > 1e-9 * whole ? direction[i] / length : 0;
}

// Multiplied by the covariance again and again, any vector turns towards the widest direction.
static void find_principal_axes(Cloud *cloud) {
    for (size_t i = 0; i < cloud->dimensions; i++) {
        cloud->axes[0][i] = 1.5 + cos((double)(i * i));
        cloud->axes[1][i] = sin((double)(i * i + 1));
    }
    for (int refinement = 0; refinement < REFINEMENTS; refinement++) {
        Vector turned[2] = {{0}};
        for (size_t point = 0; point < cloud->count; point += cloud->skip) {
            Vector offset;
            from_mean(cloud, point, offset);
            for (int axis = 0; axis < 2; axis++)
                add_times(cloud, turned[axis], dot(cloud, offset, cloud->axes[axis]), offset);
        }
        for (int axis = 0; axis < 2; axis++)
            turn_axis(cloud, axis, turned[axis]);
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

// Returns the box round them.
static KsRect find_places(const Cloud *cloud, Place *places) {
    KsPoint low = {0, 0};
    KsPoint high = {0, 0};
    for (size_t point = 0; point < cloud->count; point++) {
        Vector offset;
        from_mean(cloud, point, offset);
        const double x = dot(cloud, offset, cloud->axes[0]);
        const double y = dot(cloud, offset, cloud->axes[1]);
        const double rest = fmax(dot(cloud, offset, offset) - x * x - y * y, 0);
        places[point] = (Place){(float)x, (float)y, cloud->dimensions > 2 ? (float)rest : 0};
        low = (KsPoint){fmin(low.x, x), fmin(low.y, y)};
        high = (KsPoint){fmax(high.x, x), fmax(high.y, y)};
    }
    return (KsRect){low.x, low.y, high.x - low.x, high.y - low.y};
}

void knn_project(KsRun *run, Census census, const float *points) {
    const size_t skip = knn_skip(census, census.points * census.dimensions / MOST_ASKED);
    Cloud cloud = {points, census.points, census.dimensions, rounded_up(census.dimensions, 4),
                   skip};
    Place *places = ks_write(run, &knn_places);
    find_axes(&cloud);
    const KsRect box = find_places(&cloud, places);

    const double longest = fmax(box.width, box.height);
    const double zoom = page_size / (longest > 0 ? longest : 1);
    Axes *frame = ks_host(run, &knn_frame);
    frame->width = fmax(box.width * zoom, page_size / 2) + 2 * page_margin * page_size;
    frame->height = fmax(box.height * zoom, page_size / 2) + 2 * page_margin * page_size;
    const KsPoint corner = {box.x + (box.width - frame->width / zoom) / 2,
                            box.y + (box.height - frame->height / zoom) / 2};
    for (Place *place = places; place < places + census.points; place++)
        *place =
            (Place){(float)((place->x - corner.x) * zoom), (float)((place->y - corner.y) * zoom),
                    (float)(place->off_plane * zoom * zoom)};

    float *plane = ks_write(run, &knn_plane);
    for (size_t i = 0; i < cloud.dimensions; i++) {
        plane[i] =
            (float)(cloud.mean[i] + corner.x * cloud.axes[0][i] + corner.y * cloud.axes[1][i]);
        plane[cloud.pitch + i] = (float)(cloud.axes[0][i] / zoom);
        plane[2 * cloud.pitch + i] = (float)(cloud.axes[1][i] / zoom);
    }
}
