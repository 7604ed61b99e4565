//! What can be checked, and what a check finds.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Memory,
    Races,
    Barriers,
    Uninit,
    Arithmetic,
    /// The runtime's own checks. Kernels only tell it which bytes they touch.
    Api,
    /// A check that could not be done. It can't be chosen or suppressed, so it is not among [`Self::CHOICES`].
    Unchecked,
    Portable,
    Float,
}

impl Kind {
    /// What `all` stands for.
    pub const ALL: [Self; 7] = *Self::CHOICES.first_chunk().expect("there are more");
    /// The last is off unless it is named.
    pub const CHOICES: [Self; 8] = [
        Self::Memory,
        Self::Races,
        Self::Barriers,
        Self::Uninit,
        Self::Arithmetic,
        Self::Api,
        Self::Portable,
        Self::Float,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Memory => "memory",
            Self::Races => "races",
            Self::Barriers => "barriers",
            Self::Uninit => "uninit",
            Self::Arithmetic => "arithmetic",
            Self::Api => "api",
            Self::Unchecked => "unchecked",
            Self::Portable => "portable",
            Self::Float => "float",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Kinds(KindFlags);

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    struct KindFlags: u16 {
        const MEMORY = 1 << Kind::Memory as u8;
        const RACES = 1 << Kind::Races as u8;
        const BARRIERS = 1 << Kind::Barriers as u8;
        const UNINIT = 1 << Kind::Uninit as u8;
        const ARITHMETIC = 1 << Kind::Arithmetic as u8;
        const API = 1 << Kind::Api as u8;
        const PORTABLE = 1 << Kind::Portable as u8;
        const FLOAT = 1 << Kind::Float as u8;
    }
}

impl From<Kind> for KindFlags {
    fn from(kind: Kind) -> Self {
        Self::from_bits_truncate(1 << kind as u8)
    }
}

impl Kinds {
    /// Reads `all`, or names with commas between them.
    pub fn parse(text: &str) -> Option<Self> {
        text.split(',').try_fold(Self::default(), |kinds, word| {
            let more = match word.trim() {
                "all" => Self::from_iter(Kind::ALL),
                word => Self::from_iter([Kind::CHOICES.into_iter().find(|kind| kind.name() == word)?]),
            };
            Some(Self(kinds.0 | more.0))
        })
    }

    pub fn contains(self, kind: Kind) -> bool {
        self.0.intersects(kind.into())
    }

    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// These kinds keep state for each byte, so they all need to know which object a pointer is in.
    pub(crate) fn follow_pointers(self) -> bool {
        self.follow_races() || self.0.intersects(KindFlags::MEMORY | KindFlags::UNINIT | KindFlags::API)
    }

    pub(crate) fn follow_races(self) -> bool {
        self.0.intersects(KindFlags::RACES | KindFlags::PORTABLE)
    }

    pub(crate) fn follow_barriers(self) -> bool {
        self.follow_races() || self.0.intersects(KindFlags::BARRIERS)
    }
}

impl FromIterator<Kind> for Kinds {
    fn from_iter<I: IntoIterator<Item = Kind>>(kinds: I) -> Self {
        Self(kinds.into_iter().map(KindFlags::from).collect())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub file: String,
    pub line: u32,
    /// In bytes, from 1.
    pub column: u32,
    /// The start of the source line.
    pub text: String,
}

/// One fault at one place, as it first showed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub kind: Kind,
    /// A deliberate idiom, which fails nothing.
    pub is_warning: bool,
    pub message: String,
    /// These two are absent where only API calls are at fault.
    pub place: Option<Place>,
    pub kernel: Option<String>,
    /// A global id. Absent where no one work-item is at fault.
    pub work_item: Option<[u64; 3]>,
    pub count: u64,
    /// For a race, the other access.
    pub note: Option<(Place, String)>,
}

impl Finding {
    pub fn of_api(message: String) -> Self {
        let (place, kernel, work_item, note) = (None, None, None, None);
        Self { kind: Kind::Api, is_warning: false, message, place, kernel, work_item, count: 1, note }
    }

    /// Says why something was not checked.
    pub fn of_failure(reason: impl std::fmt::Display) -> Self {
        Self { kind: Kind::Unchecked, ..Self::of_api(format!("checking failed: {reason}")) }
    }
}

/// What a panic says, as the reason for a failure.
pub(crate) fn internal_error(panic: &(dyn std::any::Any + Send)) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
    format!("internal error in cranecl: {}", text.unwrap_or("a panic without a message"))
}
