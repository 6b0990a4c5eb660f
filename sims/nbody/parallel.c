// Makes bodies on all of the host's cores. Each body has its own random numbers, so the result does
// not depend on how many there are.
#include <glib.h>

#include "nbody/start.h"

enum { BODIES_PER_TASK = 1 << 15 };

typedef struct {
    size_t end;
    BodyMaker *make;
    const void *context;
} Loop;

// A pool takes no NULL task, so a task is its first body's index plus 1.
static void make_some(void *task, void *data) {
    const Loop *loop = data;
    const size_t first = GPOINTER_TO_SIZE(task) - 1;
    for (size_t i = first; i < MIN(first + BODIES_PER_TASK, loop->end); i++)
        loop->make(i, loop->context);
}

void make_each_body(size_t first, size_t end, BodyMaker *make, const void *context) {
    Loop loop = {end, make, context};
    GThreadPool *pool =
        g_thread_pool_new(make_some, &loop, (int)g_get_num_processors(), FALSE, NULL);
    for (size_t i = first; i < end; i += BODIES_PER_TASK)
        g_thread_pool_push(pool, GSIZE_TO_POINTER(i + 1), NULL);
    g_thread_pool_free(pool, FALSE, TRUE);
}
