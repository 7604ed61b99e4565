//! The loader's functions, by name.

use libloading::Library;
use opencl_sys::cl_icd::_cl_icd_dispatch;
use opencl_sys::*;
use std::ffi::c_void;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::sync::LazyLock;

/// The library under test.
pub const DRIVER: &str = env!("DRIVER_LIBRARY");

/// Calls a function of the loader. The test answers for the pointers that it passes.
macro_rules! cl {
    ($name:ident($($argument:expr),* $(,)?)) => {{
        let function = $crate::harness::function(stringify!($name), |table| table.$name);
        #[allow(unused_unsafe)]
        // SAFETY: a test passes pointers as the specification asks, or ones that the driver must refuse unread.
        unsafe { function($($argument),*) }
    }};
}

/// A folder that registers only the driver under test.
pub fn vendors() -> &'static Path {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("vendors");
        std::fs::create_dir_all(&folder).unwrap();
        // Other test processes may be reading it.
        let file = tempfile::NamedTempFile::new_in(&folder).unwrap();
        std::fs::write(&file, format!("{DRIVER}\n")).unwrap();
        file.persist(folder.join("cranecl.icd")).unwrap();
        folder
    });
    &FOLDER
}

/// The variable that selects the driver under test, its value, and the variable to clear.
pub fn selection() -> (&'static str, &'static Path, &'static str) {
    if cfg!(windows) {
        ("OCL_ICD_FILENAMES", DRIVER.as_ref(), "OCL_ICD_VENDORS")
    } else {
        ("OCL_ICD_VENDORS", vendors(), "OCL_ICD_FILENAMES")
    }
}

/// The loader's function of this name, with the type that the dispatch table gives it.
pub fn function<F: Copy>(name: &str, _slot: fn(&_cl_icd_dispatch) -> Option<F>) -> F {
    static LOADER: LazyLock<Library> = LazyLock::new(|| {
        // SAFETY: Rust's readers of the environment take a lock, and the C code that reads it is not loaded yet.
        unsafe {
            if !super::is_own_process() {
                let (variable, value, other_variable) = selection();
                std::env::set_var(variable, value);
                std::env::remove_var(other_variable);
            }
            Library::new(if cfg!(windows) { "OpenCL.dll" } else { "libOpenCL.so.1" })
                .expect("an OpenCL loader is installed; .ci/run installs Debian's")
        }
    });
    // SAFETY: the type is that of the function's slot.
    *unsafe { LOADER.get::<F>(name) }.unwrap_or_else(|error| panic!("{name}: {error}"))
}

/// The handle from a function that reports through `errcode_ret`, or its error code.
pub fn created<T>(create: impl FnOnce(*mut cl_int) -> T) -> Result<T, cl_int> {
    let mut code = cl_int::MAX;
    let handle = create(&mut code);
    if code == CL_SUCCESS { Ok(handle) } else { Err(code) }
}

/// The whole answer of a `clGet*Info` function, which is given its last three arguments.
pub fn info<T: Plain>(query: impl Fn(usize, *mut c_void, *mut usize) -> cl_int) -> Vec<T> {
    let mut bytes = 0;
    assert_eq!(query(0, null_mut(), &mut bytes), CL_SUCCESS);
    assert_eq!(bytes % size_of::<T>(), 0);
    let mut answer = vec![T::default(); bytes / size_of::<T>()];
    assert_eq!(query(bytes, answer.as_mut_ptr().cast(), null_mut()), CL_SUCCESS);
    answer
}

pub fn info_text(query: impl Fn(usize, *mut c_void, *mut usize) -> cl_int) -> String {
    let mut bytes = info::<u8>(query);
    assert_eq!(bytes.pop(), Some(0));
    String::from_utf8(bytes).unwrap()
}

/// A type with no padding, for which any bytes are a value.
pub trait Plain: Copy + Default + 'static {
    fn bytes(values: &[Self]) -> &[u8] {
        // SAFETY: the types below have no padding.
        unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
    }
}

macro_rules! plain {
    ($($type:ty),*) => { $(impl Plain for $type {})* };
}
plain!(i8, u8, i16, u16, i32, u32, i64, u64, isize, usize, f32, f64, *mut c_void);

impl<T: Plain, const N: usize> Plain for [T; N] where Self: Default {}
