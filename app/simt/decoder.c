#include "simt/decoder.h"

#include <string.h>

#include "simt/control_flow.h"
#include "simt/lowering.h"
#include "simt/volatile_updates.h"

static const Lowering *find_lowering(const char *opcode) {
    static const Lowering *const tables[] = {arithmetic_lowerings, conversion_lowerings,
                                             memory_lowerings, control_lowerings};
    g_autofree char *spaced = g_strconcat(" ", opcode, " ", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const Lowering *lowering = tables[i]; lowering->opcodes; lowering++)
            if (strstr(lowering->opcodes, spaced))
                return lowering;
    return NULL;
}

static void decode_instruction(Emitter *emitter, const PtxStatement *statement) {
    g_auto(GStrv) words = g_strsplit(statement->opcode, ".", 0);
    const unsigned length_before = emitter->code->len;
    emitter->statement = statement;
    emitter->words = words;
    emitter->temporaries_used[0] = emitter->temporaries_used[1] = emitter->flops = 0;
    emitter->model.has_guard = false;
    if (statement->guard.name) {
        const PtxOperand predicate = {PTX_NAME, .name = statement->guard.name};
        emitter->model.guard = emit_read(emitter, &predicate, PTX_PREDICATE).operand;
        emitter->model.has_guard = true;
        emitter->model.is_guard_negated = statement->guard.is_negated;
    } else {
        emitter->model.is_guard_negated = false;
    }

    const Lowering *lowering = find_lowering(words[0]);
    if (lowering)
        lowering->lower(emitter);
    bool is_understood = lowering != NULL;
    for (char **word = words + 1; *word; word++)
        is_understood &= **word == '\0';
    if (!is_understood)
        emitter_fail_unsupported(emitter);
    if (emitter->code->len > length_before) {
        Instruction *last = &g_array_index(emitter->code, Instruction, emitter->code->len - 1);
        last->watch_flags =
            last->kind == DO_BOUND_ARRAY || last->kind == DO_NOTE_VARIABLE ? 0 : WATCH_ISSUED;
        last->flops = (uint8_t)emitter->flops;
    }
}

enum { MAX_LOOKAHEAD = 64 }; // In statements.

// The compiler gives no line to code that it has moved, such as an address that is worked out just
// before a load. That code counts towards the next line of its basic block, if there is one.
static const PtxStatement *location_with_line(const PtxStatement *statement,
                                              const PtxStatement *end) {
    for (const PtxStatement *at = statement; at < end; at++) {
        if (at->kind == PTX_LOCATION && at->location.line > 0)
            return at;
        if (at->kind == PTX_INSTRUCTION && g_str_has_prefix(at->opcode, "bra"))
            break;
    }
    return statement;
}

// Code from a header of the toolkit's counts towards the user's last line.
static void follow_location(Emitter *emitter, const PtxStatement *statement) {
    Symbols *symbols = emitter->layout.symbols;
    uint16_t place = symbols_place(symbols, statement->location);
    if (place == 0)
        place = symbols_place(symbols, statement->inlined_at);
    if (place != 0)
        emitter->model.place = place;
}

static void decode_function(Emitter *emitter, unsigned index) {
    Layout *layout = &emitter->layout;
    const PtxSymbol *function = layout->functions->pdata[index];
    layout_begin_function(layout, index);
    GArray *code = g_array_set_size(emitter->code, 0);
    g_array_set_size(emitter->temporaries[0], 0);
    g_array_set_size(emitter->temporaries[1], 0);
    emitter->carry = 0;
    emitter->model = (Instruction){.join = NO_JOIN, .function_index = (uint16_t)index};

    g_autofree uint32_t *starts = g_new(uint32_t, function->statements->len);
    for (unsigned i = 0; !emitter->error && i < function->statements->len; i++) {
        const PtxStatement *statement = &g_array_index(function->statements, PtxStatement, i);
        starts[i] = code->len;
        if (statement->scope == function->scope)
            layout_end_call(layout);
        if (statement->kind == PTX_LOCATION)
            follow_location(emitter, location_with_line(
                                         statement, statement + MIN(function->statements->len - i,
                                                                    MAX_LOOKAHEAD)));
        else if (statement->kind == PTX_INSTRUCTION)
            decode_instruction(emitter, statement);
    }
    if (layout->problem)
        emitter_fail(emitter, "simt cannot run kernel %s, which has %s", layout->program->name,
                     layout->problem);
    if (emitter->error)
        return;
    emitter->model.has_guard = false;
    emit_instruction(emitter, DO_RETURN);
    for (unsigned i = 0; i < code->len; i++) {
        Instruction *instruction = &g_array_index(code, Instruction, i);
        if (instruction->kind == DO_BRANCH)
            instruction->target = starts[instruction->target];
    }
    control_flow_arrange(code, layout->program->instructions);
    g_array_append_val(layout->program->functions, layout->function);
}

