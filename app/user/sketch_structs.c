#include "user/sketch_structs.h"

#include <math.h>
#include <string.h>

#include "base/types.h"

enum { MAX_NESTING = 8, MAX_ALIGNMENT = 256, MAX_CUDA_VECTOR_ALIGNMENT = 16 };

typedef struct {
    Declaration *declaration;
    const char *name; // Of the outermost struct, for messages.
    unsigned depth;
} Reader;

static bool refuse(const Reader *reader, const char *problem) {
    parser_refuse(&reader->declaration->parser, "struct %s %s", reader->name, problem);
    return false;
}

// Returns the token that closes the bracket at `open`, or the end of the text.
static const Token *closing_of(const Token *open) {
    int depth = 0;
    const Token *token = open;
    for (; token->length > 0; token++) {
        depth += (token->length == 1 && strchr("({[", *token->start)) -
                 (token->length == 1 && strchr(")}]", *token->start));
        if (depth == 0)
            break;
    }
    return token;
}

// Returns the whole number between a pair of brackets, or 0 if it is not a constant.
static uint32_t constant_in(const Reader *reader, const Token *open) {
    g_autofree char *text =
        g_strndup(open->start + 1, (size_t)MAX(closing_of(open)->start - open->start - 1, 0));
    Scope scope = {reader->declaration->sketch};
    LineParser parser = {closing_of(open)->length > 0 ? text : "", scope_lookup, &scope};
    const double value = parser_evaluate(&parser).value;
    g_autoptr(GError) error = parser.error;
    return !error && scope.used == 0 && value >= 1 && value <= UINT16_MAX ? (uint32_t)value : 0;
}

static bool is_attribute(const Token *token) {
    return token_is(token + 1, "(") && (token_is(token, "__attribute__") ||
                                        token_is(token, "__align__") || token_is(token, "alignas"));
}

// Passes over attributes, and raises `alignment` to what they ask for. Any other kind sets it to 0.
static const Token *skip_attributes(const Reader *reader, const Token *token, uint32_t *alignment) {
    for (; token->length > 0 && is_attribute(token) && closing_of(token + 1)->length > 0;
         token = closing_of(token + 1) + 1) {
        const Token *open = token + 1;
        if (token_is(token, "__attribute__"))
            open = token_is(open + 1, "(") && token_is(open + 2, "aligned") ? open + 3 : NULL;
        const uint32_t wanted = open ? constant_in(reader, open) : 0;
        *alignment = *alignment && wanted && wanted <= MAX_ALIGNMENT && !(wanted & (wanted - 1))
                         ? MAX(*alignment, wanted)
                         : 0;
    }
    return token;
}

// Returns the '{' of the struct with that tag or typedef, or NULL.
static const Token *find_struct(const Reader *reader, const char *name, uint32_t *alignment) {
    const Token *first = (const Token *)reader->declaration->sketch->tokens->data;
    for (const Token *token = first; token->length > 0; token++) {
        if (!token_is(token, "struct"))
            continue;
        *alignment = 1;
        const Token *open = skip_attributes(reader, token + 1, alignment);
        const bool has_tag = token_is(open, name);
        open += open->length > 0 && !token_is(open, "{");
        if (!token_is(open, "{") || closing_of(open)->length == 0)
            continue;
        const Token *after = skip_attributes(reader, closing_of(open) + 1, alignment);
        if (has_tag || (token > first && token_is(token - 1, "typedef") && token_is(after, name))) {
            skip_attributes(reader, after + (after->length > 0), alignment);
            return open;
        }
    }
    return NULL;
}

static uint32_t round_up_to(uint32_t value, uint32_t multiple) {
    return multiple > 1 ? (value + multiple - 1) / multiple * multiple : value;
}

// Returns false if the type is no number or vector.
static bool lay_out_numbers(const Sketch *sketch, const char *name, StructLayout *layout) {
    uint32_t lanes = 1;
    const KsType type = g_str_equal(name, "bool") ? KS_U8 : sketch_type(sketch, name, &lanes);
    if (type == KS_STRUCT)
        return false;
    const uint32_t size = (uint32_t)type_size(type);
    *layout = (StructLayout){size * lanes, size * lanes, lanes};
    if (sketch->source->is_cuda_c)
        layout->alignment = lanes == 3 ? size : MIN(layout->size, MAX_CUDA_VECTOR_ALIGNMENT);
    for (uint32_t i = 0; i < lanes; i++) {
        layout->numbers[i] = (StructNumber){.type = type, .offset = i * size};
        if (lanes > 1)
            g_snprintf(layout->numbers[i].name.text, sizeof(ShortString), lanes <= 4 ? "%c" : "s%c",
                       lanes <= 4 ? "xyzw"[i] : "0123456789abcdef"[i]);
    }
    return true;
}

// Adds one member, from its name on, and returns the token after it. Or NULL after a refusal.
static const Token *add_member(const Reader *reader, const Token *name, const StructLayout *type,
                               StructLayout *layout) {
    const Token *token = name + 1;
    uint64_t count = 1;
    for (; token_is(token, "["); token = closing_of(token) + 1)
        count = MIN(count * constant_in(reader, token), UINT16_MAX);
    if (count == 0 || layout->count + count * type->count > MAX_STRUCT_NUMBERS) {
        refuse(reader, count == 0 ? "has an array whose size is not a number or a macro"
                                  : "has more numbers than a sketch can lay out, which is 64");
        return NULL;
    }
    layout->size = round_up_to(layout->size, type->alignment);
    layout->alignment = MAX(layout->alignment, type->alignment);
    for (unsigned i = 0; i < count; i++, layout->size += type->size) {
        g_autofree char *index =
            token_is(name + 1, "[") ? g_strdup_printf("[%u]", i) : g_strdup("");
        for (const StructNumber *inner = type->numbers; inner < type->numbers + type->count;
             inner++) {
            g_autofree char *text =
                g_strdup_printf("%.*s%s%s%s", (int)name->length, name->start, index,
                                *inner->name.text ? "." : "", inner->name.text);
            layout->numbers[layout->count++] =
                (StructNumber){short_string(text), inner->type, layout->size + inner->offset};
        }
    }
    return token;
}

