//! Checks that IR obeys its rules: types, dominance and edges. Blocks that can't be reached are not looked at.

mod types;

use crate::*;
use std::fmt::{self, Display, Formatter};

/// The first broken rule, and where. Values and blocks have the numbers that printing with `{}` shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError(String);

impl Display for VerifyError {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for VerifyError {}

impl VerifyError {
    fn within(self, place: impl Display) -> Self {
        Self(format!("{place}: {self}"))
    }
}

type Signatures<'a, 'f> = &'f dyn Fn(FunctionId) -> Option<&'a Signature>;
type Verdict = Result<(), VerifyError>;

macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        match $condition {
            true => {}
            false => return Err(VerifyError(format!($($message)*))),
        }
    };
}

pub fn verify(module: &Module) -> Verdict {
    for global in module.globals.values() {
        verify_global(module, global).map_err(|error| error.within(&global.name))?;
    }
    for function in module.functions.values() {
        verify_function(module, function).map_err(|error| error.within(&function.name))?;
    }
    Ok(())
}

fn verify_global(module: &Module, global: &Global) -> Verdict {
    require!(global.space != AddressSpace::Private, "a global can't be private");
    require!(global.space != AddressSpace::Generic, "a global can't be generic");
    require!(global.align.is_power_of_two(), "the alignment is no power of two");
    let Some(initialiser) = &global.initialiser else { return Ok(()) };
    require!(initialiser.bytes.len() as u64 <= global.bytes, "the initialiser is too long");
    for &(offset, target) in &initialiser.addresses {
        require!(offset.saturating_add(8) <= global.bytes, "the address at {offset} is out of bounds");
        require!(module.globals.is_valid(target), "{target} does not exist");
    }
    Ok(())
}

fn verify_function(module: &Module, function: &Function) -> Verdict {
    let Function { signature, body, kernel, .. } = function;
    if let Some(kernel) = kernel {
        require!(kernel.params.len() == signature.params.len(), "the kernel's parameters differ from its signature");
        require!(signature.results.is_empty(), "a kernel has no result");
        let size = kernel.required_sub_group_size;
        require!(size.is_none_or(|size| SUB_GROUP_SIZES.contains(&size)), "no sub-group has the required size");
    }
    body.as_ref().map_or(Ok(()), |body| verify_body(module, signature, body))
}

/// Checks a body that refers to this module's functions and globals. It need not be in the module.
pub fn verify_body(module: &Module, signature: &Signature, body: &Body) -> Verdict {
    verify_body_calling(module, &|callee| Some(&module.functions.get(callee)?.signature), signature, body)
}

/// Whether one instruction's types suit its operation. Its operands must exist.
pub fn is_well_typed(module: &Module, body: &Body, value: Value) -> bool {
    types::fit(module, &|callee| Some(&module.functions.get(callee)?.signature), body, &body[value])
}

/// As [`verify_body`], where passes have given the functions other signatures than the module's.
pub fn verify_body_calling<'a>(
    module: &'a Module,
    callees: Signatures<'a, '_>,
    signature: &Signature,
    body: &Body,
) -> Verdict {
    require!(!body.blocks.is_empty(), "there is no entry block");
    for (block, data) in &body.blocks {
        for edge in data.terminator.edges() {
            require!(body.blocks.is_valid(edge.target), "{block}: {} does not exist", edge.target);
        }
    }
    for (slot, data) in &body.slots {
        require!(data.align.is_power_of_two(), "{slot}: the alignment is no power of two");
    }
    let order = body.reverse_postorder();
    let mut verifier = BodyVerifier {
        module,
        callees,
        signature,
        body,
        dominators: Dominators::new(body),
        places: SecondaryMap::new(),
    };
    for &block in &order {
        verifier.place_values(block).map_err(|error| error.within(block))?;
    }
    require!(verifier.have_types(body.params(), &signature.params), "the parameters differ from the signature");
    order.iter().try_for_each(|&block| verifier.block(block).map_err(|error| error.within(block)))
}

/// Parameters are at position 0, and instructions count from 1.
#[derive(Clone, Copy)]
struct Place {
    block: Block,
    position: usize,
}

struct BodyVerifier<'a, 'm> {
    module: &'a Module,
    callees: Signatures<'m, 'a>,
    signature: &'a Signature,
    body: &'a Body,
    dominators: Dominators,
    places: SecondaryMap<Value, Option<Place>>,
}

impl BodyVerifier<'_, '_> {
    fn have_types(&self, values: &[Value], types: &[Type]) -> bool {
        self.types(values).eq(types.iter().copied())
    }

    fn types(&self, values: &[Value]) -> impl Iterator<Item = Type> {
        values.iter().map(|&value| self.body[value].ty)
    }

    fn place_values(&mut self, block: Block) -> Verdict {
        let data = &self.body[block];
        for (position, &value) in data.params.iter().map(|param| (0, param)).chain((1..).zip(&data.instructions)) {
            require!(self.body.values.is_valid(value), "{value} does not exist");
            let Instruction { op, ty, .. } = self.body[value];
            require!((op == Op::Param) == (position == 0) && !op.is_floating(), "{value}: `{op}` can't stand here");
            require!(types::is_value(ty) || (ty == Type::VOID && position > 0), "{value}: {ty} is no valid type");
            require!(self.places[value].replace(Place { block, position }).is_none(), "{value} is placed twice");
        }
        Ok(())
    }

    fn block(&self, block: Block) -> Verdict {
        let data = &self.body[block];
        for (position, &value) in (1..).zip(&data.instructions) {
            self.instruction(value, Place { block, position }).map_err(|error| error.within(value))?;
        }
        let end = Place { block, position: usize::MAX };
        data.terminator.uses().try_for_each(|value| self.operand(value, end))?;
        match &data.terminator {
            Terminator::Branch(condition, _) => {
                require!(self.body[*condition].ty == Type::BOOL, "{condition} is no bool")
            }
            Terminator::Return(values) => {
                require!(self.have_types(values, &self.signature.results), "the results differ from the signature");
            }
            Terminator::Jump(_) | Terminator::Unreachable => {}
        }
        for Edge { target, args } in data.terminator.edges() {
            require!(*target != self.body.entry(), "an edge leads to the entry block");
            let fits = self.types(args).eq(self.types(&self.body[*target].params));
            require!(fits, "the arguments differ from the parameters of {target}");
        }
        Ok(())
    }

    fn instruction(&self, value: Value, place: Place) -> Verdict {
        let instruction @ Instruction { op, ty, args, .. } = &self.body[value];
        args.iter().try_for_each(|&arg| self.operand(arg, place))?;
        require!(
            types::fit(self.module, self.callees, self.body, instruction),
            "`{op}` does not give {ty} from ({})",
            self.types(args).map(|ty| ty.to_string()).collect::<Vec<_>>().join(", ")
        );
        Ok(())
    }

    fn operand(&self, value: Value, user: Place) -> Verdict {
        require!(self.body.values.is_valid(value), "{value} does not exist");
        let Instruction { op, ty, .. } = self.body[value];
        require!(types::is_value(ty), "{value} has no value");
        if let Op::Const(bits) = op {
            require!(bits <= ty.scalar.ones(), "the constant {bits:#x} is too wide for {ty}");
        }
        let available = op.is_floating()
            || self.places[value].is_some_and(|Place { block, position }| {
                if block == user.block {
                    position < user.position
                } else {
                    self.dominators.dominates(block, user.block)
                }
            });
        require!(available, "{value} does not dominate its use");
        Ok(())
    }
}
