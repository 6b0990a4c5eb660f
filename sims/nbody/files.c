// Reads bodies from a Tipsy or CSV file, and writes them as CSV. docs/files.md describes both
// formats.
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "nbody/nbody.h"

static const char *const columns[] = {"mass|m", "x", "y", "z", "vx", "vy", "vz", NULL};

enum { TOTAL_OFFSET = 8, DIMENSIONS_OFFSET = 12, COUNTS_OFFSET = 16, KINDS = 3 };
enum { HEADER_SIZE = 28, PADDED_HEADER_SIZE = 32 };
static const size_t record_numbers[KINDS] = {12, 9, 11}; // For gas, dark matter and stars.

// A record begins with the mass, the position and the velocity. Each variant of the format has a
// range of its numbers in doubles: none, the position, the position and the velocity, or all.
typedef struct {
    size_t first, end;
} Doubles;
static const Doubles variants[] = {{0, 0}, {COLUMN_X, COLUMN_VX}, {COLUMN_X, COLUMN_KIND}, {0, 12}};

typedef struct {
    const uint8_t *bytes;
    size_t size;
    bool is_big_endian;
    size_t header_size;
    Doubles doubles;
} Tipsy;

static uint32_t word_at(Tipsy file, size_t offset) {
    uint32_t word = 0;
    for (size_t i = 0; i < 4; i++)
        word = word << 8 | file.bytes[offset + (file.is_big_endian ? i : 3 - i)];
    return word;
}

// Returns the bytes that the first `count` numbers of a record take.
static size_t size_of(Doubles doubles, size_t count) {
    const size_t end = count < doubles.end ? count : doubles.end;
    return sizeof(float) * (count + (end > doubles.first ? end - doubles.first : 0));
}

static double number_at(Tipsy file, size_t record, size_t index) {
    const size_t offset = record + size_of(file.doubles, index);
    const union {
        uint32_t bits;
        float value;
    } single = {word_at(file, offset)};
    if (index < file.doubles.first || index >= file.doubles.end)
        return single.value;
    const uint64_t second = word_at(file, offset + sizeof(float));
    const union {
        uint64_t bits;
        double value;
    } both = {file.is_big_endian ? (uint64_t)single.bits << 32 | second
                                 : second << 32 | single.bits};
    return both.value;
}

static uint64_t size_of_records(Tipsy file, Doubles doubles) {
    uint64_t size = 0;
    for (size_t kind = 0; kind < KINDS; kind++)
        size += (uint64_t)word_at(file, COUNTS_OFFSET + 4 * kind) *
                size_of(doubles, record_numbers[kind]);
    return size;
}

// Only the file's size tells the variant, and whether the header is padded.
static bool find_variant(Tipsy *file) {
    for (size_t i = 0; i < KS_COUNT(variants); i++) {
        file->doubles = variants[i];
        file->header_size = file->size - size_of_records(*file, variants[i]);
        if (file->header_size == HEADER_SIZE || file->header_size == PADDED_HEADER_SIZE)
            return true;
    }
    return false;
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

// A padded file that has lost its last four bytes has the size of one without padding. Its padding,
// which is zero, would be read as the first mass or half of it, and all else would be misplaced.
static bool is_cut_short(Tipsy file) {
    const double mass = number_at(file, HEADER_SIZE, COLUMN_MASS);
    return word_at(file, HEADER_SIZE) == 0 && !(mass > 1e-30 && mass < 1e45);
}

// Returns the number of bodies, or 0 after a refusal. The header's counts are checked against the
// file's size before anything is allocated.
static size_t check_header(KsRun *run, Tipsy *file) {
    if (file->size < HEADER_SIZE) {
        ks_refuse(run, "it is a Tipsy file that is cut off in its header");
        return 0;
    }
    const uint64_t total = word_at(*file, TOTAL_OFFSET);
    const unsigned long long size = PADDED_HEADER_SIZE + size_of_records(*file, variants[0]);
    unsigned long long sum = 0;
    for (size_t kind = 0; kind < KINDS; kind++)
        sum += word_at(*file, COUNTS_OFFSET + 4 * kind);
    if (sum != total)
        ks_refuse(run, "its Tipsy header is damaged: it counts %d bodies, but %llu of the 3 kinds",
                  (int32_t)total, sum);
    else if (!find_variant(file))
        ks_refuse(run, "its Tipsy header promises %llu bodies in %llu bytes, but it has %zu; %s",
                  sum, size, file->size,
                  size > file->size ? "it is truncated"
                                    : "that is no single snapshot in doubles either");
    else if (total == 0 || total > MAX_BODIES)
        ks_refuse(run, "it has %llu bodies, and there must be from 1 to %d", sum, MAX_BODIES);
    else if (file->header_size == HEADER_SIZE && is_cut_short(*file))
        ks_refuse(run, "it is truncated, or its header is unpadded and its first mass is 0; in "
                       "Tipsy those look the same, so put a body with a mass first");
    else
        return total;
    return 0;
}

static void read_tipsy(KsRun *run, Tipsy file) {
    const size_t total = check_header(run, &file);
    if (total == 0)
        return;
    double *row = ks_keep_input(run, total, COLUMNS);
    size_t offset = file.header_size;
    size_t body = 1;
    for (size_t kind = 0; kind < KINDS; kind++) {
        for (uint32_t remaining = word_at(file, COUNTS_OFFSET + 4 * kind); remaining > 0;
             remaining--) {
            for (size_t column = 0; column < COLUMN_KIND; column++) {
                row[column] = number_at(file, offset, column);
                if (!isfinite(row[column]) || row[COLUMN_MASS] < 0) {
                    ks_refuse(run, "body %zu has %s = %g, which must be %s", body,
                              column == COLUMN_MASS ? "mass" : columns[column], row[column],
                              isfinite(row[column]) ? "0 or more" : "a finite number");
                    return;
                }
            }
            row[COLUMN_KIND] = (double)(KIND_GAS + kind);
            offset += size_of(file.doubles, record_numbers[kind]);
            row += COLUMNS;
            body++;
        }
    }
}

static void read_csv(KsRun *run) {
    const size_t *lines = NULL;
    const KsMatrix table = ks_input_table(run, columns, MAX_BODIES, &lines);
    const double g = nbody_g_of_header(run);
    const size_t stride = COLUMNS + (g != 1);
    double *kept = ks_keep_input(run, table.rows, stride);
    for (size_t body = 0; body < table.rows; body++) {
        const double *row = &table.values[body * table.columns];
        if (row[COLUMN_MASS] < 0) {
            ks_refuse(run, "line %zu, column mass: %g is negative; a mass must be 0 or more",
                      lines[body], row[COLUMN_MASS]);
            return;
        }
        memcpy(&kept[body * stride], row, table.columns * sizeof *row);
        if (stride > COLUMN_G)
            kept[body * stride + COLUMN_G] = g;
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
    const Nbody *nbody = ks_params(run);

    // The numbers make sense only with their G, so the header keeps it.
    char mass[64];
    snprintf(mass, sizeof mass, "mass (G=%.17g)|%s", nbody->G, columns[COLUMN_MASS]);
    const char *headings[KS_COUNT(columns)];
    memcpy(headings, columns, sizeof columns);
    headings[COLUMN_MASS] = nbody->G == 1 ? columns[COLUMN_MASS] : mass;
    ks_save_table(run, headings, (size_t)nbody->bodies, fill_row, &download);
}
