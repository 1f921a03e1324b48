// assay completion
#include <fmt/core.h>

#include <algorithm>

#include "backend/target/target.h"
#include "cli/command.h"

namespace assay {

#define ASSAY_COMMAND(name, description, example) CommandMaker make_##name##_command;
#include "cli/commands.inc"
#undef ASSAY_COMMAND

namespace {

// Hears a subcommand declare its options, and keeps their long names.
struct OptionNames : Options {
  void flag(const std::string& name, bool&, const std::string&) override { add(name); }
  void text(const std::string& name, std::string&, const std::string&, bool) override { add(name); }
  void path(const std::string& name, std::string&, PathUse, const std::string&) override { add(name); }
  void texts(const std::string& name, std::vector<std::string>&, const std::string&, bool) override { add(name); }
  void list(const std::string& name, std::vector<std::string>&, const std::string&) override { add(name); }
  void number(const std::string& name, std::optional<uint64_t>&, uint64_t, uint64_t, const std::string&) override {
    add(name);
  }
  void command(std::vector<std::string>&, const std::string&) override {}
  void duration(const std::string& name, std::optional<double>&, const std::string&) override { add(name); }

  void add(const std::string& name) {
    const size_t start = name.find("--");
    if (start != std::string::npos) words += " " + name.substr(start, name.find(',', start) - start);
  }

  std::string words = "--help";
};

struct Vocabulary {
  std::string commands = "--help --version";
  std::vector<std::pair<std::string, std::string>> options;  // By subcommand.
  std::string targets;
};

Vocabulary vocabulary() {
  Vocabulary words;
  const auto add = [&](const std::string& name, CommandMaker* make) {
    OptionNames names;
    make()->declare(names);
    words.commands += " " + name;
    words.options.emplace_back(name, names.words);
  };
#define ASSAY_COMMAND(name, description, example) add(#name, make_##name##_command);
#include "cli/commands.inc"
  for (const std::string_view name : target_names()) words.targets += fmt::format(" {}", name);
  return words;
}

std::string for_bash(const Vocabulary& words) {
  std::string cases;
  for (const auto& [command, options] : words.options)
    cases += fmt::format("      {}) words='{}' ;;\n", command, options);
  return fmt::format(R"sh(_assay() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words='' before=''
  if ((COMP_CWORD == 1)); then
    words='{}'
  elif [[ ${{COMP_WORDS[COMP_CWORD - 1]}} == --target* ]]; then
    words='{}'
    before=${{word%"${{word##*,}}"}}
  elif [[ $word == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{}    esac
  fi
  COMPREPLY=($(compgen -P "$before" -W "$words" -- "${{word##*,}}"))
}}
complete -o default -F _assay assay
)sh",
                     words.commands, words.targets, cases);
}

std::string for_fish(const Vocabulary& words) {
  std::string script = fmt::format("complete -c assay -f -n __fish_use_subcommand -a '{}'\n", words.commands);
  for (const auto& [command, options] : words.options)
    script += fmt::format("complete -c assay -n '__fish_seen_subcommand_from {}' -a '{}'\n", command, options);
  return script + fmt::format("complete -c assay -l target -l targets -x -a '{}'\n", words.targets);
}

class CompletionCommand : public Command {
 public:
  void declare(Options& options) override { options.text("SHELL", shell_, "bash, zsh or fish", true); }

  Status run() override {
    if (shell_ != "bash" && shell_ != "zsh" && shell_ != "fish")
      throw InputError(fmt::format("`{}` is not bash, zsh or fish", shell_));
    if (shell_ == "zsh") fmt::print("autoload -U +X bashcompinit && bashcompinit\n");
    fmt::print("{}", shell_ == "fish" ? for_fish(vocabulary()) : for_bash(vocabulary()));
    return Status::Ok;
  }

 private:
  std::string shell_;
};

}  // namespace

std::unique_ptr<Command> make_completion_command() { return std::make_unique<CompletionCommand>(); }

}  // namespace assay
