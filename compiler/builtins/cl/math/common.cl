// The specification's "common functions".

// These are undefined for NaN, but programs that were written on GPUs rely on them to drop it.
LANEWISE real max(real x, real y) { return fmax(x, y); }
LANEWISE real min(real x, real y) { return fmin(x, y); }
LANEWISE real clamp(real x, real least, real most) { return fmin(fmax(x, least), most); }

LANEWISE real degrees(real angle) { return angle * (real)(180 / M_PI); }
LANEWISE real radians(real angle) { return angle * (real)(M_PI / 180); }
LANEWISE real mix(real x, real y, real share) { return fused(y - x, share, x); }
LANEWISE real step(real edge, real x) { return choose(x < edge, 0, 1); }
LANEWISE real sign(real x) { return choose(x == x, times_sign_of(choose(x == 0, 0, 1), x), 0); }

LANEWISE real smoothstep(real start, real end, real x) {
    real t = clamp((x - start) / (end - start), (real)0, (real)1);
    return t * t * fused(t, -2, 3);
}
