//! Entry points. Each becomes a kernel that takes the host's arguments and calls the module's function.

use crate::error::Result;
use crate::function::{Sign, Translator, spell_image, spell_number};
use crate::symbols::{Parameter, declaration};
use crate::types::Type;
use crate::unit::Unit;
use crate::words::{Id, Instruction, Opcode};
use cranecl_ir::{
    self as ir, AddressSpace, Function, HandleKind, KernelInfo, KernelParam, Linkage, ParamKind, Scalar, Signature,
};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{ExecutionMode, ExecutionModel};
use std::rc::Rc;

#[derive(Default)]
pub struct EntryPoints<'a> {
    all: Vec<(Rc<str>, Id)>,
    names: FxHashSet<Rc<str>>,
    by_function: FxHashMap<Id, Rc<str>>,
    /// What follows the function's id.
    modes: FxHashMap<Id, Vec<Instruction<'a>>>,
}

impl<'a> EntryPoints<'a> {
    pub fn read(&mut self, mut instruction: Instruction<'a>) -> Result<()> {
        if instruction.op != Opcode::EntryPoint {
            let function = instruction.id()?;
            ensure!(self.by_function.contains_key(&function), "{function} is no entry point");
            self.modes.entry(function).or_default().push(instruction);
            return Ok(());
        }
        let model = instruction.enumerant(ExecutionModel::from_u32)?;
        ensure!(model == ExecutionModel::Kernel, "the execution model {model:?} is not supported");
        let (function, name) = (instruction.id()?, Rc::<str>::from(instruction.string()?));
        ensure!(self.names.insert(name.clone()), "two entry points have the name {name:?}");
        self.by_function.insert(function, name.clone());
        self.all.push((name, function));
        Ok(())
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    pub fn name_of(&self, function: Id) -> Option<&str> {
        self.by_function.get(&function).map(Rc::as_ref)
    }
}

impl Unit<'_> {
    pub fn add_kernels(&mut self) -> Result<()> {
        std::mem::take(&mut self.entry_points.all).into_iter().try_for_each(|(name, id)| {
            self.add_kernel(&name, id).map_err(|error| error.within(format_args!("OpEntryPoint {name:?}")))
        })
    }

    fn add_kernel(&mut self, name: &str, id: Id) -> Result<()> {
        let definition = self.definition(id)?;
        // Producers list the code of enqueued blocks too. It gets a kernel where it is enqueued.
        if self.may_enqueue
            && definition.params.first().is_some_and(|first| first.ty.space().ok() == Some(AddressSpace::Generic))
        {
            return Ok(());
        }
        let callee = self.function(id)?;
        ensure!(definition.result == Type::Void, "a kernel must return void");
        let describe = |(index, &param)| {
            self.kernel_parameter(index, param).map_err(|error| error.within(format_args!("parameter {index}")))
        };
        let mut info = KernelInfo {
            params: definition.params.iter().enumerate().map(describe).collect::<Result<_>>()?,
            allows_non_uniform_groups: !self.uniform_groups,
            ..KernelInfo::default()
        };
        for &mode in self.entry_points.modes.get(&id).into_iter().flatten() {
            self.apply_mode(mode, &mut info).map_err(|error| mode.blame(error))?;
        }
        let Function { signature, location, .. } = &self.module.functions[callee];
        let passed = |(&ty, param): (&ir::Type, &KernelParam)| match param.kind {
            ParamKind::Aggregate { .. } => ir::Type::pointer(AddressSpace::Constant),
            _ => ty,
        };
        let params = Vec::from_iter(signature.params.iter().zip(&info.params).map(passed));
        // A producer's entry point may have no position, and only call the code that does.
        let of_callee = || self.definition(definition.first_callee?).ok()?.position;
        let location = definition.position.or_else(of_callee).or(*location);
        let body = Translator::entry(self, id, &params, location)?;
        let kernel = declaration(name.into(), Linkage::External, Signature { params, results: Vec::new() });
        self.module.functions.push(Function { body: Some(body), kernel: Some(info), location, ..kernel });
        Ok(())
    }

