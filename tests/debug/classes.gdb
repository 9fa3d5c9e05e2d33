tbreak geometry::Square::area => line @area
continue => geometry::Square::area (this=0x
print *this => <geometry::Named> = ... <geometry::Shape> = ... Kind::Circle ... "box" ... side = 4
print geometry::Shape::made => = 7
print geometry::Shape::corners => = -4
print geometry::Shape::ratio => = 0.5
ptype geometry::Named => public virtual geometry::Shape
ptype geometry::Square => private: ... int side; ... public: ... Square(int); ... virtual int area(void) const; ... double scaled(double);
frame function main => main () at classes.cpp:@main
set print object on
print *shape => (geometry::Square) ... side = 4
print secret => = 31
print sizeof(opaque) => = 2
print field => = &Owner::held
whatis method => int (geometry::Square::*)(const geometry::Square * const)
tbreak geometry::Square::scaled(double)
continue => by=0.5)
tbreak classes.cpp:@at
continue => Ring<short, 3>::at (this=0x ... index=4)
print *this => = {items = {10, 20, 4}}
print N => = 3
whatis T => type = short
tbreak count<int, char, long>
continue => count<int, char, long> (rest=
tbreak references => line @references
continue => references (left=@0x ... : 4, right=@0x ... : 5, owner={held = 5})
tbreak classes.cpp:@lambda
continue => operator() ... more=8)
print number =>? = 4
tbreak classes.cpp:@caught
continue => guarded (code=
print caught => = 4
print before => = 16
backtrace => #1 ... main ()
tbreak classes.cpp:@fetch
continue => fetch<&four>
print *Where => = 4
