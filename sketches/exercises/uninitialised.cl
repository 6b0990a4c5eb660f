// Exercise: this should slowly blur a picture. Why does darkness creep in from the edges?
//
//: buffer float picture[192][192]
//: scratch float across[192][192]
//: start draw_rings
//: step blur_across
//: step blur_down
//: view picture 0 to 1

kernel void draw_rings(global float *picture, int width) {
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    picture[y * width + x] = 0.5F + 0.5F * cos(hypot((float)x - 90, (float)y - 70) / 6);
}

kernel void blur_across(global float *across, global const float *picture, int width) {
    const int x = get_global_id(0);
    const int i = get_global_id(1) * width + x;
    if (x > 0 && x < width - 1)
        across[i] = (picture[i - 1] + 18 * picture[i] + picture[i + 1]) / 20;
}

kernel void blur_down(global float *picture, global const float *across, int width, int height) {
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    const int i = y * width + x;
    const int above = y > 0 ? i - width : i;
    const int below = y < height - 1 ? i + width : i;
    picture[i] = (across[above] + 18 * across[i] + across[below]) / 20;
}
