//! The IR's operations as functions named `__ir_*`, which only the built-in library can call.
//!
//! They take scalars or vectors, with no integer promotion. Later operands are converted to the type of the first,
//! which also decides between signed, unsigned and float operations.
//!
//! | Name | Operands |
//! |---|---|
//! | `fabs sqrt floor ceil trunc rint` | a float |
//! | `clz ctz popcount` | an integer |
//! | `add sub mul div` | two numbers; never contracted |
//! | `rem and or xor shl shr rotl mul_hi min max` | two integers |
//! | `fma` | three floats |
//! | `select` | a condition, whose lanes hold if not zero, and two values |
//! | `mask_bits` | a vector; bit `i` of the `ulong` says whether lane `i` is not zero |
//! | `load`, `store` | a pointer to elements, and a constant number of lanes or a value |
//! | `atomic_load` | a pointer, an order and a scope; orders and scopes are constants |
//! | `atomic_` `store exchange add sub and or xor min max` | a pointer, a value, an order and a scope |
//! | `atomic_compare_exchange` | a pointer, the expected and desired values, an order and a scope |
//! | `fence`, `barrier` | flags, an order (for `fence` only) and a scope |
//! | `global_id local_id group_id global_size local_size group_count global_offset` | a constant dimension |
//! | `enqueued_local_size` | a constant dimension |
//! | `work_dim`, `sub_group_size`, `clock` | none |
//! | `in_global`, `in_local`, `in_private` | a generic pointer; they give a `bool` |
//! | `whole_` or `any_`, then `ballot shuffle barrier` | as [`CrossLane`] says; the prefix is the [`Attendance`] |
//! | the same, then `reduce_ inclusive_scan_ exclusive_scan_` and an operation such as `add` | likewise |
//! | `image_format`, `image_descriptor` | an image; they give a `uint` and a `constant void*` |
//! | `enqueue_call` | four integers for the host; it gives a `long` |
//! | `sampler_bits` | a sampler; it gives a `uint` |

use super::Checker;
use super::operators::arithmetic_op;
use crate::token::{Punct, TokenId};
use crate::typed::{Kind, NodeId, Order, Primitive};
use crate::types::{Basic, Qualifiers, Type};
use cranecl_ir::{AddressSpace, AtomicOp, Attendance, BinaryOp, CrossLane, MemoryOrder, MemoryScope, Query, UnaryOp};

fn unary_op(name: &str, basic: Basic) -> Option<UnaryOp> {
    Some(match (name, basic.is_float()) {
        ("fabs", true) => UnaryOp::FAbs,
        ("sqrt", true) => UnaryOp::Sqrt,
        ("floor", true) => UnaryOp::Floor,
        ("ceil", true) => UnaryOp::Ceil,
        ("trunc", true) => UnaryOp::Trunc,
        ("rint", true) => UnaryOp::Rint,
        ("clz", false) => UnaryOp::Clz,
        ("ctz", false) => UnaryOp::Ctz,
        ("popcount", false) => UnaryOp::Popcount,
        _ => return None,
    })
}

fn binary_op(name: &str, basic: Basic) -> Option<BinaryOp> {
    let integer = |signed, unsigned| basic.choose(Some(signed), Some(unsigned), None);
    let operator = match name {
        "rotl" => return integer(BinaryOp::Rotl, BinaryOp::Rotl),
        "mul_hi" => return integer(BinaryOp::SMulHi, BinaryOp::UMulHi),
        "min" => return integer(BinaryOp::SMin, BinaryOp::UMin),
        "max" => return integer(BinaryOp::SMax, BinaryOp::UMax),
        "add" => Punct::Plus,
        "sub" => Punct::Minus,
        "mul" => Punct::Star,
        "div" => Punct::Slash,
        "rem" => Punct::Percent,
        "and" => Punct::Ampersand,
        "or" => Punct::Pipe,
        "xor" => Punct::Caret,
        "shl" => Punct::ShiftLeft,
        "shr" => Punct::ShiftRight,
        _ => return None,
    };
    arithmetic_op(operator, basic)
}

/// With the number of values that it takes.
fn atomic_op(name: &str, basic: Basic) -> Option<(AtomicOp, usize)> {
    let integer = |signed, unsigned| basic.choose(Some((signed, 1)), Some((unsigned, 1)), None);
    match name {
        "load" => Some((AtomicOp::Load, 0)),
        "store" => Some((AtomicOp::Store, 1)),
        "exchange" => Some((AtomicOp::Exchange, 1)),
        "compare_exchange" => Some((AtomicOp::CompareExchange, 2)),
        "add" => Some((basic.choose(AtomicOp::Add, AtomicOp::Add, AtomicOp::FAdd), 1)),
        "sub" => integer(AtomicOp::Sub, AtomicOp::Sub),
        "and" => integer(AtomicOp::And, AtomicOp::And),
        "or" => integer(AtomicOp::Or, AtomicOp::Or),
        "xor" => integer(AtomicOp::Xor, AtomicOp::Xor),
        "min" => integer(AtomicOp::SMin, AtomicOp::UMin),
        "max" => integer(AtomicOp::SMax, AtomicOp::UMax),
        _ => None,
    }
}

