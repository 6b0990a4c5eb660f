#include "simt/ptx.h"

#include <string.h>

#include "base/text.h"
#include "simt/ptx_lexer.h"

enum { MAX_NESTING = 64, MAX_ALIGNMENT = 1 << 16 };

// After the first error, the parser sees only the end of the text. So its loops end, and its
// functions need not pass failures up.
typedef struct {
    PtxLexer lexer;
    PtxModule *module;
    PtxScope *scope;
    PtxSymbol *function; // The function whose body is being parsed, or NULL.
    GError *error;
} Parser;

PtxType ptx_type(const char *name) {
    static const struct {
        const char *name;
        PtxType type;
    } types[] = {{"pred", {'p', 4}}, {"b8", {'b', 1}},  {"b16", {'b', 2}}, {"b32", {'b', 4}},
                 {"b64", {'b', 8}},  {"u8", {'u', 1}},  {"u16", {'u', 2}}, {"u32", {'u', 4}},
                 {"u64", {'u', 8}},  {"s8", {'s', 1}},  {"s16", {'s', 2}}, {"s32", {'s', 4}},
                 {"s64", {'s', 8}},  {"f16", {'f', 2}}, {"f32", {'f', 4}}, {"f64", {'f', 8}},
                 {"f16x2", {'h', 4}}};
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (name[0] == types[i].name[0] && g_str_equal(name, types[i].name))
            return types[i].type;
    return (PtxType){0};
}

const PtxSymbol *ptx_lookup(const PtxScope *scope, const char *name) {
    size_t length = strlen(name);
    while (length > 0 && g_ascii_isdigit(name[length - 1]))
        length--;
    g_autofree char *range_name = g_strdup_printf("%.*s<>", (int)length, name);
    const uint64_t number = name[length] ? g_ascii_strtoull(name + length, NULL, 10) : UINT64_MAX;
    for (; scope; scope = scope->parent) {
        const PtxSymbol *symbol = g_hash_table_lookup(scope->symbols, name);
        const PtxSymbol *range = g_hash_table_lookup(scope->symbols, range_name);
        if (symbol || (range && number < range->register_count))
            return symbol ? symbol : range;
    }
    return NULL;
}

// Tokens.

static void fail(Parser *parser, const char *expected) {
    PtxLexer *lexer = &parser->lexer;
    if (!parser->error)
        (void)refusal(&parser->error, "line %u of the PTX has '%.60s' in place of %s", lexer->line,
                      lexer->text, expected);
    lexer->next = "";
    ptx_lexer_advance(lexer);
}

static bool accept(Parser *parser, const char *text) {
    return ptx_lexer_accept(&parser->lexer, text);
}

static void expect(Parser *parser, const char *text) {
    if (!accept(parser, text))
        fail(parser, text);
}

static const char *expect_kind(Parser *parser, PtxTokenKind kind, const char *expected) {
    const char *text = parser->lexer.text;
    if (parser->lexer.kind != kind)
        fail(parser, expected);
    ptx_lexer_advance(&parser->lexer);
    return text;
}

static void skip_past(Parser *parser, const char *text) {
    while (parser->lexer.kind != PTX_END && !ptx_lexer_is(&parser->lexer, text))
        ptx_lexer_advance(&parser->lexer);
    expect(parser, text);
}

// Operands.

// 0f3F800000 is a float by its bits, and 0d… is a double.
static PtxOperand parse_number(Parser *parser) {
    const bool is_negative = accept(parser, "-");
    const char *text = expect_kind(parser, PTX_NUMBER, "a number");
    const int form = text[0] == '0' ? g_ascii_tolower(text[1]) : '\0';
    PtxOperand number = {form == 'f' ? PTX_FLOAT : form == 'd' ? PTX_DOUBLE : PTX_INTEGER};
    if (number.kind != PTX_INTEGER || form == 'b') {
        number.value = g_ascii_strtoull(text + 2, NULL, form == 'b' ? 2 : 16);
    } else if (form != 'x' && strpbrk(text, ".eE")) {
        number.kind = PTX_DOUBLE;
        memcpy(&number.value, &(double){g_ascii_strtod(text, NULL)}, sizeof number.value);
    } else {
        number.value = g_ascii_strtoull(text, NULL, 0);
    }
    if (is_negative && number.kind == PTX_INTEGER)
        number.value = -number.value;
    else if (is_negative)
        number.value ^= (uint64_t)1 << (number.kind == PTX_FLOAT ? 31 : 63);
    return number;
}

static uint32_t parse_size(Parser *parser, uint32_t max) {
    const PtxOperand number = parse_number(parser);
    if (number.kind == PTX_INTEGER && number.value <= max)
        return (uint32_t)number.value;
    fail(parser, "the rest of a declaration with a smaller size");
    return 0;
}

