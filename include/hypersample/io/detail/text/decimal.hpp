// The plain decimals that fill large tables, found and converted in one pass.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace hypersample::io::detail {

inline constexpr auto powers_of_ten = [] {
  std::array<std::uint64_t, 20> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

/// Appends the digits among the next eight bytes to `number`, up to the first other byte, and
/// returns their count.
inline int take_digits(const char* text, std::uint64_t& number) {
  constexpr std::uint64_t each = 0x0101010101010101;
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, text, sizeof bytes);
  bytes ^= '0' * each;
  const int count = std::countr_zero(((bytes + (128 - 10) * each) | bytes) & (128 * each)) / 8;
  if (count == 0) return 0;
  // Merges neighbours into values of two, four and then eight digits.
  bytes <<= 64 - 8 * count;
  bytes = (10 * bytes + (bytes >> 8)) & 0x00FF00FF00FF00FF;
  bytes = (100 * bytes + (bytes >> 16)) & 0x0000FFFF0000FFFF;
  number = number * powers_of_ten[count] + ((10000 * bytes + (bytes >> 32)) & 0xFFFFFFFF);
  return count;
}

/// The end of a number such as -12.5 that starts at `at`. Returns `at` for anything else, and for
/// what is better left to `parse_number`. The caller must check what follows. Up to 15 digits are
/// rounded correctly, and up to 19 within two units of a double's last place.
inline std::size_t scan_decimal(std::string_view text, std::size_t at, double& value) {
  if (std::endian::native != std::endian::little || text.size() - at < 40) return at;
  const bool negative = text[at] == '-';
  const char* next = text.data() + at + (negative ? 1 : 0);
  std::uint64_t number = 0;
  const int whole = take_digits(next, number);
  next += whole;
  int decimals = 0;
  if (*next == '.') {
    decimals = take_digits(++next, number);
    if (decimals == 8) decimals += take_digits(next + 8, number);
    if (decimals == 16) decimals += take_digits(next + 16, number);
  }
  if (whole == 0 || whole + decimals > 19) return at;
  value = static_cast<double>(number) / static_cast<double>(powers_of_ten[decimals]);
  value *= std::array{1.0, -1.0}[negative ? 1 : 0];  // signs are too random for a branch
  return next + decimals - text.data();
}

}  // namespace hypersample::io::detail
