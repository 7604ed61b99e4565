//! Writes a kernel's entry function: what it reads of the launch, and the flow between regions.

use super::context::ARENA;
use super::regions::{FLAG, Regions};
use super::widths::RegionCode;
use crate::abi::{ArgumentLayout, Header, Tile};
use crate::emitter::Emitter;
use crate::pipeline::{Specialisation, Traversal};
use cranecl_ir::*;
use std::mem::offset_of;

const CONSTANT: Type = Type::pointer(AddressSpace::Constant);

pub fn write_entry(
    module: &Module,
    kernel: FunctionId,
    specialisation: &Specialisation,
    regions: &Regions,
    code: &[RegionCode],
) -> Body {
    let mut writer = EntryWriter::new(module, kernel, specialisation, regions);
    let starts: Vec<_> = code.iter().map(|_| writer.out.body.add_block()).collect();
    let [dispatcher, end] = [(); 2].map(|()| writer.out.body.add_block());
    (1..starts.len()).for_each(|number| writer.lower_flag(number));
    writer.out.jump(starts[0], &[]);

    for (number, (region, code)) in regions.regions.iter().zip(code).enumerate() {
        writer.out.start_anywhere(starts[number]);
        if number > 0 {
            writer.lower_flag(number);
        }
        writer.run_region(region, code);
        match region.successors.split_last() {
            _ if !regions.converges => writer.out.jump(dispatcher, &[]),
            Some((&last, others)) if !region.may_return => writer.dispatch(others, &starts, starts[last]),
            _ => writer.dispatch(&region.successors, &starts, end),
        }
    }
    // The earliest barrier goes first, so that work-items which parted ways can meet again at a later one.
    writer.out.start_anywhere(dispatcher);
    writer.dispatch(&(1..starts.len()).collect::<Vec<_>>(), &starts, end);
    writer.out.start_anywhere(end);
    writer.out.terminate(Terminator::Return(Values::new()));
    writer.out.body
}

pub(super) struct EntryWriter<'a> {
    pub out: Emitter<'a>,
    pub specialisation: &'a Specialisation,
    pub regions: &'a Regions,
    /// The kernel's arguments and the arena.
    pub arguments: Vec<Value>,
    pub item_stride: Value,
    /// The answers to queries that are the same for the whole call.
    pub fixed_answers: Vec<(Query, [Value; 3])>,
    /// The loops' bounds. They count global ids in a tile, and local ids in a group.
    pub starts: [Value; 3],
    pub ends: [Value; 3],
    /// What to add to the loops' counters for the global id.
    pub bases: [Value; 3],
}

impl<'a> EntryWriter<'a> {
    fn new(module: &'a Module, kernel: FunctionId, specialisation: &'a Specialisation, regions: &'a Regions) -> Self {
        let mut out = Emitter::new(module, &[CONSTANT, CONSTANT, ARENA]);
        let [launch, tile, arena] = out.body.params()[..] else { unreachable!("it was made with three") };
        let id = specialisation.id_type();
        let field = |out: &mut Emitter, ty: Type, record: Value, offset: usize| {
            let pointer = out.pointer_offset(record, offset as i64);
            out.load(ty, pointer, Access::aligned(8))
        };
        let triple = |out: &mut Emitter, record: Value, offset: usize| {
            [0, 8, 16].map(|more| field(out, id, record, offset + more))
        };

        let function = &module.functions[kernel];
        let info = function.kernel.as_ref().expect("only kernels have entries");
        let layout = ArgumentLayout::new(info);
        let mut arguments = Vec::new();
        for ((param, &ty), &offset) in info.params.iter().zip(&function.signature.params).zip(&layout.offsets) {
            arguments.push(match param.kind {
                ParamKind::Aggregate { .. } | ParamKind::Image(..) => out.pointer_offset(launch, offset as i64),
                ParamKind::Pointer(AddressSpace::Local) => {
                    let (offset, arena) =
                        (field(&mut out, Type::I64, launch, offset), out.cast(CastOp::Bitcast, ty, arena));
                    out.pointer_add(arena, offset)
                }
                ParamKind::Value { .. } | ParamKind::Pointer(_) | ParamKind::Sampler => {
                    field(&mut out, ty, launch, offset)
                }
            });
        }
        arguments.push(arena);

        let enqueued_size = triple(&mut out, launch, offset_of!(Header, local_size));
        let tile_end = triple(&mut out, tile, offset_of!(Tile, end));
        let local_size = match (specialisation.local_size(), specialisation.traversal) {
            (Some(size), _) => size.map(|size| out.constant(id, size)),
            (None, Traversal::Tiles { .. }) => enqueued_size,
            (None, Traversal::Groups { .. }) => tile_end,
        };
        let offset = triple(&mut out, launch, offset_of!(Header, global_offset));
        let tile_start = triple(&mut out, tile, offset_of!(Tile, start));
        let fixed_answers = vec![
            (Query::GlobalSize, triple(&mut out, launch, offset_of!(Header, global_size))),
            (Query::LocalSize, local_size),
            (Query::EnqueuedLocalSize, enqueued_size),
            (Query::GroupCount, triple(&mut out, launch, offset_of!(Header, group_count))),
            (Query::GlobalOffset, offset),
            (Query::GroupId, tile_start),
            (Query::WorkDim, [field(&mut out, id, launch, offset_of!(Header, dimensions)); 3]),
        ];
        let zeros = [out.constant(id, 0); 3];
        let (starts, ends, bases) = match specialisation.traversal {
            Traversal::Tiles { .. } => (tile_start, tile_end, zeros),
            Traversal::Groups { .. } => {
                let bases = [0, 1, 2].map(|dimension| {
                    let before = out.binary(BinaryOp::Mul, tile_start[dimension], enqueued_size[dimension]);
                    out.binary(BinaryOp::Add, before, offset[dimension])
                });
                (zeros, local_size, bases)
            }
        };
        let item_stride = field(&mut out, Type::I64, launch, offset_of!(Header, item_stride));
        Self { out, specialisation, regions, arguments, item_stride, fixed_answers, starts, ends, bases }
    }

    fn flag(&mut self, region: usize) -> Value {
        self.regions.flags[region].address(
            &mut self.out,
            self.arguments[self.arguments.len() - 1],
            AddressSpace::Private,
        )
    }

    fn lower_flag(&mut self, region: usize) {
        let (flag, zero) = (self.flag(region), self.out.constant(FLAG, 0));
        self.out.store(flag, zero, Access::aligned(FLAG.bytes()));
    }

    /// Goes to the first of `regions` whose flag is raised.
    fn dispatch(&mut self, regions: &[usize], starts: &[Block], otherwise: Block) {
        for &region in regions {
            let flag = self.flag(region);
            let flag = self.out.load(FLAG, flag, Access::aligned(FLAG.bytes()));
            let (is_raised, next) = (self.out.compare_constant(Condition::Ne, flag, 0), self.out.body.add_block());
            self.out.branch(is_raised, starts[region], next);
            self.out.start_anywhere(next);
        }
        self.out.jump(otherwise, &[]);
    }
}
