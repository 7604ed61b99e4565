//! The one list of entry points, and the three symbols through which a loader finds them.

use crate::boundary::{Handle, Ignored, RawHandle, entry, release, retain};
use crate::command_buffer::{self, CommandBuffer, InBuffer};
use crate::context::{self, Context};
use crate::enqueue::{self, buffer, image, map, marker, shared};
use crate::event::{self, Event};
use crate::kernel::{self, Kernel, pointers};
use crate::memory::{self, Memory, svm, usm};
use crate::platform::{self, Platform};
use crate::program::{self, Program};
use crate::queue::{self, Queue};
use crate::sampler::{self, Sampler};
use crate::semaphore::{self, Semaphore};
use crate::{device, device_queue, unsupported};
use opencl_sys::cl_function_types::{clGetDeviceInfo_t, clGetKernelInfo_t};
use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;
use std::ffi::{c_char, c_void};

type InQueue = Handle<Queue>;

/// A row has a letter for each of the C function's parameters, how it returns its result, and what implements it.
/// Letters with no comma between them, such as a length and its pointer, become one argument. The row of an
/// unsupported function has the kind of its first parameter and its error instead.
macro_rules! table {
    (
        supported { $($name:ident $arguments:tt -> $returning:ident $(($code:ident))? = $function:expr;)* }
        unsupported {
            $($absent:ident ($first:ident $($rest:ident)*) -> $refusing:ident $(($refusal:ident))? = $kind:ty, $error:expr;)*
        }
    ) => {
        cl_icd_dispatch {
            $($name: Some(entry!($name, $returning $(($code))?, $function, $arguments)),)*
            $($absent: Some({
                #[allow(non_camel_case_types)]
                fn refuse<$($rest),*>(handle: Handle<$kind>, $(_: Ignored<$rest>),*) -> table!(@result $refusing) {
                    unsupported::refuse(handle, $error)
                }
                entry!($absent, $refusing $(($refusal))?, refuse, ($first $(, $rest)*))
            }),)*
        }
    };
    (@result object) => { crate::boundary::Result<RawHandle> };
    (@result $other:ident) => { crate::boundary::Result<()> };
}