// Parses a number or a name, with any offset after it.
static PtxOperand parse_scalar(Parser *parser) {
    PtxOperand operand = {PTX_NAME, .is_negated = accept(parser, "!")};
    if (parser->lexer.kind != PTX_WORD) {
        operand = parse_number(parser);
    } else if (accept(parser, "generic")) { // All of our addresses are generic already.
        expect(parser, "(");
        operand.name = expect_kind(parser, PTX_WORD, "a name");
        expect(parser, ")");
    } else {
        operand.name = expect_kind(parser, PTX_WORD, "a name");
    }
    while (accept(parser, "+") || ptx_lexer_is(&parser->lexer, "-"))
        operand.value += parse_number(parser).value;
    return operand;
}

static GArray *new_array(Parser *parser, size_t element_size) {
    GArray *array = g_array_new(FALSE, FALSE, (unsigned)element_size);
    g_ptr_array_add(parser->module->arrays, array);
    return array;
}

// Parses scalars with commas between them, up to and including `close`. Inner braces are dropped.
static GArray *parse_scalars(Parser *parser, const char *close) {
    GArray *items = new_array(parser, sizeof(PtxOperand));
    for (unsigned depth = 0; !parser->error && (depth > 0 || !accept(parser, close));) {
        if (accept(parser, "{")) {
            depth++;
        } else if (depth > 0 && accept(parser, "}")) {
            depth--;
        } else if (!accept(parser, ",")) {
            const PtxOperand item = parse_scalar(parser);
            g_array_append_val(items, item);
        }
    }
    return items;
}

static PtxOperand parse_operand(Parser *parser) {
    if (accept(parser, "{"))
        return (PtxOperand){PTX_LIST, .items = parse_scalars(parser, "}")};
    if (accept(parser, "("))
        return (PtxOperand){PTX_LIST, .items = parse_scalars(parser, ")")};
    if (accept(parser, "[")) { // Only a texture's address has several parts.
        GArray *parts = parse_scalars(parser, "]");
        return parts->len == 1 ? g_array_index(parts, PtxOperand, 0)
                               : (PtxOperand){PTX_LIST, .items = parts};
    }
    const PtxOperand first = parse_scalar(parser);
    if (!accept(parser, "|"))
        return first;
    const PtxOperand pair[] = {first, parse_scalar(parser)};
    return (PtxOperand){PTX_LIST,
                        .items = g_array_append_vals(new_array(parser, sizeof first), pair, 2)};
}

// Declarations.

static void open_scope(Parser *parser) {
    PtxScope *scope = g_new(PtxScope, 1);
    *scope = (PtxScope){parser->scope, g_hash_table_new(g_str_hash, g_str_equal)};
    g_ptr_array_add(parser->module->scopes, scope);
    parser->scope = scope;
}

static void close_scope(Parser *parser) {
    parser->scope = (PtxScope *)parser->scope->parent;
}

static PtxSymbol *declare(Parser *parser, PtxScope *scope, PtxSymbol symbol) {
    PtxSymbol *declared = g_memdup2(&symbol, sizeof symbol);
    g_ptr_array_add(parser->module->symbols, declared);
    g_hash_table_insert(scope->symbols, (char *)symbol.name, declared);
    return declared;
}

static bool accept_space(Parser *parser, Space *space) {
    static const char *const names[] = {".global", ".const", ".shared", ".local", ".param", ".reg"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (accept(parser, names[i])) {
            *space = (Space)i;
            return true;
        }
    }
    return false;
}

// Parses what stands between a variable's space and its name, such as ".align 4 .b8".
static PtxSymbol parse_type(Parser *parser, Space space) {
    PtxSymbol variable = {SYMBOL_VARIABLE, .space = space, .size = 1};
    for (Space pointed_to; parser->lexer.kind == PTX_DIRECTIVE;) {
        if (accept(parser, ".align")) {
            variable.alignment = parse_size(parser, MAX_ALIGNMENT);
        } else if (accept(parser, ".attribute")) {
            skip_past(parser, ")");
        } else if (ptx_type(parser->lexer.text + 1).size > 0) {
            variable.type = ptx_type(expect_kind(parser, PTX_DIRECTIVE, "a type") + 1);
        } else if (!accept(parser, ".ptr") && !accept_space(parser, &pointed_to)) {
            fail(parser, "a type of number");
        }
    }
    if (variable.type.size == 0 || (variable.alignment & (variable.alignment - 1)) != 0)
        fail(parser, "a type and an alignment");
    variable.size = variable.type.size;
    variable.alignment = MAX(variable.alignment, MAX(variable.type.size, 1));
    return variable;
}

