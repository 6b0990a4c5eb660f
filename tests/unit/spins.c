#include "spins.h"

Spins *spins_read(Engine *engine, int replica) {
    const size_t size = (size_t)((const Ising *)engine_active_scene(engine)->params)->size;
    const size_t row_bits = (size / 2 + KS_BIT_ROW_UNIT - 1) / KS_BIT_ROW_UNIT * KS_BIT_ROW_UNIT;
    g_autoptr(GBytes) contents = read_buffer(engine, &ising_spins);
    const uint8_t *row = g_bytes_get_data(contents, NULL);
    row += (size_t)replica * 2 * size * row_bits / 8;

    Spins *spins = g_malloc(sizeof *spins + size * size);
    spins->size = (int)size;
    int padding = 0;
    for (size_t colour = 0; colour < 2; colour++) {
        for (size_t y = 0; y < size; y++, row += row_bits / 8) {
            for (size_t i = 0; i < size / 2; i++)
                spins->at[y * size + 2 * i + (y + colour) % 2] =
                    (int8_t)(2 * (row[i / 8] >> i % 8 & 1) - 1);
            for (size_t i = size / 2; i < row_bits; i++)
                padding |= row[i / 8] >> i % 8 & 1;
        }
    }
    assert_int_equal(padding, 0);
    return spins;
}

int spins_around(const Spins *spins, int x, int y) {
    return spin_at(spins, x - 1, y) + spin_at(spins, x + 1, y) + spin_at(spins, x, y - 1) +
           spin_at(spins, x, y + 1);
}

double spins_energy(const Spins *spins, double coupling, double field) {
    double bonds = 0;
    for (int y = 0; y < spins->size; y++)
        for (int x = 0; x < spins->size; x++)
            bonds += spin_at(spins, x, y) * (spin_at(spins, x + 1, y) + spin_at(spins, x, y + 1));
    return -coupling * bonds / spins->size / spins->size -
           field * spins_magnetization(spins, false);
}

double spins_magnetization(const Spins *spins, bool staggered) {
    double sum = 0;
    for (int y = 0; y < spins->size; y++)
        for (int x = 0; x < spins->size; x++)
            sum += spins->at[y * spins->size + x] * (staggered && (x + y) % 2 ? -1 : 1);
    return sum / spins->size / spins->size;
}
