//! Programs from SPIR-V, and the device queries about it.

use super::Program;
use crate::boundary::*;
use crate::context::Context;
use crate::device::Device;
use cranecl_runtime::compiler::spirv::support;
use cranecl_runtime::{ApiExtension, Origin, Spirv};
use opencl_sys::*;
use std::ffi::CStr;

const LANGUAGE: &str = "SPIR-V";

pub fn create(context: Handle<Context>, module: Bytes) -> Result<Ref<Program>> {
    let context = context.get()?;
    context.require(ApiExtension::IlProgram)?;
    let spirv = Spirv::new(module.get().ok_or(CL_INVALID_VALUE)?.into()).ok_or(CL_INVALID_VALUE)?;
    let devices = context.devices.clone();
    Ok(Object::new(Program::new(context, devices, Origin::Spirv(spirv))))
}

pub fn specialise(program: Handle<Program>, id: cl_uint, value: Bytes) -> Result<()> {
    let program = program.get()?;
    program.context.require(ApiExtension::IlProgram)?;
    let spirv = program.core.spirv().ok_or(CL_INVALID_PROGRAM)?;
    let size = spirv.constant_size(id).ok_or(CL_INVALID_SPEC_ID)?;
    ensure(value.length() == size, CL_INVALID_VALUE)?;
    spirv.specialise(id, value.get().ok_or(CL_INVALID_VALUE)?);
    Ok(())
}

pub fn device_info(device: &Device, query: cl_uint, reply: Reply) -> Result<()> {
    let pointers = |names: &[&'static CStr]| Vec::from_iter(names.iter().map(|name| name.as_ptr()));
    let lacks_spirv = !device.profile().has(ApiExtension::IlProgram);
    match query {
        CL_DEVICE_IL_VERSION if lacks_spirv => reply.text(""),
        _ if lacks_spirv => reply.list::<u8>(&[]),
        CL_DEVICE_IL_VERSION => {
            reply.text(support::VERSIONS.map(|(major, minor)| format!("{LANGUAGE}_{major}.{minor}")).join(" "))
        }
        CL_DEVICE_ILS_WITH_VERSION => reply.names_with_versions(
            &support::VERSIONS.map(|(major, minor)| (LANGUAGE, make_version(major.into(), minor.into(), 0))),
        ),
        CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS => reply.list(&pointers(&support::INSTRUCTION_SETS)),
        CL_DEVICE_SPIRV_EXTENSIONS => reply.list(&pointers(&support::extensions(device.core.description()))),
        CL_DEVICE_SPIRV_CAPABILITIES => reply.list(&support::capabilities(device.core.description())),
        _ => Err(Error(CL_INVALID_VALUE)),
    }
}
