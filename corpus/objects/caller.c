// Calls library.ssa, with no C library. Exits with 42, or with the line of the check that failed.
#include <stdbool.h>
#include <stdint.h>

struct entry {
  int32_t weight;
  struct entry* next;
  const char* name;
  intptr_t length;
};

extern struct entry first, last;
extern int64_t counter;
double mix(int8_t, float, int64_t, double, uint16_t, float, int32_t*, int32_t, int64_t, uint8_t, bool, int16_t);
int8_t negate(int8_t);
int64_t count(int64_t, int64_t);
int16_t pick(uintptr_t);
void link(struct entry*, struct entry*);

static _Noreturn void leave(long status) {
#if defined(__x86_64__)
  __asm__ volatile("syscall" : : "a"(60), "D"(status));
#elif defined(__aarch64__)
  __asm__ volatile("mov x0, %0; mov x8, 93; svc 0" : : "r"(status) : "x0");
#elif defined(__arm__)
  __asm__ volatile("mov r0, %0; mov r7, #1; svc 0" : : "r"(status) : "r0");
#elif defined(__riscv)
  __asm__ volatile("mv a0, %0; li a7, 93; ecall" : : "r"(status) : "a0");
#elif defined(__s390x__)
  __asm__ volatile("lgr %%r2, %0; svc 1" : : "r"(status) : "r2");
#else
  __asm__ volatile("move $4, %0; li $2, 4001; syscall" : : "r"(status) : "$4");
#endif
  __builtin_unreachable();
}

#define CHECK(condition) ((condition) ? (void)0 : leave(__LINE__))

double scale(double x, int8_t by, float more) { return x * by + more; }

void on_divide(void) __asm__("runtime.panicdivide");
void on_divide(void) { leave(42); }

#if defined(__mips__)
#define _start __start
#endif

#if defined(__x86_64__)
__attribute__((force_align_arg_pointer))
#endif
void _start(void) {
  int32_t stored = 0;
  CHECK(mix(-3, 2.5F, 10000000000, 1.5, 65535, 0.25F, &stored, -8, 7, 200, true, -1000) == 10000064725.75);
  CHECK(stored == -8);
  CHECK(negate(5) == -5);
  CHECK(negate(-128) == -128);
  CHECK(count(-70000000000, 7) == -10000000000 && count(9, 2) == -9999999996 && counter == -9999999996);
  CHECK(pick(1) == 77 && pick(2) == 4 && pick(7) == -9);
  CHECK(first.weight == 30 && first.next == &last && last.next == 0 && last.length == 4 && last.name[3] == 't');
  link(&last, &first);
  CHECK(last.next == &first);
  count(1, 0);
  leave(__LINE__);
}
