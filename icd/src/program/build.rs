//! Building, compiling and linking. Each is done on the calling thread, which then calls the callback.

use super::{Program, cores};
use crate::boundary::*;
use crate::context::Context;
use crate::device::{self, Device};
use cranecl_runtime::compiler::{BuildError, Header};
use cranecl_runtime::{self as runtime, Origin};
use opencl_sys::*;

/// The listed devices, or with no list all of `available`.
fn chosen(available: &[Ref<Device>], devices: List<Handle<Device>>) -> Result<Vec<Ref<Device>>> {
    let listed = devices.optional()?;
    if devices.is_null() {
        return Ok(available.into());
    }
    device::without_repeats(listed.map(|device| device::find_among(available, &device.get()?).cloned()))
}

/// What to do when a step is over.
struct Completion {
    callback: Notify,
    data: UserData,
    invalid_options: cl_int,
    failure: cl_int,
}

impl Completion {
    fn new(callback: Notify, data: UserData, invalid_options: cl_int, failure: cl_int) -> Result<Self> {
        ensure(callback.is_some() || data.is_null(), CL_INVALID_VALUE)?;
        Ok(Self { callback, data, invalid_options, failure })
    }

    fn code(&self, result: std::result::Result<(), runtime::Error>) -> Result<()> {
        result.map_err(|error| match error {
            runtime::Error::Build(BuildError::InvalidOptions) => Error(self.invalid_options),
            runtime::Error::Build(BuildError::Failed) => Error(self.failure),
            other => other.into(),
        })
    }

    /// Whether the step got as far as having an outcome.
    fn began(&self, result: Result<()>) -> bool {
        result.is_ok() || result == Err(Error(self.failure))
    }

    fn announce(&self, program: &Ref<Program>, result: Result<()>) -> Result<()> {
        if self.began(result) {
            notify(self.callback, program.handle(), self.data);
        }
        result
    }
}

pub fn build(
    program: Handle<Program>,
    devices: List<Handle<Device>>,
    options: Text,
    callback: Notify,
    data: UserData,
) -> Result<()> {
    let program = program.get()?;
    let completion = Completion::new(callback, data, CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE)?;
    let devices = cores(&chosen(&program.devices, devices)?);
    let result = program.core.build(&devices, &options.string().unwrap_or_default());
    completion.announce(&program, completion.code(result))
}

pub fn compile(
    program: Handle<Program>,
    devices: List<Handle<Device>>,
    options: Text,
    (headers, header_names): (List<Handle<Program>>, List<Text>),
    callback: Notify,
    data: UserData,
) -> Result<()> {
    let program = program.get()?;
    let completion = Completion::new(callback, data, CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE)?;
    let devices = cores(&chosen(&program.devices, devices)?);
    let header = |(header, name): (Handle<Program>, Text)| {
        let header = member_of(&program.context, header)?;
        let text = header.core.source().ok_or(CL_INVALID_OPERATION)?.into();
        Ok(Header { name: name.string().ok_or(CL_INVALID_VALUE)?, text })
    };
    let headers = headers.optional()?.zip(header_names.optional()?).map(header);
    let headers = headers.collect::<Result<Vec<_>>>()?;
    let result = program.core.compile(&devices, &options.string().unwrap_or_default(), &headers);
    completion.announce(&program, completion.code(result))
}

fn member_of(context: &Ref<Context>, program: Handle<Program>) -> Result<Ref<Program>> {
    let program = program.get()?;
    ensure(program.context == *context, CL_INVALID_CONTEXT).map(|()| program)
}

/// A link that fails still gives a program, which holds the log.
pub fn link(
    context: Handle<Context>,
    devices: List<Handle<Device>>,
    options: Text,
    inputs: List<Handle<Program>>,
    callback: Notify,
    data: UserData,
) -> Result<(RawHandle, Result<()>)> {
    let context = context.get()?;
    let completion = Completion::new(callback, data, CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE)?;
    let devices = chosen(&context.devices, devices)?;
    let inputs = inputs.required()?.map(|input| Ok(member_of(&context, input)?.core.clone()));
    let inputs = inputs.collect::<Result<Vec<_>>>()?;
    let program = Program::new(context, devices, Origin::Link);
    let result = completion.code(program.core.link(&inputs, &options.string().unwrap_or_default()));
    if !completion.began(result) {
        result?;
    }
    let program = Object::new(program);
    Ok((program.handle(), completion.announce(&program, result)))
}
