#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for sched_getaffinity.
#include "device/thread_pool.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

// Launches come in runs, and waking a sleeping core takes about this long.
enum { LINGER_MICROSECONDS = 150 };

struct ThreadPool {
    GThreadPool *helpers; // NULL on one core.
    unsigned helper_count;
    atomic_uint tasks_posted;
};

// Counted by references, as a helper may get to it long after the last piece is done.
typedef struct {
    PieceFunction *function;
    const void *data;
    unsigned pieces;
    unsigned threads;
    unsigned number;
    atomic_uint helpers_come, done;
    atomic_bool taken[];
} Task;

unsigned thread_pool_size(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed)
                                                               : g_get_num_processors();
}

// Each thread starts on a share of its own, whose data its core's cache may still hold from the
// last launch, and then goes on to whatever the others have not reached.
static void take_pieces(Task *task, unsigned thread) {
    const unsigned first = thread * task->pieces / task->threads;
    for (unsigned i = 0; i < task->pieces && task->done < task->pieces; i++) {
        const unsigned piece = (first + i) % task->pieces;
        if (!task->taken[piece] && !atomic_exchange(&task->taken[piece], true)) {
            task->function(task->data, piece);
            task->done++;
        }
    }
}

static void help(void *data, void *context) {
    const ThreadPool *pool = context;
    Task *task = data;
    take_pieces(task, ++task->helpers_come);
    const gint64 end = g_get_monotonic_time() + LINGER_MICROSECONDS;
    while (pool->tasks_posted <= task->number && g_get_monotonic_time() < end)
        g_thread_yield();
    g_atomic_rc_box_release(task);
}

ThreadPool *thread_pool_new(unsigned max_threads) {
    ThreadPool *pool = g_new0(ThreadPool, 1);
    pool->helper_count = MIN(thread_pool_size(), max_threads) - 1;
    if (pool->helper_count > 0)
        pool->helpers = g_thread_pool_new(help, pool, (int)pool->helper_count, TRUE, NULL);
    return pool;
}

void thread_pool_free(ThreadPool *pool) {
    if (pool->helpers)
        g_thread_pool_free(pool->helpers, FALSE, TRUE);
    g_free(pool);
}

void thread_pool_run(ThreadPool *pool, unsigned pieces, PieceFunction *function, const void *data) {
    Task *task = g_atomic_rc_box_alloc0(sizeof(Task) + pieces * sizeof(atomic_bool));
    task->function = function;
    task->data = data;
    task->pieces = pieces;
    task->number = pool->tasks_posted + 1;
    task->threads = MIN(pool->helper_count + 1, pieces);
    for (unsigned i = 1; pool->helpers && i < task->threads; i++)
        g_thread_pool_push(pool->helpers, g_atomic_rc_box_acquire(task), NULL);
    pool->tasks_posted++;
    take_pieces(task, 0);
    while (task->done < pieces)
        g_thread_yield();
    g_atomic_rc_box_release(task);
}
