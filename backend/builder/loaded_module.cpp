// Maps an image's sections, and applies its relocations.
#include "backend/builder/loaded_module.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "backend/builder/function_builder.h"
#include "backend/ir/text.h"
#include "backend/ir/verifier.h"
#include "backend/object/object_builder.h"

namespace assay {
namespace {

const Target& host_target() {
#if defined(__x86_64__)
  return find_target("amd64");
#elif defined(__aarch64__)
  return find_target("arm64");
#else
  throw InputError("code can be loaded only on amd64 and arm64 hosts");
#endif
}

// An external may be too far away for a direct call, so it gets a body that calls it through its address.
void forward(Module& scratch, const Symbol* external, void* address, Compiler& compiler,
             std::vector<CompiledFunction>& functions) {
  std::vector<Field> parameters(external->type->fields.begin(), external->type->fields.end());
  std::vector<Type> results;
  for (const Field& result : external->type->results) results.push_back(result.type);
  FunctionBuilder builder(scratch, external->name, parameters, results);
  std::vector<Value*> arguments;
  for (size_t i = 0; i < parameters.size(); ++i) arguments.push_back(builder.parameter(i));
  builder.return_(
      builder.call(external->type, builder.integer(types::uintptr, reinterpret_cast<intptr_t>(address)), arguments));
  MachineCode& code = functions.emplace_back().code;
  compiler.compile(builder.finish(), code, {.is_glue = true});
  code.function = external;
}

ObjectImage compile_for_host(const Module& module, const std::map<std::string, void*>& externals) {
  const Target& target = host_target();
  const RuleBook rules(target, {});
  Compiler compiler(target, rules);
  std::vector<CompiledFunction> functions;
  for (const Function* f : module.functions()) {
    if (const std::optional<CompilerFault> fault = find_fault(*f, target.machine.word_size)) {
      throw InputError(fmt::format("in {}: {}", f->symbol->name, describe(*fault)));
    }
    compiler.compile(*f, functions.emplace_back().code);
  }
  Module scratch;
  for (const auto& [name, address] : externals) {
    const Symbol* external = name.starts_with("runtime.") ? runtime_module().find(name) : module.find(name);
    if (external == nullptr || external->kind != SymbolKind::Function || external->body != nullptr) {
      throw InputError(fmt::format("{} is not an external function", name));
    }
    forward(scratch, external, address, compiler, functions);
  }
  return build_object(module, functions, compiler);
}

int protection_of(ObjectSection::Kind kind) {
  using enum ObjectSection::Kind;
  return PROT_READ | (kind == Code ? PROT_EXEC : kind == ReadOnly ? 0 : PROT_WRITE);
}

}  // namespace

void LoadedModule::Unmap::operator()(void* mapping) const { munmap(mapping, size); }

LoadedModule::LoadedModule(const Module& module, const std::map<std::string, void*>& externals)
    : mapping_(nullptr, Unmap{0}) {
  const ObjectImage image = compile_for_host(module, externals);
  const auto page = static_cast<size_t>(getpagesize());
  std::vector<size_t> starts{0};
  for (const ObjectSection& section : image.sections)
    starts.push_back(starts.back() + (section.size() / page + 1) * page);
  auto* base =
      static_cast<char*>(mmap(nullptr, starts.back(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (base == MAP_FAILED) throw std::bad_alloc();
  mapping_ = {base, Unmap{starts.back()}};

  std::vector<uintptr_t> addresses;
  for (const ObjectSymbol& symbol : image.symbols) {
    if (symbol.kind == ObjectSymbol::Kind::Undefined)
      throw InputError(fmt::format("no address was given for {}", symbol.name));
    addresses_[symbol.name] =
        addresses.emplace_back(reinterpret_cast<uintptr_t>(base + starts[symbol.section] + symbol.offset));
  }
  for (size_t i = 0; i < image.sections.size(); ++i) {
    const ObjectSection& section = image.sections[i];
    char* start = base + starts[i];
    std::ranges::copy(section.bytes, start);
    for (const ObjectFixup& fixup : section.fixups) {
      char* field = start + fixup.offset;
      const uintptr_t value = addresses[fixup.symbol] + fixup.addend;
      if (fixup.elf_type == image.target->object.address_relocation) {
        std::memcpy(field, &value, sizeof value);
      } else {
        image.target->relocate(fixup.elf_type, reinterpret_cast<uint8_t*>(field), reinterpret_cast<uintptr_t>(field),
                               value);
      }
    }
    if (mprotect(start, starts[i + 1] - starts[i], protection_of(section.kind)) != 0)
      throw InputError("this process may not run code that it made");
    if (section.kind == ObjectSection::Kind::Code) __builtin___clear_cache(start, start + section.size());
  }
}

uintptr_t LoadedModule::address_of(const std::string& name) const {
  const auto found = addresses_.find(name);
  if (found == addresses_.end()) throw InputError(fmt::format("the module has no {}", name));
  return found->second;
}

}  // namespace assay
