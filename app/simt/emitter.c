#include "simt/emitter.h"

#include <fenv.h>
#include <string.h>

void emitter_fail(Emitter *emitter, const char *format, ...) {
    if (emitter->error)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const SourceLine place =
        g_array_index(emitter->layout.symbols->places, SourceLine, emitter->model.place);
    if (place.file)
        (void)refusal(&emitter->error, "%s:%u: error: %s", place.file, place.line, message);
    else
        (void)refusal(&emitter->error, "%s", message);
}

void emitter_fail_unsupported(Emitter *emitter) {
    emitter_fail(emitter, "simt cannot run the PTX instruction '%.60s'",
                 emitter->statement->opcode);
}

bool take_modifier(Emitter *emitter, const char *modifier) {
    for (char **word = emitter->words + 1; *word; word++) {
        if (g_str_equal(*word, modifier)) {
            **word = '\0';
            return true;
        }
    }
    return false;
}

int take_one_of(Emitter *emitter, const char *const *modifiers) {
    for (int i = 0; modifiers[i]; i++)
        if (take_modifier(emitter, modifiers[i]))
            return i;
    return -1;
}

PtxType take_type(Emitter *emitter) {
    for (char **word = emitter->words + 1; *word; word++) {
        const PtxType type = ptx_type(*word);
        if (type.size > 0) {
            **word = '\0';
            return type;
        }
    }
    emitter_fail_unsupported(emitter);
    return PTX_B32;
}

int take_rounding(Emitter *emitter) {
    static const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    const int index = TAKE_ONE_OF(emitter, "rn", "rz", "rm", "rp");
    return modes[MAX(index, 0)];
}

static const PtxOperand *missing_operand(Emitter *emitter) {
    static const PtxOperand zero = {PTX_INTEGER};
    emitter_fail(emitter, "'%.60s' has too few operands", emitter->statement->opcode);
    return &zero;
}

const PtxOperand *operand_at(Emitter *emitter, unsigned index) {
    const GArray *operands = emitter->statement->operands;
    return index < operands->len ? &g_array_index(operands, PtxOperand, index)
                                 : missing_operand(emitter);
}

unsigned item_count(const PtxOperand *list) {
    return list->items ? list->items->len : 1;
}

const PtxOperand *item_at(Emitter *emitter, const PtxOperand *list, unsigned index) {
    if (index >= item_count(list))
        return missing_operand(emitter);
    return list->items ? &g_array_index(list->items, PtxOperand, index) : list;
}

const PtxSymbol *operand_symbol(const Emitter *emitter, const PtxOperand *operand) {
    return operand->name ? ptx_lookup(emitter->statement->scope, operand->name) : NULL;
}

Value emit_constant(Emitter *emitter, uint64_t bits, unsigned width) {
    return (Value){layout_constant(&emitter->layout, bits, width), width};
}

Value emit_temporary(Emitter *emitter, unsigned width) {
    GArray *pool = emitter->temporaries[width == 8];
    const unsigned index = emitter->temporaries_used[width == 8]++;
    if (index == pool->len)
        g_array_append_vals(pool, &(Operand){layout_new_register(&emitter->layout, width)}, 1);
    return (Value){g_array_index(pool, Operand, index), width};
}

static Instruction *last_instruction(const Emitter *emitter) {
    return &g_array_index(emitter->code, Instruction, emitter->code->len - 1);
}

Instruction *emit_instruction(Emitter *emitter, InstructionKind kind) {
    g_array_append_val(emitter->code, emitter->model);
    last_instruction(emitter)->kind = kind;
    return last_instruction(emitter);
}

const LaneOperation *operation_for(const char *name, PtxType type) {
    const char kinds[] = {(char)(type.kind == 'p' ? 'b' : type.kind), type.kind == 'b' ? 'u' : 'b'};
    const LaneOperation *operation = NULL;
    for (size_t i = 0; !operation && i < (type.kind == 'f' ? 1 : sizeof kinds); i++) {
        char whole[64];
        g_snprintf(whole, sizeof whole, "%s.%c%d", name, kinds[i], 8 * type.size);
        operation = operation_find(whole);
    }
    return operation;
}

