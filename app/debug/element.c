#include "debug/element.h"

#include <string.h>

bool element_parse(const char *text, const KsSim *sim, const KsShape *shapes, Element *element,
                   GError **error) {
    g_autofree char *spaced = g_strdelimit(g_strdup(text), "[],", ' ');
    g_auto(GStrv) words = split_words(spaced);
    const int buffer = buffer_find(sim, words[0] ? words[0] : "", error);
    if (buffer < 0)
        return false;
    const size_t count = g_strv_length(words) - 1;
    *element = (Element){sim->buffers[buffer], shapes ? shapes[buffer] : (KsShape){0}};
    const KsShape shape = count == 1 ? KS_SHAPE(shape_count(element->shape)) : element->shape;
    g_autofree char *sizes = shape_text(element->shape);
    if (shapes && count != shape.rank && (count > 0 || shape_count(shape) > 1))
        return refusal(error, "'%s' has the shape %s, so name an element as in %s%s", words[0],
                       sizes, words[0], shape_index_text(element->shape, 0).text);
    for (size_t axis = 0; axis < count; axis++) {
        uint64_t index = 0;
        if (!parse_count(words[axis + 1], "an index", INT64_MAX, &index, error))
            return false;
        if (shapes && index >= shape.size[axis])
            return refusal(error, "%s is outside '%s', which has the shape %s", text, words[0],
                           sizes);
        element->index = shapes ? element->index * shape.size[axis] + index : 0;
    }
    return true;
}

size_t element_offset(Element element) {
    return values_bit((Values){element.buffer->type, element.shape}, element.index) / 8;
}

char *element_name(Element element) {
    return g_strconcat(element.buffer->name, shape_index_text(element.shape, element.index).text,
                       NULL);
}
