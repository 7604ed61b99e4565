//! Pipes. The library reserves and commits packets, and they are copied here, where their size is a constant.

use super::library::Argument;
use super::{Sign, Site, Translator};
use crate::error::{Result, unsupported};
use crate::types::Type;
use crate::words::{Instruction, Opcode::*};
use cranecl_ir::{self as ir, Access, AddressSpace, Condition, Emit, ImageAccess, Scalar, Value};
use std::string::String;

fn verb(access: ImageAccess) -> &'static str {
    if access == ImageAccess::ReadOnly { "read" } else { "write" }
}

fn access_if(reads: bool) -> Option<ImageAccess> {
    Some(if reads { ImageAccess::ReadOnly } else { ImageAccess::WriteOnly })
}

impl Translator<'_, '_> {
    /// The next operand, and the verb in the names of its functions.
    fn pipe(&mut self, operands: &mut Instruction, wanted: Option<ImageAccess>) -> Result<(Argument, &'static str)> {
        let pipe = self.next(operands)?;
        let Type::Pipe(access) = pipe.ty else { bail!("a pipe is needed") };
        ensure!(wanted.is_none_or(|wanted| wanted == access), "it does not take a pipe that is for {access:?}");
        Ok((Argument::Other(pipe.value, format!("{}_only pipe void", verb(access))), verb(access)))
    }

    fn reservation(&mut self, operands: &mut Instruction) -> Result<Argument> {
        Ok(reservation(self.of_type(operands, Type::Reservation)?))
    }

    /// What the names of a group's functions start with.
    fn reserver(&mut self, operands: &mut Instruction, is_group: bool) -> Result<String> {
        Ok(if is_group { format!("{}_", self.group(operands)?) } else { String::new() })
    }

    pub(super) fn transfer_packet(&mut self, site: &mut Site) -> Result<Value> {
        let (reads, operands) = (matches!(site.op, ReadPipe | ReservedReadPipe), &mut site.operands);
        let (pipe, verb) = self.pipe(operands, access_if(reads))?;
        let given = match site.op {
            ReadPipe | WritePipe => None,
            _ => Some((self.reservation(operands)?, self.count(operands, Scalar::I32)?)),
        };
        let pointer = self.pointer(operands)?;
        ensure!(!reads || pointer.ty.space()? != AddressSpace::Constant, "UniformConstant memory can't be written");
        let (bytes, align) = (self.unit.integer(operands.id()?)?, self.unit.integer(operands.id()?)?);
        ensure!(bytes <= i32::MAX as u64 && align.is_power_of_two(), "a packet can't have this size and alignment");
        let [size, first] = [bytes, 0].map(|bits| Argument::Number(self.constant(ir::Type::I32, bits), Sign::Unsigned));
        let (id, index) = match given.clone() {
            Some(given) => given,
            None => (reservation(self.library("__builtin_pipe_reserve", &[pipe.clone(), size.clone()])?), first),
        };
        let packet = self.library("__builtin_pipe_packet", &[pipe.clone(), id.clone(), index, size])?;
        let (is_there, [copy, after]) =
            (self.compare_constant(Condition::Ne, packet, 0), [(); 2].map(|()| self.builder.body.add_block()));
        self.builder.branch(is_there, copy, after);
        self.builder.block = copy;
        let [to, from] = if reads { [pointer.value, packet] } else { [packet, pointer.value] };
        self.copy(to, from, bytes as u32, Access::aligned(align.min(1 << bytes.max(1).trailing_zeros()) as u32));
        if given.is_none() {
            self.library(&format!("commit_{verb}_pipe"), &[pipe, id])?;
        }
        self.builder.jump(after, &[]);
        self.builder.block = after;
        let [done, failed] = [0, u64::MAX].map(|status| self.constant(ir::Type::I32, status));
        Ok(self.select(is_there, done, failed))
    }

    pub(super) fn pipe_instruction(&mut self, site: &mut Site) -> Result<Value> {
        let (op, operands) = (site.op, &mut site.operands);
        match op {
            IsValidReserveId => self.reservation(operands).and_then(|id| self.library("is_valid_reserve_id", &[id])),
            GetNumPipePackets | GetMaxPipePackets => {
                let (pipe, _) = self.pipe(operands, None)?;
                self.library(
                    if op == GetNumPipePackets { "get_pipe_num_packets" } else { "get_pipe_max_packets" },
                    &[pipe],
                )
            }
            ReserveReadPipePackets
            | ReserveWritePipePackets
            | GroupReserveReadPipePackets
            | GroupReserveWritePipePackets => {
                let reserver = self.reserver(operands, op >= GroupReserveReadPipePackets)?;
                let (pipe, verb) =
                    self.pipe(operands, access_if(matches!(op, ReserveReadPipePackets | GroupReserveReadPipePackets)))?;
                let count = self.count(operands, Scalar::I32)?;
                self.library(&format!("{reserver}reserve_{verb}_pipe"), &[pipe, count])
            }
            _ => unsupported(),
        }
    }

    pub(super) fn commit_packets(&mut self, mut operands: Instruction) -> Result<()> {
        let op = operands.op;
        let reserver = self.reserver(&mut operands, op >= GroupCommitReadPipe)?;
        let (pipe, verb) = self.pipe(&mut operands, access_if(matches!(op, CommitReadPipe | GroupCommitReadPipe)))?;
        let id = self.reservation(&mut operands)?;
        self.library(&format!("{reserver}commit_{verb}_pipe"), &[pipe, id]).map(drop)
    }
}

fn reservation(id: Value) -> Argument {
    Argument::Other(id, "reserve_id_t".into())
}
