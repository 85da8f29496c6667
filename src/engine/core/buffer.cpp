#include "buffer.h"

#include <cstdint>
#include <cstdlib>
#include <new>

#include "box.h"

// AddressSanitizer watches only the heap.
#if defined(__linux__) && !defined(__SANITIZE_ADDRESS__)
#include <sys/mman.h>
#endif

namespace boxclust {

// On a small tensor, faulting in 4 kB pages would take longer than the search.
ZeroedMemory::ZeroedMemory(std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kHugePage = std::size_t{2} << 20U;
  if (bytes >= kHugePage / 2) {
    const std::size_t mapped = round_up(bytes, kHugePage) + kHugePage;
    void* block = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) throw std::bad_alloc();  // NOLINT(performance-no-int-to-ptr)
    block_ = {block, Release{mapped}};
    const auto address = reinterpret_cast<std::uintptr_t>(block);
    start_ = static_cast<char*>(block) + (round_up(address, kHugePage) - address);
    madvise(start_, (bytes + kHugePage / 2) / kHugePage * kHugePage, MADV_HUGEPAGE);
    return;
  }
#endif
  block_.reset(std::calloc(bytes, 1));
  start_ = block_.get();
  if (start_ == nullptr) throw std::bad_alloc();
}

void ZeroedMemory::Release::operator()(void* block) const {
#ifdef MADV_HUGEPAGE
  if (mapped > 0) {
    munmap(block, mapped);
    return;
  }
#endif
  std::free(block);
}

}  // namespace boxclust
