// knn on every rung, against the sequential algorithm in whole numbers.
#include "core/outputs.h"
#include "core/settings.h"
#include "knn/knn.h"
#include "lab.h"

typedef struct {
    int count, dimensions, k, classes;
    int levels; // Of each coordinate. Few make many ties.
    int one_in; // So many points have a class,
    bool is_ordinary;
    const char *shift; // and this is written before each coordinate's four digits.
} Problem;

typedef struct {
    int *coordinates, *given, *classes, *rounds;
} Answer;

static void answer_clear(Answer *answer) {
    g_free(answer->coordinates);
    g_free(answer->given);
    g_free(answer->classes);
    g_free(answer->rounds);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Answer, answer_clear)

// Takes the k nearest one by one. `distances` is negative for a point that may not vote.
static void classify(Problem problem, Answer *answer, int point, int64_t *distances) {
    int votes[KS_MOST_CLASSES] = {0};
    int first_rank[KS_MOST_CLASSES] = {0};
    for (int rank = 0; rank < problem.k; rank++) {
        int nearest = -1;
        for (int j = 0; j < problem.count; j++)
            if (distances[j] >= 0 && (nearest < 0 || distances[j] < distances[nearest]))
                nearest = j;
        g_assert_cmpint(nearest, >=, 0);
        distances[nearest] = -1;
        if (votes[answer->classes[nearest]]++ == 0)
            first_rank[answer->classes[nearest]] = rank;
        answer->rounds[point] = MAX(answer->rounds[point], answer->rounds[nearest] + 1);
    }
    int winner = 0;
    for (int i = 1; i < problem.classes; i++)
        if (votes[i] > votes[winner] ||
            (votes[i] == votes[winner] && first_rank[i] < first_rank[winner]))
            winner = i;
    answer->classes[point] = winner;
}

static Answer solve(Problem problem) {
    const int count = problem.count;
    const int dimensions = problem.dimensions;
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    Answer answer = {g_new(int, (size_t)count *dimensions), g_new(int, count), g_new(int, count),
                     g_new0(int, count)};
    for (int i = 0; i < count * dimensions; i++)
        answer.coordinates[i] = g_rand_int_range(random, 0, problem.levels);
    for (int i = 0; i < count; i++)
        answer.classes[i] = answer.given[i] =
            (i + 1) % problem.one_in == 0 ? g_rand_int_range(random, 0, problem.classes) : -1;
    g_autofree int64_t *distances = g_new(int64_t, count);
    for (int i = 0; i < count; i++) {
        for (int j = 0; answer.given[i] < 0 && j < count; j++) {
            distances[j] = answer.given[j] >= 0 || (j < i && !problem.is_ordinary) ? 0 : -1;
            for (int axis = 0; distances[j] >= 0 && axis < dimensions; axis++) {
                const int64_t apart = answer.coordinates[i * dimensions + axis] -
                                      answer.coordinates[j * dimensions + axis];
                distances[j] += apart * apart;
            }
        }
        if (answer.given[i] < 0)
            classify(problem, &answer, i, distances);
    }
    return answer;
}

static Scene *scene_of(Problem problem, const Answer *answer) {
    const int labelled = problem.count / problem.one_in;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%d,%d,%d,%d\n", labelled, problem.count - labelled, problem.classes,
                    problem.dimensions);
    for (int i = 0; i < problem.count; i++) {
        for (int axis = 0; axis < problem.dimensions; axis++)
            g_string_append_printf(text, "%s%04d,", problem.shift,
                                   answer->coordinates[i * problem.dimensions + axis]);
        g_string_append_printf(text, "%d\n", answer->given[i]);
    }
    g_autoptr(TempFile) path = temp_file(".txt", text->str, -1);
    g_autofree char *settings = g_strdup_printf("k=%d mode=%s", problem.k,
                                                problem.is_ordinary ? "ordinary" : "incremental");
    return scene_with_input("knn", path, settings);
}

static void assert_holds(Engine *engine, const char *buffer, const int *expected, size_t count) {
    g_autoptr(GBytes) bytes = read_named(engine, buffer);
    assert_memory_equal(g_bytes_get_data(bytes, NULL), expected, count * sizeof *expected);
}

