//! Just enough of a wrapper to write a kernel's test in a few lines.

use super::{Plain, created, info_text};
use opencl_sys::*;
use std::cell::RefCell;
use std::ffi::CString;
use std::marker::PhantomData;
use std::ptr::{null, null_mut};

pub struct Session {
    pub platform: cl_platform_id,
    pub device: cl_device_id,
    pub context: cl_context,
    pub queue: cl_command_queue,
    /// All that has been read from buffers.
    reads: RefCell<Vec<u8>>,
}

#[derive(Debug)]
pub struct BuildFailure {
    pub code: cl_int,
    pub log: String,
}

impl Session {
    #[expect(clippy::new_without_default, reason = "it opens a device")]
    pub fn new() -> Self {
        let (mut platform, mut device) = (null_mut(), null_mut());
        assert_eq!(cl!(clGetPlatformIDs(1, &mut platform, null_mut())), CL_SUCCESS);
        assert_eq!(cl!(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &mut device, null_mut())), CL_SUCCESS);
        let context = created(|error| cl!(clCreateContext(null(), 1, &device, None, null_mut(), error))).unwrap();
        let queue = created(|error| cl!(clCreateCommandQueue(context, device, 0, error))).unwrap();
        Self { platform, device, context, queue, reads: RefCell::default() }
    }

    pub(super) fn take_reads(&self) -> Vec<u8> {
        self.reads.take()
    }

    pub fn buffer<T: Plain>(&self, values: &[T]) -> Buffer<'_, T> {
        self.buffer_with(CL_MEM_COPY_HOST_PTR, values.as_ptr().cast_mut(), values.len())
    }

    pub fn zeros<T: Plain>(&self, length: usize) -> Buffer<'_, T> {
        self.buffer(&vec![T::default(); length])
    }

    /// A buffer that is this very memory.
    pub fn buffer_over<'a, T: Plain>(&'a self, values: &'a mut [T]) -> Buffer<'a, T> {
        self.buffer_with(CL_MEM_USE_HOST_PTR, values.as_mut_ptr(), values.len())
    }

    fn buffer_with<T>(&self, flags: cl_mem_flags, values: *mut T, length: usize) -> Buffer<'_, T> {
        let handle =
            created(|error| cl!(clCreateBuffer(self.context, flags, length * size_of::<T>(), values.cast(), error)));
        Buffer { session: self, handle: handle.unwrap(), length, element: PhantomData }
    }

    pub fn build(&self, source: &str, options: &str) -> Result<Program<'_>, BuildFailure> {
        let [source, options] = [source, options].map(|text| CString::new(text).unwrap());
        let handle =
            created(|error| cl!(clCreateProgramWithSource(self.context, 1, &mut source.as_ptr(), null(), error)));
        let program = Program { session: self, handle: handle.unwrap() };
        match cl!(clBuildProgram(program.handle, 0, null(), options.as_ptr(), None, null_mut())) {
            CL_SUCCESS => Ok(program),
            code => Err(BuildFailure { code, log: program.log() }),
        }
    }

    /// Takes over a program that was made by other calls.
    pub fn adopt(&self, handle: cl_program) -> Program<'_> {
        Program { session: self, handle }
    }

    /// The kernel named `k` in this source.
    #[track_caller]
    pub fn kernel(&self, source: &str) -> Kernel<'_> {
        match self.build(source, "") {
            Ok(program) => program.kernel("k"),
            Err(failure) => panic!("clBuildProgram gave {}:\n{}", failure.code, failure.log),
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        cl!(clReleaseCommandQueue(self.queue));
        cl!(clReleaseContext(self.context));
    }
}

pub struct Buffer<'a, T> {
    session: &'a Session,
    pub handle: cl_mem,
    length: usize,
    element: PhantomData<T>,
}

impl<T: Plain> Buffer<'_, T> {
    pub fn read(&self) -> Vec<T> {
        let mut values = vec![T::default(); self.length];
        let (queue, bytes, to) = (self.session.queue, size_of_val(&values[..]), values.as_mut_ptr().cast());
        assert_eq!(
            cl!(clEnqueueReadBuffer(queue, self.handle, CL_TRUE, 0, bytes, to, 0, null(), null_mut())),
            CL_SUCCESS
        );
        self.session.reads.borrow_mut().extend(T::bytes(&values));
        values
    }
}

