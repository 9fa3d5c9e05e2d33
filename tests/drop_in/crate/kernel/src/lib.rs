/// ```
/// assert_eq!(unsafe { kernel::add_up([1, 2].as_ptr(), 2) }, 3);
/// ```
#[unsafe(no_mangle)]
#[inline(never)]
pub unsafe extern "C" fn add_up(numbers: *const u32, count: usize) -> u32 {
    let numbers = unsafe { std::slice::from_raw_parts(numbers, count) };
    numbers.iter().fold(0, |sum, &number| sum.wrapping_add(number))
}

#[test]
fn it_wraps() {
    assert_eq!(unsafe { add_up([u32::MAX, 2].as_ptr(), 2) }, 1);
}
