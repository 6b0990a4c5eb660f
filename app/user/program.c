#include "user/program.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "user/deferred_signals.h"
#include "user/program_launch.h"
#include "user/watchdog.h"

// How the program's process has ended. It is shared with the parent.
typedef struct {
    int crash_signal; // Or 0.
    bool has_concluded;
    int status; // What the plan's conclude() has returned.
    FaultLogCopy faults;
} Ending;

// CUDA's calls name no context, so the one program of this process is global. Its threads take
// turns.
static struct {
    const ProgramPlan *plan;
    Ending *ending;
    GRecMutex mutex;
    ProgramFaults faults;
    ProgramMemory memory;
    ProgramKernels kernels;
} program;

#define LOCK \
    G_GNUC_UNUSED g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&program.mutex)

// After a kernel's fault, no call does anything.
#define UNLESS_FAILED(call) (program.kernels.sticky_error ? program.kernels.sticky_error : (call))

static int allocate(void **address, size_t size, int place) {
    LOCK;
    return UNLESS_FAILED(program_allocate(&program.memory, address, size, place));
}

static int pin(void *address, size_t size) {
    LOCK;
    return UNLESS_FAILED(program_pin(&program.memory, address, size));
}

static int release(void *address, int is_pinned) {
    LOCK;
    return UNLESS_FAILED(program_release(&program.memory, address, is_pinned));
}

static int copy(void *to, const void *from, size_t size, int direction) {
    LOCK;
    return UNLESS_FAILED(program_copy(&program.memory, to, from, size, direction));
}

static int fill(void *address, int byte, size_t size) {
    LOCK;
    return UNLESS_FAILED(program_fill(&program.memory, address, byte, size));
}

static int place_of(const void *address) {
    LOCK;
    return program_place_of(&program.memory, address);
}

static void memory_info(size_t *available, size_t *total) {
    LOCK;
    *total = program.memory.total;
    *available = *total - MIN(program.memory.used, *total);
}

static int find_variable(const char *name, void **address, size_t *size) {
    LOCK;
    return program_find_variable(&program.kernels, name, address, size);
}

static int find_kernel(const char *name, size_t *shared_bytes, int *max_threads) {
    return program_find_kernel(&program.kernels, name, shared_bytes, max_threads);
}

static int launch(const char *name, const KsCudaLaunch *given) {
    LOCK;
    return UNLESS_FAILED(program_launch(&program.kernels, name, given));
}

static int sticky_error(void) {
    LOCK;
    return program.kernels.sticky_error;
}

static void reset(void) {
    LOCK;
    program_release_all(&program.memory);
    program.kernels.sticky_error = KS_CUDA_SUCCESS;
}

static void explain(const char *why, int is_fault) {
    LOCK;
    if (program.kernels.sticky_error)
        return;
    if (is_fault)
        program_host_fault(&program.faults, FAULT_OUT_OF_BOUNDS, "%s", why);
    else
        program_warn_at_call(&program.faults, "a call fails: %s", why);
}

static void note_allocated(void *start, size_t size) {
    host_allocations_add(&program.memory.on_host, start, size);
}

static void note_freed(void *start) {
    host_allocations_remove(&program.memory.on_host, start);
}

const KsCudaHost *ks_cuda_host(void) {
    static const KsCudaHost host = {
        allocate,     pin,         release,       copy,           fill,
        place_of,     memory_info, find_variable, find_kernel,    launch,
        sticky_error, reset,       explain,       note_allocated, note_freed};
    return &host;
}

// _exit() leaves out our own libraries' clean-up, and with it the sanitizers' search for leaks.
static void conclude(int status, G_GNUC_UNUSED void *unused) {
    fflush(NULL);
    const ProgramOutcome outcome = {status < 0 ? -1 : status & 0xFF, program.faults.has_found,
                                    (int64_t)program.kernels.launches};
    program.ending->status = program.plan->conclude(outcome, program.plan->context);
    fflush(NULL);
    fault_log_export(&program.ending->faults);
    program.ending->has_concluded = true;
    _exit(status < 0 ? STATUS_FAILED : status);
}

static void conclude_at_exit(int status, void *unused) {
    conclude(status & 0xFF, unused);
}