pub static TABLE: cl_icd_dispatch = table! {
    supported {
        // Platforms and devices.
        clGetPlatformIDs(a b c) -> code = platform::ids;
        clGetPlatformInfo(a, b, c d e) -> code = platform::info;
        clUnloadCompiler() -> code = platform::unload_compiler;
        clUnloadPlatformCompiler(a) -> code = platform::unload_platform_compiler;
        clGetExtensionFunctionAddress(a) -> address = platform::extension_function;
        clGetExtensionFunctionAddressForPlatform(a, b) -> address = platform::extension_function_for;
        clGetDeviceIDs(a, b, c d e) -> code = device::ids;
        clGetDeviceInfo(a, b, c d e) -> code = device::info;
        clRetainDevice(a) -> code = device::retain;
        clReleaseDevice(a) -> code = device::release;
        clRetainDeviceEXT(a) -> code = device::retain;
        clReleaseDeviceEXT(a) -> code = device::release;
        clCreateSubDevices(a, b, c d e) -> code = device::partition::create;
        clCreateSubDevicesEXT(a, b, c d e) -> code = device::partition::create_by_fission;
        clGetDeviceAndHostTimer(a, b, c) -> code = device::device_and_host_timer;
        clGetHostTimer(a, b) -> code = device::host_timer;
        // Contexts and queues.
        clCreateContext(a, b c, d, e) -> object(z) = context::create;
        clCreateContextFromType(a, b, c, d) -> object(z) = context::create_from_type;
        clGetGLContextInfoKHR(a, b, c d e) -> code = unsupported::gl_context_info;
        clRetainContext(a) -> code = retain::<Context>;
        clReleaseContext(a) -> code = release::<Context>;
        clGetContextInfo(a, b, c d e) -> code = context::info;
        clSetContextDestructorCallback(a, b, c) -> code = context::on_destruction;
        clCreateCommandQueue(a, b, c) -> object(z) = queue::create;
        clCreateCommandQueueWithProperties(a, b, c) -> object(z) = device_queue::create;
        clRetainCommandQueue(a) -> code = device_queue::retain;
        clReleaseCommandQueue(a) -> code = device_queue::release;
        clGetCommandQueueInfo(a, b, c d e) -> code = device_queue::info;
        clSetDefaultDeviceCommandQueue(a, b, c) -> code = device_queue::set_default;
        clSetCommandQueueProperty(a, b, c, d) -> code = queue::set_property;
        clFlush(a) -> code = queue::flush;
        clFinish(a) -> code = queue::finish;
        // Memory objects and samplers.
        clCreateBuffer(a, b, c d) -> object(z) = memory::create_buffer;
        clCreatePipe(a, b, c, d, e) -> object(z) = memory::pipe::create;
        clGetPipeInfo(a, b, c d e) -> code = memory::pipe::info;
        clCreateBufferWithProperties(a, b, c, d e) -> object(z) = memory::create_buffer_with_properties;
        clCreateSubBuffer(a, b, c, d) -> object(z) = memory::create_sub_buffer;
        clCreateImage(a, b, c, d, e) -> object(z) = memory::image::create;
        clCreateImageWithProperties(a, b, c, d, e, f) -> object(z) = memory::image::create_with_properties;
        clCreateImage2D(a, b, c, d, e, f, g) -> object(z) = memory::image::create_2d;
        clCreateImage3D(a, b, c, d, e, f, g, h, i) -> object(z) = memory::image::create_3d;
        clRetainMemObject(a) -> code = retain::<Memory>;
        clReleaseMemObject(a) -> code = release::<Memory>;
        clGetMemObjectInfo(a, b, c d e) -> code = memory::info;
        clGetImageInfo(a, b, c d e) -> code = memory::image::info;
        clGetSupportedImageFormats(a, b, c, d e f) -> code = memory::format::list_supported;
        clSetMemObjectDestructorCallback(a, b, c) -> code = memory::on_destruction;
        clCreateSampler(a, b, c, d) -> object(z) = sampler::create;
        clCreateSamplerWithProperties(a, b) -> object(z) = sampler::create_with_properties;
        clRetainSampler(a) -> code = retain::<Sampler>;
        clReleaseSampler(a) -> code = release::<Sampler>;
        clGetSamplerInfo(a, b, c d e) -> code = sampler::info;
        // Programs and kernels.
        clCreateProgramWithSource(a, b c d) -> object(z) = program::create_with_source;
        clCreateProgramWithBinary(a, b c d e f) -> object(z) = program::create_with_binary;
        clCreateProgramWithBuiltInKernels(a, b c, d) -> object(z) = program::create_with_built_in_kernels;
        clCreateProgramWithIL(a, b c) -> object(z) = program::spirv::create;
        clSetProgramSpecializationConstant(a, b, c d) -> code = program::spirv::specialise;
        clRetainProgram(a) -> code = retain::<Program>;
        clReleaseProgram(a) -> code = release::<Program>;
        clBuildProgram(a, b c, d, e, f) -> code = program::build::build;
        clCompileProgram(a, b c, d, e f g, h, i) -> code = program::build::compile;
        clLinkProgram(a, b c, d, e f, g, h) -> object_despite_error(z) = program::build::link;
        clGetProgramInfo(a, b, c d e) -> code = program::info;
        clGetProgramBuildInfo(a, b, c, d e f) -> code = program::build_info;
        clCreateKernel(a, b) -> object(z) = kernel::create;
        clCreateKernelsInProgram(a, b c d) -> code = kernel::create_all;
        clCloneKernel(a) -> object(z) = kernel::clone;
        clRetainKernel(a) -> code = retain::<Kernel>;
        clReleaseKernel(a) -> code = release::<Kernel>;
        clSetKernelArg(a, b, c d) -> code = kernel::argument::set;
        clSetKernelExecInfo(a, b, c d) -> code = pointers::set_indirect;
        clSetKernelArgSVMPointer(a, b, c) -> code = pointers::set_virtual;
        clGetKernelInfo(a, b, c d e) -> code = kernel::info;
        clGetKernelArgInfo(a, b, c, d e f) -> code = kernel::argument::info;
        clGetKernelWorkGroupInfo(a, b, c, d e f) -> code = kernel::groups::work_group_info;
        clGetKernelSubGroupInfo(a, b, c, d e, f g h) -> code = kernel::groups::sub_group_info;
        clGetKernelSubGroupInfoKHR(a, b, c, d e, f g h) -> code = kernel::groups::sub_group_info;
        clGetKernelSuggestedLocalWorkSize(a, b, c d e f) -> code = enqueue::kernel::suggest_local_size;
        // Events.
        clCreateUserEvent(a) -> object(z) = event::create_user;
        clSetUserEventStatus(a, b) -> code = event::set_user_status;
        clRetainEvent(a) -> code = retain::<Event>;
        clReleaseEvent(a) -> code = release::<Event>;
        clWaitForEvents(a b) -> code = event::wait;
        clSetEventCallback(a, b, c, d) -> code = event::set_callback;
        clGetEventInfo(a, b, c d e) -> code = event::info;
        clGetEventProfilingInfo(a, b, c d e) -> code = event::profiling_info;
        // Commands.
        clEnqueueReadBuffer(a, b, c, d, e f, g h i) -> code = buffer::transfer::<CL_COMMAND_READ_BUFFER>;
        clEnqueueWriteBuffer(a, b, c, d, e f, g h i) -> code = buffer::transfer::<CL_COMMAND_WRITE_BUFFER>;
        clEnqueueReadBufferRect(a, b, c, d, e, f, g, h, i, j, k, l m n) -> code = buffer::transfer_rectangle::<CL_COMMAND_READ_BUFFER_RECT>;
        clEnqueueWriteBufferRect(a, b, c, d, e, f, g, h, i, j, k, l m n) -> code = buffer::transfer_rectangle::<CL_COMMAND_WRITE_BUFFER_RECT>;
        clEnqueueCopyBuffer(a, b, c, d, e, f, g h i) -> code = buffer::copy::<InQueue>;
        clEnqueueCopyBufferRect(a, b, c, d, e, f, g, h, i, j, k l m) -> code = buffer::copy_rectangle::<InQueue>;
        clEnqueueFillBuffer(a, b, c d, e, f, g h i) -> code = buffer::fill::<InQueue>;
        clEnqueueReadImage(a, b, c, d, e, f, g, h, i j k) -> code = image::transfer::<CL_COMMAND_READ_IMAGE>;
        clEnqueueWriteImage(a, b, c, d, e, f, g, h, i j k) -> code = image::transfer::<CL_COMMAND_WRITE_IMAGE>;
        clEnqueueCopyImage(a, b, c, d, e, f, g h i) -> code = image::copy::<InQueue>;
        clEnqueueCopyImageToBuffer(a, b, c, d, e, f, g h i) -> code = image::copy_to_buffer::<InQueue>;
        clEnqueueCopyBufferToImage(a, b, c, d, e, f, g h i) -> code = image::copy_from_buffer::<InQueue>;
        clEnqueueFillImage(a, b, c, d, e, f g h) -> code = image::fill::<InQueue>;
        clEnqueueMapBuffer(a, b, c, d, e, f, g h i) -> object(z) = map::buffer;
        clEnqueueMapImage(a, b, c, d, e, f, g, h, i j k) -> object(z) = map::image;
        clEnqueueUnmapMemObject(a, b, c, d e f) -> code = map::unmap;
        clEnqueueMigrateMemObjects(a, b c, d, e f g) -> code = map::migrate;
        clEnqueueNDRangeKernel(a, b, c d e f, g h i) -> code = enqueue::kernel::range::<InQueue>;
        clEnqueueTask(a, b, c d e) -> code = enqueue::kernel::task;
        clEnqueueNativeKernel(a, b, c d, e f g, h i j) -> code = enqueue::native::launch;
        clEnqueueMarkerWithWaitList(a, b c d) -> code = marker::with_wait_list::<CL_COMMAND_MARKER>;
        clEnqueueBarrierWithWaitList(a, b c d) -> code = marker::with_wait_list::<CL_COMMAND_BARRIER>;
        clEnqueueMarker(a, b) -> code = marker::marker;
        clEnqueueBarrier(a) -> code = marker::barrier;
        clEnqueueWaitForEvents(a, b c) -> code = marker::wait_for_events;
        // Shared virtual memory.
        clSVMAlloc(a, b, c, d) -> address = svm::allocate;
        clSVMFree(a, b) -> nothing = svm::free;
        clEnqueueSVMFree(a, b c, d, e, f g h) -> code = shared::free;
        clEnqueueSVMMemcpy(a, b, c d e, f g h) -> code = shared::copy::<CL_COMMAND_SVM_MEMCPY>;
        clEnqueueSVMMemFill(a, b c d e, f g h) -> code = shared::fill::<InQueue, CL_COMMAND_SVM_MEMFILL>;
        clEnqueueSVMMap(a, b, c, d e, f g h) -> code = shared::map;
        clEnqueueSVMUnmap(a, b, c d e) -> code = shared::unmap;
        clEnqueueSVMMigrateMem(a, b c d, e, f g h) -> code = shared::migrate;
    }
    unsupported {
        // Programs' destructors.
        clSetProgramReleaseCallback(a b c) -> code = Program, CL_INVALID_OPERATION;
        // Sharing with OpenGL and EGL.
        clCreateFromGLBuffer(a b c) -> object(z) = Context, CL_INVALID_CONTEXT;
        clCreateFromGLTexture(a b c d e) -> object(z) = Context, CL_INVALID_CONTEXT;
        clCreateFromGLTexture2D(a b c d e) -> object(z) = Context, CL_INVALID_CONTEXT;
        clCreateFromGLTexture3D(a b c d e) -> object(z) = Context, CL_INVALID_CONTEXT;
        clCreateFromGLRenderbuffer(a b c) -> object(z) = Context, CL_INVALID_CONTEXT;
        clGetGLObjectInfo(a b c) -> code = Memory, CL_INVALID_GL_OBJECT;
        clGetGLTextureInfo(a b c d e) -> code = Memory, CL_INVALID_GL_OBJECT;
        clEnqueueAcquireGLObjects(a b c d e f) -> code = Queue, CL_INVALID_CONTEXT;
        clEnqueueReleaseGLObjects(a b c d e f) -> code = Queue, CL_INVALID_CONTEXT;
        clCreateEventFromGLsyncKHR(a b) -> object(z) = Context, CL_INVALID_CONTEXT;
        clCreateFromEGLImageKHR(a b c d e) -> object(z) = Context, CL_INVALID_OPERATION;
        clEnqueueAcquireEGLObjectsKHR(a b c d e f) -> code = Queue, CL_INVALID_OPERATION;
        clEnqueueReleaseEGLObjectsKHR(a b c d e f) -> code = Queue, CL_INVALID_OPERATION;
        clCreateEventFromEGLSyncKHR(a b c) -> object(z) = Context, CL_INVALID_OPERATION;
        // Sharing with Direct3D.
        clGetDeviceIDsFromD3D10KHR(a b c d e f g) -> code = Platform, CL_INVALID_OPERATION;
        clCreateFromD3D10BufferKHR(a b c) -> object(z) = Context, CL_INVALID_OPERATION;
        clCreateFromD3D10Texture2DKHR(a b c d) -> object(z) = Context, CL_INVALID_OPERATION;
        clCreateFromD3D10Texture3DKHR(a b c d) -> object(z) = Context, CL_INVALID_OPERATION;
        clEnqueueAcquireD3D10ObjectsKHR(a b c d e f) -> code = Queue, CL_INVALID_OPERATION;
        clEnqueueReleaseD3D10ObjectsKHR(a b c d e f) -> code = Queue, CL_INVALID_OPERATION;
        clGetDeviceIDsFromD3D11KHR(a b c d e f g) -> code = Platform, CL_INVALID_OPERATION;
        clCreateFromD3D11BufferKHR(a b c) -> object(z) = Context, CL_INVALID_OPERATION;
        clCreateFromD3D11Texture2DKHR(a b c d) -> object(z) = Context, CL_INVALID_OPERATION;
        clCreateFromD3D11Texture3DKHR(a b c d) -> object(z) = Context, CL_INVALID_OPERATION;
        clEnqueueAcquireD3D11ObjectsKHR(a b c d e f) -> code = Queue, CL_INVALID_OPERATION;
        clEnqueueReleaseD3D11ObjectsKHR(a b c d e f) -> code = Queue, CL_INVALID_OPERATION;
        clGetDeviceIDsFromDX9MediaAdapterKHR(a b c d e f g h) -> code = Platform, CL_INVALID_OPERATION;
        clCreateFromDX9MediaSurfaceKHR(a b c d e) -> object(z) = Context, CL_INVALID_OPERATION;
        clEnqueueAcquireDX9MediaSurfacesKHR(a b c d e f) -> code = Queue, CL_INVALID_OPERATION;
        clEnqueueReleaseDX9MediaSurfacesKHR(a b c d e f) -> code = Queue, CL_INVALID_OPERATION;
    }
};

