#include "user/vigil.h"

#include <math.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/system.h"

static const double longest_look_away = 0.5;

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

bool vigil_is_stuck(Vigil *vigil) {
    const uint32_t beats = vigil->pulse->beats;
    const double time = now();
    const bool is_same_launch = beats == vigil->beats && beats % 2 == 1;
    const double weight =
        vigil->pulse->is_building ? vigil->limit / fmax(vigil->limit, LONGEST_BUILD_SECONDS) : 1;
    vigil->stuck = is_same_launch
                       ? vigil->stuck + weight * fmin(time - vigil->last_look, longest_look_away)
                       : 0;
    vigil->beats = beats;
    vigil->last_look = time;
    return vigil->limit > 0 && vigil->stuck > vigil->limit;
}

char *vigil_verdict(const Vigil *vigil, bool was_stuck, int status) {
    const Pulse *pulse = vigil->pulse;
    g_autofree char *kernel =
        g_strdup_printf("kernel %.*s (%.*s)", (int)sizeof pulse->kernel, pulse->kernel,
                        (int)sizeof pulse->place, pulse->place);
    if (was_stuck)
        return g_strdup_printf(
            "%s was still running after %s s; look for an endless loop, or raise "
            "--time-limit",
            kernel, format_exact(vigil->limit).text);
    const int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    const char *how = number ? g_strsignal(number) : "It ended abruptly";
    if (pulse->kernel[0] == '\0')
        return g_strdup_printf("the program crashed before any of your kernels had run (%s)", how);
    if (pulse->beats % 2 == 0)
        return g_strdup_printf("the program crashed (%s) after %s, which may have written outside "
                               "its buffers; --check finds that",
                               how, kernel);
    return g_strdup_printf(
        "%s crashed (%s)%s", kernel, how,
        number == SIGSEGV || number == SIGBUS ? "; look for an index out of range" : "");
}
