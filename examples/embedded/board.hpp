// What the embedded programs need of a board: a link to the outside, and a counter.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace board {

/// False at the end of the input.
bool receive_bytes(std::span<std::byte> bytes);
void send_bytes(std::span<const std::byte> bytes);
/// Since the last call. Zero where the board cannot count them.
std::uint32_t instructions();

template <class Message>
bool receive(Message& message) {
  return receive_bytes(std::as_writable_bytes(std::span(&message, 1)));
}
template <class Message>
void send(const Message& message) {
  send_bytes(std::as_bytes(std::span(&message, 1)));
}

}  // namespace board
