#include "user/sketch_declaration.h"

Formula declaration_formula(Declaration *declaration) {
    return sketch_keep(declaration->sketch, phrase_formula(&declaration->phrase));
}

const SketchBuffer *declaration_buffer(Declaration *declaration) {
    const Word name = phrase_name(&declaration->phrase, "a buffer's name");
    const SketchBuffer *buffer = sketch_buffer(declaration->sketch, name.text);
    if (!buffer)
        phrase_refuse(&declaration->phrase,
                      "there is no buffer '%s'; declare it, as in '//: buffer float %s[256]'",
                      name.text, name.text);
    return buffer;
}

KsParam *declaration_add_param(Declaration *declaration, KsParam param) {
    Sketch *sketch = declaration->sketch;
    if (sketch->sim.params_count == MOST_PARAMS)
        phrase_refuse(&declaration->phrase, "a sketch may have %d parameters", MOST_PARAMS);
    if (declaration->phrase.error)
        return NULL;
    param.offset = sizeof(double) * sketch->sim.params_count;
    param.name = sketch_keep(sketch, g_strdup(param.name));
    sketch->params[sketch->sim.params_count] = param;
    return &sketch->params[sketch->sim.params_count++];
}
