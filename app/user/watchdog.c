#include "user/watchdog.h"

#include <math.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/system.h"

static const double max_poll_gap_seconds = 0.5;

void *shared_page(int descriptor, size_t size) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *fenced = mmap(NULL, size + 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void *shared =
        fenced == MAP_FAILED
            ? MAP_FAILED
            : mmap(fenced + page, size, PROT_READ | PROT_WRITE,
                   MAP_FIXED | MAP_SHARED | (descriptor < 0 ? MAP_ANONYMOUS : 0), descriptor, 0);
    return shared == MAP_FAILED ? NULL : shared;
}

bool watchdog_is_stuck(Watchdog *watchdog) {
    const uint32_t beats = watchdog->heartbeat->beats;
    const double time = now();
    const bool is_same_launch = beats == watchdog->beats && beats % 2 == 1;
    const double weight = watchdog->heartbeat->is_building
                              ? watchdog->limit / fmax(watchdog->limit, MAX_BUILD_SECONDS)
                              : 1;
    watchdog->launch_seconds =
        is_same_launch ? watchdog->launch_seconds +
                             weight * fmin(time - watchdog->last_poll_time, max_poll_gap_seconds)
                       : 0;
    watchdog->beats = beats;
    watchdog->last_poll_time = time;
    return watchdog->limit > 0 && watchdog->launch_seconds > watchdog->limit;
}

char *watchdog_explain_ending(const Watchdog *watchdog, bool was_stuck, int status) {
    const Heartbeat *heartbeat = watchdog->heartbeat;
    g_autofree char *kernel =
        g_strdup_printf("kernel %.*s (%.*s)%s", (int)sizeof heartbeat->kernel, heartbeat->kernel,
                        (int)sizeof heartbeat->place, heartbeat->place,
                        heartbeat->has_others ? OR_ANOTHER_KERNEL "," : "");
    if (was_stuck)
        return g_strdup_printf(
            "%s was still running after %s s; look for an endless loop, or raise "
            "--time-limit",
            kernel, format_exact(watchdog->limit).text);
    const int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    const char *how = number ? g_strsignal(number) : "It ended abruptly";
    if (heartbeat->kernel[0] == '\0')
        return g_strdup_printf("the program crashed before any of your kernels had run (%s)", how);
    if (heartbeat->beats % 2 == 0)
        return g_strdup_printf("the program crashed (%s) after %s, which may have written outside "
                               "its buffers; --check finds that",
                               how, kernel);
    return g_strdup_printf(
        "%s crashed (%s)%s", kernel, how,
        number == SIGSEGV || number == SIGBUS ? "; look for an index out of range" : "");
}
