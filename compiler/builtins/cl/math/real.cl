// All functions of `float` or of `double`.

#include "basic.cl"
#include "exponent.cl"
#include "remainder.cl"
#include "exp.cl"
#include "log.cl"
#include "trigonometric.cl"
#include "inverse_trigonometric.cl"
#include "hyperbolic.cl"
#include "root.cl"
#if IS_DOUBLE
#include "wide_double.cl"
#else
#include "wide_float.cl"
#endif
#include "power.cl"
#include "erf.cl"
#include "gamma.cl"
#include "common.cl"
#include "two_results.cl"
#include "geometric.cl"
#include "relational.cl"
