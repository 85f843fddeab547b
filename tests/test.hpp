// What every test includes first. It is precompiled, so it holds nothing from the library.
#ifndef HYPERSAMPLE_TESTS_TEST_HPP  // `#pragma once` does not carry over from a precompiled header
#define HYPERSAMPLE_TESTS_TEST_HPP

#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
using Catch::Approx;
using Catch::Matchers::ContainsSubstring;
#else
#include <catch2/catch.hpp>
inline auto ContainsSubstring(const std::string& text) {  // NOLINT(*-naming): Catch2 3's name
  return Catch::Matchers::Contains(text);
}
#endif

#include <Eigen/Dense>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <ranges>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace test {

/// A path under ../shared, which holds real recordings and is not part of the repository.
inline std::filesystem::path shared_path(const std::filesystem::path& relative = {}) {
  return std::filesystem::path(HYPERSAMPLE_SOURCE_DIR).parent_path() / "shared" / relative;
}

/// An empty folder that is removed at the end of the scope.
class TemporaryFolder {
 public:
  TemporaryFolder() {
    const auto name = [] { return "hypersample-" + std::to_string(std::random_device()()); };
    while (!create_directory(path_ = std::filesystem::temp_directory_path() / name())) continue;
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

  /// Creates the file `name`, and the folders above it.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view bytes) {
    std::filesystem::create_directories((path_ / name).parent_path());
    std::ofstream(path_ / name, std::ios::binary) << bytes;
    return path_ / name;
  }

 private:
  std::filesystem::path path_;
};

}  // namespace test

/// The first line of a case that reads ../shared. Tag the case `[data]`.
#define SKIP_WITHOUT_SHARED()                                \
  if (!std::filesystem::exists(test::shared_path("data"))) { \
    WARN("skipped: ../shared is absent");                    \
    return;                                                  \
  }                                                          \
  static_assert(true)

#endif
