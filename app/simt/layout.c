#include "simt/layout.h"

enum { MAX_GROUP_REGIONS = 1024, MAX_PARAMETERS_SIZE = 32 << 10, MAX_CONSTANT_BYTES = 256 << 20 };

static bool within_limit(Layout *layout, uint64_t amount, uint64_t limit, const char *problem) {
    if (amount > limit && !layout->problem)
        layout->problem = problem;
    return amount <= limit;
}

Operand layout_constant(Layout *layout, uint64_t bits, unsigned width) {
    bits = width == 4 ? (uint32_t)bits : bits;
    GHashTable *known = layout->constants[width == 8];
    GByteArray *pool = layout->program->constants;
    Operand operand = GPOINTER_TO_UINT(g_hash_table_lookup(known, GSIZE_TO_POINTER(bits)));
    if (bits == 0 || operand != 0 ||
        !within_limit(layout, pool->len, MAX_CONSTANT_BYTES, "too many constants"))
        return operand;
    operand = pool->len + FILE_CONSTANTS;
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        g_byte_array_append(pool, (const uint8_t *)&bits, width);
    g_hash_table_insert(known, GSIZE_TO_POINTER(bits), GUINT_TO_POINTER(operand));
    return operand;
}

Operand layout_new_register(Layout *layout, unsigned width) {
    uint32_t *size = width == 4 ? &layout->function.size_32 : &layout->function.size_64;
    const Operand operand = *size + (width == 4 ? FILE_32 : FILE_64);
    if (within_limit(layout, *size + ROW_64, MAX_REGISTER_BYTES, "too many registers"))
        *size += width * WARP_SIZE;
    return operand;
}

Operand layout_register(Layout *layout, const PtxSymbol *symbol, const char *name) {
    g_autofree char *key = g_strdup_printf("%p %s", (const void *)symbol, name);
    Operand operand = GPOINTER_TO_UINT(g_hash_table_lookup(layout->registers, key));
    if (operand == 0) {
        operand = layout_new_register(layout, MAX(symbol->type.size, 4));
        g_hash_table_insert(layout->registers, g_steal_pointer(&key), GUINT_TO_POINTER(operand));
    }
    return operand;
}

uint64_t layout_function(Layout *layout, const PtxSymbol *function) {
    GHashTable *indices = layout->program->function_indices;
    void *address = GSIZE_TO_POINTER(symbols_address(layout->symbols, function));
    // In OpenCL, a kernel may call another as a function.
    const bool is_launched = function == layout->functions->pdata[0];
    if (function->statements && !is_launched && !g_hash_table_contains(indices, address) &&
        within_limit(layout, layout->functions->len, UINT16_MAX, "too many functions")) {
        g_hash_table_insert(indices, address, GUINT_TO_POINTER(layout->functions->len));
        g_ptr_array_add(layout->functions, (void *)function);
    }
    return GPOINTER_TO_SIZE(address);
}

bool layout_is_in_frame(const Layout *layout, const PtxSymbol *variable) {
    return variable->space == SPACE_PRIVATE ||
           (variable->space == SPACE_PARAMETER &&
            !g_hash_table_contains(layout->group_regions, variable));
}

uint32_t layout_frame_offset(Layout *layout, const PtxSymbol *variable) {
    void *known = NULL;
    if (g_hash_table_lookup_extended(layout->frame_offsets, variable, NULL, &known))
        return GPOINTER_TO_UINT(known);
    const uint32_t offset = layout->next_offset;
    const uint64_t end = round_up(offset + variable->size, SLOT_ALIGNMENT);
    if (!within_limit(layout, end, MAX_STACK_SIZE,
                      "more than 512 KiB of private memory in a thread"))
        return 0;
    layout->next_offset = (uint32_t)end;
    layout->function.frame_size = MAX(layout->function.frame_size, layout->next_offset);
    g_hash_table_insert(layout->frame_offsets, (void *)variable, GUINT_TO_POINTER(offset));
    return offset;
}

void layout_end_call(Layout *layout) {
    layout->next_offset = layout->variables_end;
}

