//! A small device that pairs with a phone.

#![no_std]

extern crate alloc;

pub mod flash;
pub mod serial;
