// Cases that need another program.
#pragma once

#include <string>

#include "hypersample/io/detail/os/process.hpp"
#include "test.hpp"

namespace test {

/// If this is false, the case returns. Tag it `[browser]` or `[ffmpeg]`, for CTest to show that.
inline bool installed(const std::string& program, const std::string& version_option) try {
  const bool runs = hypersample::io::detail::Process({program, version_option}, {}).succeeded();
  REQUIRE(runs);
  return true;
} catch (const hypersample::io::FileError&) {
  WARN("skipped: " << program << " is absent");
  return false;
}

}  // namespace test
