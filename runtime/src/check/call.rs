//! What the application was doing when it asked for something that has a fault.

use crate::os::Callers;
use crate::settings::Settings;
use std::cell::{Cell, RefCell};
use std::fmt::{self, Display};
use std::sync::Arc;

thread_local! {
    /// The OpenCL function that this thread is in.
    static FUNCTION: Cell<Option<&'static str>> = const { Cell::new(None) };
    /// The test that enqueued the launch which this thread is running.
    static LAUNCHING_TEST: RefCell<Option<Test>> = const { RefCell::new(None) };
}

/// Names the function that this thread is in from now on, and gives the one before.
pub fn enter_function(name: Option<&'static str>) -> Option<&'static str> {
    FUNCTION.replace(name)
}

pub(crate) struct Call {
    function: &'static str,
    callers: Callers,
    pub(super) test: Option<Test>,
}

impl Call {
    pub fn current() -> Option<Arc<Self>> {
        FUNCTION.get().map(|function| Arc::new(Self { function, callers: Callers::current(), test: Test::current() }))
    }
}

impl Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.function)?;
        self.callers.describe().map_or(Ok(()), |caller| write!(f, ", called from {caller}"))
    }
}

/// One of pytest's.
#[derive(Clone)]
pub(crate) struct Test(pub Arc<String>);

impl Test {
    /// For the application's own threads, as it may change its environment under any other.
    pub fn current() -> Option<Self> {
        let value = (!Settings::get().checks.is_empty()).then(|| std::env::var_os("PYTEST_CURRENT_TEST"))??;
        let name = value.to_string_lossy();
        Some(Self(Arc::new(name.strip_suffix(" (call)").unwrap_or(&name).into())))
    }

    pub fn of_launch() -> Option<Self> {
        LAUNCHING_TEST.try_with(|test| test.borrow().clone()).ok()?
    }

    /// Makes this the test of the launch that this thread runs, for as long as the result lives.
    pub fn launching(&self) -> impl Drop + use<> {
        struct Guard;
        impl Drop for Guard {
            fn drop(&mut self) {
                _ = LAUNCHING_TEST.try_with(RefCell::take);
            }
        }
        _ = LAUNCHING_TEST.try_with(|test| test.replace(Some(self.clone())));
        Guard
    }
}
