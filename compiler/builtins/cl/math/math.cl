// The floating-point functions. Most are written once over the type `real`, and compiled for each precision.
//
// Common paths have no branch and no table, and float code keeps to 32-bit lanes where its error bound allows, since
// all of it is inlined and vectorised across work-items.

#include "polynomials.cl"
#include "huge_angle.cl"

// Double comes first, as a few float functions compute in it.
#define real double
#define real_int long
#define real_bits ulong
#define BY_PRECISION(for_float, for_double) (for_double)
#include "real.cl"
#undef real
#undef real_int
#undef real_bits
#undef BY_PRECISION

#define real float
#define real_int int
#define real_bits uint
#define BY_PRECISION(for_float, for_double) (for_float)
#include "real.cl"
#include "native.cl"
