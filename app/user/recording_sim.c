#include "user/recording_sim.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/buffer_view.h"
#include "user/recorded_kernels.h"
#include "user/recorded_widths.h"

enum { MAX_WIDTH_PARAMS = 48, VIEW_OF_RESULT = 0 };
enum { OBSERVED_NUMBER, OBSERVED_DIFFERENCES };
static const double tolerance = 1e-5;

typedef struct {
    int view;
    int widths[MAX_WIDTH_PARAMS];
} Params;

struct RecordingSim {
    KsSim sim; // This comes first, so that a callback can cast its KsSim.
    Recording *recording;
    RecordedKernels kernels;
    GPtrArray *strings, *string_lists; // What the sim's tables point to.
    KsRung rung;
    KsParam params[1 + MAX_WIDTH_PARAMS];
    StructBuffer declared[MAX_RECORDED_BUFFERS];
    const KsBuffer *buffers[MAX_RECORDED_BUFFERS];
    const KsParam *widths[MAX_RECORDED_BUFFERS]; // NULL for a buffer without one.
    const char *view_names[1 + MAX_RECORDED_BUFFERS + 1];
};

// A sim needs a buffer, even if its kernels only print.
static const KsBuffer no_buffer = {"none", "The kernels take no buffers.", KS_U8, KS_STATE};

static const RecordingSim *self_of(const KsRun *run) {
    return (const RecordingSim *)run->scene->sim;
}

// Returns the launch that has just been taken, or NULL before the first.
static const RecordedLaunch *latest_launch(const KsRun *run) {
    const uint64_t step = MIN(run->step, run->scene->sim->independent_steps);
    return step > 0 ? recorded_launch(self_of(run)->recording, step - 1) : NULL;
}

static KsShape shape_of(const KsRun *run, size_t index) {
    const RecordedBuffer *buffer = recorded_buffer(self_of(run)->recording, index);
    const KsParam *param = self_of(run)->widths[index];
    const size_t width =
        param ? g_ascii_strtoull(param->choices[(size_t)scene_get(run->scene, param)], NULL, 10)
              : 0;
    KsShape shape = width > 0 ? KS_SHAPE(buffer->count / width, width) : KS_SHAPE(buffer->count);
    if (buffer->lanes > 1)
        shape.size[shape.rank++] = buffer->lanes;
    return shape;
}

static void layout(KsRun *run) {
    const RecordingSim *self = self_of(run);
    ks_shape(run, &no_buffer, KS_SHAPE(1));
    for (size_t i = 0; i < self->recording->buffers->len; i++)
        ks_shape(run, self->buffers[i], shape_of(run, i));
}

// Stepping.

// What --load gave takes the place of every recorded input of that buffer.
static void upload(KsRun *run, unsigned buffer, const char *file) {
    const RecordingSim *self = self_of(run);
    GBytes *loaded = run->scene->loads ? run->scene->loads->pdata[buffer] : NULL;
    const size_t size = run->buffer_set->buffers[buffer].size;
    void *data = run->error ? NULL : ks_write(run, self->buffers[buffer]);
    if (data && loaded)
        memcpy(data, g_bytes_get_data(loaded, NULL), size);
    else if (data && !run->error)
        recording_read_array(self->recording, file, data, size, &run->error);
}

// A launch that cannot be replayed shows the results that were recorded.
static void queue_recorded_launch(KsRun *run, size_t index) {
    const RecordingSim *self = self_of(run);
    const RecordedLaunch *launch = recorded_launch(self->recording, index);
    const char *obstacle = recorded_launch_obstacle(launch);
    for (unsigned i = 0; i < launch->operands->len; i++) {
        const RecordedOperand *operand = recorded_operand(launch, i);
        upload(run, operand->buffer, obstacle && operand->after ? operand->after : operand->before);
    }
    if (!obstacle)
        recorded_kernels_launch(run, &self->kernels, index, self->buffers);
}

static void step(KsRun *run) {
    if (run->step < run->scene->sim->independent_steps)
        queue_recorded_launch(run, run->step);
}

