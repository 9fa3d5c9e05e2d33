/* A little of everything that C puts into bitcode. */
struct node { char tag; long double weight; struct node *pair[2]; struct node (*visit)(void); };

const char greeting[] = "hi";
short primes[3] = {2, 3, -5};
short *second = &primes[1];
long double three = 3;
__int128 wide = -((__int128)1 << 70);
__attribute__((weak, visibility("hidden"), section("here"), aligned(64))) _Thread_local int counter = 1;
register unsigned long stack_pointer __asm__("rsp");
extern int report(const char *, ...);

signed char by_value(struct node node, unsigned short extra) { return node.tag + extra; }

unsigned long stack(void) { return stack_pointer; }

int interpret(const unsigned char *code) {
    static const void *const table[] = {&&stop, &&step};
    int steps = 0;
step:
    steps += report(greeting, steps, 1.5);
    goto *table[*code++];
stop:
    return steps;
}

int mixed(int n, int *shared, ...) {
    __builtin_va_list list;
    __builtin_va_start(list, shared);
    int scratch[n];
    __builtin_memset(scratch, 0, sizeof scratch);
    for (int i = 0; i < n; i++)
        switch (__builtin_va_arg(list, int)) {
        case -1: scratch[i] = __atomic_fetch_add(shared, 1, __ATOMIC_ACQUIRE); break;
        case 7: __sync_bool_compare_and_swap(shared, i, n); break;
        case 9: __asm__ volatile("" : "+r"(n) : : "memory");
        }
    __builtin_va_end(list);
    return report("%p", scratch) + counter;
}
