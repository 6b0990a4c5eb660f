// Lowers arithmetic and comparisons.
#include <string.h>

#include "simt/lowering.h"

static bool is_half(PtxType type) {
    return type.kind == 'h' || (type.kind == 'f' && type.size == 2);
}

// Returns the type that values are computed in: 16-bit integers in 32 bits, and halves in doubles.
static PtxType working_type(PtxType type) {
    return is_half(type) ? PTX_F64 : (PtxType){type.kind, MAX(type.size, 4)};
}

// Reads an operand in the working type. `part` picks one of the two halves of an .f16x2.
static Value read_number(Emitter *emitter, unsigned index, PtxType type, unsigned part,
                         bool flushes) {
    const PtxType read_as = type.kind == 'b' && type.size < 4 ? (PtxType){'u', type.size} : type;
    Value value = emit_read(emitter, operand_at(emitter, index), read_as);
    if (part == 1)
        value = COMPUTE(emitter, "shr", PTX_U32, value, emit_constant(emitter, 16, 4));
    if (is_half(type))
        value = COMPUTE(emitter, "cvt.f64", ((PtxType){'f', 2}), value);
    return flushes ? COMPUTE(emitter, "ftz", type, value) : value;
}

static Value join_halves(Emitter *emitter, const Value halves[2]) {
    return COMPUTE(emitter, "join", ((PtxType){'b', 2}), halves[0], halves[1]);
}

// Takes all the modifiers that are left, and returns them after `base`, for the caller to free.
static char *take_name(Emitter *emitter, const char *base) {
    GString *name = g_string_new(base);
    for (char **word = emitter->words + 1; *word; word++) {
        if (**word)
            g_string_append_printf(name, ".%s", *word);
        **word = '\0';
    }
    return g_string_free(name, FALSE);
}

// Computes an operation on the operands from the second on. Some, such as a shift's count, do not
// have the instruction's own type.
static Value compute_on_operands(Emitter *emitter, const char *name, PtxType type, unsigned part,
                                 bool flushes) {
    const PtxType working = working_type(type);
    const LaneOperation *operation = operation_for(name, working);
    Value sources[MAX_SOURCES] = {0};
    for (unsigned i = 0; operation && i < MAX_SOURCES && operation->sources[i].size > 0; i++) {
        const PtxType wanted = operation->sources[i];
        const bool is_shift_count = i == 1 && g_str_has_prefix(name, "sh");
        const bool has_own_type = wanted.size != working.size || wanted.kind == 'p' ||
                                  is_shift_count || (wanted.kind == 'f') != (working.kind == 'f');
        sources[i] = has_own_type ? emit_read(emitter, operand_at(emitter, i + 1), wanted)
                                  : read_number(emitter, i + 1, type, part, flushes);
    }
    return emit_operation(emitter, operation, sources);
}

static void lower_float(Emitter *emitter, PtxType type) {
    const char *opcode = emitter->words[0];
    const int rounding = take_rounding(emitter);
    const bool flushes = take_modifier(emitter, "ftz");
    const bool saturates = take_modifier(emitter, "sat");
    TAKE_ONE_OF(emitter, "approx", "full"); // The exact result is within their bounds.
    g_autofree char *name = take_name(emitter, g_str_equal(opcode, "mad") ? "fma" : opcode);
    const unsigned parts = type.kind == 'h' ? 2 : 1;
    Value results[2];
    for (unsigned part = 0; part < parts; part++) {
        Value result = compute_on_operands(emitter, name, type, part, flushes);
        emit_set_rounding(emitter, rounding);
        if (flushes)
            result = COMPUTE(emitter, "ftz", type, result);
        if (saturates)
            result = COMPUTE(emitter, "sat", working_type(type), result);
        results[part] = is_half(type) ? COMPUTE(emitter, "half", PTX_F64, result) : result;
    }
    emit_write(emitter, operand_at(emitter, 0),
               parts == 2 ? join_halves(emitter, results) : results[0], type);
    const bool is_flop = !strstr("abs neg min max copysign testp", opcode);
    emitter->flops = parts * (g_str_equal(name, "fma") ? 2 : is_flop);
}

