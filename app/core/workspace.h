// A sim's buffers on one device.
#ifndef CORE_WORKSPACE_H
#define CORE_WORKSPACE_H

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
    GPtrArray *annex; // Of Buffer. See workspace_annex().
    size_t count;
    Buffer buffers[]; // In the order of the sim's table.
} Workspace;

// Allocates and zeroes a buffer of each shape, or refuses before taking any memory.
Workspace *workspace_new(Device *device, const KsSim *sim, const KsShape *shapes, GError **error);
Workspace *workspace_like(Device *device, const KsSim *sim, const Workspace *model, GError **error);
void workspace_free(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_free)

Buffer *workspace_find(Workspace *workspace, const KsBuffer *declared);

// A buffer of the host's own, beside the sim's, with that shape. It keeps its
// contents until it is asked for in another size, and is in no snapshot.
Buffer *workspace_annex(Workspace *workspace, const KsBuffer *declared, KsShape shape,
                        GError **error);

// Takes GBytes or NULL for each of the sim's buffers.
bool workspace_fill(Workspace *workspace, const GPtrArray *all, GError **error);
bool workspace_clear(Workspace *workspace, GError **error);
void workspace_clear_averages(Workspace *workspace);

// As a .npy file, in which each bit is a byte.
bool buffer_save(const Buffer *buffer, const char *path, GError **error);

// Whether checkpoints hold this buffer. The others can be made again from those.
bool buffer_is_state(const KsBuffer *declared);

GBytes *buffer_read(const Buffer *buffer, GError **error);
Values buffer_values(const Buffer *buffer, GBytes *contents);

// Compares a buffer in two workspaces. Where they differ, `values` gets both as text.
bool buffers_compare(const Buffer *a, const Buffer *b, double tolerance, Mismatch *mismatch,
                     Word values[2], GError **error);

// The sim's buffer of that name, by its index. Or -1, and a refusal that lists them.
int buffer_find(const KsSim *sim, const char *name, GError **error);

// Returns an array with a NULL for each of the sim's buffers. It owns the GBytes that replace them.
GPtrArray *contents_new(const KsSim *sim);

#endif
