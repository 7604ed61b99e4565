//! The versions of OpenCL that a device can report.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum ApiVersion {
    V1_2,
    V3_0,
    #[default]
    V3_1,
}

impl ApiVersion {
    /// Major and minor. They are also those of its newest OpenCL C.
    pub fn numbers(self) -> (u32, u32) {
        match self {
            Self::V1_2 => (1, 2),
            Self::V3_0 => (3, 0),
            Self::V3_1 => (3, 1),
        }
    }
}
