// The `cpu` backend: kernels compiled with the program as C, and run on all cores.
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/system.h"
#include "base/thread_pool.h"
#include "device/backend.h"

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20, MAX_GROUP_ITEMS = 1024, CHUNKS_PER_THREAD = 16 };

// Below this much work, waking the other cores costs more than it saves.
static const double min_parallel_seconds = 60e-6;

typedef struct {
    ThreadPool *pool;
    uint32_t max_chunks;
    double seconds[MAX_IN_FLIGHT];
    double span_seconds[MAX_BATCHES][MAX_BATCH_OPERATIONS];
} Cpu;

static bool list(GArray *infos, G_GNUC_UNUSED GError **error) {
    DeviceInfo info = {.is_concurrent = true,
                       .capabilities = KS_NEEDS_DOUBLES | KS_NEEDS_CPU,
                       .alignment = CACHE_LINE,
                       .max_group_size = MAX_GROUP_ITEMS,
                       .max_shared_size =
                           UINT32_MAX, // Its kernels can use none, whatever a launch asks for.
                       .memory = memory_available()};
    info.max_buffer_size = info.memory;
    const unsigned threads = thread_pool_size();
    g_snprintf(info.name, sizeof info.name, "CPU, %u thread%s", threads, threads == 1 ? "" : "s");
    g_strlcpy(info.driver, "compiled as C", sizeof info.driver);
    g_array_append_val(infos, info);
    return true;
}

static void *open_cpu(G_GNUC_UNUSED const DeviceInfo *info, G_GNUC_UNUSED GlHandles gl,
                      G_GNUC_UNUSED GError **error) {
    Cpu *cpu = g_new0(Cpu, 1);
    cpu->pool = thread_pool_new(thread_pool_size());
    cpu->max_chunks = CHUNKS_PER_THREAD * thread_pool_size();
    return cpu;
}

static void close_cpu(void *context) {
    thread_pool_free(((Cpu *)context)->pool);
    g_free(context);
}

// Large buffers get huge pages, as on a GPU. With small pages, a kernel that walks down a column
// misses the TLB at every row.
static void *allocate(G_GNUC_UNUSED void *context, size_t size, GError **error) {
    void *memory = NULL;
    const bool is_large = size >= 8 * (size_t)HUGE_PAGE;
    if (posix_memalign(&memory, is_large ? HUGE_PAGE : CACHE_LINE, size) != 0)
        (void)refusal(error, "out of memory");
    else if (is_large)
        madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}

static void release(G_GNUC_UNUSED void *context, void *handle) {
    free(handle);
}

// Returns the widest vector instructions that this CPU has. cmake/Kernels.cmake has the matching
// compiler flags.
static KsCpuLevel widest_level(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi2"))
        return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                       __builtin_cpu_supports("avx512dq")
                   ? KS_CPU_AVX512
                   : KS_CPU_AVX2;
#endif
    return KS_CPU_BASELINE;
}

static void *build(G_GNUC_UNUSED void *context, const KsProgram *program, const Source *source,
                   GError **error) {
    if (source->uses_work_groups) {
        (void)refusal(error, "its work items cooperate, which needs cuda, opencl or simt");
        return NULL;
    }
    return (void *)program->cpu_kernels[widest_level()];
}

static void unload(G_GNUC_UNUSED void *context, G_GNUC_UNUSED void *module) {
}

static bool find(G_GNUC_UNUSED void *context, Kernel *kernel, GError **error) {
    kernel->max_group_size = MAX_GROUP_ITEMS;
    for (KsCpuKernel *entry = kernel->module; entry->name; entry++) {
        if (strcmp(entry->name, kernel->signature->name) == 0) {
            kernel->handle = entry;
            return true;
        }
    }
    return refusal(error, "kernel %s was not compiled with the program", kernel->signature->name);
}

// A launch whose box of work items is split into `splits[axis]` chunks along each axis.
typedef struct {
    const Operation *operation;
    uint32_t splits[3];
} SplitLaunch;

// Returns how many consecutive work items along an axis must stay in the same chunk.
static uint32_t grain_size(const Operation *operation, int axis) {
    return operation->groups_stay_whole ? operation->items.group[axis] : 1;
}

