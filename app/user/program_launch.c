#include "user/program_launch.h"

#include <string.h>

#include "capture_cuda.h"
#include "simt/checker.h"
#include "simt/kernel_fault.h"

// A dry run copies all of the program's memory twice. So of a kernel's later launches, only those
// whose number is a power of two get one.
enum { EVERY_LAUNCH_UP_TO = 16 };
enum { FIRST_BUDGET = 1 << 26, LATER_BUDGET = 1 << 22, MAX_GROUP_INSTRUCTIONS = 1 << 23 };

// A GPU allocates in units of this many bytes, so a program may read that far without knowing it.
enum { READ_MARGIN = 256 };

bool program_kernels_load(ProgramKernels *kernels, GError **error) {
    const ProgramBuild *build = kernels->memory->faults->build;
    kernels->module = simt_module_load(build->ptx, build->source, kernels->memory->space, error);
    if (!kernels->module)
        return error_set_build_fault(error);
    kernels->pool = thread_pool_new(thread_pool_size());
    kernels->launch_counts = g_hash_table_new(NULL, NULL);
    return true;
}

int program_find_variable(const ProgramKernels *kernels, const char *name, void **address,
                          size_t *size) {
    const Symbols *symbols = kernels->module->symbols;
    const Region *region = address_space_find(
        symbols->space, symbols_address(symbols, ptx_lookup(symbols->ptx->scope, name)));
    if (!region)
        return KS_CUDA_INVALID_SYMBOL;
    *address = GSIZE_TO_POINTER(region->address);
    *size = region->size;
    return KS_CUDA_SUCCESS;
}

int program_find_kernel(const ProgramKernels *kernels, const char *name, size_t *shared_bytes,
                        int *max_threads) {
    const Program *program = simt_module_kernel(kernels->module, name, NULL);
    if (!program)
        return KS_CUDA_INVALID_FUNCTION;
    *shared_bytes = program->shared_size;
    *max_threads = (int)program->max_threads;
    return KS_CUDA_SUCCESS;
}

static const Signature *signature_of(const ProgramKernels *kernels, const Program *program) {
    const GPtrArray *signatures = kernels->memory->faults->build->source->signatures;
    for (unsigned i = 0; i < signatures->len; i++) {
        const Signature *signature = signatures->pdata[i];
        if (g_str_equal(signature->name, program->name) &&
            signature->parameters->len == program->parameter_count)
            return signature;
    }
    return NULL;
}

// CUDA refuses such a launch silently, and a program that does not ask goes on without it.
static int check_configuration(ProgramFaults *faults, const Program *program,
                               const KsCudaLaunch *launch) {
    enum { MAX_BLOCK_DEPTH = 64, MAX_GRID_SIDE = 65535 };
    const unsigned *grid = launch->grid, *block = launch->block;
    const double threads = (double)block[0] * block[1] * block[2];
    g_autofree char *wrong = NULL;
    if (threads == 0 || threads > program->max_threads || block[2] > MAX_BLOCK_DEPTH)
        wrong = g_strdup_printf(
            "its blocks have %u × %u × %u threads, and may have 1 to %u in all, and %d along z",
            block[0], block[1], block[2], program->max_threads, MAX_BLOCK_DEPTH);
    else if (MIN(MIN(grid[0], grid[1]), grid[2]) == 0 || grid[0] > INT32_MAX ||
             MAX(grid[1], grid[2]) > MAX_GRID_SIDE)
        wrong = g_strdup_printf("its grid has %u × %u × %u blocks, and may have 1 to %d along x, "
                                "and to %d along y and z",
                                grid[0], grid[1], grid[2], INT32_MAX, MAX_GRID_SIDE);
    const int code = wrong ? KS_CUDA_INVALID_CONFIGURATION : KS_CUDA_INVALID_VALUE;
    if (!wrong && launch->shared_bytes > launch->max_shared_bytes)
        wrong = g_strdup_printf("it asks for %zu bytes of shared memory, and may have %zu",
                                launch->shared_bytes, launch->max_shared_bytes);
    if (wrong)
        program_host_fault(faults, FAULT_CRASH, "kernel %s is not launched: %s", program->name,
                           wrong);
    return wrong ? code : KS_CUDA_SUCCESS;
}