// Whether the type is an enum with no type of its own, which makes it an int.
static bool is_plain_enum(const Sketch *sketch, const char *name) {
    name += g_str_has_prefix(name, "enum ") ? strlen("enum ") : 0;
    for (const Token *token = (const Token *)sketch->tokens->data; token->length > 0; token++) {
        if (!token_is(token, "enum"))
            continue;
        const Token *tag = token + 1 + token_is(token + 1, "class");
        const Token *open = tag + (tag->length > 0 && !token_is(tag, "{"));
        if (token_is(open, "{") && closing_of(open)->length > 0 &&
            (token_is(tag, name) || token_is(closing_of(open) + 1, name)))
            return true;
    }
    return false;
}

// NOLINTBEGIN(misc-no-recursion): structs nest, as far as MAX_NESTING.
static bool lay_out(Reader reader, const char *name, StructLayout *layout);

// Adds the members of one declaration, such as `float x, y, w[2]`, which ends before `end`.
static bool add_members(const Reader *reader, const Token *token, const Token *end,
                        StructLayout *layout) {
    g_autoptr(GString) type_name = g_string_new(NULL);
    for (; token + 1 < end && !strchr(",[=:", *token[1].start); token++) {
        if (token_is(token, "*"))
            return refuse(reader, "has a pointer; make its buffer an argument of its own");
        if (!g_ascii_isalpha(*token->start) && *token->start != '_')
            return refuse(
                reader,
                "has a union, a nested definition, or another member that a sketch cannot lay out");
        if (!token_is(token, "const") && !token_is(token, "volatile") && !token_is(token, "struct"))
            g_string_append_printf(type_name, "%s%.*s", type_name->len > 0 ? " " : "",
                                   (int)token->length, token->start);
    }
    g_autofree StructLayout *type = g_new(StructLayout, 1);
    if (!lay_out(*reader, type_name->str, type))
        return false;
    for (; token < end; token++) {
        if (!g_ascii_isalpha(*token->start) && *token->start != '_')
            return refuse(reader, "has a pointer; make its buffer an argument of its own");
        if (!(token = add_member(reader, token, type, layout)))
            return false;
        if (token < end && !token_is(token, ",") && !token_is(token, "="))
            return refuse(reader,
                          "has a bit field, or another member that a sketch cannot lay out");
        while (token < end && !token_is(token, ","))
            token = closing_of(token) + 1;
    }
    return true;
}

static bool lay_out(Reader reader, const char *name, StructLayout *layout) {
    const Sketch *sketch = reader.declaration->sketch;
    const char *alias = g_hash_table_lookup(sketch->macros, name);
    if (lay_out_numbers(sketch, name, layout))
        return true;
    name = alias ? alias : name;
    name += g_str_has_prefix(name, "struct ") ? strlen("struct ") : 0;
    if (is_plain_enum(sketch, name))
        return lay_out_numbers(sketch, "int", layout);
    if (g_regex_match_simple("#\\s*pragma\\s+pack\\b", sketch->source->text, G_REGEX_RAW, 0))
        return refuse(&reader, "may be under '#pragma pack', which a sketch cannot lay out");
    *layout = (StructLayout){0};
    const Token *open = find_struct(&reader, name, &layout->alignment);
    if (!open || ++reader.depth > MAX_NESTING) {
        parser_refuse(&reader.declaration->parser,
                      "'%s' is no type of number, vector or struct in this sketch", name);
        return false;
    }
    if (layout->alignment == 0)
        return refuse(&reader, "is packed, or has another attribute that a sketch cannot lay out");
    const Token *close = closing_of(open);
    for (const Token *first = open + 1, *end = NULL; first < close; first = end + 1) {
        first +=
            token_is(first + 1, ":") && (token_is(first, "public") || token_is(first, "private"))
                ? 2
                : 0;
        bool is_function = false;
        bool has_value = false;
        for (end = first; end < close && !token_is(end, ";"); end = closing_of(end) + 1) {
            has_value |= token_is(end, "=") && !token_is(end - 1, "operator");
            is_function |= token_is(end, "(") && !has_value && !is_attribute(end - 1);
            if (is_function && token_is(end, "{"))
                break;
        }
        end = token_is(end, "{") ? closing_of(end) : end;
        if (!is_function && first < end && !token_is(first, "static") &&
            !add_members(&reader, first, end, layout))
            return false;
    }
    layout->size = round_up_to(layout->size, layout->alignment);
    return layout->count > 0 || refuse(&reader, "has no numbers");
}
// NOLINTEND(misc-no-recursion)

const StructLayout *declaration_struct(Declaration *declaration, const char *type) {
    g_autofree StructLayout *layout = g_new(StructLayout, 1);
    const char *name = type + (g_str_has_prefix(type, "struct ") ? strlen("struct ") : 0);
    if (declaration->parser.error || !lay_out((Reader){declaration, name}, type, layout))
        return NULL;
    g_ptr_array_add(declaration->sketch->layouts, layout);
    return g_steal_pointer(&layout);
}
