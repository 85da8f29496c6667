// A large array of zeros whose pages cost nothing until they are touched.
#ifndef BOXCLUST_CORE_BUFFER_H
#define BOXCLUST_CORE_BUFFER_H

#include <cstddef>
#include <memory>

namespace boxclust {

class ZeroedMemory {
 public:
  ZeroedMemory() = default;
  explicit ZeroedMemory(std::size_t bytes);

  void* start() const { return start_; }

 private:
  struct Release {
    std::size_t mapped;  // 0 if it came from the heap
    void operator()(void* block) const;
  };
  std::unique_ptr<void, Release> block_{nullptr, Release{0}};
  void* start_ = nullptr;
};

template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t size) : memory_((size + 1) * sizeof(T)) {}

  T* data() { return static_cast<T*>(memory_.start()); }
  const T* data() const { return static_cast<const T*>(memory_.start()); }
  T& operator[](std::size_t i) { return data()[i]; }
  const T& operator[](std::size_t i) const { return data()[i]; }

 private:
  ZeroedMemory memory_;
};

}  // namespace boxclust

#endif
