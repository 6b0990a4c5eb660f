// The part of sim.h that holds a sim's data, and that the other parts build on.
#ifndef KERNELSCOPE_BUFFERS_H
#define KERNELSCOPE_BUFFERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "kernelscope/program.h"

typedef struct KsRun KsRun;

#define KS_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define KS_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

// Buffers hold all of a sim's data. Each is known by the address of its KsBuffer.

typedef enum {
    KS_BITS, // Lowest bit first. Each row is padded with zeros to a multiple of KS_BIT_ROW_UNIT.
    KS_I8,
    KS_U8,
    KS_I16,
    KS_U16,
    KS_I32,
    KS_U32,
    KS_I64,
    KS_U64,
    KS_F32,
    KS_F64,
    KS_STRUCT, // These two describe kernel arguments only.
    KS_BUFFER,
} KsType;

enum { KS_BIT_ROW_UNIT = 128, KS_MAX_RANK = 4 };

typedef enum {
    KS_STATE,      // On the device. Saved in checkpoints.
    KS_INPUT,      // On the device. Follows from the rest, and is filled again after a checkpoint.
    KS_SCRATCH,    // On the device. Means nothing between steps.
    KS_RESULT,     // Zeroed before each step or measurement, and read back after it.
    KS_HOST_STATE, // On the host. Saved in checkpoints.
    KS_AVERAGE,    // Host state that is zeroed when a parameter changes or the user interferes.
} KsRole;

typedef struct {
    const char *name;
    const char *help;
    KsType type;
    KsRole role;
    bool is_raw;       // It may hold other types, so any pointer takes it, and checks see bytes.
    bool is_unordered; // Threads append to it in any order, so checks do not compare it.
    // Each run of the last dimension holds parts of one sum, and rungs may share those out
    // otherwise. So comparisons go by the sums.
    bool holds_partial_sums;
} KsBuffer;

// The last dimension runs fastest, as in C and NumPy.
typedef struct {
    size_t rank;
    size_t size[KS_MAX_RANK];
} KsShape;

#define KS_SHAPE(...) ((KsShape){KS_COUNT(((size_t[]){__VA_ARGS__})), {__VA_ARGS__}})

// Gives a buffer its shape. Only for `layout`, which must shape every buffer. Buffers start as
// zeros.
void ks_shape(KsRun *run, const KsBuffer *buffer, KsShape shape);

// The host's copy of a result, of host state or of an average. Valid until the callback returns.
void *ks_host(KsRun *run, const KsBuffer *buffer);

// Queues an upload of the whole buffer, and returns zeroed memory to put the new contents in.
void *ks_write(KsRun *run, const KsBuffer *buffer);

// The same without a copy, for memory that outlasts the run, such as that of KsGreys.
void ks_upload(KsRun *run, const KsBuffer *buffer, const void *contents);

// Queues the zeroing of a buffer, or the exchange of two that have the same type and shape.
void ks_clear(KsRun *run, const KsBuffer *buffer);
void ks_swap(KsRun *run, const KsBuffer *a, const KsBuffer *b);

// Downloads a buffer, until the callback returns. NULL after a fault. It waits for the device, so
// steps use results instead. What `draw`, `plot`, `drag` or an output has queued is done first, and
// `draw` must not have added a layer yet.
const void *ks_read(KsRun *run, const KsBuffer *buffer);

#endif
