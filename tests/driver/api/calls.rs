//! Short forms of the calls that the API's tests make all the time.

pub use crate::harness::*;
pub use opencl_sys::*;
pub use std::ffi::c_void;
pub use std::ptr::{null, null_mut};

/// Calls a function whose last parameter is for the error code, and gives a `Result`.
macro_rules! create {
    ($name:ident($($argument:expr),*)) => { created(|error| cl!($name($($argument,)* error))) };
}

/// Calls a `clGet*Info` function, and gives its answer as a vector.
macro_rules! query {
    ($type:ty, $name:ident($($argument:expr),*)) => {
        info::<$type>(|size, to, size_out| cl!($name($($argument,)* size, to, size_out)))
    };
}

macro_rules! query_text {
    ($name:ident($($argument:expr),*)) => { info_text(|size, to, size_out| cl!($name($($argument,)* size, to, size_out))) };
}

/// The code that a `clGet*Info` function gives when asked only for a size.
macro_rules! query_code {
    ($name:ident($($argument:expr),*)) => { cl!($name($($argument,)* 0, null_mut(), &mut 0)) };
}

/// Enqueues a command after some events, and gives its event or the error code.
macro_rules! enqueue {
    ($name:ident($($argument:expr),*)) => { enqueue!($name($($argument),*), after []) };
    ($name:ident($($argument:expr),*), after $events:expr) => {{
        let (events, mut event): (&[cl_event], cl_event) = (&$events[..], null_mut());
        let list = if events.is_empty() { null() } else { events.as_ptr() };
        let code = cl!($name($($argument,)* events.len() as cl_uint, list, &mut event));
        if code == CL_SUCCESS { Ok(event) } else { Err(code) }
    }};
}

/// Calls an extension's function, which has this type.
macro_rules! extension {
    ($session:expr, $type:ident($($argument:expr),*)) => {{
        let name = std::ffi::CString::new(stringify!($type).trim_end_matches("_t")).unwrap();
        let address = cl!(clGetExtensionFunctionAddressForPlatform($session.platform, name.as_ptr()));
        #[allow(unused_unsafe)]
        // SAFETY: the type is the function's, and the rest is as for `cl`.
        unsafe { std::mem::transmute::<*mut c_void, $type>(address).unwrap()($($argument),*) }
    }};
}

/// An address as a kernel's argument.
pub struct Pointer<T>(pub *mut T);

impl<T> Argument for Pointer<T> {
    fn set(&self, kernel: &Kernel, index: cl_uint) -> cl_int {
        cl!(clSetKernelArgSVMPointer(kernel.handle, index, self.0.cast()))
    }
}

/// Reads memory that is known by its address, once the queue's commands have finished.
pub fn read_at<T: Plain>(session: &Session, pointer: *const T, length: usize) -> Vec<T> {
    let (mut values, bytes) = (vec![T::default(); length], length * size_of::<T>());
    finished(enqueue!(clEnqueueSVMMemcpy(session.queue, CL_TRUE, to(&mut values), pointer.cast(), bytes)));
    values
}

pub fn write_at<T: Plain>(session: &Session, pointer: *mut T, values: &[T]) {
    finished(enqueue!(clEnqueueSVMMemcpy(session.queue, CL_TRUE, pointer.cast(), from(values), size_of_val(values))));
}

#[track_caller]
pub fn ok(code: cl_int) {
    assert_eq!(code, CL_SUCCESS);
}

pub fn from<T>(values: &[T]) -> *const c_void {
    values.as_ptr().cast()
}

pub fn to<T>(values: &mut [T]) -> *mut c_void {
    values.as_mut_ptr().cast()
}

/// Waits for a command that must succeed, releases its event, and gives its type.
#[track_caller]
pub fn finished(event: Result<cl_event, cl_int>) -> cl_command_type {
    let event = event.unwrap();
    ok(cl!(clWaitForEvents(1, &event)));
    let command_type = query!(u32, clGetEventInfo(event, CL_EVENT_COMMAND_TYPE))[0];
    ok(cl!(clReleaseEvent(event)));
    command_type
}

pub fn status(event: cl_event) -> cl_int {
    query!(i32, clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS))[0]
}

pub fn user_event(session: &Session) -> cl_event {
    create!(clCreateUserEvent(session.context)).unwrap()
}

pub fn new_queue(session: &Session, properties: cl_command_queue_properties) -> cl_command_queue {
    create!(clCreateCommandQueue(session.context, session.device, properties)).unwrap()
}

pub fn new_buffer(session: &Session, flags: cl_mem_flags, bytes: usize) -> Result<cl_mem, cl_int> {
    create!(clCreateBuffer(session.context, flags, bytes, null_mut()))
}

pub fn sub_buffer(buffer: cl_mem, flags: cl_mem_flags, origin: usize, size: usize) -> Result<cl_mem, cl_int> {
    create!(clCreateSubBuffer(buffer, flags, CL_BUFFER_CREATE_TYPE_REGION, from(&[origin, size])))
}

pub fn set<T: Plain>(kernel: cl_kernel, index: cl_uint, value: T) -> cl_int {
    cl!(clSetKernelArg(kernel, index, size_of::<T>(), from(&[value])))
}

/// Enqueues a kernel over one dimension, with no local size.
pub fn launch(
    queue: cl_command_queue,
    kernel: cl_kernel,
    items: usize,
    after: &[cl_event],
) -> Result<cl_event, cl_int> {
    enqueue!(clEnqueueNDRangeKernel(queue, kernel, 1, null(), &items, null()), after after)
}

/// Checks that the driver builds and runs a kernel.
pub fn assert_works(session: &Session, factor: i32) {
    let source = format!("kernel void k(global int *o) {{ int i = get_global_id(0); o[i] = i * {factor} + 1; }}");
    let output = session.zeros::<i32>(64);
    session.kernel(&source).run(64, &[&output]);
    assert_eq!(output.read(), (0..64).map(|index| index * factor + 1).collect::<Vec<_>>());
}

/// Callbacks' user data: it reports what they saw.
pub struct Witness {
    sender: std::sync::mpsc::Sender<i64>,
    receiver: std::sync::mpsc::Receiver<i64>,
}

impl Witness {
    pub fn new() -> Self {
        let (sender, receiver) = std::sync::mpsc::channel();
        Self { sender, receiver }
    }

    /// For one call of [`Self::on_object`] or [`Self::on_event`], which reports `label` plus the event's status.
    pub fn data(&self, label: i64) -> *mut c_void {
        Box::into_raw(Box::new((self.sender.clone(), label))).cast()
    }

    pub extern "C" fn on_object(object: *mut c_void, data: *mut c_void) {
        Self::on_event(object, 0, data);
    }

    pub extern "C" fn on_event(_: cl_event, status: cl_int, data: *mut c_void) {
        // SAFETY: it came from `data`, and a callback is called once.
        let (sender, label) = *unsafe { Box::from_raw(data.cast::<(std::sync::mpsc::Sender<i64>, i64)>()) };
        sender.send(label + i64::from(status)).unwrap();
    }

    pub fn so_far(&self) -> Vec<i64> {
        self.receiver.try_iter().collect()
    }

    pub fn next(&self) -> i64 {
        self.receiver.recv_timeout(std::time::Duration::from_secs(60)).unwrap()
    }
}
