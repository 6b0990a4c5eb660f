// OpenMP for a whole program that clang builds. The compiler ignores its pragmas, so every parallel
// region runs on one thread, which OpenMP allows.
#ifndef RUNTIME_OMP_H
#define RUNTIME_OMP_H

#include <time.h>

static inline void omp_set_num_threads(int) {
}

static inline int omp_get_num_threads() {
    return 1;
}

static inline int omp_get_max_threads() {
    return 1;
}

static inline int omp_get_num_procs() {
    return 1;
}

static inline int omp_get_thread_num() {
    return 0;
}

static inline double omp_get_wtime() {
    timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

#endif
