#include "core/buffer_set.h"

#include <string.h>

#include "base/system.h"
#include "io/numpy.h"

const KsBuffer ks_canvas = {"canvas", "The texels and vertices of the layers.", KS_U8, KS_SCRATCH};
const KsBuffer ks_pixels = {"pixels", "The video's frame.", KS_U32, KS_INPUT};

static bool is_on_device(const KsBuffer *declared) {
    return declared->role != KS_HOST_STATE && declared->role != KS_AVERAGE;
}

bool buffer_is_state(const KsBuffer *declared) {
    return declared->role == KS_STATE || !is_on_device(declared);
}

static bool check_memory_fits(Device *device, const KsSim *sim, const KsShape *shapes,
                              GError **error) {
    double total = 0;
    double largest = 0;
    for (size_t i = 0; i < sim->buffers_count; i++) {
        const double bytes = shape_bytes(sim->buffers[i]->type, shapes[i]);
        total += bytes;
        largest = MAX(largest, bytes);
    }
    return device_check_capacity(device, total, largest, error);
}

// `index` is the buffer's place in the sim's table. Call buffer_clear() even if this fails.
static bool buffer_allocate(Buffer *buffer, Device *device, const KsBuffer *declared, KsShape shape,
                            size_t index, GError **error) {
    *buffer = (Buffer){declared, shape, (size_t)shape_bytes(declared->type, shape)};
    if (declared->role == KS_RESULT || !is_on_device(declared))
        buffer->host = g_malloc(MAX(buffer->size, 1));
    if (!is_on_device(declared))
        return true;
    buffer->memory = memory_new(device, buffer->size, error);
    return buffer->memory &&
           memory_poison_guard_zones(buffer->memory, declared->type, index, error);
}

static void buffer_clear(Buffer *buffer) {
    g_clear_pointer(&buffer->memory, memory_free);
    g_free(buffer->host);
}

static void buffer_free(void *buffer) {
    buffer_clear(buffer);
    g_free(buffer);
}

BufferSet *buffer_set_new(Device *device, const KsSim *sim, const KsShape *shapes, GError **error) {
    if (!check_memory_fits(device, sim, shapes, error))
        return NULL;
    g_autoptr(BufferSet) buffer_set =
        g_malloc0(sizeof(BufferSet) + sim->buffers_count * sizeof(Buffer));
    buffer_set->device = device;
    buffer_set->auxiliary = g_ptr_array_new_with_free_func(buffer_free);
    buffer_set->count = sim->buffers_count;
    for (size_t i = 0; i < buffer_set->count; i++)
        if (!buffer_allocate(&buffer_set->buffers[i], device, sim->buffers[i], shapes[i], i, error))
            return NULL;
    return buffer_set_clear(buffer_set, error) ? g_steal_pointer(&buffer_set) : NULL;
}

BufferSet *buffer_set_like(Device *device, const KsSim *sim, const BufferSet *model,
                           GError **error) {
    g_autofree KsShape *shapes = g_new0(KsShape, model->count + 1);
    for (size_t i = 0; i < model->count; i++)
        shapes[i] = model->buffers[i].shape;
    return buffer_set_new(device, sim, shapes, error);
}

static bool needs_reshaping(const Buffer *buffer, KsShape shape) {
    return (buffer->declared->role == KS_SCRATCH || buffer->declared->role == KS_INPUT) &&
           memcmp(&buffer->shape, &shape, sizeof shape) != 0;
}

bool buffer_set_has_shapes(const BufferSet *buffer_set, const KsShape *shapes) {
    for (size_t i = 0; i < buffer_set->count; i++)
        if (needs_reshaping(&buffer_set->buffers[i], shapes[i]))
            return false;
    return true;
}

bool buffer_set_can_reshape(const BufferSet *buffer_set, const KsShape *shapes, GError **error) {
    double total = 0;
    double largest = 0;
    for (size_t i = 0; i < buffer_set->count; i++) {
        const Buffer *buffer = &buffer_set->buffers[i];
        const double bytes =
            needs_reshaping(buffer, shapes[i]) ? shape_bytes(buffer->declared->type, shapes[i]) : 0;
        total += bytes;
        largest = MAX(largest, bytes);
    }
    return device_check_capacity(buffer_set->device, total, largest, error);
}