// The heap may be damaged, so this may itself crash or hang. The parent then reports the crash.
static void report_crash(int signal_number, siginfo_t *info, G_GNUC_UNUSED void *context) {
    enum { MAX_SECONDS = 10 };
    program.ending->crash_signal = signal_number;
    signal(SIGALRM, SIG_DFL);
    alarm(MAX_SECONDS);
    // A device address is outside those that the processor has, and for such the kernel gives none.
    const bool may_be_on_device =
        (signal_number == SIGSEGV || signal_number == SIGBUS) &&
        (info->si_code == SI_KERNEL ||
         address_space_find(program.memory.space, GPOINTER_TO_SIZE(info->si_addr)));
    program_host_crash(
        &program.faults, g_strsignal(signal_number),
        may_be_on_device
            ? "; if it uses a pointer from cudaMalloc there, copy the data to the host first"
            : "");
    conclude(-1, NULL);
}

static void watch_for_crashes(void) {
    enum { STACK_SIZE = 1 << 20 }; // The handler needs its own, as the crash may be a full stack.
    static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    sigaltstack(&(stack_t){.ss_sp = g_malloc(STACK_SIZE), .ss_size = STACK_SIZE}, NULL);
    const struct sigaction action = {.sa_sigaction = report_crash,
                                     .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        sigaction(signals[i], &action, NULL);
}

// The program's static constructors run as it is loaded, and may call CUDA already. exit() runs its
// destructors before conclude(), which was registered earlier.
static void run_on_simt(const ProgramPlan *plan) {
    program.plan = plan;
    program.faults = program_faults_new(plan->build, plan->checks);
    program.memory = program_memory_new(&program.faults);
    program.kernels =
        (ProgramKernels){&program.memory, .profiler = plan->profiler, plan->time_limit};
    GError *error = NULL;
    if (!program_kernels_load(&program.kernels, &error)) {
        g_prefix_error(&error, "simt cannot run %s:\n", plan->arguments[0]);
        conclude((int)error_report(error), NULL);
    }
    on_exit(conclude_at_exit, NULL);
    watch_for_crashes();
    void *library = dlopen(plan->build->binary, RTLD_NOW | RTLD_LOCAL);
    int (*program_main)(int, char **, char **) = library ? dlsym(library, "main") : NULL;
    if (!program_main) {
        (void)refusal(&error, "%s has no main() to run: %s", plan->arguments[0], dlerror());
        exit((int)error_report(error));
    }
    extern char **environ;
    exit(program_main((int)g_strv_length(plan->arguments), plan->arguments, environ));
}

int program_run(const ProgramPlan *plan) {
    if (plan->build->ptx)
        log_error("%s runs on simt, a simulated GPU, so any times that it prints are not a GPU's",
                  plan->arguments[0]);
    Ending *ending = program.ending = shared_page(-1, sizeof(Ending));
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        raise(signals_restore());
        if (plan->capture)
            capture_server_announce(plan->capture);
        else
            g_unsetenv(KS_CAPTURE_VARIABLE);
        if (plan->build->ptx)
            run_on_simt(plan);
        execv(plan->build->binary, plan->arguments);
        log_error("the program could not be started: %s", g_strerror(errno));
        _exit(STATUS_FAILED);
    }
    if (child < 0) {
        log_error("the program could not be started: %s", g_strerror(errno));
        return STATUS_FAILED;
    }
    signals_forward_to(child);
    int status = 0;
    if (plan->capture)
        status = capture_server_run(plan->capture, child);
    else
        waitpid(child, &status, 0);
    signals_forward_to(0);
    if (WIFEXITED(status) && ending->has_concluded) {
        fault_log_import(&ending->faults);
        return ending->status;
    }
    if (WIFSIGNALED(status) && !signals_deferred() && WTERMSIG(status) != SIGPIPE &&
        !(plan->capture && plan->capture->has_killed)) {
        const int cause = ending->crash_signal ? ending->crash_signal : WTERMSIG(status);
        g_autofree char *message =
            g_strdup_printf("the program has crashed: %s", g_strsignal(cause));
        log_error("%s", message);
        fault_log_add((Fault){FAULT_CRASH}, message);
    }
    return plan->conclude((ProgramOutcome){WIFEXITED(status) ? WEXITSTATUS(status) : -1, false, -1},
                          plan->context);
}
