#include "user/sketch_data.h"
#include "user/sketch_structs.h"

#include <string.h>

enum { MAX_INT = 2000000000 };
static const double max_real = 1e30;

static void check_name_is_free(Declaration *declaration, const char *name, bool is_param) {
    const Sketch *sketch = declaration->sketch;
    const bool is_reserved = is_param ? names_match(name, "speed") || names_match(name, "kernel") ||
                                            names_match(name, "view")
                                      : names_match(name, "scene") || names_match(name, "step");
    if (is_reserved)
        parser_refuse(&declaration->parser, "every sim has a '%s' already; choose another name",
                      name);
    for (size_t i = 0; i < sketch->sim.params_count + sketch->sim.buffers_count; i++) {
        const size_t params = sketch->sim.params_count;
        if (names_match(name, i < params ? sketch->params[i].name
                                         : sketch->buffer_list[i - params]->name))
            parser_refuse(&declaration->parser, "'%s' is declared twice", name);
    }
}

static const char *read_help(Declaration *declaration) {
    const char *help = sketch_intern(declaration->sketch, parser_quoted(&declaration->parser));
    return help ? help : "";
}

static bool is_taken_as_float(const Sketch *sketch, const char *name) {
    for (unsigned i = 0; i < sketch->source->signatures->len; i++) {
        const GArray *parameters = ((Signature *)sketch->source->signatures->pdata[i])->parameters;
        for (unsigned j = 0; j < parameters->len; j++) {
            const KernelParameter *parameter = &g_array_index(parameters, KernelParameter, j);
            uint32_t lanes = 0;
            if (!parameter->is_pointer && g_str_equal(parameter->name, name) &&
                type_is_float(sketch_type(sketch, parameter->type_text, &lanes)))
                return true;
        }
    }
    return false;
}

// Rounds down to 1, 2 or 5 times a power of ten.
static double round_step(double rough_step) {
    const double power = pow(10, floor(log10(rough_step)));
    return power * (rough_step >= 5 * power ? 5 : rough_step >= 2 * power ? 2 : 1);
}

// NAME = DEFAULT [, LOW to HIGH] ["help"]
void declare_param(Declaration *declaration) {
    LineParser *parser = &declaration->parser;
    const bool says_real = parser_accept(parser, "float") || parser_accept(parser, "double");
    const bool says_whole =
        !says_real && (parser_accept(parser, "int") || parser_accept(parser, "uint"));
    const ShortString name = parser_name(parser, "a parameter's name");
    check_name_is_free(declaration, name.text, true);
    parser_expect(parser, "=");
    ExpressionValue values[3] = {parser_evaluate(parser), {-MAX_INT, true}, {MAX_INT, true}};
    if (parser->at[0] == ',' && g_ascii_isdigit(parser->at[1]))
        parser_refuse(parser,
                      "write a decimal point as in C, or a space after the comma of a range");
    const bool has_range = parser_accept(parser, ",") || parser_accept(parser, "from");
    if (has_range) {
        values[1] = parser_evaluate(parser);
        parser_expect(parser, "to");
        values[2] = parser_evaluate(parser);
    }
    const bool is_whole =
        says_whole || (!says_real && values[0].is_whole && values[1].is_whole &&
                       values[2].is_whole && !is_taken_as_float(declaration->sketch, name.text));
    const double limit = is_whole ? MAX_INT : max_real;
    KsParam param = {name.text,
                     read_help(declaration),
                     is_whole ? KS_PARAM_INT : KS_PARAM_REAL,
                     .initial = values[0].value,
                     .min = has_range ? values[1].value : -limit,
                     .max = has_range ? values[2].value : limit};
    if (!(param.min >= -limit && param.max <= limit))
        parser_refuse(parser, "its range may reach %s at most", format_exact(limit).text);
    if (!(param.initial >= param.min && param.initial <= param.max))
        parser_refuse(parser, "the default must be from %s to %s", format_exact(param.min).text,
                      format_exact(param.max).text);
    if (is_whole && param.initial != floor(param.initial))
        parser_refuse(parser, "an int's default must be a whole number");
    const double rough_step = fmin(param.initial != 0 ? fabs(param.initial) / 10 : 0.1,
                                   param.max > param.min ? (param.max - param.min) / 20 : 1);
    param.step = is_whole ? fmax(1, round_step(rough_step)) : round_step(rough_step);
    declaration_add_param(declaration, param);
}

static bool is_never_shown(G_GNUC_UNUSED const void *params) {
    return false;
}

