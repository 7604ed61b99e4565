// Roots, besides the plain square root.

LANEWISE real rsqrt(real x) { return 1 / __ir_sqrt(x); }

LANEWISE real cbrt(real x) {
    real2 parts = split_near_one(magnitude(x));
    real rounded_third = fused(parts.y, (real)(1.0 / 3), SCALE_ROUNDER);
    // What is left of the exponent is -1, 0 or 1, and parabolas through those points give 2^left and its cube root.
    real left = fused(rounded_third - SCALE_ROUNDER, -3, parts.y);
    real cube = parts.x * fused(fused(left, 0.25f, 0.75f), left, 1);
    real factor = fused(fused(left, (real)0.026810787939486451, (real)0.23311026195538671), left, 1);
    real root = cbrt_estimate(parts.x - 1) * factor;
    // One step of Newton's method, with an exact residue so that whole roots come out whole.
    real square = root * root;
    real residue = fused(fused(root, root, -square), root, fused(square, root, -cube));
    root -= residue / (3 * square);
    return choose(has_exponent(x), times_sign_of(scaled(root, rounded_third), x), x);
}

LANEWISE real hypot(real x, real y) {
    real larger = at_least(magnitude(x), magnitude(y));
    // A power of two near the larger one, whose reciprocal is normal too.
    real_bits scale = bits_of(clamped(larger, LEAST_NORMAL, 1 / LEAST_NORMAL)) & EXPONENT_MASK;
    real shrink = from_bits(2 * bits_of(1) - scale);
    real a = x * shrink, b = y * shrink;
    return choose(is_infinite(x) | is_infinite(y), INFINITY, __ir_sqrt(fused(a, a, b * b)) * from_bits(scale));
}
