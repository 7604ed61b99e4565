#include "macros.h"
#define OUTER(x) INNER(x) + 1

kernel void expanded(global int *out) {
	*out = OUTER(out);
	*out = OUTER(1, 2) 3;
}
#if 1 +
#endif
#incldue "other.h"
#ifdef OUTER
