//! Types as text: the predefined names, and the spelling that diagnostics and mangled names use.

use super::{Array, Basic, Qualifiers, Signature, Type, Types};
use cranecl_ir::{AddressSpace, ImageAccess, ImageKind};

const BASICS: [(&str, Basic); 12] = [
    ("bool", Basic::Bool),
    ("char", Basic::Char),
    ("uchar", Basic::UChar),
    ("short", Basic::Short),
    ("ushort", Basic::UShort),
    ("int", Basic::Int),
    ("uint", Basic::UInt),
    ("long", Basic::Long),
    ("ulong", Basic::ULong),
    ("half", Basic::Half),
    ("float", Basic::Float),
    ("double", Basic::Double),
];

const OTHERS: [(&str, Type); 17] = [
    ("void", Type::Void),
    ("sampler_t", Type::Sampler),
    ("event_t", Type::Event),
    ("atomic_flag", Type::AtomicFlag),
    ("size_t", Type::ULONG),
    ("uintptr_t", Type::ULONG),
    ("ptrdiff_t", Type::LONG),
    ("intptr_t", Type::LONG),
    ("cl_mem_fence_flags", Type::UINT),
    ("memory_order", Type::UINT),
    ("memory_scope", Type::UINT),
    ("reserve_id_t", Type::RESERVATION),
    ("queue_t", Type::QUEUE),
    ("clk_event_t", Type::DEVICE_EVENT),
    ("ndrange_t", Type::NDRANGE),
    ("kernel_enqueue_flags_t", Type::INT),
    ("clk_profiling_info", Type::INT),
];

const SPACES: [(&str, AddressSpace); 5] = [
    ("private", AddressSpace::Private),
    ("global", AddressSpace::Global),
    ("constant", AddressSpace::Constant),
    ("local", AddressSpace::Local),
    ("generic", AddressSpace::Generic),
];

const ACCESSES: [(&str, ImageAccess); 3] = [
    ("read_only", ImageAccess::ReadOnly),
    ("write_only", ImageAccess::WriteOnly),
    ("read_write", ImageAccess::ReadWrite),
];

const LANES: [(&str, u8); 6] = [("", 1), ("2", 2), ("3", 3), ("4", 4), ("8", 8), ("16", 16)];

fn named<T: Copy>(table: &[(&str, T)], name: &[u8]) -> Option<T> {
    table.iter().find(|(text, _)| text.as_bytes() == name).map(|&(_, value)| value)
}

