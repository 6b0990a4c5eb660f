#include "debug/element.h"
#include "core/buffer_set.h"

#include <string.h>

// Adds the place of a field or a component to the index of an element's first number.
static bool add_field(Element *element, const char *field, GError **error) {
    static const char *const components[] = {"x", "y", "z", "w"};
    const StructLayout *layout = buffer_layout(element->buffer);
    const size_t lanes = element->shape.size[element->shape.rank - 1];
    for (uint32_t i = 0; layout && i < layout->count; i++) {
        const StructNumber *number = &layout->numbers[i];
        if (g_str_has_prefix(number->name.text, field) &&
            strchr(".[", number->name.text[strlen(field)])) {
            element->index += number->offset / type_size(element->buffer->type);
            return true;
        }
    }
    const int component = element->buffer->is_compound && !layout
                              ? names_find(NAMES(components, MIN(lanes, 4)), field, "", NULL)
                              : -1;
    element->index += (size_t)MAX(component, 0);
    return component >= 0 ||
           refusal(error, "an element of '%s' has no '%s'", element->buffer->name, field);
}

// The indices go through all the dimensions, or one counts through the whole buffer. In a buffer of
// vectors or structs they may leave out the last, and so name a whole element.
bool element_parse(const char *text, const KsSim *sim, const KsShape *shapes, Element *element,
                   GError **error) {
    const char *dot = strchr(text, '.');
    g_autofree char *spaced = g_strdelimit(g_strndup(text, strcspn(text, ".")), "[],", ' ');
    g_auto(GStrv) words = split_words(spaced);
    const int buffer = buffer_find(sim, words[0] ? words[0] : "", error);
    if (buffer < 0)
        return false;
    const size_t count = g_strv_length(words) - 1;
    *element = (Element){sim->buffers[buffer], shapes ? shapes[buffer] : (KsShape){0}};
    KsShape shape = element->shape;
    const size_t lanes =
        element->buffer->is_compound && count < shape.rank ? shape.size[--shape.rank] : 1;
    shape = count == 1 ? KS_SHAPE(shape_count(element->shape) / lanes) : shape;
    g_autofree char *sizes = shape_text(element->shape);
    if (shapes && count != shape.rank && (count > 0 || shape_count(element->shape) > lanes))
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
    element->index *= lanes;
    if (shapes && dot && lanes == 1 && !buffer_layout(element->buffer))
        return refusal(error, "%s is one number, and has no '%s'", words[0], dot + 1);
    return !shapes || !dot || add_field(element, dot + 1, error);
}

size_t element_offset(Element element) {
    return values_bit((Values){element.buffer->type, element.shape}, element.index) / 8;
}

char *element_name(Element element) {
    const StructLayout *layout = buffer_layout(element.buffer);
    const StructNumber *field =
        layout ? struct_number_at(layout, element_offset(element) % layout->size) : NULL;
    if (field && element.shape.rank > 1 && layout->size > type_size(element.buffer->type)) {
        const size_t lanes = element.shape.size[--element.shape.rank];
        return g_strconcat(element.buffer->name,
                           shape_index_text(element.shape, element.index / lanes).text, ".",
                           field->name.text, NULL);
    }
    return g_strconcat(element.buffer->name, shape_index_text(element.shape, element.index).text,
                       NULL);
}
