// Lowers loads, stores, atomics and fences.
#include "simt/lowering.h"

typedef struct {
    Operand base; // 64 bits.
    uint64_t offset;
} Address;

// A shared address may be in a 32-bit register, and its sum with the offset then wraps round.
static Address read_address(Emitter *emitter, const PtxOperand *operand) {
    const PtxSymbol *symbol = operand_symbol(emitter, operand);
    if (symbol && symbol->space == SPACE_REGISTER && symbol->type.size < 8)
        return (Address){
            emit_extend(emitter, emit_read(emitter, operand, PTX_U32), PTX_U32, 8).operand};
    PtxOperand base = *operand;
    base.value = 0;
    return (Address){emit_read(emitter, &base, PTX_U64).operand, operand->value};
}

// Takes the modifiers that all accesses have, and returns an instruction with their meaning. A
// relaxed access is what a volatile one is. The caches that the others name are not simulated.
static Instruction take_access(Emitter *emitter, InstructionKind kind) {
    Instruction access = emitter->model;
    access.kind = kind;
    access.may_be_global = TAKE_ONE_OF(emitter, "shared", "shared::cta", "local", "param") < 0;
    access.is_volatile = TAKE_ONE_OF(emitter, "volatile", "relaxed", "acquire", "cv") >= 0;
    TAKE_ONE_OF(emitter, "global", "const");
    TAKE_ONE_OF(emitter, "cta", "gpu", "sys", "weak");
    TAKE_ONE_OF(emitter, "ca", "cg", "cs", "lu", "wb", "wt");
    take_modifier(emitter, "nc");
    for (char **word = emitter->words; *word; word++)
        if (g_str_has_prefix(*word, "L1::") || g_str_has_prefix(*word, "L2::"))
            **word = '\0';
    if (TAKE_ONE_OF(emitter, "release", "acq_rel") >= 0) {
        emit_instruction(emitter, DO_FENCE)->mode = SCOPE_DEVICE;
        access.is_volatile = true;
    }
    access.count = 1 << (1 + TAKE_ONE_OF(emitter, "v2", "v4"));
    return access;
}

static void emit_access(Emitter *emitter, Instruction access, const PtxOperand *operand,
                        PtxType type) {
    const Address address = read_address(emitter, operand);
    access.sources[0] = address.base;
    access.offset = address.offset;
    access.size = type.size;
    access.type = type.kind;
    g_array_append_val(emitter->code, access);
}

// Returns the index of the kernel's parameter that a load reads, if that is known to be in bounds.
// Otherwise 0. Such loads open every kernel, and have the same result in all lanes.
static unsigned parameter_read(Emitter *emitter, const PtxOperand *operand, PtxType type) {
    const PtxSymbol *symbol = operand_symbol(emitter, operand);
    const bool is_in_parameter = symbol && symbol->space == SPACE_PARAMETER &&
                                 !layout_is_in_frame(&emitter->layout, symbol) &&
                                 operand->value < symbol->size &&
                                 operand->value + type.size <= symbol->size;
    return is_in_parameter ? layout_group_region(&emitter->layout, symbol) : 0;
}

static void lower_load(Emitter *emitter) {
    Instruction load = take_access(emitter, DO_LOAD);
    const PtxType type = take_type(emitter);
    const PtxOperand *address = operand_at(emitter, 1);
    Value values[MAX_VECTOR];
    for (unsigned i = 0; i < load.count; i++) {
        values[i] = emit_temporary(emitter, MAX(type.size, 4));
        load.results[i] = values[i].operand;
    }
    load.target = load.count == 1 ? parameter_read(emitter, address, type) : 0;
    if (load.target > 0) {
        load.kind = DO_PARAMETER;
        load.size = type.size;
        load.offset = address->value;
        g_array_append_val(emitter->code, load);
    } else {
        emit_access(emitter, load, address, type);
    }
    for (unsigned i = 0; i < load.count; i++)
        emit_write(emitter, item_at(emitter, operand_at(emitter, 0), i),
                   type.kind == 's' ? emit_extend(emitter, values[i], type, values[i].width)
                                    : values[i],
                   type);
}