static void *register_key(const Instruction *instruction, Operand operand) {
    return GSIZE_TO_POINTER((uint64_t)instruction->function_index << 32 | operand);
}

// Finds out whether the order of the groups can matter. It cannot if they only combine integers by
// one commutative atomic, and never look at the old values: the sum is the same in any order.
static void analyse_atomics(Program *program) {
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    const unsigned count = program->instructions->len;
    for (uint32_t i = 0; i < count; i++)
        for (unsigned j = 0; j <= MAX_VECTOR; j++)
            g_hash_table_add(used, register_key(instruction_at(program, i),
                                                instruction_at(program, i)->sources[j]));
    const Instruction *first = NULL;
    bool has_loop = false;
    for (uint32_t i = 0; i < count; i++) {
        Instruction *at = &g_array_index(program->instructions, Instruction, i);
        at->is_result_used = g_hash_table_contains(used, register_key(at, at->results[0]));
        has_loop |= at->kind == DO_BRANCH && at->target <= i;
        program->has_atomics |= at->kind == DO_ATOMIC;
        program->is_ordered |= at->may_be_global && at->is_volatile && at->kind != DO_ATOMIC;
        if (at->kind != DO_ATOMIC || !at->may_be_global)
            continue;
        first = first ? first : at;
        const bool commutes = at->mode < ATOMIC_EXCHANGE && at->mode != ATOMIC_INC &&
                              at->mode != ATOMIC_DEC && at->type != 'f' && at->type != 'h';
        const bool is_like_first = at->mode == first->mode && at->size == first->size &&
                                   (at->type == first->type || at->mode == ATOMIC_ADD);
        program->is_ordered |= !commutes || !is_like_first || at->is_result_used;
    }
    program->may_wait = program->is_ordered && has_loop;
}

static void call_clear(void *call) {
    g_array_unref(((Call *)call)->arguments);
}

Program *decode_kernel(Symbols *symbols, const PtxSymbol *kernel, GError **error) {
    Program *program = g_new(Program, 1);
    *program = (Program){
        .name = kernel->name,
        .max_threads =
            kernel->max_threads ? MIN(kernel->max_threads, MAX_GROUP_THREADS) : MAX_GROUP_THREADS,
        .instructions = g_array_new(FALSE, FALSE, sizeof(Instruction)),
        .functions = g_array_new(FALSE, FALSE, sizeof(Function)),
        .calls = g_array_new(FALSE, FALSE, sizeof(Call)),
        .constants = g_byte_array_new(),
        .places = symbols->places,
        .function_indices = g_hash_table_new(NULL, NULL),
        .group_regions = g_array_new(FALSE, TRUE, sizeof(Region)),
        .private_arrays = g_array_new(FALSE, FALSE, sizeof(Region)),
        .variables = g_array_new(FALSE, FALSE, sizeof(LocalVariable)),
    };
    g_array_set_clear_func(program->calls, call_clear);
    g_autoptr(GArray) code = g_array_new(FALSE, FALSE, sizeof(Instruction));
    g_autoptr(GArray) narrow = g_array_new(FALSE, FALSE, sizeof(Operand));
    g_autoptr(GArray) wide = g_array_new(FALSE, FALSE, sizeof(Operand));
    Emitter emitter = {.code = code, .temporaries = {narrow, wide}};
    layout_init(&emitter.layout, symbols, program, kernel);
    for (unsigned i = 0; !emitter.error && i < emitter.layout.functions->len; i++)
        decode_function(&emitter, i);
    layout_clear(&emitter.layout);
    if (emitter.error) {
        g_propagate_error(error, emitter.error);
        program_free(program);
        return NULL;
    }
    analyse_atomics(program);
    mark_volatile_updates(program);
    for (unsigned i = 0; i < program->instructions->len; i++)
        g_array_index(program->instructions, Instruction, i).watch_flags |= WATCH_ALL;
    return program;
}

void program_free(Program *program) {
    g_array_unref(program->instructions);
    g_array_unref(program->functions);
    g_array_unref(program->calls);
    g_byte_array_unref(program->constants);
    g_hash_table_unref(program->function_indices);
    g_array_unref(program->group_regions);
    g_array_unref(program->private_arrays);
    g_array_unref(program->variables);
    g_free(program);
}
