//! As much of OpenCL as the command uses, called through a driver's dispatch table so that no loader is needed.
//!
//! Nothing is released: the process ends soon.

use crate::cli::Listing;
use crate::driver::{self, TemporaryDriver};
use anyhow::{Context as _, Result, ensure};
use libloading::Library;
use opencl_sys::cl_icd::_cl_icd_dispatch;
use opencl_sys::*;
use std::ffi::{CStr, CString, c_char, c_void};
use std::path::Path;
use std::ptr::{null, null_mut};

type GetPlatforms = unsafe extern "C" fn(cl_uint, *mut cl_platform_id, *mut cl_uint) -> cl_int;
type GetFunction = unsafe extern "C" fn(*const c_char) -> Option<GetPlatforms>;
type GetText = unsafe extern "C" fn(*mut c_void, cl_uint, usize, *mut c_void, *mut usize) -> cl_int;

/// Calls a function of the platform's table.
macro_rules! call {
    ($platform:expr, $name:ident($($argument:expr),*)) => {{
        let function = $platform.table.$name.context(concat!("the driver lacks ", stringify!($name)))?;
        // SAFETY: this module passes only handles that the platform made, and memory of the sizes that it states.
        unsafe { function($($argument),*) }
    }};
}

/// Calls a function that gives an error code.
macro_rules! check {
    ($platform:expr, $name:ident($($argument:expr),*)) => {
        succeeded(stringify!($name), call!($platform, $name($($argument),*)))
    };
}

/// Calls a function that gives a handle, and whose last parameter takes an error code.
macro_rules! create {
    ($platform:expr, $name:ident($($argument:expr),*)) => {{
        let mut code = CL_SUCCESS;
        let handle = call!($platform, $name($($argument,)* &mut code));
        succeeded(stringify!($name), code).map(|()| handle)
    }};
}

fn succeeded(function: &str, code: cl_int) -> Result<()> {
    ensure!(code == CL_SUCCESS, "{function} gave the error {code}");
    Ok(())
}

/// Asks a `clGet*Info` function for a size, and then for the text.
fn text(query: impl Fn(usize, *mut c_void, *mut usize) -> Result<()>) -> Result<String> {
    let mut size = 0;
    query(0, null_mut(), &mut size)?;
    let mut bytes = vec![0u8; size];
    query(size, bytes.as_mut_ptr().cast(), null_mut())?;
    Ok(String::from_utf8_lossy(&bytes).trim_end_matches('\0').into())
}

/// A loader or a driver, which stays loaded.
pub struct Provider(GetPlatforms);

impl Provider {
    pub fn load(path: &Path) -> Result<Self> {
        // SAFETY: the library is one that any OpenCL program here would load, and the functions have the types that
        // the specification gives to their names.
        unsafe {
            let library = &*Box::leak(Box::new(Library::new(path)?));
            let get_function = library.get::<GetFunction>("clGetExtensionFunctionAddress").ok();
            let as_driver = get_function.and_then(|get_function| get_function(c"clIcdGetPlatformIDsKHR".as_ptr()));
            let as_loader = || library.get::<GetPlatforms>("clGetPlatformIDs").ok().map(|function| *function);
            as_driver.or_else(as_loader).map(Self).context("the library is no OpenCL driver")
        }
    }

    pub fn code_address(&self) -> *const c_void {
        self.0 as _
    }

    pub fn platforms(&self) -> Result<Vec<Platform>> {
        let mut count = 0;
        // SAFETY: the call only writes the count.
        match unsafe { self.0(0, null_mut(), &mut count) } {
            CL_SUCCESS | CL_PLATFORM_NOT_FOUND_KHR if count == 0 => return Ok(Vec::new()),
            code => succeeded("clGetPlatformIDs", code)?,
        }
        let mut ids = vec![null_mut(); count as usize];
        // SAFETY: there is room for `count` handles.
        succeeded("clGetPlatformIDs", unsafe { self.0(count, ids.as_mut_ptr(), null_mut()) })?;
        // SAFETY: by `cl_khr_icd` a handle points to a pointer to the table, which lasts as long as the library.
        Ok(ids.into_iter().map(|id| Platform { id, table: unsafe { *id.cast() } }).collect())
    }
}

#[derive(Clone, Copy)]
pub struct Platform {
    id: cl_platform_id,
    table: &'static _cl_icd_dispatch,
}

impl Platform {
    pub fn name(self) -> Result<String> {
        text(|size, to, size_out| check!(self, clGetPlatformInfo(self.id, CL_PLATFORM_NAME, size, to, size_out)))
    }
}

/// The device of the driver that this command carries, with a context and a queue.
pub struct Device {
    platform: Platform,
    id: cl_device_id,
    context: cl_context,
    queue: cl_command_queue,
}

pub struct Program {
    id: cl_program,
    pub is_built: bool,
    pub log: String,
}

pub struct Kernel(cl_kernel);

