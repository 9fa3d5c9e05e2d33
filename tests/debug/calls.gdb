tbreak outermost => line @first
continue => outermost (c=7) at calls.c:@first
next => @outermost
tbreak leaf => line @leaf
continue => leaf (value=36)
backtrace => #0  leaf ... #1 ... innermost (a=18) at calls.c:@innermost ... #2  between (b=17) at calls.c:@between ... #3  outermost (c=7) at calls.c:@outermost ... #4 ... main () at calls.c:@main
up => innermost
info locals =>? doubled = 36
up 2 => outermost
print c => = 7
tbreak calls.c:@after
continue => between (b=17) at calls.c:@after
print result => = 54
tbreak calls.c:@total
continue => calls.c:@total
print total => = 71
finish => Value returned is ... = 78

tbreak many => line @many
continue => many (a=7, b=1099511627776, c=3.5, d=0.25, e=101 'e', f=-7, g=8, h=9, i=10, j=11, k=12, l=-34359738368)
[O0] step => leaf (value=0)
[O2] tbreak leaf
[O2] continue => leaf (value=0)
up => many (a=7, b=1099511627776, c=3.5, d=0.25, e=101 'e', f=-7, g=8, h=9, i=10, j=11, k=12, l=-34359738368)

tbreak calls.c:@bottom
continue => factorial (n=1)
backtrace => #1 ... factorial (n=2) at calls.c:@recursion ... #2 ... factorial (n=3) at calls.c:@recursion ... #3 ... main ()

tbreak calls.c:@frames
continue => frames (count=4)
print aligned => = {0, 1, 4}
[O0] print sized => = {0, 1, 4, 9}
backtrace => #1 ... main ()

break calls.c:@turn
continue => sum (count=3)
print total => = 100
continue => calls.c:@turn
print total => = 120
print total_before =>? = 100
print i =>? = 1
delete

tbreak calls.c:@shadowed
continue => shadows
print x => = 21
tbreak shadows:again => line @again
continue => calls.c:@label
print x => = 7
