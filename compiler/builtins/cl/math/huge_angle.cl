// Reduces angles of any size, by Payne and Hanek's method: only some bits of 1 / (2 pi) affect the fraction of a turn.

// A word of zeros, then the fraction of 1 / (2 pi).
static constant ulong TURNS_PER_RADIAN[] = {
    0x0000000000000000ul, 0x28be60db9391054aul, 0x7f09d5f47d4d3770ul, 0x36d8a5664f10e410ul, 0x7f9458eaf7aef158ul,
    0x6dc91b8e909374b8ul, 0x01924bba82746487ul, 0x3f877ac72c4a69cful, 0xba208d7d4baed121ul, 0x3a671c09ad17df90ul,
    0x4e64758e60d4ce7dul, 0x272117e2ef7e4a0eul, 0xc7fe25fff7816603ul, 0xfbcbc462d6829b47ul, 0xdb4d9fb3c9f2c26dul,
    0xd3d18fd9a797fa8bul, 0x5d49eeb1faf97c5eul, 0xcf41ce7de294a4baul, 0x9afed7ec47e35742ul, 0x1580cc11bf1edaeaul,
};

// The 64 bits of the table from this one on.
static ulong turn_bits(uint first) {
    uint word = first / 64, skipped = first % 64;
    return TURNS_PER_RADIAN[word] << skipped | TURNS_PER_RADIAN[word + 1] >> 1 >> (63 - skipped);
}

// With a turn cut into 2^sector_bits sectors, gives (r, n): angle + quarters pi / 2 is r radians from the nearest
// boundary, and n is 1 if that is an odd one, else 0. The angle is at least 1.
static double2 reduce_huge_angle(double angle, uint quarters, uint sector_bits) {
    ulong mantissa = (as_ulong(angle) & 0xffffffffffffful) | 0x10000000000000ul;
    uint first = (uint)(as_ulong(angle) >> 52) - 1075 + 64;
    ulong middle = turn_bits(first + 64);
    ulong partial = mantissa * middle;
    ulong low = partial + __ir_mul_hi(mantissa, turn_bits(first + 128));
    ulong high = mantissa * turn_bits(first) + __ir_mul_hi(mantissa, middle) + (low < partial);
    high += (ulong)quarters << 62;

    // Whole sectors shift out, and what remains is signed.
    ulong odd = ((high >> (63 - sector_bits)) + 1) >> 1 & 1;
    high = high << sector_bits | low >> (64 - sector_bits);
    low <<= sector_bits;

    // Three pieces that doubles hold exactly, in units of 2^-64 sectors.
    double top = (double)(long)(high & ~0x7fful);
    double centre = (double)(long)((high & 0x7ff) << 42 | low >> 22) * 0x1p-42;
    double head = top + centre;
    double tail = (top - head) + centre + (double)(long)(low & 0x3fffff) * 0x1p-64;
    double radians = __ir_fma(head, M_PI, __ir_fma(head, 0x1.1a62633145c07p-53, tail * M_PI));
    radians *= 0x1p-63 / (1 << sector_bits);
    // Infinity has no remainder.
    return (double2)(radians + (angle - angle), (double)(long)odd);
}
