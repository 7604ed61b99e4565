//! The kernels of enqueued blocks. A block's function takes a pointer to its *literal*, a struct that holds its
//! captures. The kernel takes each member as an argument, and puts the literal together again.

use super::library::Argument;
use super::{Operand, Translator};
use crate::error::Result;
use crate::kernels::type_name;
use crate::symbols::declaration;
use crate::types::{Number, Type};
use crate::words::{Id, Instruction};
use cranecl_ir::{
    self as ir, Access, AddressSpace, BlockInfo, CastOp, Emit, Function, GlobalId, KernelInfo, KernelParam, Linkage,
    Op, ParamKind, Signature, Terminator, Value, Values,
};

impl Translator<'_, '_> {
    pub(super) fn array_of(&mut self, element: ir::Type, length: u64) -> Result<Type> {
        self.unit.types.array(Type::Number(Number::of(element)), length)
    }

    /// Reads the function, the literal, its size and its alignment. Gives the tag of their kernel, a private copy of
    /// the literal, and the number of pointers to local memory.
    pub(super) fn block_operands(&mut self, operands: &mut Instruction) -> Result<(Argument, Value, usize)> {
        let (function, literal) = (operands.id()?, self.pointer(operands)?.value);
        let (bytes, align) = (self.unit.integer(operands.id()?)?, self.unit.integer(operands.id()?)?);
        let ty = self.literal_type(literal, bytes, align)?;
        let tag = match self.unit.block_tags.get(&(function, ty)) {
            Some(&known) => known,
            None => self.add_block_kernel(function, ty)?,
        };
        self.unit.block_tags.insert((function, ty), tag);
        let (tag, copy) =
            (self.emit(Op::GlobalAddress(tag), ir::Type::pointer(AddressSpace::Constant), &[]), self.temporary(ty)?);
        self.copy(copy, literal, bytes as u32, Access::aligned(1));
        Ok((Argument::Other(tag, "constant void*".into()), copy, self.unit.definition(function)?.params.len() - 1))
    }

    /// That of the variable which it is, or else plain words.
    fn literal_type(&mut self, mut literal: Value, bytes: u64, align: u64) -> Result<Type> {
        while self.body()[literal].op == Op::Cast(CastOp::Bitcast) {
            literal = self.body()[literal].args[0];
        }
        let holds_it =
            |ty: Type| ty.is_aggregate() && self.unit.types.value_bytes(ty).is_ok_and(|own| u64::from(own) >= bytes);
        let Some(variable) = self.variables.iter().find(|variable| variable.value == literal && holds_it(variable.ty))
        else {
            // An image is a pointer into its kernel's arguments, which are gone when the child starts.
            const HEADER_BYTES: u64 = 16;
            ensure!(
                bytes <= HEADER_BYTES || !self.unit.types.has_images(),
                "with images, its literal must be a variable"
            );
            let lanes = (align.clamp(8, 128).next_power_of_two() / 8) as u8;
            return self.array_of(ir::Type::I64.with_lanes(lanes), bytes.div_ceil(8 * u64::from(lanes)));
        };
        Ok(variable.ty)
    }

    /// With their offsets.
    fn captures(&self, literal: Type) -> Result<Vec<(Type, u64)>> {
        let types = &self.unit.types;
        if types.element(literal).is_some() {
            return Ok(vec![(literal, 0)]);
        }
        (0..types.part_count(literal)).map(|index| types.part(literal, index)).collect()
    }

    /// How the kernel gets a value of this type. Those that the host need not understand are just bytes.
    fn captured_as(&self, ty: Type) -> Result<(ParamKind, ir::Type)> {
        let global = AddressSpace::Global;
        Ok(match ty {
            Type::Number(number) if !number.is_odd() => {
                (ParamKind::Value { bytes: self.unit.types.value_bytes(ty)? }, number.stored())
            }
            Type::Pointer(AddressSpace::Constant, _) => (ParamKind::Pointer(AddressSpace::Constant), ty.lowered()?),
            Type::Pointer(AddressSpace::Global | AddressSpace::Generic, _) | Type::Pipe(_) => {
                (ParamKind::Pointer(global), ir::Type::pointer(global))
            }
            Type::Image(kind, access) => (ParamKind::Image(kind, access), ty.lowered()?),
            Type::Sampler => (ParamKind::Sampler, ty.lowered()?),
            _ => {
                let (bytes, align) = (self.unit.types.value_bytes(ty)?, self.unit.types.layout(ty)?.align);
                (ParamKind::Aggregate { bytes, align }, ir::Type::pointer(AddressSpace::Constant))
            }
        })
    }