Value emit_operation(Emitter *emitter, const LaneOperation *operation, const Value *sources) {
    const Value result = emit_temporary(emitter, operation ? MAX(operation->result.size, 4) : 4);
    Instruction *instruction = emit_instruction(emitter, DO_COMPUTE);
    instruction->function = operation ? operation->function : NULL;
    instruction->size = (uint8_t)result.width;
    instruction->results[0] = result.operand;
    for (unsigned i = 0; operation && i < MAX_SOURCES && operation->sources[i].size > 0; i++) {
        instruction->sources[i] = sources[i].operand;
        if (sources[i].width != MAX(operation->sources[i].size, 4U))
            emitter_fail_unsupported(emitter);
    }
    if (!operation)
        emitter_fail_unsupported(emitter);
    return result;
}

void emit_set_rounding(Emitter *emitter, int rounding) {
    if (rounding != FE_TONEAREST) {
        last_instruction(emitter)->kind = DO_COMPUTE_ROUNDED;
        last_instruction(emitter)->target = (uint32_t)rounding;
    }
}

Value emit_extend(Emitter *emitter, Value value, PtxType type, unsigned width) {
    const bool is_signed = type.kind == 's';
    const PtxType narrow = {is_signed ? 's' : 'u', type.size};
    if (value.width == 8 && (type.size < 8 || width == 4))
        value = COMPUTE(emitter, "cvt.u32", PTX_U64, value);
    if (type.size < 4)
        value = COMPUTE(emitter, is_signed ? "cvt.s32" : "cvt.u32", narrow, value);
    if (value.width < width)
        value =
            COMPUTE(emitter, is_signed ? "cvt.s64" : "cvt.u64", ((PtxType){narrow.kind, 4}), value);
    return value;
}

static Value special_register(SpecialRegister index) {
    return (Value){index * ROW_32 + FILE_SPECIAL, 4};
}

// %lanemask_lt and its relatives have a bit for each lane that is less than this one, and so on.
static Value lane_mask(Emitter *emitter, const char *relation) {
    const bool includes_own = g_str_equal(relation, "le") || g_str_equal(relation, "gt");
    const Value bit = COMPUTE(emitter, "shl", PTX_B32, emit_constant(emitter, 1 + includes_own, 4),
                              special_register(SPECIAL_LANE));
    if (relation[0] == 'l')
        return COMPUTE(emitter, "sub", PTX_B32, bit, emit_constant(emitter, 1, 4));
    return relation[0] == 'g' ? COMPUTE(emitter, "neg", PTX_B32, bit) : bit;
}

static Value read_special(Emitter *emitter, const char *name) {
    static const char *const names[SPECIAL_COUNT] = {
        "%tid.x",    "%tid.y",    "%tid.z",   "%ntid.x",  "%ntid.y",
        "%ntid.z",   "%ctaid.x",  "%ctaid.y", "%ctaid.z", "%nctaid.x",
        "%nctaid.y", "%nctaid.z", "%laneid",  "%warpid",  "%dynamic_smem_size"};
    for (unsigned i = 0; i < SPECIAL_COUNT; i++)
        if (g_str_equal(name, names[i]))
            return special_register((SpecialRegister)i);
    if (g_str_has_prefix(name, "%lanemask_"))
        return lane_mask(emitter, name + strlen("%lanemask_"));
    if (g_str_has_prefix(name, "%clock") || g_str_equal(name, "%globaltimer")) {
        const Value clock = emit_temporary(emitter, 8);
        emit_instruction(emitter, DO_CLOCK)->results[0] = clock.operand;
        return clock;
    }
    if (g_str_equal(name, "WARP_SZ"))
        return emit_constant(emitter, WARP_SIZE, 4);
    // There is one multiprocessor.
    if (!g_str_equal(name, "%smid") && !g_str_equal(name, "%nsmid"))
        emitter_fail(emitter, "simt has no register or variable '%.60s'", name);
    return emit_constant(emitter, g_str_equal(name, "%nsmid"), 4);
}

