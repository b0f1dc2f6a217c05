//! The heap, and how much of it and of the stack has been needed.

#![allow(unsafe_code)]

use core::{
    alloc::{GlobalAlloc, Layout},
    mem::MaybeUninit,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use cortex_m_rt::STACK_PAINT_VALUE;
use embedded_alloc::LlffHeap;

const HEAP_BYTES: usize = 64 << 10;

/// In a section that `cargo xtask footprint` does not count as static.
#[unsafe(link_section = ".uninit.heap")]
static mut SPACE: MaybeUninit<[u64; HEAP_BYTES / 8]> = MaybeUninit::uninit();

#[global_allocator]
static HEAP: Heap = Heap { first_fit: LlffHeap::empty(), highest: AtomicUsize::new(0) };

unsafe extern "C" {
    static _stack_start: u32;
    static _stack_end: u32;
}

struct Heap {
    first_fit: LlffHeap,
    highest: AtomicUsize,
}

// SAFETY: each call is passed on as it is.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let start = unsafe { self.first_fit.alloc(layout) };
        self.highest.fetch_max(start.addr() + layout.size(), Relaxed);
        start
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        unsafe { self.first_fit.dealloc(start, layout) }
    }
}

pub fn make_heap() {
    // SAFETY: nothing else uses the space, and the allocator refuses a second call.
    unsafe { HEAP.first_fit.init((&raw mut SPACE).expose_provenance(), HEAP_BYTES) }
}

/// Up to the highest byte that was ever allocated, so the gaps count too.
pub fn peak_heap_bytes() -> usize {
    HEAP.highest.load(Relaxed).saturating_sub((&raw const SPACE).addr())
}

/// Down to the lowest word that has lost the paint which the runtime put on at the reset.
pub fn peak_stack_bytes() -> usize {
    let (top, mut word) = (&raw const _stack_start, &raw const _stack_end);
    // SAFETY: all between the two is RAM, and the search ends at the first word that is in use.
    while unsafe { word.read_volatile() } == STACK_PAINT_VALUE {
        word = word.wrapping_add(1);
    }
    top.addr() - word.addr()
}