// Each buffer gets what the last launch to use it left there, or else what the first will find.
static void resume(KsRun *run) {
    const Recording *recording = self_of(run)->recording;
    const size_t done = MIN(run->step, recording->launches->len);
    const char *files[MAX_RECORDED_BUFFERS] = {NULL};
    for (size_t index = 0; index < recording->launches->len; index++) {
        const RecordedLaunch *launch = recorded_launch(recording, index);
        for (unsigned i = 0; i < launch->operands->len; i++) {
            const RecordedOperand *operand = recorded_operand(launch, i);
            if (index < done || !files[operand->buffer])
                files[operand->buffer] =
                    index < done && operand->after ? operand->after : operand->before;
        }
    }
    for (unsigned i = 0; i < recording->buffers->len; i++)
        if (files[i] && !(done > 0 && recorded_launch_operand(latest_launch(run), i)))
            upload(run, i, files[i]);
    if (done > 0)
        queue_recorded_launch(run, done - 1);
}

static void start(KsRun *run) {
    if (run->step == 0)
        resume(run);
}

// Returns how many of a buffer's values differ from the recorded ones, and warns of the first.
static size_t count_differences(KsRun *run, const RecordedOperand *operand, bool warns) {
    const RecordingSim *self = self_of(run);
    const Buffer *buffer = &run->buffer_set->buffers[operand->buffer];
    const Values replayed = {buffer->declared->type, buffer->shape, ks_read(run, buffer->declared)};
    g_autofree void *data = g_malloc(buffer->size);
    if (!replayed.data ||
        !recording_read_array(self->recording, operand->after, data, buffer->size, &run->error) ||
        memcmp(replayed.data, data, buffer->size) == 0)
        return 0;
    const Mismatch mismatch = values_compare(replayed, data, tolerance, true);
    if (mismatch.count > 0 && warns)
        ks_warn(run,
                "launch %" G_GUINT64_FORMAT
                " differs from the recording: %s%s is %s, and was %s on %s; %s%s",
                run->step, buffer->declared->name,
                shape_index_text(buffer->shape, mismatch.first).text,
                values_text(replayed, mismatch.first).text,
                values_text((Values){replayed.type, replayed.shape, data}, mismatch.first).text,
                latest_launch(run)->device, mismatch_text(mismatch, buffer->shape).text,
                latest_launch(run)->grid.group[0] == 0
                    ? "; the driver chose the size of its groups, which may have been another"
                    : "");
    return mismatch.count;
}

static void observe(KsRun *run) {
    const RecordedLaunch *launch = latest_launch(run);
    const char *obstacle = launch ? recorded_launch_obstacle(launch) : NULL;
    double differences = launch && !obstacle ? 0 : NAN;
    for (unsigned i = 0; launch && !isnan(differences) && i < launch->operands->len; i++) {
        const RecordedOperand *operand = recorded_operand(launch, i);
        differences +=
            operand->after ? (double)count_differences(run, operand, differences == 0) : NAN;
    }
    if (obstacle && !ks_is_watched(run))
        ks_warn(run, "kernel %s is neither replayed nor checked, as it uses %s", launch->kernel,
                obstacle);
    if (self_of(run)->recording->note && !ks_is_watched(run) &&
        run->step == run->scene->sim->independent_steps)
        ks_warn(run, "after the last launch, %s", self_of(run)->recording->note);
    ks_observables(run)[OBSERVED_NUMBER] = launch ? (double)launch->number : NAN;
    ks_observables(run)[OBSERVED_DIFFERENCES] = differences;
    if (run->step >= run->scene->sim->independent_steps)
        ks_finish(run);
}

static double mega_threads(KsRun *run) {
    const RecordedLaunch *launch = latest_launch(run);
    return launch ? 1e-6 * launch->grid.size[0] * launch->grid.size[1] * launch->grid.size[2] : 0;
}

// Pictures.

// Returns the largest buffer that a launch has changed. If it changed none, as when it writes the
// same values again, that is its last, where kernels tend to have their results.
static unsigned result_of(const Recording *recording, const RecordedLaunch *launch) {
    unsigned best = 0;
    size_t best_count = 0;
    for (unsigned i = 0; i < launch->operands->len; i++) {
        const RecordedOperand *operand = recorded_operand(launch, i);
        const size_t count = operand->after && operand->after != operand->before
                                 ? recorded_buffer(recording, operand->buffer)->count
                                 : 0;
        best = count > best_count || best_count == 0 ? operand->buffer : best;
        best_count = MAX(count, best_count);
    }
    return best;
}

