//! Short forms of the calls on command buffers and semaphores.

pub use super::calls::*;

pub const UNORDERED: u64 = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
pub const MUTABLE: u64 = CL_COMMAND_BUFFER_MUTABLE_KHR;
/// Appends a digit, so that a result tells the order of launches.
pub const APPEND: &str =
    "kernel void k(global int *p, int digit) { int i = get_global_id(0); p[i] = 10 * p[i] + digit; }";

pub fn pointer_to<T>(list: &[T]) -> *const T {
    if list.is_empty() { null() } else { list.as_ptr() }
}

fn or_code<T>(code: cl_int, value: T) -> Result<T, cl_int> {
    if code == CL_SUCCESS { Ok(value) } else { Err(code) }
}

pub struct Recording<'a> {
    pub s: &'a Session,
    pub handle: cl_command_buffer_khr,
}

impl<'a> Recording<'a> {
    pub fn new(s: &'a Session, queues: &[cl_command_queue], flags: u64) -> Result<Self, cl_int> {
        let (count, properties) = (queues.len() as u32, [CL_COMMAND_BUFFER_FLAGS_KHR, flags, 0]);
        let handle = created(|error| {
            extension!(s, clCreateCommandBufferKHR_t(count, queues.as_ptr(), properties.as_ptr(), error))
        });
        Ok(Self { s, handle: handle? })
    }

    /// Of one word.
    pub fn fill(&self, queue: cl_command_queue, buffer: cl_mem, value: i32, after: &[u32]) -> Result<u32, cl_int> {
        let (mut point, count, list) = (0, after.len() as u32, pointer_to(after));
        let code = extension!(
            self.s,
            clCommandFillBufferKHR_t(
                self.handle,
                queue,
                null(),
                buffer,
                from(&[value]),
                4,
                0,
                4,
                count,
                list,
                &mut point,
                null_mut()
            )
        );
        or_code(code, point)
    }

    pub fn barrier(&self, after: &[u32]) -> Result<u32, cl_int> {
        let (mut point, count, list) = (0, after.len() as u32, pointer_to(after));
        let code = extension!(
            self.s,
            clCommandBarrierWithWaitListKHR_t(self.handle, null_mut(), null(), count, list, &mut point, null_mut())
        );
        or_code(code, point)
    }

    /// Gives the sync point and the command's handle.
    pub fn launch(
        &self,
        queue: cl_command_queue,
        kernel: cl_kernel,
        items: usize,
        after: &[u32],
    ) -> Result<(u32, cl_mutable_command_khr), cl_int> {
        let (mut point, mut command, count, list) = (0, null_mut(), after.len() as u32, pointer_to(after));
        let code = extension!(
            self.s,
            clCommandNDRangeKernelKHR_t(
                self.handle,
                queue,
                null(),
                kernel,
                1,
                null(),
                &items,
                null(),
                count,
                list,
                &mut point,
                &mut command
            )
        );
        or_code(code, (point, command))
    }

    /// Of [`APPEND`], on one word.
    pub fn append(&self, queue: cl_command_queue, kernel: cl_kernel, buffer: cl_mem, digit: i32, after: &[u32]) -> u32 {
        assert_eq!([set(kernel, 0, buffer), set(kernel, 1, digit)], [CL_SUCCESS; 2]);
        self.launch(queue, kernel, 1, after).unwrap().0
    }

    pub fn finalise(&self) -> cl_int {
        extension!(self.s, clFinalizeCommandBufferKHR_t(self.handle))
    }

    pub fn replay(&self, queues: &[cl_command_queue], after: &[cl_event]) -> Result<cl_event, cl_int> {
        let (mut event, count, list) = (null_mut(), queues.len() as u32, pointer_to(queues).cast_mut());
        let code = extension!(
            self.s,
            clEnqueueCommandBufferKHR_t(count, list, self.handle, after.len() as u32, pointer_to(after), &mut event)
        );
        or_code(code, event)
    }

    /// Finalises it, and waits for one replay.
    pub fn run(&self) {
        ok(self.finalise());
        assert_eq!(finished(self.replay(&[], &[])), CL_COMMAND_COMMAND_BUFFER_KHR);
    }

