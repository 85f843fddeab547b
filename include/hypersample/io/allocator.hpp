// Sparing the readers page faults, which otherwise take longer than their own work.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace hypersample::io {

/// For `main` to call. By default glibc hands a decoder's buffers back to the system after each
/// image, and the next image then faults every page in again.
inline void keep_freed_memory() {
#ifdef __GLIBC__
  ::mallopt(M_MMAP_THRESHOLD, 32 << 20);
  ::mallopt(M_TRIM_THRESHOLD, 128 << 20);
#endif
}

namespace detail {

/// Reserves room, in huge pages where the system offers them.
template <class Container>
void reserve_large(Container& container, std::size_t count) {
  if (count <= container.capacity()) return;
  container.reserve(count);
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = 2 << 20;
  const std::size_t bytes = count * sizeof *container.data();
  char* start = reinterpret_cast<char*>(container.data());
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(start) % page;
  if (bytes > 2 * page) ::madvise(start + skipped, (bytes - skipped) / page * page, MADV_HUGEPAGE);
#endif
}

}  // namespace detail

}  // namespace hypersample::io
