// Values as JSON text, which is also safe inside a page's script element.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "hypersample/io/text.hpp"
#include "hypersample/math/vector3.hpp"

namespace hypersample::io::detail {

/// No text can end the script element that holds it.
inline std::string json_text(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    const auto code = static_cast<std::uint8_t>(letter);
    if (code < 32 || std::string_view("\"\\<").find(letter) != std::string_view::npos) {
      constexpr std::string_view hex = "0123456789abcdef";
      quoted += {'\\', 'u', '0', '0', hex[code / 16], hex[code % 16]};
    } else {
      quoted += letter;
    }
  }
  return quoted + '"';
}

/// In base 64, without padding.
inline std::string json_bytes(std::string_view bytes) {
  constexpr std::string_view letters =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string quoted = "\"";
  std::uint32_t bits = 0;
  int held = 0;
  for (const char byte : bytes) {
    bits = bits << 8 | static_cast<std::uint8_t>(byte);
    for (held += 8; held >= 6; held -= 6) quoted += letters[bits >> (held - 6) & 63];
  }
  if (held > 0) quoted += letters[bits << (6 - held) & 63];
  return quoted + '"';
}

template <class Items, class Write>
std::string json_list(const Items& items, Write write) {
  return joined('[', listed(items, write), ']');
}

/// A flag, a number, a text, a vector, or a list of any of these. JSON has no NaN: it becomes 0.
template <class Value>
std::string json(const Value& value) {
  if constexpr (std::is_same_v<Value, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::is_arithmetic_v<Value>) {
    return joined(std::isfinite(value) ? value : 0);
  } else if constexpr (std::is_convertible_v<Value, std::string_view>) {
    return json_text(value);
  } else if constexpr (std::is_base_of_v<Vec3<float>, Value>) {
    return json(std::array{value.x, value.y, value.z});
  } else {
    return json_list(value, [](const auto& item) { return json(item); });
  }
}

/// From names, and values that are JSON already.
inline std::string json_object(
    std::initializer_list<std::pair<const char*, std::string_view>> members) {
  const auto member = [](const auto& pair) { return joined('"', pair.first, "\": ", pair.second); };
  return joined('{', listed(members, member), '}');
}

}  // namespace hypersample::io::detail
