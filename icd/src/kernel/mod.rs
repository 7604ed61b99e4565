//! Making kernels, and asking about them.

pub mod argument;
pub mod groups;
pub mod pointers;

use crate::boundary::*;
use crate::device::Device;
use crate::program::Program;
use cranecl_runtime as runtime;
use cranecl_runtime::compiler::{Listing, host};
use opencl_sys::*;

#[derive(Clone)]
pub struct Kernel {
    pub core: runtime::Kernel,
    pub program: Ref<Program>,
}

impl Kind for Kernel {
    const INVALID: cl_int = CL_INVALID_KERNEL;
    const NAME: Option<&str> = Some("kernel");
}

impl Kernel {
    fn new(program: &Ref<Program>, name: &str) -> Result<Self> {
        Ok(Self { core: runtime::Kernel::new(&program.core, name)?, program: program.clone() })
    }

    /// A null device stands for the program's only one.
    pub fn device(&self, device: Handle<Device>) -> Result<&Ref<Device>> {
        match &self.program.devices[..] {
            [only] if device.is_null() => Ok(only),
            _ => self.program.device(&device.get()?),
        }
    }
}

pub fn create(program: Handle<Program>, name: Text) -> Result<Ref<Kernel>> {
    Kernel::new(&program.get()?, &name.string().ok_or(CL_INVALID_VALUE)?).map(Object::new)
}

pub fn create_all(program: Handle<Program>, list: Room<RawHandle>) -> Result<()> {
    let program = program.get()?;
    // Kernels that differ between devices are left out.
    let kernels: Vec<_> = program.core.kernel_names()?.iter().flat_map(|name| Kernel::new(&program, name)).collect();
    ensure(list.holds(kernels.len()), CL_INVALID_VALUE)?;
    list.fill(kernels.into_iter().map(|kernel| Object::new(kernel).handle()));
    Ok(())
}

pub fn clone(kernel: Handle<Kernel>) -> Result<Ref<Kernel>> {
    Ok(Object::new(Kernel::clone(&*kernel.get()?)))
}

pub fn info(kernel: Handle<Kernel>, query: cl_uint, reply: Reply) -> Result<()> {
    let kernel = kernel.get()?;
    let declaration = kernel.core.declaration();
    match query {
        CL_KERNEL_FUNCTION_NAME => reply.text(&declaration.name),
        CL_KERNEL_NUM_ARGS => reply.uint(declaration.info.params.len() as cl_uint),
        CL_KERNEL_REFERENCE_COUNT => reply.uint(kernel.references()),
        CL_KERNEL_CONTEXT => reply.value(kernel.program.context.handle()),
        CL_KERNEL_PROGRAM => reply.value(kernel.program.handle()),
        CL_KERNEL_ATTRIBUTES => reply.text(&declaration.info.attributes),
        _ => Err(Error(CL_INVALID_VALUE)),
    }
}

/// `clGetKernelListingCRANECL`.
pub fn listing(kernel: Handle<Kernel>, query: cl_uint, reply: Reply) -> Result<()> {
    const LISTINGS: [Listing; 4] = [Listing::Ir, Listing::OptimisedIr, Listing::MachineCode, Listing::Explanation];
    let kernel = kernel.get()?;
    let listing = *LISTINGS.get(query as usize).ok_or(CL_INVALID_VALUE)?;
    let text = host::isolated(|| kernel.core.declaration().listing(listing)).flatten();
    reply.text(text.map_err(runtime::Error::from)?)
}