// Returns the product of a mul, mad, mul24 or mad24: its low half, its high half, or all of it.
static Value multiply(Emitter *emitter, PtxType type) {
    const char *base = g_str_has_suffix(emitter->words[0], "24") ? "mul24" : "mul";
    g_autofree char *name = take_name(emitter, base);
    if (type.size != 2)
        return compute_on_operands(emitter, name, type, 0, false);
    const Value whole = compute_on_operands(emitter, "mul.lo", type, 0, false);
    return g_str_equal(name, "mul.hi")
               ? COMPUTE(emitter, "shr", PTX_U32, whole, emit_constant(emitter, 16, 4))
               : whole;
}

// Adds or subtracts with the carry flag. The opcode's last letter "c" reads it, and .cc sets it.
static Value add_with_carry(Emitter *emitter, Value a, Value b, bool sets_carry) {
    const char *opcode = emitter->words[0];
    const bool subtracts = g_str_has_prefix(opcode, "sub");
    const PtxType type = {'b', (uint8_t)a.width};
    if (emitter->carry == 0)
        emitter->carry = layout_new_register(&emitter->layout, 4);
    const Value carry = {g_str_has_suffix(opcode, "c") ? emitter->carry : 0, 4};
    const Value sum = COMPUTE(emitter, subtracts ? "subc" : "addc", type, a, b, carry);
    if (sets_carry) {
        COMPUTE(emitter, subtracts ? "borrow" : "carry", type, a, b, carry);
        g_array_index(emitter->code, Instruction, emitter->code->len - 1).results[0] =
            emitter->carry;
    }
    return sum;
}

static Value compute_integer(Emitter *emitter, PtxType type) {
    const char *opcode = emitter->words[0];
    const bool sets_carry = take_modifier(emitter, "cc");
    const bool has_carry = sets_carry || g_str_equal(opcode, "addc") ||
                           g_str_equal(opcode, "subc") || g_str_equal(opcode, "madc");
    if (g_str_equal(opcode, "mad") && !has_carry && take_modifier(emitter, "lo"))
        return compute_on_operands(emitter, "mad.lo", type, 0, false);
    if (g_str_has_prefix(opcode, "mul"))
        return multiply(emitter, type);
    if (g_str_has_prefix(opcode, "mad")) {
        const Value product = multiply(emitter, type);
        const PtxType wide = {'b', (uint8_t)product.width};
        const Value addend = emit_read(emitter, operand_at(emitter, 3), wide);
        return has_carry ? add_with_carry(emitter, product, addend, sets_carry)
                         : COMPUTE(emitter, "add", wide, product, addend);
    }
    if (has_carry) {
        const Value a = read_number(emitter, 1, type, 0, false);
        return add_with_carry(emitter, a, read_number(emitter, 2, type, 0, false), sets_carry);
    }
    const bool is_logical_not = type.kind == 'p' && g_str_equal(opcode, "not");
    g_autofree char *name = take_name(emitter, is_logical_not ? "cnot" : opcode);
    return compute_on_operands(emitter, name, type, 0, false);
}

static void lower_arithmetic(Emitter *emitter) {
    const PtxType type = take_type(emitter);
    if (type.kind == 'f' || type.kind == 'h')
        lower_float(emitter, type);
    else
        emit_write(emitter, operand_at(emitter, 0), compute_integer(emitter, type), type);
}

// dp4a has two types, which say whether the bytes of each operand are signed.
static void lower_dot_product(Emitter *emitter) {
    const char *name = take_type(emitter).kind == 's' ? "dp4a.s32" : "dp4a.u32";
    const PtxType type = take_type(emitter);
    emit_write(emitter, operand_at(emitter, 0), compute_on_operands(emitter, name, type, 0, false),
               type);
}

static void lower_select(Emitter *emitter) {
    const PtxType type = take_type(emitter);
    const PtxType bits = {'b', MAX(type.size, 4)};
    const Value a = emit_read(emitter, operand_at(emitter, 1), type);
    const Value b = emit_read(emitter, operand_at(emitter, 2), type);
    const Value condition = emit_read(emitter, operand_at(emitter, 3), PTX_PREDICATE);
    emit_write(emitter, operand_at(emitter, 0), COMPUTE(emitter, "selp", bits, a, b, condition),
               type);
}

// The modifiers of setp and set.
typedef struct {
    const char *operation;
    bool swaps_operands;   // a > b is b < a.
    const char *combining; // "and", "or" or "xor" with a third operand. Or NULL.
    bool flushes;
} Comparison;

