// Each fuzz target on its seeds, and on mutations of them that are the same in every run.
#include "support.h"
#include "targets.h"

enum { MUTATIONS = 300, MAX_EDITS = 3, MAX_PIECE_LENGTH = 12 };

static unsigned below(GRand *rng, size_t end) {
    return (unsigned)g_rand_int_range(rng, 0, (int)end);
}

static void edit(GString *file, GRand *rng) {
    static const char telling[] = "019-.,;\"'#([=\n \xff"; // With its zero.
    const unsigned at = below(rng, file->len);
    const unsigned length = 1 + below(rng, MIN(file->len - at, MAX_PIECE_LENGTH));
    switch (below(rng, 5)) {
    case 0:
        file->str[at] = (char)(file->str[at] ^ 1 << below(rng, 8));
        break;
    case 1:
        file->str[at] = telling[below(rng, sizeof telling)];
        break;
    case 2:
        g_string_insert_len(file, below(rng, file->len), file->str + at, length);
        break;
    case 3:
        g_string_erase(file, at, length);
        break;
    default:
        g_string_truncate(file, at);
    }
}

// target_read() itself aborts on an unsound result, and on a refusal without a message.
static void takes_seeds_and_survives_mutations(void **state) {
    const Target *target = *state;
    g_autoptr(GPtrArray) seeds = target_seeds(target);
    g_assert_true(seeds->len > 0);
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);
    unsigned refused = 0;
    for (unsigned i = 0; i < seeds->len + MUTATIONS; i++) {
        size_t size = 0;
        const char *seed = g_bytes_get_data(seeds->pdata[i % seeds->len], &size);
        g_autoptr(GString) file = g_string_new_len(seed, (gssize)size);
        const unsigned edits = i < seeds->len ? 0 : 1 + below(rng, MAX_EDITS);
        for (unsigned done = 0; done < edits && file->len > 0; done++)
            edit(file, rng);
        g_autoptr(GError) error = NULL;
        refused += !target_read(target, file->str, file->len, &error);
        if (error && edits == 0)
            fail_msg("seed %u is refused: %s", i, error->message);
    }
    assert_true(refused > 0);
}

int main(void) {
    g_autofree struct CMUnitTest *tests = g_new0(struct CMUnitTest, target_count);
    for (size_t i = 0; i < target_count; i++)
        tests[i] = (struct CMUnitTest){targets[i].name, takes_seeds_and_survives_mutations,
                                       .initial_state = (void *)&targets[i]};
    return _cmocka_run_group_tests("parsers", tests, target_count, NULL, NULL);
}
