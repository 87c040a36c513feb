"""Just enough of the OpenCL host API, through ctypes, to run one kernel and read its results."""

import ctypes
import os
import struct
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_ulong, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any

DEVICE_TYPE_CPU = 2
READ_WRITE_COPY = 1 | 32
BUILD_LOG = 0x1183
RGBA = 0x10B5
FLOAT, UNORM_INT8, SIGNED_INT8, UNSIGNED_INT8 = 0x10DE, 0x10D2, 0x10D7, 0x10DA
IMAGE_2D, IMAGE_3D, IMAGE_2D_ARRAY, IMAGE_1D = 0x10F1, 0x10F2, 0x10F3, 0x10F4


class OpenCLError(Exception):
    pass


@dataclass(frozen=True)
class Image:
    """An RGBA image. The last size counts layers if it is an array."""

    kind: int
    channel_type: int
    sizes: tuple[int, int, int]
    data: bytes


def sizes(*values: int) -> Any:
    return (c_size_t * len(values))(*values)


class Device:
    """The CPU device of the PoCL that is installed under `prefix`."""

    def __init__(self, prefix: Path, cache: Path) -> None:
        os.environ["OCL_ICD_VENDORS"] = str(prefix / "etc" / "OpenCL" / "vendors")
        os.environ["POCL_CACHE_DIR"] = str(cache)
        self.library = ctypes.CDLL(str(prefix / "lib" / "libOpenCL.so.1"))
        platform, self.id = c_void_p(), c_void_p()
        self.call("clGetPlatformIDs", 1, byref(platform), None)
        self.call("clGetDeviceIDs", platform, c_ulong(DEVICE_TYPE_CPU), 1, byref(self.id), None)
        self.context = self.create("clCreateContext", None, 1, byref(self.id), None, None)
        self.queue = self.create("clCreateCommandQueueWithProperties", self.context, self.id, None)

    def call(self, name: str, *arguments: Any) -> None:
        if status := getattr(self.library, name)(*arguments):
            raise OpenCLError(f"{name} gave {status}")

    def create(self, name: str, *arguments: Any) -> c_void_p:
        function, status = getattr(self.library, name), c_int()
        function.restype = c_void_p
        handle = c_void_p(function(*arguments, byref(status)))
        if status.value:
            raise OpenCLError(f"{name} gave {status.value}")
        return handle

    def build(self, code: str | bytes, options: str) -> c_void_p:
        """Build a program from OpenCL C or from a SPIR-V binary."""
        if isinstance(code, str):
            text = byref(c_char_p(code.encode()))
            program = self.create("clCreateProgramWithSource", self.context, 1, text, None)
        else:
            program = self.create("clCreateProgramWithIL", self.context, code, c_size_t(len(code)))
        if self.library.clBuildProgram(program, 1, byref(self.id), options.encode(), None, None):
            log = ctypes.create_string_buffer(1 << 20)
            size = c_size_t(len(log))
            self.call("clGetProgramBuildInfo", program, self.id, BUILD_LOG, size, log, None)
            raise OpenCLError(log.value.decode(errors="replace"))
        return program

    def upload(self, item: bytes | Image) -> c_void_p:
        flags = c_ulong(READ_WRITE_COPY)
        if isinstance(item, bytes):
            return self.create("clCreateBuffer", self.context, flags, c_size_t(len(item)), item)
        layout = (c_uint * 2)(RGBA, item.channel_type)
        shape = struct.pack("I6N2IP", item.kind, *item.sizes, item.sizes[2], 0, 0, 0, 0, 0)
        return self.create("clCreateImage", self.context, flags, layout, shape, item.data)

    def download(self, memory: c_void_p, item: bytes | Image) -> bytes:
        zero = c_size_t(0)
        result = ctypes.create_string_buffer(len(item if isinstance(item, bytes) else item.data))
        if isinstance(item, bytes):
            name, place = "clEnqueueReadBuffer", [zero, c_size_t(len(item))]
        else:
            name, place = "clEnqueueReadImage", [sizes(0, 0, 0), sizes(*item.sizes), zero, zero]
        self.call(name, self.queue, memory, 1, *place, result, 0, None, None)
        self.call("clReleaseMemObject", memory)
        return result.raw

    def run(
        self, program: c_void_p, name: str, items: list[bytes | Image], ranges: list[list[int]]
    ) -> list[bytes]:
        """Run a kernel over an offset, a global size and a local size; return each argument."""
        kernel = self.create("clCreateKernel", program, name.encode())
        memories = [self.upload(item) for item in items]
        for index, memory in enumerate(memories):
            size = c_size_t(ctypes.sizeof(memory))
            self.call("clSetKernelArg", kernel, index, size, byref(memory))
        shape = [len(ranges[0]), *(sizes(*values) for values in ranges)]
        self.call("clEnqueueNDRangeKernel", self.queue, kernel, *shape, 0, None, None)
        return [self.download(memory, item) for memory, item in zip(memories, items, strict=True)]