// A size that is a bare number becomes a hidden parameter, so that --load can change it.
static Expression read_size(Declaration *declaration, const char *buffer, size_t axis,
                            bool may_add_param) {
    Sketch *sketch = declaration->sketch;
    declaration->scope.used = 0;
    const Expression size = declaration_expression(declaration);
    for (size_t i = 0; i < sketch->sim.params_count; i++) {
        KsParam *param = &sketch->params[i];
        param->restarts |= declaration->scope.used >> i & 1;
        if (g_str_equal(param->name, size) && param->kind == KS_PARAM_INT)
            *param = (KsParam){
                param->name,   param->help,      KS_PARAM_INT,
                param->offset, param->initial,   fmin(fmax(param->min, 1), param->initial),
                param->max,    .restarts = true, .applies = param->applies};
    }
    guint64 number = 0;
    if (!may_add_param || !g_ascii_string_to_unsigned(size, 10, 1, MAX_INT, &number, NULL))
        return size;
    g_autofree char *name = g_strdup_printf("%.32s_size%zu", buffer, axis);
    check_name_is_free(declaration, name, true);
    const KsParam *param = declaration_add_param(
        declaration,
        (KsParam){name, "A size of that buffer.", KS_PARAM_INT, .initial = (double)number, .min = 1,
                  .max = MAX_INT, .restarts = true, .applies = is_never_shown});
    return param ? param->name : size;
}

// Buffers whose sizes are written alike keep the same shape.
static void read_sizes(Declaration *declaration, SketchBuffer *buffer) {
    LineParser *parser = &declaration->parser;
    g_autoptr(GString) written = g_string_new(NULL);
    for (const char *at = parser->at; *at && *at != '"' && !g_str_has_prefix(at, "//"); at++)
        if (!strchr(" \t\r;", *at))
            g_string_append_c(written, *at);
    buffer->written = sketch_intern(declaration->sketch, g_strdup(written->str));
    const SketchBuffer *alike = declaration->sketch->buffers;
    while (alike < buffer && !g_str_equal(alike->written, buffer->written))
        alike++;
    for (bool more = parser_accept(parser, "["); more && !parser->error;) {
        if (buffer->rank + (buffer->lanes > 1) == KS_MAX_RANK) {
            parser_refuse(parser, "a buffer may have %d dimensions, a vector's included",
                          KS_MAX_RANK);
            return;
        }
        const Expression size =
            read_size(declaration, buffer->declared.name, buffer->rank, alike == buffer);
        buffer->sizes[buffer->rank] = alike == buffer ? size : alike->sizes[buffer->rank];
        buffer->rank++;
        more = parser_accept(parser, ",");
        if (!more) {
            parser_expect(parser, "]");
            more = parser_accept(parser, "[");
        }
    }
}

// Structs whose numbers all have one type are stored as vectors of that. Others are stored as
// words.
static void hold_structs(SketchBuffer *buffer, const StructLayout *layout) {
    if (!layout)
        return;
    const KsType uniform = struct_uniform_type(layout);
    buffer->layout = layout;
    buffer->declared.is_raw = uniform == KS_STRUCT;
    buffer->declared.type = uniform != KS_STRUCT ? uniform : layout->size % 4 == 0 ? KS_U32 : KS_U8;
    buffer->lanes = layout->size / (uint32_t)type_size(buffer->declared.type);
}

// TYPE NAME[SIZE]... ["help"]
void declare_buffer(Declaration *declaration, KsRole role) {
    Sketch *sketch = declaration->sketch;
    LineParser *parser = &declaration->parser;
    if (sketch->sim.buffers_count == MAX_BUFFERS) {
        parser_refuse(parser, "a sketch may have %d buffers", MAX_BUFFERS);
        return;
    }
    g_autoptr(GString) type = g_string_new(parser_name(parser, "a type such as 'float'").text);
    ShortString name = parser_name(parser, "a type and then the buffer's name");
    for (; !parser_at_end(parser) && g_ascii_isalpha(*parser->at); name = parser_name(parser, ""))
        g_string_append_printf(type, " %s", name.text);
    check_name_is_free(declaration, name.text, false);
    SketchBuffer *buffer = &sketch->buffers[sketch->sim.buffers_count];
    buffer->declared = (KsBuffer){sketch_intern(sketch, g_strdup(name.text)), "",
                                  sketch_type(sketch, type->str, &buffer->lanes), role};
    buffer->line = declaration->line;
    if (buffer->declared.type == KS_STRUCT)
        hold_structs(buffer, declaration_struct(declaration, type->str));
    buffer->declared.is_compound = buffer->lanes > 1 || buffer->layout;
    read_sizes(declaration, buffer);
    buffer->declared.help = read_help(declaration);
    sketch->buffer_list[sketch->sim.buffers_count++] = &buffer->declared;
    if (role != KS_RESULT || buffer->rank > 0 || buffer->lanes > 1)
        return;
    sketch->observed[sketch->sim.observables_count] = &buffer->declared;
    sketch->observables[sketch->sim.observables_count++] =
        (KsObservable){buffer->declared.name, buffer->declared.help, buffer->declared.name,
                       .scientific = true, .whole = !type_is_float(buffer->declared.type)};
}

