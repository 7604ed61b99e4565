//! What a work-group or a sub-group does together.

use super::library::{Argument, block_function};
use super::{Sign, Site, Translator, spell_number};
use crate::error::{Result, unsupported};
use crate::types::Type;
use crate::words::{Instruction, Opcode::*};
use cranecl_ir::{BinaryOp, CastOp, Emit, Scalar, Value};
use spirv::{GroupOperation, Scope};

impl Translator<'_, '_> {
    /// Reads an execution scope, and gives the start of its functions' names.
    pub(super) fn group(&mut self, operands: &mut Instruction) -> Result<&'static str> {
        let scope = self.unsigned(operands, Scalar::I32)?;
        match self.body().constant(scope).and_then(|bits| Scope::from_u32(bits as u32)) {
            Some(Scope::Workgroup) => Ok("work_group"),
            Some(Scope::Subgroup) => Ok("sub_group"),
            _ => bail!("the execution scope must be the constant Workgroup or Subgroup"),
        }
    }

    pub(super) fn group_arithmetic(&mut self, site: &mut Site) -> Result<Value> {
        let (group, operation) = (self.group(&mut site.operands)?, site.operands.enumerant(GroupOperation::from_u32)?);
        let attendance = if site.op <= GroupSMax { "" } else { "non_uniform_" };
        let (attendance, form) = match operation {
            GroupOperation::Reduce => (attendance, "reduce"),
            GroupOperation::InclusiveScan => (attendance, "scan_inclusive"),
            GroupOperation::ExclusiveScan => (attendance, "scan_exclusive"),
            GroupOperation::ClusteredReduce => ("clustered_", "reduce"),
            _ => bail!("the group operation {operation:?} is not supported"),
        };
        let combination = match site.op {
            GroupIAdd | GroupFAdd | GroupNonUniformIAdd | GroupNonUniformFAdd => "add",
            GroupSMin | GroupUMin | GroupFMin | GroupNonUniformSMin | GroupNonUniformUMin | GroupNonUniformFMin => {
                "min"
            }
            GroupSMax | GroupUMax | GroupFMax | GroupNonUniformSMax | GroupNonUniformUMax | GroupNonUniformFMax => {
                "max"
            }
            GroupNonUniformIMul | GroupNonUniformFMul => "mul",
            GroupNonUniformBitwiseAnd => "and",
            GroupNonUniformBitwiseOr => "or",
            GroupNonUniformBitwiseXor => "xor",
            GroupNonUniformLogicalAnd => "logical_and",
            GroupNonUniformLogicalOr => "logical_or",
            GroupNonUniformLogicalXor => "logical_xor",
            _ => return unsupported(),
        };
        let is_signed = matches!(site.op, GroupSMin | GroupSMax | GroupNonUniformSMin | GroupNonUniformSMax);
        let mut arguments =
            vec![self.argument(&mut site.operands, if is_signed { Sign::Signed } else { Sign::Unsigned })?];
        if operation == GroupOperation::ClusteredReduce {
            arguments.push(self.count(&mut site.operands, Scalar::I32)?);
        }
        let value = self.for_each_lane(&format!("{group}_{attendance}{form}_{combination}"), &arguments, 1)?;
        self.as_result(value, site.ty)
    }

    pub(super) fn vote(&mut self, site: &mut Site) -> Result<Value> {
        let (group, operands) = (self.group(&mut site.operands)?, &mut site.operands);
        let name = match site.op {
            GroupAll => "all",
            GroupAny => "any",
            GroupNonUniformElect => "elect",
            GroupNonUniformAll => "non_uniform_all",
            GroupNonUniformAny => "non_uniform_any",
            GroupNonUniformAllEqual => "non_uniform_all_equal",
            GroupNonUniformBallot => "ballot",
            GroupNonUniformInverseBallot => "inverse_ballot",
            GroupNonUniformBallotBitExtract => "ballot_bit_extract",
            GroupNonUniformBallotFindLSB => "ballot_find_lsb",
            GroupNonUniformBallotFindMSB => "ballot_find_msb",
            GroupNonUniformBallotBitCount => match operands.enumerant(GroupOperation::from_u32)? {
                GroupOperation::Reduce => "ballot_bit_count",
                GroupOperation::InclusiveScan => "ballot_inclusive_scan",
                GroupOperation::ExclusiveScan => "ballot_exclusive_scan",
                operation => bail!("the group operation {operation:?} is not supported"),
            },
            _ => return unsupported(),
        };
        let (name, mut arguments) = (format!("{group}_{name}"), Vec::new());
        if site.op != GroupNonUniformElect {
            arguments.push(self.argument(operands, Sign::Unsigned)?);
        }
        if site.op == GroupNonUniformBallotBitExtract {
            arguments.push(self.count(operands, Scalar::I32)?);
        }
        let answer = if site.op == GroupNonUniformAllEqual {
            let answers = self.for_each_lane(&name, &arguments, 1)?;
            let answers = self.lanes(answers);
            answers[1..].iter().fold(answers[0], |all, &answer| self.binary(BinaryOp::And, all, answer))
        } else {
            self.library(&name, &arguments)?
        };
        match site.ty.number()?.ty.scalar {
            Scalar::Bool => self.as_result(answer, site.ty),
            integer => self.resized(answer, integer, CastOp::ZeroExtend),
        }
    }

    /// Broadcasts, shuffles and rotations.
    pub(super) fn lane_exchange(&mut self, site: &mut Site) -> Result<Value> {
        let (is_intel, operands) = (site.op >= SubgroupShuffleINTEL, &mut site.operands);
        let group = if is_intel { "intel_sub_group" } else { self.group(operands)? };
        let vectors = if matches!(site.op, SubgroupShuffleDownINTEL | SubgroupShuffleUpINTEL) { 2 } else { 1 };
        let mut arguments =
            (0..vectors).map(|_| self.argument(operands, Sign::Unsigned)).collect::<Result<Vec<_>>>()?;
        if group == "work_group" {
            let local_id = self.unsigned(operands, Scalar::I64)?;
            arguments.extend(self.lanes(local_id).into_iter().map(|id| Argument::Number(id, Sign::Unsigned)));
        } else if site.op == GroupNonUniformRotateKHR {
            arguments.push(Argument::Number(self.unsigned(operands, Scalar::I32)?, Sign::Signed));
        }
        while operands.has_more() {
            arguments.push(self.count(operands, Scalar::I32)?);
        }
        let name = match site.op {
            GroupBroadcast => "broadcast",
            GroupNonUniformBroadcast => "non_uniform_broadcast",
            GroupNonUniformBroadcastFirst => "broadcast_first",
            GroupNonUniformShuffle | SubgroupShuffleINTEL => "shuffle",
            GroupNonUniformShuffleXor | SubgroupShuffleXorINTEL => "shuffle_xor",
            GroupNonUniformShuffleUp | SubgroupShuffleUpINTEL => "shuffle_up",
            GroupNonUniformShuffleDown | SubgroupShuffleDownINTEL => "shuffle_down",
            GroupNonUniformRotateKHR if arguments.len() == 2 => "rotate",
            GroupNonUniformRotateKHR => "clustered_rotate",
            _ => return unsupported(),
        };
        let value = self.for_each_lane(&format!("{group}_{name}"), &arguments, vectors)?;
        self.as_result(value, site.ty)
    }

    pub(super) fn start_copy(&mut self, site: &mut Site) -> Result<Value> {
        let (group, operands) = (self.group(&mut site.operands)?, &mut site.operands);
        let (to, from) = (self.pointer(operands)?, self.pointer(operands)?);
        let element = spell_number(self.unit.types.pointee(to.ty)?.number()?.stored(), Sign::Signed);
        let arguments = [
            Argument::pointer(to, &element)?,
            Argument::pointer(from, &format!("const {element}"))?,
            self.count(operands, Scalar::I64)?,
            self.count(operands, Scalar::I64)?,
            Argument::Other(self.of_type(operands, Type::Event)?, "event_t".into()),
        ];
        self.library(&format!("async_{group}_strided_copy"), &arguments)
    }

    pub(super) fn await_copies(&mut self, mut operands: Instruction) -> Result<()> {
        ensure!(self.group(&mut operands)? == "work_group", "the execution scope must be Workgroup");
        let count = Argument::Number(self.unsigned(&mut operands, Scalar::I32)?, Sign::Signed);
        let events = Argument::pointer(self.pointer(&mut operands)?, "event_t")?;
        self.library("wait_group_events", &[count, events]).map(drop)
    }

    pub(super) fn read_block(&mut self, site: &mut Site) -> Result<Value> {
        let ty = site.ty.number()?.ty;
        let place = if site.op == SubgroupBlockReadINTEL {
            let element = format!("const {}", spell_number(ty.lane(), Sign::Unsigned));
            vec![Argument::pointer(self.pointer(&mut site.operands)?, &element)?]
        } else {
            self.block_in_image(&mut site.operands)?
        };
        self.library(&block_function("read", ty), &place)
    }

    pub(super) fn write_block(&mut self, mut operands: Instruction) -> Result<()> {
        let (mut arguments, data);
        if operands.op == SubgroupBlockWriteINTEL {
            let pointer = self.pointer(&mut operands)?;
            data = self.number(&mut operands)?;
            arguments = vec![Argument::pointer(pointer, &spell_number(self.type_of(data).lane(), Sign::Unsigned))?];
        } else {
            (arguments, data) = (self.block_in_image(&mut operands)?, self.number(&mut operands)?);
        }
        arguments.push(Argument::Number(data, Sign::Unsigned));
        self.library(&block_function("write", self.type_of(data)), &arguments).map(drop)
    }

    fn block_in_image(&mut self, operands: &mut Instruction) -> Result<Vec<Argument>> {
        Ok(vec![Argument::image(self.next(operands)?)?, self.argument(operands, Sign::Signed)?])
    }
}
