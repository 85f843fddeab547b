// A setting of the C library that makes decoding large images three times as fast.
#pragma once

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

}  // namespace hypersample::io