uint32_t layout_private_array(Layout *layout, uint64_t size, ArrayDeclaration declaration) {
    GArray *arrays = layout->program->private_arrays;
    g_autofree char *key =
        g_strdup_printf("%" G_GUINT64_FORMAT " %u %s", size, declaration.dimensions[0],
                        declaration.name ? declaration.name : "");
    void *known = NULL;
    if (g_hash_table_lookup_extended(layout->private_arrays, key, NULL, &known) ||
        !within_limit(layout, arrays->len, MAX_PRIVATE_ARRAYS - 1, "too many private arrays"))
        return GPOINTER_TO_UINT(known);
    const Region array = {.size = size, .space = SPACE_PRIVATE, .declaration = declaration};
    g_hash_table_insert(layout->private_arrays, g_steal_pointer(&key),
                        GUINT_TO_POINTER(arrays->len));
    return g_array_append_val(arrays, array)->len - 1;
}

unsigned layout_group_region(Layout *layout, const PtxSymbol *variable) {
    Program *program = layout->program;
    unsigned index = GPOINTER_TO_UINT(g_hash_table_lookup(layout->group_regions, variable));
    if (index != 0)
        return index;
    const bool is_shared = variable->space == SPACE_SHARED;
    uint32_t *used = is_shared ? &program->shared_size : &program->parameters_size;
    const uint64_t offset = round_up(*used, variable->alignment);
    if (!within_limit(layout, offset + variable->size, is_shared ? INT32_MAX : MAX_PARAMETERS_SIZE,
                      is_shared ? "too much shared memory" : "more than 32 KiB of arguments"))
        return 0;
    *used = variable->size > 0 ? (uint32_t)(offset + variable->size) : *used;
    index = program->group_regions->len;
    const Region region = {group_region_address(program, index), variable->size, variable->space,
                           .offset = (uint32_t)offset,
                           .declaration = symbols_declaration(layout->symbols, variable)};
    g_array_append_val(program->group_regions, region);
    g_hash_table_insert(layout->group_regions, (void *)variable, GUINT_TO_POINTER(index));
    return index;
}

void layout_begin_function(Layout *layout, unsigned index) {
    const PtxSymbol *function = layout->functions->pdata[index];
    g_hash_table_remove_all(layout->registers);
    g_hash_table_remove_all(layout->frame_offsets);
    layout->function = (Function){layout->program->instructions->len, .size_32 = ROW_32};
    layout->next_offset = 0;
    if (function->result)
        layout_frame_offset(layout, function->result);
    for (unsigned i = 0; index > 0 && i < function->parameters->len; i++)
        layout_frame_offset(layout, function->parameters->pdata[i]);
    for (unsigned i = 0; i < function->variables->len; i++)
        if (layout_is_in_frame(layout, function->variables->pdata[i]))
            layout_frame_offset(layout, function->variables->pdata[i]);
    layout->variables_end = layout->next_offset;
}

// Divides the addresses below 2^32 among as many regions as the kernel could have. Each parameter
// may bring a shared array with it, as an OpenCL `local` pointer does.
static unsigned choose_range_bits(Layout *layout, const PtxSymbol *kernel) {
    const GPtrArray *all = layout->symbols->ptx->symbols;
    unsigned count = 1 + 2 * kernel->parameters->len;
    for (unsigned i = 0; i < all->len; i++)
        count += ((const PtxSymbol *)all->pdata[i])->space == SPACE_SHARED;
    within_limit(layout, count, MAX_GROUP_REGIONS - 1, "too many shared arrays and arguments");
    return 32 - g_bit_storage(MIN(count, MAX_GROUP_REGIONS));
}

void layout_init(Layout *layout, Symbols *symbols, Program *program, const PtxSymbol *kernel) {
    *layout = (Layout){
        symbols,
        program,
        g_ptr_array_new(),
        {g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)},
        .group_regions = g_hash_table_new(NULL, NULL),
        .private_arrays = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .registers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .frame_offsets = g_hash_table_new(NULL, NULL),
    };
    g_ptr_array_add(layout->functions, (void *)kernel);
    g_byte_array_append(program->constants, (const uint8_t[ROW_64]){0}, ROW_64);
    program->range_bits = choose_range_bits(layout, kernel);
    g_array_set_size(program->group_regions, 1);
    for (unsigned i = 0; i < kernel->parameters->len; i++)
        layout_group_region(layout, kernel->parameters->pdata[i]);
    program->parameter_count = kernel->parameters->len;
}

void layout_clear(Layout *layout) {
    g_ptr_array_unref(layout->functions);
    GHashTable *tables[] = {layout->constants[0],   layout->constants[1], layout->group_regions,
                            layout->private_arrays, layout->registers,    layout->frame_offsets};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
}
