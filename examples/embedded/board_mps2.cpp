// Arm's MPS2 AN500 board as QEMU models it. The link is two of the host's files, by semihosting.
#include <algorithm>
#include <array>
#include <charconv>
#include <string_view>

#include "board.hpp"

using Word = std::uintptr_t;

// From board_mps2.ld and board_mps2.S.
// NOLINTBEGIN(*-avoid-c-arrays)
extern "C" {
extern Word flash_start[], flash_end[], data_source[], ram_start[];
extern Word data_start[], data_end[], bss_end[];
extern void (*constructors_start[])();
extern void (*constructors_end[])();
extern volatile std::uint32_t system_timer[3];  // control, reload, value
Word semihost(int operation, const void* arguments);
int run_main();
}
// NOLINTEND(*-avoid-c-arrays)

namespace {

enum Operation : std::uint8_t { open = 0x01, print = 0x04, write = 0x05, read = 0x06, stop = 0x20 };

constexpr Word untouched = 0xdeadbeef;
constexpr std::uint32_t timer_mask = 0xffffff;
// The timer runs at 25 MHz, and with `-icount shift=0` an instruction takes a nanosecond.
constexpr std::uint32_t instructions_per_tick = 40;

Word input, output;

Word call(Operation operation, Word a, Word b, Word c = 0) {
  const std::array arguments{a, b, c};
  return semihost(operation, arguments.data());
}

Word address(const void* pointer) { return reinterpret_cast<Word>(pointer); }

void report(const char* what, Word bytes) {
  std::array<char, 24> digits{};
  std::to_chars(digits.data(), &digits.back(), bytes);
  for (const char* text : std::array<const char*, 3>{what, digits.data(), " bytes\n"}) {
    semihost(print, text);
  }
}

[[noreturn]] void finish(Word status) {
  constexpr Word application_exit = 0x20026;
  while (true) call(stop, application_exit, status);
}

}  // namespace

bool board::receive_bytes(std::span<std::byte> bytes) {
  return call(read, input, address(bytes.data()), bytes.size()) == 0;
}

void board::send_bytes(std::span<const std::byte> bytes) {
  call(write, output, address(bytes.data()), bytes.size());
}

std::uint32_t board::instructions() {
  static std::uint32_t last = 0;
  const std::uint32_t now = system_timer[2];
  const std::uint32_t ticks = (last - now) & timer_mask;
  last = now;
  return ticks * instructions_per_tick;
}

/// Faults and broken preconditions end here.
extern "C" [[noreturn]] void fault() {
  semihost(print, "The program has crashed\n");
  finish(1);
}

/// The stack lies below the data and has been painted, so its deepest use can be read afterwards.
extern "C" [[noreturn]] void start() {
  std::copy_n(data_source, data_end - data_start, data_start);
  std::fill(data_end, bss_end, 0);
  std::for_each(constructors_start, constructors_end, [](auto construct) { construct(); });
  system_timer[1] = timer_mask;
  system_timer[0] = 5;  // on, from the processor's clock
  const auto open_file = [](std::string_view name, Word mode) {
    return call(open, address(name.data()), mode, name.size());
  };
  input = open_file("input.bin", 1);    // "rb"
  output = open_file("output.bin", 5);  // "wb"

  const int status = run_main();

  const Word* deepest = std::find_if(ram_start, data_start, [](Word w) { return w != untouched; });
  report("Flash: ", address(flash_end) - address(flash_start));
  report("RAM, with the deepest stack: ", address(bss_end) - address(deepest));
  finish(deepest == ram_start ? 1 : status);
}
