// Parses the command line and runs a subcommand.
#include <absl/time/time.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <charconv>

#include "cli/command.h"
#include "cli/path_checks.h"

namespace assay {

#define ASSAY_COMMAND(name, description, example) CommandMaker make_##name##_command;
#include "cli/commands.inc"
#undef ASSAY_COMMAND

namespace {

class SubcommandOptions : public Options {
 public:
  SubcommandOptions(CLI::App& app, int& argc, char** argv, std::vector<GivenPath>& paths)
      : app_(app), argc_(argc), argv_(argv), paths_(paths) {}

  void flag(const std::string& name, bool& value, const std::string& help) override {
    app_.add_flag(name, value, help);
  }

  void text(const std::string& name, std::string& value, const std::string& help, bool required) override {
    add_words(name, value, help, name[0] == '-' ? std::nullopt : std::optional(PathUse::Input))->required(required);
  }

  void path(const std::string& name, std::string& value, PathUse use, const std::string& help) override {
    add_words(name, value, help, use);
  }

  void texts(const std::string& name, std::vector<std::string>& values, const std::string& help,
             bool required) override {
    add_words(name, values, help, PathUse::Input)->required(required)->allow_extra_args(name[0] != '-');
  }

  void list(const std::string& name, std::vector<std::string>& values, const std::string& help) override {
    app_.add_option(name, values, help)->delimiter(',')->allow_extra_args(false)->type_name("A,B");
  }

  void number(const std::string& name, std::optional<uint64_t>& value, uint64_t least, uint64_t most,
              const std::string& help) override {
    add_parsed(name, "N", help, [&value, name, least, most](const std::string& text) {
      const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value.emplace());
      if (error == std::errc() && end == text.data() + text.size() && *value >= least && *value <= most) return;
      throw CLI::ValidationError(
          name, "`" + text + "` is not a number from " + std::to_string(least) + " to " + std::to_string(most));
    });
  }

  // CLI11 never sees these words, since it would take one such as [a,b] for a list.
  void command(std::vector<std::string>& words, const std::string& help) override {
    app_.footer("-- COMMAND...: " + help + "\n\n" + app_.get_footer());
    char** const end = argv_ + argc_;
    char** const dashes = std::find(argv_, end, std::string_view("--"));
    if (dashes == end || app_.get_name() != argv_[1]) return;
    words.assign(dashes + 1, end);
    argc_ = static_cast<int>(dashes - argv_);
  }

  void duration(const std::string& name, std::optional<double>& seconds, const std::string& help) override {
    add_parsed(name, "TIME", help, [&seconds, name](const std::string& text) {
      absl::Duration duration;
      if ((!absl::ParseDuration(text, &duration) && !absl::ParseDuration(text + "s", &duration)) ||
          duration <= absl::ZeroDuration()) {
        throw CLI::ValidationError(name, "`" + text + "` is not a time above zero, such as 500ms, 60s, 5m or 1h");
      }
      seconds = absl::ToDoubleSeconds(duration);
    });
  }

 private:
  template <class Words>
  CLI::Option* add_words(const std::string& name, Words& words, const std::string& help, std::optional<PathUse> use) {
    CLI::Option* option = app_.add_option(name, words, help)->type_name(name[0] == '-' ? "TEXT" : "");
    return option->check([&paths = paths_, option, use](const std::string& word) -> std::string {
      if (word.empty()) return "the value is empty";
      if (word.starts_with("--") && !option->get_positional()) return "a value must come before `" + word + "`";
      if (use) paths.push_back({option->get_name(), word, *use});
      return "";
    });
  }

  void add_parsed(const std::string& name, const std::string& type, const std::string& help,
                  const std::function<void(const std::string&)>& parse) {
    app_.add_option_function<std::string>(name, parse, help)->type_name(type);
  }

  CLI::App& app_;
  int& argc_;
  char** argv_;
  std::vector<GivenPath>& paths_;
};

int run(int argc, char** argv) {
  CLI::App app("Assay: a Go-style SSA backend, and the harness that tries to break it.", "assay");
  app.set_version_flag("--version", "assay " ASSAY_VERSION);
  app.footer(
      "Exit status: 0 nothing wrong; 1 a finding; 2 bad usage, bad input or no work done; 3 something undecided.");
  app.require_subcommand(0, 1);
  std::vector<std::pair<CLI::App*, std::unique_ptr<Command>>> commands;
  std::vector<GivenPath> paths;
  const auto add = [&](const char* name, const char* description, const std::string& example, CommandMaker* make) {
    auto& [subcommand, command] = commands.emplace_back(app.add_subcommand(name, description), make());
    subcommand->footer("Example: " + example);
    SubcommandOptions options(*subcommand, argc, argv, paths);
    command->declare(options);
  };
#define ASSAY_COMMAND(name, description, example) add(#name, description, example, make_##name##_command);
#include "cli/commands.inc"

  const auto is_named = [&](const auto& command) { return command.first->get_name() == argv[1]; };
  if (argc > 1 && argv[1][0] != '-' && std::ranges::none_of(commands, is_named))
    throw std::runtime_error("there is no command `" + std::string(argv[1]) + "`; `assay --help` lists them");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return static_cast<int>(app.exit(error) == 0 ? Status::Ok : Status::BadInput);
  }
  for (const auto& [subcommand, command] : commands) {
    if (!subcommand->parsed()) continue;
    check_paths(paths);
    const Status status = command->run();
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      throw std::runtime_error("cannot write to standard output");
    std::exit(static_cast<int>(status));  // Freeing a large module piece by piece would only cost time.
  }
  std::fputs(app.help().c_str(), stderr);
  return static_cast<int>(Status::BadInput);
}

}  // namespace
}  // namespace assay

int main(int argc, char** argv) try { return assay::run(argc, argv); } catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return static_cast<int>(assay::Status::BadInput);
}