    fn kernel_parameter(&self, index: usize, Parameter { id, ty, is_by_value }: Parameter) -> Result<KernelParam> {
        let passed = if is_by_value { self.types.pointee(ty)? } else { ty };
        let kind = match passed {
            _ if is_by_value || ty.is_aggregate() => {
                ParamKind::Aggregate { bytes: self.types.value_bytes(passed)?, align: self.types.layout(passed)?.align }
            }
            Type::Number(number) if number.ty.scalar != Scalar::Bool && !number.is_odd() => {
                ParamKind::Value { bytes: self.types.value_bytes(ty)? }
            }
            Type::Pointer(space @ (AddressSpace::Global | AddressSpace::Constant | AddressSpace::Local), _) => {
                ParamKind::Pointer(space)
            }
            Type::Image(kind, access) => ParamKind::Image(kind, access),
            Type::Sampler => ParamKind::Sampler,
            Type::Pipe(_) => ParamKind::Pointer(AddressSpace::Global),
            Type::Queue => ParamKind::Value { bytes: 8 },
            _ => bail!("the host can't pass a value of this type"),
        };
        let (decorations, is_pointer) = (self.annotations.of(id), matches!(passed, Type::Pointer(..)) && !is_by_value);
        Ok(KernelParam {
            name: Some(self.name(id)).filter(|name| !name.is_empty()).unwrap_or_else(|| format!("arg{index}")),
            type_name: if is_pointer { type_name(self.types.pointee(ty)?) + "*" } else { type_name(passed) },
            kind,
            is_const: is_pointer && decorations.is_unwritten || kind == ParamKind::Pointer(AddressSpace::Constant),
            is_restrict: is_pointer && decorations.is_restrict,
            is_volatile: is_pointer && decorations.is_volatile,
            handle: match ty {
                Type::Pipe(access) => Some(HandleKind::Pipe(access)),
                _ => (ty == Type::Queue).then_some(HandleKind::Queue),
            },
        })
    }

    fn apply_mode(&self, mut operands: Instruction, info: &mut KernelInfo) -> Result<()> {
        use ExecutionMode::*;
        let mode = operands.enumerant(ExecutionMode::from_u32)?;
        match mode {
            LocalSize | LocalSizeId => {
                let mut size = || if mode == LocalSize { operands.literal(32) } else { self.integer(operands.id()?) };
                let sizes = [size()?, size()?, size()?];
                let is_size = |&size: &u64| size > 0 && u32::try_from(size).is_ok();
                ensure!(sizes.iter().all(is_size), "{sizes:?} is no valid work-group size");
                info.required_group_size = Some(sizes);
            }
            SubgroupSize => {
                let size = operands.word()?;
                info.required_sub_group_size = ir::SUB_GROUP_SIZES.into_iter().find(|&known| size == known.into());
                ensure!(info.required_sub_group_size.is_some(), "sub-groups of {size} are not supported");
            }
            // Hints and promises, and what holds in any case.
            LocalSizeHint | LocalSizeHintId | VecTypeHint | ContractionOff | FPFastMathDefault => {}
            SubgroupsPerWorkgroup | SubgroupsPerWorkgroupId => {}
            MaxWorkgroupSizeINTEL | MaxWorkDimINTEL | NoGlobalOffsetINTEL => {}
            DenormPreserve | SignedZeroInfNanPreserve | RoundingModeRTE => {}
            _ => bail!("the execution mode {mode:?} is not supported"),
        }
        Ok(())
    }
}

/// A module's integers have no sign, and its structures need no name.
pub fn type_name(ty: Type) -> String {
    match ty {
        Type::Number(number) => spell_number(number.ty, Sign::Signed),
        Type::Image(kind, _) => spell_image(kind).into(),
        Type::Sampler => "sampler_t".into(),
        Type::Queue => "queue_t".into(),
        Type::Aggregate(_) => "struct".into(),
        Type::Pointer(..) => "void*".into(),
        _ => "void".into(),
    }
}
