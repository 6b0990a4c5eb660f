// One element of a sim's buffer, as the user names it: "c[3, 4]", "c[3][4]", or "c[196]" with a
// flat index.
#ifndef DEBUG_ELEMENT_H
#define DEBUG_ELEMENT_H

#include "core/buffer_set.h"

typedef struct {
    const KsBuffer *buffer;
    KsShape shape;
    size_t index; // A flat one, as in values.h.
} Element;

// `shapes` has one for each of the sim's buffers. If it is NULL, the indices are not checked.
bool element_parse(const char *text, const KsSim *sim, const KsShape *shapes, Element *element,
                   GError **error);

// Returns the offset of the byte that the element begins in.
size_t element_offset(Element element);

// Returns such a name, for the caller to free.
char *element_name(Element element);

#endif
