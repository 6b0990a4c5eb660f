// The parallel primitives agree with plain loops, on every backend.
#include <math.h>

#include "core/run.h"
#include "counter_sim.h"
#include "support.h"

enum { CAPACITY = 3000000, COLUMNS = 3 };

// An input and an output of each type.
#define BUFFER(type) [type] = {#type, "", type, KS_SCRATCH}
#define EVERY_TYPE                                                                     \
    {                                                                                  \
        BUFFER(KS_U8), BUFFER(KS_U16), BUFFER(KS_I32), BUFFER(KS_U32), BUFFER(KS_I64), \
            BUFFER(KS_U64), BUFFER(KS_F32), BUFFER(KS_F64)                             \
    }
static const KsBuffer inputs[] = EVERY_TYPE, outputs[] = EVERY_TYPE, rows[] = EVERY_TYPE;
static const KsBuffer total = {"total", "", KS_U32, KS_SCRATCH};
static const KsBuffer on_host = {"on_host", "", KS_U32, KS_HOST_STATE};

#define OF(type) &inputs[type], &outputs[type], &rows[type]
static const KsBuffer *const buffers[] = {OF(KS_U8),  OF(KS_U16), OF(KS_I32), OF(KS_U32),
                                          OF(KS_I64), OF(KS_U64), OF(KS_F32), OF(KS_F64),
                                          &total,     &on_host};

// simt is slow, and only a GPU has threads enough for the largest sizes to differ.
static uint32_t capacity_on(const char *device_id) {
    return g_str_equal(device_id, "simt")                   ? 7000
           : device_info(device_or_skip(device_id))->is_gpu ? CAPACITY
                                                            : 300000;
}

static uint32_t capacity;

static void layout(KsRun *run) {
    for (size_t i = 0; i + 2 < KS_COUNT(buffers); i++)
        ks_shape(run, buffers[i], KS_SHAPE(i % 3 == 2 ? COLUMNS : capacity + 1));
    ks_shape(run, &total, KS_SHAPE(1));
    ks_shape(run, &on_host, KS_SHAPE(8));
}

static void do_nothing(G_GNUC_UNUSED KsRun *run) {
}

static Engine *start(const char *device_id) {
    static KsSim sim;
    device_or_skip(device_id);
    capacity = capacity_on(device_id);
    sim = counter_sim;
    sim.buffers = buffers;
    sim.buffers_count = KS_COUNT(buffers);
    sim.layout = layout;
    sim.start = sim.step = do_nothing;
    return start_sim(&sim, device_id, "");
}

static bool has_type(const Engine *engine, KsType type) {
    return type != KS_F64 || engine_device(engine)->capabilities & KS_NEEDS_DOUBLES;
}

// Lengths on both sides of a chunk, of a chunk of chunks, and of the sort's tiles. The last is 0.
static const uint32_t *lengths(void) {
    static uint32_t all[] = {1, 2, 31, 32, 33, 1023, 1024, 1025, 3072, 3073, 1, 0};
    all[KS_COUNT(all) - 2] = capacity;
    return all;
}

static void put(KsType type, void *data, size_t i, uint64_t bits, double value) {
    if (type == KS_F32)
        ((float *)data)[i] = (float)value;
    else if (type == KS_F64)
        ((double *)data)[i] = value;
    else
        memcpy((char *)data + i * type_size(type), &bits, type_size(type));
}

static uint64_t random_bits(GRand *random) {
    const uint64_t high = g_rand_int(random);
    return high << 32 | g_rand_int(random);
}

// Fills an input with whole numbers, whose sums are exact in any order, and returns them. Those of
// integer types overflow 32 bits when added.
static int64_t *fill_with_numbers(KsRun *run, KsType type) {
    g_autoptr(GRand) random = g_rand_new_with_seed(type);
    const bool is_signed = type == KS_I32 || type == KS_I64 || type_is_float(type);
    const int64_t range = type_is_float(type) ? 9 : type == KS_U8 ? 256 : (int64_t)1 << 32;
    int64_t *numbers = g_new0(int64_t, capacity);
    void *data = ks_write(run, &inputs[type]);
    for (size_t i = 0; i < capacity; i++) {
        numbers[i] = g_rand_int(random) % range - (is_signed ? range / 2 : 0);
        put(type, data, i, (uint64_t)numbers[i], (double)numbers[i]);
    }
    return numbers;
}

static void assert_element(KsType type, const void *data, size_t i, int64_t expected) {
    uint64_t wanted = 0;
    put(type, &wanted, 0, (uint64_t)expected, (double)expected);
    if (memcmp((const char *)data + i * type_size(type), &wanted, type_size(type)) != 0)
        fail_msg("%s %zu should be %" G_GINT64_FORMAT, type_name(type), i, expected);
}