static void run_chunk(const void *data, unsigned chunk) {
    const SplitLaunch *launch = data;
    KsItems box = launch->operation->items;
    for (int axis = 0; axis < 3; axis++) {
        const uint32_t splits = launch->splits[axis];
        const uint64_t first = box.first[axis];
        const uint64_t grain = grain_size(launch->operation, axis);
        const uint64_t grains = (box.end[axis] - first - 1) / grain + 1;
        box.first[axis] = (uint32_t)(first + grains * (chunk % splits) / splits * grain);
        box.end[axis] =
            (uint32_t)MIN(box.end[axis], first + grains * (chunk % splits + 1) / splits * grain);
        chunk /= splits;
    }
    const KsCpuKernel *kernel = launch->operation->kernel->handle;
    kernel->run(&box, launch->operation->arguments);
}

static void launch(const Cpu *cpu, const Operation *operation) {
    // Split the outer axes first, so that the inner loop stays long.
    SplitLaunch split = {operation};
    uint32_t chunks = 1;
    double seconds = operation->kernel->seconds_per_item * operation->effort;
    for (int axis = 2; axis >= 0; axis--) {
        const uint32_t length = operation->items.end[axis] - operation->items.first[axis];
        split.splits[axis] = MIN((length - 1) / grain_size(operation, axis) + 1,
                                 (cpu->max_chunks + chunks - 1) / chunks);
        chunks *= split.splits[axis];
        seconds *= length;
    }
    if (seconds > 0 && seconds < min_parallel_seconds)
        run_chunk(&(SplitLaunch){operation, {1, 1, 1}}, 0);
    else
        thread_pool_run(cpu->pool, chunks, run_chunk, &split);
}

static void run_operation(const Cpu *cpu, const Operation *operation) {
    char *bytes = operation->memory ? (char *)operation->memory->handle + operation->offset : NULL;
    if (!bytes)
        launch(cpu, operation);
    else if (operation->kind == OPERATION_CLEAR)
        memset(bytes, 0, operation->size);
    else if (operation->kind == OPERATION_WRITE)
        memcpy(bytes, operation->host, operation->size);
    else if (operation->kind == OPERATION_COPY)
        memcpy(bytes, operation->source->handle, operation->size);
    else
        memcpy(operation->host, bytes, operation->size);
}

static bool submit(void *context, const Operation *operation, size_t slot,
                   G_GNUC_UNUSED GError **error) {
    Cpu *cpu = context;
    const double start = now();
    run_operation(cpu, operation);
    cpu->seconds[slot] = now() - start;
    return true;
}

static bool submit_batch(void *context, size_t slot, const Operation *operations, size_t count,
                         G_GNUC_UNUSED GError **error) {
    Cpu *cpu = context;
    for (size_t i = 0, span = 0; i < count; span++) {
        const double start = now();
        do
            run_operation(cpu, &operations[i++]);
        while (i < count && !operations[i].starts_span);
        cpu->span_seconds[slot][span] = now() - start;
    }
    return true;
}

static bool wait_batch(void *context, size_t slot, size_t spans, double *seconds,
                       G_GNUC_UNUSED GError **error) {
    memcpy(seconds, ((const Cpu *)context)->span_seconds[slot], spans * sizeof *seconds);
    return true;
}

static bool finish(void *context, size_t count, double *seconds, G_GNUC_UNUSED GError **error) {
    const Cpu *cpu = context;
    memcpy(seconds, cpu->seconds, count * sizeof *seconds);
    return true;
}

static void *share(G_GNUC_UNUSED void *context, G_GNUC_UNUSED unsigned gl_buffer, GError **error) {
    (void)failure(error, "it is computed in main memory");
    return NULL;
}

const Backend cpu_backend = {
    .name = "cpu",
    .list = list,
    .open = open_cpu,
    .close = close_cpu,
    .allocate = allocate,
    .release = release,
    .build = build,
    .unload = unload,
    .find = find,
    .submit = submit,
    .finish = finish,
    .submit_batch = submit_batch,
    .wait_batch = wait_batch,
    .share = share,
};
