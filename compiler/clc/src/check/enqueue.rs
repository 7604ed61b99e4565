//! `enqueue_kernel` and the queries about blocks. Such a block gets a kernel that calls it, whose arguments are its
//! captures and then its own parameters.

use super::Checker;
use super::captures::Capture;
use super::functions::FunctionState;
use crate::symbols::Symbol;
use crate::token::TokenId;
use crate::typed::{FunctionId, Kind, LocalId, NodeId, Statement};
use crate::types::{Basic, Member, NDRANGE, Qualified, Qualifiers, Signature, Type};
use cranecl_ir::{AddressSpace, BlockInfo, EntityRef, Feature, GlobalId, KernelInfo};
use std::rc::Rc;

/// Clang's names for them.
const RANGE_MEMBERS: [&str; 4] = ["workDimension", "globalWorkOffset", "globalWorkSize", "localWorkSize"];

/// How a capture gets to the block's kernel.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Passage {
    AsItIs,
    /// A private array, whose elements go along.
    Elements,
    /// A generic pointer, which must lead to global memory.
    Global(Qualified),
    /// A private or local pointer means nothing in another kernel, which gets null.
    Lost,
}

impl Checker<'_> {
    pub(super) fn complete_ndrange(&mut self) {
        let sizes = self.program.types.array_of(Type::ULONG, Some(3));
        let record = &mut self.program.types.records[NDRANGE];
        for (index, name) in RANGE_MEMBERS.into_iter().enumerate().skip(record.members.len()) {
            let name = self.unit.sources.symbols.find(name.as_bytes());
            record.by_name.extend(name.map(|name| (name, index as u32)));
            let (ty, offset) = if index == 0 { (Type::UINT, 0) } else { (sizes, 24 * index as u64 - 16) };
            record.members.push(Member { name: name.or(Some(Symbol::EMPTY)), ty: ty.into(), offset });
        }
    }

    /// Whether the call can be looked at.
    fn may_enqueue(&mut self, arguments: &[NodeId], at: TokenId) -> bool {
        self.require_with_2_0(Feature::DeviceEnqueue, &format!("'{}'", self.unit.text(at)), at)
            && arguments.iter().all(|&argument| self.ty(argument) != Type::Error)
    }

    pub(super) fn enqueue_kernel(&mut self, arguments: &[NodeId], at: TokenId) -> NodeId {
        if !self.may_enqueue(arguments, at) {
            return self.poison(at);
        }
        let is_block = |block| matches!(self.ty(block), Type::Block(_));
        let ([queue, flags, range], events, block, sizes) = match *arguments {
            [queue, flags, range, block, ref sizes @ ..] if is_block(block) => {
                ([queue, flags, range], None, block, sizes)
            }
            [queue, flags, range, count, list, made, block, ref sizes @ ..] if is_block(block) => {
                ([queue, flags, range], Some([count, list, made]), block, sizes)
            }
            _ => return self.invalid(at, "'enqueue_kernel' needs a block as its fourth or its seventh argument"),
        };
        let Some((literal, parameters)) = self.enqueued_block(block) else { return self.poison(at) };
        if sizes.len() != parameters.len() {
            let (wanted, given) = (parameters.len(), sizes.len());
            return self
                .invalid(at, format!("each parameter of the block needs a size: expected {wanted}, have {given}"));
        }
        let [count, list, made] = events.unwrap_or_else(|| [self.add(Kind::Const(0), Type::INT, at); 3]);
        let leads_to_events = |pointer: NodeId| {
            self.is_null(pointer)
                || self.program.types.pointee(self.ty(pointer)).is_some_and(|to| to.ty == Type::DEVICE_EVENT)
        };
        let fits = [
            (queue, self.ty(queue) == Type::QUEUE, "a 'queue_t'"),
            (flags, self.ty(flags).is_integer(), "a 'kernel_enqueue_flags_t'"),
            (range, self.ty(range) == Type::NDRANGE, "an 'ndrange_t'"),
            (count, self.ty(count).is_integer(), "an integer"),
            (list, leads_to_events(list), "a pointer to 'clk_event_t'"),
            (made, leads_to_events(made), "a pointer to 'clk_event_t'"),
        ];
        let of_sizes = sizes.iter().map(|&size| (size, self.ty(size).is_integer(), "an integer"));
        if let Some((argument, _, wanted)) = fits.into_iter().chain(of_sizes).find(|&(_, fits, _)| !fits) {
            let found = self.spell_type_of(argument);
            return self.invalid(self.at(argument), format!("'enqueue_kernel' needs {wanted} here, not '{found}'"));
        }

        self.flag_array_argument(made);
        let (tag, captures) = self.block_kernel(block, literal, &parameters, at);
        let sizes = Vec::from_iter(sizes.iter().map(|&size| self.convert(size, Type::ULONG)));
        let (sizes, _) = self.pack(&sizes, at);
        let captures = self.add(Kind::Comma(block, captures), self.ty(captures), at);
        self.call_builtin(
            "__builtin_enqueue_kernel",
            &[queue, flags, range, count, list, made, tag, captures, sizes],
            at,
        )
    }

    /// The block is the last argument.
    pub(super) fn query_block(&mut self, name: &str, arguments: &[NodeId], at: TokenId) -> NodeId {
        let (Some((&block, others)), true) = (arguments.split_last(), self.may_enqueue(arguments, at)) else {
            return self.poison(at);
        };
        let Some((literal, parameters)) = self.enqueued_block(block) else { return self.poison(at) };
        let (tag, _) = self.block_kernel(block, literal, &parameters, at);
        let tag = self.add(Kind::Comma(block, tag), self.ty(tag), at);
        self.call_builtin(&format!("__builtin_{name}"), &[others, &[tag]].concat(), at)
    }

    /// Its literal and its parameters, if a kernel can have those.
    fn enqueued_block(&mut self, block: NodeId) -> Option<(FunctionId, Rc<[Type]>)> {
        let Type::Block(signature) = self.ty(block) else {
            self.error(self.at(block), format!("a block is needed here, not '{}'", self.spell_type_of(block)));
            return None;
        };
        let types = &self.program.types;
        let parameters = types.signature(signature).parameters.clone();
        let is_local = |to: Qualified| to.ty == Type::Void && to.qualifiers.space() == AddressSpace::Local;
        if !parameters.iter().all(|&ty| types.pointee(ty).is_some_and(is_local)) {
            self.error(self.at(block), "the parameters of a block that is enqueued must be 'local void*'");
            return None;
        }
        Some((self.literal_of(block)?, parameters))
    }

    fn passage(&self, capture: Capture) -> Passage {
        let Some(target) = self.program.types.pointee(self.ty(capture.value)) else { return Passage::AsItIs };
        match target.qualifiers.space() {
            AddressSpace::Private if capture.is_array => Passage::Elements,
            AddressSpace::Private | AddressSpace::Local => Passage::Lost,
            AddressSpace::Generic => Passage::Global(target),
            AddressSpace::Global | AddressSpace::Constant => Passage::AsItIs,
        }
    }

    /// Gives the kernel's tag, and the address of its packed captures.
    fn block_kernel(
        &mut self,
        block: NodeId,
        literal: FunctionId,
        parameters: &[Type],
        at: TokenId,
    ) -> (NodeId, NodeId) {
        let captures = self.captures_of(literal).to_vec();
        let values = Vec::from_iter(captures.iter().filter_map(|&(capture, kept)| self.passed(capture, kept, at)));
        let (packed, offsets) = self.pack(&values, at);
        let kernel = self.blocks.get(&literal).and_then(|block| block.kernel).unwrap_or_else(|| {
            let types = Vec::from_iter(values.iter().map(|&value| self.ty(value)).chain(parameters.iter().copied()));
            self.add_block_kernel(block, literal, types, offsets)
        });
        self.blocks.entry(literal).or_default().kernel = Some(kernel);
        let tag = self.program.types.pointer_to(Type::Void, Qualifiers::in_space(AddressSpace::Constant));
        (self.add(Kind::BlockTag(kernel), tag, at), packed)
    }

    /// What the enqueuing kernel hands over.
    fn passed(&mut self, capture: Capture, kept: LocalId, at: TokenId) -> Option<NodeId> {
        let value = self.add(Kind::Local(kept), self.ty(capture.value), at);
        Some(match self.passage(capture) {
            Passage::AsItIs if self.ty(value) == Type::BOOL => self.convert(value, Type::scalar(Basic::UChar)),
            Passage::AsItIs => value,
            Passage::Elements => self.dereference(value, at),
            Passage::Global(target) => self.test_space(value, target, Some(AddressSpace::Global), at),
            Passage::Lost => return None,
        })
    }

    /// Lays values out in a new variable. Gives its address, and their offsets.
    fn pack(&mut self, values: &[NodeId], at: TokenId) -> (NodeId, Vec<u32>) {
        let local = self.add_local(Symbol::EMPTY, Type::Error.into());
        let (mut offsets, mut statements, mut end, mut align) = (Vec::new(), Vec::new(), 0_u64, 1);
        for &value in values {
            let own = self.program.types.align(self.ty(value).into());
            let offset = end.next_multiple_of(own.into());
            (end, align) = (offset + self.program.types.bytes(self.ty(value)), align.max(own));
            offsets.push(offset as u32);
            statements.push(Statement::Initialise(local, offset, value));
        }
        let ty = Qualified { align, ..self.sized_array(Type::CHAR, Some(end.max(1)), at).into() };
        self.object_layout(ty, at);
        self.function.body.locals[local].ty = ty;
        let statements = self.function.body.sequences.push(statements);
        let whole = self.add_place(Kind::Literal(local, statements), ty.ty, Some(ty.qualifiers), at);
        (self.address_as(whole, Type::Void, at), offsets)
    }

    /// `types` are those of all the kernel's parameters.
    fn add_block_kernel(
        &mut self,
        block: NodeId,
        literal: FunctionId,
        types: Vec<Type>,
        offsets: Vec<u32>,
    ) -> FunctionId {
        let (name, at) = (self.program.functions[literal].name.clone(), self.program.functions[literal].at);
        let id = self.add_unnamed_function(name, at);
        let outer = std::mem::replace(&mut self.function, FunctionState { id: Some(id), ..FunctionState::default() });
        let received = Vec::from_iter(types.iter().map(|&ty| {
            let local = self.add_local(Symbol::EMPTY, ty.into());
            self.add_place(Kind::Local(local), ty, Some(Qualifiers::default()), at)
        }));
        let (mut arguments, mut names) = (received[offsets.len()..].to_vec(), Vec::new());
        for (capture, _) in self.captures_of(literal).to_vec() {
            let (ty, name, passage) = (self.ty(capture.value), self.unit.text(capture.name), self.passage(capture));
            if passage == Passage::Lost {
                let message = "an enqueued block cannot reach its parent's private or local memory";
                self.warning(capture.name, format!("{message}, so '{name}' is null there"));
                arguments.push(self.add(Kind::Const(0), ty, at));
                continue;
            }
            let value = received[names.len()];
            let value = if passage == Passage::Elements { self.address_as(value, self.ty(value), at) } else { value };
            arguments.push(self.convert(value, ty));
            names.push(name.into_owned());
        }
        let result =
            if let Type::Block(own) = self.ty(block) { self.program.types.signature(own).result } else { Type::Void };
        let arguments = self.program.add_list(&arguments);
        let call = self.add(Kind::Call(literal, arguments), result, at);
        self.emit(Statement::Evaluate(call));
        self.emit(Statement::Return(None, at.into()));

        let names = names.into_iter().chain((1..).map(|number| format!("local memory {number}")));
        let params =
            types.iter().zip(names).map(|(&ty, name)| self.describe_parameter(Some(name), self.spell(ty), ty.into()));
        let info = KernelInfo {
            params: params.collect(),
            allows_non_uniform_groups: self.allows_non_uniform_groups(),
            // Lowering gives it a tag.
            block: Some(BlockInfo { tag: GlobalId::new(0), offsets }),
            ..KernelInfo::default()
        };
        let function = &mut self.program.functions[id];
        function.signature = self.program.types.function(Signature { result: Type::Void, parameters: types.into() });
        function.body = Some(Box::new(std::mem::replace(&mut self.function, outer).body));
        function.kernel = Some(Box::new(info));
        id
    }
}