static void every_rung_gives_the_sequential_result(void **state) {
    device_or_skip(*state);
    static const Problem problems[] = {
        {700, 2, 4, 3, 9, 50, false, "0."},    // Decimals, with ties of every kind.
        {700, 2, 4, 3, 9, 50, true, "-5000."}, // And far from the origin.
        {900, 1, 1, 2, 2000, 300, false, "0"},
        {1100, 3, 2, 4, 1, 2, false, "1"}, // All in one place, so that the sieve overflows.
        {600, 33, 64, 256, 3, 4, false, "0"},
        {400, 5, 128, 7, 100, 3, false, "0.0"},
        {140, 1024, 6, 5, 17, 7, false, "0"},
    };
    for (const Problem *problem = problems; problem < problems + G_N_ELEMENTS(problems);
         problem++) {
        g_auto(Answer) answer = solve(*problem);
        g_autoptr(Scene) scene = scene_of(*problem, &answer);
        for (size_t i = 0; i < scene->sim->rungs_count; i++) {
            scene->rung = &scene->sim->rungs[i];
            if (!runs_rung(*state, scene->rung))
                continue;
            g_autoptr(Engine) engine = start_scene(scene, *state);
            run_to_end(engine);
            assert_holds(engine, "classes", answer.classes, (size_t)problem->count);
            assert_holds(engine, "rounds", answer.rounds, (size_t)problem->count);
            assert_near(observed(engine, "rounds"), (double)engine_steps(engine), 0);
            assert_true(!problem->is_ordinary || engine_steps(engine) == 1);
        }
    }
}

// Not the observables, one of which is a time.
static void assert_same_buffers(Engine *a, Engine *b) {
    static const char *const names[] = {"neighbours", "classes", "rounds", "progress"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(GBytes) in_a = read_named(a, names[i]);
        g_autoptr(GBytes) in_b = read_named(b, names[i]);
        assert_true(g_bytes_equal(in_a, in_b));
    }
}

static void assert_rungs_agree(const char *id, const char *settings) {
    g_autoptr(Engine) plain = start_lab("knn", id, "%s kernel=plain", settings);
    g_autoptr(Engine) fast = start_lab("knn", id, "%s kernel=sieve", settings);
    take_steps(plain, 1);
    take_steps(fast, 1);
    assert_same_buffers(plain, fast);
}

// The first has more queries than go at once. In the second, the neighbours are so close that the
// sieve's dot products cannot tell them apart.
static void the_fast_rungs_find_the_same_lists_among_floats(void **state) {
    device_or_skip(*state);
    assert_rungs_agree(*state,
                       "data=random labelled=9 unlabelled=33000 mode=ordinary k=3 dimensions=1");
    assert_rungs_agree(
        *state, "data=spirals labelled=900 unlabelled=900 classes=1 scatter=0.00001 dimensions=20");
}

static void a_run_carries_on_elsewhere(void **state) {
    device_or_skip(*state);
    g_autoptr(Engine) whole = start_lab("knn", "cpu", "unlabelled=600 scatter=0.02");
    g_autoptr(Engine) moved = start_lab("knn", *state, "unlabelled=600 scatter=0.02");
    take_steps(moved, 20);
    g_autoptr(Engine) resumed = save_and_resume(moved, "cpu");
    move_to(resumed, *state);
    run_to_end(whole);
    run_to_end(resumed);
    assert_same_buffers(whole, resumed);
}

static void waves_follow_the_shapes_and_ordinary_votes_do_not(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *preset;
        double least, most;
    } cases[] = {{"spirals", 0.99, 1},
                 {"ordinary", 0, 0.5},
                 {"moons", 0.99, 1},
                 {"blobs", 0.7, 1},
                 {"iris", 0.8, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Scene) scene = scene_new(built_in_sim("knn"));
        assert_works(scene_use_preset(scene, cases[i].preset, &error));
        g_autoptr(Engine) engine = start_scene(scene, "cpu");
        run_to_end(engine);
        assert_near(observed(engine, "accuracy"), (cases[i].least + cases[i].most) / 2,
                    (cases[i].most - cases[i].least) / 2 + 1e-9);
    }
}

