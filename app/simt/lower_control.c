// Lowers branches, calls, barriers, and the instructions in which a warp's lanes cooperate.
#include "simt/lowering.h"

static Operand read_at(Emitter *emitter, unsigned index, PtxType type) {
    return emit_read(emitter, operand_at(emitter, index), type).operand;
}

static const PtxSymbol *find_label(Emitter *emitter, const PtxOperand *operand) {
    static const PtxSymbol missing = {SYMBOL_LABEL};
    const PtxSymbol *label = operand_symbol(emitter, operand);
    if (label && label->kind == SYMBOL_LABEL)
        return label;
    emitter_fail(emitter, "'%.60s' needs a label", emitter->statement->opcode);
    return &missing;
}

static void lower_branch(Emitter *emitter) {
    take_modifier(emitter, "uni");
    const uint32_t target = find_label(emitter, operand_at(emitter, 0))->statement;
    emit_instruction(emitter, DO_BRANCH)->target = target;
}

// A `switch` may become a table of labels, which is tried entry by entry.
static void lower_indexed_branch(Emitter *emitter) {
    take_modifier(emitter, "uni");
    take_modifier(emitter, "idx");
    const Value index = emit_read(emitter, operand_at(emitter, 0), PTX_U32);
    const GArray *labels = find_label(emitter, operand_at(emitter, 1))->values;
    if (!labels || emitter->model.has_guard)
        emitter_fail_unsupported(emitter);
    for (unsigned i = 0; labels && i < labels->len; i++) {
        const Value matches =
            COMPUTE(emitter, "setp.eq", PTX_B32, index, emit_constant(emitter, i, 4));
        const uint32_t target =
            find_label(emitter, &g_array_index(labels, PtxOperand, i))->statement;
        Instruction *branch = emit_instruction(emitter, DO_BRANCH);
        branch->target = target;
        branch->has_guard = i + 1 < labels->len;
        branch->guard = matches.operand;
    }
}

static void lower_ending(Emitter *emitter) {
    const char *opcode = emitter->words[0];
    take_modifier(emitter, "uni");
    emit_instruction(emitter, g_str_equal(opcode, "ret")    ? DO_RETURN
                              : g_str_equal(opcode, "exit") ? DO_EXIT
                                                            : DO_TRAP);
}

// Calls.

// Returns the slot of an argument or a result, which is a .param variable in the caller's frame.
// `end` is where the slots before it end in the callee's frame, and is moved past it.
static CallSlot call_slot(Emitter *emitter, const PtxOperand *operand, uint32_t *end) {
    const PtxSymbol *variable = operand_symbol(emitter, operand);
    if (!variable || !layout_is_in_frame(&emitter->layout, variable) ||
        *end + variable->size > MAX_STACK_SIZE) {
        emitter_fail_unsupported(emitter);
        return (CallSlot){0};
    }
    const CallSlot slot = {layout_frame_offset(&emitter->layout, variable), *end,
                           (uint32_t)variable->size};
    *end = (uint32_t)round_up(*end + variable->size, SLOT_ALIGNMENT);
    return slot;
}

static Operand load_argument(Emitter *emitter, const PtxOperand *arguments, unsigned index) {
    const Value address = emit_read(emitter, item_at(emitter, arguments, index), PTX_U64);
    const Value value = emit_temporary(emitter, 8);
    Instruction *load = emit_instruction(emitter, DO_LOAD);
    load->sources[0] = address.operand;
    load->results[0] = value.operand;
    load->size = 8;
    load->count = 1;
    return value.operand;
}

// The driver supplies the functions that a module only declares.
static void lower_driver_call(Emitter *emitter, const char *name, const PtxOperand *arguments) {
    const bool prints = g_str_equal(name, "vprintf");
    if (!prints && !g_str_equal(name, "__assertfail")) {
        emitter_fail(emitter, "simt has no function '%.60s'", name);
        return;
    }
    const Operand text = load_argument(emitter, arguments, 0);
    const Operand values = load_argument(emitter, arguments, 1);
    Instruction *instruction = emit_instruction(emitter, prints ? DO_PRINT : DO_ASSERT);
    instruction->mode = PRINT_CUDA;
    instruction->sources[0] = text;
    instruction->sources[1] = prints ? values : 0;
}

