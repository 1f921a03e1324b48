// Runs Assay's kernels on the text of standard input, as main.go runs Go's: the two must make the same calls.
// Prints each kernel's name, its least CPU time in nanoseconds, and a checksum of its results.
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { trials = 8, text_bytes = 1 << 18, key_count = 1 << 15, order = 120, side = 512 };

// A slice travels as its pointer, length and capacity, and a string as the first two.
#define SLICE(type) type*, intptr_t, intptr_t
#define STRING const uint8_t*, intptr_t
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define WHOLE(array) array, COUNT(array), COUNT(array)

struct machine {
  int32_t stack[16], variables[8];
};
struct node {
  struct node *left, *right;
  int32_t key, count;
};
struct image {
  uint8_t* pixels;
  intptr_t length, capacity, width, height;
};

uint32_t murmur(SLICE(uint8_t), uint32_t);
uint32_t compress(uint32_t*, SLICE(uint8_t));
int32_t rank(SLICE(int32_t), intptr_t);
double multiply(SLICE(double), SLICE(double), SLICE(double), intptr_t);
intptr_t scan(STRING, int32_t*);
int32_t interpret(struct machine*, SLICE(uint8_t));
intptr_t tally(SLICE(struct node), SLICE(int32_t));
uint64_t sieve(SLICE(bool), uint32_t);
intptr_t distance(STRING, STRING, SLICE(intptr_t));
uint8_t blur(SLICE(uint8_t), struct image*);

static uint8_t text[text_bytes], blurred[side * side];
static int32_t keys[key_count], sorted[key_count], counts[6];
static double a[order * order], b[order * order], c[order * order];
static struct node pool[1 << 12];
static bool composite[1 << 17];
static intptr_t row[1024];
static uint32_t state[8];

// Sums the lengths of the Collatz sequences that start at 1 to variable 0.
static uint8_t collatz[] = {
    2, 0, 10, 64, 2, 0, 3, 1, 1, 1, 2, 1, 8, 0, 10, 54, 2, 2, 1, 1, 4, 0, 3, 2, 2, 1, 1, 1, 6, 0, 10, 46, 2, 1,
    1, 3, 5,  0,  1, 1, 4, 0, 3, 1, 9, 8, 2, 1, 7,  1,  3, 1, 9, 8, 2, 0, 2, 3, 4, 0, 3, 0, 9, 0, 2,  2,  0, 0,
};

// No kernel panics on this data.
void on_index(void) __asm__("runtime.panicindex");
void on_slice(void) __asm__("runtime.panicslice");
void on_divide(void) __asm__("runtime.panicdivide");
void on_index(void) { abort(); }
void on_slice(void) { abort(); }
void on_divide(void) { abort(); }

static int64_t now(void) {
  struct timespec t;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
  return t.tv_sec * 1000000000 + t.tv_nsec;
}

// Times `run`, which gives a result and leaves more in the `size` bytes at `output`.
static void measure(const char* name, const void* output, size_t size, uint64_t (*run)(void)) {
  int64_t least = 0;
  uint64_t checksum = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const int64_t start = now();
    checksum = checksum * 31 + run();
    const int64_t time = now() - start;
    if (trial == 0 || time < least) least = time;
  }
  for (size_t i = 0; i < size; ++i) checksum = checksum * 31 + ((const uint8_t*)output)[i];
  printf("%s %" PRId64 " %" PRIu64 "\n", name, least, checksum);
}

static uint64_t run_hash(void) {
  uint64_t sum = 0;
  for (int i = 0; i < text_bytes - 256; i += 4) sum += murmur(text + i, text[i], text_bytes - i, i);
  return sum;
}
static uint64_t run_digest(void) {
  compress(state, WHOLE(text));
  return compress(state, WHOLE(text));
}
static uint64_t run_sort(void) {
  memcpy(sorted, keys, sizeof keys);
  return rank(WHOLE(sorted), 1000);
}
static uint64_t run_matrix(void) { return multiply(WHOLE(c), WHOLE(a), WHOLE(b), order); }
static uint64_t run_scanner(void) { return scan(text, text_bytes, counts); }
static uint64_t run_interpreter(void) {
  return interpret(&(struct machine){.variables = {1000, 0, 0, -1}}, WHOLE(collatz));
}
static uint64_t run_tree(void) {
  const uint64_t height = tally(WHOLE(pool), WHOLE(keys));
  return (height << 32) + pool[100].count;
}
static uint64_t run_primes(void) { return sieve(WHOLE(composite), 1000000007); }
static uint64_t run_distance(void) { return distance(text, 1000, text + 5000, 1000, WHOLE(row)); }
static uint64_t run_blur(void) { return blur(WHOLE(blurred), &(struct image){WHOLE(text), side, side}); }

int main(void) {
  if (fread(text, 1, text_bytes, stdin) != text_bytes) {
    fputs("the text is too short\n", stderr);
    return EXIT_FAILURE;
  }
  uint32_t random = 1;
  for (int i = 0; i < key_count; ++i) {
    random = random * 1664525 + 1013904223;
    keys[i] = random >> 20;
  }
  for (int i = 0; i < order * order; ++i) a[i] = keys[i], b[i] = keys[key_count - 1 - i];

  measure("hash", NULL, 0, run_hash);
  measure("digest", state, sizeof state, run_digest);
  measure("sort", sorted, sizeof sorted, run_sort);
  measure("matrix", c, sizeof c, run_matrix);
  measure("scanner", counts, sizeof counts, run_scanner);
  measure("interpreter", NULL, 0, run_interpreter);
  measure("tree", NULL, 0, run_tree);
  measure("primes", composite, sizeof composite, run_primes);
  measure("distance", row, sizeof row, run_distance);
  measure("blur", blurred, sizeof blurred, run_blur);
}
