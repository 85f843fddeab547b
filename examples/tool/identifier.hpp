// Names for the constants of generated headers.
#pragma once

#include <algorithm>
#include <cctype>
#include <string>

/// `name` as a C++ identifier.
inline std::string identifier(std::string name) {
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return std::isalpha(static_cast<unsigned char>(name[0])) != 0 ? name : "learned" + name;
}