impl Device {
    pub fn open() -> Result<Self> {
        // The driver looks in its folder for settings, so the folder stays ours until it has started.
        let temporary;
        let provider = match driver::lent_library() {
            Some(library) => Provider::load(&library),
            None => {
                temporary = TemporaryDriver::new()?;
                Provider::load(&temporary.library())
            }
        };
        let provider = provider.context("can't load the driver")?;
        let platform = *provider.platforms()?.first().context("the driver offers no platform")?;
        let mut id = null_mut();
        check!(platform, clGetDeviceIDs(platform.id, CL_DEVICE_TYPE_DEFAULT, 1, &mut id, null_mut()))?;
        let context = create!(platform, clCreateContext(null(), 1, &id, None, null_mut()))?;
        let queue = create!(platform, clCreateCommandQueue(context, id, 0))?;
        Ok(Self { platform, id, context, queue })
    }

    /// In place of [`Self::open`], since the driver reads its variables once.
    pub fn open_with(variables: &[(&str, &str)]) -> Result<Self> {
        for (name, value) in variables {
            // SAFETY: the command has one thread until it has loaded the driver.
            unsafe { std::env::set_var(name, value) };
        }
        Self::open()
    }

    pub fn text(&self, name: cl_device_info) -> Result<String> {
        text(|size, to, size_out| check!(self.platform, clGetDeviceInfo(self.id, name, size, to, size_out)))
    }

    pub fn compute_units(&self) -> Result<u32> {
        let mut units = 0u32;
        check!(
            self.platform,
            clGetDeviceInfo(self.id, CL_DEVICE_MAX_COMPUTE_UNITS, 4, (&raw mut units).cast(), null_mut())
        )?;
        Ok(units)
    }

    /// The source must not be empty, as a length of zero means a C string.
    pub fn build(&self, source: &[u8], options: &str) -> Result<Program> {
        ensure!(!source.is_empty(), "the source is empty");
        let id = create!(
            self.platform,
            clCreateProgramWithSource(self.context, 1, &mut source.as_ptr().cast(), &source.len())
        )?;
        self.build_program(id, options)
    }

    pub fn build_spirv(&self, module: &[u8], options: &str) -> Result<Program> {
        let id = create!(self.platform, clCreateProgramWithIL(self.context, module.as_ptr().cast(), module.len()));
        self.build_program(id.context("the SPIR-V module is cut short")?, options)
    }

    fn build_program(&self, id: cl_program, options: &str) -> Result<Program> {
        let options = CString::new(options)?;
        let code = call!(self.platform, clBuildProgram(id, 0, null(), options.as_ptr(), None, null_mut()));
        let log = text(|size, to, size_out| {
            check!(self.platform, clGetProgramBuildInfo(id, self.id, CL_PROGRAM_BUILD_LOG, size, to, size_out))
        })?;
        if log.is_empty() {
            succeeded("clBuildProgram", code)?;
        }
        Ok(Program { id, is_built: code == CL_SUCCESS, log })
    }

    pub fn kernel_names(&self, program: &Program) -> Result<Vec<String>> {
        let names = text(|size, to, size_out| {
            check!(self.platform, clGetProgramInfo(program.id, CL_PROGRAM_KERNEL_NAMES, size, to, size_out))
        })?;
        Ok(names.split_terminator(';').map(String::from).collect())
    }

    pub fn kernel(&self, program: &Program, name: &str) -> Result<Kernel> {
        let name = CString::new(name)?;
        create!(self.platform, clCreateKernel(program.id, name.as_ptr())).map(Kernel)
    }

    pub fn listing(&self, kernel: &Kernel, listing: Listing) -> Result<String> {
        self.own_query(c"clGetKernelListingCRANECL", kernel.0, listing as cl_uint)
    }

    /// As TOML.
    pub fn profile(&self) -> Result<String> {
        self.own_query(c"clGetDeviceProfileCRANECL", self.id, 0)
    }

    /// Calls a function of cranecl's own that answers like a `clGet*Info` one.
    fn own_query(&self, name: &CStr, object: *mut c_void, query: cl_uint) -> Result<String> {
        let address = call!(self.platform, clGetExtensionFunctionAddressForPlatform(self.platform.id, name.as_ptr()));
        // SAFETY: the driver's function of this name has this type.
        let function = unsafe { std::mem::transmute::<*mut c_void, Option<GetText>>(address) };
        let function = function.with_context(|| format!("the driver lacks {name:?}"))?;
        text(|size, to, size_out| {
            // SAFETY: the object is this driver's, and `text` passes memory of the size that it states.
            succeeded(&name.to_string_lossy(), unsafe { function(object, query, size, to, size_out) })
        })
    }

    /// Runs a kernel whose one argument is an output buffer, with one work-item for each of its words.
    pub fn fill(&self, kernel: &Kernel, size: [usize; 2]) -> Result<Vec<u32>> {
        let mut words = vec![0u32; size[0] * size[1]];
        let (bytes, to) = (size_of_val(&words[..]), words.as_mut_ptr().cast());
        let (platform, queue) = (self.platform, self.queue);
        let buffer = create!(platform, clCreateBuffer(self.context, CL_MEM_WRITE_ONLY, bytes, null_mut()))?;
        check!(platform, clSetKernelArg(kernel.0, 0, size_of::<cl_mem>(), (&raw const buffer).cast()))?;
        check!(
            platform,
            clEnqueueNDRangeKernel(queue, kernel.0, 2, null(), size.as_ptr(), null(), 0, null(), null_mut())
        )?;
        check!(platform, clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, to, 0, null(), null_mut()))?;
        Ok(words)
    }
}
