#include "base/struct_layout.h"

#include <string.h>

#include "base/types.h"

const StructNumber *struct_number_at(const StructLayout *layout, uint64_t offset) {
    for (uint32_t i = 0; i < layout->count; i++)
        if (layout->numbers[i].offset == offset)
            return &layout->numbers[i];
    return NULL;
}

KsType struct_uniform_type(const StructLayout *layout) {
    const KsType type = layout->numbers[0].type;
    for (uint32_t i = 0; i < layout->count; i++)
        if (layout->numbers[i].type != type)
            return KS_STRUCT;
    return layout->count * type_size(type) == layout->size ? type : KS_STRUCT;
}

// Returns one number of each struct, for the caller to free.
static void *gather(const StructLayout *layout, StructNumber number, const void *structs,
                    size_t count) {
    const size_t size = type_size(number.type);
    char *gathered = g_malloc(count * size + 1);
    for (size_t i = 0; i < count; i++)
        memcpy(gathered + i * size, (const char *)structs + i * layout->size + number.offset, size);
    return gathered;
}

Mismatch structs_compare(const StructLayout *layout, Values a, const void *b, double tolerance,
                         ShortString texts[2]) {
    const size_t count = (size_t)shape_bytes(a.type, a.shape) / layout->size;
    Mismatch total = {0};
    for (const StructNumber *number = layout->numbers; number < layout->numbers + layout->count;
         number++) {
        g_autofree void *first = gather(layout, *number, a.data, count);
        g_autofree void *second = gather(layout, *number, b, count);
        const Mismatch found = values_compare((Values){number->type, KS_SHAPE(count), first},
                                              second, tolerance, false);
        const size_t index = (found.first * layout->size + number->offset) / type_size(a.type);
        for (int i = 0; found.count > 0 && (total.count == 0 || index <= total.first) && i < 2;
             i++) {
            total.first = index;
            texts[i] = values_text((Values){number->type, KS_SHAPE(count), i == 0 ? first : second},
                                   found.first);
        }
        total.count += found.count;
    }
    return total;
}
