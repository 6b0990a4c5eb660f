#include "simt/shadow.h"

Shadow *shadow_new(uint64_t size) {
    const size_t page_count = size / SHADOW_PAGE_SIZE + 1;
    Shadow *shadow = g_malloc0(sizeof(Shadow) + page_count * sizeof(ShadowPage));
    shadow->page_count = page_count;
    return shadow;
}

void shadow_free(Shadow *shadow) {
    for (size_t page = 0; page < shadow->page_count; page++)
        for (unsigned row = 0; row < ROW_COUNT; row++)
            g_free(shadow->pages[page].rows[row]);
    g_free(shadow);
}

void shadow_add_row(ShadowPage *page, unsigned row) {
    page->rows[row] = g_new0(Record, SHADOW_PAGE_SIZE >> shadow_shift(page));
}

void shadow_use_byte_records(ShadowPage *page) {
    const unsigned word_shift = shadow_shift(page);
    page->has_byte_records = true;
    for (unsigned row = 0; row < ROW_COUNT; row++) {
        g_autofree Record *words = page->rows[row];
        if (words)
            shadow_add_row(page, row);
        for (size_t byte = 0; words && byte < SHADOW_PAGE_SIZE; byte++)
            page->rows[row][byte] = words[byte >> word_shift];
    }
}