    fn add_block_kernel(&mut self, function: Id, literal: Type) -> Result<GlobalId> {
        let (definition, callee) = (self.unit.definition(function)?, self.unit.function(function)?);
        let spaces = Vec::from_iter(definition.params.iter().map(|param| param.ty.space().ok()));
        let [Some(space), locals @ ..] = &spaces[..] else { bail!("a block must take a pointer to its literal") };
        ensure!(
            locals.iter().all(|&own| own == Some(AddressSpace::Local)),
            "a block's pointers must be to Workgroup memory"
        );

        let captures = self.captures(literal)?;
        let (mut params, mut types) = (Vec::new(), Vec::new());
        let mut add = |name: String, ty: Type, (kind, passed)| {
            let (type_name, is_const) = (type_name(ty), kind == ParamKind::Pointer(AddressSpace::Constant));
            params.push(KernelParam {
                name,
                type_name,
                kind,
                is_const,
                is_restrict: false,
                is_volatile: false,
                handle: None,
            });
            types.push(passed);
        };
        for (index, &(ty, _)) in captures.iter().enumerate() {
            add(format!("member {index} of the block"), ty, self.captured_as(ty)?);
        }
        for (number, param) in definition.params.iter().enumerate().skip(1) {
            add(
                format!("local memory {number}"),
                param.ty,
                (ParamKind::Pointer(AddressSpace::Local), param.ty.lowered()?),
            );
        }

        let Function { name, location, .. } = &self.unit.module.functions[callee];
        let (name, location) = (name.clone(), *location);
        let mut kernel = Translator::new(self.unit, &types, Type::Void);
        kernel.builder.location = location;
        kernel.start_block(function, (literal, *space), &captures, &params)?;
        let body = kernel.mismatch.map_or(Ok(kernel.builder.body), Err)?;
        let (tag, offsets) =
            (self.unit.module.add_tag(&name), captures.iter().map(|&(_, offset)| offset as u32).collect());
        let info = KernelInfo {
            params,
            allows_non_uniform_groups: !self.unit.uniform_groups,
            block: Some(BlockInfo { tag, offsets }),
            ..KernelInfo::default()
        };
        let kernel = declaration(name, Linkage::Internal, Signature { params: types, results: Vec::new() });
        self.unit.module.functions.push(Function { body: Some(body), kernel: Some(info), location, ..kernel });
        Ok(tag)
    }

    /// The body of such a kernel.
    fn start_block(
        &mut self,
        function: Id,
        (ty, space): (Type, AddressSpace),
        captures: &[(Type, u64)],
        params: &[KernelParam],
    ) -> Result<()> {
        let (literal, received) = (self.temporary(ty)?, self.body().params().to_vec());
        // The function expects the alignment that the instruction gives, which a packed struct lacks.
        self.builder.body.slots.values_mut().for_each(|slot| slot.align = slot.align.max(128));
        for ((&(ty, offset), param), &value) in captures.iter().zip(params).zip(&received) {
            let (address, access) = (self.pointer_offset(literal, offset as i64), Access::aligned(1));
            match param.kind {
                ParamKind::Aggregate { bytes, .. } => self.copy(address, value, bytes, access),
                ParamKind::Value { .. } => self.store(address, value, access),
                _ => {
                    let value = self.bitcast(value, ty.lowered()?);
                    self.write(address, Operand { value, ty }, Some(access))?;
                }
            }
        }
        let mut arguments = Values::from_slice(&received[captures.len()..]);
        arguments.insert(0, self.bitcast(literal, ir::Type::pointer(space)));
        self.call(function, &arguments)?;
        self.builder.terminate(Terminator::Return(Values::new()));
        Ok(())
    }
}
