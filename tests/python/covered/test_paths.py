"""A test suite whose coverage is measured. It builds one file twice, behind different `#define`s."""

import unittest
from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.array as cla

(platform,) = (platform for platform in cl.get_platforms() if platform.name == "cranecl")
context = cl.Context(platform.get_devices())
queue = cl.CommandQueue(context)
source = Path(__file__).with_name("paths.cl").read_text()


def kernel(prefix, name):
    return cl.Kernel(cl.Program(context, prefix + source).build(), name)


class Paths(unittest.TestCase):
    def test_wander(self):
        for prefix, size, count in [("#define LIMIT 20\n", 2048, 2001), ("#define A\n#define LIMIT 9\n", 333, 333)]:
            out = cla.zeros(queue, size, np.int32)
            kernel(prefix, "wander")(queue, (size,), None, out.data, np.int32(count))
            self.assertEqual(list(out.get()[:6]), [0, 11, 12, 9, 11, 115])

    def test_total(self):
        numbers, out = cla.arange(queue, 640, dtype=np.int32), cla.empty(queue, 10, np.int32)
        kernel("#define LIMIT 20\n", "total")(queue, (640,), (64,), numbers.data, out.data)
        np.testing.assert_array_equal(out.get(), np.arange(640).reshape(10, 64).sum(axis=1))


if __name__ == "__main__":
    unittest.main()
