// The built-in functions of OpenCL C. Each part may use those before it.

#include "prelude.h"

#include "work_item.cl"
#include "synchronisation.cl"
#include "atomic.cl"
#pragma needs CL2.0
#include "atomic_c11.cl"
#pragma needs end
#include "integer.cl"
#include "select.cl"
#include "math/math.cl"
#include "convert.cl"
#include "half.cl"
#include "load_store.cl"
#include "async_copy.cl"
#include "amd.cl"
#include "image/format.cl"
#include "image/sampler.cl"
#include "image/access.cl"
