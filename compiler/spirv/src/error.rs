//! Why a module is refused. The first fault ends the translation.

use std::fmt::{self, Display, Formatter};

pub struct Error(pub Box<str>);

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    #[cold]
    pub fn new(message: fmt::Arguments) -> Self {
        Self(message.to_string().into())
    }

    #[cold]
    pub fn within(self, place: impl Display) -> Self {
        Self::new(format_args!("{place}: {self}"))
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

macro_rules! error {
    ($($message:tt)*) => { $crate::error::Error::new(format_args!($($message)*)) };
}

macro_rules! bail {
    ($($message:tt)*) => { return Err(error!($($message)*)) };
}

macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        match $condition {
            true => {}
            false => bail!($($message)*),
        }
    };
}

pub fn unsupported<T>() -> Result<T> {
    bail!("this instruction is not supported here")
}