/// Rows are as in [`table`], with the C function's type after its name.
macro_rules! extensions {
    ($wanted:expr; $($name:ident: $type:ty, $arguments:tt -> $returning:ident $(($code:ident))? = $function:expr;)*) => {
        match $wanted {
            $(stringify!($name) => {
                const FUNCTION: $type = Some(entry!($name, $returning $(($code))?, $function, $arguments));
                FUNCTION.map(|function| function as usize)
            })*
            _ => None,
        }
    };
}

pub fn extension_function(name: &str) -> Option<usize> {
    Some(match name {
        "clIcdGetPlatformIDsKHR" => TABLE.clGetPlatformIDs? as usize,
        // Some loaders look for this one here.
        "clGetPlatformInfo" => TABLE.clGetPlatformInfo? as usize,
        "clCreateCommandQueueWithPropertiesKHR" => TABLE.clCreateCommandQueueWithProperties? as usize,
        "clCreateProgramWithILKHR" => TABLE.clCreateProgramWithIL? as usize,
        "clCreateSubDevicesEXT" => TABLE.clCreateSubDevicesEXT? as usize,
        "clRetainDeviceEXT" => TABLE.clRetainDeviceEXT? as usize,
        "clReleaseDeviceEXT" => TABLE.clReleaseDeviceEXT? as usize,
        "clGetKernelSubGroupInfoKHR" => TABLE.clGetKernelSubGroupInfoKHR? as usize,
        "clGetKernelSuggestedLocalWorkSizeKHR" => TABLE.clGetKernelSuggestedLocalWorkSize? as usize,
        _ => return outside_the_table(name),
    })
}

