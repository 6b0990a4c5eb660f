#include "user/capture_names.h"

#include "compile/macros.h"
#include "compile/mangling.h"

enum { MAX_LANES = 16 };

struct Declarations {
    Source *source;
    GArray *tokens;
    GHashTable *macros; // With the typedefs.
};

Declarations *declarations_new(Source *source, GStrv defines) {
    Declarations *declarations = g_new(Declarations, 1);
    *declarations = (Declarations){source, tokens_scan(source ? source->text : ""),
                                   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    G_GNUC_UNUSED g_autoptr(GArray) active =
        macros_preprocess(declarations->macros, source ? source->text : "", defines, NULL);
    return declarations;
}

void declarations_free(Declarations *declarations) {
    g_clear_pointer(&declarations->source, source_free);
    g_array_unref(declarations->tokens);
    g_hash_table_unref(declarations->macros);
    g_free(declarations);
}

// Types.

// Returns the type without its qualifiers and one '*', for the caller to free.
static char *element_of(const char *type) {
    g_autoptr(GRegex) extras =
        g_regex_new("\\b(const|volatile|struct|static|_*restrict_*|__\\w+__)\\b|\\*(?!.*\\*)",
                    G_REGEX_RAW, 0, NULL);
    return g_strstrip(g_regex_replace_literal(extras, type ? type : "", -1, 0, "", 0, NULL));
}

// Returns KS_STRUCT unless the elements are numbers, or vectors of them.
static KsType number_type(const Declarations *declarations, const char *type, uint32_t *lanes) {
    enum { MAX_TYPEDEFS = 4 };
    g_autofree char *name = element_of(type);
    for (int i = 0; i < MAX_TYPEDEFS && g_hash_table_contains(declarations->macros, name); i++) {
        g_autofree char *alias = name;
        name = g_strdup(g_hash_table_lookup(declarations->macros, alias));
    }
    size_t length = strlen(name);
    while (length > 0 && g_ascii_isdigit(name[length - 1]))
        length--;
    const guint64 count = name[length] ? g_ascii_strtoull(name + length, NULL, 10) : 1;
    name[length] = '\0';
    const bool is_cuda = declarations->source && declarations->source->is_cuda_c;
    *lanes = count == 3 && !is_cuda ? 4 : (uint32_t)count; // OpenCL pads it.
    return count > 0 && count <= MAX_LANES ? type_from_name(name) : KS_STRUCT;
}

static char *text_between(const Token *first, const Token *end) {
    GString *text = g_string_new(NULL);
    for (const Token *token = first; token < end; token++)
        g_string_append_printf(text, "%s%.*s", token > first ? " " : "", (int)token->length,
                               token->start);
    return g_string_free(text, FALSE);
}

static bool is_word(const Token *token) {
    return token->length > 0 && (g_ascii_isalpha(*token->start) || *token->start == '_');
}

// Returns the type that the statement from `first` on declares `name` with, for the caller to free.
static char *declared_type(const Token *first, const Token *name) {
    const Token *end = first;
    while (end < name && is_word(end) && (is_word(end + 1) || token_is(end + 1, "*")))
        end++;
    g_autofree char *base = text_between(first, end);
    return g_strconcat(base, token_is(name - 1, "*") ? "*" : "", NULL);
}

// Returns the '{' of `struct NAME {…}` or of `typedef struct {…} NAME`, or NULL.
static const Token *find_struct(const Declarations *declarations, const char *name) {
    const Token *first = (Token *)declarations->tokens->data;
    const Token *open = NULL;
    for (const Token *token = first + 1; first->length > 0 && token->length > 0; token++) {
        open = token_is(token, "{") ? token : open;
        if (token_is(token, name) && token_is(token + 1, "{"))
            return token + 1;
        if (token_is(token, name) && token_is(token - 1, "}") && token_is(token + 1, ";"))
            return open;
    }
    return NULL;
}

// What the members of a struct have in common.
typedef struct {
    bool are_numbers; // So there is no pointer among them.
    KsType type;      // KS_STRUCT unless all are single numbers of one type.
    uint32_t count;
} Members;

static Members members_of(const Declarations *declarations, const char *type) {
    g_autofree char *name = element_of(type);
    const Token *open = find_struct(declarations, name);
    Members members = {open != NULL, KS_STRUCT};
    bool are_alike = true;
    for (const Token *token = open, *statement = open + (open != NULL);
         members.are_numbers && token->length > 0 && !token_is(token, "}"); token++) {
        are_alike &= !token_is(token, "[") && !token_is(token, ":");
        members.are_numbers = !token_is(token, "*") && !token_is(token, "(");
        if (!token_is(token, ";") && !token_is(token, ","))
            continue;
        g_autofree char *declared = declared_type(statement, token - 1);
        uint32_t lanes = 0;
        const KsType number = number_type(declarations, declared, &lanes);
        members.are_numbers = number != KS_STRUCT;
        are_alike &= lanes == 1 && (members.count++ == 0 || number == members.type);
        members.type = number;
        statement = token_is(token, ";") ? token + 1 : statement;
    }
    members.type = members.are_numbers && are_alike ? members.type : KS_STRUCT;
    return members;
}

// Whether a word looks like an address near one that the launch was given.
static bool holds_pointers(const CapturedLaunch *launch, const CapturedBuffer *buffer) {
    const uint64_t reach = (uint64_t)1 << 43;
    uint64_t given = 0;
    EACH_ARGUMENT(launch, argument)
    EACH_IN(KsCapturedPointer, argument->pointers, pointer)
    memcpy(&given, (const char *)g_bytes_get_data(argument->bytes, NULL) + pointer->byte,
           sizeof given);
    size_t size = 0;
    const uint64_t *words = g_bytes_get_data(buffer->before, &size);
    for (size_t i = 0; given > reach && i < size / sizeof *words; i++)
        if (words[i] - given + reach < 2 * reach && words[i] % sizeof(int) == 0)
            return true;
    return false;
}

// A struct whose members differ in type is kept as its 32-bit words, or else as its bytes.
static void set_type(CapturedLaunch *launch, CapturedBuffer *buffer,
                     const Declarations *declarations, const char *type) {
    const size_t size = g_bytes_get_size(buffer->before);
    buffer->type = number_type(declarations, type, &buffer->lanes);
    const Members members = members_of(declarations, type);
    if (buffer->type == KS_STRUCT && members.count <= MAX_LANES) {
        buffer->type = members.type;
        buffer->lanes = members.count;
    }
    if (buffer->type != KS_STRUCT && size % (type_size(buffer->type) * buffer->lanes) == 0)
        return;
    buffer->type = size % sizeof(uint32_t) == 0 ? KS_U32 : KS_U8;
    buffer->lanes = 1;
    if (declarations->source && declarations->source->is_cuda_c && !launch->obstacle &&
        !members.are_numbers && holds_pointers(launch, buffer))
        launch->obstacle = g_strdup("pointers that are stored in a buffer");
}

// Declarations.

static char *type_of_variable(const Declarations *declarations, const char *name) {
    const Token *first = NULL;
    for (const Token *token = (Token *)declarations->tokens->data; token->length > 0; token++) {
        if (token_is(token, "__constant__") || token_is(token, "__device__"))
            first = token + 1;
        else if (token_is(token, ";") || token_is(token, "("))
            first = NULL;
        else if (first && token_is(token, name))
            return declared_type(first, token);
    }
    return NULL;
}

// Returns the name of a struct's pointer with that index, and gives its type. It returns NULL
// unless the struct has as many pointers as were found in the argument.
static const Token *find_member(const Declarations *declarations, const CapturedArgument *argument,
                                unsigned index, char **type) {
    g_autofree char *struct_name = element_of(argument->type);
    const Token *open = find_struct(declarations, struct_name);
    const Token *found[2] = {NULL}; // The statement, and the name.
    unsigned count = 0;
    for (const Token *token = open, *statement = open + (open != NULL);
         token && token->length > 0 && !token_is(token, "}") && !token_is(token, "("); token++) {
        statement = token_is(token, ";") ? token + 1 : statement;
        if (token_is(token, "*") && is_word(token + 1) && count++ == index)
            memcpy(found, (const Token *[]){statement, token + 1}, sizeof found);
    }
    if (count != argument->pointers->len || !found[1])
        return NULL;
    *type = declared_type(found[0], found[1]);
    return found[1];
}

// Names.

static const Signature *find_signature(const Declarations *declarations,
                                       const CapturedLaunch *launch) {
    g_autofree char *name = demangled_short_name(launch->kernel, false);
    const GPtrArray *signatures = declarations->source ? declarations->source->signatures : NULL;
    for (unsigned i = 0; signatures && i < signatures->len; i++) {
        const Signature *signature = signatures->pdata[i];
        if (g_str_equal(signature->name, name) &&
            signature->parameters->len == launch->arguments->len)
            return signature;
    }
    return NULL;
}

// The symbol has the better types, as it spells out typedefs and a template's parameters.
static void name_arguments(const CapturedLaunch *launch, const Declarations *declarations) {
    const Signature *signature = find_signature(declarations, launch);
    g_auto(GStrv) types = demangled_parameters(launch->kernel);
    for (unsigned i = 0; i < launch->arguments->len; i++) {
        CapturedArgument *argument = &g_array_index(launch->arguments, CapturedArgument, i);
        const KernelParameter *parameter =
            signature ? &g_array_index(signature->parameters, KernelParameter, i) : NULL;
        if (!argument->name)
            argument->name =
                parameter ? g_strdup(parameter->name) : g_strdup_printf("argument%u", i + 1);
        if (!argument->type && g_strv_length(types) == launch->arguments->len)
            argument->type = g_strdup(types[i]);
        if (!argument->type)
            argument->type = g_strconcat(parameter ? parameter->type_text : "",
                                         parameter && parameter->is_pointer ? "*" : "", NULL);
    }
}

static void name_buffers_of(CapturedLaunch *launch, const CapturedArgument *argument,
                            const Declarations *declarations) {
    const bool is_struct = !strchr(argument->type, '*');
    for (unsigned i = 0; i < argument->pointers->len; i++) {
        CapturedBuffer *buffer =
            &g_array_index(launch->buffers, CapturedBuffer,
                           g_array_index(argument->pointers, KsCapturedPointer, i).buffer);
        if (buffer->name)
            continue;
        g_autofree char *member_type = NULL;
        const Token *member =
            is_struct ? find_member(declarations, argument, i, &member_type) : NULL;
        buffer->name =
            member ? g_strdup_printf("%s_%.*s", argument->name, (int)member->length, member->start)
                   : g_strdup(argument->name);
        set_type(launch, buffer, declarations, is_struct ? member_type : argument->type);
    }
}

static void demangle_in_place(char **symbol) {
    g_autofree char *mangled = *symbol;
    *symbol = demangle(mangled);
}

void captured_launch_name(CapturedLaunch *launch, const Declarations *declarations) {
    demangle_in_place(&launch->kernel);
    name_arguments(launch, declarations);
    EACH_BUFFER(launch, buffer) {
        if (!buffer->variable)
            continue;
        demangle_in_place(&buffer->variable);
        buffer->name = demangled_short_name(buffer->variable, false);
        g_autofree char *type = type_of_variable(declarations, buffer->name);
        g_autofree char *array_type = g_strconcat(type ? type : "", "*", NULL);
        set_type(launch, buffer, declarations, array_type);
    }
    EACH_ARGUMENT(launch, argument)
    name_buffers_of(launch, argument, declarations);
}
