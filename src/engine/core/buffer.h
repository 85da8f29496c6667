// A Buffer is a large array of zeros whose memory costs nothing until it is touched. A thread can
// thus keep a number for every element of a long mode, and pay only for those that it uses.
#ifndef BOXCLUST_CORE_BUFFER_H
#define BOXCLUST_CORE_BUFFER_H

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>

namespace boxclust {

template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t size) : data_(static_cast<T*>(std::calloc(size + 1, sizeof(T)))) {
    if (!data_) throw std::bad_alloc();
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
