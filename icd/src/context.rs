//! Contexts.

use crate::boundary::*;
use crate::device::{self, Device};
use crate::platform::PLATFORM;
use cranecl_runtime::compiler::ir::Feature;
use cranecl_runtime::{self as runtime, ApiExtension, ImageType, Sharing};
use opencl_sys::*;
use std::ffi::{CString, c_char, c_void};
use std::sync::Arc;

type ErrorCallback = Option<unsafe extern "C" fn(*const c_char, *const c_void, usize, *mut c_void)>;

pub struct Context {
    pub core: Arc<runtime::Context>,
    /// There is at least one.
    pub devices: Vec<Ref<Device>>,
    properties: Vec<cl_context_properties>,
}

impl Kind for Context {
    const INVALID: cl_int = CL_INVALID_CONTEXT;
    const NAME: Option<&str> = Some("context");
}

/// A context has what any of its devices has.
impl Context {
    pub fn supports(&self, feature: Feature) -> bool {
        self.devices.iter().any(|device| device.supports(feature))
    }

    pub fn has(&self, extension: ApiExtension) -> bool {
        self.devices.iter().any(|device| device.profile().has(extension))
    }

    pub fn require(&self, extension: ApiExtension) -> Result<()> {
        ensure(self.has(extension), CL_INVALID_OPERATION)
    }

    pub fn require_images(&self) -> Result<()> {
        ensure(self.supports(Feature::Images), CL_INVALID_OPERATION)
    }

    pub fn require_sharing(&self, level: Sharing) -> Result<()> {
        ensure(self.devices.iter().any(|device| device.profile().sharing >= level), CL_INVALID_OPERATION)
    }

    /// Of the rows of an image over a buffer, in pixels. Every device must be able to use it.
    pub fn image_pitch_alignment(&self) -> usize {
        let able = self.devices.iter().filter(|device| device.supports(Feature::Image2dFromBuffer));
        able.map(|device| device.profile().image_pitch_alignment).max().unwrap_or(1)
    }

    pub fn can_allocate(&self, bytes: usize) -> bool {
        bytes > 0 && self.devices.iter().any(|device| bytes as u64 <= device.core.max_allocation_bytes())
    }

    /// The greatest width, height and number of layers.
    pub fn image_limits(&self, image_type: ImageType) -> [usize; 3] {
        let limits = self.devices.iter().map(|device| device.profile().images.of(image_type));
        limits.fold([0; 3], |most, limits| std::array::from_fn(|axis| most[axis].max(limits[axis])))
    }
}

pub fn create(
    properties: Properties<cl_context_properties>,
    devices: List<Handle<Device>>,
    callback: ErrorCallback,
    data: UserData,
) -> Result<Ref<Context>> {
    new(properties, callback, data, || device::without_repeats(devices.required()?.map(Handle::get)))
}

pub fn create_from_type(
    properties: Properties<cl_context_properties>,
    device_type: cl_device_type,
    callback: ErrorCallback,
    data: UserData,
) -> Result<Ref<Context>> {
    new(properties, callback, data, || device::of_type(device_type))
}

#[expect(unsafe_code, reason = "it calls the application")]
fn new(
    properties: Properties<cl_context_properties>,
    callback: ErrorCallback,
    data: UserData,
    devices: impl FnOnce() -> Result<Vec<Ref<Device>>>,
) -> Result<Ref<Context>> {
    let known = [CL_CONTEXT_PLATFORM, CL_CONTEXT_INTEROP_USER_SYNC];
    let properties = properties.pairs(&known).ok_or(CL_INVALID_PROPERTY)?;
    for &[name, value] in properties.as_chunks().0 {
        match name {
            CL_CONTEXT_PLATFORM => Handle::new(value as usize).expect(&PLATFORM)?,
            _ => ensure(matches!(value, 0 | 1), CL_INVALID_PROPERTY)?,
        }
    }
    ensure(callback.is_some() || data.is_null(), CL_INVALID_VALUE)?;
    let devices = devices()?;
    let observer = callback.map(|callback| {
        Box::new(move |message: &str| {
            let message = CString::new(message.replace('\0', " ")).unwrap_or_default();
            // SAFETY: the application gave this function to be called so.
            unsafe { callback(message.as_ptr(), std::ptr::null(), 0, data.pointer()) }
        }) as _
    });
    let core = runtime::Context::with_devices(devices.iter().map(|device| device.core.clone()).collect(), observer);
    Ok(Object::new(Context { core, devices, properties }))
}

pub fn info(context: Handle<Context>, query: cl_uint, reply: Reply) -> Result<()> {
    let context = context.get()?;
    match query {
        CL_CONTEXT_REFERENCE_COUNT => reply.uint(context.references()),
        CL_CONTEXT_NUM_DEVICES => reply.uint(context.devices.len() as cl_uint),
        CL_CONTEXT_DEVICES => reply.list(&device::handles(&context.devices)),
        CL_CONTEXT_PROPERTIES => reply.list(&context.properties),
        _ => Err(Error(CL_INVALID_VALUE)),
    }
}

pub fn on_destruction(context: Handle<Context>, callback: Notify, data: UserData) -> Result<()> {
    let context = context.get()?;
    context.core.on_drop(context.destructor(callback, data)?);
    Ok(())
}
