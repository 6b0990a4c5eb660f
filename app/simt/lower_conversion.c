// Lowers moves and conversions.
#include "simt/lowering.h"

// mov.b64 d, {low, high}
static Value pack(Emitter *emitter, const PtxOperand *list, PtxType type) {
    const unsigned count = MIN(item_count(list), MAX_VECTOR);
    Value parts[MAX_VECTOR] = {0};
    uint8_t size = count > 0 ? type.size / count : 0;
    for (unsigned i = 0; i < count; i++)
        parts[i] = emit_read(emitter, item_at(emitter, list, i), (PtxType){'b', size});
    for (size_t left = count; left > 1; left /= 2, size *= 2)
        for (size_t i = 0; i < left / 2; i++)
            parts[i] =
                COMPUTE(emitter, "join", ((PtxType){'b', size}), parts[2 * i], parts[2 * i + 1]);
    return parts[0];
}

// mov.b64 {low, high}, a
static void unpack(Emitter *emitter, const PtxOperand *list, Value whole, PtxType type) {
    const unsigned count = MIN(item_count(list), MAX_VECTOR);
    const PtxType bits = {'b', (uint8_t)whole.width};
    for (unsigned i = 0; i < count; i++) {
        const Value shift = emit_constant(emitter, 8 * type.size / count * (uint64_t)i, 4);
        emit_write(emitter, item_at(emitter, list, i), COMPUTE(emitter, "shr", bits, whole, shift),
                   bits);
    }
}

static void lower_move(Emitter *emitter) {
    const PtxType type = take_type(emitter);
    const PtxOperand *target = operand_at(emitter, 0);
    const PtxOperand *source = operand_at(emitter, 1);
    const Value value =
        source->items ? pack(emitter, source, type) : emit_read(emitter, source, type);
    if (value.width == 0)
        emitter_fail_unsupported(emitter);
    else if (target->items)
        unpack(emitter, target, value, type);
    else
        emit_write(emitter, target, value, type);
}

static void lower_address_conversion(Emitter *emitter) {
    take_modifier(emitter, "to");
    TAKE_ONE_OF(emitter, "global", "const", "shared", "local", "param");
    lower_move(emitter);
}

// Tells an address's state space by its range: see address_space.h.
static void lower_is_space(Emitter *emitter) {
    const int space = TAKE_ONE_OF(emitter, "shared", "local", "global");
    const Value address = emit_read(emitter, operand_at(emitter, 1), PTX_U64);
    const Value bound = emit_constant(emitter, space == 1 ? 0 : UINT32_MAX, 8);
    emit_write(emitter, operand_at(emitter, 0),
               space == 2
                   ? COMPUTE(emitter, "setp.lt", PTX_S64, bound, address)
                   : COMPUTE(emitter, "setp.lt", space == 1 ? PTX_S64 : PTX_U64, address, bound),
               PTX_PREDICATE);
}

// Clamps an integer of type `from` to the range of `to`.
static Value saturate(Emitter *emitter, Value value, PtxType from, PtxType to) {
    const PtxType wide = {from.kind, 8};
    const uint64_t max = UINT64_MAX >> (64 - 8 * to.size + (to.kind == 's'));
    value = emit_extend(emitter, value, from, 8);
    if (from.kind == 's')
        value = COMPUTE(emitter, "max", wide, value,
                        emit_constant(emitter, to.kind == 's' ? ~max : 0, 8));
    return COMPUTE(emitter, "min", from.kind == 'u' || to.kind == 'u' ? PTX_U64 : PTX_S64, value,
                   emit_constant(emitter, max, 8));
}

// Converts with one of operations_conversion.c.
static Value convert(Emitter *emitter, Value value, PtxType from, PtxType to, int rounding) {
    char name[16];
    g_snprintf(name, sizeof name, "cvt.%c%d", to.kind, 8 * to.size);
    value = COMPUTE(emitter, name, from, value);
    emit_set_rounding(emitter, rounding);
    return value;
}

// A half is made by way of a double, which holds every value in its range exactly.
static Value convert_to_float(Emitter *emitter, Value value, PtxType from, PtxType to,
                              int rounding) {
    if (from.kind != 'f')
        from.size = MAX(from.size, 4);
    if (to.size == 2 && !(from.kind == 'f' && from.size == 8)) {
        value = COMPUTE(emitter, "half", PTX_F64, convert(emitter, value, from, PTX_F64, rounding));
        emit_set_rounding(emitter, rounding);
        return value;
    }
    return from.kind == 'f' && from.size == to.size ? value
                                                    : convert(emitter, value, from, to, rounding);
}

// Gives an integer of at least 32 bits. A double's NaN gives the top bit of the final type alone.
static Value convert_to_integer(Emitter *emitter, Value value, PtxType from, PtxType to,
                                int rounding) {
    const Value integer =
        convert(emitter, value, from, (PtxType){to.kind, MAX(to.size, 4)}, rounding);
    if (from.size < 8 || to.size >= 4 || to.kind == 's')
        return integer;
    return COMPUTE(emitter, "selp", PTX_B32, emit_constant(emitter, 1U << (8 * to.size - 1), 4),
                   integer, COMPUTE(emitter, "testp.notanumber", from, value));
}

static void lower_conversion(Emitter *emitter) {
    static const char *const to_whole_number[] = {"rzi", "rni", "rmi", "rpi", NULL};
    const PtxType to = take_type(emitter);
    PtxType from = take_type(emitter);
    const int rounding = take_rounding(emitter);
    const int whole = take_one_of(emitter, to_whole_number);
    const bool flushes = take_modifier(emitter, "ftz");
    bool saturates = take_modifier(emitter, "sat");

    Value value = emit_read(emitter, operand_at(emitter, 1), from);
    if (from.kind == 'f' && from.size == 2 && (to.kind != 'f' || to.size == 2)) {
        value = COMPUTE(emitter, "cvt.f32", from, value);
        from.size = 4;
    }
    if (flushes && from.kind == 'f' && from.size == 4)
        value = COMPUTE(emitter, "ftz", from, value);
    if (whole > 0 || (whole == 0 && to.kind == 'f')) // Converting to an integer truncates anyway.
        value = COMPUTE(emitter, to_whole_number[whole], from, value);

    if (to.kind == 'f') {
        value = convert_to_float(emitter, value, from, to, rounding);
        if (flushes && to.size == 4)
            value = COMPUTE(emitter, "flush", to, value);
        if (saturates)
            value = COMPUTE(emitter, "sat", to, value);
    } else {
        if (from.kind == 'f') {
            value = convert_to_integer(emitter, value, from, to, rounding);
            from = (PtxType){to.kind, MAX(to.size, 4)};
            saturates = to.size < 4;
        }
        if (saturates)
            value = saturate(emitter, value, from, to);
        else if (to.size == 8)
            value = emit_extend(emitter, value, (PtxType){from.kind, MAX(from.size, 4)}, 8);
        value = emit_extend(emitter, value, to, MAX(to.size, 4));
    }
    emit_write(emitter, operand_at(emitter, 0), value, to);
}

const Lowering conversion_lowerings[] = {
    {" mov ", lower_move},
    {" cvta ", lower_address_conversion},
    {" isspacep ", lower_is_space},
    {" cvt ", lower_conversion},
    {NULL},
};