static void draw(KsRun *run) {
    const RecordingSim *self = self_of(run);
    const int view = ((const Params *)ks_params(run))->view;
    const RecordedLaunch *launch = latest_launch(run);
    if (self->recording->buffers->len == 0) {
        ks_world(run, 1, 1);
        ks_text(run, (KsPoint){0.5, 0.5}, 0.5, KS_TAG, "No buffers to show. X traces the threads.");
        return;
    }
    const unsigned index = view != VIEW_OF_RESULT ? (unsigned)view - 1
                           : launch               ? result_of(self->recording, launch)
                                                  : 0;
    ((RecordingSim *)self)->sim.first_inspected = index; // The inspector opens on what is shown.
    const KsBuffer *buffer = self->buffers[index];
    const KsShape shape = shape_of(run, index);
    const uint32_t lanes = recorded_buffer(self->recording, index)->lanes;
    const bool in_colour = buffer->type == KS_U8 && lanes >= 3 && shape.rank == 3;
    HeatMap map = heat_map_of(buffer, buffer->type, shape, lanes);
    const BufferStatistics statistics =
        in_colour ? (BufferStatistics){.maximum = UINT8_MAX} : heat_map_statistics(run, &map);
    heat_map_set_range(&map, statistics.minimum, statistics.maximum, false);
    g_autofree char *name = g_strconcat(buffer->name, lanes > 1 && !in_colour ? ".x" : "", NULL);
    buffer_view_draw(run, &map, (BufferView){name, buffer->type, shape, in_colour});
}

static char *details_of(const KsRun *run) {
    const RecordingSim *self = self_of(run);
    const RecordedLaunch *launch = latest_launch(run);
    if (!launch)
        return g_strdup("These are the program's inputs. N takes the first launch.");
    const char *obstacle = recorded_launch_obstacle(launch);
    const char *note = self->recording->note;
    g_autofree char *arguments = recorded_launch_arguments(launch);
    return g_strconcat(
        obstacle ? "Shown as recorded, as it uses " : "Arguments: ", obstacle ? "" : arguments,
        obstacle ? obstacle : "", note ? "\nAfter the last launch, " : NULL, note, NULL);
}

static void list_launches(KsRun *run) {
    const RecordingSim *self = self_of(run);
    LaunchList *list = &run->report->launches;
    const int64_t count = self->sim.independent_steps;
    list->count = (unsigned)MIN(count, LISTED_LAUNCHES);
    list->first =
        (uint64_t)CLAMP((int64_t)run->step - LISTED_LAUNCHES / 2, 1, count - list->count + 1);
    for (unsigned i = 0; i < list->count; i++) {
        g_autofree char *row = recorded_kernels_describe(&self->kernels, list->first + i - 1);
        g_strlcpy(list->rows[i], row, sizeof list->rows[i]);
    }
    g_autofree char *details = details_of(run);
    g_strlcpy(list->details, details, sizeof list->details);
}

// Making the sim.

static const char *keep(const RecordingSim *self, char *text) {
    g_ptr_array_add(self->strings, text);
    return text;
}

static void declare_width(RecordingSim *self, unsigned index) {
    const RecordedBuffer *buffer = recorded_buffer(self->recording, index);
    const size_t slot = self->sim.params_count - 1;
    GStrv choices = width_choices(buffer->count);
    g_ptr_array_add(self->string_lists, choices);
    if (!choices[1] || slot == MAX_WIDTH_PARAMS)
        return;
    const ShortString likely = format_count(recorded_width(self->recording, index));
    const int initial = names_find(NAMES(choices, g_strv_length(choices)), likely.text, "", NULL);
    KsParam *param = &self->params[self->sim.params_count++];
    *param = (KsParam){keep(self, g_strconcat(buffer->name, "_width", NULL)),
                       "The length of this buffer's rows, if it is a matrix or an image.",
                       KS_PARAM_CHOICE,
                       offsetof(Params, widths) + slot * sizeof(int),
                       MAX(initial, 0),
                       .choices = (const char *const *)choices,
                       .restarts = true};
    self->widths[index] = param;
}

static void declare_buffers(RecordingSim *self) {
    const Recording *recording = self->recording;
    self->view_names[VIEW_OF_RESULT] = "last written";
    self->params[self->sim.params_count++] = (KsParam)KS_CHOICE(
        Params, view, VIEW_OF_RESULT, .choices = self->view_names, .cosmetic = true,
        .help = "The buffer to show. At first, the one that each launch writes.");
    self->buffers[0] = &no_buffer;
    self->sim.buffers_count = MAX(recording->buffers->len, 1);
    self->sim.first_inspected = result_of(recording, recorded_launch(recording, 0));
    for (unsigned i = 0; i < recording->buffers->len; i++) {
        const RecordedBuffer *buffer = recorded_buffer(recording, i);
        self->declared[i].declared =
            (KsBuffer){buffer->name, "A buffer of the program.", buffer->type, KS_STATE,
                       .is_compound = buffer->lanes > 1};
        self->buffers[i] = &self->declared[i].declared;
        self->view_names[i + 1] = buffer->name;
        declare_width(self, i);
    }
}

