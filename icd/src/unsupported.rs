//! The entry points of features that the device lacks. Each checks its first argument, ignores the rest, and gives
//! the error that the specification names for such a device.

use crate::boundary::*;
use opencl_sys::*;

pub fn refuse<T: Kind, R>(handle: Handle<T>, error: cl_int) -> Result<R> {
    handle.get()?;
    Err(Error(error))
}

/// `clGetGLContextInfoKHR`, which has no handle to check.
pub fn gl_context_info(_: Properties<cl_context_properties>, _: cl_uint, _: Reply) -> Result<()> {
    Err(Error(CL_INVALID_OPERATION))
}
