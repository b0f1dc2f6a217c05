use std::{
    collections::HashMap,
    ffi::{CString, c_char},
    ptr,
};

use parking_lot::Mutex;

use crate::failure::c_string;

/// The text that a handle has lent to C. Each is kept once, and does not move until it is dropped.
#[derive(Default)]
pub struct Strings(Mutex<HashMap<String, CString>>);

impl Strings {
    pub fn lend(&self, text: &str) -> *const c_char {
        self.0.lock().entry(text.into()).or_insert_with(|| c_string(text)).as_ptr()
    }

    pub fn lend_or_null(&self, text: Option<&str>) -> *const c_char {
        text.map_or(ptr::null(), |text| self.lend(text))
    }
}
