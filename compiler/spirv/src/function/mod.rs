//! From a function's instructions to IR.

mod arithmetic;
mod atomics;
mod blocks;
mod calls;
mod composites;
mod control;
mod conversions;
mod enqueue;
mod extended;
mod groups;
mod images;
mod library;
mod memory;
mod operands;
mod pipes;
mod variables;
mod work_items;

pub use library::{Sign, spell_image, spell_number};

use crate::debug::Remark;
use crate::error::{Error, Result, unsupported};
use crate::types::Type;
use crate::unit::Unit;
use crate::words::{Id, Instruction, Opcode};
use control::Flow;
use cranecl_ir::{self as ir, Body, Builder, Emit, FileId, FunctionId, Op, Value};
use rustc_hash::FxHashMap;

/// For an aggregate, the value points to private or constant memory that nothing changes while it is in use.
#[derive(Clone, Copy)]
pub struct Operand {
    value: Value,
    ty: Type,
}

/// An instruction that has a result.
struct Site<'a> {
    op: Opcode,
    ty: Type,
    id: Id,
    operands: Instruction<'a>,
}

pub struct Translator<'u, 'a> {
    unit: &'u mut Unit<'a>,
    builder: Builder,
    result: Type,
    values: FxHashMap<Id, Operand>,
    /// Each is an image and a sampler.
    sampled_images: FxHashMap<Id, (Operand, Operand)>,
    /// The addresses of the function's variables, with what they hold.
    variables: Vec<Operand>,
    flow: Flow<'a>,
    /// The first operation that was emitted with operands that don't suit it.
    mismatch: Option<Error>,
}

impl Emit for Translator<'_, '_> {
    fn body(&self) -> &Body {
        &self.builder.body
    }

    fn emit(&mut self, op: Op, ty: ir::Type, args: &[Value]) -> Value {
        let value = self.builder.emit(op, ty, args);
        if !op.is_floating() && !ir::is_well_typed(&self.unit.module, self.body(), value) && self.mismatch.is_none() {
            let types = Vec::from_iter(args.iter().map(|&arg| self.type_of(arg).to_string()));
            self.mismatch = Some(error!("it can't give {ty} from ({})", types.join(", ")));
        }
        value
    }
}

impl<'u, 'a> Translator<'u, 'a> {
    fn new(unit: &'u mut Unit<'a>, params: &[ir::Type], result: Type) -> Self {
        let mut builder = Builder::new(params);
        builder.body.notes = unit.input.wants_notes.then(Box::default);
        Self {
            unit,
            builder,
            result,
            values: FxHashMap::default(),
            sampled_images: FxHashMap::default(),
            variables: Vec::new(),
            flow: Flow::default(),
            mismatch: None,
        }
    }

    /// Instructions with no position get one in `file`, whose lines are the function's instructions.
    pub fn function(unit: &'u mut Unit<'a>, id: Id, lowered: FunctionId, file: FileId) -> Result<Body> {
        let (definition, function) = (unit.definition(id)?, &unit.module.functions[lowered]);
        let (params, location) = (function.signature.params.clone(), function.location);
        let mut this = Self::new(unit, &params, definition.result);
        this.builder.location = location;
        let arguments = this.body().params()[usize::from(definition.result.is_aggregate())..].to_vec();
        for (param, argument) in definition.params.iter().zip(arguments) {
            this.define(param.id, param.ty, argument)?;
        }
        this.blocks(&definition.labels, file)?;
        this.promote_variables();
        Ok(this.builder.body)
    }

    /// A body that computes one instruction's result from constants.
    pub fn expression(unit: &'u mut Unit<'a>, ty: Type, id: Id, operands: Instruction) -> Result<(Body, Value)> {
        let mut this = Self::new(unit, &[], Type::Void);
        this.compute(Site { op: operands.op, ty, id, operands })?;
        this.mismatch.take().map_or(Ok(()), Err)?;
        let result = this.operand(id)?.value;
        Ok((this.builder.body, result))
    }