static PtxSymbol *parse_declarator(Parser *parser, PtxSymbol variable) {
    variable.name = expect_kind(parser, PTX_WORD, "a name");
    if (accept(parser, "<")) {
        g_autofree char *range_name = g_strconcat(variable.name, "<>", NULL);
        variable.name = g_string_chunk_insert_const(parser->module->strings, range_name);
        variable.register_count = parse_size(parser, UINT32_MAX);
        expect(parser, ">");
    }
    while (accept(parser, "[")) {
        const uint64_t max_count = MAX_VARIABLE_SIZE / MAX(variable.size, 1);
        variable.size *= ptx_lexer_is(&parser->lexer, "]") ? 0 : parse_size(parser, max_count);
        expect(parser, "]");
    }
    if (accept(parser, "=")) {
        const PtxOperand value = parse_operand(parser);
        variable.values =
            value.items ? value.items : g_array_append_val(new_array(parser, sizeof value), value);
    }
    return declare(parser, parser->scope, variable);
}

static void parse_variables(Parser *parser, Space space) {
    const PtxSymbol model = parse_type(parser, space);
    do {
        PtxSymbol *variable = parse_declarator(parser, model);
        if (parser->function && parser->scope == parser->function->scope)
            g_ptr_array_add(parser->function->variables, variable);
    } while (accept(parser, ","));
    expect(parser, ";");
}

// Statements.

static void add_statement(Parser *parser, PtxStatement statement) {
    statement.scope = parser->scope;
    g_array_append_val(parser->function->statements, statement);
}

static PtxLocation parse_location(Parser *parser) {
    PtxLocation location = {parse_size(parser, UINT32_MAX)};
    location.line = parse_size(parser, UINT32_MAX);
    parse_number(parser); // The column.
    return location;
}

static void parse_loc(Parser *parser) {
    PtxStatement statement = {PTX_LOCATION, .location = parse_location(parser)};
    while (accept(parser, ",")) {
        if (accept(parser, "inlined_at")) {
            statement.inlined_at = parse_location(parser);
        } else {
            expect(parser, "function_name");
            parse_scalar(parser);
        }
    }
    add_statement(parser, statement);
}

static void parse_label(Parser *parser) {
    PtxSymbol label = {SYMBOL_LABEL, expect_kind(parser, PTX_WORD, "a label"),
                       .statement = parser->function->statements->len};
    expect(parser, ":");
    if (accept(parser, ".branchtargets"))
        label.values = parse_scalars(parser, ";");
    else if (accept(parser, ".callprototype") || accept(parser, ".calltargets"))
        skip_past(parser, ";");
    declare(parser, parser->scope, label);
    add_statement(parser, (PtxStatement){PTX_LABEL});
}

static void parse_instruction(Parser *parser) {
    PtxStatement statement = {PTX_INSTRUCTION, .operands = new_array(parser, sizeof(PtxOperand))};
    if (accept(parser, "@"))
        statement.guard = parse_scalar(parser);
    statement.opcode = expect_kind(parser, PTX_WORD, "an instruction");
    for (bool has_more = !ptx_lexer_is(&parser->lexer, ";"); has_more;
         has_more = accept(parser, ",")) {
        const PtxOperand operand = parse_operand(parser);
        g_array_append_val(statement.operands, operand);
    }
    expect(parser, ";");
    add_statement(parser, statement);
}

// Parses a function's statements, from after its opening brace to after its closing one.
static void parse_body(Parser *parser) {
    unsigned depth = 0;
    for (Space space; !parser->error && (depth > 0 || !accept(parser, "}"));) {
        if (depth < MAX_NESTING && accept(parser, "{")) {
            depth++;
            open_scope(parser);
        } else if (accept(parser, "}")) {
            depth--;
            close_scope(parser);
        } else if (accept(parser, ".loc")) {
            parse_loc(parser);
        } else if (accept(parser, ".pragma")) {
            skip_past(parser, ";");
        } else if (accept_space(parser, &space)) {
            parse_variables(parser, space);
        } else if (ptx_lexer_is_label(&parser->lexer)) {
            parse_label(parser);
        } else if (!accept(parser, ";")) {
            parse_instruction(parser);
        }
    }
}

static PtxSymbol *parse_parameter(Parser *parser) {
    expect(parser, ".param");
    return parse_declarator(parser, parse_type(parser, SPACE_PARAMETER));
}

static void parse_function_attributes(Parser *parser, PtxSymbol *function) {
    while (parser->lexer.kind == PTX_DIRECTIVE) {
        const bool limits_threads = accept(parser, ".maxntid") || accept(parser, ".reqntid");
        if (!limits_threads && accept(parser, ".pragma"))
            skip_past(parser, ";");
        else if (!limits_threads)
            ptx_lexer_advance(&parser->lexer);
        uint64_t product = 1;
        while (parser->lexer.kind == PTX_NUMBER || accept(parser, ",")) {
            product *= parse_size(parser, UINT16_MAX);
            product = MIN(product, UINT32_MAX);
        }
        if (limits_threads)
            function->max_threads = (uint32_t)product;
    }
}

