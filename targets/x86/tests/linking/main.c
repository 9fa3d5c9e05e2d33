// Checks what module.ll defines, and prints "ok" from its destructor.
#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unwind.h>

extern struct { char a; int b; short c; const int *d; char e; } padded;
extern const int numbers[4], relative[2], distance, third, fourth;
extern unsigned char odd[8], wide[25], bits[3], lanes[6], sparse[100002], zeros[];
extern long double extended[2];
extern intptr_t folded, integer, common;
extern const char *const pointers[5], *const labels[2];
extern int exact, quiet, member, kept;
extern const int *shared;
extern __thread int counter;
extern __thread long cleared;
int choose(int), choose_shared(int), resolved(int), sum(void);
void framed(void (*)(void)), empty(void);

static int order, frames;
void early(void) { order = order * 10 + 1; }
void late(void) { order = order * 10 + 2; }
void last(void) { puts("ok"); }

static _Unwind_Reason_Code count(struct _Unwind_Context *context, void *unused) {
    frames++;
    return _URC_NO_REASON;
}

static void measure(void) {
    frames = 0;
    _Unwind_Backtrace(count, 0);
}

int main(void) {
    assert(order == 12);
    assert(padded.a == 1 && padded.b == -2 && padded.c == 3 && *padded.d == 3 && padded.e == 5);
    assert(!memcmp(odd, "\xff\xff\1\0\2\0\0", 8) && wide[0] == 0xfe && wide[24] == 0xff);
    assert(extended[0] == 1.5L && extended[1] == -2.0L);
    assert(!memcmp(bits, "\xd1\x58\3", 3) && !memcmp(lanes, "\3\2\1\6\5\4", 6));
    assert(folded == 24 && *(int *)integer == 2 && common == 0);
    assert(sparse[0] == 1 && sparse[100001] == 2 && zeros[99999999] == 0);
    assert(!strcmp(pointers[0], "e\"l\n\xff") && *(short *)pointers[1] == 300);
    assert(*(double *)pointers[2] == 2.5 && *(int *)pointers[3] == 7 && !pointers[4]);
#ifndef SHARED
    assert(*((char *)relative + relative[0]) == 'h');
    assert(*(int *)((char *)&relative[1] + relative[1]) == 11);
#endif
    assert(labels[1] - labels[0] == distance && ((int (*)(void))labels[1])() == 200);
    assert(exact == 12 && quiet == 0 && *shared == 1 && member == 15 && kept == 16);
    assert(third == 3 && fourth == 4 && counter == 20 && cleared == 0);
    assert(choose(0) == 100 && choose(1) == 200 && choose_shared(1) == 200 && resolved(0) == 100);
    assert(sum() == 20 + 21 + 11 + 12 + 1000 + 1000);

    measure();
    int direct = frames;
    framed(measure);
    assert(frames == direct + 1);
    assert(*(unsigned short *)empty == 0x0b0f);
}