fn outside_the_table(name: &str) -> Option<usize> {
    extensions! { name;
        clGetKernelListingCRANECL: clGetKernelInfo_t, (a, b, c d e) -> code = kernel::listing;
        clGetDeviceProfileCRANECL: clGetDeviceInfo_t, (a, b, c d e) -> code = device::profile_text;
        clGetImageRequirementsInfoEXT: clGetImageRequirementsInfoEXT_t, (a, b, c, d, e, f, g h i) -> code = memory::requirements::info;
        clSetKernelArgDevicePointerEXT: clSetKernelArgDevicePointerEXT_t, (a, b, c) -> code = pointers::set_into_buffer;
        clHostMemAllocINTEL: clHostMemAllocINTEL_t, (a, b, c, d) -> object(z) = usm::allocate_on_host;
        clDeviceMemAllocINTEL: clDeviceMemAllocINTEL_t, (a, b, c, d, e) -> object(z) = usm::allocate_on_device;
        clSharedMemAllocINTEL: clSharedMemAllocINTEL_t, (a, b, c, d, e) -> object(z) = usm::allocate_shared;
        clMemFreeINTEL: clMemFreeINTEL_t, (a, b) -> code = usm::free;
        clMemBlockingFreeINTEL: clMemBlockingFreeINTEL_t, (a, b) -> code = usm::free_when_unused;
        clGetMemAllocInfoINTEL: clGetMemAllocInfoINTEL_t, (a, b, c, d e f) -> code = usm::info;
        clSetKernelArgMemPointerINTEL: clSetKernelArgMemPointerINTEL_t, (a, b, c) -> code = pointers::set_unified;
        clEnqueueMemcpyINTEL: clEnqueueMemcpyINTEL_t, (a, b, c d e, f g h) -> code = shared::copy::<CL_COMMAND_MEMCPY_INTEL>;
        clEnqueueMemFillINTEL: clEnqueueMemFillINTEL_t, (a, b c d e, f g h) -> code = shared::fill::<InQueue, CL_COMMAND_MEMFILL_INTEL>;
        clEnqueueMemsetINTEL: clEnqueueMemsetINTEL_t, (a, b c d, e f g) -> code = shared::set_bytes;
        clEnqueueMigrateMemINTEL: clEnqueueMigrateMemINTEL_t, (a, b c, d, e f g) -> code = shared::migrate_unified;
        clEnqueueMemAdviseINTEL: clEnqueueMemAdviseINTEL_t, (a, b c, d, e f g) -> code = shared::advise;
        clCreateCommandBufferKHR: clCreateCommandBufferKHR_t, (a b, c) -> object(z) = command_buffer::create;
        clFinalizeCommandBufferKHR: clFinalizeCommandBufferKHR_t, (a) -> code = command_buffer::finalise;
        clRetainCommandBufferKHR: clRetainCommandBufferKHR_t, (a) -> code = retain::<CommandBuffer>;
        clReleaseCommandBufferKHR: clReleaseCommandBufferKHR_t, (a) -> code = release::<CommandBuffer>;
        clEnqueueCommandBufferKHR: clEnqueueCommandBufferKHR_t, (a b, c, d e f) -> code = command_buffer::enqueue;
        clGetCommandBufferInfoKHR: clGetCommandBufferInfoKHR_t, (a, b, c d e) -> code = command_buffer::info;
        clRemapCommandBufferKHR: clRemapCommandBufferKHR_t, (a, b, c d, e f g) -> object(z) = command_buffer::remap::remap;
        clUpdateMutableCommandsKHR: clUpdateMutableCommandsKHR_t, (a, b c d) -> code = command_buffer::update::update;
        clGetMutableCommandInfoKHR: clGetMutableCommandInfoKHR_t, (a, b, c d e) -> code = command_buffer::command_info;
        clCommandBarrierWithWaitListKHR: clCommandBarrierWithWaitListKHR_t, (a b c, d e f g) -> code = marker::record_barrier;
        clCommandCopyBufferKHR: clCommandCopyBufferKHR_t, (a b c, d, e, f, g, h, i j k l) -> code = buffer::copy::<InBuffer>;
        clCommandCopyBufferRectKHR: clCommandCopyBufferRectKHR_t, (a b c, d, e, f, g, h, i, j, k, l, m n o p) -> code = buffer::copy_rectangle::<InBuffer>;
        clCommandFillBufferKHR: clCommandFillBufferKHR_t, (a b c, d, e f, g, h, i j k l) -> code = buffer::fill::<InBuffer>;
        clCommandCopyImageKHR: clCommandCopyImageKHR_t, (a b c, d, e, f, g, h, i j k l) -> code = image::copy::<InBuffer>;
        clCommandCopyImageToBufferKHR: clCommandCopyImageToBufferKHR_t, (a b c, d, e, f, g, h, i j k l) -> code = image::copy_to_buffer::<InBuffer>;
        clCommandCopyBufferToImageKHR: clCommandCopyBufferToImageKHR_t, (a b c, d, e, f, g, h, i j k l) -> code = image::copy_from_buffer::<InBuffer>;
        clCommandFillImageKHR: clCommandFillImageKHR_t, (a b c, d, e, f, g, h i j k) -> code = image::fill::<InBuffer>;
        clCommandNDRangeKernelKHR: clCommandNDRangeKernelKHR_t, (a b c, d, e f g h, i j k l) -> code = enqueue::kernel::range::<InBuffer>;
        clCommandSVMMemcpyKHR: clCommandSVMMemcpyKHR_t, (a b c, d e f, g h i j) -> code = shared::record_copy;
        clCommandSVMMemFillKHR: clCommandSVMMemFillKHR_t, (a b c, d e f g, h i j k) -> code = shared::fill::<InBuffer, CL_COMMAND_SVM_MEMFILL>;
        clCreateSemaphoreWithPropertiesKHR: clCreateSemaphoreWithPropertiesKHR_t, (a, b) -> object(z) = semaphore::create;
        clRetainSemaphoreKHR: clRetainSemaphoreKHR_t, (a) -> code = retain::<Semaphore>;
        clReleaseSemaphoreKHR: clReleaseSemaphoreKHR_t, (a) -> code = release::<Semaphore>;
        clGetSemaphoreInfoKHR: clGetSemaphoreInfoKHR_t, (a, b, c d e) -> code = semaphore::info;
        clGetSemaphoreHandleForTypeKHR: clGetSemaphoreHandleForTypeKHR_t, (a, b, c, d e f) -> code = semaphore::export;
        clEnqueueSignalSemaphoresKHR: clEnqueueSignalSemaphoresKHR_t, (a, b c, d, e f g) -> code = semaphore::enqueue::<CL_COMMAND_SEMAPHORE_SIGNAL_KHR>;
        clEnqueueWaitSemaphoresKHR: clEnqueueWaitSemaphoresKHR_t, (a, b c, d, e f g) -> code = semaphore::enqueue::<CL_COMMAND_SEMAPHORE_WAIT_KHR>;
    }
}

macro_rules! export {
    ($($symbol:ident = $slot:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $symbol($($argument: $type),*) -> $result {
            // SAFETY: the caller passes what the specification asks of this function.
            unsafe { TABLE.$slot.expect("every slot is filled")($($argument),*) }
        }
    )*};
}

export! {
    clIcdGetPlatformIDsKHR = clGetPlatformIDs(room: cl_uint, list: *mut cl_platform_id, count: *mut cl_uint) -> cl_int;
    clGetExtensionFunctionAddress = clGetExtensionFunctionAddress(name: *const c_char) -> *mut c_void;
    clGetPlatformInfo = clGetPlatformInfo(
        platform: cl_platform_id, query: cl_uint, room: usize, value: *mut c_void, size: *mut usize
    ) -> cl_int;
}