bool buffer_set_reshape(BufferSet *buffer_set, const KsShape *shapes, GError **error) {
    bool ok = buffer_set_can_reshape(buffer_set, shapes, error);
    g_autofree Buffer *fresh = g_new0(Buffer, buffer_set->count);
    for (size_t i = 0; ok && i < buffer_set->count; i++) {
        const Buffer *old = &buffer_set->buffers[i];
        if (needs_reshaping(old, shapes[i]))
            ok = buffer_allocate(&fresh[i], buffer_set->device, old->declared, shapes[i], i,
                                 error) &&
                 memory_transfer(OPERATION_CLEAR, fresh[i].memory, NULL, fresh[i].size, error);
    }
    for (size_t i = 0; i < buffer_set->count; i++) {
        const bool replaces = ok && fresh[i].memory;
        buffer_clear(replaces ? &buffer_set->buffers[i] : &fresh[i]);
        if (replaces)
            buffer_set->buffers[i] = fresh[i];
    }
    return ok;
}

void buffer_set_free(BufferSet *buffer_set) {
    for (size_t i = 0; i < buffer_set->count; i++)
        buffer_clear(&buffer_set->buffers[i]);
    g_ptr_array_unref(buffer_set->auxiliary);
    g_free(buffer_set);
}

Buffer *buffer_set_find(BufferSet *buffer_set, const KsBuffer *declared) {
    for (size_t i = 0; i < buffer_set->count; i++)
        if (buffer_set->buffers[i].declared == declared)
            return &buffer_set->buffers[i];
    for (unsigned i = 0; i < buffer_set->auxiliary->len; i++)
        if (((Buffer *)buffer_set->auxiliary->pdata[i])->declared == declared)
            return buffer_set->auxiliary->pdata[i];
    return NULL;
}

Buffer *buffer_set_auxiliary(BufferSet *buffer_set, const KsBuffer *declared, KsShape shape,
                             GError **error) {
    const double size = shape_bytes(declared->type, shape);
    Buffer *existing = buffer_set_find(buffer_set, declared);
    if (existing && (double)existing->size == size)
        return existing;
    if (existing)
        g_ptr_array_remove(buffer_set->auxiliary, existing);
    Memory *memory = device_check_capacity(buffer_set->device, size, size, error)
                         ? memory_new(buffer_set->device, (size_t)size, error)
                         : NULL;
    if (!memory)
        return NULL;
    Buffer *buffer = g_memdup2(&(Buffer){declared, shape, (size_t)size, memory}, sizeof(Buffer));
    g_ptr_array_add(buffer_set->auxiliary, buffer);
    return memory_poison_guard_zones(memory, declared->type, buffer_set->count, error) ? buffer
                                                                                       : NULL;
}

static void auxiliary_copy_clear(void *copy) {
    g_bytes_unref(((AuxiliaryCopy *)copy)->contents);
}

GArray *auxiliary_copies_new(void) {
    GArray *copies = g_array_new(FALSE, FALSE, sizeof(AuxiliaryCopy));
    g_array_set_clear_func(copies, auxiliary_copy_clear);
    return copies;
}

bool buffer_set_fill_auxiliary(BufferSet *buffer_set, const GArray *copies, GError **error) {
    for (unsigned i = 0; i < copies->len; i++) {
        const AuxiliaryCopy *copy = &g_array_index(copies, AuxiliaryCopy, i);
        const Buffer *buffer = buffer_set_auxiliary(buffer_set, copy->declared, copy->shape, error);
        if (!buffer ||
            !memory_transfer(OPERATION_WRITE, buffer->memory,
                             (void *)g_bytes_get_data(copy->contents, NULL), buffer->size, error))
            return false;
    }
    return true;
}

bool buffer_set_clear(BufferSet *buffer_set, GError **error) {
    for (size_t i = 0; i < buffer_set->count; i++) {
        const Buffer *buffer = &buffer_set->buffers[i];
        if (buffer->host)
            memset(buffer->host, 0, buffer->size);
        if (buffer->memory &&
            !memory_transfer(OPERATION_CLEAR, buffer->memory, NULL, buffer->size, error))
            return false;
    }
    return true;
}

void buffer_set_clear_averages(BufferSet *buffer_set) {
    for (size_t i = 0; i < buffer_set->count; i++)
        if (buffer_set->buffers[i].declared->role == KS_AVERAGE)
            memset(buffer_set->buffers[i].host, 0, buffer_set->buffers[i].size);
}

GBytes *buffer_read(const Buffer *buffer, GError **error) {
    if (!buffer->memory)
        return g_bytes_new(buffer->host, buffer->size);
    g_autofree void *data =
        (double)buffer->size < memory_available() ? g_try_malloc(MAX(buffer->size, 1)) : NULL;
    if (!data)
        (void)failure(error, "there is not enough main memory for a copy of '%s' (%s)",
                      buffer->declared->name, format_bytes((double)buffer->size).text);
    else if (memory_transfer(OPERATION_READ, buffer->memory, data, buffer->size, error))
        return g_bytes_new_take(g_steal_pointer(&data), buffer->size);
    return NULL;
}

