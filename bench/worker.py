"""Runs workloads on the one driver that this process sees."""

import time
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl
from workload import Argument, Array, Image, Local, Size


def peak_mebibytes() -> float:
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


class Worker:
    def __init__(self) -> None:
        self.context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
        self.queue = cl.CommandQueue(self.context)
        # A driver's one-off start belongs to "first result", not to the first workload.
        self.build("warm", "kernel void warm(global int *p) { *p = 1; }", [np.zeros(1, np.int32)], (1,), (1,))

    def to_device(self, arg: Argument) -> Any:
        flags = cl.mem_flags.COPY_HOST_PTR
        if isinstance(arg, Local):
            return cl.LocalMemory(arg.size)
        if isinstance(arg, Image):
            rgba = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNORM_INT8)
            size = arg.pixels.shape[1::-1]
            return cl.create_image(self.context, flags | cl.mem_flags.READ_ONLY, rgba, size, hostbuf=arg.pixels)
        return cl.Buffer(self.context, flags, hostbuf=arg) if isinstance(arg, np.ndarray) else arg

    def build(self, name: str, source: str, args: list[Any], global_size: Size, local_size: Size | None) -> float:
        """Milliseconds from source text to one finished work-group."""
        self.blank, self.global_size, self.local_size = args[0], global_size, local_size
        self.args = [self.to_device(arg) for arg in args]
        bare: Any = cl._cl  # PyOpenCL's own classes would cache the program
        start = time.perf_counter()
        program = bare._Program(self.context, source)
        program._build(b"", self.context.devices)
        self.kernel = bare.Kernel(program, name)
        for index, arg in enumerate(self.args):
            self.kernel.set_arg(index, arg)
        self.launch(local_size or (16,) * len(global_size))
        return (time.perf_counter() - start) * 1e3

    def build_and_launch_all(self, source: str) -> tuple[float, float]:
        """Milliseconds, and the rise in peak memory, for a program whose kernels take one buffer of 128 words."""
        bare: Any = cl._cl
        buffer, before, start = self.to_device(np.zeros(128, np.uint32)), peak_mebibytes(), time.perf_counter()
        program = bare._Program(self.context, source)
        program._build(b"", self.context.devices)
        for kernel in program.all_kernels():
            kernel.set_arg(0, buffer)
            cl.enqueue_nd_range_kernel(self.queue, kernel, (64,), (64,))
        self.queue.finish()
        return (time.perf_counter() - start) * 1e3, peak_mebibytes() - before

    def launch(self, global_size: Size) -> float:
        start = time.perf_counter()
        cl.enqueue_nd_range_kernel(self.queue, self.kernel, global_size, self.local_size)
        self.queue.finish()
        return (time.perf_counter() - start) * 1e3

    def run(self, launches: int) -> float:
        """Milliseconds of the fastest of some full launches."""
        return min(self.launch(self.global_size) for _ in range(launches))

    def fresh_run(self) -> tuple[float, Array]:
        """Milliseconds and result of one full launch onto a cleared output."""
        cl.enqueue_copy(self.queue, self.args[0], self.blank)
        milliseconds, result = self.run(1), np.empty_like(self.blank)
        cl.enqueue_copy(self.queue, result, self.args[0])
        return milliseconds, result


def serve(pipe: Connection) -> None:
    worker = Worker()
    while True:
        try:
            method, *args = pipe.recv()
            pipe.send(getattr(worker, method)(*args))
        except EOFError:
            return
        except Exception as error:
            pipe.send(RuntimeError(str(error)))
