//! Makes C functions of safe ones, so that no signature is written twice and no panic crosses the boundary.

use super::{Error, Result};
use cranecl_runtime::log::Level;
use opencl_sys::*;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Once;

/// Runs an entry point's body. A panic becomes an error code.
pub fn guard<T>(name: &'static str, body: impl FnOnce() -> Result<T>) -> Result<T> {
    // The library has its own copy of `std`, so this hook is not the host's.
    static QUIET_PANICS: Once = Once::new();
    QUIET_PANICS.call_once(|| {
        std::panic::set_hook(Box::new(|panic| Level::Error.write(format_args!("internal error: {panic}"))));
    });
    let outer_call = super::misuse::begin_call(name);
    let result = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|_| {
        cranecl_runtime::check::report_failure(format_args!("internal error in {name}"));
        Err(Error(CL_OUT_OF_RESOURCES))
    });
    super::misuse::end_call(name, outer_call);
    result.inspect_err(|error| Level::Error.write(format_args!("{name} returned {error}")))
}

/// The ways in which a C function gives its result.
pub mod returning {
    use super::super::{Error, Out, RawHandle, Result};
    use opencl_sys::{CL_SUCCESS, cl_int};
    use std::ffi::c_void;

    pub fn code(result: Result<()>) -> cl_int {
        result.err().map_or(CL_SUCCESS, |Error(code)| code)
    }

    /// A handle or an address, with the code in the last parameter.
    pub fn object(result: Result<impl Into<RawHandle>>, error_code: Out<cl_int>) -> *mut c_void {
        error_code.set(result.as_ref().err().map_or(CL_SUCCESS, |error| error.0));
        result.map_or(RawHandle::NULL, Into::into).pointer()
    }

    /// Like [`object`], where there can be both an object and an error.
    pub fn object_despite_error(result: Result<(RawHandle, Result<()>)>, error_code: Out<cl_int>) -> *mut c_void {
        let (handle, outcome) = result.unwrap_or_else(|error| (RawHandle::NULL, Err(error)));
        error_code.set(code(outcome));
        handle.pointer()
    }

    /// An address, or null with no word of why.
    pub fn address(result: Result<usize>) -> *mut c_void {
        result.unwrap_or(0) as *mut c_void
    }

    pub fn nothing(_: Result<()>) {}
}

/// `entry!(clName, code, function, (a, b c))` is a C function of three parameters, whose types are inferred from where
/// it is stored. It converts each group between commas with [`super::FromC`], calls `function` with the two values,
/// and gives the result as [`returning`] says. `object(e)` adds a last parameter for the error code.
macro_rules! entry {
    (@adapt $closure:expr, $($argument:ident)*) => {{
        #[allow(non_camel_case_types)]
        const fn adapt<F, R, $($argument),*>(_: F) -> unsafe extern "C" fn($($argument),*) -> R
        where
            F: Copy + Fn($($argument),*) -> R,
        {
            unsafe extern "C" fn call<F, R, $($argument),*>($($argument: $argument),*) -> R
            where
                F: Copy + Fn($($argument),*) -> R,
            {
                const { assert!(size_of::<F>() == 0) };
                // SAFETY: the closure captures nothing, so this is a copy of the one that `adapt` was given.
                let closure: F = unsafe { std::mem::zeroed() };
                closure($($argument),*)
            }
            call::<F, R, $($argument),*>
        }
        adapt($closure)
    }};
    ($name:ident, $returning:ident $(($code:ident))?, $function:expr, ($($first:ident $($rest:ident)*),*)) => {
        entry!(@adapt |$($first, $($rest,)*)* $($code)?| {
            // SAFETY: the application passes what the specification asks of this function.
            #[allow(unused_unsafe, unused_parens, clippy::double_parens, clippy::unused_unit)]
            let ($($first,)* $($code,)?) = unsafe {(
                $($crate::boundary::FromC::from_c(($first $(, $rest)*)),)*
                $($crate::boundary::FromC::from_c($code),)?
            )};
            let result = $crate::boundary::guard(stringify!($name), || $function($($first),*));
            $crate::boundary::returning::$returning(result $(, $code)?)
        }, $($first $($rest)*)* $($code)?)
    };
}

pub(crate) use entry;
