#include "simt/symbols.h"

#include "base/system.h"
#include "simt/float_bits.h"

uint64_t literal_bits(const PtxOperand *literal, PtxType type) {
    if (type.kind == 'p')
        return literal->value != 0;
    const bool has_that_size = literal->kind == (type.size == 4 ? PTX_FLOAT : PTX_DOUBLE);
    if (type.kind != 'f' || type.size < 4 || has_that_size)
        return literal->value;
    const double number = literal->kind == PTX_FLOAT    ? float_of_bits((uint32_t)literal->value)
                          : literal->kind == PTX_DOUBLE ? double_of_bits(literal->value)
                                                        : (double)(int64_t)literal->value;
    return type.size == 4 ? bits_of_float((float)number) : bits_of_double(number);
}

// C++ mangles `tile` in a function into _ZZ…E4tile, with a number after it if the name is used
// twice. OpenCL C makes it kernel_$_tile. Returns a new string.
static char *unmangled(const char *name) {
    const char *separator = strstr(name, "_$_");
    if (separator && separator != name && !g_str_has_prefix(name, "_Z"))
        return g_strndup(separator + 3, strcspn(separator + 3, "$"));
    for (const char *at = name; g_str_has_prefix(name, "_Z") && *at; at++) {
        char *start = NULL;
        const uint64_t length = g_ascii_isdigit(*at) ? g_ascii_strtoull(at, &start, 10) : 0;
        if (length > 0 && length <= strlen(start) &&
            g_regex_match_simple("^(E|_[_$\\d]+)?$", start + length, G_REGEX_RAW, 0))
            return g_strndup(start, length);
    }
    return g_strdup(name);
}

// compile/instrument_ir.c gives an array's dimensions as the values of a variable beside it.
ArrayDeclaration symbols_declaration(Symbols *symbols, const PtxSymbol *variable) {
    g_autofree char *name = unmangled(variable->name);
    ArrayDeclaration declaration = {g_string_chunk_insert_const(symbols->ptx->strings, name)};
    g_autofree char *shape_name = g_strconcat(variable->name, "$shape", NULL);
    const PtxSymbol *shape = ptx_lookup(symbols->ptx->scope, shape_name);
    const unsigned rank = shape && shape->values ? shape->values->len : 0;
    for (unsigned i = 0; rank <= MAX_DIMENSIONS && i < rank; i++)
        declaration.dimensions[i] = (uint32_t)g_array_index(shape->values, PtxOperand, i).value;
    g_autofree char *type_name = g_strconcat(variable->name, "$type$shape", NULL);
    const PtxSymbol *type = ptx_lookup(symbols->ptx->scope, type_name);
    if (type && type->values && type->values->len == 2)
        declaration.number = (PtxType){(char)g_array_index(type->values, PtxOperand, 0).value,
                                       (uint8_t)g_array_index(type->values, PtxOperand, 1).value};
    return declaration;
}

uint64_t symbols_address(const Symbols *symbols, const PtxSymbol *symbol) {
    return GPOINTER_TO_SIZE(g_hash_table_lookup(symbols->addresses, symbol));
}

static bool allocate_variables(Symbols *symbols, GError **error) {
    const GPtrArray *all = symbols->ptx->symbols;
    uint64_t total = 0;
    for (unsigned i = 0; i < all->len; i++) {
        const PtxSymbol *symbol = all->pdata[i];
        if (symbol->kind == SYMBOL_FUNCTION)
            g_hash_table_insert(symbols->addresses, (void *)symbol, GSIZE_TO_POINTER(i + 1));
        if (symbol->kind != SYMBOL_VARIABLE || symbol->space > SPACE_CONSTANT ||
            g_str_has_suffix(symbol->name, "$shape"))
            continue;
        total += symbol->size;
        uint8_t *bytes = total <= MAX_VARIABLE_SIZE ? g_try_malloc0(MAX(symbol->size, 1)) : NULL;
        if (!bytes)
            return refusal(error, "its __device__ variables do not fit in %s; use buffers",
                           format_bytes(MAX_VARIABLE_SIZE).text);
        const Region region = {.size = symbol->size,
                               .space = symbol->space,
                               .bytes = bytes,
                               .declaration = symbols_declaration(symbols, symbol)};
        const Variable variable = {symbol, address_space_map(symbols->space, region)};
        g_array_append_val(symbols->variables, variable);
        g_hash_table_insert(symbols->addresses, (void *)symbol, GSIZE_TO_POINTER(variable.address));
    }
    return true;
}

