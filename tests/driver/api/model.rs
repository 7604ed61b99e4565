//! Threads call the API in a seeded random order, on shared queues of both kinds, and compare their buffers and
//! events with a simple model. Each thread's commands form one chain, so their effect is that of running in turn.

use super::calls::*;
use fastrand::Rng;

const BYTES: usize = 256;
const THREADS: u64 = 4;

/// Mostly within a buffer.
fn place(random: &mut Rng) -> usize {
    if random.usize(..20) == 0 { usize::MAX - random.usize(..BYTES) } else { random.usize(..BYTES * 5 / 8) }
}

struct Client {
    random: Rng,
    context: cl_context,
    /// The first is out of order.
    queues: [cl_command_queue; 3],
    kernel: cl_kernel,
    buffers: [cl_mem; 2],
    model: [Vec<u8>; 2],
    /// The chain so far. All but the last event will be checked and released.
    events: Vec<cl_event>,
}

impl Client {
    /// Enqueues a command that changes a buffer, or makes one fail, and does the same to the model.
    fn command(&mut self, gates: &[cl_event]) {
        let queue = self.queues[self.random.usize(..3)];
        let (target, source) = (self.random.usize(..2), self.random.usize(..2));
        let [to, from_offset, bytes] = [0; 3].map(|_| place(&mut self.random));
        let (buffer, value) = (self.buffers[target], self.random.u8(..));
        let fits = |offset: usize| offset.checked_add(bytes).is_some_and(|end| end <= BYTES);
        let after = [gates, self.events.last().map_or(&[], std::slice::from_ref)].concat();
        let (outcome, expected) = match self.random.usize(..3) {
            0 => {
                if fits(to) {
                    self.model[target][to..][..bytes].fill(value);
                }
                let fill = enqueue!(clEnqueueFillBuffer(queue, buffer, from(&[value]), 1, to, bytes), after after);
                (fill, (!fits(to)).then_some(CL_INVALID_VALUE))
            }
            1 => {
                let error = if !fits(to) || !fits(from_offset) {
                    Some(CL_INVALID_VALUE)
                } else if source == target && to.abs_diff(from_offset) < bytes {
                    Some(CL_MEM_COPY_OVERLAP)
                } else {
                    let copied = self.model[source][from_offset..][..bytes].to_vec();
                    self.model[target][to..][..bytes].copy_from_slice(&copied);
                    None
                };
                let source = self.buffers[source];
                (enqueue!(clEnqueueCopyBuffer(queue, source, buffer, from_offset, to, bytes), after after), error)
            }
            _ => {
                let items = bytes % BYTES;
                self.model[target][..items].iter_mut().for_each(|byte| *byte = byte.wrapping_mul(3) ^ value);
                ok(set(self.kernel, 0, buffer) | set(self.kernel, 1, value));
                (launch(queue, self.kernel, items, &after), None)
            }
        };
        assert_eq!(outcome.err(), expected);
        self.events.extend(outcome);
    }

    /// A few commands behind a user event, which must not start before it is set.
    fn gated_commands(&mut self) {
        let (gate, first) = (create!(clCreateUserEvent(self.context)).unwrap(), self.events.len());
        (0..self.random.usize(..4)).for_each(|_| self.command(&[gate]));
        assert!(self.events[first..].iter().all(|&event| status(event) == CL_QUEUED));
        ok(cl!(clSetUserEventStatus(gate, CL_COMPLETE)) | cl!(clReleaseEvent(gate)));
    }

    /// A command behind a user event that fails. It must leave its buffer alone.
    fn doomed_command(&mut self) {
        let gate = create!(clCreateUserEvent(self.context)).unwrap();
        let fill = enqueue!(clEnqueueFillBuffer(self.queues[0], self.buffers[0], from(&[0]), 1, 0, BYTES), after[gate]);
        let fill = fill.unwrap();
        ok(cl!(clSetUserEventStatus(gate, -7)));
        assert_eq!(cl!(clWaitForEvents(1, &fill)), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        ok(cl!(clReleaseEvent(gate)) | cl!(clReleaseEvent(fill)));
    }

    fn compare(&mut self) {
        let (index, queue, mut bytes) = (self.random.usize(..2), self.queues[self.random.usize(..3)], [0_u8; BYTES]);
        let (buffer, after) = (self.buffers[index], &self.events[self.events.len().saturating_sub(1)..]);
        let read = enqueue!(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, BYTES, to(&mut bytes)), after after);
        assert_eq!(bytes[..], self.model[index]);
        for event in self.events.drain(..).chain(read) {
            assert_eq!((status(event), cl!(clReleaseEvent(event))), (CL_COMPLETE, CL_SUCCESS));
        }
    }

    fn step(&mut self) {
        match self.random.usize(..16) {
            0 | 1 => self.compare(),
            2 => self.gated_commands(),
            3 => self.doomed_command(),
            4 => ok(cl!(clFlush(self.queues[self.random.usize(..3)]))),
            5 => ok(cl!(clFinish(self.queues[self.random.usize(..3)]))),
            _ => self.command(&[]),
        }
    }
}

/// `MODEL_STEPS` makes the run longer.
#[test]
fn random_calls_from_several_threads_agree_with_the_model() {
    let steps = std::env::var("MODEL_STEPS").map_or(5000_u64, |steps| steps.parse().unwrap());
    let s = Session::new();
    let source = "kernel void k(global uchar *b, uchar v) { size_t i = get_global_id(0); b[i] = b[i] * 3 ^ v; }";
    let program = s.build(source, "").unwrap();
    let queues = [CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_QUEUE_PROFILING_ENABLE, 0].map(|bits| new_queue(&s, bits));
    let shared = [s.context, program.handle, queues[0], queues[1], queues[2]].map(|handle| handle as usize);
    let run = move |seed| {
        let [context, program, queues @ ..] = shared.map(|address| address as *mut c_void);
        let buffer = |_| create!(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, BYTES, to(&mut [0_u8; BYTES]))).unwrap();
        let mut client = Client {
            random: Rng::with_seed(seed),
            context,
            queues,
            kernel: create!(clCreateKernel(program, c"k".as_ptr())).unwrap(),
            buffers: [0, 1].map(buffer),
            model: [vec![0; BYTES], vec![0; BYTES]],
            events: Vec::new(),
        };
        (0..steps).for_each(|_| client.step());
        client.compare();
    };
    std::thread::scope(|scope| (0..THREADS).for_each(|seed| _ = scope.spawn(move || run(seed))));
}
