#include "core/controls.h"

bool controls_say(const Controls *controls, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    controls->tell(controls->listener, false, text);
    return true;
}

void controls_warn(const Controls *controls, const char *text) {
    controls->tell(controls->listener, true, text);
}
