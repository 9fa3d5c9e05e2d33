//! What Rust adds: enums with data and niches, tuples, slices, generics and closures.
#![allow(dead_code)]

use std::hint::black_box;

#[derive(Clone, Copy)]
enum Shape {
    Empty,
    Circle(u32),
    Box { width: u16, height: i64 },
}

#[derive(Clone, Copy)]
#[repr(i8)]
enum Signed {
    Low(u8) = -2,
    High(u16) = 100,
}

#[derive(Clone, Copy)]
enum Direction {
    Up,
    Down = 7,
}

mod plane {
    pub struct Point<T> {
        pub x: T,
        pub y: T,
    }

    #[used]
    pub static ORIGIN: Point<i16> = Point { x: -1, y: 1 };
}

#[inline(never)]
fn pause<T>(value: &T) {
    black_box(value); // @pause
}

#[inline(always)]
fn doubled(number: u64) -> u64 {
    pause(&0u8); // @doubled
    black_box(number) * 2
}

#[inline(never)]
fn scalars(count: u64, text: &str, maybe: Option<u32>) -> u64 {
    let twice = doubled(count); // @scalars
    twice + black_box(text).len() as u64 + u64::from(black_box(maybe).unwrap_or(0))
}

#[inline(never)]
fn aggregates(seed: u32) {
    let shapes = [Shape::Empty, Shape::Circle(seed), Shape::Box { width: 3, height: -9 }];
    let signed = [Signed::Low(1), Signed::High(2)];
    let niches = (Some(&seed), None::<&u32>, Some('x'), None::<char>, Some(Direction::Down));
    let point = plane::Point { x: seed as f32, y: 0.5 };
    let result: Result<u8, bool> = Err(true);
    let wide = (u128::from(seed) << 64, Some(5u64));
    black_box((&shapes, &signed, &niches, &point, &result, &wide));
    let add = |more: u32| {
        pause(&more); // @closure
        seed + more
    };
    black_box(add(black_box(2))); // @aggregates
    black_box((&shapes, &signed, &niches, &point, &result, &wide));
}

fn main() {
    black_box(scalars(black_box(21), black_box("text"), black_box(Some(8)))); // @main
    aggregates(black_box(6));
    black_box(&plane::ORIGIN);
}