    /// Any instruction but one that ends a block.
    fn instruction(&mut self, mut operands: Instruction<'a>) -> Result<()> {
        use Opcode::*;
        match operands.op {
            LoopMerge => {
                let unrolls = operands.rest().get(2).is_some_and(|&bits| bits & spirv::LoopControl::UNROLL.bits() != 0);
                self.builder.body.blocks[self.builder.block].unrolls = unrolls;
                Ok(())
            }
            SelectionMerge | LoopControlINTEL | AssumeTrueKHR | LifetimeStop => Ok(()),
            Label | FunctionEnd => bail!("the block before it has no end"),
            Store => self.store_instruction(operands),
            CopyMemory | CopyMemorySized => self.copy_memory(operands),
            LifetimeStart => self.start_lifetime(operands),
            ControlBarrier | MemoryBarrier => self.barrier(operands),
            AtomicStore | AtomicFlagClear => self.atomic_store(operands),
            GroupWaitEvents => self.await_copies(operands),
            ImageWrite => self.write_image(operands),
            SubgroupBlockWriteINTEL | SubgroupImageBlockWriteINTEL => self.write_block(operands),
            CommitReadPipe | CommitWritePipe | GroupCommitReadPipe | GroupCommitWritePipe => {
                self.commit_packets(operands)
            }
            RetainEvent | ReleaseEvent | SetUserEventStatus | CaptureEventProfilingInfo => self.change_event(operands),
            op => {
                let (ty, id) = (self.unit.types.get(operands.id()?)?, operands.id()?);
                self.compute(Site { op, ty, id, operands })
            }
        }
    }

    fn compute(&mut self, mut site: Site) -> Result<()> {
        use Opcode::*;
        let (op, site) = (site.op, &mut site);
        let among = |first, last| (first..=last).contains(&op);
        let value = match op {
            SampledImage => return self.sampled_image(site),
            Phi => self.phi(site),
            Undef => self.undefined(site.ty),
            CopyObject | CopyLogical | ExpectKHR | ArithmeticFenceEXT => self.of_type(&mut site.operands, site.ty),
            Variable => self.variable(site),
            Load => self.load_instruction(site),
            AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain => self.access_chain(site),
            PtrEqual | PtrNotEqual | PtrDiff | SizeOf | GenericPtrMemSemantics => self.pointer_query(site),
            FunctionCall => self.function_call(site),
            ExtInst => self.extended(site),
            Select => self.select_instruction(site),
            ReadClockKHR => self.clock(site),
            GroupAsyncCopy => self.start_copy(site),
            SubgroupBlockReadINTEL | SubgroupImageBlockReadINTEL => self.read_block(site),
            AtomicFAddEXT | AtomicFMinEXT | AtomicFMaxEXT | AtomicFlagTestAndSet => self.atomic(site),
            GroupNonUniformRotateKHR => self.lane_exchange(site),
            _ if among(ReadPipe, ReservedWritePipe) => self.transfer_packet(site),
            _ if among(ReserveReadPipePackets, GroupReserveWritePipePackets) => self.pipe_instruction(site),
            _ if among(EnqueueMarker, BuildNDRange) => self.enqueue_instruction(site),
            _ if among(VectorExtractDynamic, CompositeInsert) => self.composite(site),
            _ if among(ImageSampleImplicitLod, ImageQuerySamples) => self.image_instruction(site),
            _ if among(ConvertFToU, Bitcast) => self.conversion(site),
            _ if among(SNegate, SMulExtended) => self.arithmetic(site),
            _ if among(Any, FUnordGreaterThanEqual) => self.relation(site),
            _ if among(ShiftRightLogical, BitCount) => self.bitwise(site),
            _ if among(SDot, SUDotAccSat) => self.integer_dot(site),
            _ if among(AtomicLoad, AtomicXor) => self.atomic(site),
            _ if among(GroupIAdd, GroupSMax) || among(GroupNonUniformIAdd, GroupNonUniformLogicalXor) => {
                self.group_arithmetic(site)
            }
            _ if among(GroupNonUniformShuffle, GroupNonUniformShuffleDown) => self.lane_exchange(site),
            _ if among(SubgroupShuffleINTEL, SubgroupShuffleXorINTEL) => self.lane_exchange(site),
            GroupBroadcast | GroupNonUniformBroadcast | GroupNonUniformBroadcastFirst => self.lane_exchange(site),
            _ if among(GroupAll, GroupAny) || among(GroupNonUniformElect, GroupNonUniformBallotFindMSB) => {
                self.vote(site)
            }
            _ => unsupported(),
        }?;
        self.define(site.id, site.ty, value)
    }

    /// Follows a debug instruction. Gives false for any other.
    fn observe(&mut self, instruction: Instruction<'a>, position: &mut Option<ir::Location>) -> Result<bool> {
        match self.unit.remark(instruction)? {
            None => return Ok(false),
            Some(Remark::Nothing) => {}
            Some(Remark::Position(stated)) => *position = stated,
            Some(Remark::Declaration(variable, source_variable)) => self.rename(variable, source_variable),
        }
        Ok(true)
    }
}
