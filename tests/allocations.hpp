// Counts allocations at the level of malloc, which both operator new and Eigen go through. Only one
// source of a program may include it.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdlib>

namespace test {
inline std::atomic<int> allocations = 0;  // NOLINT(*-non-const-global-variables)
}

// NOLINTBEGIN(*-naming, *-inconsistent-declaration-parameter-name, *-definitions-in-headers)
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define HYPERSAMPLE_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define HYPERSAMPLE_SANITIZED
#endif
#endif

#ifdef HYPERSAMPLE_SANITIZED
extern "C" void __sanitizer_malloc_hook(const volatile void* /*memory*/, std::size_t /*size*/) {
  ++test::allocations;
}
#elif !defined(__GLIBC__)
// Elsewhere malloc cannot be replaced so simply, and Eigen's own allocations go uncounted.
void* operator new(std::size_t size) {
  ++test::allocations;
  return std::malloc(size);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
#else
extern "C" {
void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* memory, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);

void* malloc(std::size_t size) noexcept {
  ++test::allocations;
  return __libc_malloc(size);
}
void* calloc(std::size_t count, std::size_t size) noexcept {
  ++test::allocations;
  return __libc_calloc(count, size);
}
void* realloc(void* memory, std::size_t size) noexcept {
  ++test::allocations;
  return __libc_realloc(memory, size);
}
void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  ++test::allocations;
  return __libc_memalign(alignment, size);
}
}
#endif
// NOLINTEND(*-naming, *-inconsistent-declaration-parameter-name, *-definitions-in-headers)