static void declare_sim(RecordingSim *self) {
    static const KsPreset preset = {"default", "The launches as they were recorded.", "", 1.0 / 16};
    static const KsObservable observables[] = {
        [OBSERVED_NUMBER] = {"number", "The launch's number among all of the program's."},
        [OBSERVED_DIFFERENCES] = {"differences", "The values that differ from the recording.",
                                  "values unlike the recording", .whole = true, .in_full = true}};
    static const char *const tries[] = {"N takes the next launch, and Ctrl+N goes back.",
                                        "X traces this launch's threads, and U shows its source.",
                                        "V shows the other buffers, and I their values.", NULL};
    const Recording *recording = self->recording;
    self->rung = (KsRung){"replayed", "The program's own kernels.", NULL,
                          KS_NEEDS_COMPILER | (recording->is_cuda ? KS_NEEDS_CUDA : 0)};
    self->sim = (KsSim){
        .name = "recording",
        .title = keep(self, g_filename_display_basename(recording->command)),
        .help = "A program's launches. Edit its source and save, and the window follows.",
        .about = "Each step is one launch, run again from the inputs that the program gave it.",
        .tries = tries,
        .params_size = sizeof(Params),
        .params = self->params,
        .presets = &preset,
        .presets_count = 1,
        .buffers = self->buffers,
        KS_TABLE(observables),
        .program = recorded_launch_obstacle(recorded_launch(recording, 0))
                       ? NULL
                       : self->kernels.kernels[0].program,
        .rungs = &self->rung,
        .rungs_count = 1,
        .tolerance = tolerance,
        .step_name = "launch",
        .finishes = true,
        .independent_steps = recording->launches->len,
        .rate_unit = "M threads/s",
        .work = mega_threads,
        .layout = layout,
        .start = start,
        .resume = resume,
        .step = step,
        .observe = observe,
        .draw = draw,
        .plot = list_launches,
    };
    declare_buffers(self);
}

// In place of the index, which may be large, the set holds its time and size, and where it is.
SourceSet *recording_read_sources(const char *folder, GError **error) {
    g_autofree char *real_folder = realpath(folder, NULL);
    g_autofree char *index = g_build_filename(folder, RECORDING_INDEX, NULL);
    g_autofree char *sources = g_build_filename(folder, RECORDING_SOURCES, NULL);
    GStatBuf status;
    if (!real_folder || g_stat(index, &status) != 0) {
        (void)refusal(error, "there is no recording in '%s'", folder);
        return NULL;
    }
    SourceSet *source_set = source_set_read_all(sources, RECORDING_INDEX, error);
    if (source_set)
        g_hash_table_insert(
            source_set->files, g_strdup(RECORDING_INDEX),
            g_strdup_printf("%lld.%ld %lld\n%s", (long long)status.st_mtime, status.st_mtim.tv_nsec,
                            (long long)status.st_size,
                            g_file_test(folder, G_FILE_TEST_IS_SYMLINK) ? real_folder : folder));
    return source_set;
}

RecordingSim *recording_sim_new(const SourceSet *source_set, GHashTable *sources, GError **error) {
    const char *folder = strchr(g_hash_table_lookup(source_set->files, RECORDING_INDEX), '\n') + 1;
    RecordingSim *self = g_new0(RecordingSim, 1);
    self->strings = g_ptr_array_new_with_free_func(g_free);
    self->string_lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    const Recording *recording = self->recording = recording_read(folder, error);
    if (!recording ||
        (recording->launches->len == 0 &&
         !refusal(error, "%s",
                  recording->note ? recording->note : "the program launched no kernel")) ||
        !recorded_kernels_load(&self->kernels, recording, source_set, error)) {
        recording_sim_free(self);
        return NULL;
    }
    for (unsigned i = 0; i < recording->programs->len; i++)
        g_hash_table_insert(sources, &self->kernels.programs[i], self->kernels.sources->pdata[i]);
    declare_sim(self);
    return self;
}

void recording_sim_free(void *recording_sim) {
    RecordingSim *self = recording_sim;
    recorded_kernels_clear(&self->kernels);
    g_clear_pointer(&self->recording, recording_free);
    g_ptr_array_unref(self->strings);
    g_ptr_array_unref(self->string_lists);
    g_free(self);
}

const KsSim *recording_sim_of(const RecordingSim *recording_sim) {
    return &recording_sim->sim;
}
