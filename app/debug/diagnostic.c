#include "debug/diagnostic.h"

void diagnostic_set(Diagnostic *diagnostic, Fault fault, const KsBuffer *buffer, size_t index,
                    const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!diagnostic->text)
        *diagnostic = (Diagnostic){g_strdup_vprintf(format, arguments), buffer, index, fault};
    va_end(arguments);
}
