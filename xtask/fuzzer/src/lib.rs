//! The functions that libFuzzer calls.
//!
//! An input is a line of the command's arguments, and then the file that they apply to. Only the
//! file is ever damaged.

#![allow(unsafe_code)]

mod trial;
mod watchdog;

use std::slice;
use xtask::damage;
use xtask::random::Random;

unsafe extern "C" {
    fn LLVMFuzzerMutate(data: *mut u8, size: usize, room: usize) -> usize;
}

/// # Safety
/// `data` points to `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMFuzzerTestOneInput(data: *const u8, size: usize) -> i32 {
    // SAFETY: the caller's promise.
    trial::run(unsafe { slice::from_raw_parts(data, size) });
    0
}

/// # Safety
/// `data` points to `room` bytes, of which the first `size` are the input.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMFuzzerCustomMutator(
    data: *mut u8,
    size: usize,
    room: usize,
    seed: u32,
) -> usize {
    // SAFETY: the caller's promise.
    let data = unsafe { slice::from_raw_parts_mut(data, room.max(size)) };
    let (arguments, file) = split(&data[..size]);
    let (start, mut file) = (arguments.len(), file.to_vec());
    let random = &mut Random::new(seed.into());
    match random.below(8) {
        _ if file.is_empty() || start + file.len() > room => {}
        0 => {
            // SAFETY: the file starts at `start` and fits in what is left of `room`.
            return start
                + unsafe {
                    LLVMFuzzerMutate(data[start..].as_mut_ptr(), size - start, room - start)
                };
        }
        1 if is_bitcode(&file) => damage::bytes(&mut file, random),
        _ if is_bitcode(&file) => damage::records(&mut file, &[], random),
        1 => damage::rename(&mut file, &[], random),
        _ => damage::text(&mut file, random),
    }
    start + fill(&mut data[start.min(room)..room], &file)
}

/// # Safety
/// Each pointer is to as many bytes as the argument after it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMFuzzerCustomCrossOver(
    first: *const u8,
    first_size: usize,
    second: *const u8,
    second_size: usize,
    out: *mut u8,
    room: usize,
    seed: u32,
) -> usize {
    // SAFETY: the caller's promise.
    let (first, second, out) = unsafe {
        (
            slice::from_raw_parts(first, first_size),
            slice::from_raw_parts(second, second_size),
            slice::from_raw_parts_mut(out, room),
        )
    };
    let ((mut arguments, file), (other_arguments, donor)) = (split(first), split(second));
    let (mut file, random) = (file.to_vec(), &mut Random::new(seed.into()));
    match random.below(8) {
        0 => arguments = other_arguments,
        _ if is_bitcode(&file) => damage::records(&mut file, donor, random),
        1..4 => damage::rename(&mut file, donor, random),
        _ => damage::graft(&mut file, donor, random),
    }
    fill(out, &[arguments, &file].concat())
}

/// The line of arguments with its end, and the file.
fn split(input: &[u8]) -> (&[u8], &[u8]) {
    input.split_at(input.iter().position(|&byte| byte == b'\n').map_or(0, |end| end + 1))
}

fn is_bitcode(file: &[u8]) -> bool {
    file.starts_with(b"BC")
}

/// Copies as much as fits, and says how much that is.
fn fill(room: &mut [u8], bytes: &[u8]) -> usize {
    let size = bytes.len().min(room.len());
    room[..size].copy_from_slice(&bytes[..size]);
    size
}