// A cross whose arms lie aslant, with a little thickness: 14 long along (2, 3, 6), 7 along
// (3, -6, 2), and 0.7 along the third axis.
static const char cross[] =
    "x,y,z,kind\n2,3,6,long\n-2,-3,-6,long\n1.5,-3,1,=wide\n-1.5,3,-1,=wide\n"
    "0.3,0.1,-0.15,\n-0.3,-0.1,0.15,\n";

static void many_dimensions_are_seen_along_the_principal_axes(G_GNUC_UNUSED void **state) {
    g_autoptr(TempFile) path = temp_file(".csv", cross, -1);
    g_autoptr(Scene) scene = scene_with_input("knn", path, "k=1");
    g_autoptr(Engine) engine = start_scene(scene, "cpu");
    g_autoptr(GBytes) bytes = read_named(engine, "places");
    const float(*places)[3] = g_bytes_get_data(bytes, NULL);
    assert_near(fabsf(places[0][0] - places[1][0]), 1000, 0.01);
    assert_near(places[0][1], places[1][1], 0.01);
    assert_near(fabsf(places[2][1] - places[3][1]), 500, 0.01);
    assert_near(places[4][0], places[2][0], 0.01);
    assert_near(places[4][2], 25 * 25, 0.01);
}

static void a_click_adds_a_point_that_checkpoints_and_the_output_keep(void **state) {
    device_or_skip(*state);
    g_autoptr(TempFile) path = temp_file(".csv", cross, -1);
    g_autoptr(Scene) scene = scene_with_input("knn", path, "k=1");
    g_autoptr(Engine) engine = start_scene(scene, *state);
    run_to_end(engine);
    g_autoptr(GBytes) bytes = read_named(engine, "places");
    const float *first = g_bytes_get_data(bytes, NULL);
    assert_works(engine_drag(
        engine, &(KsStroke){.to_x = first[0], .to_y = first[1], .begins = true}, 1, &error));
    g_autoptr(Engine) resumed = save_and_resume(engine, *state);
    assert_near(observed(resumed, "waiting"), 1, 0);
    run_to_end(resumed);
    g_autoptr(TempFile) output = temp_file(".csv", "", -1);
    assert_works(engine_write_output(resumed, output, &error));

    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(output, &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    assert_int_equal(g_strv_length(lines), 9);
    assert_string_equal(lines[0], "x,y,z,kind");
    assert_string_equal(lines[5], "0.3,0.1,-0.15,'=wide");
    g_auto(GStrv) cells = g_strsplit(lines[7], ",", -1);
    assert_near(g_ascii_strtod(cells[0], NULL), 2, 1e-4);
    assert_near(g_ascii_strtod(cells[2], NULL), 6, 1e-4);
    assert_string_equal(cells[3], "long");
}

static void what_cannot_be_done_is_refused(G_GNUC_UNUSED void **state) {
    const KsSim *sim = built_in_sim("knn");
    g_autoptr(Scene) few = scene_with(sim, "labelled=4 k=5");
    assert_refused(scene_layout(few, &error), "only 4 points are labelled");
    g_autoptr(Scene) vast = scene_with(sim, "unlabelled=1e6 dimensions=1024");
    assert_refused(scene_layout(vast, &error), "2^26 coordinates");

    g_autoptr(Engine) engine = start_lab("knn", "cpu", "unlabelled=50");
    take_steps(engine, 1);
    g_autoptr(Snapshot) saved = engine_snapshot(engine, NULL);
    const int place = buffer_find(sim, "neighbours", NULL);
    size_t size = 0;
    int32_t *neighbours = g_bytes_unref_to_data(saved->contents->pdata[place], &size);
    neighbours[3] = 68;
    saved->contents->pdata[place] = g_bytes_new_take(neighbours, size);
    assert_refused(engine_new(shared_context(), saved->scene, saved, "cpu", &error),
                   "'neighbours' holds 68");
}

static void doubtful_files_are_warned_of(G_GNUC_UNUSED void **state) {
    static const char *const cases[][2] = {
        {"0,0,2\n1,1,2\n2,0,\n", "only one class"},
        {"0,a\n1,b\n", "every row has a class"},
        {"1,5,a\n2,3,b\n3,8,a\n4,1,b\n5,2,a\n6,9,b\n7,4,a\n8,4,\n", "counts the rows"},
        {"0,a\n10,b\n10,\n0.5,\n", NULL}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(TempFile) path = temp_file(".csv", cases[i][0], -1);
        g_autoptr(Scene) scene = scene_with_input("knn", path, "k=1");
        g_autoptr(Engine) engine = start_scene(scene, "cpu");
        g_autofree char *warnings = engine_take_warnings(engine);
        if (cases[i][1])
            assert_true(warnings && strstr(warnings, cases[i][1]));
        else
            assert_null(warnings);
    }
}

static void a_thinned_crowd_keeps_every_class(G_GNUC_UNUSED void **state) {
    for (uint32_t classes = 1; classes <= 12; classes++) {
        for (uint32_t least = 0; least < 40; least++) {
            const uint32_t skip = knn_sampling_stride((DatasetSize){.classes = classes}, least);
            unsigned seen = 0;
            for (uint32_t i = 0; i < classes; i++)
                seen |= 1U << i * skip % classes;
            assert_int_equal(seen, (1U << classes) - 1);
            assert_in_range(skip, MAX(least, 1), least + 4);
        }
    }
}

static void a_new_seed_does_not_move_the_points_of_a_checkpoint(G_GNUC_UNUSED void **state) {
    g_autoptr(Engine) engine = start_lab("knn", "cpu", "unlabelled=50");
    g_autoptr(Scene) scene = scene_copy(engine_scene(engine));
    scene->seed = 7;
    assert_works(engine_change(engine, scene, false, &error));
    g_autoptr(Engine) resumed = save_and_resume(engine, "cpu");
    g_autoptr(GBytes) before = read_named(engine, "points");
    g_autoptr(GBytes) after = read_named(resumed, "points");
    assert_true(g_bytes_equal(before, after));
}

typedef struct {
    int dimensions, k;
    double far, spread; // Every other point lies so far out, and all are scattered so widely.
    double outlier;     // The first point's place, or 0.
} Clusters;

enum { CLUSTER_POINTS = 600, CLUSTER_LABELLED = 400 };

static Scene *scatter_clusters(Clusters clusters, double *points) {
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < CLUSTER_POINTS; i++) {
        for (int axis = 0; axis < clusters.dimensions; axis++) {
            double *value = &points[i * clusters.dimensions + axis];
            *value = i % 2 * clusters.far + clusters.spread * g_rand_double(random);
            if (i % 7 == 6) // Equal points, of which the earlier is the nearer.
                *value = points[(i - 2) * clusters.dimensions + axis];
            if (i == 0 && clusters.outlier != 0)
                *value = clusters.outlier;
            g_string_append_printf(text, "%s,", format_exact(*value).text);
        }
        g_string_append(text, i >= CLUSTER_LABELLED ? "\n" : i % 3 ? "a\n" : "b\n");
    }
    g_autoptr(TempFile) path = temp_file(".csv", text->str, -1);
    g_autofree char *settings = g_strdup_printf("k=%d", clusters.k);
    return scene_with_input("knn", path, settings);
}

