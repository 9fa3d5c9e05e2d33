// Compiles a function into this process and calls it. The function calls back.
//
//   cc embed.c $(pkg-config --cflags --libs lanewright) -o embed

#include <lanewright.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char module[] =
    "declare void @report(i64)\n"
    "define i64 @count_down(i64 %start) {\n"
    "entry:\n"
    "  br label %loop\n"
    "loop:\n"
    "  %n = phi i64 [ %start, %entry ], [ %next, %loop ]\n"
    "  %sum = phi i64 [ 0, %entry ], [ %total, %loop ]\n"
    "  call void @report(i64 %n)\n"
    "  %total = add i64 %sum, %n\n"
    "  %next = sub i64 %n, 1\n"
    "  %more = icmp sgt i64 %next, 0\n"
    "  br i1 %more, label %loop, label %done\n"
    "done:\n"
    "  ret i64 %total\n"
    "}\n";

static void report(long long step) { printf("step %lld\n", step); }

static void *resolve(void *context, const char *name) {
  (void)context;
  return strcmp(name, "report") == 0 ? (void *)report : NULL;
}

static void check(LanewrightError *error) {
  if (error) {
    fprintf(stderr, "error: %s\n", lanewright_error_message(error));
    lanewright_error_free(error);
    exit(1);
  }
}

int main(void) {
  LanewrightOptions *options = lanewright_options_new();
  check(lanewright_options_set(options, "O", "0"));
  LanewrightJit *jit;
  check(lanewright_jit_new(options, resolve, NULL, &jit));
  lanewright_options_free(options);

  LanewrightCode *code;
  check(lanewright_jit_load(jit, module, strlen(module), &code));
  long long (*count_down)(long long) = (long long (*)(long long))lanewright_code_address(code, "count_down");
  printf("sum %lld\n", count_down(3));

  lanewright_code_free(code);
  lanewright_jit_free(jit);
  return 0;
}
