mod unwinding;

fn main() {
    let numbers: Vec<u32> = (0..std::hint::black_box(1000)).collect();
    // SAFETY: the pointer and the length are a vector's.
    let sum = unsafe { kernel::add_up(numbers.as_ptr(), numbers.len()) };
    println!("{} {} {sum} {}", env!("GREETING"), macros::answer!(), unwinding::outcome());
}