static int *neighbours_in_doubles(Clusters clusters, const double *points) {
    int *neighbours = g_new(int, (size_t)(CLUSTER_POINTS - CLUSTER_LABELLED) * clusters.k);
    int *next = neighbours;
    for (int query = CLUSTER_LABELLED; query < CLUSTER_POINTS; query++) {
        double distances[CLUSTER_POINTS] = {0};
        for (int i = 0; i < query * clusters.dimensions; i++)
            distances[i / clusters.dimensions] +=
                pow(points[i] - points[query * clusters.dimensions + i % clusters.dimensions], 2);
        for (int rank = 0; rank < clusters.k; rank++, next++) {
            *next = -1;
            for (int i = 0; i < query; i++)
                if (distances[i] >= 0 && (*next < 0 || distances[i] < distances[*next]))
                    *next = i;
            distances[*next] = -1;
        }
    }
    return neighbours;
}

static void neighbours_are_those_of_the_files_doubles(void **state) {
    if (!(device_info(device_or_skip(*state))->capabilities & KS_NEEDS_DOUBLES))
        skip();
    static const Clusters cases[] = {
        {2, 3, 139.69, 1e-4},  // Two cities, to the metre.
        {1, 1, 1.7e9, 100},    // Timestamps, and missing ones as 0.
        {3, 128, 1.7e18, 1e9}, // In nanoseconds.
        {40, 10, 0, 1},        // Nothing that floats would find hard.
        {2, 4, 5, 1, 1e300},   // A marker for a missing value.
        {2, 2, 1e-140, 1e-150},
    };
    const KsSim *sim = built_in_sim("knn");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree double *points = g_new(double, (size_t)CLUSTER_POINTS *cases[i].dimensions);
        g_autoptr(Scene) scene = scatter_clusters(cases[i], points);
        g_autofree int *expected = neighbours_in_doubles(cases[i], points);
        for (scene->rung = sim->rungs; scene->rung < sim->rungs + sim->rungs_count; scene->rung++) {
            g_autoptr(Engine) engine = start_scene(scene, *state);
            take_steps(engine, 1);
            assert_holds(engine, "neighbours", expected,
                         (size_t)(CLUSTER_POINTS - CLUSTER_LABELLED) * cases[i].k);
        }
    }
}

