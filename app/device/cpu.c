// The `cpu` backend: kernels compiled with the program as C, and run on all cores by OpenMP.
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "base/system.h"
#include "device/backend.h"

enum { CACHE_LINE = 64, LARGEST_GROUP = 1024, PIECES_PER_THREAD = 8 };

// Below this much work, waking the other cores costs more than it saves.
static const double seconds_worth_sharing = 30e-6;

typedef struct {
    double seconds[MAX_IN_FLIGHT];
} Cpu;

static bool list(GArray *infos, G_GNUC_UNUSED GError **error) {
    DeviceInfo info = {.offers = KS_NEEDS_DOUBLES, .memory = memory_available()};
    info.largest_buffer = info.memory;
    const int threads = omp_get_max_threads();
    g_snprintf(info.name, sizeof info.name, "CPU, %d thread%s", threads, threads == 1 ? "" : "s");
    g_strlcpy(info.driver, "C and OpenMP", sizeof info.driver);
    g_array_append_val(infos, info);
    return true;
}

static void *open_cpu(G_GNUC_UNUSED const DeviceInfo *info, G_GNUC_UNUSED GlHandles gl,
                      G_GNUC_UNUSED GError **error) {
    return g_new0(Cpu, 1);
}

static void *allocate(G_GNUC_UNUSED void *context, size_t size, GError **error) {
    void *memory = NULL;
    if (posix_memalign(&memory, CACHE_LINE, size) != 0)
        (void)refusal(error, "out of memory");
    return memory;
}

static void release(G_GNUC_UNUSED void *context, void *handle) {
    free(handle);
}

// cmake/Kernels.cmake has the matching compiler flags.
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
    if (source->cooperates) {
        (void)refusal(error, "its work items cooperate, which needs OpenCL or CUDA");
        return NULL;
    }
    return (void *)program->cpu_kernels[widest_level()];
}

static void unload(G_GNUC_UNUSED void *context, G_GNUC_UNUSED void *module) {
}

static bool find(G_GNUC_UNUSED void *context, Kernel *kernel, GError **error) {
    kernel->largest_group = LARGEST_GROUP;
    for (KsCpuKernel *entry = kernel->module; entry->name; entry++) {
        if (strcmp(entry->name, kernel->signature->name) == 0) {
            kernel->handle = entry;
            return true;
        }
    }
    return refusal(error, "kernel %s was not compiled with the program", kernel->signature->name);
}

// Piece number `index` of a box that is cut `cuts` ways along each axis.
static KsItems piece_of(KsItems box, const uint32_t cuts[3], uint32_t index) {
    for (int axis = 0; axis < 3; axis++) {
        const uint64_t first = box.first[axis];
        const uint64_t length = box.end[axis] - first;
        const uint64_t part = index % cuts[axis];
        box.first[axis] = (uint32_t)(first + length * part / cuts[axis]);
        box.end[axis] = (uint32_t)(first + length * (part + 1) / cuts[axis]);
        index /= cuts[axis];
    }
    return box;
}

static void launch(const Operation *operation) {
    KsCpuFunction *run = ((const KsCpuKernel *)operation->kernel->handle)->run;
    const KsItems *box = &operation->items;

    // Cut the outer axes first, so that the inner loop stays long.
    const uint32_t wanted = PIECES_PER_THREAD * (uint32_t)omp_get_max_threads();
    uint32_t cuts[3];
    uint32_t pieces = 1;
    double seconds = operation->kernel->seconds_per_item;
    for (int axis = 2; axis >= 0; axis--) {
        const uint32_t length = box->end[axis] - box->first[axis];
        cuts[axis] = MIN(length, (wanted + pieces - 1) / pieces);
        pieces *= cuts[axis];
        seconds *= length;
    }
    if (seconds < seconds_worth_sharing) {
        run(box, operation->arguments);
        return;
    }
#pragma omp parallel for schedule(dynamic)
    for (uint32_t i = 0; i < pieces; i++) {
        const KsItems piece = piece_of(*box, cuts, i);
        run(&piece, operation->arguments);
    }
}

static bool submit(void *context, const Operation *operation, size_t slot,
                   G_GNUC_UNUSED GError **error) {
    Cpu *cpu = context;
    const double start = now();
    switch (operation->kind) {
    case OPERATION_LAUNCH:
        launch(operation);
        break;
    case OPERATION_CLEAR:
        memset(operation->memory->handle, 0, operation->size);
        break;
    case OPERATION_WRITE:
        memcpy(operation->memory->handle, operation->host, operation->size);
        break;
    case OPERATION_READ:
        memcpy(operation->host, operation->memory->handle, operation->size);
        break;
    }
    cpu->seconds[slot] = now() - start;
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
    .close = g_free,
    .allocate = allocate,
    .release = release,
    .build = build,
    .unload = unload,
    .find = find,
    .submit = submit,
    .finish = finish,
    .share = share,
};