static Comparison take_comparison(Emitter *emitter) {
    static const struct {
        const char *modifier;
        Comparison comparison;
    } relations[] = {
        {"eq", {"setp.eq"}},         {"ne", {"setp.ne"}},       {"lt", {"setp.lt"}},
        {"le", {"setp.le"}},         {"gt", {"setp.lt", true}}, {"ge", {"setp.le", true}},
        {"lo", {"setp.lt"}},         {"ls", {"setp.le"}},       {"hi", {"setp.lt", true}},
        {"hs", {"setp.le", true}},   {"equ", {"setp.equ"}},     {"neu", {"setp.neu"}},
        {"ltu", {"setp.ltu"}},       {"leu", {"setp.leu"}},     {"gtu", {"setp.ltu", true}},
        {"geu", {"setp.leu", true}}, {"num", {"setp.num"}},     {"nan", {"setp.nan"}}};
    static const char *const combinings[] = {"and", "or", "xor", NULL};
    Comparison comparison = {"setp"};
    for (size_t i = 0; i < G_N_ELEMENTS(relations); i++)
        if (take_modifier(emitter, relations[i].modifier))
            comparison = relations[i].comparison;
    const int combining = take_one_of(emitter, combinings);
    comparison.combining = combining < 0 ? NULL : combinings[combining];
    comparison.flushes = take_modifier(emitter, "ftz");
    return comparison;
}

static Value compare(Emitter *emitter, Comparison how, PtxType type, unsigned part, bool negates) {
    const Value a = read_number(emitter, how.swaps_operands ? 2 : 1, type, part, how.flushes);
    const Value b = read_number(emitter, how.swaps_operands ? 1 : 2, type, part, how.flushes);
    Value result = COMPUTE(emitter, how.operation, working_type(type), a, b);
    if (negates)
        result = COMPUTE(emitter, "cnot", PTX_B32, result);
    return how.combining ? COMPUTE(emitter, how.combining, PTX_B32, result,
                                   emit_read(emitter, operand_at(emitter, 3), PTX_PREDICATE))
                         : result;
}

// The second predicate of "p|q" gets the opposite result, or that of the second half.
static void lower_setp(Emitter *emitter) {
    const Comparison how = take_comparison(emitter);
    const PtxType type = take_type(emitter);
    const PtxOperand *targets = operand_at(emitter, 0);
    const Value first = compare(emitter, how, type, 0, false);
    if (item_count(targets) > 1)
        emit_write(emitter, item_at(emitter, targets, 1),
                   compare(emitter, how, type, type.kind == 'h', type.kind != 'h'), PTX_PREDICATE);
    emit_write(emitter, item_at(emitter, targets, 0), first, PTX_PREDICATE);
}

// For true, `set` gives 1.0 or an integer with every bit set.
static void lower_set(Emitter *emitter) {
    const Comparison how = take_comparison(emitter);
    const PtxType result_type = take_type(emitter);
    const PtxType type = take_type(emitter);
    const uint32_t one = is_half(result_type) ? 0x3C00 : result_type.kind == 'f' ? 0x3F800000 : ~0U;
    const unsigned parts = type.kind == 'h' ? 2 : 1;
    Value results[2];
    for (unsigned part = 0; part < parts; part++)
        results[part] =
            COMPUTE(emitter, "selp", PTX_B32, emit_constant(emitter, one, 4),
                    emit_constant(emitter, 0, 4), compare(emitter, how, type, part, false));
    emit_write(emitter, operand_at(emitter, 0),
               parts == 2 ? join_halves(emitter, results) : results[0], result_type);
}

// "ks" begins the mathematical functions of operations_library.c.
const Lowering arithmetic_lowerings[] = {
    {" add sub mul mad fma div rem abs neg min max addc subc madc mul24 mad24 sad "
     "and or xor not cnot lop3 shl shr shf popc clz brev bfind fns bfe bfi prmt "
     "rcp sqrt rsqrt sin cos tanh lg2 ex2 copysign testp ks ",
     lower_arithmetic},
    {" dp4a ", lower_dot_product},
    {" selp ", lower_select},
    {" setp ", lower_setp},
    {" set ", lower_set},
    {NULL},
};
