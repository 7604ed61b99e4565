kernel void luma(global uchar *out, global const uchar *rgb) {
    size_t i = get_global_id(0);
    uchar3 pixel = vload3(i, rgb);
    out[i] = (77 * pixel.x + 150 * pixel.y + 29 * pixel.z) >> 8;
}
