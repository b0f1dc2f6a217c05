//! The pointers that C passes. The header promises that each is NULL or valid for the call, which
//! is what `Option<&T>` and `Option<Box<T>>` mean, so only text and arrays need `unsafe`.

use std::{
    ffi::{CStr, c_char},
    marker::PhantomData,
    mem::MaybeUninit,
    slice,
};

use crate::failure::{Failure, Result};

/// Where a result goes.
pub type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

/// A `const char *`. Only C can make one.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Text<'a>(*const c_char, PhantomData<&'a CStr>);

impl<'a> Text<'a> {
    pub fn optional(self, name: &str) -> Result<Option<&'a str>> {
        if self.0.is_null() {
            return Ok(None);
        }
        // SAFETY: it came from C, which promises that it ends in NUL and outlasts the call.
        let text = unsafe { CStr::from_ptr(self.0) }.to_str();
        text.map(Some).map_err(|_| Failure::invalid(format!("{name} is not UTF-8")))
    }

    pub fn required(self, name: &str) -> Result<&'a str> {
        required(self.optional(name)?, name)
    }
}

pub fn required<T>(pointer: Option<T>, name: &str) -> Result<T> {
    pointer.ok_or_else(|| Failure::invalid(format!("{name} is NULL")))
}

/// The place for a new handle. Take it first, so that it is NULL after any failure.
pub fn emptied<'a, T>(out: Out<'a, Option<Box<T>>>, name: &str) -> Result<&'a mut Option<Box<T>>> {
    Ok(required(out, name)?.write(None))
}

/// # Safety
/// `start` is NULL, or `length` elements can be read there for as long as the result is used.
pub unsafe fn array<'a, T>(start: *const T, length: u32, name: &str) -> Result<&'a [T]> {
    if length == 0 {
        return Ok(&[]);
    }
    required((!start.is_null()).then_some(()), name)?;
    // SAFETY: it is not NULL, and the caller vouches for the rest.
    Ok(unsafe { slice::from_raw_parts(start, length as usize) })
}

/// # Safety
/// `start` is NULL, or C's own buffer with room for `bytes`.
pub unsafe fn fill(start: *mut u8, bytes: &[u8], name: &str) -> Result<()> {
    if !bytes.is_empty() {
        required((!start.is_null()).then_some(()), name)?;
        // SAFETY: it is not NULL, the caller vouches for its size, and C is never shown `bytes`.
        unsafe { start.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
    }
    Ok(())
}
