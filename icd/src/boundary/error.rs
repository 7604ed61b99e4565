//! OpenCL's error codes.

use cranecl_runtime as runtime;
use opencl_sys::*;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Error(pub cl_int);

pub type Result<T> = std::result::Result<T, Error>;

pub fn ensure(condition: bool, otherwise: cl_int) -> Result<()> {
    if condition { Ok(()) } else { Err(Error(otherwise)) }
}

impl From<cl_int> for Error {
    fn from(code: cl_int) -> Self {
        Self(code)
    }
}

impl From<runtime::Error> for Error {
    fn from(error: runtime::Error) -> Self {
        use runtime::Error::*;
        use runtime::compiler::BuildError;
        Self(match error {
            Allocation => CL_MEM_OBJECT_ALLOCATION_FAILURE,
            OutOfMemory | LocalMemory | OverLimit | Forked | Child(_) | Internal(_) => CL_OUT_OF_RESOURCES,
            MissingArgument => CL_INVALID_KERNEL_ARGS,
            NotBuilt => CL_INVALID_PROGRAM_EXECUTABLE,
            NoSuchKernel => CL_INVALID_KERNEL_NAME,
            KernelsDiffer => CL_INVALID_KERNEL_DEFINITION,
            NotAllowed => CL_INVALID_OPERATION,
            Build(BuildError::InvalidOptions) => CL_INVALID_BUILD_OPTIONS,
            Build(BuildError::Failed) => CL_BUILD_PROGRAM_FAILURE,
            Build(BuildError::OutOfMemory) => CL_OUT_OF_HOST_MEMORY,
        })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        macro_rules! name_or_number {
            ($($code:ident)*) => {
                match self.0 {
                    $($code => formatter.write_str(stringify!($code)),)*
                    number => number.fmt(formatter),
                }
            };
        }
        name_or_number! {
            CL_DEVICE_NOT_FOUND CL_MEM_OBJECT_ALLOCATION_FAILURE CL_OUT_OF_RESOURCES CL_OUT_OF_HOST_MEMORY
            CL_PROFILING_INFO_NOT_AVAILABLE CL_MEM_COPY_OVERLAP CL_IMAGE_FORMAT_MISMATCH CL_IMAGE_FORMAT_NOT_SUPPORTED
            CL_BUILD_PROGRAM_FAILURE CL_MISALIGNED_SUB_BUFFER_OFFSET CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
            CL_COMPILE_PROGRAM_FAILURE CL_LINK_PROGRAM_FAILURE CL_DEVICE_PARTITION_FAILED CL_INVALID_VALUE
            CL_INVALID_DEVICE_TYPE CL_INVALID_PLATFORM CL_INVALID_DEVICE CL_INVALID_CONTEXT CL_INVALID_QUEUE_PROPERTIES
            CL_INVALID_COMMAND_QUEUE CL_INVALID_HOST_PTR CL_INVALID_MEM_OBJECT CL_INVALID_IMAGE_FORMAT_DESCRIPTOR
            CL_INVALID_IMAGE_SIZE CL_INVALID_SAMPLER CL_INVALID_BINARY CL_INVALID_BUILD_OPTIONS CL_INVALID_PROGRAM
            CL_INVALID_PROGRAM_EXECUTABLE CL_INVALID_KERNEL_NAME CL_INVALID_KERNEL_DEFINITION CL_INVALID_KERNEL
            CL_INVALID_ARG_INDEX CL_INVALID_ARG_VALUE CL_INVALID_ARG_SIZE CL_INVALID_KERNEL_ARGS
            CL_INVALID_WORK_DIMENSION CL_INVALID_WORK_GROUP_SIZE CL_INVALID_WORK_ITEM_SIZE CL_INVALID_GLOBAL_OFFSET
            CL_INVALID_EVENT_WAIT_LIST CL_INVALID_EVENT CL_INVALID_OPERATION CL_INVALID_BUFFER_SIZE
            CL_INVALID_GLOBAL_WORK_SIZE CL_INVALID_PROPERTY CL_INVALID_IMAGE_DESCRIPTOR CL_INVALID_COMPILER_OPTIONS
            CL_INVALID_LINKER_OPTIONS CL_INVALID_DEVICE_PARTITION_COUNT CL_DEVICE_PARTITION_FAILED_EXT
            CL_INVALID_PARTITION_COUNT_EXT CL_INVALID_PARTITION_NAME_EXT CL_INVALID_COMMAND_BUFFER_KHR
            CL_INVALID_SYNC_POINT_WAIT_LIST_KHR CL_INCOMPATIBLE_COMMAND_QUEUE_KHR CL_INVALID_MUTABLE_COMMAND_KHR
            CL_INVALID_SEMAPHORE_KHR CL_INVALID_MIP_LEVEL CL_INVALID_PIPE_SIZE CL_INVALID_DEVICE_QUEUE
        }
    }
}