fn name_of<T: PartialEq>(table: &[(&'static str, T)], value: T) -> &'static str {
    table.iter().find(|(_, other)| *other == value).map_or("", |&(text, _)| text)
}

impl Type {
    pub fn predefined(name: &[u8]) -> Option<Self> {
        let (stem, digits) = name.split_at(name.iter().take_while(|byte| !byte.is_ascii_digit()).count());
        if let Some(basic) = named(&BASICS, stem) {
            let lanes = named(&LANES, digits).filter(|&lanes| lanes == 1 || basic != Basic::Bool);
            return lanes.map(|lanes| Self::Number(basic, lanes));
        }
        let atomic = || match Self::predefined(name.strip_prefix(b"atomic_").filter(|_| name.len() < 20)?)? {
            Self::Number(basic, 1) if basic.bytes() >= 4 || basic == Basic::Half => Some(Self::Atomic(basic)),
            _ => None,
        };
        let image = || named(&ImageKind::NAMED, name).map(|kind| Self::Image(kind, ImageAccess::ReadOnly));
        named(&OTHERS, name).or_else(image).or_else(atomic)
    }

    /// Candidates for a misspelt name.
    pub fn predefined_names() -> impl Iterator<Item = String> {
        let numbers = BASICS.iter().flat_map(|(basic, _)| LANES.map(|(lanes, _)| format!("{basic}{lanes}")));
        let others =
            OTHERS.iter().map(|other| other.0).chain(ImageKind::NAMED.map(|image| image.0)).chain(["unsigned"]);
        numbers.filter(|name| Self::predefined(name.as_bytes()).is_some()).chain(others.map(String::from))
    }

    pub fn is_lane_count(lanes: u64) -> bool {
        LANES.iter().any(|&(_, known)| u64::from(known) == lanes)
    }
}

impl Types {
    pub fn space_name(space: AddressSpace) -> &'static str {
        name_of(&SPACES, space)
    }

    pub fn spell(&self, ty: Type) -> String {
        match ty {
            Type::Error => "<error>".into(),
            Type::Number(basic, lanes) => [name_of(&BASICS, basic), name_of(&LANES, lanes)].concat(),
            Type::Atomic(basic) => ["atomic_", name_of(&BASICS, basic)].concat(),
            Type::Image(kind, access) => [name_of(&ACCESSES, access), " ", name_of(&ImageKind::NAMED, kind)].concat(),
            Type::Void | Type::Sampler | Type::Event | Type::AtomicFlag | Type::Handle(_) => {
                name_of(&OTHERS, ty).into()
            }
            Type::Pipe(access, id) => {
                format!("{} pipe {}", name_of(&ACCESSES, access), self.spell(self.pointees.values[id].0.ty))
            }
            Type::Block(id) => {
                let Signature { result, parameters } = self.signature(id);
                format!("{} (^)({})", self.spell(*result), self.spell_list(parameters.iter().copied(), ", "))
            }
            Type::Record(id) => self.records[id].name.clone().unwrap_or_else(|| "unnamed struct".into()),
            Type::Function(_) => "function".into(),
            Type::Pointer(id) => {
                let pointee = self.pointees.values[id].0;
                let Qualifiers { is_const, is_volatile, .. } = pointee.qualifiers;
                let space = Self::space_name(pointee.qualifiers.space());
                let words = [(true, space), (is_const, "const"), (is_volatile, "volatile")];
                let words = words.iter().filter(|word| word.0).map(|word| word.1).collect::<Vec<_>>().join(" ");
                let inner = self.spell(pointee.ty);
                if pointee.ty.is_pointer() { format!("{inner} {words}*") } else { format!("{words} {inner}*") }
            }
            Type::Array(_) => {
                let dimensions = std::iter::successors(self.array(ty), |array| self.array(array.element));
                let dimension = |Array { length, .. }| length.map_or("[]".into(), |length| format!("[{length}]"));
                self.spell(self.innermost(ty)) + &dimensions.map(dimension).collect::<String>()
            }
        }
    }

    pub fn spell_list(&self, types: impl IntoIterator<Item = Type>, separator: &str) -> String {
        types.into_iter().map(|ty| self.spell(ty)).collect::<Vec<_>>().join(separator)
    }

    /// The symbol of an overloaded function.
    pub fn mangle(&self, name: &str, signature: &Signature) -> String {
        format!("{name}({})", self.spell_list(signature.parameters.iter().copied(), ","))
    }

    /// Reads what [`Self::spell`] writes for a predefined type, or a pointer to one.
    pub fn parse(&mut self, text: &str) -> Option<Type> {
        let pointee = text.strip_suffix('*');
        let mut words = pointee.unwrap_or(text).rsplit(' ').map(str::as_bytes);
        let mut ty = Type::predefined(words.next()?)?;
        let mut qualifiers = Qualifiers::default();
        for word in words {
            match (word, ty) {
                (b"const", _) => qualifiers.is_const = true,
                (b"volatile", _) => qualifiers.is_volatile = true,
                (b"pipe", _) => ty = self.pipe_of(ty, ImageAccess::ReadOnly),
                (_, Type::Pipe(_, packet)) => ty = Type::Pipe(named(&ACCESSES, word)?, packet),
                (_, Type::Image(kind, _)) => ty = Type::Image(kind, named(&ACCESSES, word)?),
                _ => qualifiers.space = Some(named(&SPACES, word)?),
            }
        }
        Some(if pointee.is_some() { self.pointer_to(ty, qualifiers) } else { ty })
    }
}
