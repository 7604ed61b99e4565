//! The entry points of features that the device lacks. Each checks its first argument, ignores the rest, and gives
//! the error that the specification names for such a device.

use crate::boundary::*;
use opencl_sys::*;

pub fn refuse<T: Kind, R>(handle: Handle<T>, error: cl_int) -> Result<R> {
    handle.get()?;
    Err(Error(error))
}

/// `clSetKernelExecInfo`, which concerns only shared virtual memory.
pub fn execution_info(kernel: Handle<crate::kernel::Kernel>, name: cl_uint, _size: usize, _value: Bytes) -> Result<()> {
    let is_known = matches!(name, CL_KERNEL_EXEC_INFO_SVM_PTRS | CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM);
    refuse(kernel, if is_known { CL_INVALID_OPERATION } else { CL_INVALID_VALUE })
}

/// `clGetGLContextInfoKHR`, which has no handle to check.
pub fn gl_context_info(_: In<cl_context_properties>, _: cl_uint, _: usize, _: Bytes, _: Out<usize>) -> Result<()> {
    Err(Error(CL_INVALID_OPERATION))
}
