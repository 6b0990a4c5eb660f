// A thread pool that spreads numbered chunks of work over all cores.
//
// The calling thread takes chunks too, and waits only for those that a worker has begun. So a core
// that another program is using costs its share of the speed, and never holds up a launch.
#ifndef BASE_THREAD_POOL_H
#define BASE_THREAD_POOL_H

#include <glib.h>

typedef struct ThreadPool ThreadPool;

// Does one chunk of the work. Several threads call it at once, each with a different chunk.
typedef void ChunkFunction(const void *data, unsigned chunk);

// Returns how many cores this process may use.
unsigned thread_pool_size(void);

// Returns a pool with a thread for each core, up to `max_threads`. The caller counts as one of
// them.
ThreadPool *thread_pool_new(unsigned max_threads);
void thread_pool_free(ThreadPool *pool);

// Calls `function` once for each chunk from 0 to `chunks` - 1, and returns when all are done. There
// must be at least one chunk.
void thread_pool_run(ThreadPool *pool, unsigned chunks, ChunkFunction *function, const void *data);

#endif
