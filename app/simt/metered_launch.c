#include "simt/metered_launch.h"

#include <string.h>

#include "simt/call_stack.h"
#include "simt/kernel_fault.h"

typedef struct {
    Observer observer;
    const Meter *meter;
    KernelFault excess; // Where a limit was passed. The group stops after that round.
    uint32_t
        accesses[MAX_GROUP_THREADS]; // To global and shared memory, by each thread of the group.
} Metering;

static void begin_group(Observer *observer, Group *group) {
    memset(((Metering *)observer)->accesses, 0, group->grid->thread_count * sizeof(uint32_t));
}

static bool meter_instruction(Observer *observer, const Warp *warp, const Path *path, Lanes lanes) {
    Metering *metering = (Metering *)observer;
    const Meter *meter = metering->meter;
    const Instruction *instruction = path_instruction(warp, path);
    const uint16_t place = instruction->place ? instruction->place : path_place(warp, path);
    FILE *output = warp->group->grid->output;
    const bool prints_too_much =
        instruction->kind == DO_PRINT && output && ftell(output) > MAX_METERED_OUTPUT;
    if (!prints_too_much && ++*meter->instructions <= meter->max_instructions) {
        counts_add_instruction(&meter->lines[place].counts, instruction, path, lanes);
        return true;
    }
    const unsigned lane = first_lane(path->lanes);
    const KernelFault where = {FAULT_HANG, .place = place, .thread = thread_id(warp, lane)};
    if (prints_too_much)
        return kernel_fault_set(&metering->excess, where, "prints more than the limit of %s",
                                format_bytes(MAX_METERED_OUTPUT).text);
    return kernel_fault_set(&metering->excess, where,
                            "is still running at the limit of %s instructions, with %s in this "
                            "line; look for an endless loop",
                            count_text(meter->max_instructions).text, lane_phrase(warp, lane).text);
}

static bool check_limits(Observer *observer, Group *group) {
    Metering *metering = (Metering *)observer;
    if (!metering->excess.text)
        return true;
    group->fault = metering->excess;
    metering->excess = (KernelFault){0};
    return false;
}

static void meter_elements(const MeteredBuffer *buffer, const Access *access,
                           ElementWriter writer) {
    const InstructionKind kind = access->instruction->kind;
    EACH_LANE (lane, access->lanes) {
        writer.thread = (uint16_t)thread_of(access->warp, lane);
        const uint64_t last = (access->offsets[lane] + access->size - 1) / buffer->element_size;
        for (uint64_t i = access->offsets[lane] / buffer->element_size; i <= last; i++) {
            buffer->reads[i] += kind != DO_STORE;
            if (kind != DO_LOAD)
                buffer->writers[i] = writer;
        }
    }
}

static bool meter_access(Observer *observer, const Access *access) {
    const Meter *meter = ((Metering *)observer)->meter;
    const Group *group = access->warp->group;
    const uint16_t place = path_place(access->warp, access->path);
    LineMeter *line = &meter->lines[place];
    const uint64_t before = counts_of_space(&line->counts, SPACE_GLOBAL, COST);
    counts_add_access(&line->counts, access);
    const uint64_t sectors = counts_of_space(&line->counts, SPACE_GLOBAL, COST) - before;
    line->max_sectors = MAX(line->max_sectors, sectors);
    const bool is_counted =
        access->region.space == SPACE_GLOBAL || access->region.space == SPACE_SHARED;
    EACH_LANE (lane, is_counted ? access->lanes : 0) {
        const uint32_t count = ++((Metering *)observer)->accesses[thread_of(access->warp, lane)];
        line->max_thread_accesses = MAX(line->max_thread_accesses, count);
    }
    const ElementWriter writer = {
        meter->number, (uint32_t)group_index(group->grid->group_count, group->index), 0, place};
    for (size_t i = 0; access->region.space == SPACE_GLOBAL && i < meter->buffer_count; i++)
        if (meter->buffers[i].address == access->region.address)
            meter_elements(&meter->buffers[i], access, writer);
    return true;
}

static void metering_free(Observer *observer) {
    kernel_fault_clear(&((Metering *)observer)->excess);
    g_free(observer);
}

static Observer *metering_new(void *meter, G_GNUC_UNUSED const Grid *grid) {
    const Metering metering = {{WATCH_ISSUED, begin_group, .instruction = meter_instruction,
                                .access = meter_access, .free = metering_free,
                                .begin_round = check_limits},
                               meter};
    return g_memdup2(&metering, sizeof metering);
}

Launch *run_metered(LaunchPlan plan, const Meter *meter, GError **error) {
    plan.new_observer = metering_new;
    plan.observer_context = (void *)meter;
    plan.pool = NULL;
    Launch *launch = launch_new(&plan, error);
    if (!launch)
        return NULL;
    const uint32_t *size = plan.grid.group_count;
    if (launch_run(launch, (GroupList){.size = {size[0], size[1], size[2]},
                                       .count = group_total(&plan.grid)}))
        launch_finish(launch);
    launch_release_groups(launch);
    return launch;
}
