//! Memory that is quick to stream through.

#![allow(unsafe_code)]

use std::ops::{Deref, DerefMut};
use std::sync::{Mutex, MutexGuard, PoisonError};

use aligned_vec::{AVec, RuntimeAlign};
use bytemuck::Pod;

const CACHE_LINE: usize = 64;
const PAGE: usize = 4 << 10;
const HUGE_PAGE: usize = 2 << 20;

/// Numbers that start on a cache line, and lie on huge pages if they fill one.
#[derive(Clone)]
pub(crate) struct Buffer<T>(AVec<T, RuntimeAlign>);

impl<T: Pod> Buffer<T> {
    pub fn zeroed(len: usize) -> Self {
        let is_huge = len * size_of::<T>() >= HUGE_PAGE;
        let mut data = AVec::with_capacity(if is_huge { HUGE_PAGE } else { CACHE_LINE }, len);
        ask_for_pages(&mut data);
        data.resize(len, T::zeroed());
        Self(data)
    }

    /// Makes room for `len` numbers. If that takes a new buffer, it is zeroed.
    pub fn reserve(&mut self, len: usize) {
        if self.len() < len {
            *self = Self::zeroed(len);
        }
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for Buffer<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

/// Asks for huge pages, or else for all small ones at once, which is faster than a fault
/// for each. A refusal only costs speed, so it is ignored.
fn ask_for_pages<T>(data: &mut AVec<T, RuntimeAlign>) {
    /// Fewer pages than this are not worth a system call.
    const LEAST_PAGES: usize = 16;

    let (start, bytes) = (
        data.as_mut_ptr().cast::<u8>(),
        data.capacity() * size_of::<T>(),
    );
    if bytes < LEAST_PAGES * PAGE {
        return;
    }
    #[cfg(target_os = "linux")]
    {
        let (page, advice) = match bytes >= HUGE_PAGE {
            true => (HUGE_PAGE, libc::MADV_HUGEPAGE),
            false => (PAGE, libc::MADV_POPULATE_WRITE),
        };
        let skipped = start.align_offset(page);
        // SAFETY: the range is within the allocation, and neither advice changes any content.
        unsafe {
            libc::madvise(
                start.add(skipped).cast(),
                (bytes - skipped) / page * page,
                advice,
            )
        };
    }
}

/// Buffers that are no longer in use. The allocator would return a selector's memory to the
/// system, and to get it back costs more than to compute the selector's spectra.
pub(crate) struct Pool(Mutex<Vec<Buffer<f64>>>);

/// All keys share one, so that a server's memory does not grow with its idle keys.
pub(crate) static SELECTOR_MEMORY: Pool = Pool(Mutex::new(Vec::new()));

impl Pool {
    /// What an idle pool may hold: several batches of selectors for each of many threads.
    const MOST_BYTES: usize = 128 << 20;

    /// A buffer of `len` numbers, with any content. The latest is likeliest to be in a cache.
    pub fn take(&self, len: usize) -> Buffer<f64> {
        let mut spare = self.lock();
        match spare.iter().rposition(|buffer| buffer.len() == len) {
            Some(index) => spare.remove(index),
            None => {
                drop(spare);
                Buffer::zeroed(len)
            }
        }
    }

    pub fn give_back(&self, buffer: Buffer<f64>) {
        let mut spare = self.lock();
        // The oldest goes, since its size may be that of a set that is no longer in use.
        let is_full = (spare.len() + 1) * size_of_val(&*buffer) > Self::MOST_BYTES;
        spare.push(buffer);
        if is_full {
            spare.remove(0);
        }
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Buffer<f64>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Draws memory into the cache a little at a time, from inside loops that are
/// busy with arithmetic. It walks each quarter at once, because memory serves
/// several streams faster than one.
#[derive(Clone, Copy)]
pub(crate) struct Prefetcher {
    address: usize,
    quarter: usize,
    stride: usize,
}

impl Prefetcher {
    /// Covers `data` in so many `steps`.
    pub fn new<T>(data: &[T], steps: usize) -> Self {
        let quarter = size_of_val(data) / 4;
        Self {
            address: data.as_ptr().addr(),
            quarter,
            stride: quarter.div_ceil(steps),
        }
    }

    /// How many steps go with work on so many numbers. Counting numbers, and not
    /// vectors, keeps wide vectors from outrunning the fetch.
    pub const fn steps_for(numbers: usize) -> usize {
        numbers.div_ceil(16)
    }

    /// Takes the steps that go with work on so many numbers.
    #[inline(always)]
    pub fn keep_up_with(&mut self, numbers: usize) {
        for _ in 0..Self::steps_for(numbers) {
            for stream in 0..4 {
                prefetch(self.address + stream * self.quarter);
            }
            self.address += self.stride;
        }
    }
}

/// Into the second-level cache, since the arithmetic needs all of the first.
#[inline(always)]
fn prefetch(address: usize) {
    // SAFETY: a prefetch is a hint, which reads nothing and never faults.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(std::ptr::without_provenance(address));
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
