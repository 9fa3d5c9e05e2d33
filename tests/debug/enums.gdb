# gdb 13 aborts when it prints an enum that is in registers, whoever describes it.
set print frame-arguments scalars
tbreak enums::scalars
continue => enums::scalars (count=21
break enums.rs:@pause
continue => enums::pause<u8>
backtrace 4 => enums::doubled (number=21) at enums.rs:@doubled ... enums::scalars (count=21 ... enums.rs:@scalars ... enums::main () at enums.rs:@main
up 2 => enums::scalars
[O0] print maybe => = core::option::Option<u32>::Some(8)
print text => = "text"
print enums::plane::ORIGIN => = enums::plane::Point<i16> {x: -1, y: 1}
continue => enums::pause<u32>
print *value =>? = 2
up => {closure#0} (more=2) at enums.rs:@closure
up => enums::aggregates (seed=6) at enums.rs:@aggregates
# gdb 13 gives all the enums in an array the variant of the first, so they are printed one by one.
print shapes[0] => = enums::Shape::Empty
print shapes[1] => = enums::Shape::Circle(6)
print shapes[2] => = enums::Shape::Box{width: 3, height: -9}
print signed[1] => = enums::Signed::High(2)
print niches => Some(0x ... ::None, ... Some(120 'x'), ... ::None, ... Some(enums::Direction::Down))
print point => = enums::plane::Point<f32> {x: 6, y: 0.5}
print result => Err(true)
print wide => = (110680464442257309696, core::option::Option<u64>::Some(5))