static const KsType sum_types[][2] = {{KS_U8, KS_U32},  {KS_U32, KS_U32}, {KS_U32, KS_U64},
                                      {KS_I32, KS_I32}, {KS_I32, KS_I64}, {KS_U64, KS_U64},
                                      {KS_I64, KS_I64}, {KS_F32, KS_F32}, {KS_F64, KS_F64}};

static void check_reductions(KsRun *run, const KsType types[2], const int64_t *numbers,
                             uint32_t count) {
    for (KsReduction reduction = KS_SUM; reduction <= KS_MAX; reduction++) {
        ks_reduce(run, &rows[types[1]], &inputs[types[0]], count, reduction);
        const void *results = ks_read(run, &rows[types[1]]);
        assert_non_null(results);
        for (size_t column = 0; column < COLUMNS; column++) {
            int64_t expected = count > 0 ? numbers[column] : 0;
            for (size_t row = 1; row < count; row++) {
                const int64_t next = numbers[row * COLUMNS + column];
                expected = reduction == KS_SUM   ? expected + next
                           : reduction == KS_MIN ? MIN(expected, next)
                                                 : MAX(expected, next);
            }
            assert_element(types[1], results, column, expected);
        }
    }
}

static void check_scan(KsRun *run, const KsBuffer *to, const KsBuffer *from, const int64_t *numbers,
                       uint32_t count) {
    ks_scan(run, to, from, count);
    const void *sums = ks_read(run, to);
    assert_non_null(sums);
    int64_t sum = 0;
    for (size_t i = 0; i <= count; sum += i < count ? numbers[i] : 0, i++)
        assert_element(to->type, sums, i, sum);
}

static void reductions_and_scans_are_right(void **state) {
    g_autoptr(Engine) engine = start(*state);
    for (size_t i = 0; i < KS_COUNT(sum_types) && has_type(engine, sum_types[i][0]); i++) {
        const KsType *types = sum_types[i];
        KsRun run = engine_side_run(engine);
        g_autofree int64_t *numbers = fill_with_numbers(&run, types[0]);
        const uint32_t *count = lengths();
        do {
            check_reductions(&run, types, numbers, MIN(*count, capacity / COLUMNS));
            check_scan(&run, &outputs[types[1]], &inputs[types[0]], numbers, *count);
        } while (*count++ > 0);
        if (types[0] == types[1])
            check_scan(&run, &inputs[types[0]], &inputs[types[0]], numbers, capacity);
        assert_works(run_complete(&run, &error));
    }
}

static void extremes_pass_over_nan_and_use_all_bits(void **state) {
    g_autoptr(Engine) engine = start(*state);
    KsRun run = engine_side_run(engine);
    memcpy(ks_write(&run, &inputs[KS_F32]), (float[]){NAN, 2, NAN, 5, NAN, NAN, 3, 1, NAN}, 36);
    ks_reduce(&run, &rows[KS_F32], &inputs[KS_F32], 3, KS_MIN);
    const float *least = ks_read(&run, &rows[KS_F32]);
    assert_true(least[0] == 3 && least[1] == 1 && isnan(least[2]));
    memcpy(ks_write(&run, &inputs[KS_U64]), (uint64_t[]){1, 0, 0, UINT64_MAX}, 32);
    ks_reduce(&run, &rows[KS_U64], &inputs[KS_U64], 2, KS_MAX);
    assert_true(*(const uint64_t *)ks_read(&run, &rows[KS_U64]) == UINT64_MAX);
    assert_works(run_complete(&run, &error));
}

static void compaction_keeps_the_order(void **state) {
    g_autoptr(Engine) engine = start(*state);
    KsRun run = engine_side_run(engine);
    g_autofree int64_t *flags = fill_with_numbers(&run, KS_F32);
    const uint32_t *count = lengths();
    do {
        ks_compact(&run, &outputs[KS_U32], &total, &inputs[KS_F32], *count);
        const uint32_t *indices = ks_read(&run, &outputs[KS_U32]);
        uint32_t listed = 0;
        for (uint32_t i = 0; i < *count; i++)
            if (flags[i] != 0)
                assert_int_equal(indices[listed++], i);
        assert_int_equal(*(const uint32_t *)ks_read(&run, &total), listed);
    } while (*count++ > 0);
    assert_works(run_complete(&run, &error));
}

typedef struct {
    KsType type;
    uint32_t bits;
} KeyKind;

static long double key_at(KeyKind kind, const void *keys, size_t i) {
    const uint64_t mask = UINT64_MAX >> (64 - kind.bits);
    return kind.type == KS_U32   ? (long double)(((const uint32_t *)keys)[i] & mask)
           : kind.type == KS_U64 ? (long double)(((const uint64_t *)keys)[i] & mask)
           : kind.type == KS_I32 ? (long double)((const int32_t *)keys)[i]
           : kind.type == KS_I64 ? (long double)((const int64_t *)keys)[i]
           : kind.type == KS_F32 ? (long double)((const float *)keys)[i]
                                 : (long double)((const double *)keys)[i];
}

