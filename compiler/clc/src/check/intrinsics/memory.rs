//! Functions of pointers into any address space.

use crate::check::Checker;
use crate::check::calls::Arguments;
use crate::limits;
use crate::token::{Punct, TokenId};
use crate::typed::{Kind, NodeId};
use crate::types::{Basic, Qualifiers, Type};
use std::ops::RangeInclusive;

const BYTE: Type = Type::scalar(Basic::UChar);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Function {
    Copy,
    Move,
    Set,
    Compare,
    Length,
    Load,
    Store,
    Prefetch,
    AlignUp,
    AlignDown,
    IsAligned,
}

impl Function {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "memcpy" | "memcpy_inline" => Self::Copy,
            "memmove" => Self::Move,
            "memset" | "memset_inline" => Self::Set,
            "memcmp" | "bcmp" => Self::Compare,
            "strlen" => Self::Length,
            "nontemporal_load" => Self::Load,
            "nontemporal_store" => Self::Store,
            "prefetch" => Self::Prefetch,
            "align_up" => Self::AlignUp,
            "align_down" => Self::AlignDown,
            "is_aligned" => Self::IsAligned,
            _ => return None,
        })
    }

    pub fn argument_counts(self) -> RangeInclusive<usize> {
        match self {
            Self::Copy | Self::Move | Self::Set | Self::Compare => 3..=3,
            Self::Store | Self::AlignUp | Self::AlignDown | Self::IsAligned => 2..=2,
            Self::Length | Self::Load => 1..=1,
            Self::Prefetch => 1..=3,
        }
    }
}

impl Checker<'_> {
    pub(super) fn memory_intrinsic(&mut self, function: Function, arguments: &[NodeId], at: TokenId) -> Option<NodeId> {
        let first = arguments[0];
        let (name, pointers) = match function {
            Function::Copy if let Some(copy) = self.fixed_copy(first, arguments[1], arguments[2], at) => {
                return Some(copy);
            }
            Function::Copy | Function::Move => ("__builtin_memmove", 2),
            Function::Set => ("__builtin_memset", 1),
            Function::Compare => ("__builtin_memcmp", 2),
            Function::Length => match self.constant_string(first).map(<[u8]>::len) {
                Some(length) => return Some(self.add(Kind::Const(length as u64), Type::ULONG, at)),
                None => ("__builtin_strlen", 1),
            },
            Function::Load => {
                let place = self.dereference(first, at);
                return Some(self.cast(place, self.ty(place), at));
            }
            Function::Store => {
                let target = self.dereference(arguments[1], at);
                let stored = self.assign(target, first, at);
                return Some(self.cast(stored, Type::Void, at));
            }
            Function::Prefetch => return self.ty(first).is_pointer().then(|| self.cast(first, Type::Void, at)),
            Function::AlignUp | Function::AlignDown | Function::IsAligned => {
                return self.alignment_intrinsic(function, first, arguments[1], at);
            }
        };
        let mut converted = Arguments::from_slice(arguments);
        for pointer in &mut converted[..pointers] {
            *pointer = self.retarget(*pointer, BYTE)?;
        }
        Some(self.call_builtin(name, &converted, at))
    }

    /// The same address, as that of another type.
    fn retarget(&mut self, pointer: NodeId, target: Type) -> Option<NodeId> {
        let qualifiers = self.program.types.pointee(self.ty(pointer))?.qualifiers;
        let ty = self.program.types.pointer_to(target, Qualifiers { is_volatile: false, ..qualifiers });
        Some(self.convert(pointer, ty))
    }

    /// A copy of a known size is an assignment, which keeps variables in registers.
    fn fixed_copy(&mut self, to: NodeId, from: NodeId, bytes: NodeId, at: TokenId) -> Option<NodeId> {
        let fits = |&count: &u64| self.ty(bytes).is_integer() && count <= limits::VALUE_BYTES.value as u64;
        let block = self.folded(bytes).filter(fits).map(|count| self.program.types.array_of(BYTE, Some(count)))?;
        self.program.types.pointee(self.ty(to)).filter(|target| !target.qualifiers.is_read_only())?;
        let pointers = [self.retarget(to, block)?, self.retarget(from, block)?];
        Some(self.binding(pointers, at, |this, [to, from]| {
            let [target, source] = [to, from].map(|pointer| this.dereference(pointer, at));
            let copy = this.add(Kind::Assign(target, source), block, at);
            let result = this.retarget(to, Type::Void).unwrap_or(to);
            this.add(Kind::Comma(copy, result), this.ty(result), at)
        }))
    }

    fn alignment_intrinsic(&mut self, function: Function, value: NodeId, unit: NodeId, at: TokenId) -> Option<NodeId> {
        let ty = self.ty(value);
        let is_unit = self.ty(unit).is_integer() && self.folded(unit).is_none_or(u64::is_power_of_two);
        let align = |this: &mut Self, [value, unit]: [NodeId; 2]| {
            let (bits, one) = (this.convert(value, Type::LONG), this.add(Kind::Const(1), Type::LONG, at));
            let mask = this.binary(Punct::Minus, unit, one, at);
            let towards = if function == Function::AlignUp { this.negate(bits, at) } else { bits };
            let distance = this.binary(Punct::Ampersand, towards, mask, at);
            let distance = this.convert(distance, Type::LONG);
            let step = if function == Function::AlignDown { this.negate(distance, at) } else { distance };
            let result = match function {
                Function::IsAligned => this.compare_with_zero(Punct::Equal, distance, at),
                _ if ty.is_pointer() => this.add(Kind::PointerAdd(value, step), ty, at),
                _ => this.binary(Punct::Plus, bits, step, at),
            };
            this.convert(result, if function == Function::IsAligned { Type::BOOL } else { ty })
        };
        (is_unit && (ty.is_integer() || ty.is_pointer())).then(|| self.binding([value, unit], at, align))
    }
}
