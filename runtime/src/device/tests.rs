use super::file::Reading;
use super::*;
use cranecl_compiler::ir::{ApiVersion, Feature};

/// In the form that clinfo 3.0 gives, with made-up devices.
const CLINFO: &str = r#"{"devices": [
    {"online": [{"CL_DEVICE_NAME": "Acme CPU", "CL_DEVICE_VERSION": "OpenCL 1.1 Acme", "CL_DEVICE_TYPE": {"raw": 2},
                 "CL_DEVICE_HOST_UNIFIED_MEMORY": true, "CL_DEVICE_IMAGE2D_MAX_WIDTH": 0}]},
    {"online": [{"CL_DEVICE_NAME": "Acme 9000", "CL_DEVICE_VENDOR": "Acme", "CL_DEVICE_VENDOR_ID": 4318,
                 "CL_DEVICE_VERSION": "OpenCL 2.1 Acme", "CL_DEVICE_TYPE": {"raw": 4}, "CL_DEVICE_IMAGE_SUPPORT": true,
                 "CL_DEVICE_IMAGE2D_MAX_WIDTH": 32768, "CL_DEVICE_WAVEFRONT_WIDTH_AMD": 64,
                 "CL_DEVICE_MEM_BASE_ADDR_ALIGN": 2048, "CL_DEVICE_SVM_CAPABILITIES": {"raw": 3},
                 "CL_DEVICE_EXTENSIONS": "cl_khr_fp64 cl_khr_subgroups cl_acme_assembly "}]}]}"#;

fn read(text: &str) -> Result<Reading, String> {
    file::read(&file::parse(text)?)
}

#[test]
fn built_in_profiles_lose_nothing_and_read_back_as_written() {
    for text in [
        include_str!("built_in/gpu.toml"),
        include_str!("built_in/mobile-gpu.toml"),
        include_str!("built_in/minimal.toml"),
        "base = 'cpu'",
    ] {
        let first = read(text).unwrap();
        let again = read(&first.profile.to_toml()).unwrap();
        assert_eq!((first.notes, again.notes), (vec![], vec![]));
        assert_eq!(first.profile.to_toml(), again.profile.to_toml());
        assert_eq!(first.profile.description, again.profile.description);
        assert_eq!((&*first.profile.vendor, first.profile.vendor_id), ("cranecl", 0));
    }
    assert_eq!(read("base = 'cpu'").unwrap().profile.description.features, Profile::cpu().description.features);
}

#[test]
fn a_file_of_the_first_release_keeps_its_meaning() {
    let Reading { profile, notes } = read(include_str!("sample.toml")).unwrap();
    assert_eq!((profile.to_toml().as_str(), notes), (include_str!("sample.toml"), vec![]));
}

#[test]
fn a_profile_is_cut_down_and_says_how() {
    let text = "version = '3.1'\nsvm = 'fine'\nlocal_memory = '1 GiB'\nsub_group_size = 128\nwork_item_sizes = [2048, 8, 8]
                add = ['cl_khr_gl_sharing', 'cl_intel_subgroups_char']\nremove = ['__opencl_c_images', '__opencl_c_fp64']";
    let Reading { profile, notes } = read(text).unwrap();
    let expected = [
        "local_memory is 262144, not 1073741824",
        "sub_group_size is 64, not 128",
        "work_item_sizes is [1024, 8, 8], not [2048, 8, 8]",
        "dropped what cranecl does not implement: cl_khr_gl_sharing",
        "dropped what needs cl_intel_subgroups: cl_intel_subgroups_char",
        r#"version is "3.0", not "3.1", which demands cl_khr_extended_bit_ops"#,
        r#"svm is "coarse", not "fine": the device has memory of its own"#,
    ];
    assert_eq!(notes, expected);
    assert!(
        [Feature::Fp64, Feature::DepthImages, Feature::WritableImage3d]
            .iter()
            .all(|&gone| !profile.description.supports(gone))
    );
}

#[test]
fn a_mistake_is_named() {
    for (text, message) in [
        ("\nlocal_memory = ", "line 2: "),
        ("local_memroy = 1", r#"there is no key "local_memroy"; there are base, name,"#),
        ("local_memory = '1 kB'", "local_memory must be a number of bytes"),
        ("work_group_size = 0", "work_group_size must be a number above 0"),
        ("work_group_size = -1", "work_group_size must be a number above 0"),
        ("work_item_sizes = [1, 2]", "work_item_sizes must be three numbers"),
        ("version = 3.0", r#"version must be one of "1.2", "#),
        ("base = 'other.toml'", "base must be cpu, gpu,"),
        (r#"name = "a\u0000b""#, "name must be a line"),
        ("remove = ['cl_khr_fp46']", r#"remove has "cl_khr_fp46""#),
        ("[features]", "features must be a list"),
    ] {
        let error = read(text).err().unwrap();
        assert!(error.starts_with(message), "{error}");
    }
    assert!(read(&format!("add = {}", "[".repeat(100_000))).is_err());
}

#[test]
fn an_import_takes_the_gpu_and_leaves_its_identity() {
    let Reading { profile, notes } = file::read(&clinfo::keys(CLINFO, None).unwrap()).unwrap();
    assert!(!profile.to_toml().contains("Acme") && profile.vendor_id == 0);
    let description = &profile.description;
    assert_eq!(
        (description.version, description.sub_group_size, profile.sub_buffer_alignment),
        (ApiVersion::V3_0, 64, 256)
    );
    assert!(
        [Feature::DoubleType, Feature::SubGroups, Feature::GenericAddressSpace, Feature::Pipes, Feature::DeviceEnqueue]
            .iter()
            .all(|&kept| description.supports(kept))
    );
    let dropped = "dropped what cranecl does not implement: cl_acme_assembly cl_khr_subgroups";
    assert_eq!(notes[..3], [r#"version is "3.0", not "2.1""#, "image_2d_size is 16384, not 32768", dropped]);

    let other = file::read(&clinfo::keys(CLINFO, Some(0)).unwrap()).unwrap().profile;
    assert_eq!(
        (other.kind, other.memory_place, other.description.version),
        (DeviceKind::Cpu, MemoryPlace::Host, ApiVersion::V1_2)
    );
    let error = clinfo::keys(CLINFO, Some(2)).unwrap_err();
    assert_eq!(error, r#"after its name, write ':0' for "Acme CPU" or ':1' for "Acme 9000""#);
    assert!(clinfo::keys("[1]", None).unwrap_err().starts_with("it lists no device"));
}
