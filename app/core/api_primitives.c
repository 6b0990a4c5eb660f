// The functions of primitives.h. They check their arguments, and launch the kernels of kernels/lib.
#include "core/run.h"
#include "lib/layout.h"

extern const KsProgram lib_chunks_program, lib_sort_plain_program, lib_sort_groups_program;

enum { MAX_COUNT = INT32_MAX, MAX_PLAIN_SORT_TILES = 64, MIN_PLAIN_SORT_TILE = 4096 };

// Scratch memory.

typedef enum { PARTIAL_RESULTS, SPARE_KEYS, SPARE_VALUES, SCRATCH_KINDS } ScratchKind;
enum { SIZE_CLASSES = 40, MIN_SCRATCH_WORDS = 1 << 12 };

#define SCRATCH(name)                                                               \
    {                                                                               \
        [0 ... SIZE_CLASSES - 1] = { name, "", KS_U32, KS_SCRATCH, .is_raw = true } \
    }
#define ALL_SCRATCH \
    { SCRATCH("partial_results"), SCRATCH("spare_keys"), SCRATCH("spare_values") }

// A buffer that is in use must never be replaced, as steps may be in flight. So each power of two
// is a buffer of its own. Steps have other buffers than `draw`, which may run in the middle of one.
static const KsBuffer scratch_buffers[2][SCRATCH_KINDS][SIZE_CLASSES] = {ALL_SCRATCH, ALL_SCRATCH};

static const KsBuffer *scratch_of(KsRun *run, ScratchKind kind, size_t bytes) {
    const unsigned size_class = g_bit_storage(MAX((bytes + 3) / 4, MIN_SCRATCH_WORDS) - 1);
    const KsBuffer *declared = &scratch_buffers[run->is_deferred][kind][size_class];
    if (!run->error)
        buffer_set_auxiliary(run->buffer_set, declared, KS_SHAPE((size_t)1 << size_class),
                             &run->error);
    return declared;
}

// Checks of the arguments. `call` is the name of the function that was called.

static size_t length_of(KsRun *run, const KsBuffer *declared) {
    const Buffer *buffer = run->buffer_set ? buffer_set_find(run->buffer_set, declared) : NULL;
    return buffer && buffer->memory ? shape_count(buffer->shape) : 0;
}

static bool check_buffer(KsRun *run, const char *call, const KsBuffer *buffer, bool has_right_type,
                         size_t length) {
    if (!run_allows(run, run->queue, call))
        return false;
    if (!has_right_type)
        ks_refuse(run, "%s cannot use '%s' there, as it holds %s", call, buffer->name,
                  buffer->type == KS_BITS ? "bits" : type_name(buffer->type));
    else if (length > MAX_COUNT)
        ks_refuse(run, "%s takes at most %d elements, not %zu", call, MAX_COUNT, length);
    else if (length_of(run, buffer) < length)
        ks_refuse(run, "%s needs %zu elements of '%s' on the device, and it has %zu", call, length,
                  buffer->name, length_of(run, buffer));
    return !run->error;
}

static bool is_number(KsType type) {
    return type == KS_U8 || type_size(type) >= 4;
}

static bool can_hold_sum(KsType sum, KsType value) {
    return (sum == value && type_size(sum) >= 4) || (sum == KS_I64 && value == KS_I32) ||
           (sum == KS_U32 && value == KS_U8) ||
           (sum == KS_U64 && (value == KS_U8 || value == KS_U32));
}

// Reduction, scan and compaction.

typedef struct {
    const KsBuffer *buffer;
    KsType type;
    Span span;
} Array;

static Array array_of(const KsBuffer *buffer, KsType type, uint32_t first, uint32_t length) {
    static const uint32_t elements[] = {
        [KS_U8] = ELEMENT_U8,   [KS_U32] = ELEMENT_U32, [KS_I32] = ELEMENT_I32,
        [KS_U64] = ELEMENT_U64, [KS_I64] = ELEMENT_I64, [KS_F32] = ELEMENT_REAL,
        [KS_F64] = ELEMENT_REAL};
    return (Array){buffer, type, {elements[type], first, length}};
}

