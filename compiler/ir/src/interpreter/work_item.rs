//! One work-item's control flow and effects. Its calls are frames in a list, so it can pause anywhere.

use super::frame::{Frame, Lanes};
use super::{Interpreter, Trap, memory};
use crate::*;
use std::sync::atomic::{Ordering, fence};

/// The atomic and volatile reads after which a work-item lets the others run.
const POLLS_PER_TURN: u32 = 256;

pub(super) enum Pause {
    Barrier,
    /// At a cross-lane operation, which is not done yet.
    Meeting,
    Polling,
    Returned(Vec<Vec<u64>>),
}

pub(super) struct WorkItem<'a, 'r> {
    frame: Frame<'a>,
    callers: Vec<Frame<'a>>,
    range: &'r NdRange,
    group: [u64; 3],
    local: [u64; 3],
    /// The linear local id.
    pub id: u64,
}

impl<'a, 'r> WorkItem<'a, 'r> {
    pub fn new(
        interpreter: &mut Interpreter<'a>,
        function: FunctionId,
        arguments: &[Vec<u64>],
        range: &'r NdRange,
        group: [u64; 3],
        id: u64,
    ) -> Result<Self, Trap> {
        let Function { name, signature, .. } = &interpreter.module.functions[function];
        if !arguments.iter().map(Vec::len).eq(signature.params.iter().map(|ty| usize::from(ty.lanes))) {
            return Err(Trap::BadArguments(name.clone()));
        }
        let lanes: Lanes = (arguments.iter().zip(&signature.params))
            .flat_map(|(lanes, ty)| lanes.iter().map(|bits| bits & ty.scalar.ones()))
            .collect();
        let [width, height, _] = range.group_size(group);
        let local = [id % width, id / width % height, id / width / height];
        let frame = Frame::new(interpreter.layout(function)?, &lanes)?;
        Ok(Self { frame, callers: Vec::new(), range, group, local, id })
    }

    /// Of the work-items that wait at cross-lane operations, those with the least progress go next, together.
    pub fn progress(&self) -> Vec<u64> {
        let mut progress = Vec::new();
        self.callers.iter().chain([&self.frame]).for_each(|frame| frame.write_progress(&mut progress));
        progress
    }

    /// The cross-lane operation that it waits at, with its result's type and its operands.
    pub fn meeting(&self) -> (CrossLane, Scalar, [u64; 2]) {
        let frame = &self.frame;
        let Instruction { op, ty, args, .. } = &frame.layout.body[frame.block.instructions[frame.position]];
        let Op::CrossLane(operation, _) = *op else { unreachable!("it is not waiting at `{op}`") };
        (operation, ty.scalar, [0, 1].map(|index| args.get(index).map_or(0, |&arg| frame.lane(arg, 0))))
    }

    pub fn leave_meeting(&mut self, result: u64) {
        self.frame.lanes_mut(self.frame.block.instructions[self.frame.position]).fill(result);
        self.frame.position += 1;
    }

    /// # Safety
    /// The function's accesses must be valid.
    pub unsafe fn run(&mut self, interpreter: &mut Interpreter<'a>) -> Result<Pause, Trap> {
        let mut polls = 0;
        while polls < POLLS_PER_TURN {
            let Some(&value) = self.frame.block.instructions.get(self.frame.position) else {
                match self.leave_block()? {
                    Some(results) => return Ok(Pause::Returned(results)),
                    None => continue,
                }
            };
            let Instruction { op, args, .. } = &self.frame.layout.body[value];
            match *op {
                Op::Call(callee) | Op::CallEachLane(callee) => {
                    let arguments = match op {
                        Op::Call(_) => self.frame.gather(args),
                        _ => args.iter().map(|&arg| self.frame.lane(arg, self.frame.lane)).collect(),
                    };
                    let frame = Frame::new(interpreter.layout(callee)?, &arguments)?;
                    self.callers.push(std::mem::replace(&mut self.frame, frame));
                    continue;
                }
                Op::Barrier(_) => {
                    fence(Ordering::SeqCst);
                    self.frame.position += 1;
                    return Ok(Pause::Barrier);
                }
                Op::CrossLane(..) => return Ok(Pause::Meeting),
                Op::Atomic(..)
                | Op::Load(Access { volatile: true, .. })
                | Op::Copy(_, Access { volatile: true, .. }) => {
                    polls += 1;
                }
                _ => {}
            }
            // SAFETY: the caller vouches for the accesses.
            unsafe { self.execute(value, interpreter) }?;
            self.frame.position += 1;
        }
        Ok(Pause::Polling)
    }

    /// Gives the results if the outermost function has returned.
    fn leave_block(&mut self) -> Result<Option<Vec<Vec<u64>>>, Trap> {
        let block = self.frame.block;
        match &block.terminator {
            Terminator::Jump(edge) => self.frame.follow(edge),
            Terminator::Branch(condition, edges) => {
                self.frame.follow(&edges[usize::from(self.frame.lane(*condition, 0) == 0)]);
            }
            Terminator::Return(results) => {
                let Some(caller) = self.callers.pop() else {
                    return Ok(Some(results.iter().map(|&result| self.frame.lanes(result).to_vec()).collect()));
                };
                let callee = std::mem::replace(&mut self.frame, caller);
                self.receive(&callee, results);
            }
            Terminator::Unreachable => return Err(Trap::Unreachable(block.location)),
        }
        Ok(None)
    }

