// The part of sim.h that declares buffers, which hold all of a sim's data. The other parts build on
// this one.
#ifndef KERNELSCOPE_BUFFERS_H
#define KERNELSCOPE_BUFFERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "kernelscope/program.h"

// The handle that the host passes to each of a sim's callbacks. It is valid only during that call.
typedef struct KsRun KsRun;

#define KS_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define KS_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

// The type of a buffer's elements, or of a kernel's argument.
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
    KS_STRUCT, // KS_STRUCT and KS_BUFFER describe kernel arguments only.
    KS_BUFFER,
} KsType;

enum { KS_BIT_ROW_UNIT = 128, KS_MAX_RANK = 4 };

// A buffer's role decides where it lives and what the host does with it.
typedef enum {
    KS_STATE,      // On the device. Saved in checkpoints.
    KS_INPUT,      // On the device. Not saved, as the sim fills it again when it resumes.
    KS_SCRATCH,    // On the device. Its contents are undefined between steps.
    KS_RESULT,     // On the device. Zeroed before each step or measurement, and read back after it.
    KS_HOST_STATE, // On the host. Saved in checkpoints.
    KS_AVERAGE,    // Host state that is zeroed when a parameter changes or the user drags.
} KsRole;

// The declaration of a buffer. The address of this struct identifies the buffer in every call.
typedef struct {
    const char *name;
    const char *help;
    KsType type;
    KsRole role;
    // The buffer may hold other types than `type`. So it can be passed for any pointer, and checks
    // compare its bits.
    bool is_raw;
    // Threads append to the buffer in any order, so --check does not compare its contents.
    bool is_unordered;
    // Each row (the last dimension) holds the partial sums of one total. Rungs may split the total
    // differently, so comparisons use the totals.
    bool holds_partial_sums;
    bool is_compound; // Only the host sets this, for a sketch's vectors and structs.
    // The buffer holds rounding errors, which differ between rungs, so comparisons leave it out.
    bool holds_rounding_errors;
    bool is_optional; // A checkpoint may lack this buffer, which then starts as it does at step 0.
} KsBuffer;

// The dimensions of a buffer. The last one varies fastest in memory, as in C and NumPy.
typedef struct {
    size_t rank;
    size_t size[KS_MAX_RANK];
} KsShape;

#define KS_SHAPE(...) ((KsShape){KS_COUNT(((size_t[]){__VA_ARGS__})), {__VA_ARGS__}})

// Gives a buffer its shape. Only `layout` may call this, and it must do so for every buffer.
// Buffers start out filled with zeros. A shape must follow from the parameters that restart, except
// that a KS_SCRATCH buffer's may follow from any, and a KS_INPUT buffer's from any that is not
// cosmetic. The host allocates such a buffer again when its shape changes.
void ks_shape(KsRun *run, const KsBuffer *buffer, KsShape shape);

// Returns the host's copy of a KS_RESULT, KS_HOST_STATE or KS_AVERAGE buffer, or NULL for any
// other. The pointer is valid until the callback returns.
void *ks_host(KsRun *run, const KsBuffer *buffer);

// Queues an upload of the whole buffer, and returns zeroed memory for the caller to fill with the
// new contents. The host owns that memory.
void *ks_write(KsRun *run, const KsBuffer *buffer);

// Queues an upload of the whole buffer straight from `contents`, which is not copied. So that
// memory must outlast the run, as the values of a KsGreys do.
void ks_upload(KsRun *run, const KsBuffer *buffer, const void *contents);

// Queues the zeroing of a buffer on the device.
void ks_clear(KsRun *run, const KsBuffer *buffer);

// Queues the exchange of two device buffers, which must have the same type and shape.
void ks_swap(KsRun *run, const KsBuffer *a, const KsBuffer *b);

// Downloads a buffer, and returns its contents, which are valid until the callback returns. Returns
// NULL after a fault. It waits for the device, so steps should use KS_RESULT buffers instead.
//
// Work that `draw`, `plot`, `drag` or an output has queued is done first. `draw` must call this
// before it adds any layer.
const void *ks_read(KsRun *run, const KsBuffer *buffer);

#endif
