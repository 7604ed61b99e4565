//! Gives each generic pointer that can only lead into one address space the type of that space.
//!
//! After inlining nearly all do. Their accesses then alias less, and a slot that they lead to can still be split.

use cranecl_ir::*;

const GENERIC: Type = Type::pointer(AddressSpace::Generic);

/// Absent while nothing but a null or undefined pointer is known to arrive.
type Spaces = SecondaryMap<Value, Option<AddressSpace>>;

/// Tells whether anything changed. It leaves casts for folding to remove.
pub fn infer_spaces(body: &mut Body) -> bool {
    if body.values.values().all(|instruction| instruction.ty != GENERIC) {
        return false;
    }
    let order = body.reverse_postorder();
    let spaces = find_spaces(body, &order);
    let named = |value: Value| spaces[value].filter(|&space| space != AddressSpace::Generic);
    let gains = |instruction: &Instruction| {
        let accepts_any = pointers_of_any_space(instruction.op).min(instruction.args.len());
        instruction.args[..accepts_any].iter().any(|&arg| named(arg).is_some())
    };
    if !body.instructions().any(|value| gains(&body[value])) {
        return false;
    }

    for value in body.values.keys() {
        if let Some(space) = named(value) {
            body[value].ty = Type::pointer(space);
        }
    }
    let mut out = Builder { block: body.entry(), body: std::mem::take(body), location: None };
    for &block in &order {
        out.block = block;
        for value in std::mem::take(&mut out.body[block].instructions) {
            retype_operands(&mut out, value, &named);
            if !out.body[value].op.is_floating() {
                out.body[block].instructions.push(value);
            }
        }
        let mut terminator = std::mem::take(&mut out.body[block].terminator);
        if let Terminator::Return(results) = &mut terminator {
            results.iter_mut().filter(|result| named(**result).is_some()).for_each(|result| {
                *result = cast_to(&mut out, GENERIC, *result);
            });
        }
        for edge in terminator.edges_mut() {
            for (index, arg) in edge.args.iter_mut().enumerate() {
                let ty = out.type_of(out.body[edge.target].params[index]);
                *arg = cast_to(&mut out, ty, *arg);
            }
        }
        out.body[block].terminator = terminator;
    }
    *body = out.body;
    true
}

fn find_spaces(body: &Body, order: &[Block]) -> Spaces {
    let mut spaces = Spaces::with_capacity(body.values.len());
    for &param in body.params().iter().filter(|&&param| body[param].ty == GENERIC) {
        spaces[param] = Some(AddressSpace::Generic);
    }
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        let mut arrives = |spaces: &mut Spaces, at: Value, space: Option<AddressSpace>| {
            let Some(space) = space else { return };
            let met = if spaces[at].is_none_or(|known| known == space) { space } else { AddressSpace::Generic };
            has_changed |= spaces[at].replace(met) != Some(met);
        };
        for &block in order {
            for &value in body[block].instructions.iter().filter(|&&value| body[value].ty == GENERIC) {
                let args = &body[value].args;
                let sources = match (body[value].op, args.first().map(|&arg| body[arg].ty.scalar)) {
                    (Op::Cast(CastOp::Bitcast), Some(Scalar::Pointer(space))) => [Some(space), None],
                    (Op::PointerAdd, _) => [spaces[args[0]], None],
                    (Op::Select, _) => [spaces[args[1]], spaces[args[2]]],
                    _ => [Some(AddressSpace::Generic), None],
                };
                sources.into_iter().for_each(|space| arrives(&mut spaces, value, space));
            }
            for edge in body[block].terminator.edges() {
                for (&param, &arg) in body[edge.target].params.iter().zip(&edge.args) {
                    let space = match body[arg].op {
                        Op::Const(1..) if body[arg].ty == GENERIC => Some(AddressSpace::Generic),
                        _ => spaces[arg],
                    };
                    arrives(&mut spaces, param, space);
                }
            }
        }
    }
    spaces
}

/// How many of an operation's first operands are pointers whose space it leaves open.
fn pointers_of_any_space(op: Op) -> usize {
    match op {
        Op::Copy(..) => 2,
        Op::Load(_) | Op::Store(_) | Op::Clear(..) | Op::Atomic(..) | Op::InSpace(_) | Op::Cast(CastOp::Bitcast) => 1,
        _ => 0,
    }
}

fn retype_operands(out: &mut Builder, value: Value, named: &impl Fn(Value) -> Option<AddressSpace>) {
    let Instruction { op, ty, ref args, .. } = out.body[value];
    if let Op::InSpace(asked) = op
        && let Some(space) = named(args[0])
    {
        out.body[value] = Instruction {
            op: Op::Const((space == asked || (space, asked) == (AddressSpace::Constant, AddressSpace::Global)).into()),
            ty,
            args: Values::new(),
            location: None,
        };
        return;
    }
    for (index, arg) in args.clone().into_iter().enumerate().skip(pointers_of_any_space(op)) {
        let wanted = match op {
            Op::PointerAdd | Op::Select if out.type_of(arg).scalar.is_pointer() => ty,
            _ if named(arg).is_some() => GENERIC,
            _ => continue,
        };
        out.body[value].args[index] = cast_to(out, wanted, arg);
    }
}

fn cast_to(out: &mut Builder, ty: Type, value: Value) -> Value {
    if out.type_of(value) == ty { value } else { out.cast(CastOp::Bitcast, ty, value) }
}
