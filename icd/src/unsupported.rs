//! The entry points of features that the device lacks. Each checks its first argument, ignores the rest, and gives
//! the error that the specification names for such a device.

use crate::boundary::*;
use opencl_sys::*;

pub fn refuse<T: Kind, R>(handle: Handle<T>, error: cl_int) -> Result<R> {
    handle.get()?;
    Err(Error(error))
}

/// `clSetKernelExecInfo`, which concerns only shared virtual memory.
pub fn execution_info(kernel: Handle<crate::kernel::Kernel>, name: cl_uint, value: Bytes) -> Result<()> {
    kernel.get()?;
    match (name, value.get()) {
        (CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, Some([0, 0, 0, 0])) => Ok(()),
        (CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, Some([_, _, _, _])) | (CL_KERNEL_EXEC_INFO_SVM_PTRS, _) => {
            Err(Error(CL_INVALID_OPERATION))
        }
        _ => Err(Error(CL_INVALID_VALUE)),
    }
}

/// `clGetGLContextInfoKHR`, which has no handle to check.
pub fn gl_context_info(_: Properties<cl_context_properties>, _: cl_uint, _: Reply) -> Result<()> {
    Err(Error(CL_INVALID_OPERATION))
}