static void a_click_finds_its_neighbour_in_doubles_too(G_GNUC_UNUSED void **state) {
    g_autoptr(TempFile) path =
        temp_file(".csv", "1000.1234567,7,a\n1003.7654321,9,b\n1009.3333333,8,c\n1002,7,\n", -1);
    g_autoptr(Scene) scene = scene_with_input("knn", path, "k=1");
    g_autoptr(Engine) engine = start_scene(scene, "cpu");
    assert_true(knn_uses_doubles(engine_scene(engine)->params));
    g_autoptr(GBytes) bytes = read_named(engine, "places");
    const Place third = ((const Place *)g_bytes_get_data(bytes, NULL))[2];
    assert_works(engine_drag(engine, &(KsStroke){.to_x = third.x, .to_y = third.y, .begins = true},
                             1, &error));
    g_autoptr(Engine) resumed = save_and_resume(engine, "cpu");
    run_to_end(resumed);
    assert_holds(resumed, "neighbours", (int[]){0, 2}, 2);
}

static void each_row_keeps_the_spelling_of_its_class(G_GNUC_UNUSED void **state) {
    g_autoptr(TempFile) path = temp_file(".csv", "0,Cat\n1,cat\n5,1.0\n6,1\n1.1,\n6.1,\n", -1);
    g_autoptr(Scene) scene = scene_with_input("knn", path, "k=1");
    g_autoptr(Engine) engine = start_scene(scene, "cpu");
    g_autoptr(Engine) resumed = save_and_resume(engine, "cpu");
    run_to_end(resumed);
    g_autoptr(TempFile) output = temp_file(".csv", "", -1);
    assert_works(engine_write_output(resumed, output, &error));
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(output, &text, NULL, NULL));
    assert_string_equal(text, "0,Cat\n1,cat\n5,1.0\n6,1\n1.1,Cat\n6.1,1.0\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(every_rung_gives_the_sequential_result),
        ON(the_fast_rungs_find_the_same_lists_among_floats, "cuda"),
        ON(the_fast_rungs_find_the_same_lists_among_floats, "cpu"),
        ON_COMPILING_BACKENDS(a_run_carries_on_elsewhere),
        cmocka_unit_test(waves_follow_the_shapes_and_ordinary_votes_do_not),
        cmocka_unit_test(many_dimensions_are_seen_along_the_principal_axes),
        ON_EVERY_BACKEND(a_click_adds_a_point_that_checkpoints_and_the_output_keep),
        cmocka_unit_test(what_cannot_be_done_is_refused),
        cmocka_unit_test(doubtful_files_are_warned_of),
        cmocka_unit_test(a_thinned_crowd_keeps_every_class),
        cmocka_unit_test(a_new_seed_does_not_move_the_points_of_a_checkpoint),
        ON_EVERY_BACKEND(neighbours_are_those_of_the_files_doubles),
        cmocka_unit_test(a_click_finds_its_neighbour_in_doubles_too),
        cmocka_unit_test(each_row_keeps_the_spelling_of_its_class),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
