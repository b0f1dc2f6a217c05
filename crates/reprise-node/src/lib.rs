//! The courier, sealed.

#![no_std]

extern crate alloc;

pub mod hop;