// Reads a value whose bits beyond its type do not matter.
static Operand read_bits(Emitter *emitter, const PtxOperand *operand, PtxType type) {
    return emit_read(emitter, operand, type.kind == 'f' ? type : (PtxType){'b', type.size}).operand;
}

static void lower_store(Emitter *emitter) {
    Instruction store = take_access(emitter, DO_STORE);
    const PtxType type = take_type(emitter);
    for (unsigned i = 0; i < store.count; i++)
        store.sources[1 + i] =
            read_bits(emitter, item_at(emitter, operand_at(emitter, 1), i), type);
    emit_access(emitter, store, operand_at(emitter, 0), type);
}

// `red` is `atom` without a result.
static void lower_atomic(Emitter *emitter) {
    const unsigned has_result = g_str_equal(emitter->words[0], "atom");
    Instruction atomic = take_access(emitter, DO_ATOMIC);
    const int mode =
        TAKE_ONE_OF(emitter, "add", "inc", "dec", "xor", "min", "max", "and", "or", "exch", "cas");
    const PtxType type = take_type(emitter);
    take_modifier(emitter, "noftz");
    const bool is_float = type.kind == 'f' || type.kind == 'h';
    if (mode < 0 || atomic.count > 1 || (is_float && mode != ATOMIC_ADD))
        emitter_fail_unsupported(emitter);
    atomic.mode = (uint8_t)mode;
    for (unsigned i = 1; i <= (mode == ATOMIC_COMPARE_AND_SWAP ? 2 : 1); i++)
        atomic.sources[i] = read_bits(emitter, operand_at(emitter, has_result + i), type);
    const Value old = emit_temporary(emitter, MAX(type.size, 4));
    atomic.results[0] = old.operand;
    emit_access(emitter, atomic, operand_at(emitter, has_result), type);
    if (has_result)
        emit_write(emitter, operand_at(emitter, 0), old, type);
    emitter->flops = is_float;
}

static void lower_fence(Emitter *emitter) {
    TAKE_ONE_OF(emitter, "sc", "acq_rel");
    const int scope = TAKE_ONE_OF(emitter, "cta", "gl", "gpu", "sys");
    emit_instruction(emitter, DO_FENCE)->mode = scope == 0 ? SCOPE_GROUP : SCOPE_DEVICE;
}

// Our own instruction, from compile/instrument_ir.c:
//
//     ks_array pointer, address in the frame, bytes, name, {dimensions};
static void lower_private_array(Emitter *emitter) {
    const PtxOperand *dimensions = operand_at(emitter, 4);
    ArrayDeclaration declaration = {operand_at(emitter, 3)->name};
    for (unsigned i = 0; item_count(dimensions) <= MAX_DIMENSIONS && i < item_count(dimensions);
         i++)
        declaration.dimensions[i] = (uint32_t)item_at(emitter, dimensions, i)->value;
    const Value address = emit_read(emitter, operand_at(emitter, 1), PTX_U64);
    const Value pointer = emit_temporary(emitter, 8);
    Instruction *instruction = emit_instruction(emitter, DO_BOUND_ARRAY);
    instruction->sources[0] = address.operand;
    instruction->results[0] = pointer.operand;
    instruction->target =
        layout_private_array(&emitter->layout, operand_at(emitter, 2)->value, declaration);
    emit_write(emitter, operand_at(emitter, 0), pointer, PTX_U64);
}

// And another:  ks_variable.type value, name, the first and the last line of its scope;
static void lower_variable(Emitter *emitter) {
    GArray *variables = emitter->layout.program->variables;
    const LocalVariable variable = {operand_at(emitter, 1)->name, take_type(emitter),
                                    (unsigned)operand_at(emitter, 2)->value,
                                    (unsigned)operand_at(emitter, 3)->value};
    const Value value = emit_read(emitter, operand_at(emitter, 0), variable.type);
    Instruction *instruction = emit_instruction(emitter, DO_NOTE_VARIABLE);
    instruction->sources[0] = value.operand;
    instruction->target = g_array_append_val(variables, variable)->len - 1;
}

const Lowering memory_lowerings[] = {
    {" ks_variable ", lower_variable},
    {" ld ldu ", lower_load},
    {" st ", lower_store},
    {" atom red ", lower_atomic},
    {" membar fence ", lower_fence},
    {" ks_array ", lower_private_array},
    {NULL},
};
