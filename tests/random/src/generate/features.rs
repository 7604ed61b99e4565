//! What a kernel may use.

use fastrand::Rng;

macro_rules! features {
    ($($(#[$doc:meta])* $name:ident $percent:literal,)*) => {
        #[derive(Clone, Copy, PartialEq)]
        pub enum Feature {
            $($(#[$doc])* $name,)*
        }

        /// With the percentage of kernels that choose each.
        const FEATURES: &[(Feature, u8)] = &[$((Feature::$name, $percent),)*];
    };
}

features! {
    /// Pointers in integers, unions and arrays.
    Addresses 20,
    Arrays 40,
    AsyncCopies 10,
    Atomics 25,
    Barriers 40,
    BuiltIns 50,
    Calls 40,
    Collectives 15,
    Division 50,
    EarlyReturn 25,
    Generic 15,
    Goto 25,
    Half 20,
    Images 10,
    Jumps 70,
    Loops 80,
    Maths 10,
    NonUniformGroups 20,
    Pointers 15,
    Printf 8,
    ProgramScope 10,
    Structs 30,
    SubGroups 30,
    Switch 30,
    Vectors 40,
}

/// The first of each pair brings the second.
const NEEDS: [(Feature, Feature); 4] = [
    (Feature::AsyncCopies, Feature::Barriers),
    (Feature::ProgramScope, Feature::Generic),
    (Feature::Generic, Feature::Pointers),
    (Feature::Addresses, Feature::Pointers),
];

pub fn choose(random: &mut Rng) -> Vec<Feature> {
    let chosen = FEATURES.iter().filter(|(_, percent)| random.u8(..100) < *percent);
    let mut features = Vec::from_iter(chosen.map(|&(feature, _)| feature));
    for (feature, needed) in NEEDS {
        features.extend(features.contains(&feature).then_some(needed));
    }
    features
}
