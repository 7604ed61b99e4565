// Short formulas.

LANEWISE real mad(real a, real b, real c) { return fused(a, b, c); }
LANEWISE real degrees(real angle) { return angle * (real)(180 / M_PI); }
LANEWISE real radians(real angle) { return angle * (real)(M_PI / 180); }
LANEWISE real mix(real x, real y, real share) { return fused(y - x, share, x); }

LANEWISE real smoothstep(real start, real end, real x) {
    real t = clamp((x - start) / (end - start), (real)0, (real)1);
    return t * t * fused(t, -2, 3);
}