impl<T> Drop for Buffer<'_, T> {
    fn drop(&mut self) {
        cl!(clReleaseMemObject(self.handle));
    }
}

pub struct Program<'a> {
    session: &'a Session,
    pub handle: cl_program,
}

impl<'a> Program<'a> {
    pub fn log(&self) -> String {
        let device = self.session.device;
        info_text(|size, to, size_out| {
            cl!(clGetProgramBuildInfo(self.handle, device, CL_PROGRAM_BUILD_LOG, size, to, size_out))
        })
    }

    pub fn kernel(&self, name: &str) -> Kernel<'a> {
        let name = CString::new(name).unwrap();
        Kernel {
            session: self.session,
            handle: created(|error| cl!(clCreateKernel(self.handle, name.as_ptr(), error))).unwrap(),
        }
    }
}

impl Drop for Program<'_> {
    fn drop(&mut self) {
        cl!(clReleaseProgram(self.handle));
    }
}

/// A kernel's argument.
pub trait Argument {
    fn set(&self, kernel: &Kernel, index: cl_uint) -> cl_int;
}

impl<T: Plain> Argument for T {
    fn set(&self, kernel: &Kernel, index: cl_uint) -> cl_int {
        cl!(clSetKernelArg(kernel.handle, index, size_of::<T>(), std::ptr::from_ref(self).cast()))
    }
}

impl<T> Argument for Buffer<'_, T> {
    fn set(&self, kernel: &Kernel, index: cl_uint) -> cl_int {
        self.handle.set(kernel, index)
    }
}

/// This many bytes of local memory.
pub struct Local(pub usize);

impl Argument for Local {
    fn set(&self, kernel: &Kernel, index: cl_uint) -> cl_int {
        cl!(clSetKernelArg(kernel.handle, index, self.0, null()))
    }
}

#[derive(Clone, Debug)]
pub struct Range {
    global: Vec<usize>,
    local: Option<Vec<usize>>,
    offset: Option<Vec<usize>>,
}

impl Range {
    pub fn new(global: &[usize]) -> Self {
        Self { global: global.into(), local: None, offset: None }
    }

    /// One dimension, with so many groups of this size.
    pub fn groups(count: usize, size: usize) -> Self {
        Self::new(&[count * size]).local(&[size])
    }

    pub fn local(self, local: &[usize]) -> Self {
        Self { local: Some(local.into()), ..self }
    }

    pub fn offset(self, offset: &[usize]) -> Self {
        Self { offset: Some(offset.into()), ..self }
    }
}

impl From<usize> for Range {
    fn from(global: usize) -> Self {
        Self::new(&[global])
    }
}

pub struct Kernel<'a> {
    session: &'a Session,
    pub handle: cl_kernel,
}

impl Kernel<'_> {
    /// Launches the kernel and waits for it.
    #[track_caller]
    pub fn run(&self, range: impl Into<Range>, arguments: &[&dyn Argument]) {
        for (index, argument) in (0..).zip(arguments) {
            assert_eq!(argument.set(self, index), CL_SUCCESS, "argument {index}");
        }
        let Range { global, local, offset } = &range.into();
        let [local, offset] = [local, offset].map(|sizes| sizes.as_ref().map_or(null(), Vec::as_ptr));
        let (queue, dimensions, mut event) = (self.session.queue, global.len() as cl_uint, null_mut());
        let code = cl!(clEnqueueNDRangeKernel(
            queue,
            self.handle,
            dimensions,
            offset,
            global.as_ptr(),
            local,
            0,
            null(),
            &mut event
        ));
        assert_eq!(code, CL_SUCCESS);
        assert_eq!(cl!(clWaitForEvents(1, &event)), CL_SUCCESS);
        cl!(clReleaseEvent(event));
    }
}

impl Drop for Kernel<'_> {
    fn drop(&mut self) {
        cl!(clReleaseKernel(self.handle));
    }
}
