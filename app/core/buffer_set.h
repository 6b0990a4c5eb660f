// A buffer set is all of a sim's buffers, allocated on one device and in main memory.
#ifndef CORE_BUFFER_SET_H
#define CORE_BUFFER_SET_H

#include "base/struct_layout.h"
#include "base/values.h"
#include "device/device.h"

// A KsBuffer with `is_compound` is the first member of one of these. Its last dimension has the
// numbers of one vector or struct. A vector has no layout.
typedef struct {
    KsBuffer declared;
    const StructLayout *layout;
} StructBuffer;

// Returns NULL unless the buffer's elements are structs.
static inline const StructLayout *buffer_layout(const KsBuffer *buffer) {
    return buffer->is_compound ? ((const StructBuffer *)buffer)->layout : NULL;
}

typedef struct {
    const KsBuffer *declared;
    KsShape shape;
    size_t size;    // In bytes.
    Memory *memory; // The device's copy, or NULL if the buffer lives only on the host.
    void *host;     // The host's copy, or NULL if the buffer lives only on the device.
} Buffer;

typedef struct {
    Device *device;
    GPtrArray *auxiliary; // The Buffers that buffer_set_auxiliary() has added.
    size_t count;
    Buffer buffers[]; // In the order of the sim's table.
} BufferSet;

// Allocates and zeroes the sim's buffers, with one of `shapes` for each. If they would not fit on
// the device, it refuses before allocating any.
BufferSet *buffer_set_new(Device *device, const KsSim *sim, const KsShape *shapes, GError **error);

// As buffer_set_new(), with the shapes that the buffers have in `model`.
BufferSet *buffer_set_like(Device *device, const KsSim *sim, const BufferSet *model,
                           GError **error);

// Whether the KS_SCRATCH and KS_INPUT buffers, which may change shape, have these shapes. `shapes`
// has one for each of the sim's buffers.
bool buffer_set_has_shapes(const BufferSet *buffer_set, const KsShape *shapes);

// Refuses shapes for which the device has no room, and allocates nothing.
bool buffer_set_can_reshape(const BufferSet *buffer_set, const KsShape *shapes, GError **error);

// Allocates again those that lack their shapes, as zeros. If they would not fit, it changes
// nothing.
bool buffer_set_reshape(BufferSet *buffer_set, const KsShape *shapes, GError **error);

// Frees the buffers, including the auxiliary ones.
void buffer_set_free(BufferSet *buffer_set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BufferSet, buffer_set_free)

// Returns the buffer with that declaration, which may be an auxiliary one, or NULL.
Buffer *buffer_set_find(BufferSet *buffer_set, const KsBuffer *declared);

// Returns an auxiliary buffer: device memory that the host program needs for itself, beside the
// sim's. It is allocated on first use, and keeps its contents until it is asked for in another
// size. The set owns it, and snapshots leave it out. Returns NULL on failure.
Buffer *buffer_set_auxiliary(BufferSet *buffer_set, const KsBuffer *declared, KsShape shape,
                             GError **error);

// The contents of an auxiliary buffer.
typedef struct {
    const KsBuffer *declared;
    KsShape shape;
    GBytes *contents;
} AuxiliaryCopy;

// Returns an empty array of AuxiliaryCopy, which owns the contents that are added to it.
GArray *auxiliary_copies_new(void);

// Adds auxiliary buffers with the contents of an array of AuxiliaryCopy.
bool buffer_set_fill_auxiliary(BufferSet *buffer_set, const GArray *copies, GError **error);

// Overwrites buffers. `contents` has a GBytes for each of the sim's buffers, or NULL for one that
// is to stay as it is.
bool buffer_set_fill(BufferSet *buffer_set, const GPtrArray *contents, GError **error);

// Zeroes all of the sim's buffers.
bool buffer_set_clear(BufferSet *buffer_set, GError **error);

// Zeroes the KS_AVERAGE buffers.
void buffer_set_clear_averages(BufferSet *buffer_set);

// Writes a buffer as a .npy file. Each bit of a KS_BITS buffer becomes a byte.
bool buffer_save(const Buffer *buffer, const char *path, GError **error);

// Whether checkpoints hold this buffer. The sim can compute all the others again from such buffers.
bool buffer_is_state(const KsBuffer *declared);

// Returns a copy of the buffer's contents, for the caller to unref, or NULL on failure.
GBytes *buffer_read(const Buffer *buffer, GError **error);

// Returns a typed view of `contents`, which buffer_read() gave. The view borrows the data.
Values buffer_values(const Buffer *buffer, GBytes *contents);

// Compares a buffer's contents with others as values_compare() does, or as structs_compare() does.
Mismatch contents_compare(const KsBuffer *declared, Values a, const void *b, double tolerance,
                          ShortString texts[2]);

// Compares two copies of a buffer, and fills in `mismatch`. If they differ, `values` gets the first
// differing element of each as text. Returns false only if a copy could not be read.
bool buffers_compare(const Buffer *a, const Buffer *b, double tolerance, Mismatch *mismatch,
                     ShortString values[2], GError **error);

// Returns the index of the sim's buffer with that name, or -1 and a refusal that lists the names.
int buffer_find(const KsSim *sim, const char *name, GError **error);

// Returns an array with a NULL for each of the sim's buffers. It owns the GBytes that replace them.
GPtrArray *contents_new(const KsSim *sim);

#endif