#define CHUNKS_KERNEL(name, type)                                                              \
    (&(const KsKernel){(type) == KS_F64 ? lib_chunks_program.in_doubles : &lib_chunks_program, \
                       #name})

// Where the results of the chunks of `count` rows go. Each level of a reduction or a scan is 32
// times shorter than the one before it, and follows it in the same buffer.
static Array first_level(KsRun *run, KsType type, uint32_t count, uint32_t columns) {
    enum { SPARE_ROWS = 16 }; // Each level is rounded up, and a scan adds a total to it.
    const size_t rows = count / (CHUNK - 1) + SPARE_ROWS;
    return array_of(scratch_of(run, PARTIAL_RESULTS, rows * columns * type_size(type)), type, 0,
                    ks_divide_up(count, CHUNK));
}

static Array next_level(Array level, uint32_t columns) {
    return array_of(level.buffer, level.type, level.span.first + (level.span.length + 1) * columns,
                    ks_divide_up(level.span.length, CHUNK));
}

static KsGrid grid_of(uint32_t threads) {
    return (KsGrid){{threads}, {64}, CHUNK};
}

static void reduce_chunks(KsRun *run, Array to, Array from, uint32_t columns, uint32_t operation) {
    KS_LAUNCH(run, CHUNKS_KERNEL(reduce_chunks, from.type), grid_of(to.span.length * columns),
              to.buffer, to.span, from.buffer, from.span, columns, operation);
}

void ks_reduce(KsRun *run, const KsBuffer *result, const KsBuffer *values, uint32_t count,
               KsReduction reduction) {
    const size_t columns = MAX(length_of(run, result), 1);
    if (!check_buffer(run, __func__, values, is_number(values->type), count * columns) ||
        !check_buffer(run, __func__, result, can_hold_sum(result->type, values->type), columns))
        return;
    const uint32_t operation = reduction == KS_MIN   ? REDUCE_MIN
                               : reduction == KS_MAX ? REDUCE_MAX
                                                     : REDUCE_SUM;
    Array from = array_of(values, values->type, 0, count);
    for (Array level = first_level(run, result->type, count, (uint32_t)columns);
         from.span.length > CHUNK; level = next_level(level, (uint32_t)columns)) {
        reduce_chunks(run, level, from, (uint32_t)columns, operation);
        from = level;
    }
    reduce_chunks(run, array_of(result, result->type, 0, 1), from, (uint32_t)columns, operation);
}

static void scan_chunks(KsRun *run, Array to, Array from, Array starts) {
    KS_LAUNCH(run, CHUNKS_KERNEL(scan_chunks, from.type), grid_of(from.span.length / CHUNK + 1),
              to.buffer, to.span, from.buffer, from.span, starts.buffer, starts.span);
}

// Fills `starts` with the sum of all that comes before each chunk of `values`.
// NOLINTNEXTLINE(misc-no-recursion): it goes at most seven levels deep.
static void find_chunk_starts(KsRun *run, Array starts, Array values, uint32_t operation) {
    if (values.span.length < CHUNK)
        return;
    reduce_chunks(run, starts, values, 1, operation);
    find_chunk_starts(run, next_level(starts, 1), starts, REDUCE_SUM);
    scan_chunks(run, starts, starts, next_level(starts, 1));
}

void ks_scan(KsRun *run, const KsBuffer *sums, const KsBuffer *values, uint32_t count) {
    if (!check_buffer(run, __func__, values, is_number(values->type), count) ||
        !check_buffer(run, __func__, sums, can_hold_sum(sums->type, values->type),
                      (size_t)count + 1))
        return;
    const Array from = array_of(values, values->type, 0, count);
    const Array starts = first_level(run, sums->type, count, 1);
    find_chunk_starts(run, starts, from, REDUCE_SUM);
    scan_chunks(run, array_of(sums, sums->type, 0, count + 1), from, starts);
}

void ks_compact(KsRun *run, const KsBuffer *indices, const KsBuffer *total, const KsBuffer *flags,
                uint32_t count) {
    if (!check_buffer(run, __func__, flags, is_number(flags->type), count) ||
        !check_buffer(run, __func__, indices, indices->type == KS_U32, count) ||
        !check_buffer(run, __func__, total, total->type == KS_U32, 1))
        return;
    if (indices == flags || total == flags || total == indices)
        ks_refuse(run, "ks_compact needs three buffers, and has one of them twice");
    const Array from = array_of(flags, flags->type, 0, count);
    const Array starts = first_level(run, KS_U32, count, 1);
    find_chunk_starts(run, starts, from, REDUCE_COUNT_NONZERO);
    KS_LAUNCH(run, CHUNKS_KERNEL(compact_chunks, from.type), grid_of(count / CHUNK + 1), indices,
              total, flags, from.span, starts.buffer, starts.span);
}

// The radix sort.

static bool sorts_in_groups(KsRun *run) {
    Device *device = run->buffer_set->device;
    const DeviceInfo *info = device_info(device);
    return !run->error && (info->is_gpu || info->is_simt) && info->max_group_size >= SORT_THREADS &&
           device_build(device, &lib_sort_groups_program, &run->error) &&
           device_max_group_size(device, &lib_sort_groups_program) >= SORT_THREADS;
}

static SortPass first_pass(KsType key_type, uint32_t count, bool in_groups) {
    const uint32_t key_size = (uint32_t)type_size(key_type);
    const uint64_t sign = (uint64_t)1 << (8 * key_size - 1);
    const bool is_unsigned = key_type == KS_U32 || key_type == KS_U64;
    const uint32_t tile_keys =
        in_groups ? SORT_TILE : MAX(ks_divide_up(count, MAX_PLAIN_SORT_TILES), MIN_PLAIN_SORT_TILE);
    return (SortPass){.invert_if_clear = is_unsigned ? 0 : sign,
                      .invert_if_set = is_unsigned               ? 0
                                       : type_is_float(key_type) ? UINT64_MAX
                                                                 : sign,
                      .key_size = key_size,
                      .count = count,
                      .tile_keys = tile_keys,
                      .tiles = ks_divide_up(count, tile_keys)};
}

typedef struct {
    const KsBuffer *keys, *values;
} Pairs;

static void sort_by_digit(KsRun *run, Pairs to, Pairs from, SortPass pass, bool in_groups) {
    const KsProgram *program = in_groups ? &lib_sort_groups_program : &lib_sort_plain_program;
    const KsKernel count = {program, "count_digits"};
    const KsKernel scan = {program, "scan_digits"};
    const KsKernel scatter = {program, in_groups && pass.key_size == 8 ? "scatter_long_keys"
                                                                       : "scatter_keys"};
    const uint32_t threads = in_groups ? SORT_THREADS : 1;
    const KsGrid tiles = {{pass.tiles * threads}, {threads}, pass.tile_keys / threads};
    const KsGrid digits = {{DIGITS * threads}, {threads}, ks_divide_up(pass.tiles, threads)};
    const KsBuffer *counts =
        scratch_of(run, PARTIAL_RESULTS, (pass.tiles + 1) * sizeof(uint32_t[DIGITS]));
    KS_LAUNCH(run, &count, tiles, counts, from.keys, pass);
    KS_LAUNCH(run, &scan, digits, counts, pass);
    KS_LAUNCH(run, &scatter, tiles, to.keys, to.values, from.keys, from.values, counts, pass);
}

void ks_sort(KsRun *run, const KsBuffer *keys, const KsBuffer *values, uint32_t count,
             uint32_t key_bits) {
    const size_t key_size = type_size(keys->type);
    const bool is_unsigned = keys->type == KS_U32 || keys->type == KS_U64;
    if (!check_buffer(run, __func__, keys, key_size >= 4, count) ||
        !check_buffer(run, __func__, values, type_size(values->type) == 4, count))
        return;
    if (key_bits > 8 * key_size || (!is_unsigned && key_bits < 8 * key_size))
        ks_refuse(run, "ks_sort cannot sort by %u bits of '%s', which holds %s", key_bits,
                  keys->name, type_name(keys->type));
    if (keys == values)
        ks_refuse(run, "ks_sort needs two buffers, and has '%s' twice", keys->name);
    if (run->error || count < 2)
        return;
    const Pairs sides[] = {{keys, values},
                           {scratch_of(run, SPARE_KEYS, count * key_size),
                            scratch_of(run, SPARE_VALUES, count * sizeof(uint32_t))}};
    const bool in_groups = sorts_in_groups(run);
    // An even number of passes ends in the buffers that it began in.
    const uint32_t passes = 2 * ks_divide_up(key_bits, 2 * MAX_DIGIT_BITS);
    SortPass pass = first_pass(keys->type, count, in_groups);
    for (uint32_t i = 0; i < passes; i++) {
        pass.shift = i * key_bits / passes;
        pass.mask = (1U << ((i + 1) * key_bits / passes - pass.shift)) - 1;
        sort_by_digit(run, sides[1 - i % 2], sides[i % 2], pass, in_groups);
    }
}
