//! Appends instructions, with the constraints on their registers, and keeps the constants.

use super::Selector;
use crate::code::{Address, Base, Instruction, Kind, Masking, Place, Plain};
use crate::convention::{INTEGER, MASK, VECTOR};
use crate::form::{Field, Form, Outcome, Scheme, Test, Traits};
use regalloc2::{Operand, PRegSet, RegClass, VReg};
use smallvec::SmallVec;

/// What an instruction is given: its sources in Intel's order, and then anything else.
#[derive(Clone, Copy)]
pub enum Source {
    Register(VReg),
    Memory(Address<VReg>),
    /// A lane of 4 or 8 bytes, as the W bit says, for all lanes.
    Broadcast(Address<VReg>),
    /// The result's own register, whatever it holds.
    Itself,
    Immediate(i64),
    Mask(VReg, Masking),
    If(Test),
    /// A register that it uses or defines without naming it.
    Implied(Operand),
}

impl From<VReg> for Source {
    fn from(register: VReg) -> Self {
        Self::Register(register)
    }
}

impl From<Address<VReg>> for Source {
    fn from(address: Address<VReg>) -> Self {
        Self::Memory(address)
    }
}

/// `emit!(self, FORM, size, sources...)` gives the result's register.
macro_rules! emit {
    ($selector:expr, $form:expr, $size:expr $(, $source:expr)* $(,)?) => {{
        let sources = [$($crate::select::emit::Source::from($source)),*];
        let size = $size;
        $selector.emit(&$form, size, &sources)
    }};
}
pub(super) use emit;

impl Selector<'_> {
    pub(super) fn new_register(&mut self, class: RegClass) -> VReg {
        self.code.registers += 1;
        VReg::new(self.code.registers - 1, class)
    }

    pub(super) fn mask_class(&self) -> RegClass {
        if self.machine.has_avx512() { MASK } else { VECTOR }
    }

    /// For an instruction with no effect but on registers and flags.
    pub(super) fn emit(&mut self, form: &'static Form, size: u8, sources: &[Source]) -> VReg {
        self.append(form, form.outcome, size, sources)
    }

    /// For one whose first operand is the memory that it writes.
    pub(super) fn emit_store(&mut self, form: &'static Form, size: u8, sources: &[Source]) {
        self.append(form, Outcome::Nothing, size, sources);
        self.keep_last();
    }

    /// Masks the recent instruction that defines `result`.
    pub(super) fn add_mask(&mut self, result: VReg, mask: VReg) {
        let defines =
            |instruction: &&mut Instruction| instruction.operands.first().is_some_and(|first| first.vreg() == result);
        let Some(Instruction { kind: Kind::Plain(plain), operands, .. }) =
            self.code.instructions.iter_mut().rfind(defines)
        else {
            unreachable!("it was just emitted")
        };
        plain.mask = Some((add(operands, Operand::reg_use(mask)), Masking::Merges));
    }

    /// The last instruction must stay even if its result is unused.
    pub(super) fn keep_last(&mut self) {
        self.last().acts = true;
    }

    pub(super) fn last(&mut self) -> &mut Instruction {
        self.code.instructions.last_mut().expect("one was just emitted")
    }

    pub(super) fn push(&mut self, kind: Kind, operands: SmallVec<[Operand; 4]>) {
        let acts = !matches!(kind, Kind::Plain(_));
        self.code.instructions.push(Instruction { kind, operands, clobbers: PRegSet::empty(), acts });
    }

    fn append(&mut self, form: &'static Form, outcome: Outcome, size: u8, sources: &[Source]) -> VReg {
        if form.scheme == Scheme::Simd {
            self.code.vector_bytes = self.code.vector_bytes.max(size);
        }
        let mut plain =
            Plain { form, size, places: SmallVec::new(), mask: None, broadcasts: false, immediate: 0, test: None };
        let mut operands: SmallVec<[Operand; 4]> = SmallVec::new();
        let class = match outcome {
            Outcome::Nothing | Outcome::Updates(_) => None,
            Outcome::Integer => Some(INTEGER),
            Outcome::Vector => Some(VECTOR),
            Outcome::Mask => Some(self.mask_class()),
        };
        let mut result = class.map_or(VReg::invalid(), |class| self.new_register(class));
        if class.is_some() {
            plain.places.push(Place::Register(add(&mut operands, Operand::reg_def(result))));
        }
        for &source in sources {
            let position = plain.places.len();
            match source {
                Source::Register(register) if outcome == Outcome::Updates(position) => {
                    let used = add(&mut operands, Operand::reg_use(register));
                    result = self.new_register(register.class());
                    operands.push(Operand::reg_reuse_def(result, used.into()));
                    plain.places.push(Place::Register(used));
                }
                // A spilled value can be read where it lies.
                Source::Register(register)
                    if form.fields[position] == Field::Rm && !form.traits.contains(Traits::NO_MEMORY) =>
                {
                    plain.places.push(Place::Register(add(&mut operands, Operand::any_use(register))));
                }
                Source::Register(register) => {
                    plain.places.push(Place::Register(add(&mut operands, Operand::reg_use(register))));
                }
                Source::Memory(address) | Source::Broadcast(address) => {
                    plain.broadcasts = matches!(source, Source::Broadcast(_));
                    debug_assert!(form.fields[position] == Field::Rm, "{} takes no memory there", form.name);
                    plain.places.push(Place::Memory(address.map(|each| add(&mut operands, Operand::reg_use(each)))));
                }
                Source::Itself => plain.places.push(Place::Register(0)),
                Source::Immediate(immediate) => plain.immediate = immediate,
                Source::Mask(mask, how) => plain.mask = Some((add(&mut operands, Operand::reg_use(mask)), how)),
                Source::If(test) => plain.test = Some(test),
                Source::Implied(operand) => operands.push(operand),
            }
        }
        debug_assert_eq!(plain.places.len(), form.fields.len(), "the operands of {}", form.name);
        self.push(Kind::Plain(plain), operands);
        result
    }

    /// Its length is a power of two.
    pub(super) fn constant_bytes(&mut self, bytes: &[u8]) -> Address<VReg> {
        let offset = self.constants.get(bytes).copied().unwrap_or_else(|| {
            let pool = &mut self.code.constants;
            pool.resize(pool.len().next_multiple_of(bytes.len()), 0);
            pool.extend(bytes);
            *self.constants.entry(bytes.into()).or_insert(pool.len() - bytes.len())
        });
        Address::at(Base::Constants, offset as i32)
    }

    /// `size` bytes, in lanes of `lane_bytes`.
    pub(super) fn constant_lanes(&mut self, size: u8, lane_bytes: usize, lane: impl Fn(usize) -> u64) -> Address<VReg> {
        let bytes = (0..usize::from(size)).map(|at| lane(at / lane_bytes).to_le_bytes()[at % lane_bytes]);
        self.constant_bytes(&bytes.collect::<SmallVec<[u8; 64]>>())
    }

    pub(super) fn frame_memory(&mut self, bytes: usize, align: usize) -> Address<VReg> {
        let offset = self.code.frame_bytes.next_multiple_of(align);
        self.code.frame_bytes = offset + bytes;
        Address::at(Base::Frame, offset as i32)
    }
}

fn add(operands: &mut SmallVec<[Operand; 4]>, operand: Operand) -> u8 {
    operands.push(operand);
    operands.len() as u8 - 1
}
