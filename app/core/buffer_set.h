// A sim's buffers on one device.
#ifndef CORE_BUFFER_SET_H
#define CORE_BUFFER_SET_H

#include "base/values.h"
#include "device/device.h"

typedef struct {
    const KsBuffer *declared;
    KsShape shape;
    size_t size;
    Memory *memory; // NULL if it lives only on the host.
    void *host;     // NULL if it lives only on the device.
} Buffer;

typedef struct {
    Device *device;
    GPtrArray *auxiliary; // Of Buffer. See buffer_set_auxiliary().
    size_t count;
    Buffer buffers[]; // In the order of the sim's table.
} BufferSet;

// Allocates and zeroes a buffer of each shape, or refuses before taking any memory.
BufferSet *buffer_set_new(Device *device, const KsSim *sim, const KsShape *shapes, GError **error);
BufferSet *buffer_set_like(Device *device, const KsSim *sim, const BufferSet *model,
                           GError **error);
void buffer_set_free(BufferSet *buffer_set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BufferSet, buffer_set_free)

Buffer *buffer_set_find(BufferSet *buffer_set, const KsBuffer *declared);

// A buffer of the host's own, beside the sim's, with that shape. It keeps its
// contents until it is asked for in another size, and is in no snapshot.
Buffer *buffer_set_auxiliary(BufferSet *buffer_set, const KsBuffer *declared, KsShape shape,
                             GError **error);

// Takes GBytes or NULL for each of the sim's buffers.
bool buffer_set_fill(BufferSet *buffer_set, const GPtrArray *all, GError **error);
bool buffer_set_clear(BufferSet *buffer_set, GError **error);
void buffer_set_clear_averages(BufferSet *buffer_set);

// As a .npy file, in which each bit is a byte.
bool buffer_save(const Buffer *buffer, const char *path, GError **error);

// Whether checkpoints hold this buffer. The others can be made again from those.
bool buffer_is_state(const KsBuffer *declared);

GBytes *buffer_read(const Buffer *buffer, GError **error);
Values buffer_values(const Buffer *buffer, GBytes *contents);

// Compares a buffer in two buffer sets. Where they differ, `values` gets both as text.
bool buffers_compare(const Buffer *a, const Buffer *b, double tolerance, Mismatch *mismatch,
                     ShortString values[2], GError **error);

// The sim's buffer of that name, by its index. Or -1, and a refusal that lists them.
int buffer_find(const KsSim *sim, const char *name, GError **error);

// Returns an array with a NULL for each of the sim's buffers. It owns the GBytes that replace them.
GPtrArray *contents_new(const KsSim *sim);

#endif
