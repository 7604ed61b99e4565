//! Making programs, and asking about them.

pub mod build;
pub mod spirv;

use crate::boundary::*;
use crate::context::Context;
use crate::device::{self, Device};
use cranecl_runtime::compiler::{Binary, BinaryKind};
use cranecl_runtime::{self as runtime, Build, BuildStatus, Origin, Spirv};
use opencl_sys::*;
use std::sync::Arc;

pub struct Program {
    pub core: Arc<runtime::Program>,
    pub context: Ref<Context>,
    pub devices: Vec<Ref<Device>>,
}

impl Kind for Program {
    const INVALID: cl_int = CL_INVALID_PROGRAM;
    const NAME: Option<&str> = Some("program");
}

fn cores(devices: &[Ref<Device>]) -> Vec<Arc<runtime::Device>> {
    devices.iter().map(|device| device.core.clone()).collect()
}

impl Program {
    fn new(context: Ref<Context>, devices: Vec<Ref<Device>>, origin: Origin) -> Self {
        Self { core: runtime::Program::new(context.core.clone(), cores(&devices), origin), context, devices }
    }

    /// The device of this program that `device` stands for.
    pub fn device(&self, device: &Ref<Device>) -> Result<&Ref<Device>> {
        device::find_among(&self.devices, device)
    }

    fn build_for(&self, device: &Ref<Device>) -> Result<Build> {
        Ok(self.core.build_for(&self.device(device)?.core).ok_or(CL_INVALID_DEVICE)?)
    }

    /// One for each device. It is empty where nothing has been built.
    fn binaries(&self) -> Vec<Vec<u8>> {
        let binary = |device| Some(self.build_for(device).ok()?.binary?.to_bytes());
        self.devices.iter().map(|device| binary(device).unwrap_or_default()).collect()
    }
}

#[expect(unsafe_code, reason = "only it knows how far a pointer reaches")]
pub fn create_with_source(
    context: Handle<Context>,
    (pieces, lengths): (List<Address>, List<usize>),
) -> Result<Ref<Program>> {
    let context = context.get()?;
    let mut source = Vec::new();
    for (piece, length) in pieces.required()?.zip(lengths.iter().chain(std::iter::repeat(0))) {
        source.try_reserve(length).map_err(|_| CL_OUT_OF_HOST_MEMORY)?;
        // SAFETY: the application gave a piece of that length, or with none a terminated string.
        let piece = unsafe { if length == 0 { piece.terminated() } else { piece.bytes(length) } };
        let piece = piece.ok_or(CL_INVALID_VALUE)?;
        // Applications often count a piece's terminator, or all of the array that it lies in.
        let end = piece.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        source.extend_from_slice(&piece[..end]);
    }
    let devices = context.devices.clone();
    Ok(Object::new(Program::new(context, devices, Origin::Source(source))))
}

/// Reads a list of a context's devices that must not be empty.
fn listed_devices(context: &Context, devices: List<Handle<Device>>) -> Result<Vec<Ref<Device>>> {
    let member = |device: Ref<Device>| device::find_among(&context.devices, &device).map(drop).map(|()| device);
    devices.required()?.map(|device| member(device.get()?)).collect()
}

#[expect(unsafe_code, reason = "only it knows how far a pointer reaches")]
pub fn create_with_binary(
    context: Handle<Context>,
    (devices, lengths, binaries, statuses): (List<Handle<Device>>, List<usize>, List<Address>, Room<cl_int>),
) -> Result<Ref<Program>> {
    let context = context.get()?;
    let devices = listed_devices(&context, devices)?;
    let open = |(bytes, length): (Address, usize)| {
        // SAFETY: the application gave a binary of that length.
        let bytes = unsafe { bytes.bytes(length) }.filter(|bytes| !bytes.is_empty()).ok_or(CL_INVALID_VALUE)?;
        Binary::from_bytes(bytes).map(Arc::new).ok_or(CL_INVALID_BINARY)
    };
    let opened: Vec<_> = binaries.required()?.zip(lengths.required()?).map(open).collect();
    statuses.fill(opened.iter().map(|binary| *binary.as_ref().err().unwrap_or(&CL_SUCCESS)));
    let binaries = opened.into_iter().collect::<std::result::Result<_, _>>()?;
    Ok(Object::new(Program::new(context, devices, Origin::Binaries(binaries))))
}

/// The device has no built-in kernels, so every name is unknown.
pub fn create_with_built_in_kernels(
    context: Handle<Context>,
    devices: List<Handle<Device>>,
    _names: Text,
) -> Result<Ref<Program>> {
    listed_devices(&*context.get()?, devices)?;
    Err(Error(CL_INVALID_VALUE))
}

#[expect(unsafe_code, reason = "only it knows how far a pointer reaches")]
pub fn info(program: Handle<Program>, query: cl_uint, reply: Reply) -> Result<()> {
    let program = program.get()?;
    match query {
        CL_PROGRAM_REFERENCE_COUNT => reply.uint(program.references()),
        CL_PROGRAM_CONTEXT => reply.value(program.context.handle()),
        CL_PROGRAM_NUM_DEVICES => reply.uint(program.devices.len() as cl_uint),
        CL_PROGRAM_DEVICES => reply.list(&device::handles(&program.devices)),
        CL_PROGRAM_SOURCE => reply.text(program.core.source().unwrap_or_default()),
        CL_PROGRAM_IL => reply.list(program.core.spirv().map_or(&[], Spirv::bytes)),
        CL_PROGRAM_BINARY_SIZES => reply.list(&program.binaries().iter().map(Vec::len).collect::<Vec<_>>()),
        CL_PROGRAM_BINARIES => {
            for (target, binary) in reply.targets(program.devices.len())?.into_iter().zip(program.binaries()) {
                // SAFETY: the application gave room for the sizes that `CL_PROGRAM_BINARY_SIZES` reports.
                unsafe { target.write(&binary) };
            }
            Ok(())
        }
        CL_PROGRAM_NUM_KERNELS => reply.size(program.core.kernel_names()?.len()),
        CL_PROGRAM_KERNEL_NAMES => reply.text(program.core.kernel_names()?.join(";")),
        CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT | CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT => {
            program.core.kernel_names()?;
            reply.flag(false)
        }
        _ => Err(Error(CL_INVALID_VALUE)),
    }
}

pub fn build_info(program: Handle<Program>, device: Handle<Device>, query: cl_uint, reply: Reply) -> Result<()> {
    let build = program.get()?.build_for(&device.get()?)?;
    match query {
        CL_PROGRAM_BUILD_STATUS => reply.value(match build.status {
            BuildStatus::None => CL_BUILD_NONE,
            BuildStatus::InProgress => CL_BUILD_IN_PROGRESS,
            BuildStatus::Failed => CL_BUILD_ERROR,
            BuildStatus::Succeeded => CL_BUILD_SUCCESS,
        }),
        CL_PROGRAM_BUILD_OPTIONS => reply.text(&*build.options),
        CL_PROGRAM_BUILD_LOG => reply.text(&*build.log),
        CL_PROGRAM_BINARY_TYPE => reply.uint(match build.binary.map(|binary| binary.kind()) {
            None => CL_PROGRAM_BINARY_TYPE_NONE,
            Some(BinaryKind::Object) => CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
            Some(BinaryKind::Library) => CL_PROGRAM_BINARY_TYPE_LIBRARY,
            Some(BinaryKind::Executable) => CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
        }),
        CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE => reply.size(build.variable_bytes as usize),
        _ => Err(Error(CL_INVALID_VALUE)),
    }
}