    /// Finishes the call that the current frame is at, or one lane of it.
    fn receive(&mut self, callee: &Frame, results: &[Value]) {
        let frame = &mut self.frame;
        let body = frame.layout.body;
        let call = frame.block.instructions[frame.position];
        if let Op::CallEachLane(_) = body[call].op {
            let lane = frame.lane;
            frame.lanes_mut(call)[lane] = callee.lane(results[0], 0);
            frame.lane = (lane + 1) % usize::from(body[call].ty.lanes);
            frame.position += usize::from(frame.lane == 0);
            return;
        }
        if let Some(&first) = results.first() {
            frame.lanes_mut(call).copy_from_slice(callee.lanes(first));
        }
        frame.position += 1;
    }

    /// # Safety
    /// The instruction's access, if it makes one, must be valid.
    unsafe fn execute(&mut self, value: Value, interpreter: &Interpreter) -> Result<(), Trap> {
        let body = self.frame.layout.body;
        let &Instruction { op, ty, ref args, location } = &body[value];
        let frame = &mut self.frame;
        let scalar = |frame: &Frame, index: usize| args.get(index).map_or(0, |&arg| frame.lane(arg, 0));
        let mut result = None;
        // SAFETY: the caller vouches for the addresses.
        unsafe {
            match op {
                Op::Load(_) => memory::load(scalar(frame, 0), ty.scalar, frame.lanes_mut(value)),
                Op::Store(_) => memory::store(scalar(frame, 0), body[args[1]].ty.scalar, frame.lanes(args[1])),
                Op::MaskedLoad | Op::MaskedStore => {
                    let (data, mask) = (if op == Op::MaskedStore { args[1] } else { value }, args[args.len() - 1]);
                    let Type { scalar: element, lanes } = body[data].ty;
                    for lane in 0..usize::from(lanes) {
                        let address = scalar(frame, 0).wrapping_add(lane as u64 * u64::from(element.bytes()));
                        match (frame.lane(mask, lane) != 0, op) {
                            (true, Op::MaskedStore) => memory::store(address, element, &[frame.lane(data, lane)]),
                            (true, _) => memory::load(address, element, &mut frame.lanes_mut(value)[lane..=lane]),
                            (false, Op::MaskedStore) => {}
                            (false, _) => frame.lanes_mut(value)[lane] = 0,
                        }
                    }
                }
                Op::Copy(bytes, _) => {
                    std::ptr::copy(scalar(frame, 1) as _, scalar(frame, 0) as *mut u8, bytes as usize)
                }
                Op::Clear(bytes, _) => std::ptr::write_bytes(scalar(frame, 0) as *mut u8, 0, bytes as usize),
                Op::Atomic(op, ..) => {
                    let word = args.get(1).map_or(ty, |&operand| body[operand].ty).scalar;
                    let old = memory::atomic(op, word, scalar(frame, 0), [scalar(frame, 1), scalar(frame, 2)]);
                    result = Some(old.ok_or(Trap::MisalignedAtomic(location))?);
                }
                Op::Fence(..) => fence(Ordering::SeqCst),
                Op::ImageFormat => result = Some((*(scalar(frame, 0) as *const ImageDescriptor)).format.into()),
                Op::Printf => {
                    let status = memory::print_packed(scalar(frame, 0), scalar(frame, 1), interpreter.sink);
                    result = Some(status.cast_unsigned().into());
                }
                Op::Host(_) => {
                    let [a, b, c, d, e, f] = std::array::from_fn(|index| scalar(frame, index));
                    result = Some(interpreter.host.map_or(0, |host| host(a, b, c, d, e, f)));
                }
                Op::Count(first) => {
                    let counter = interpreter.counters.get(first as usize + usize::from(scalar(frame, 0) == 0));
                    counter.inspect(|counter| counter.update(|count| count.wrapping_add(scalar(frame, 1))));
                }
                Op::GlobalAddress(global) => result = Some(interpreter.addresses[global]),
                Op::Query(query, dimension) => result = Some(self.query(query, dimension.into(), interpreter)),
                Op::Clock => result = Some(read_clock()),
                Op::InSpace(space) => {
                    let address = scalar(frame, 0);
                    result = Some((self.space_at(address, interpreter) == space).into());
                }
                _ => frame.compute(value),
            }
        }
        if let Some(bits) = result {
            self.frame.lanes_mut(value).fill(bits);
        }
        Ok(())
    }

    fn space_at(&self, address: u64, interpreter: &Interpreter) -> AddressSpace {
        if self.callers.iter().chain([&self.frame]).any(|frame| frame.holds(address)) {
            AddressSpace::Private
        } else if interpreter.local_memory.contains(&address) {
            AddressSpace::Local
        } else {
            AddressSpace::Global
        }
    }

    fn query(&self, query: Query, dimension: usize, interpreter: &Interpreter) -> u64 {
        let NdRange { dimensions, offset, global, local } = self.range;
        match query {
            Query::GlobalId => {
                offset[dimension].wrapping_add(self.group[dimension] * local[dimension] + self.local[dimension])
            }
            Query::LocalId => self.local[dimension],
            Query::GroupId => self.group[dimension],
            Query::GlobalSize => global[dimension],
            Query::LocalSize => self.range.group_size(self.group)[dimension],
            Query::EnqueuedLocalSize => local[dimension],
            Query::SubGroupSize => interpreter.sub_group_size.into(),
            Query::GroupCount => self.range.group_counts()[dimension],
            Query::GlobalOffset => offset[dimension],
            Query::WorkDim => (*dimensions).into(),
        }
    }
}
