// Reads bodies from a Tipsy or CSV file, and writes them as CSV. docs/files.md describes both
// formats.
#include <math.h>
#include <string.h>

#include "nbody/nbody.h"

static const char *const columns[] = {"mass", "x", "y", "z", "vx", "vy", "vz", NULL};

enum { HEADER_SIZE = 32, TOTAL_OFFSET = 8, DIMENSIONS_OFFSET = 12, COUNTS_OFFSET = 16, KINDS = 3 };
static const size_t record_floats[KINDS] = {12, 9, 11}; // For gas, dark matter and stars.

typedef struct {
    const uint8_t *bytes;
    size_t size;
    bool is_big_endian;
} Tipsy;

static uint32_t word_at(Tipsy file, size_t offset) {
    uint32_t word = 0;
    for (size_t i = 0; i < 4; i++)
        word = word << 8 | file.bytes[offset + (file.is_big_endian ? i : 3 - i)];
    return word;
}

static float float_at(Tipsy file, size_t offset) {
    const uint32_t word = word_at(file, offset);
    float number = 0;
    memcpy(&number, &word, sizeof number);
    return number;
}

// Tipsy has no magic number, but its count of dimensions contains zero bytes, which no text does.
// That count also reveals the byte order.
static bool is_tipsy(Tipsy *file) {
    if (file->size < COUNTS_OFFSET)
        return false;
    file->is_big_endian = file->bytes[DIMENSIONS_OFFSET] == 0;
    const uint32_t dimensions = word_at(*file, DIMENSIONS_OFFSET);
    return dimensions >= 1 && dimensions <= 3;
}

// Returns the number of bodies, or 0 after a refusal. The header's counts are checked against the
// file's size before anything is allocated.
static size_t check_header(KsRun *run, Tipsy file) {
    if (file.size < HEADER_SIZE) {
        ks_refuse(run, "it is a Tipsy file that is cut off in its header");
        return 0;
    }
    const uint64_t total = word_at(file, TOTAL_OFFSET);
    unsigned long long sum = 0;
    unsigned long long size = HEADER_SIZE;
    for (size_t kind = 0; kind < KINDS; kind++) {
        const uint64_t count = word_at(file, COUNTS_OFFSET + 4 * kind);
        sum += count;
        size += count * record_floats[kind] * sizeof(float);
    }
    if (sum != total)
        ks_refuse(run, "its Tipsy header is damaged: it counts %d bodies, but %llu of the 3 kinds",
                  (int32_t)total, sum);
    else if (size != file.size)
        ks_refuse(run, "its Tipsy header promises %llu bodies in %llu bytes, but it has %zu; %s",
                  sum, size, file.size,
                  size > file.size ? "it is truncated"
                                   : "only single snapshots in floats are read");
    else if (total == 0 || total > MAX_BODIES)
        ks_refuse(run, "it has %llu bodies, and there must be from 1 to %d", sum, MAX_BODIES);
    else
        return total;
    return 0;
}

static void read_tipsy(KsRun *run, Tipsy file) {
    const size_t total = check_header(run, file);
    if (total == 0)
        return;
    double *row = ks_keep_input(run, total, COLUMNS);
    size_t offset = HEADER_SIZE;
    size_t body = 1;
    for (size_t kind = 0; kind < KINDS; kind++) {
        for (uint32_t remaining = word_at(file, COUNTS_OFFSET + 4 * kind); remaining > 0;
             remaining--) {
            for (size_t column = 0; column < COLUMN_KIND; column++) {
                row[column] = float_at(file, offset + column * sizeof(float));
                if (!isfinite(row[column]) || row[COLUMN_MASS] < 0) {
                    ks_refuse(run, "body %zu has %s = %g, which must be %s", body, columns[column],
                              row[column], isfinite(row[column]) ? "0 or more" : "a finite number");
                    return;
                }
            }
            row[COLUMN_KIND] = (double)(KIND_GAS + kind);
            offset += record_floats[kind] * sizeof(float);
            row += COLUMNS;
            body++;
        }
    }
}

static void read_csv(KsRun *run) {
    const size_t *lines = NULL;
    const KsMatrix table = ks_input_table(run, columns, MAX_BODIES, &lines);
    double *kept = ks_keep_input(run, table.rows, COLUMNS);
    for (size_t body = 0; body < table.rows; body++) {
        const double *row = &table.values[body * table.columns];
        if (row[COLUMN_MASS] < 0) {
            ks_refuse(run, "line %zu, column mass: %g is negative; a mass must be 0 or more",
                      lines[body], row[COLUMN_MASS]);
            return;
        }
        memcpy(&kept[body * COLUMNS], row, table.columns * sizeof *row);
    }
}

void nbody_read(KsRun *run) {
    Tipsy file = {0};
    file.bytes = ks_input_bytes(run, &file.size);
    if (is_tipsy(&file))
        read_tipsy(run, file);
    else
        read_csv(run);
}

typedef struct {
    const double *mass, *position, *velocity;
} Download;

static void fill_row(const void *source, size_t body, void *numbers) {
    const Download *download = source;
    double *row = numbers;
    row[COLUMN_MASS] = download->mass[body];
    memcpy(&row[COLUMN_X], &download->position[3 * body], 3 * sizeof *row);
    memcpy(&row[COLUMN_VX], &download->velocity[3 * body], 3 * sizeof *row);
}

void nbody_write_csv(KsRun *run) {
    const Download download = {ks_read(run, &nbody_mass), ks_read(run, &nbody_position),
                               ks_read(run, &nbody_velocity)};
    ks_save_table(run, columns, (size_t)((const Nbody *)ks_params(run))->bodies, fill_row,
                  &download);
}