// NAME LOW to HIGH [by SPACING]
void declare_random(Declaration *declaration) {
    Sketch *sketch = declaration->sketch;
    LineParser *parser = &declaration->parser;
    const SketchBuffer *buffer = declaration_buffer(declaration);
    if (!buffer)
        return;
    if (buffer->declared.is_raw || buffer->declared.role != KS_STATE)
        parser_refuse(parser, "'random' fills a 'buffer' whose numbers all have one type");
    Expression *range = sketch->buffers[buffer - sketch->buffers].random;
    if (!parser_accept(parser, ","))
        parser_accept(parser, "from");
    range[0] = declaration_expression(declaration);
    parser_expect(parser, "to");
    range[1] = declaration_expression(declaration);
    range[2] = parser_accept(parser, "by") ? declaration_expression(declaration) : NULL;
    sketch->used[0] |= declaration->scope.used;
}

SketchView sketch_default_view(const SketchBuffer *buffer) {
    return (SketchView){buffer, .name = buffer->declared.name,
                        buffer->layout ? buffer->layout->numbers[0]
                                       : (StructNumber){.type = buffer->declared.type}};
}

// Reads what follows the dot: a vector's component, or a struct's field. A field that has several
// numbers stands for the first.
static void read_field(Declaration *declaration, SketchView *view) {
    static const char *const components[] = {"x", "y", "z", "w"};
    LineParser *parser = &declaration->parser;
    const SketchBuffer *buffer = view->buffer;
    parser_at_end(parser);
    const size_t length = strspn(parser->at, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.[]");
    g_autofree char *field = g_strndup(parser->at, length);
    parser->at += length;
    for (uint32_t i = 0; buffer->layout && length > 0 && i < buffer->layout->count; i++) {
        view->number = buffer->layout->numbers[i];
        if (g_str_has_prefix(view->number.name.text, field) &&
            strchr(".[", view->number.name.text[length]))
            return;
    }
    const int component =
        buffer->layout ? -1 : names_find(NAMES(components, MIN(buffer->lanes, 4)), field, "", NULL);
    if (component < 0)
        parser_refuse(parser, "'%s' has no such %s", buffer->declared.name,
                      buffer->layout ? "field" : "component");
    else
        view->number.offset = (uint32_t)((size_t)component * type_size(view->number.type));
}

// Returns how many numbers of its own type follow the view's number directly, itself included.
static uint32_t numbers_from(const SketchView *view) {
    const StructLayout *layout = view->buffer->layout;
    uint32_t count = 0;
    for (uint32_t i = 0; layout && i < layout->count; i++)
        count +=
            layout->numbers[i].type == view->number.type &&
            layout->numbers[i].offset == view->number.offset + count * type_size(view->number.type);
    return layout ? count : view->buffer->lanes;
}

// NAME[.x] [colour | dots] [log] [LOW to HIGH]
void declare_view(Declaration *declaration) {
    Sketch *sketch = declaration->sketch;
    LineParser *parser = &declaration->parser;
    const char *start = parser->at;
    const SketchBuffer *buffer = declaration_buffer(declaration);
    if (!buffer)
        return;
    SketchView view = sketch_default_view(buffer);
    if (*parser->at == '.' && parser_accept(parser, "."))
        read_field(declaration, &view);
    const char *name = view.name =
        parser->error
            ? ""
            : sketch_intern(sketch, g_strstrip(g_strndup(start, (size_t)(parser->at - start))));
    view.form = parser_accept(parser, "colour") || parser_accept(parser, "color") ? AS_COLOURS
                : parser_accept(parser, "dots")                                   ? AS_DOTS
                                                                                  : AS_HEAT_MAP;
    if (numbers_from(&view) < (view.form == AS_COLOURS ? 3 : view.form == AS_DOTS ? 2 : 1))
        parser_refuse(parser, "that view needs a buffer of vectors, such as float4");
    view.is_log = view.form == AS_HEAT_MAP && parser_accept(parser, "log");
    if (parser_accept(parser, "from") || parser_accept(parser, ",") || !parser_at_end(parser)) {
        view.low = declaration_expression(declaration);
        parser_expect(parser, "to");
        view.high = declaration_expression(declaration);
    }
    if (sketch->view_count == MAX_VIEWS)
        parser_refuse(parser, "a sketch may have %d views", MAX_VIEWS);
    if (parser->error)
        return;
    sketch->view_names[sketch->view_count] =
        g_strv_contains(sketch->view_names, name)
            ? sketch_intern(sketch, g_strdup_printf("%s-%zu", name, sketch->view_count + 1))
            : name;
    sketch->views[sketch->view_count++] = view;
}