static bool initialise(const Symbols *symbols, Variable *variable, GError **error) {
    const PtxSymbol *symbol = variable->symbol;
    const size_t size = symbol->type.size;
    const unsigned count = symbol->values ? symbol->values->len : 0;
    if (count > symbol->size / size)
        return refusal(error, "'%s' has more values than elements", symbol->name);
    uint8_t *bytes = address_space_find(symbols->space, variable->address)->bytes;
    for (unsigned i = 0; i < count; i++) {
        const PtxOperand *value = &g_array_index(symbol->values, PtxOperand, i);
        const uint64_t bits =
            value->kind == PTX_NAME
                ? symbols_address(symbols, ptx_lookup(symbols->ptx->scope, value->name)) +
                      value->value
                : literal_bits(value, symbol->type);
        memcpy(bytes + i * size, &bits, size);
        variable->holds_addresses |= value->kind == PTX_NAME;
    }
    return true;
}

// Returns how many characters at the ends of two paths agree, or 0 if the files' names differ.
static size_t common_ending(const char *a, const char *b) {
    g_autofree char *name_a = g_path_get_basename(a);
    g_autofree char *name_b = g_path_get_basename(b);
    const size_t length_a = strlen(a);
    const size_t length_b = strlen(b);
    size_t length = 0;
    while (length < MIN(length_a, length_b) && a[length_a - 1 - length] == b[length_b - 1 - length])
        length++;
    return g_str_equal(name_a, name_b) ? length : 0;
}

// Compilers put a folder before the names in the #line directives, and escape some characters.
static void match_files(Symbols *symbols, const Source *source) {
    g_auto(GStrv) names = source_files(source);
    GHashTableIter files;
    g_hash_table_iter_init(&files, symbols->ptx->files);
    for (void *number, *escaped; g_hash_table_iter_next(&files, &number, &escaped);) {
        g_autofree char *path =
            g_str_has_suffix(escaped, "\\") ? g_strdup(escaped) : g_strcompress(escaped);
        size_t longest = 0;
        for (char **name = names; *name && !strstr(path, "kernels/prelude/"); name++) {
            if (common_ending(path, *name) <= longest)
                continue;
            longest = common_ending(path, *name);
            g_hash_table_insert(symbols->user_files, number,
                                g_string_chunk_insert_const(symbols->ptx->strings, *name));
        }
    }
}

uint16_t symbols_place(Symbols *symbols, PtxLocation location) {
    const SourceLine place = {
        g_hash_table_lookup(symbols->user_files, GUINT_TO_POINTER(location.file)), location.line};
    if (!place.file || place.line == 0)
        return 0;
    g_autofree char *key = g_strdup_printf("%s:%u", place.file, place.line);
    unsigned index = GPOINTER_TO_UINT(g_hash_table_lookup(symbols->place_indices, key));
    if (index == 0 && symbols->places->len < MAX_PLACES) {
        index = symbols->places->len;
        g_array_append_val(symbols->places, place);
        g_hash_table_insert(symbols->place_indices, g_steal_pointer(&key), GUINT_TO_POINTER(index));
    }
    return (uint16_t)index;
}

Symbols *symbols_new(PtxModule *ptx, const Source *source, AddressSpace *space, GError **error) {
    Symbols *symbols = g_new(Symbols, 1);
    *symbols = (Symbols){ptx,
                         space,
                         g_array_new(FALSE, FALSE, sizeof(Variable)),
                         g_hash_table_new(NULL, NULL),
                         g_array_set_size(g_array_new(FALSE, TRUE, sizeof(SourceLine)), 1),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         g_hash_table_new(NULL, NULL)};
    match_files(symbols, source);
    bool ok = allocate_variables(symbols, error);
    for (unsigned i = 0; ok && i < symbols->variables->len; i++)
        ok = initialise(symbols, &g_array_index(symbols->variables, Variable, i), error);
    if (!ok)
        g_clear_pointer(&symbols, symbols_free);
    return symbols;
}

void symbols_free(Symbols *symbols) {
    for (unsigned i = 0; i < symbols->variables->len; i++) {
        const uint64_t address = g_array_index(symbols->variables, Variable, i).address;
        g_free(address_space_find(symbols->space, address)->bytes);
        address_space_unmap(symbols->space, address);
    }
    g_array_unref(symbols->variables);
    g_hash_table_unref(symbols->addresses);
    g_array_unref(symbols->places);
    g_hash_table_unref(symbols->place_indices);
    g_hash_table_unref(symbols->user_files);
    ptx_free(symbols->ptx);
    g_free(symbols);
}