    pub fn update(&self, configs: &[cl_mutable_dispatch_config_khr]) -> cl_int {
        let types = vec![CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR; configs.len()];
        let mut list = Vec::from_iter(configs.chunks(1).map(from));
        extension!(
            self.s,
            clUpdateMutableCommandsKHR_t(self.handle, types.len() as u32, types.as_ptr(), list.as_mut_ptr())
        )
    }

    pub fn remap(
        &self,
        automatic: cl_bool,
        queues: &[cl_command_queue],
        commands: &mut [cl_mutable_command_khr],
    ) -> Result<Self, cl_int> {
        let (old, count) = (commands.to_vec(), commands.len() as u32);
        let new = if count == 0 { null_mut() } else { commands.as_mut_ptr() };
        let handle = created(|error| {
            extension!(
                self.s,
                clRemapCommandBufferKHR_t(
                    self.handle,
                    automatic,
                    queues.len() as u32,
                    queues.as_ptr(),
                    count,
                    pointer_to(&old),
                    new,
                    error
                )
            )
        });
        Ok(Self { s: self.s, handle: handle? })
    }

    pub fn state(&self) -> cl_command_buffer_state_khr {
        info(|size, to, size_out| {
            extension!(
                self.s,
                clGetCommandBufferInfoKHR_t(self.handle, CL_COMMAND_BUFFER_STATE_KHR, size, to, size_out)
            )
        })[0]
    }
}

impl Drop for Recording<'_> {
    fn drop(&mut self) {
        ok(extension!(self.s, clReleaseCommandBufferKHR_t(self.handle)));
    }
}

pub struct Semaphore<'a> {
    pub s: &'a Session,
    pub handle: cl_semaphore_khr,
}

impl<'a> Semaphore<'a> {
    pub const BINARY: [u64; 2] = [CL_SEMAPHORE_TYPE_KHR as u64, CL_SEMAPHORE_TYPE_BINARY_KHR as u64];

    pub fn new(s: &'a Session, properties: &[u64]) -> Result<Self, cl_int> {
        let properties = [properties, &[0]].concat();
        let handle =
            created(|error| extension!(s, clCreateSemaphoreWithPropertiesKHR_t(s.context, properties.as_ptr(), error)));
        Ok(Self { s, handle: handle? })
    }

    pub fn signal(&self, queue: cl_command_queue, after: &[cl_event]) -> Result<cl_event, cl_int> {
        let (mut event, count, list) = (null_mut(), after.len() as u32, pointer_to(after));
        let code =
            extension!(self.s, clEnqueueSignalSemaphoresKHR_t(queue, 1, &self.handle, null(), count, list, &mut event));
        or_code(code, event)
    }

    pub fn wait(&self, queue: cl_command_queue, after: &[cl_event]) -> Result<cl_event, cl_int> {
        let (mut event, count, list) = (null_mut(), after.len() as u32, pointer_to(after));
        let code =
            extension!(self.s, clEnqueueWaitSemaphoresKHR_t(queue, 1, &self.handle, null(), count, list, &mut event));
        or_code(code, event)
    }

    pub fn payload(&self) -> u64 {
        info(|size, to, size_out| {
            extension!(self.s, clGetSemaphoreInfoKHR_t(self.handle, CL_SEMAPHORE_PAYLOAD_KHR, size, to, size_out))
        })[0]
    }
}

impl Drop for Semaphore<'_> {
    fn drop(&mut self) {
        ok(extension!(self.s, clReleaseSemaphoreKHR_t(self.handle)));
    }
}

/// Enqueues [`APPEND`] on one word.
pub fn append(queue: cl_command_queue, kernel: cl_kernel, buffer: cl_mem, digit: i32, after: &[cl_event]) -> cl_event {
    assert_eq!([set(kernel, 0, buffer), set(kernel, 1, digit)], [CL_SUCCESS; 2]);
    launch(queue, kernel, 1, after).unwrap()
}

/// Runs `body` plainly, and in each way that makes a replay enqueue its commands one by one. No check may report it.
pub fn in_every_mode(body: impl Fn(&Session)) {
    let modes: [&[_]; 4] = [&[], &[("CRANECL_CHECK", "all")], &[("CRANECL_SHUFFLE", "1")], &[("CRANECL_SHUFFLE", "2")]];
    modes.into_iter().for_each(|variables| _ = success(in_own_process(variables, || body(&Session::new()))));
}
