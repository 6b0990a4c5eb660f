#include "user/lesson_times.h"

#include "base/system.h"

RecordedTimes lesson_times(const KsSim *sim, const char *text, GStrv defines) {
    RecordedTimes times = {0};
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_key_file_load_from_data(file, embedded_text(LESSONS_FOLDER "times.ini"), SIZE_MAX,
                              G_KEY_FILE_NONE, NULL);
    g_auto(GStrv) lessons = defines ? NULL : g_key_file_get_groups(file, NULL);
    EACH_VALUE (lessons, lesson) {
        g_autofree char *path = g_strconcat(LESSONS_FOLDER, *lesson, ".cu", NULL);
        if (g_strcmp0(embedded_text(path), text) != 0)
            continue;
        g_autofree char *gpu = g_key_file_get_string(file, *lesson, "gpu", NULL);
        g_autofree char *settings = g_key_file_get_string(file, *lesson, "settings", NULL);
        times = (RecordedTimes){short_string(gpu), short_string(settings)};
        for (size_t i = 0; i < MIN(sim->rungs_count, MAX_RECORDED_RUNGS); i++)
            times.seconds[i] =
                1e-3 * g_key_file_get_double(file, *lesson, sim->rungs[i].name, NULL);
    }
    return times;
}
