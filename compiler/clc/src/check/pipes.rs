//! Pipes: their type, and the two functions that move a packet. The library has the others.

use super::Checker;
use crate::token::TokenId;
use crate::typed::{Kind, NodeId};
use crate::types::{Qualifiers, Type};
use cranecl_ir::{AddressSpace, Feature, ImageAccess};

impl Checker<'_> {
    /// `at` is the word `pipe`.
    pub(super) fn pipe_type(&mut self, packet: Type, access: Option<(ImageAccess, TokenId)>, at: TokenId) -> Type {
        match (packet, access) {
            _ if !self.require_with_2_0(Feature::Pipes, "a pipe", at) => Type::Error,
            (Type::Error, _) => packet,
            (_, Some((ImageAccess::ReadWrite, at))) => self.invalid_type(at, "a pipe cannot be 'read_write'"),
            (Type::Number(..) | Type::Record(_) | Type::Array(_) | Type::Void, _) => {
                self.program.types.pipe_of(packet, access.map_or(ImageAccess::ReadOnly, |(access, _)| access))
            }
            _ => self.invalid_type(at, format!("a pipe's packets cannot have the type '{}'", self.spell(packet))),
        }
    }

    /// `read_pipe` or `write_pipe`. The packet is copied here, where its type is known.
    pub(super) fn transfer_packet(&mut self, access: ImageAccess, arguments: &[NodeId], at: TokenId) -> NodeId {
        let name = format!("'{}'", self.unit.text(at));
        if !self.require_with_2_0(Feature::Pipes, &name, at)
            || !self.check_argument_count(if arguments.len() <= 2 { 2 } else { 4 }, arguments, at)
            || arguments.iter().any(|&argument| self.ty(argument) == Type::Error)
        {
            return self.poison(at);
        }
        let (pipe, pointer) = (arguments[0], arguments[arguments.len() - 1]);
        let Some(bytes) = self.packet_bytes(&name, access, pipe, pointer) else { return self.poison(at) };
        self.flag_array_argument(pointer);
        let bytes = self.add(Kind::Const(bytes), Type::UINT, at);
        if let &[_, id, index, _] = arguments {
            let id = self.convert_implicitly(id, Type::RESERVATION, "passing a reservation");
            let index = self.convert_implicitly(index, Type::UINT, "passing an index");
            return self.binding([pipe, id, index, pointer], at, |this, [pipe, id, index, pointer]| {
                this.copy_packet(access, [pipe, id, index, bytes], pointer, at)
            });
        }
        self.binding([pipe, pointer], at, |this, [pipe, pointer]| {
            let id = this.call_builtin("__builtin_pipe_reserve", &[pipe, bytes], at);
            this.binding([id], at, |this, [id]| {
                let first = this.add(Kind::Const(0), Type::UINT, at);
                let status = this.copy_packet(access, [pipe, id, first, bytes], pointer, at);
                this.binding([status], at, |this, [status]| {
                    let name = if access == ImageAccess::ReadOnly { "commit_read_pipe" } else { "commit_write_pipe" };
                    let commit = this.call_builtin(name, &[pipe, id], at);
                    this.add(Kind::Comma(commit, status), Type::INT, at)
                })
            })
        })
    }

    /// Absent if the pipe or the pointer does not suit the function.
    fn packet_bytes(&mut self, name: &str, access: ImageAccess, pipe: NodeId, pointer: NodeId) -> Option<u64> {
        let types = &self.program.types;
        let (packet, target) = (types.packet(self.ty(pipe)), types.pointee(self.ty(pointer)));
        let Some(packet) = packet.filter(|_| matches!(self.ty(pipe), Type::Pipe(own, _) if own == access)) else {
            let wanted = if access == ImageAccess::ReadOnly { "read_only" } else { "write_only" };
            self.error(self.at(pipe), format!("{name} needs a {wanted} pipe, not '{}'", self.spell_type_of(pipe)));
            return None;
        };
        let fault = match target {
            _ if target.is_none_or(|target| target.ty != packet) => {
                format!("needs a pointer to '{}', not '{}'", self.spell(packet), self.spell_type_of(pointer))
            }
            Some(target) if access == ImageAccess::ReadOnly && target.qualifiers.space() == AddressSpace::Constant => {
                "cannot write to the constant address space".into()
            }
            _ => return self.object_layout(packet.into(), self.at(pointer)).map(|layout| layout.bytes),
        };
        self.error(self.at(pointer), format!("{name} {fault}"));
        None
    }

    /// Gives 0, or -1 if the library finds no packet for these arguments.
    fn copy_packet(&mut self, access: ImageAccess, arguments: [NodeId; 4], pointer: NodeId, at: TokenId) -> NodeId {
        let ty = self.program.types.packet(self.ty(arguments[0])).unwrap_or(Type::Error);
        let packet = self.call_builtin("__builtin_pipe_packet", &arguments, at);
        let typed = self.program.types.pointer_to(ty, Qualifiers::in_space(AddressSpace::Global));
        let packet = self.convert(packet, typed);
        self.binding([packet], at, |this, [packet]| {
            let pointers = if access == ImageAccess::ReadOnly { [pointer, packet] } else { [packet, pointer] };
            let [to, from] = pointers.map(|pointer| this.dereference(pointer, at));
            let copy = this.add(Kind::Assign(to, from), ty, at);
            let copy = this.add(Kind::When(packet, copy), Type::Void, at);
            let [done, failed] = [0, u32::MAX].map(|status| this.add(Kind::Const(status.into()), Type::INT, at));
            let status = this.add(Kind::Select([packet, done, failed]), Type::INT, at);
            this.add(Kind::Comma(copy, status), Type::INT, at)
        })
    }
}
