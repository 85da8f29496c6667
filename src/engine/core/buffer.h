// A Buffer is a large array of zeros whose memory costs nothing until it is touched. A thread can
// thus keep a number for every element of a long mode, and pay only for those that it uses.
#ifndef BOXCLUST_CORE_BUFFER_H
#define BOXCLUST_CORE_BUFFER_H

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace boxclust {

template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t size) : data_(static_cast<T*>(std::calloc(size + 1, sizeof(T)))) {
    if (!data_) throw std::bad_alloc();
  }

  // For a buffer that will be filled, and read all over. Large pages are quicker to get and to
  // find.
  static Buffer to_fill(std::size_t size) {
    Buffer buffer(size);
#ifdef MADV_HUGEPAGE
    constexpr std::size_t kPage = std::size_t{1} << 21U;
    void* first = buffer.data();
    std::size_t bytes = size * sizeof(T);
    // A smaller buffer would gain little, and round its memory up by much.
    if (bytes >= 8 * kPage && std::align(kPage, kPage, first, bytes) != nullptr)
      madvise(first, bytes / kPage * kPage, MADV_HUGEPAGE);
#endif
    return buffer;
  }

  T* data() { return data_.get(); }
  const T* data() const { return data_.get(); }
  T& operator[](std::size_t i) { return data_.get()[i]; }
  const T& operator[](std::size_t i) const { return data_.get()[i]; }

 private:
  struct Free {
    void operator()(T* data) const { std::free(data); }
  };
  std::unique_ptr<T, Free> data_;
};

}  // namespace boxclust

#endif