static Value read_address(Emitter *emitter, const PtxSymbol *symbol, unsigned width) {
    Layout *layout = &emitter->layout;
    if (symbol->kind == SYMBOL_FUNCTION)
        return emit_constant(emitter, layout_function(layout, symbol), width);
    if (symbol->space <= SPACE_CONSTANT)
        return emit_constant(emitter, symbols_address(layout->symbols, symbol), width);
    if (!layout_is_in_frame(layout, symbol))
        return emit_constant(
            emitter, group_region_address(layout->program, layout_group_region(layout, symbol)),
            width);
    const Value address = emit_temporary(emitter, 8);
    Instruction *instruction = emit_instruction(emitter, DO_PRIVATE_ADDRESS);
    instruction->results[0] = address.operand;
    instruction->offset = layout_frame_offset(layout, symbol);
    instruction->target = layout_private_array(layout, symbol->size, (ArrayDeclaration){0});
    return address;
}

static bool is_register(const PtxSymbol *symbol) {
    return symbol && symbol->space == SPACE_REGISTER;
}

static Value register_value(Emitter *emitter, const PtxSymbol *symbol, const char *name) {
    return (Value){layout_register(&emitter->layout, symbol, name), MAX(symbol->type.size, 4)};
}

Value emit_read(Emitter *emitter, const PtxOperand *operand, PtxType type) {
    const unsigned width = MAX(type.size, 4);
    const PtxSymbol *symbol = operand_symbol(emitter, operand);
    if (operand->kind == PTX_LIST)
        emitter_fail_unsupported(emitter);
    Value value = !operand->name        ? emit_constant(emitter, literal_bits(operand, type), width)
                  : is_register(symbol) ? register_value(emitter, symbol, operand->name)
                  : symbol              ? read_address(emitter, symbol, width)
                                        : read_special(emitter, operand->name);
    const bool is_number = type.kind == 's' || type.kind == 'u';
    value = emit_extend(emitter, value, is_number ? type : (PtxType){'b', (uint8_t)width}, width);
    if (operand->name && operand->value != 0)
        value = COMPUTE(emitter, "add", ((PtxType){'b', (uint8_t)width}), value,
                        emit_constant(emitter, operand->value, width));
    return operand->is_negated ? COMPUTE(emitter, "cnot", PTX_B32, value) : value;
}

static bool is_temporary(const Emitter *emitter, Value value) {
    const GArray *pool = emitter->temporaries[value.width == 8];
    for (unsigned i = 0; i < emitter->temporaries_used[value.width == 8]; i++)
        if (g_array_index(pool, Operand, i) == value.operand)
            return true;
    return false;
}

void emit_write(Emitter *emitter, const PtxOperand *operand, Value value, PtxType type) {
    const PtxSymbol *symbol = operand_symbol(emitter, operand);
    if (!is_register(symbol)) {
        if (g_strcmp0(operand->name, "_") != 0) // PTX's name for a result that is not wanted.
            emitter_fail(emitter, "'%.60s' needs a register for its result",
                         emitter->statement->opcode);
        return;
    }
    const Value target = register_value(emitter, symbol, operand->name);
    value = emit_extend(emitter, value, (PtxType){type.kind, (uint8_t)value.width}, target.width);
    // If the last instruction made the value, it can write the register itself.
    for (unsigned i = 0; is_temporary(emitter, value) && i < MAX_VECTOR; i++) {
        if (emitter->code->len > 0 && last_instruction(emitter)->results[i] == value.operand) {
            last_instruction(emitter)->results[i] = target.operand;
            return;
        }
    }
    COMPUTE(emitter, "mov", ((PtxType){'b', (uint8_t)value.width}), value);
    last_instruction(emitter)->results[0] = target.operand;
}
