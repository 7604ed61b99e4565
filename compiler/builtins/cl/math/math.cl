// The floating-point functions. Most are written once over the type `real`, and compiled for each precision.
//
// Common paths have no branch and no table, and float code keeps to 32-bit lanes where its error bound allows, since
// all of it is inlined and vectorised across work-items.

#include "real.h"
#include "polynomials.cl"
#include "huge_angle.cl"

// Double comes first, as a few float functions compute in it.
#define real double
#include "real.cl"
#undef real

#define real float
#include "real.cl"
#include "native.cl"
#undef real

#define real half
#include "half.cl"
#undef real

// For the rest of the library.
#define real float
