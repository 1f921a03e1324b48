// Charges the running pass for what it allocates, so that a runaway one unwinds and gives its memory back.
//
// Nothing else may be defined here: a sanitizer has its own operators, and the linker must then leave this file out.
#include <cstdlib>
#include <new>

#include "backend/ir/crash_guard.h"

void* operator new(size_t bytes) {
  assay::charge_allocation(bytes);
  const assay::Uninterrupted in_malloc;
  void* memory = std::malloc(bytes != 0 ? bytes : 1);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void operator delete(void* memory) noexcept {
  const assay::Uninterrupted in_malloc;
  std::free(memory);
}

void operator delete(void* memory, size_t /*bytes*/) noexcept { operator delete(memory); }
