/* A stack machine that dispatches by computed goto, running three small programs. */

#include <stdint.h>
#include <stdio.h>

enum { PUSH, GET, SET, LOAD, STORE, ADD, SUB, MUL, HALVE, AND, LESS, JUMP, UNLESS, CALL, RETURN, HALT };

static int32_t code[512], size, memory[1 << 16];

static int64_t run(const int32_t *pc, int64_t argument) {
  static const void *const labels[] = {
      &&push, &&get, &&set, &&load, &&store, &&add, &&sub, &&mul,
      &&halve, &&and, &&less, &&jump, &&unless, &&call, &&ret, &&halt};
  int64_t stack[1024] = {argument}, *frame = stack, *top = stack + 4;
#define NEXT goto *labels[*pc++]
  NEXT;
push: *++top = *pc++; NEXT;
get: *++top = frame[*pc++]; NEXT;
set: frame[*pc++] = *top--; NEXT;
load: *top = memory[*top]; NEXT;
store: memory[top[-1]] = *top; top -= 2; NEXT;
add: top--; *top += top[1]; NEXT;
sub: top--; *top -= top[1]; NEXT;
mul: top--; *top *= top[1]; NEXT;
halve: *top >>= 1; NEXT;
and: top--; *top &= top[1]; NEXT;
less: top--; *top = *top < top[1]; NEXT;
jump: pc = code + *pc; NEXT;
unless: pc = *top-- ? pc + 1 : code + *pc; NEXT;
call: top[1] = pc + 1 - code; top[2] = frame - stack; frame = top; top += 2; pc = code + *pc; NEXT;
ret: *frame = *top; top = frame; pc = code + top[1]; frame = stack + top[2]; NEXT;
halt: return *top;
}

static int append(const int32_t *words, int count) {
  for (int i = 0; i < count; i++) code[size++] = words[i];
  return size - 1;
}

/* Gives the position of the last word, which for a forward branch is filled in later. */
#define EMIT(...) append((int32_t[]){__VA_ARGS__}, sizeof (int32_t[]){__VA_ARGS__} / sizeof *code)

static const int32_t *fibonacci(void) {
  int start = size, large = EMIT(GET, 0, PUSH, 2, LESS, UNLESS, 0);
  code[large] = EMIT(GET, 0, RETURN) + 1;
  EMIT(GET, 0, PUSH, 1, SUB, CALL, start, GET, 0, PUSH, 2, SUB, CALL, start, ADD, RETURN);
  return code + EMIT(GET, 0, CALL, start, HALT) - 4;
}

static const int32_t *collatz(void) {
  int start = size, done = EMIT(GET, 0, UNLESS, 0), inner = EMIT(GET, 0, SET, 1) + 1;
  int next = EMIT(PUSH, 1, GET, 1, LESS, UNLESS, 0);
  int even = EMIT(GET, 2, PUSH, 1, ADD, SET, 2, GET, 1, PUSH, 1, AND, UNLESS, 0);
  code[even] = EMIT(GET, 1, PUSH, 3, MUL, PUSH, 1, ADD, SET, 1, JUMP, inner) + 1;
  code[next] = EMIT(GET, 1, HALVE, SET, 1, JUMP, inner) + 1;
  code[done] = EMIT(GET, 0, PUSH, 1, SUB, SET, 0, JUMP, start) + 1;
  EMIT(GET, 2, HALT);
  return code + start;
}

static const int32_t *sieve(void) {
  int start = size, outer = EMIT(PUSH, 1, SET, 1) + 1;
  int done = EMIT(GET, 1, PUSH, 1, ADD, SET, 1, GET, 1, GET, 0, LESS, UNLESS, 0);
  EMIT(GET, 1, LOAD, GET, 0, SUB, UNLESS, outer, GET, 3, PUSH, 1, ADD, SET, 3, GET, 1, SET, 2);
  int inner = size;
  EMIT(GET, 2, GET, 0, LESS, UNLESS, outer, GET, 2, GET, 0, STORE);
  code[done] = EMIT(GET, 2, GET, 1, ADD, SET, 2, JUMP, inner) + 1;
  EMIT(GET, 3, HALT);
  return code + start;
}

int main(void) {
  printf("%lld\n", (long long)run(fibonacci(), 31));
  printf("%lld\n", (long long)run(collatz(), 30000));
  int64_t primes = 0;
  for (const int32_t *program = sieve(); primes < 100000;) primes += run(program, 60000 - primes / 64);
  printf("%lld\n", (long long)primes);
}