static void parse_function(Parser *parser, bool is_kernel) {
    PtxModule *module = parser->module;
    open_scope(parser);
    PtxSymbol head = {SYMBOL_FUNCTION, .is_kernel = is_kernel, .scope = parser->scope};
    if (accept(parser, "(")) {
        head.result = parse_parameter(parser);
        expect(parser, ")");
    }
    head.name = expect_kind(parser, PTX_WORD, "a name");
    head.parameters = g_ptr_array_new();
    head.variables = g_ptr_array_new();
    PtxSymbol *function = declare(parser, module->scope, head);
    if (accept(parser, "(") && !accept(parser, ")")) {
        do
            g_ptr_array_add(function->parameters, parse_parameter(parser));
        while (accept(parser, ","));
        expect(parser, ")");
    }
    parse_function_attributes(parser, function);
    if (!accept(parser, ";")) {
        expect(parser, "{");
        function->statements = new_array(parser, sizeof(PtxStatement));
        parser->function = function;
        parse_body(parser);
        parser->function = NULL;
    }
    parser->scope = module->scope;
}

// A .file directive may give a folder before the name, and a time and a size after it.
static void parse_file(Parser *parser) {
    const uint32_t number = parse_size(parser, UINT32_MAX);
    do
        g_hash_table_insert(parser->module->files, GUINT_TO_POINTER(number),
                            (char *)expect_kind(parser, PTX_STRING, "a file's name"));
    while (parser->lexer.kind == PTX_STRING);
    while (accept(parser, ","))
        parse_number(parser);
}

static void parse_top_level(Parser *parser) {
    Space space = SPACE_GLOBAL;
    if (accept(parser, ".version") || accept(parser, ".target")) {
        do
            ptx_lexer_advance(&parser->lexer);
        while (accept(parser, ","));
    } else if (accept(parser, ".address_size")) {
        expect(parser, "64");
    } else if (accept(parser, ".file")) {
        parse_file(parser);
    } else if (accept(parser, ".section")) {
        skip_past(parser, "}");
    } else if (accept(parser, ".pragma")) {
        skip_past(parser, ";");
    } else if (accept(parser, ".entry")) {
        parse_function(parser, true);
    } else if (accept(parser, ".func")) {
        parse_function(parser, false);
    } else if (accept_space(parser, &space)) {
        parse_variables(parser, space);
    } else if (!accept(parser, ".visible") && !accept(parser, ".extern") &&
               !accept(parser, ".weak") && !accept(parser, ".common")) {
        fail(parser, "a declaration");
    }
}

static void symbol_free(void *data) {
    PtxSymbol *symbol = data;
    g_clear_pointer(&symbol->parameters, g_ptr_array_unref);
    g_clear_pointer(&symbol->variables, g_ptr_array_unref);
    g_free(symbol);
}

static void scope_free(void *scope) {
    g_hash_table_unref(((PtxScope *)scope)->symbols);
    g_free(scope);
}

static void array_free(void *array) {
    g_array_unref(array);
}

PtxModule *ptx_parse(const char *text, GError **error) {
    if (strlen(text) > MAX_PTX_LENGTH) {
        (void)refusal(error, "it compiles to more than %s of PTX",
                      format_bytes(MAX_PTX_LENGTH).text);
        return NULL;
    }
    g_autoptr(PtxModule) module = g_new(PtxModule, 1);
    *module = (PtxModule){.symbols = g_ptr_array_new_with_free_func(symbol_free),
                          .files = g_hash_table_new(NULL, NULL),
                          .strings = g_string_chunk_new(4096),
                          .scopes = g_ptr_array_new_with_free_func(scope_free),
                          .arrays = g_ptr_array_new_with_free_func(array_free)};
    g_autoptr(GString) scratch = g_string_new(NULL);
    Parser parser = {{text, module->strings, scratch, .line = 1}, module};
    open_scope(&parser);
    module->scope = parser.scope;
    ptx_lexer_advance(&parser.lexer);
    while (parser.lexer.kind != PTX_END)
        parse_top_level(&parser);
    if (!parser.error)
        return g_steal_pointer(&module);
    g_propagate_error(error, parser.error);
    return NULL;
}

void ptx_free(PtxModule *module) {
    g_ptr_array_unref(module->symbols);
    g_hash_table_unref(module->files);
    g_string_chunk_free(module->strings);
    g_ptr_array_unref(module->scopes);
    g_ptr_array_unref(module->arrays);
    g_free(module);
}
