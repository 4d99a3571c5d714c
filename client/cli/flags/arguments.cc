// The part of settings.h that hands the flags to CLI11.
#include <CLI/CLI.hpp>
#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "client/cli/flags/settings.h"
#include "kernels/status_macros.h"

namespace fk20::cli {
namespace {

using formats::BadInput;

absl::Status Refusal(const Flag& flag, std::string_view value) {
  return BadInput("--%s=%s: expected %s", flag.name, absl::Utf8SafeCHexEscape(value),
                  flag.value.empty() ? "true or false" : flag.value);
}

std::string Spellings(const Flag& flag) {
  std::string names = absl::StrCat(flag.name == "output" ? "-o," : "", "--", flag.name);
  const std::string dashed = absl::StrReplaceAll(flag.name, {{"_", "-"}});
  return dashed == flag.name ? names : absl::StrCat(names, ",--", dashed);
}

}  // namespace

absl::StatusOr<Settings> ParseSettings(std::span<const std::string_view> arguments, int groups) {
  Settings settings;
  const std::vector<Flag> flags = Flags(settings, groups);
  // Files are taken as extras, since CLI11 would read a name such as "[a,b]" as a list.
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  std::vector<CLI::Option*> options;
  for (const Flag& flag : flags) {
    CLI::Option* option =
        flag.value.empty() ? app.add_flag(Spellings(flag)) : app.add_option(Spellings(flag));
    options.push_back(option->take_all());
  }
  const auto without_value = [&](std::string_view name) -> absl::Status {
    for (size_t i = 0; i < flags.size(); ++i) {
      if (options[i]->check_name(std::string(name))) return Refusal(flags[i], "");
    }
    return BadInput("this command has no flag %s", absl::Utf8SafeCHexEscape(name));
  };

  std::vector<std::string> words;
  bool among_flags = true;
  for (std::string_view word : arguments) {
    among_flags &= word != "--";
    const bool is_short = among_flags && absl::ConsumePrefix(&word, "-o=");
    words.push_back(absl::StrCat(is_short ? "--output=" : "", word));
    // CLI11 would take the next word for the value, and "--output=$UNSET file" would overwrite it.
    word = words.back();
    if (among_flags && word.starts_with("--") && word.find('=') == word.size() - 1) {
      return without_value(absl::StripSuffix(word, "="));
    }
  }
  std::ranges::reverse(words);
  try {
    app.parse(std::move(words));
  } catch (const CLI::ArgumentMismatch&) {
    return without_value(arguments.back());
  } catch (const CLI::ParseError& error) {
    return BadInput("%s", absl::Utf8SafeCHexEscape(error.what()));
  }

  among_flags = true;
  for (const std::string& word : app.remaining()) {
    if (word == "--" && std::exchange(among_flags, false)) continue;
    if (among_flags && word.starts_with('-') && word != "-") {
      return without_value(word.substr(0, word.find('=')));
    }
    settings.files.push_back(word);
  }
  for (size_t i = 0; i < flags.size(); ++i) {
    for (const std::string& value : options[i]->results()) {
      if (!flags[i].set(value)) return Refusal(flags[i], value);
    }
  }
  FK20_RETURN_IF_ERROR(Complete(settings, groups));
  return settings;
}

}  // namespace fk20::cli