// call (result), function, (arguments), where both lists are optional. The function may be a
// pointer in a register, which could lead to any function of the module.
static void lower_call(Emitter *emitter) {
    static const GArray empty = {0};
    static const PtxOperand no_arguments = {PTX_LIST, .items = (GArray *)&empty};
    Layout *layout = &emitter->layout;
    take_modifier(emitter, "uni");
    const unsigned has_result = operand_at(emitter, 0)->kind == PTX_LIST;
    const PtxOperand *arguments = emitter->statement->operands->len > has_result + 1 &&
                                          operand_at(emitter, has_result + 1)->items
                                      ? operand_at(emitter, has_result + 1)
                                      : &no_arguments;
    const PtxSymbol *callee = operand_symbol(emitter, operand_at(emitter, has_result));
    const bool is_direct = callee && callee->kind == SYMBOL_FUNCTION;
    if (is_direct && !callee->statements) {
        lower_driver_call(emitter, callee->name, arguments);
        return;
    }
    const GPtrArray *all = layout->symbols->ptx->symbols;
    for (unsigned i = 0; !is_direct && i < all->len; i++)
        layout_function(layout, all->pdata[i]);

    Call call = {.arguments = g_array_new(FALSE, FALSE, sizeof(CallSlot))};
    if (has_result)
        call.result = call_slot(emitter, item_at(emitter, operand_at(emitter, 0), 0), &call.size);
    for (unsigned i = 0; i < item_count(arguments); i++) {
        const CallSlot slot = call_slot(emitter, item_at(emitter, arguments, i), &call.size);
        g_array_append_val(call.arguments, slot);
    }
    const Operand address = read_at(emitter, has_result, PTX_U64);
    Instruction *instruction = emit_instruction(emitter, DO_CALL);
    instruction->sources[0] = address;
    instruction->target = g_array_append_val(layout->program->calls, call)->len - 1;
}

// Our own instruction, for OpenCL's printf: ks_print format, values;
static void lower_print(Emitter *emitter) {
    const Operand format = read_at(emitter, 0, PTX_U64);
    const Operand values = read_at(emitter, 1, PTX_U64);
    Instruction *instruction = emit_instruction(emitter, DO_PRINT);
    instruction->mode = PRINT_OPENCL;
    instruction->sources[0] = format;
    instruction->sources[1] = values;
}

// Collectives and barriers.

// The mask is the last operand, and up to three sources come before it. The first operand is the
// result, which may be a pair with a predicate.
static void emit_collective(Emitter *emitter, Collective mode, PtxType type,
                            unsigned source_count) {
    if (!take_modifier(emitter, "sync"))
        emitter_fail_unsupported(emitter);
    Instruction collective = emitter->model;
    collective.kind = DO_COLLECTIVE;
    collective.mode = mode;
    collective.size = MAX(type.size, 4);
    const unsigned has_result = source_count > 0;
    for (unsigned i = 0; i < source_count; i++)
        collective.sources[i] = read_at(emitter, 1 + i, i == 0 ? type : PTX_B32);
    collective.sources[MASK_SOURCE] = read_at(emitter, has_result + source_count, PTX_B32);
    const Value results[] = {emit_temporary(emitter, 4), emit_temporary(emitter, 4)};
    collective.results[0] = results[0].operand;
    collective.results[1] = results[1].operand;
    g_array_append_val(emitter->code, collective);
    for (unsigned i = 0; has_result && i < MIN(item_count(operand_at(emitter, 0)), 2); i++)
        emit_write(emitter, item_at(emitter, operand_at(emitter, 0), i), results[i], PTX_B32);
}

