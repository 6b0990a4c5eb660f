// The yardstick for the CPU backends: all pairs of 8,192 bodies on one core, as anyone would write
// it. Prints the median rate of several passes.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { BODIES = 8192, PASSES = 9 };

typedef struct {
    float x, y, z, mass;
    float ax, ay, az;
} Body;

static void accelerate(Body *bodies, int count, float softening_squared) {
    for (int i = 0; i < count; i++) {
        float ax = 0;
        float ay = 0;
        float az = 0;
        for (int j = 0; j < count; j++) {
            const float dx = bodies[j].x - bodies[i].x;
            const float dy = bodies[j].y - bodies[i].y;
            const float dz = bodies[j].z - bodies[i].z;
            const float inverse = 1 / sqrtf(dx * dx + dy * dy + dz * dz + softening_squared);
            const float pull = bodies[j].mass * inverse * inverse * inverse;
            ax += pull * dx;
            ay += pull * dy;
            az += pull * dz;
        }
        bodies[i].ax = ax;
        bodies[i].ay = ay;
        bodies[i].az = az;
    }
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(void) {
    static Body bodies[BODIES];
    for (int i = 0; i < BODIES; i++)
        bodies[i] = (Body){(float)drand48(), (float)drand48(), (float)drand48(), (float)drand48()};
    double seconds[PASSES];
    double check = 0; // Printed, so that the compiler cannot drop the work.
    for (int pass = 0; pass < PASSES; pass++) {
        const double start = now();
        accelerate(bodies, BODIES, 1e-3F);
        seconds[pass] = now() - start;
        check += bodies[pass].ax + bodies[pass].ay + bodies[pass].az;
    }
    qsort(seconds, PASSES, sizeof *seconds, ascending);
    printf("%.3f G interactions/s (checksum %g)\n", 1e-9 * BODIES * BODIES / seconds[PASSES / 2],
           check);
    return 0;
}
