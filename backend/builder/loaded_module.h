// A module compiled for the host and loaded into this process, so that its functions can be called.
#pragma once

#include <map>

#include "backend/ir/module.h"

namespace assay {

class LoadedModule {
 public:
  // `externals` gives the address of each external function, and may replace the runtime's panic functions.
  // Raises InputError if a function is ill formed, an external is missing, or the host is not a target.
  explicit LoadedModule(const Module& module, const std::map<std::string, void*>& externals = {});

  // For a function of scalars and pointers, `T` is the C type that matches; for a global, its own.
  template <class T>
  T* find(const std::string& name) const {
    return reinterpret_cast<T*>(address_of(name));
  }

 private:
  struct Unmap {
    size_t size;
    void operator()(void* mapping) const;
  };

  uintptr_t address_of(const std::string& name) const;

  std::unique_ptr<void, Unmap> mapping_;
  std::map<std::string, uintptr_t> addresses_;
};

}  // namespace assay
