// Every mistake that the interface can notice comes back as an error. This is C++ too.
#undef NDEBUG
#include <assert.h>
#include <lanewright.h>
#include <stdio.h>
#include <string.h>

static void expect(LanewrightError *error, LanewrightErrorKind kind, const char *part) {
  fprintf(stderr, "%s\n", lanewright_error_message(error));
  assert(lanewright_error_kind(error) == kind);
  assert(strstr(lanewright_error_message(error), part));
  lanewright_error_free(error);
}

static LanewrightModule module(const char *text) {
  LanewrightModule made = {text, strlen(text)};
  return made;
}

int main(void) {
  assert(!strcmp(lanewright_version(), LANEWRIGHT_VERSION));
  LanewrightOptions *options = lanewright_options_new();
  expect(lanewright_options_set(options, "O", "7"), LANEWRIGHT_ERROR_KIND_OPTIONS, "'7'");
  expect(lanewright_options_set(options, "speed", "1"), LANEWRIGHT_ERROR_KIND_OPTIONS, "speed");
  expect(lanewright_options_set(options, "O", NULL), LANEWRIGHT_ERROR_KIND_OPTIONS, "NULL");
  expect(lanewright_options_set(NULL, "O", "0"), LANEWRIGHT_ERROR_KIND_OPTIONS, "NULL");

  LanewrightModule good = module("define i32 @f() {\n  ret i32 1\n}");
  LanewrightModule bad = module("define i32 @g() {\n  ret i32 %x\n}");
  LanewrightBuffer *buffer;
  assert(!lanewright_compile(NULL, good.data, good.size, &buffer));
  assert(lanewright_buffer_size(buffer) > 4 && !memcmp(lanewright_buffer_data(buffer), "\177ELF", 4));
  lanewright_buffer_free(buffer);
  assert(!lanewright_options_set(options, "filetype", "asm"));
  assert(!lanewright_compile(options, good.data, good.size, &buffer));
  assert(memmem(lanewright_buffer_data(buffer), lanewright_buffer_size(buffer), "\nf:\n", 4));
  lanewright_buffer_free(buffer);
  expect(lanewright_compile(NULL, NULL, 1, &buffer), LANEWRIGHT_ERROR_KIND_OPTIONS, "NULL");
  assert(!buffer);
  expect(lanewright_compile(NULL, good.data, good.size, NULL), LANEWRIGHT_ERROR_KIND_OPTIONS, "NULL");

  LanewrightJit *jit;
  LanewrightCode *code;
  assert(!lanewright_jit_new(options, NULL, NULL, &jit));
  LanewrightModule modules[] = {good, bad};
  LanewrightError *error = lanewright_jit_load_all(jit, modules, 2, &code);
  assert(!code && lanewright_error_module(error) == 1);
  assert(lanewright_error_line(error) == 2 && lanewright_error_column(error) == 11);
  expect(error, LANEWRIGHT_ERROR_KIND_INPUT, "%x");
  modules[1] = good;
  expect(lanewright_jit_load_all(jit, modules, 2, &code), LANEWRIGHT_ERROR_KIND_LINK, "twice");
  expect(lanewright_jit_load_all(NULL, modules, 1, &code), LANEWRIGHT_ERROR_KIND_OPTIONS, "NULL");
  assert(!lanewright_jit_load_all(jit, modules, 1, &code));
  assert(lanewright_code_address(code, "f") && !lanewright_code_address(code, "g"));
  assert(!lanewright_code_address(code, NULL) && !lanewright_code_address(NULL, "f"));
  lanewright_code_free(code);
  lanewright_code_free(NULL);
  lanewright_jit_free(jit);

  // Without the verifier, an intrinsic that lacks operands makes the compiler panic.
  LanewrightModule wild = module("define i32 @f(i32 %x) {\n  %y = call i32 @llvm.fshl.i32(i32 %x)\n"
                                 "  ret i32 %y\n}\ndeclare i32 @llvm.fshl.i32(i32)");
  assert(!lanewright_options_set(options, "disable-verify", "true"));
  expect(lanewright_compile(options, wild.data, wild.size, &buffer), LANEWRIGHT_ERROR_KIND_INTERNAL,
         "internal error");
  lanewright_options_free(options);
  puts("all refused");
}
