// fk20 completion. The scripts are written from the tables of commands and flags.
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output/output.h"

namespace fk20::cli {
namespace {

constexpr std::string_view kShells = "bash zsh fish";

// The words that a flag takes, if they can be listed.
std::string Choices(const Flag& flag) {
  return absl::StrContains(flag.value, '|') ? absl::StrReplaceAll(flag.value, {{"|", " "}}) : "";
}

bool TakesPath(const Flag& flag) { return flag.value == "FILE" || flag.value == "FOLDER"; }

// Both zsh and fish take this between single quotes, and zsh also between brackets.
std::string Quoted(std::string_view help) { return absl::StrReplaceAll(help, {{"'", "'\\''"}}); }

std::string Bash() {
  Settings unused;
  std::string commands, flag_cases, value_cases;
  for (const Command& command : kCommands) {
    absl::StrAppend(&commands, command.name, " ");
    std::string words(command.flags & kShellArgument ? kShells : "--help");
    for (const Flag& flag : Flags(unused, command.flags)) absl::StrAppend(&words, " --", flag.name);
    absl::StrAppendFormat(&flag_cases, "    %s) words='%s'%s ;;\n", command.name, words,
                          command.flags & kFileFlags ? " files=1" : "");
  }
  for (const Flag& flag : Flags(unused, ~0)) {
    if (flag.value.empty()) continue;
    absl::StrAppendFormat(&value_cases, "    --%s) words='%s' files=%s ;;\n", flag.name,
                          Choices(flag), TakesPath(flag) ? "1" : "");
  }
  return absl::StrFormat(R"(_fk20() {
  local word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]} words= files=
  # Bash makes a word of the = in --flag=value.
  [[ $flag != = ]] || flag=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $word != = ]] || word=
  case ${COMP_WORDS[1]} in
%s  esac
  case $flag in
%s  esac
  ((COMP_CWORD > 1)) || words='%s--help --version' files=
  COMPREPLY=()
  if [[ -n $files && $word != -* ]]; then
    compopt -o default 2>/dev/null
  else
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
  fi
  return 0
}
complete -F _fk20 fk20
)",
                         flag_cases, value_cases, commands);
}

std::string Zsh() {
  Settings unused;
  std::string commands, cases;
  for (const Command& command : kCommands) {
    absl::StrAppendFormat(&commands, "    '%s:%s'\n", command.name, Quoted(command.summary));
    absl::StrAppendFormat(&cases, "    %s) _arguments -S --help", command.name);
    for (const Flag& flag : Flags(unused, command.flags)) {
      const std::string choices = Choices(flag);
      const std::string action = TakesPath(flag)   ? "_files"
                                 : choices.empty() ? " "
                                                   : absl::StrCat("(", choices, ")");
      absl::StrAppendFormat(&cases, " \\\n      '--%s%s[%s]%s'", flag.name,
                            flag.value.empty() ? "" : "=", Quoted(flag.help),
                            flag.value.empty() ? "" : absl::StrCat(":value:", action));
    }
    if (command.flags & kFileFlags) cases += " '*:file:_files'";
    if (command.flags & kShellArgument) absl::StrAppend(&cases, " ':shell:(", kShells, ")'");
    cases += " ;;\n";
  }
  return absl::StrFormat(R"(#compdef fk20
_fk20() {
  local -a subcommands=(
%s  )
  ((CURRENT > 2)) || { _describe command subcommands; return; }
  shift words
  ((CURRENT--))
  case $words[1] in
%s  esac
}
if [[ $funcstack[1] == _fk20 ]]; then _fk20 "$@"; else compdef _fk20 fk20; fi
)",
                         commands, cases);
}

std::string Fish() {
  Settings unused;
  std::string script;
  for (const Command& command : kCommands) {
    absl::StrAppendFormat(&script, "complete -c fk20 -n __fish_use_subcommand -f -a %s -d '%s'\n",
                          command.name, Quoted(command.summary));
    const std::string start =
        absl::StrFormat("complete -c fk20 -n '__fish_seen_subcommand_from %s'", command.name);
    if (command.flags & kShellArgument) absl::StrAppend(&script, start, " -f -a '", kShells, "'\n");
    for (const Flag& flag : Flags(unused, command.flags)) {
      const std::string value = flag.value.empty() ? ""
                                : TakesPath(flag)  ? " -r"
                                                   : absl::StrCat(" -x -a '", Choices(flag), "'");
      absl::StrAppendFormat(&script, "%s -l %s%s -d '%s'\n", start, flag.name, value,
                            Quoted(flag.help));
    }
  }
  return script;
}

}  // namespace

absl::Status Completion(const Settings& settings) {
  const std::string shell = settings.files.size() == 1 ? settings.files[0] : "";
  if (shell == "bash") return Print(Bash());
  if (shell == "zsh") return Print(Zsh());
  if (shell == "fish") return Print(Fish());
  return formats::BadInput("name one shell: bash, zsh or fish");
}

}  // namespace fk20::cli
