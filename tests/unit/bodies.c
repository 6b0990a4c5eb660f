#include "bodies.h"

#include <float.h>
#include <string.h>

#include "core/settings.h"

const char *const precision_names[2] = {[FP32] = "fp32", [FP64] = "fp64"};
const double precision_epsilons[2] = {[FP32] = FLT_EPSILON, [FP64] = DBL_EPSILON};

int precisions_on(const Device *device) {
    return device_info(device)->capabilities & KS_NEEDS_DOUBLES ? 2 : 1;
}

Device *doubles_or_skip(const char *id) {
    Device *device = device_or_skip(id);
    if (precisions_on(device) < 2)
        skip();
    return device;
}

Engine *start_nbody(const char *device_id, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *settings = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return start_sim(&nbody_sim, device_id, settings);
}

Engine *start_bodies(const char *device_id, const Body *bodies, size_t count, const char *format,
                     ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *settings = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(Scene) scene = scene_with(&nbody_sim, settings);

    double *rows = g_new0(double, count *COLUMNS);
    for (size_t i = 0; i < count; i++)
        memcpy(&rows[i * COLUMNS], &bodies[i], sizeof *bodies);
    scene->input = input_file_new("bodies.csv", count, COLUMNS);
    scene->input->values = g_bytes_new_take(rows, count * COLUMNS * sizeof *rows);
    assert_works(scene_assign(scene, nbody_sim.input_settings, &error));
    return start_scene(scene, device_id);
}

const Nbody *params_of(const Engine *engine) {
    return engine_scene(engine)->params;
}

size_t count_of(const Engine *engine) {
    return (size_t)params_of(engine)->bodies;
}

Body *bodies_read(Engine *engine) {
    g_autoptr(GBytes) mass = read_buffer(engine, &nbody_mass);
    g_autoptr(GBytes) position = read_buffer(engine, &nbody_position);
    g_autoptr(GBytes) velocity = read_buffer(engine, &nbody_velocity);
    const double *masses = g_bytes_get_data(mass, NULL);
    const double *positions = g_bytes_get_data(position, NULL);
    const double *velocities = g_bytes_get_data(velocity, NULL);
    Body *bodies = g_new(Body, count_of(engine));
    for (size_t i = 0; i < count_of(engine); i++) {
        bodies[i].mass = masses[i];
        memcpy(bodies[i].position, &positions[3 * i], sizeof bodies->position);
        memcpy(bodies[i].velocity, &velocities[3 * i], sizeof bodies->velocity);
    }
    return bodies;
}

Body *bodies_scattered(size_t count) {
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)count);
    Body *bodies = g_new(Body, count);
    for (size_t i = 0; i < count; i++) {
        const double mass = g_rand_double_range(random, 0.2, 2) / (double)count;
        bodies[i].mass = i % 11 == 5 ? 0 : (float)mass;
        for (int axis = 0; axis < 3; axis++) {
            bodies[i].position[axis] = (float)g_rand_double_range(random, -1, 1.5 + axis);
            bodies[i].velocity[axis] = (float)g_rand_double_range(random, -0.2 * axis, 0.5);
        }
    }
    return bodies;
}

Body bodies_centre(const Body *bodies, size_t count) {
    double mass = 0;
    for (size_t i = 0; i < count; i++)
        mass += bodies[i].mass;
    Body centre = {0};
    for (size_t i = 0; i < count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            centre.position[axis] += bodies[i].mass / mass * bodies[i].position[axis];
            centre.velocity[axis] += bodies[i].mass / mass * bodies[i].velocity[axis];
        }
    }
    return centre;
}

// Of a unit mass at some distance.
typedef struct {
    double depth, force;
} Attraction;

static Attraction by_newton(double r, double softening) {
    const double softened = sqrt(r * r + softening * softening);
    return (Attraction){1 / softened, r / (softened * softened * softened)};
}

// The depth is the sum of (-r)^k / (k + 1)!, which is taken to its end where the closed form
// cancels.
static Attraction by_exponential(double r) {
    if (r > 0.5) {
        const double decay = exp(-r);
        return (Attraction){(1 - decay) / r, (1 - (1 + r) * decay) / (r * r)};
    }
    Attraction sum = {1, 0};
    double term = 0.5; // (-r)^(k - 1) / (k + 1)!
    for (int k = 1; k < 20; k++) {
        sum.depth -= r * term;
        sum.force += k * term;
        term *= -r / (k + 2);
    }
    return sum;
}

Pull pull_on(const Body *bodies, size_t count, size_t body, int law, double softening) {
    const double *here = bodies[body].position;
    Pull pull = {0};
    for (size_t other = 0; other < count; other++) {
        if (other == body)
            continue;
        const double *there = bodies[other].position;
        const double mass = bodies[other].mass;
        const double r = distance_between(here, there);
        const Attraction unit = law == LAW_NEWTON ? by_newton(r, softening) : by_exponential(r);
        pull.depth += mass * unit.depth;
        pull.strength += mass * unit.force;
        const double per_length = r > 0 ? mass * unit.force / r : 0;
        for (int axis = 0; axis < 3; axis++)
            pull.acceleration[axis] += per_length * (there[axis] - here[axis]);
    }
    return pull;
}

double distance_between(const double a[3], const double b[3]) {
    const double x = a[0] - b[0];
    const double y = a[1] - b[1];
    const double z = a[2] - b[2];
    return sqrt(x * x + y * y + z * z);
}

double largest_difference(const Body *a, const Body *b, size_t count) {
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        const double apart = distance_between(a[i].position, b[i].position);
        const double faster = distance_between(a[i].velocity, b[i].velocity);
        assert_false(isnan(apart + faster)); // fmax() would pass over it.
        largest = fmax(largest, fmax(apart, faster));
    }
    return largest;
}
