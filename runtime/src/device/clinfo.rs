//! Turns what `clinfo --json` says of a real device into the keys of a profile. The device's name, vendor and id are
//! left behind, since applications that know them use that vendor's inline assembly.

use super::file::Keys;
use super::keys::LIMITS;
use serde_json::Value;

const TYPE_CPU: u64 = 1 << 1;
const TYPE_GPU: u64 = 1 << 2;
const FP_DENORM: u64 = 1 << 0;
const FP_EXACT_DIVISION: u64 = 1 << 7;
const QUEUE_OUT_OF_ORDER: u64 = 1 << 0;
const EXEC_NATIVE_KERNEL: u64 = 1 << 1;
const SVM_LEVELS: [(u64, &str); 3] = [(1 << 2, "system"), (1 << 1, "fine"), (1 << 0, "coarse")];
/// The first that is answered gives the sub-group size.
const WIDTHS: [&str; 4] = [
    "CL_DEVICE_WARP_SIZE_NV",
    "CL_DEVICE_WAVEFRONT_WIDTH_AMD",
    "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE",
    "CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE",
];
/// What OpenCL 2.x has without listing it.
const FEATURES_OF_2_0: [&str; 9] = [
    "__opencl_c_generic_address_space",
    "__opencl_c_program_scope_global_variables",
    "__opencl_c_work_group_collective_functions",
    "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_atomic_scope_all_devices",
    "__opencl_c_pipes",
    "__opencl_c_device_enqueue",
];

/// `number` counts the file's devices from 0. It may be absent if there is one device, or one GPU.
pub fn keys(json: &str, number: Option<usize>) -> Result<Keys, String> {
    let all: Value = serde_json::from_str(json).map_err(|error| format!("it is not JSON: {error}"))?;
    let platforms = all["devices"].as_array().into_iter().flatten();
    let devices = Vec::from_iter(platforms.flat_map(|platform| platform["online"].as_array()).flatten().map(Device));
    let gpus = Vec::from_iter(devices.iter().filter(|device| device.has("CL_DEVICE_TYPE", TYPE_GPU)));
    let device = match (number, &devices[..], &gpus[..]) {
        (_, [], _) => return Err("it lists no device, as `clinfo --json` would".into()),
        (Some(number), ..) => devices.get(number),
        (None, [only], _) | (None, _, &[only]) => Some(only),
        _ => None,
    };
    let choices = || {
        let choice = |(number, device): (_, &Device)| format!("':{number}' for {}", device.0["CL_DEVICE_NAME"]);
        format!("after its name, write {}", Vec::from_iter(devices.iter().enumerate().map(choice)).join(" or "))
    };
    device.ok_or_else(choices)?.keys()
}

struct Device<'a>(&'a Value);

impl Device<'_> {
    /// Absent for zero, which stands for a feature that the device lacks.
    fn number(&self, query: &str) -> Option<u64> {
        self.0[query].as_u64().or(self.0[query]["raw"].as_u64()).filter(|&number| number > 0)
    }

    fn has(&self, query: &str, bit: u64) -> bool {
        self.number(query).is_some_and(|bits| bits & bit != 0)
    }

    fn is(&self, query: &str) -> bool {
        self.0[query] == true
    }

    fn text(&self, query: &str) -> &str {
        self.0[query].as_str().unwrap_or_default()
    }

    fn keys(&self) -> Result<Keys, String> {
        let version = self.text("CL_DEVICE_VERSION").split(' ').nth(1).ok_or("the device has no CL_DEVICE_VERSION")?;
        let kind = match self.number("CL_DEVICE_TYPE").ok_or("the device has no CL_DEVICE_TYPE")? {
            bits if bits & TYPE_GPU != 0 => "gpu",
            bits if bits & TYPE_CPU != 0 => "cpu",
            _ => "accelerator",
        };
        let svm = SVM_LEVELS.iter().find(|(bit, _)| self.has("CL_DEVICE_SVM_CAPABILITIES", *bit));
        let is_version_2 = version.starts_with("2.");
        let queues = ["CL_DEVICE_QUEUE_ON_HOST_PROPERTIES", "CL_DEVICE_QUEUE_PROPERTIES"];
        let switches = [
            ("denormals", self.has("CL_DEVICE_SINGLE_FP_CONFIG", FP_DENORM)),
            ("exact_division", self.has("CL_DEVICE_SINGLE_FP_CONFIG", FP_EXACT_DIVISION)),
            ("non_uniform_groups", is_version_2 || self.is("CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT")),
            ("out_of_order_queues", queues.iter().any(|query| self.has(query, QUEUE_OUT_OF_ORDER))),
            ("partitions", self.0["CL_DEVICE_PARTITION_PROPERTIES"].to_string().contains("EQUALLY")),
            ("native_kernels", self.has("CL_DEVICE_EXECUTION_CAPABILITIES", EXEC_NATIVE_KERNEL)),
        ];
        let words = [
            ("name", "cranecl imported device"),
            ("type", kind),
            ("version", version),
            ("memory", if self.is("CL_DEVICE_HOST_UNIFIED_MEMORY") { "host" } else { "own" }),
            ("svm", svm.map_or("none", |(_, level)| level)),
        ];
        let least = |queries: &[&str]| queries.iter().filter_map(|query| self.number(query)).min();
        let numbers = LIMITS.iter().map(|limit| (limit.key, least(limit.queries))).chain([
            ("sub_group_size", WIDTHS.iter().find_map(|query| self.number(query))),
            ("sub_buffer_alignment", self.number("CL_DEVICE_MEM_BASE_ADDR_ALIGN").map(|bits| bits.div_ceil(8))),
        ]);
        let sizes = self.0["CL_DEVICE_MAX_WORK_ITEM_SIZES"].as_array().and_then(|sizes| sizes.get(..3));

        let mut keys = Keys::new();
        keys.extend(words.map(|(key, word)| (key.into(), word.into())));
        keys.extend(switches.map(|(key, is_on)| (key.into(), is_on.into())));
        keys.extend(numbers.filter_map(|(key, number)| Some((key.into(), number?.into()))));
        keys.extend(sizes.map(|sizes| ("work_item_sizes".into(), sizes.into())));
        keys.insert("features".into(), self.features(is_version_2).into());
        Ok(keys)
    }

    fn features(&self, is_version_2: bool) -> Vec<&str> {
        let mut names = Vec::from_iter(self.text("CL_DEVICE_EXTENSIONS").split_whitespace());
        let of_language = self.0["CL_DEVICE_OPENCL_C_FEATURES"].as_object().into_iter().flatten();
        names.extend(of_language.map(|(name, _)| name.as_str()));
        names.extend(FEATURES_OF_2_0.iter().filter(|_| is_version_2));
        let by_query = [
            ("__opencl_c_images", self.is("CL_DEVICE_IMAGE_SUPPORT")),
            ("__opencl_c_read_write_images", self.number("CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS").is_some()),
            ("__opencl_c_subgroups", self.number("CL_DEVICE_MAX_NUM_SUB_GROUPS").is_some()),
            ("cl_khr_il_program", self.text("CL_DEVICE_IL_VERSION").contains("SPIR-V")),
        ];
        names.extend(by_query.iter().filter(|(_, is_present)| *is_present).map(|(name, _)| name));
        names
    }
}
