#include "base/types.h"

#include <string.h>

static const struct {
    const char *name;
    const char *sized_name;
    const char *numpy_name;
    size_t size;
} types[] = {
    [KS_BITS] = {"bits", "", "|u1", 1},          [KS_I8] = {"char", "int8_t", "|i1", 1},
    [KS_U8] = {"uchar", "uint8_t", "|u1", 1},    [KS_I16] = {"short", "int16_t", "<i2", 2},
    [KS_U16] = {"ushort", "uint16_t", "<u2", 2}, [KS_I32] = {"int", "int32_t", "<i4", 4},
    [KS_U32] = {"uint", "uint32_t", "<u4", 4},   [KS_I64] = {"long", "int64_t", "<i8", 8},
    [KS_U64] = {"ulong", "uint64_t", "<u8", 8},  [KS_F32] = {"float", "", "<f4", 4},
    [KS_F64] = {"double", "", "<f8", 8},         [KS_STRUCT] = {"struct", "", "", 0},
    [KS_BUFFER] = {"buffer", "", "", 0},
};

const char *type_name(KsType type) {
    return types[type].name;
}

const char *role_name(KsRole role) {
    static const char *const names[] = {"state",  "input",      "scratch",
                                        "result", "host state", "averages"};
    return names[role];
}

const char *type_numpy_name(KsType type) {
    return types[type].numpy_name;
}

size_t type_size(KsType type) {
    return types[type].size;
}

KsType type_from_name(const char *name) {
    static const struct {
        const char *name;
        KsType type;
    } others[] = {{"signed char", KS_I8},
                  {"unsigned char", KS_U8},
                  {"bool", KS_U8},
                  {"unsigned short", KS_U16},
                  {"unsigned", KS_U32},
                  {"unsigned int", KS_U32},
                  {"long long", KS_I64},
                  {"long int", KS_I64},
                  {"long long int", KS_I64},
                  {"unsigned long", KS_U64},
                  {"unsigned long int", KS_U64},
                  {"unsigned long long", KS_U64},
                  {"unsigned long long int", KS_U64},
                  {"size_t", KS_U64}};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (strcmp(name, others[i].name) == 0)
            return others[i].type;
    for (KsType type = KS_I8; type <= KS_F64; type++)
        if (strcmp(name, types[type].name) == 0 || strcmp(name, types[type].sized_name) == 0)
            return type;
    return KS_STRUCT;
}

KsShape shape_as_stored(KsType type, KsShape shape) {
    if (type == KS_BITS) {
        size_t *row = &shape.size[shape.rank - 1];
        *row = (*row + KS_BIT_ROW_UNIT - 1) / KS_BIT_ROW_UNIT * (KS_BIT_ROW_UNIT / 8);
    }
    return shape;
}

double shape_bytes(KsType type, KsShape shape) {
    const KsShape stored = shape_as_stored(type, shape);
    double bytes = (double)types[type].size;
    for (size_t i = 0; i < stored.rank; i++)
        bytes *= (double)stored.size[i];
    return bytes;
}

char *shape_text(KsShape shape) {
    GString *text = g_string_new("(");
    for (size_t i = 0; i < shape.rank; i++)
        g_string_append_printf(text, "%s%zu", i > 0 ? ", " : "", shape.size[i]);
    g_string_append(text, shape.rank == 1 ? ",)" : ")");
    return g_string_free(text, FALSE);
}

unsigned grid_dimensions(const KsGrid *grid) {
    return grid->size[2] > 1 ? 3 : grid->size[1] > 1 ? 2 : 1;
}

void grid_append_sizes(GString *text, const uint32_t sizes[3], const KsGrid *grid) {
    for (unsigned axis = 0; axis < grid_dimensions(grid); axis++)
        g_string_append_printf(text, "%s%u", axis > 0 ? "×" : "", sizes[axis]);
}
