#include "debug/finding.h"

void finding_make(Finding *finding, const KsBuffer *buffer, size_t index, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!finding->text)
        *finding = (Finding){g_strdup_vprintf(format, arguments), buffer, index};
    va_end(arguments);
}
