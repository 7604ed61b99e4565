//! The parts of the language that depend on its version or on the device, and what to say when one is missing.

use super::Checker;
use crate::dialect::{Gate, Need};
use crate::options::Version;
use crate::token::TokenId;
use crate::types::Type;
use cranecl_ir::Feature;

/// Names from parts of the language that the front end doesn't have. A `*` stands for any text.
const ABSENT_NAMES: &[(&str, &str)] = &[
    ("cl_khr_gl_msaa_sharing", "image2d_msaa_* image2d_array_msaa_* get_image_num_samples"),
    ("cl_khr_subgroup_named_barrier", "named_barrier_*"),
    ("cl_khr_work_group_uniform_arithmetic", "work_group_*_mul work_group_*_and work_group_*_or work_group_*_xor"),
    ("an extension of Intel's", "intel_*"),
    ("an extension of Arm's", "arm_*"),
    ("an extension of Qualcomm's", "qcom_*"),
];

/// The names of each that are not the library's, and are types or macros where it is present.
const OPTIONAL_NAMES: [(Feature, &str); 2] = [
    (Feature::Pipes, "reserve_id_t CLK_NULL_RESERVE_ID"),
    (
        Feature::DeviceEnqueue,
        "queue_t clk_event_t ndrange_t kernel_enqueue_flags_t clk_profiling_info CLK_ENQUEUE_* CLK_NULL_QUEUE \
         CLK_NULL_EVENT CLK_SUCCESS",
    ),
];

fn matches_any(patterns: &str, name: &str) -> bool {
    patterns.split(' ').any(|pattern| match pattern.split_once('*') {
        Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => name == pattern,
    })
}

/// Pipes or device-side enqueue, if the name is one of theirs.
pub fn feature_of_name(name: &str) -> Option<Feature> {
    let may_be_one = name.ends_with("_t") || name.starts_with("clk_") || name.starts_with("CLK_");
    OPTIONAL_NAMES.iter().find(|(_, patterns)| may_be_one && matches_any(patterns, name)).map(|&(feature, _)| feature)
}

/// What follows the report of an unknown name, if it belongs to a known part of the language.
pub fn absent_name_hint(name: &str) -> Option<String> {
    if name == "__block" {
        return Some("; the blocks of OpenCL C capture only by value".into());
    }
    let (feature, _) = ABSENT_NAMES.iter().find(|(_, patterns)| matches_any(patterns, name))?;
    Some(format!("; it needs {feature}, which this device lacks"))
}

impl Checker<'_> {
    /// Whether the device has an extension or feature. If not, `what` is reported.
    pub(super) fn require(&mut self, feature: Feature, what: &str, at: TokenId) -> bool {
        let is_present = self.dialect.has(feature);
        if !is_present {
            self.error(at, format!("{what} needs {}, which this device lacks", feature.name()));
        }
        is_present
    }

    /// Whether a part of OpenCL C 2.0 can be used. Some drivers allow that with no `-cl-std`.
    pub(super) fn require_2_0(&mut self, what: &str, at: TokenId) -> bool {
        if self.dialect.version >= Version::V2_0 {
            return true;
        }
        let message = format!("{what} needs -cl-std=CL3.0");
        if self.dialect.is_version_chosen {
            self.error(at, message)
        } else {
            self.unportable(at, message)
        }
        !self.dialect.is_version_chosen
    }

    /// Whether pipes or device-side enqueue can be used. No driver has them before OpenCL C 2.0.
    pub(super) fn require_with_2_0(&mut self, feature: Feature, what: &str, at: TokenId) -> bool {
        if self.require(feature, what, at) && !self.has_with_2_0(feature) {
            self.error(at, format!("{what} needs -cl-std=CL2.0 or CL3.0, with {}", feature.name()));
        }
        self.has_with_2_0(feature)
    }

    pub(super) fn has_with_2_0(&self, feature: Feature) -> bool {
        self.dialect.version >= Version::V2_0 && self.dialect.has(feature)
    }

    /// Whether the built-in that is named at `at` can be used. One of a later version can.
    pub(super) fn pass_gate(&mut self, gate: &Gate, at: TokenId) -> bool {
        match self.dialect.lack(gate) {
            Some(Need::Feature(feature)) => return self.require(feature, &format!("'{}'", self.unit.text(at)), at),
            Some(Need::Version(version)) => {
                let option = if version >= Version::V2_0 { Version::V3_0 } else { version };
                self.unportable(
                    at,
                    format!("'{}' is new in OpenCL C {version}; add -cl-std=CL{option}", self.unit.text(at)),
                );
            }
            None => {}
        }
        true
    }

    /// Whether there can be a value of this type. A `half` that is only pointed to needs nothing.
    pub(super) fn allows_value(&mut self, ty: Type, at: TokenId) -> bool {
        if ty.is_half() && !self.dialect.has(Feature::Fp16) {
            let message = "needs cl_khr_fp16, which this device lacks; use vload_half and vstore_half";
            self.error(at, format!("a value of type '{}' {message}", self.spell(ty)));
            return false;
        }
        true
    }

    /// The same for a value that is declared, written, loaded or stored, for which Clang wants a pragma.
    pub(super) fn allows_written_value(&mut self, ty: Type, at: TokenId) -> bool {
        let is_allowed = self.allows_value(ty, at);
        if is_allowed && ty.is_half() && !ty.is_vector() && !self.has_float16 && !self.unit.pragmas.enables_half_at(at)
        {
            self.unportable(at, "a 'half' value needs '#pragma OPENCL EXTENSION cl_khr_fp16 : enable'");
        }
        is_allowed
    }
}