fn query(name: &str) -> Option<Query> {
    Some(match name {
        "global_id" => Query::GlobalId,
        "local_id" => Query::LocalId,
        "group_id" => Query::GroupId,
        "global_size" => Query::GlobalSize,
        "local_size" => Query::LocalSize,
        "enqueued_local_size" => Query::EnqueuedLocalSize,
        "group_count" => Query::GroupCount,
        "global_offset" => Query::GlobalOffset,
        _ => return None,
    })
}

impl Checker<'_> {
    pub(super) fn primitive(&mut self, name: &str, operands: &[NodeId], at: TokenId) -> NodeId {
        if operands.iter().any(|&operand| self.ty(operand) == Type::Error) {
            return self.poison(at);
        }
        let first = operands.first().map_or(Type::Void, |&first| self.ty(first));
        let checked = match first {
            Type::Pointer(_) => self.memory_primitive(name, operands),
            Type::Number(basic, 1) if let Some(("whole", name)) = name.split_once('_') => {
                self.cross_lane_primitive(name, Attendance::Whole, basic, operands)
            }
            Type::Number(basic, 1) if let Some(("any", name)) = name.split_once('_') => {
                self.cross_lane_primitive(name, Attendance::Any, basic, operands)
            }
            Type::Number(basic, _) => self.arithmetic_primitive(name, basic, operands),
            _ => None,
        };
        match checked.or_else(|| self.other_primitive(name, first, operands)) {
            Some((kind, ty)) => self.add(kind, ty, at),
            None => {
                let types = self.program.types.spell_list(operands.iter().map(|&operand| self.ty(operand)), ", ");
                self.invalid(at, format!("no primitive '__ir_{name}({types})', or a constant operand is invalid"))
            }
        }
    }

    fn operand(&mut self, operand: NodeId, ty: Type) -> NodeId {
        self.convert_implicitly(operand, ty, "passing an operand")
    }

    fn apply_primitive(&mut self, primitive: Primitive, operands: &[NodeId], ty: Type) -> Option<(Kind, Type)> {
        Some((Kind::Primitive(primitive, self.program.add_list(operands)), ty))
    }

    fn arithmetic_primitive(&mut self, name: &str, basic: Basic, operands: &[NodeId]) -> Option<(Kind, Type)> {
        let ty = self.ty(operands[0]);
        let kind = match (name, operands) {
            ("select", &[condition, a, b]) if [1, self.ty(a).lanes()].contains(&ty.lanes()) => {
                return Some((Kind::Select([condition, a, self.operand(b, self.ty(a))]), self.ty(a)));
            }
            ("mask_bits", [_]) if ty.is_vector() => {
                return self.apply_primitive(Primitive::MaskBits, operands, Type::ULONG);
            }
            ("fma", &[a, b, c]) if basic.is_float() => {
                Kind::Fma(Order::AsWritten, [a, self.operand(b, ty), self.operand(c, ty)])
            }
            (_, &[a]) => Kind::Unary(unary_op(name, basic)?, a),
            (_, &[a, b]) => Kind::Binary(binary_op(name, basic)?, a, self.operand(b, ty)),
            _ => return None,
        };
        Some((kind, ty))
    }

    fn cross_lane_primitive(
        &mut self,
        name: &str,
        attendance: Attendance,
        basic: Basic,
        operands: &[NodeId],
    ) -> Option<(Kind, Type)> {
        let ty = self.ty(operands[0]);
        let combining = |prefix: &str| binary_op(name.strip_prefix(prefix)?, basic);
        let (operation, operands, ty) = match (name, operands) {
            ("ballot", &[condition]) => (CrossLane::Ballot, vec![condition], Type::ULONG),
            ("barrier", &[flags]) => (CrossLane::Barrier, vec![self.operand(flags, Type::UINT)], Type::Void),
            ("shuffle", &[value, lane]) => (CrossLane::Shuffle, vec![value, self.operand(lane, Type::UINT)], ty),
            (_, &[value, cluster]) => {
                (CrossLane::Reduce(combining("reduce_")?), vec![value, self.operand(cluster, Type::UINT)], ty)
            }
            (_, &[value]) => {
                let inclusive = combining("inclusive_scan_").map(CrossLane::InclusiveScan);
                (inclusive.or(combining("exclusive_scan_").map(CrossLane::ExclusiveScan))?, vec![value], ty)
            }
            _ => return None,
        };
        self.apply_primitive(Primitive::CrossLane(operation, attendance), &operands, ty)
    }

    fn memory_primitive(&mut self, name: &str, operands: &[NodeId]) -> Option<(Kind, Type)> {
        let pointee = self.program.types.pointee(self.ty(operands[0]))?.ty.without_atomic();
        let Type::Number(basic, 1) = pointee else { return None };
        match (name, operands) {
            ("load", &[pointer, lanes]) => {
                let lanes = self.constant_operand(lanes).filter(|&lanes| Type::is_lane_count(lanes))?;
                self.apply_primitive(Primitive::Load, &[pointer], Type::Number(basic, lanes as u8))
            }
            ("store", &[pointer, value]) => {
                let value = self.operand(value, Type::Number(basic, self.ty(value).lanes()));
                self.apply_primitive(Primitive::Store, &[pointer, value], Type::Void)
            }
            (_, &[pointer, ref values @ .., order, scope]) if basic.bytes() >= 2 => {
                let (op, _) =
                    atomic_op(name.strip_prefix("atomic_")?, basic).filter(|&(_, count)| count == values.len())?;
                let primitive = Primitive::Atomic(op, self.memory_order(order)?, self.memory_scope(scope)?);
                let values = values.iter().map(|&value| self.operand(value, pointee));
                let operands: Vec<NodeId> = [pointer].into_iter().chain(values).collect();
                self.apply_primitive(primitive, &operands, if op == AtomicOp::Store { Type::Void } else { pointee })
            }
            _ => None,
        }
    }

    fn other_primitive(&mut self, name: &str, first: Type, operands: &[NodeId]) -> Option<(Kind, Type)> {
        match (name, operands, first) {
            ("fence" | "barrier", &[flags, ref order @ .., scope], _) => {
                let primitive = match (name, order) {
                    ("fence", &[order]) => Primitive::Fence(self.memory_order(order)?, self.memory_scope(scope)?),
                    ("barrier", []) => Primitive::Barrier(self.memory_scope(scope)?),
                    _ => return None,
                };
                let flags = self.operand(flags, Type::UINT);
                self.apply_primitive(primitive, &[flags], Type::Void)
            }
            ("image_format", [_], Type::Image(..)) => {
                self.apply_primitive(Primitive::ImageFormat, operands, Type::UINT)
            }
            ("image_descriptor", &[image], Type::Image(..)) => {
                let ty = self.program.types.pointer_to(Type::Void, Qualifiers::in_space(AddressSpace::Constant));
                Some((Kind::Reinterpret(image), ty))
            }
            ("sampler_bits", &[sampler], Type::Sampler) => Some((Kind::Reinterpret(sampler), Type::UINT)),
            ("in_global" | "in_local" | "in_private", &[pointer], Type::Pointer(_)) => {
                let space = match name {
                    "in_global" => AddressSpace::Global,
                    "in_local" => AddressSpace::Local,
                    _ => AddressSpace::Private,
                };
                self.apply_primitive(Primitive::InSpace(space), &[pointer], Type::BOOL)
            }
            ("enqueue_call", [_, _, _, _], _) => {
                let words = Vec::from_iter(operands.iter().map(|&operand| self.operand(operand, Type::ULONG)));
                self.apply_primitive(Primitive::EnqueueCall, &words, Type::LONG)
            }
            ("clock", [], _) => self.apply_primitive(Primitive::Clock, &[], Type::ULONG),
            ("sub_group_size", [], _) => {
                self.apply_primitive(Primitive::Query(Query::SubGroupSize, 0), &[], Type::ULONG)
            }
            ("work_dim", [], _) => self.apply_primitive(Primitive::Query(Query::WorkDim, 0), &[], Type::ULONG),
            (_, &[dimension], _) => {
                let dimension = self.constant_operand(dimension).filter(|&dimension| dimension < 3)?;
                self.apply_primitive(Primitive::Query(query(name)?, dimension as u8), &[], Type::ULONG)
            }
            _ => None,
        }
    }

    fn constant_operand(&self, operand: NodeId) -> Option<u64> {
        self.evaluate(operand)?.scalar()
    }

    fn memory_order(&self, operand: NodeId) -> Option<MemoryOrder> {
        Some(match self.constant_operand(operand)? {
            0 => MemoryOrder::Relaxed,
            2 => MemoryOrder::Acquire,
            3 => MemoryOrder::Release,
            4 => MemoryOrder::AcquireRelease,
            5 => MemoryOrder::SequentiallyConsistent,
            _ => return None,
        })
    }

    fn memory_scope(&self, operand: NodeId) -> Option<MemoryScope> {
        use MemoryScope::*;
        let scopes = [WorkItem, WorkGroup, Device, AllDevices, SubGroup];
        scopes.get(self.constant_operand(operand)? as usize).copied()
    }
}
