//! Device-side enqueue: its instructions become calls of the library.

use super::library::Argument;
use super::{Operand, Sign, Site, Translator};
use crate::error::{Result, unsupported};
use crate::types::Type;
use crate::words::{Instruction, Opcode::*};
use cranecl_ir::{self as ir, Access, AddressSpace, CastOp, Emit, Op, Scalar, Value};

/// An `ndrange_t` is its number of dimensions, and then three arrays: the offsets, the global and the local sizes.
const RANGE_BYTES: u32 = 80;
/// Of those arrays, in the order of `OpBuildNDRange`'s operands.
const RANGE_OFFSETS: [i64; 3] = [32, 56, 8];

impl Translator<'_, '_> {
    pub(super) fn enqueue_instruction(&mut self, site: &mut Site) -> Result<Value> {
        let operands = &mut site.operands;
        let (name, arguments) = match site.op {
            BuildNDRange => return self.build_range(site),
            GetDefaultQueue => ("get_default_queue", Vec::new()),
            CreateUserEvent => ("create_user_event", Vec::new()),
            IsValidEvent => ("is_valid_event", vec![self.event(operands)?]),
            EnqueueMarker => ("enqueue_marker", [&[self.queue(operands)?][..], &self.links(operands)?].concat()),
            EnqueueKernel => {
                let (queue, flags) = (self.queue(operands)?, self.unsigned(operands, Scalar::I32)?);
                let first = [queue, Argument::Number(flags, Sign::Signed), self.range(operands)?];
                let (links, (tag, literal, locals)) = (self.links(operands)?, self.block_operands(operands)?);
                let last = [tag, private_bytes(literal), private_bytes(self.local_sizes(operands, locals)?)];
                ("__builtin_enqueue_kernel", [first, links, last].concat())
            }
            GetKernelWorkGroupSize => ("__builtin_get_kernel_work_group_size", vec![self.block_operands(operands)?.0]),
            GetKernelPreferredWorkGroupSizeMultiple => {
                ("__builtin_get_kernel_preferred_work_group_size_multiple", vec![self.block_operands(operands)?.0])
            }
            GetKernelNDrangeSubGroupCount => (
                "__builtin_get_kernel_sub_group_count_for_ndrange",
                vec![self.range(operands)?, self.block_operands(operands)?.0],
            ),
            GetKernelNDrangeMaxSubGroupSize => (
                "__builtin_get_kernel_max_sub_group_size_for_ndrange",
                vec![self.range(operands)?, self.block_operands(operands)?.0],
            ),
            _ => return unsupported(),
        };
        self.library(name, &arguments)
    }

    pub(super) fn change_event(&mut self, mut operands: Instruction) -> Result<()> {
        let mut arguments = vec![self.event(&mut operands)?];
        if matches!(operands.op, SetUserEventStatus | CaptureEventProfilingInfo) {
            arguments.push(Argument::Number(self.unsigned(&mut operands, Scalar::I32)?, Sign::Signed));
        }
        let name = match operands.op {
            RetainEvent => "retain_event",
            ReleaseEvent => "release_event",
            SetUserEventStatus => "set_user_event_status",
            _ => {
                arguments.push(Argument::pointer(self.pointer(&mut operands)?, "void")?);
                "capture_event_profiling_info"
            }
        };
        self.library(name, &arguments).map(drop)
    }

    fn queue(&mut self, operands: &mut Instruction) -> Result<Argument> {
        Ok(Argument::Other(self.of_type(operands, Type::Queue)?, "queue_t".into()))
    }

    fn event(&mut self, operands: &mut Instruction) -> Result<Argument> {
        Ok(Argument::Other(self.of_type(operands, Type::DeviceEvent)?, "clk_event_t".into()))
    }

    /// The number of events to wait for, their list, and room for a new one.
    fn links(&mut self, operands: &mut Instruction) -> Result<[Argument; 3]> {
        let count = self.count(operands, Scalar::I32)?;
        let mut events = |spelling: &str| {
            let pointer = self.pointer(operands)?.value;
            Ok(Argument::Other(self.bitcast(pointer, ir::Type::pointer(AddressSpace::Generic)), spelling.into()))
        };
        Ok([count, events("generic const clk_event_t*")?, events("generic clk_event_t*")?])
    }

    /// The specification wants a value, and producers give a pointer to one.
    fn range(&mut self, operands: &mut Instruction) -> Result<Argument> {
        let Operand { value, ty } = self.next(operands)?;
        let is_range =
            if ty.is_aggregate() { self.unit.types.value_bytes(ty)? == RANGE_BYTES } else { ty.space().is_ok() };
        ensure!(is_range, "an ND-range is needed");
        let copy = self.words(RANGE_BYTES as usize / 8)?;
        self.copy(copy, value, RANGE_BYTES, Access::aligned(8));
        Ok(Argument::Other(copy, "ndrange_t".into()))
    }

    fn words(&mut self, count: usize) -> Result<Value> {
        self.array_of(ir::Type::I64, count as u64).and_then(|array| self.temporary(array))
    }

    fn build_range(&mut self, site: &mut Site) -> Result<Value> {
        ensure!(
            site.ty.is_aggregate() && self.unit.types.value_bytes(site.ty)? == RANGE_BYTES,
            "an ND-range is needed"
        );
        let (range, word) = (self.temporary(site.ty)?, Access::aligned(8));
        self.emit(Op::Clear(RANGE_BYTES, word), ir::Type::VOID, &[range]);
        let mut dimensions = None;
        for offset in RANGE_OFFSETS {
            let sizes = self.next(&mut site.operands)?;
            let count = self.unit.types.part_count(sizes.ty);
            ensure!((1..=3).contains(&count) && *dimensions.get_or_insert(count) == count, "its sizes don't match");
            for index in 0..count {
                let size = match sizes.ty.is_aggregate() {
                    true => {
                        let (ty, offset) = self.unit.types.part(sizes.ty, index)?;
                        let address = self.pointer_offset(sizes.value, offset as i64);
                        self.read(address, ty, None)?
                    }
                    false => self.extract(sizes.value, index as u8),
                };
                let size = self.resized(size, Scalar::I64, CastOp::ZeroExtend)?;
                ensure!(!self.type_of(size).is_vector(), "a size must be a scalar");
                let address = self.pointer_offset(range, offset + 8 * index as i64);
                self.store(address, size, word);
            }
        }
        let dimensions = self.constant(ir::Type::I32, dimensions.unwrap_or(0));
        self.store(range, dimensions, word);
        Ok(range)
    }

    /// The specification wants integers, and producers give pointers to them.
    fn local_sizes(&mut self, operands: &mut Instruction, count: usize) -> Result<Value> {
        let sizes = self.words(count)?;
        for index in 0..count {
            let Operand { value, ty } = self.next(operands)?;
            let size = match self.unit.types.pointee(ty) {
                Ok(pointee) if pointee.number().is_ok() => self.read(value, pointee, None)?,
                Ok(_) => self.load(ir::Type::I64, value, Access::aligned(8)),
                Err(_) => value,
            };
            let (size, address) =
                (self.resized(size, Scalar::I64, CastOp::ZeroExtend)?, self.pointer_offset(sizes, 8 * index as i64));
            ensure!(!self.type_of(size).is_vector(), "a size must be a scalar");
            self.store(address, size, Access::aligned(8));
        }
        ensure!(!operands.has_more(), "it has more sizes than the block has parameters");
        Ok(sizes)
    }
}

fn private_bytes(address: Value) -> Argument {
    Argument::Other(address, "private void*".into())
}