// Returns whether the pointers among the arguments are all to the device's memory.
static bool check_pointers(const ProgramKernels *kernels, const LaunchPlan *plan) {
    const Signature *signature = plan->grid.signature;
    for (unsigned i = 0; signature && i < plan->argument_count; i++) {
        const KernelParameter *parameter =
            &g_array_index(signature->parameters, KernelParameter, i);
        const void *pointer = parameter->is_pointer && plan->sizes[i] == sizeof pointer
                                  ? *(void *const *)plan->arguments[i]
                                  : NULL;
        const bool is_on_host = GPOINTER_TO_SIZE(pointer) > UINT32_MAX &&
                                program_place_of(kernels->memory, pointer) == KS_CUDA_PAGEABLE;
        if (is_on_host || program_has_freed(kernels->memory, GPOINTER_TO_SIZE(pointer))) {
            program_host_fault(kernels->memory->faults, FAULT_OUT_OF_BOUNDS,
                               "kernel %s is given %s for '%s'%s", plan->grid.program->name,
                               is_on_host ? "a host pointer" : "freed memory", parameter->name,
                               is_on_host ? "; copy the data to memory from cudaMalloc" : "");
            return false;
        }
    }
    return true;
}

static void report(const ProgramKernels *kernels, Launch *launch) {
    Fault record;
    g_autofree char *message =
        kernel_fault_message(&launch_outcome(launch)->fault, launch_grid(launch), &record);
    program_fault(kernels->memory->faults, record, message);
}

static void check(const ProgramKernels *kernels, DryRun *run, LaunchPlan plan,
                  const GArray *buffers, uint32_t number) {
    const Budget budget = {number == 1 ? FIRST_BUDGET : LATER_BUDGET, number};
    plan.max_instructions = MIN(budget.instructions, MAX_GROUP_INSTRUCTIONS);
    g_autoptr(Launch) launch =
        check_launch(run, plan, budget, (const CheckedBuffer *)buffers->data, buffers->len, NULL);
    if (launch && launch_outcome(launch)->fault.text)
        report(kernels, launch);
    else if (launch && number == 1 &&
             launch_coverage(launch).finished < launch_coverage(launch).groups)
        program_warn(kernels->memory->faults,
                     "kernel %s is too large to check in full for races and unwritten memory: %s "
                     "of its %s blocks were",
                     plan.grid.program->name, count_text(launch_coverage(launch).finished).text,
                     count_text(launch_coverage(launch).groups).text);
}

static void run_dry(const ProgramKernels *kernels, LaunchPlan plan) {
    void *key = (void *)plan.grid.program;
    const uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(kernels->launch_counts, key)) + 1;
    g_hash_table_insert(kernels->launch_counts, key, GUINT_TO_POINTER(number));
    if (number > EVERY_LAUNCH_UP_TO && (number & (number - 1)) != 0) {
        program_warn(kernels->memory->faults,
                     "after %d launches of kernel %s, only launches 32, 64, 128… are %s",
                     EVERY_LAUNCH_UP_TO, plan.grid.program->name,
                     kernels->profiler ? "counted" : "checked for races and unwritten memory");
        return;
    }
    g_autoptr(DryRun) run = dry_run_new(kernels->module);
    g_autoptr(GArray) buffers = program_lend_buffers(kernels->memory, run);
    if (kernels->profiler)
        profiler_count_plan(kernels->profiler, run, plan, NULL); // The real run reports any fault.
    else
        check(kernels, run, plan, buffers, number);
    dry_run_reset(run);
}

static int error_of(const KernelFault *fault) {
    switch (fault->kind) {
    case FAULT_OUT_OF_BOUNDS:
        return KS_CUDA_ILLEGAL_ADDRESS;
    case FAULT_MISALIGNED:
        return KS_CUDA_MISALIGNED_ADDRESS;
    case FAULT_HANG:
        return KS_CUDA_LAUNCH_TIMEOUT;
    default:
        return strstr(fault->text, "assert") ? KS_CUDA_ASSERT : KS_CUDA_LAUNCH_FAILURE;
    }
}

