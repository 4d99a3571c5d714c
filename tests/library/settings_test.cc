// libfk20's reading of the table that the pure Go client is tested by too. There, a value that
// starts with "file:" stands for the path of a file that holds the rest.
#include "client/c/settings.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>
#include <nlohmann/json.hpp>

namespace fk20::library {
namespace {

Settings Read(const nlohmann::json& given) {
  Variables variables = {{"FK20_SERVER", "unix:absent"}};
  for (auto [name, value] : given.get<Variables>()) {
    if (value.starts_with("file:")) {
      std::ofstream(testing::TempDir() + name) << value.substr(5);
      value = testing::TempDir() + name;
    }
    if (!value.empty()) variables[name] = value;
  }
  return ParseSettings(variables);
}

TEST(Settings, AreThoseOfTheTable) {
  const auto cases = nlohmann::json::parse(std::ifstream("tests/library/settings_cases.json"));
  ASSERT_FALSE(cases.empty());
  for (const nlohmann::json& each : cases) {
    SCOPED_TRACE(each.dump());
    const Settings settings = Read(each["variables"]);
    if (each.contains("blames")) {
      EXPECT_THAT(settings.complaints,
                  testing::Contains(testing::HasSubstr(each["blames"].get<std::string>())));
      EXPECT_EQ(settings.server, "");
      continue;
    }
    EXPECT_THAT(settings.complaints, testing::IsEmpty());
    const nlohmann::json read = {
        {"timeout_ms", settings.timeout / std::chrono::milliseconds(1)},
        {"priority", std::array{"normal", "urgent", "bulk"}[settings.priority]},
        {"trust", kTrustNames[static_cast<size_t>(settings.trust)]},
        {"token", settings.token},
        {"tls", settings.tls}};
    for (const auto& [name, value] : each["gives"].items()) EXPECT_EQ(read[name], value);
  }
}

}  // namespace
}  // namespace fk20::library
