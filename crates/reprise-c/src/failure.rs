//! How an error or a panic reaches C: as a status, and a text that the thread keeps.

use std::{
    any::Any,
    cell::RefCell,
    ffi::{CString, c_char},
    panic::{AssertUnwindSafe, catch_unwind},
};

use crate::{
    floats::StandardFloats,
    header::{INTERNAL, INVALID_INPUT, OK},
};

pub type Result<T> = std::result::Result<T, Failure>;

pub struct Failure {
    status: i32,
    cause: String,
}

thread_local! {
    static LAST_CAUSE: RefCell<CString> = RefCell::default();
}

impl Failure {
    pub fn new(status: i32, cause: impl ToString) -> Self {
        Self { status, cause: cause.to_string() }
    }

    pub fn invalid(cause: impl ToString) -> Self {
        Self::new(INVALID_INPUT, cause)
    }

    fn of_panic(panic: &(dyn Any + Send)) -> Self {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let words = formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Self::new(INTERNAL, format!("Reprise has a bug: {words}"))
    }
}

/// The body of every export that can fail. A panic that reached C would end the engine's process.
pub fn guard(call: impl FnOnce() -> Result<()>) -> i32 {
    let _floats = StandardFloats::enter();
    let Failure { status, cause } = match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(())) => return OK,
        Ok(Err(failure)) => failure,
        Err(panic) => Failure::of_panic(&*panic),
    };
    // A thread that is ending has no text any more.
    LAST_CAUSE.try_with(|last| last.replace(c_string(&cause))).ok();
    status
}

/// Every handle comes here, so this bound is what checks that any thread may use any of them.
pub fn free<T: Send + Sync>(handle: Option<Box<T>>) {
    guard(|| {
        drop(handle);
        Ok(())
    });
}

/// A NUL would cut the text short.
pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

#[unsafe(no_mangle)]
pub extern "C" fn reprise_error() -> *const c_char {
    LAST_CAUSE.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}