// Recording.

// A pointer that is far outside its array is as likely to be some other number.
static KsAllocation find_allocation(const void *space, uint64_t address) {
    const Region *region = address_space_find(space, address);
    const bool is_near =
        region && region->bytes &&
        address - region->address + HOST_MARGIN <= region->size + 2 * (uint64_t)HOST_MARGIN;
    return is_near ? (KsAllocation){region->address, region->size} : (KsAllocation){0};
}

static bool read_allocation(const void *space, KsAllocation allocation, void *bytes) {
    return memcpy(bytes, address_space_find(space, allocation.address)->bytes, allocation.size);
}

// The compiler's own variables, such as printf's formats, are left out.
static void send_launch(KsCudaCapture *capture, const LaunchPlan *plan, const KsCudaLaunch *given) {
    const Symbols *symbols = plan->grid.module->symbols;
    ks_capture_send_text(&capture->capture, KS_FIELD_DEVICE, "simt");
    ks_send_cuda_grid(capture, given->grid, given->block, given->shared_bytes);
    for (unsigned i = 0; i < symbols->variables->len; i++) {
        const Variable variable = g_array_index(symbols->variables, Variable, i);
        const char *name = variable.symbol->name;
        if (!variable.holds_addresses && !strchr(name, '$') && !g_str_has_prefix(name, "__"))
            ks_send_cuda_variable(capture, name, find_allocation(symbols->space, variable.address));
    }
    for (size_t i = 0; i < plan->argument_count; i++)
        ks_send_cuda_argument(capture, plan->arguments[i], plan->sizes[i]);
    ks_capture_send(&capture->capture, KS_FIELD_STARTED, NULL, 0);
}

// A kernel that is given a bad pointer may never use it, so it runs. Its fault would then only
// repeat that message.
int program_launch(ProgramKernels *kernels, const char *name, const KsCudaLaunch *given) {
    ProgramFaults *faults = kernels->memory->faults;
    const Program *program = simt_module_kernel(kernels->module, name, NULL);
    const int code = check_configuration(faults, program, given);
    if (code != KS_CUDA_SUCCESS)
        return code;
    g_autofree size_t *sizes = g_new(size_t, program->parameter_count + 1);
    for (unsigned i = 0; i < program->parameter_count; i++)
        sizes[i] = g_array_index(program->group_regions, Region, i + 1).size;
    LaunchPlan plan = {{kernels->module, program, signature_of(kernels, program),
                        .dynamic_shared_size = (uint32_t)given->shared_bytes},
                       given->arguments,
                       sizes,
                       program->parameter_count,
                       KS_CUDA_MAX_SHARED,
                       kernels->pool,
                       kernels->time_limit};
    memcpy(plan.grid.group_count, given->grid, sizeof plan.grid.group_count);
    memcpy(plan.grid.group_size, given->block, sizeof plan.grid.group_size);
    plan.grid.read_margin = faults->checks ? 0 : READ_MARGIN;
    const bool has_good_pointers = check_pointers(kernels, &plan);
    if (has_good_pointers && (faults->checks || kernels->profiler))
        run_dry(kernels, plan);

    plan.grid.output = stdout;
    g_autoptr(Launch) launch = launch_new(&plan, NULL);
    if (!launch)
        return KS_CUDA_INVALID_VALUE;
    kernels->launches++;
    KsCudaCapture capture = {ks_capture_open(name), find_allocation, read_allocation,
                             kernels->memory->space};
    if (capture.capture >= 0)
        send_launch(&capture, &plan, given);
    const bool has_finished =
        launch_run_range(launch, 0, group_total(&plan.grid)) && launch_finish(launch);
    ks_send_cuda_results(&capture, has_finished);
    if (has_finished)
        return KS_CUDA_SUCCESS;
    if (has_good_pointers)
        report(kernels, launch);
    kernels->sticky_error = error_of(&launch_outcome(launch)->fault);
    return KS_CUDA_SUCCESS;
}
