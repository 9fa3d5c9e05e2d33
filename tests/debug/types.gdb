tbreak variadic
continue => variadic (count=99)
up => types.c:@apply
print *first.next => = {value = 2, next = 0x0}
whatis first => type = node
ptype node => struct node { ... int value; ... struct node *next;
print bits => = {low = 5, middle = -200, high = 78187493530, flag = true}
print/x word => = {whole = 0x4030201, bytes = {0x1, 0x2, 0x3, 0x4}}
print nested.y => = 2
print nested.either.f => = 1.5
print sizeof nested => = 8
print grid => = {{1, 2, 3}, {4, 5, 6}}
print greeting => "hello"
whatis greeting => const char * const volatile
print colour => = BELOW
print (int)BELOW => = -3
print big => = HUGE_ONE
print rotation => = 1.5 + 2i
print extended => = 0.625
print vector => = {1, 2, 3, 4}
ptype hidden => <incomplete type>
print folded => = 99
[x86_64] print own => = 45
whatis apply => int (int (*)(int, ...), struct pair, node * restrict)
print calls => = 13
print function =>? <variadic>
print pair => = {first = 3, second = 0.75}
print list->next->value => = 2
print local =>? = GREEN
print copy =>? = {first = 4, second = 1.5}
print wide => = 25769803776
print more => = {4, 5, 6, 7}
print truth =>? = true
