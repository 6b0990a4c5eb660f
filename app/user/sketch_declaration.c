#include "user/sketch_declaration.h"

Expression declaration_expression(Declaration *declaration) {
    declaration->scope.ambiguous_name = NULL;
    char *text = parser_expression(&declaration->parser);
    if (declaration->scope.ambiguous_name)
        parser_refuse(&declaration->parser,
                      "'%s' is both a built-in value and a buffer; give the buffer another name",
                      declaration->scope.ambiguous_name);
    return sketch_intern(declaration->sketch, text);
}

const SketchBuffer *declaration_buffer(Declaration *declaration) {
    const ShortString name = parser_name(&declaration->parser, "a buffer's name");
    const SketchBuffer *buffer = sketch_buffer(declaration->sketch, name.text);
    if (!buffer)
        parser_refuse(&declaration->parser,
                      "there is no buffer '%s'; declare it, as in '//: buffer float %s[256]'",
                      name.text, name.text);
    return buffer;
}

KsParam *declaration_add_param(Declaration *declaration, KsParam param) {
    Sketch *sketch = declaration->sketch;
    if (sketch->sim.params_count == MAX_PARAMS)
        parser_refuse(&declaration->parser, "a sketch may have %d parameters", MAX_PARAMS);
    if (declaration->parser.error)
        return NULL;
    param.offset = sizeof(double) * sketch->sim.params_count;
    param.name = sketch_intern(sketch, g_strdup(param.name));
    sketch->params[sketch->sim.params_count] = param;
    return &sketch->params[sketch->sim.params_count++];
}

const char *declaration_rest(Declaration *declaration) {
    char *text = g_strstrip(g_utf8_make_valid(declaration->parser.at, -1));
    declaration->parser.at = "";
    return sketch_intern(declaration->sketch, text);
}