static Collective take_collective(Emitter *emitter, Collective first,
                                  const char *const *modifiers) {
    const int index = take_one_of(emitter, modifiers);
    if (index < 0)
        emitter_fail_unsupported(emitter);
    return (Collective)(first + MAX(index, 0));
}

static void lower_shuffle(Emitter *emitter) {
    static const char *const modes[] = {"up", "down", "bfly", "idx", NULL};
    take_modifier(emitter, "b32");
    emit_collective(emitter, take_collective(emitter, SHUFFLE_UP, modes), PTX_B32, 3);
}

static void lower_vote(Emitter *emitter) {
    static const char *const modes[] = {"all", "any", "uni", "ballot", NULL};
    take_type(emitter);
    emit_collective(emitter, take_collective(emitter, VOTE_ALL, modes), PTX_PREDICATE, 1);
}

static void lower_match(Emitter *emitter) {
    static const char *const modes[] = {"any", "all", NULL};
    emit_collective(emitter, take_collective(emitter, MATCH_ANY, modes), take_type(emitter), 1);
}

static void lower_active_mask(Emitter *emitter) {
    const Value mask = emit_temporary(emitter, 4);
    emit_instruction(emitter, DO_ACTIVE_MASK)->results[0] = mask.operand;
    emit_write(emitter, operand_at(emitter, 0), mask, take_type(emitter));
}

static Value emit_barrier(Emitter *emitter, BarrierMode mode, Operand predicate, Operand fences) {
    const Value result = emit_temporary(emitter, 4);
    Instruction *barrier = emit_instruction(emitter, DO_BARRIER);
    barrier->mode = mode;
    barrier->sources[0] = predicate;
    barrier->sources[1] = fences;
    barrier->results[0] = result.operand;
    return result;
}

// A barrier for only some of a group's threads has one more operand, and is not supported.
static void lower_barrier(Emitter *emitter) {
    if (take_modifier(emitter, "warp")) {
        emit_collective(emitter, WARP_BARRIER, PTX_B32, 0);
        return;
    }
    take_modifier(emitter, "cta");
    take_modifier(emitter, "aligned");
    const bool reduces = TAKE_ONE_OF(emitter, "sync", "red") == 1;
    const Operand fences = emit_constant(emitter, FENCE_SHARED | FENCE_GLOBAL, 4).operand;
    if (emitter->statement->operands->len != (reduces ? 3 : 1))
        emitter_fail_unsupported(emitter);
    if (!reduces) {
        emit_barrier(emitter, BARRIER_PLAIN, 0, fences);
        return;
    }
    const BarrierMode mode = (BarrierMode)(1 + TAKE_ONE_OF(emitter, "popc", "and", "or"));
    const Value result = emit_barrier(emitter, mode, read_at(emitter, 2, PTX_PREDICATE), fences);
    emit_write(emitter, operand_at(emitter, 0), result, take_type(emitter));
}

// Our own instruction, which keeps the flags of OpenCL's barrier(): ks_barrier flags;
static void lower_opencl_barrier(Emitter *emitter) {
    emit_barrier(emitter, BARRIER_PLAIN, 0, read_at(emitter, 0, PTX_U32));
}

static void lower_hint(Emitter *emitter) {
    for (char **word = emitter->words + 1; *word; word++)
        **word = '\0';
}

const Lowering control_lowerings[] = {
    {" bra ", lower_branch},
    {" brx ", lower_indexed_branch},
    {" ret exit trap brkpt ", lower_ending},
    {" call ", lower_call},
    {" ks_print ", lower_print},
    {" shfl ", lower_shuffle},
    {" vote ", lower_vote},
    {" match ", lower_match},
    {" activemask ", lower_active_mask},
    {" bar barrier ", lower_barrier},
    {" ks_barrier ", lower_opencl_barrier},
    {" nanosleep prefetch prefetchu pmevent ", lower_hint},
    {NULL},
};
