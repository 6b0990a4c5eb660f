#include "core/input_image.h"

#include "media/still.h"

// Rounds 16-bit RGBA to KsColours.
static GBytes *rounded_colours(GBytes *deep) {
    enum { BYTE_TO_WORD = UINT16_MAX / UINT8_MAX };
    const uint16_t *words = g_bytes_get_data(deep, NULL);
    const size_t count = g_bytes_get_size(deep) / sizeof *words;
    uint8_t *bytes = g_malloc(count);
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)((words[i] + BYTE_TO_WORD / 2) / BYTE_TO_WORD);
    return g_bytes_new_take(bytes, count);
}

InputFile *input_image_read(const char *path, GBytes *contents, uint32_t page, bool in_colour,
                            GError **error) {
    g_autoptr(Still) still =
        still_read_page(path, contents, page, in_colour ? STILL_AS_DEEP_RGBA : STILL_AS_COUNTS,
                        in_colour ? KS_MOST_COLOURS : KS_MOST_GREYS, error);
    if (!still)
        return NULL;
    InputFile *input = input_file_named_after(path, still->height, still->width);
    GBytes *pixels =
        g_bytes_new_take(g_steal_pointer(&still->pixels),
                         input->rows * input->columns * still_pixel_bytes(still->layout));
    input->deep_colours = still->layout == STILL_RGBA16 ? pixels : NULL;
    input->values = input->deep_colours ? rounded_colours(pixels) : pixels;
    input->profile = in_colour ? g_steal_pointer(&still->profile) : NULL;
    input->units = (KsUnits){still->units.offset, still->units.scale};
    input->page = page;
    input->pages = still->pages;
    input->piped = g_steal_pointer(&still->contents);
    input->warning = g_steal_pointer(&still->warning);
    input->is_damaged = still->is_damaged;
    return input;
}

InputFile *input_image_other_page(const InputFile *input, uint32_t page, bool in_colour,
                                  GError **error) {
    InputFile *other = NULL;
    if (page > input->pages)
        (void)refusal(error, "'%s' has %u page%s, so there is no page %u", input->name,
                      input->pages, input->pages == 1 ? "" : "s", page);
    else if (!input->path)
        (void)refusal(error,
                      "the checkpoint holds only page %u of '%s'; open that file for page %u",
                      input->page, input->name, page);
    else if ((other = input_image_read(input->path, input->piped, page, in_colour, error)))
        other->path = g_strdup(input->path);
    else
        g_prefix_error(error, "cannot read page %u of '%s': ", page, input->path);
    return other;
}
