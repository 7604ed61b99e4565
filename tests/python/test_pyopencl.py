"""PyOpenCL on the driver, through the loader in its wheel. The results are checked against numpy."""

import unittest

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
from pyopencl import clmath
from pyopencl.algorithm import RadixSort
from pyopencl.scan import InclusiveScanKernel

(platform,) = (platform for platform in cl.get_platforms() if platform.name == "cranecl")
context = cl.Context(platform.get_devices())
queue = cl.CommandQueue(context)
numbers = np.random.default_rng(1).integers(-1000, 1000, 20011, dtype=np.int32)


class PyOpenCL(unittest.TestCase):
    def test_arrays(self):
        host = numbers.astype(np.float32) / 100
        device = cla.to_device(queue, host)
        np.testing.assert_array_equal((2 * device + device).get(), 2 * host + host)
        np.testing.assert_allclose(clmath.exp(device).get(), np.exp(host), rtol=1e-6)

    def test_reductions(self):
        device = cla.to_device(queue, numbers)
        self.assertEqual(cla.sum(device).get(), numbers.sum())
        self.assertEqual(cla.max(device).get(), numbers.max())
        doubles = device.astype(np.float64)
        self.assertEqual(cla.dot(doubles, doubles).get(), np.square(numbers, dtype=np.int64).sum())

    def test_scan(self):
        device = cla.to_device(queue, numbers)
        InclusiveScanKernel(context, np.int32, "a + b", neutral="0")(device)
        np.testing.assert_array_equal(device.get(), np.cumsum(numbers))

    def test_sort(self):
        sort = RadixSort(context, "int *keys", key_expr="keys[i] + 1000", sort_arg_names=["keys"])
        (result,), _ = sort(cla.to_device(queue, numbers), key_bits=11)
        np.testing.assert_array_equal(result.get(), np.sort(numbers))

    def test_images(self):
        source = """
        constant sampler_t blend = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
        kernel void halve(read_only image2d_t large, write_only image2d_t small) {
            int2 place = (int2)(get_global_id(0), get_global_id(1));
            write_imagef(small, place, read_imagef(large, blend, convert_float2(2 * place + 1)));
        }"""
        pixels = numbers[: 30 * 46 * 4].astype(np.uint8).reshape(30, 46, 4)
        large = cl.image_from_array(context, pixels, 4, norm_int=True)
        floats = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT)
        small = cl.create_image(context, cl.mem_flags.WRITE_ONLY, floats, shape=(23, 15))
        cl.Kernel(cl.Program(context, source).build(), "halve")(queue, (23, 15), None, large, small)
        result = np.empty((15, 23, 4), np.float32)
        cl.enqueue_copy(queue, result, small, origin=(0, 0), region=(23, 15))
        np.testing.assert_allclose(result, pixels.reshape(15, 2, 23, 2, 4).mean(axis=(1, 3)) / 255, atol=1e-6)


if __name__ == "__main__":
    unittest.main()