Values buffer_values(const Buffer *buffer, GBytes *contents) {
    return (Values){buffer->declared->type, buffer->shape, g_bytes_get_data(contents, NULL)};
}

// Returns doubles in the shape of `parts`, with each partial sum replaced by the total of its row.
static GBytes *row_totals(Values parts) {
    const size_t count = shape_count(parts.shape);
    const size_t length = parts.shape.size[parts.shape.rank - 1];
    double *sums = g_new0(double, count);
    for (size_t i = 0; i < count; i++)
        sums[i - i % length] += values_at(parts, i);
    for (size_t i = 0; i < count; i++)
        sums[i] = sums[i - i % length];
    return g_bytes_new_take(sums, count * sizeof *sums);
}

Mismatch contents_compare(const KsBuffer *declared, Values a, const void *b, double tolerance,
                          ShortString texts[2]) {
    if (declared->is_compound && declared->is_raw)
        return structs_compare(buffer_layout(declared), a, b, tolerance, texts);
    const Mismatch mismatch = values_compare(a, b, tolerance, false);
    for (int i = 0; mismatch.count > 0 && i < 2; i++)
        texts[i] = values_text((Values){a.type, a.shape, i == 0 ? a.data : b}, mismatch.first);
    return mismatch;
}

bool buffers_compare(const Buffer *a, const Buffer *b, double tolerance, Mismatch *mismatch,
                     ShortString values[2], GError **error) {
    *mismatch = (Mismatch){0};
    if (a->declared->holds_rounding_errors)
        return true;
    g_autoptr(GBytes) first = buffer_read(a, error);
    g_autoptr(GBytes) second = first ? buffer_read(b, error) : NULL;
    if (!second)
        return false;
    Values both[] = {buffer_values(a, first), buffer_values(b, second)};
    g_autoptr(GBytes) first_sums = a->declared->holds_partial_sums ? row_totals(both[0]) : NULL;
    g_autoptr(GBytes) second_sums = first_sums ? row_totals(both[1]) : NULL;
    if (first_sums) {
        both[0] = (Values){KS_F64, a->shape, g_bytes_get_data(first_sums, NULL)};
        both[1] = (Values){KS_F64, b->shape, g_bytes_get_data(second_sums, NULL)};
    }
    *mismatch = contents_compare(a->declared, both[0], both[1].data, tolerance, values);
    return true;
}

int buffer_find(const KsSim *sim, const char *name, GError **error) {
    g_autofree const char **names = g_new(const char *, sim->buffers_count + 1);
    for (size_t i = 0; i < sim->buffers_count; i++)
        names[i] = sim->buffers[i]->name;
    return names_find(NAMES(names, sim->buffers_count), name, "buffer", error);
}

GPtrArray *contents_new(const KsSim *sim) {
    GPtrArray *contents = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_ptr_array_set_size(contents, (int)sim->buffers_count);
    return contents;
}

bool buffer_set_fill(BufferSet *buffer_set, const GPtrArray *contents, GError **error) {
    for (size_t i = 0; i < buffer_set->count; i++) {
        const Buffer *buffer = &buffer_set->buffers[i];
        GBytes *bytes = contents->pdata[i];
        if (!bytes || buffer->size == 0)
            continue;
        if (g_bytes_get_size(bytes) != buffer->size)
            return failure(error, "the saved '%s' has another size", buffer->declared->name);
        void *data = (void *)g_bytes_get_data(bytes, NULL);
        if (buffer->host)
            memcpy(buffer->host, data, buffer->size);
        if (buffer->memory &&
            !memory_transfer(OPERATION_WRITE, buffer->memory, data, buffer->size, error))
            return false;
    }
    return true;
}

static void fill_row(const void *source, size_t index, void *row) {
    const Values *values = source;
    const size_t length = values->shape.size[values->shape.rank - 1];
    const size_t size = length * type_size(values->type);
    if (values->type != KS_BITS)
        memcpy(row, (const char *)values->data + index * size, size);
    for (size_t i = 0; values->type == KS_BITS && i < length; i++)
        ((uint8_t *)row)[i] = (uint8_t)values_at(*values, index * length + i);
}

bool buffer_save(const Buffer *buffer, const char *path, GError **error) {
    g_autoptr(GBytes) contents = buffer_read(buffer, error);
    const Values values = contents ? buffer_values(buffer, contents) : (Values){0};
    return contents && npy_write(path, values.type == KS_BITS ? KS_U8 : values.type, values.shape,
                                 fill_row, &values, error);
}