// Each value is its key's first index. So the pairs must be in strict order of key and then value,
// which also shows that none is there twice.
static void check_sort(Engine *engine, KeyKind kind, uint32_t count) {
    const size_t size = type_size(kind.type);
    g_autoptr(GRand) random = g_rand_new_with_seed(count);
    g_autofree char *keys = g_malloc0((capacity + 1) * size);
    KsRun run = engine_side_run(engine);
    uint32_t *values = ks_write(&run, &outputs[KS_U32]);
    for (uint32_t i = 0; i <= capacity; i++) {
        const double value = ldexp(g_rand_double(random) - 0.5, g_rand_int_range(random, -99, 99));
        put(kind.type, keys, i, random_bits(random), value);
        if (i % 3 == 2)
            memcpy(keys + i * size, keys + g_rand_int(random) % MIN(i, 50) * size, size);
        values[i] = i;
    }
    ks_upload(&run, &inputs[kind.type], keys);
    ks_sort(&run, &inputs[kind.type], &outputs[KS_U32], count, kind.bits);
    const char *sorted = ks_read(&run, &inputs[kind.type]);
    const uint32_t *order = ks_read(&run, &outputs[KS_U32]);
    assert_non_null(order);
    for (size_t i = 0; i <= count; i++) {
        assert_true(i < count ? order[i] < count : order[i] == i);
        assert_memory_equal(sorted + i * size, keys + order[i] * size, size);
        if (i > 0 && i < count)
            assert_true(key_at(kind, sorted, i - 1) < key_at(kind, sorted, i) ||
                        (key_at(kind, sorted, i - 1) == key_at(kind, sorted, i) &&
                         order[i - 1] < order[i]));
    }
    assert_works(run_complete(&run, &error));
}

static void sorting_is_stable_for_every_kind_of_key(void **state) {
    static const KeyKind kinds[] = {{KS_U32, 32}, {KS_U32, 1},  {KS_U32, 21}, {KS_U64, 62},
                                    {KS_I32, 32}, {KS_I64, 64}, {KS_F32, 32}, {KS_F64, 64}};
    g_autoptr(Engine) engine = start(*state);
    for (size_t i = 0; i < KS_COUNT(kinds); i++)
        check_sort(engine, kinds[i], capacity - (uint32_t)i);
    const uint32_t *count = lengths();
    do
        check_sort(engine, kinds[0], *count);
    while (*count++ > 0);
}

#define assert_call_refused(call, words)                   \
    do {                                                   \
        KsRun run = engine_side_run(engine);               \
        call;                                              \
        assert_refused(run_complete(&run, &error), words); \
    } while (0)

static void wrong_buffers_are_refused(void **state) {
    g_autoptr(Engine) engine = start(*state);
    const KsBuffer *words = &inputs[KS_U32];
    assert_call_refused(ks_scan(&run, words, words, capacity + 1), "needs 300002 elements");
    assert_call_refused(ks_scan(&run, words, &inputs[KS_F32], 4), "as it holds uint");
    assert_call_refused(ks_scan(&run, words, &inputs[KS_U16], 4), "as it holds ushort");
    assert_call_refused(ks_scan(&run, words, &on_host, 4), "'on_host' on the device");
    assert_call_refused(ks_scan(&run, words, words, UINT32_MAX), "takes at most");
    assert_call_refused(ks_reduce(&run, &rows[KS_U32], words, capacity, KS_SUM), "needs 900000");
    assert_call_refused(ks_compact(&run, &total, &total, words, 2), "2 elements of 'total'");
    assert_call_refused(ks_compact(&run, words, &total, words, 2), "twice");
    assert_call_refused(ks_sort(&run, words, &inputs[KS_U64], 4, 32), "as it holds ulong");
    assert_call_refused(ks_sort(&run, words, &outputs[KS_U32], 4, 33), "by 33 bits");
    assert_call_refused(ks_sort(&run, &inputs[KS_F32], words, 4, 16), "by 16 bits");
    assert_call_refused(ks_sort(&run, words, words, 4, 32), "twice");
}

#define EVERYWHERE(test) ON_EVERY_BACKEND(test), ON(test, "simt")

int main(void) {
    const struct CMUnitTest tests[] = {
        EVERYWHERE(reductions_and_scans_are_right),
        EVERYWHERE(extremes_pass_over_nan_and_use_all_bits),
        EVERYWHERE(compaction_keeps_the_order),
        EVERYWHERE(sorting_is_stable_for_every_kind_of_key),
        ON(wrong_buffers_are_refused, "cpu"),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
