#include "compile/kernel_signature.h"

#include <string.h>

static bool is_qualifier(const Token *token) {
    static const char *const qualifiers[] = {"global", "constant", "local",    "private",
                                             "const",  "volatile", "restrict", "restrict__"};
    for (size_t i = 0; i < G_N_ELEMENTS(qualifiers); i++)
        if (token_is_keyword(token, qualifiers[i]))
            return true;
    return false;
}

static KsType type_of(const char *text, bool is_pointer) {
    g_autofree char *name = g_strdup(text);
    const size_t length = strlen(name);
    if (is_pointer && length > 0 && strchr("24", name[length - 1]))
        name[length - 1] = '\0';
    return type_from_name(name);
}

// Parses one parameter from the tokens `first` up to `end`. Its name is the last token before any
// array brackets, default value or attribute.
static KernelParameter parse_parameter(const Token *first, const Token *end) {
    const Token *name = first + 1;
    while (name + 1 < end && !token_is(name + 1, "[") && !token_is(name + 1, "=") &&
           !token_is(name + 1, "__attribute__"))
        name++;
    KernelParameter parameter = {.name = g_strndup(name->start, name->length)};
    GString *type = g_string_new(NULL);
    for (const Token *token = first; token < name; token++) {
        parameter.is_const |= !parameter.is_pointer &&
                              (token_is(token, "const") || token_is_keyword(token, "constant"));
        parameter.is_local |= token_is_keyword(token, "local");
        if (token_is(token, "*"))
            parameter.is_pointer = true;
        else if (!is_qualifier(token))
            g_string_append_printf(type, "%s%.*s", type->len > 0 ? " " : "", (int)token->length,
                                   token->start);
    }
    parameter.is_pointer |= token_is(name + 1, "[");
    parameter.type_text = g_string_free(type, FALSE);
    parameter.type = type_of(parameter.type_text, parameter.is_pointer);
    parameter.is_image = g_str_has_suffix(parameter.type_text, "image2d_t");
    parameter.is_sampler = g_str_equal(parameter.type_text, "sampler_t");
    parameter.is_pointer |= parameter.is_image;
    if (parameter.is_image)
        parameter.is_const = !strstr(parameter.type_text, "write");
    if (parameter.is_sampler)
        parameter.type = KS_U32;
    return parameter;
}

static void parameter_clear(void *data) {
    const KernelParameter *parameter = data;
    g_free(parameter->name);
    g_free(parameter->type_text);
}

Signature *signature_new(char *name, char *place) {
    Signature *signature = g_new0(Signature, 1);
    signature->name = name;
    signature->place = place;
    signature->parameters = g_array_new(FALSE, FALSE, sizeof(KernelParameter));
    g_array_set_clear_func(signature->parameters, parameter_clear);
    return signature;
}

void signature_free(void *signature) {
    Signature *own = signature;
    g_free(own->name);
    g_free(own->symbol);
    g_free(own->place);
    g_array_unref(own->parameters);
    g_free(own);
}

Signature *signature_parse(const char *text, const Token *keyword) {
    const Token *token = keyword + 1;
    while (token_is(token, "__attribute__") || token_is(token, "__launch_bounds__") ||
           token_is(token, "void") || token_is(token, "static"))
        token = *token->start == '_' ? token_after_brackets(token + 1) : token + 1;
    if (token_ends_head(token) || !token_is(token + 1, "("))
        return NULL;

    Signature *signature =
        signature_new(g_strndup(token->start, token->length), token_place(text, token));
    const Token *close = token_after_brackets(token + 1) - 1;
    const Token *first = token + 2;
    for (const Token *at = first; at <= close; at++) {
        if (at != close && !token_is(at, ","))
            continue;
        if (at - first >= 2) {
            const KernelParameter parameter = parse_parameter(first, at);
            g_array_append_val(signature->parameters, parameter);
        }
        first = at + 1;
    }
    return signature;
}

static bool check_count(const Signature *signature, size_t given, GError **error) {
    return given == signature->parameters->len ||
           refusal(error, "%s: kernel %s takes %u arguments, but its launch gives %zu",
                   signature->place, signature->name, signature->parameters->len, given);
}

static bool refuse_parameter(const Signature *signature, const KernelParameter *parameter,
                             bool gets_buffer, const char *given, GError **error) {
    return refusal(error, "%s: kernel %s takes '%s %s%s', but its launch gives %s%s",
                   signature->place, signature->name, parameter->type_text,
                   parameter->is_pointer ? "*" : "", parameter->name,
                   gets_buffer ? "a buffer of " : "", given);
}

static bool parameter_accepts(const KernelParameter *parameter, const KsArgument *argument) {
    if (!parameter->is_pointer || parameter->is_local)
        return argument->type == (parameter->is_local ? KS_U32 : parameter->type);
    if (argument->type != KS_BUFFER)
        return false;
    const KsBuffer *buffer = *(const KsBuffer *const *)argument->value;
    return parameter->type == KS_STRUCT || buffer->is_raw ||
           (buffer->type == KS_BITS ? parameter->type == KS_U32 || parameter->type == KS_U16
                                    : parameter->type == buffer->type);
}

bool signature_accepts(const Signature *signature, const KsArgument *arguments, size_t count,
                       GError **error) {
    if (!check_count(signature, count, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        const KernelParameter *parameter =
            &g_array_index(signature->parameters, KernelParameter, i);
        const bool is_buffer = arguments[i].type == KS_BUFFER;
        const KsType given =
            is_buffer ? (*(const KsBuffer *const *)arguments[i].value)->type : arguments[i].type;
        if (!parameter_accepts(parameter, &arguments[i]))
            return refuse_parameter(signature, parameter, is_buffer, type_name(given), error);
    }
    return true;
}

// A pointer to a struct is compatible with any other pointer, as it is at a launch.
static bool parameter_is_compatible(const KernelParameter *edited,
                                    const KernelParameter *original) {
    if (edited->is_pointer != original->is_pointer || edited->is_local != original->is_local)
        return false;
    if (edited->type == KS_STRUCT && !edited->is_pointer)
        return g_str_equal(edited->type_text, original->type_text);
    return edited->type == original->type ||
           (edited->is_pointer && (edited->type == KS_STRUCT || original->type == KS_STRUCT));
}

bool signature_is_compatible(const Signature *edited, const Signature *original, GError **error) {
    if (!check_count(edited, original->parameters->len, error))
        return false;
    for (unsigned i = 0; i < edited->parameters->len; i++) {
        const KernelParameter *parameter = &g_array_index(edited->parameters, KernelParameter, i);
        const KernelParameter *given = &g_array_index(original->parameters, KernelParameter, i);
        if (!parameter_is_compatible(parameter, given))
            return refuse_parameter(edited, parameter, given->is_pointer, given->type_text, error);
    }
    return true;
}

bool signature_merge(Signature *first, const Signature *other, GError **error) {
    if (!signature_is_compatible(other, first, NULL))
        return refusal(error,
                       "%s: kernel %s has other arguments at %s; rename one, or comment it out",
                       other->place, other->name, first->place);
    for (unsigned i = 0; i < first->parameters->len; i++)
        g_array_index(first->parameters, KernelParameter, i).is_const &=
            g_array_index(other->parameters, KernelParameter, i).is_const;
    return true;
}
