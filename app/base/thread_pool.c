#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for sched_getaffinity.
#include "base/thread_pool.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

// How long a worker spins for the next task before it sleeps. Launches come in bursts, and waking a
// sleeping core takes about this long.
enum { SPIN_MICROSECONDS = 150 };

struct ThreadPool {
    GThreadPool *workers; // NULL on one core.
    unsigned worker_count;
    atomic_uint tasks_posted;
};

// One call of thread_pool_run(). It is reference-counted, as a worker may get to it long after the
// last chunk is done.
typedef struct {
    ChunkFunction *function;
    const void *data;
    unsigned chunks;
    unsigned threads;
    unsigned number;
    atomic_uint workers_started, done;
    atomic_bool taken[];
} Task;

unsigned thread_pool_size(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed)
                                                               : g_get_num_processors();
}

// Each thread starts on its own range of chunks, whose data its core's cache may still hold from
// the last launch, and then goes on to whatever the others have not reached.
static void run_chunks(Task *task, unsigned thread) {
    const unsigned first = thread * task->chunks / task->threads;
    for (unsigned i = 0; i < task->chunks && task->done < task->chunks; i++) {
        const unsigned chunk = (first + i) % task->chunks;
        if (!task->taken[chunk] && !atomic_exchange(&task->taken[chunk], true)) {
            task->function(task->data, chunk);
            task->done++;
        }
    }
}

static void run_worker(void *data, void *context) {
    const ThreadPool *pool = context;
    Task *task = data;
    run_chunks(task, ++task->workers_started);
    const gint64 end = g_get_monotonic_time() + SPIN_MICROSECONDS;
    while (pool->tasks_posted <= task->number && g_get_monotonic_time() < end)
        g_thread_yield();
    g_atomic_rc_box_release(task);
}

ThreadPool *thread_pool_new(unsigned max_threads) {
    ThreadPool *pool = g_new0(ThreadPool, 1);
    pool->worker_count = MIN(thread_pool_size(), max_threads) - 1;
    if (pool->worker_count > 0)
        pool->workers = g_thread_pool_new(run_worker, pool, (int)pool->worker_count, TRUE, NULL);
    return pool;
}

void thread_pool_free(ThreadPool *pool) {
    if (pool->workers)
        g_thread_pool_free(pool->workers, FALSE, TRUE);
    g_free(pool);
}

void thread_pool_run(ThreadPool *pool, unsigned chunks, ChunkFunction *function, const void *data) {
    Task *task = g_atomic_rc_box_alloc0(sizeof(Task) + chunks * sizeof(atomic_bool));
    task->function = function;
    task->data = data;
    task->chunks = chunks;
    task->number = pool->tasks_posted + 1;
    task->threads = MIN(pool->worker_count + 1, chunks);
    for (unsigned i = 1; pool->workers && i < task->threads; i++)
        g_thread_pool_push(pool->workers, g_atomic_rc_box_acquire(task), NULL);
    pool->tasks_posted++;
    run_chunks(task, 0);
    while (task->done < chunks)
        g_thread_yield();
    g_atomic_rc_box_release(task);
}
