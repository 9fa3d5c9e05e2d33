/* Lanewright's C interface. It is generated from the Rust source; do not edit it.
 *
 * A function that can fail returns NULL on success, and otherwise an error that the caller frees.
 * It then leaves NULL in its last argument, if that is for a result.
 * A pointer is NULL or valid. Each free function accepts NULL.
 * Any number of threads may use a const object at once. */

#ifndef LANEWRIGHT_H
#define LANEWRIGHT_H

#include <stddef.h>

#define LANEWRIGHT_VERSION "0.1.0"

// Whose fault an error is. Later versions may add kinds.
typedef enum LanewrightErrorKind {
  // There is no error: the pointer is NULL.
  LANEWRIGHT_ERROR_KIND_NONE = 0,
  // An option or an argument is wrong.
  LANEWRIGHT_ERROR_KIND_OPTIONS = 1,
  // The module is not valid.
  LANEWRIGHT_ERROR_KIND_INPUT = 2,
  // The module is valid, but Lanewright cannot compile or load it.
  LANEWRIGHT_ERROR_KIND_UNSUPPORTED = 3,
  // A symbol is missing, or is defined twice.
  LANEWRIGHT_ERROR_KIND_LINK = 4,
  // The operating system has refused something.
  LANEWRIGHT_ERROR_KIND_SYSTEM = 5,
  // Lanewright is at fault.
  LANEWRIGHT_ERROR_KIND_INTERNAL = 6,
} LanewrightErrorKind;

// An object or assembly text. No zero follows it.
typedef struct LanewrightBuffer LanewrightBuffer;

// Loaded modules. They do not need the JIT that loaded them.
typedef struct LanewrightCode LanewrightCode;

// Why a call failed.
typedef struct LanewrightError LanewrightError;

// Turns modules into code in this process.
typedef struct LanewrightJit LanewrightJit;

// How to compile. Where options are read, NULL stands for the defaults.
typedef struct LanewrightOptions LanewrightOptions;

// Gives the address of a symbol that a module uses and does not define. After NULL, the symbol is
// looked for in the process, and then in libm and the runtime libraries of C++ and GCC.
//
// It may be called on any thread, until the JIT and all its code are freed: for a thread-local
// variable it is asked on each thread that uses the variable, for that thread's copy.
typedef void *(*LanewrightResolver)(void *context, const char *name);

// `size` bytes of LLVM IR, text or bitcode.
typedef struct LanewrightModule {
  const void *data;
  size_t size;
} LanewrightModule;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's version, which is `LANEWRIGHT_VERSION` of the header that it was built with.
const char *lanewright_version(void);

// Compiles `size` bytes of LLVM IR, text or bitcode.
struct LanewrightError *lanewright_compile(const struct LanewrightOptions *options,
                                           const void *module,
                                           size_t size,
                                           struct LanewrightBuffer **result);

// The bytes, which last as long as the buffer.
const void *lanewright_buffer_data(const struct LanewrightBuffer *buffer);

size_t lanewright_buffer_size(const struct LanewrightBuffer *buffer);

void lanewright_buffer_free(struct LanewrightBuffer *buffer);

// Whose fault it is.
enum LanewrightErrorKind lanewright_error_kind(const struct LanewrightError *error);

// What is wrong and where, in UTF-8. It lasts as long as the error.
const char *lanewright_error_message(const struct LanewrightError *error);

// The line in the module's text, from 1, or else 0.
size_t lanewright_error_line(const struct LanewrightError *error);

// The column in that line, from 1, or else 0.
size_t lanewright_error_column(const struct LanewrightError *error);

// Which of several modules could not be compiled, from 0.
size_t lanewright_error_module(const struct LanewrightError *error);

void lanewright_error_free(struct LanewrightError *error);

// Makes a JIT with a copy of the options. `resolver` may be NULL; `context` is passed to it.
struct LanewrightError *lanewright_jit_new(const struct LanewrightOptions *options,
                                           LanewrightResolver resolver,
                                           void *context,
                                           struct LanewrightJit **result);

// Compiles `size` bytes of LLVM IR, text or bitcode, into memory, and runs its constructors.
struct LanewrightError *lanewright_jit_load(const struct LanewrightJit *jit,
                                            const void *module,
                                            size_t size,
                                            struct LanewrightCode **result);

// The same for `count` modules that refer to each other. They are linked as one.
struct LanewrightError *lanewright_jit_load_all(const struct LanewrightJit *jit,
                                                const struct LanewrightModule *modules,
                                                size_t count,
                                                struct LanewrightCode **result);

void lanewright_jit_free(struct LanewrightJit *jit);

// Where a function or a variable is, or NULL if it is missing, internal or private. For a
// thread-local variable this is the calling thread's copy.
void *lanewright_code_address(const struct LanewrightCode *code, const char *name);

// Runs the modules' destructors and frees their memory. No thread may be in their code.
void lanewright_code_free(struct LanewrightCode *code);

// The defaults: an object at level 2, for the module's target or else the host.
struct LanewrightOptions *lanewright_options_new(void);

// Sets an option. The names are those of the command's flags, without the dash:
//
//   O                   0, 1, 2, 3
//   filetype            obj, asm
//   relocation-model    static, pie, pic
//   code-model          tiny, small, kernel, medium, large
//   frame-pointer       none, non-leaf, all
//   regalloc            fast, basic, greedy, pbqp
//   j                   the most threads
//   mtriple, march, mcpu, mattr, target-abi                  checked when a module is compiled
//   function-sections, data-sections, strict-subnormals, disable-verify             true, false
//   debugger (on by default), perf-map                                 true, false; for the JIT
struct LanewrightError *lanewright_options_set(struct LanewrightOptions *options,
                                               const char *name,
                                               const char *value);

void lanewright_options_free(struct LanewrightOptions *options);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* LANEWRIGHT_H */
