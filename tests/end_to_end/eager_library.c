// A library that starts a thread as it loads, as OpenBLAS does where FFmpeg brings it along.
#include <pthread.h>
#include <unistd.h>

static void *idle(void *unused) {
    for (;;)
        pause();
    return unused;
}

__attribute__((constructor)) static void start_thread(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, idle, NULL);
}
