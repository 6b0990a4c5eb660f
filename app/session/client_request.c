#include "session/client_request.h"

void client_request_free(void *request) {
    ClientRequest *own = request;
    g_clear_pointer(&own->command, command_free);
    g_clear_pointer(&own->profiler, profiler_free);
    if (own->free_data)
        own->free_data(own->data);
    g_clear_error(&own->error);
    g_free(own->notice);
    g_free(own->warnings);
    g_free(own);
}
