break look
continue => scalable.c:@look
backtrace => #1 ... mixed (start=10) at scalable.c:@mixed ... #2 ... main () at scalable.c:@main
up
print before => = {10, 11}
print after =>? = 30
print *(int (*)[4])&low => = {10, 11, 12, 13}
print *(int (*)[4])&high => = {100, 101, 102, 103}
[aarch64] print high => = {100, 101, 102, 103
continue => scalable.c:@look
up => dynamic (count=5) at scalable.c:@dynamic
print aligned => = 10
print *(int (*)[4])&only => = {5, 6, 7, 8}
