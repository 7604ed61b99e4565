"""Two filters for a signal, on whichever OpenCL device there is."""

from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.array as cla

SOURCE = (Path(__file__).parent / "kernels" / "signals.cl").read_text()
queue = cl.CommandQueue(cl.create_some_context(interactive=False))


def kernel(name: str, limit: float = 1.0) -> cl.Kernel:
    return cl.Kernel(cl.Program(queue.context, f"#define LIMIT {float(limit)}f\n{SOURCE}").build(), name)


def smooth(samples: list[float]) -> list[float]:
    given = cla.to_device(queue, np.array(samples, np.float32))
    result = cla.empty_like(given)
    kernel("smooth")(queue, given.shape, None, result.data, given.data, np.int32(given.size))
    return result.get().tolist()


def clip(samples: list[float], limit: float) -> list[float]:
    given = cla.to_device(queue, np.array(samples, np.float32))
    kernel("clip", limit)(queue, given.shape, None, given.data)
    return given.get().tolist()
