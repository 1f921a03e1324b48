// Finds the programs that libFuzzer and AFL++ run, and in a build folder brings them up to date.
#pragma once

#include <filesystem>
#include <functional>

namespace assay {

enum class Engine : uint8_t { LibFuzzer, Afl };
inline constexpr std::string_view engine_names[] = {"libfuzzer", "afl"};  // Also those of their programs.

Engine find_engine(std::string_view name);  // Raises InputError, listing the names.
constexpr std::string_view name_of(Engine engine) { return engine_names[static_cast<size_t>(engine)]; }

// The folder in ASSAY_ENGINES, or else libexec/assay of the running program's build or installation.
std::filesystem::path engine_folder();
// Makes the engine ready to run. `note` is told if that takes a build. Raises InputError, saying what to do.
void prepare_engine(Engine engine, const std::function<void(const std::string&)>& note);
std::string describe_readiness(Engine engine);  // In a few words. It builds nothing.

}  // namespace assay
