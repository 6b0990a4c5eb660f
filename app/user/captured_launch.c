#include "user/captured_launch.h"

static void argument_clear(void *data) {
    const CapturedArgument *argument = data;
    g_bytes_unref(argument->bytes);
    g_free(argument->name);
    g_free(argument->type);
    g_array_unref(argument->pointers);
}

static void buffer_clear(void *data) {
    const CapturedBuffer *buffer = data;
    g_bytes_unref(buffer->before);
    g_bytes_unref(buffer->after);
    g_free(buffer->variable);
    g_free(buffer->name);
}

CapturedLaunch *captured_launch_new(void) {
    CapturedLaunch *launch = g_new0(CapturedLaunch, 1);
    launch->arguments = g_array_new(FALSE, TRUE, sizeof(CapturedArgument));
    launch->buffers = g_array_new(FALSE, TRUE, sizeof(CapturedBuffer));
    g_array_set_clear_func(launch->arguments, argument_clear);
    g_array_set_clear_func(launch->buffers, buffer_clear);
    return launch;
}

void captured_launch_free(CapturedLaunch *launch) {
    char *texts[] = {launch->kernel,  launch->device, launch->source,
                     launch->options, launch->folder, launch->obstacle};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_array_unref(launch->arguments);
    g_array_unref(launch->buffers);
    g_free(launch);
}

static bool take_text(char **text, GBytes *bytes) {
    g_free(*text);
    *text = g_strndup(g_bytes_get_size(bytes) > 0 ? g_bytes_get_data(bytes, NULL) : "",
                      g_bytes_get_size(bytes));
    return true;
}

static bool take_struct(void *value, size_t size, GBytes *bytes) {
    return g_bytes_get_size(bytes) == size && memcpy(value, g_bytes_get_data(bytes, NULL), size);
}

static bool describe_argument(const CapturedLaunch *launch, uint64_t field, GBytes *bytes) {
    if (launch->arguments->len == 0)
        return false;
    CapturedArgument *argument =
        &g_array_index(launch->arguments, CapturedArgument, launch->arguments->len - 1);
    if (field == KS_FIELD_NAME || field == KS_FIELD_TYPE)
        return take_text(field == KS_FIELD_NAME ? &argument->name : &argument->type, bytes);
    if (field == KS_FIELD_LOCAL)
        return take_struct(&argument->local_bytes, sizeof argument->local_bytes, bytes);
    KsCapturedPointer pointer;
    return take_struct(&pointer, sizeof pointer, bytes) && pointer.buffer < launch->buffers->len &&
           pointer.byte + sizeof(uint64_t) <= g_bytes_get_size(argument->bytes) &&
           g_array_append_val(argument->pointers, pointer);
}

bool captured_launch_add(CapturedLaunch *launch, uint64_t field, GBytes *bytes) {
    char **const texts[] = {&launch->kernel,  &launch->device, &launch->source,
                            &launch->options, &launch->folder, &launch->obstacle};
    CapturedBuffer *buffers = (CapturedBuffer *)launch->buffers->data;
    if (field < G_N_ELEMENTS(texts))
        return take_text(texts[field], bytes);
    switch (field) {
    case KS_FIELD_GRID:
        return take_struct(&launch->grid, sizeof launch->grid, bytes);
    case KS_FIELD_ARGUMENT:
        return g_array_append_vals(
            launch->arguments,
            &(CapturedArgument){g_bytes_ref(bytes),
                                .pointers = g_array_new(FALSE, FALSE, sizeof(KsCapturedPointer))},
            1);
    case KS_FIELD_BEFORE:
        return g_array_append_vals(launch->buffers, &(CapturedBuffer){g_bytes_ref(bytes)}, 1);
    case KS_FIELD_VARIABLE:
        return buffers && take_text(&buffers[launch->buffers->len - 1].variable, bytes);
    case KS_FIELD_STARTED:
        return launch->has_started = true;
    case KS_FIELD_AFTER:
        return launch->results < launch->buffers->len &&
               (buffers[launch->results++].after = g_bytes_ref(bytes));
    case KS_FIELD_FINISHED:
        return launch->has_finished = launch->results == launch->buffers->len;
    case KS_FIELD_REJECTED:
        return launch->was_rejected = true;
    default:
        return field <= KS_FIELD_POINTER && describe_argument(launch, field, bytes);
    }
}
