// R's own connections read a gzip or bzip2 file that was cut short as if it were whole, so the
// libraries are called directly.
#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>

#include <memory>

#include "convert.h"

using namespace boxclust;

namespace {

constexpr std::size_t kChunk = std::size_t{1} << 20U;

// Unpacks one stream from the start of `packed`, which it shortens. `step` runs the library once,
// and gives its status.
template <class Stream, class Step>
void drain(Stream& stream, std::string_view& packed, std::string& text, int going, int ended,
           Step step) {
  for (int status = going; status != ended;) {
    Rcpp::checkUserInterrupt();
    const std::size_t offered = std::min(packed.size(), kChunk);
    const std::size_t held = text.size();
    std::array<char, 1U << 16U> chunk;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<char*>(packed.data()));
    stream.avail_in = static_cast<unsigned>(offered);
    stream.next_out = reinterpret_cast<decltype(stream.next_out)>(chunk.data());
    stream.avail_out = static_cast<unsigned>(chunk.size());
    status = step();
    packed.remove_prefix(offered - stream.avail_in);
    text.append(chunk.data(), chunk.size() - stream.avail_out);
    const bool starved = offered == 0 && text.size() == held;
    if (status != ended && (status != going || starved))
      throw Error("The compressed file is cut short or damaged. Copy or download it again.");
  }
}

template <class Stream, class End>
auto closing(Stream& stream, bool opened, End end) {
  if (!opened) throw std::bad_alloc();
  return std::unique_ptr<Stream, End>(&stream, end);
}

}  // namespace

// A file may hold several streams, one after another, and zeros that pad them.
// [[Rcpp::export(rng = false)]]
SEXP cpp_unpack(const Rcpp::RawVector& bytes, const std::string& method) {
  std::string_view packed = text_from_r(bytes);
  std::string text;
  while (!packed.empty()) {
    if (method == "gzip") {
      z_stream stream{};
      const auto guard = closing(stream, inflateInit2(&stream, 16 + MAX_WBITS) == Z_OK, inflateEnd);
      drain(stream, packed, text, Z_OK, Z_STREAM_END, [&] { return inflate(&stream, Z_NO_FLUSH); });
    } else if (method == "bzip2") {
      bz_stream stream{};
      const auto guard =
          closing(stream, BZ2_bzDecompressInit(&stream, 0, 0) == BZ_OK, BZ2_bzDecompressEnd);
      drain(stream, packed, text, BZ_OK, BZ_STREAM_END, [&] { return BZ2_bzDecompress(&stream); });
    } else {
      lzma_stream stream{};
      const auto guard = closing(stream, lzma_stream_decoder(&stream, UINT64_MAX, 0) == LZMA_OK,
                                 [](lzma_stream* open) { lzma_end(open); });
      drain(stream, packed, text, LZMA_OK, LZMA_STREAM_END,
            [&] { return static_cast<int>(lzma_code(&stream, LZMA_RUN)); });
    }
    packed.remove_prefix(std::min(packed.size(), packed.find_first_not_of('\0')));
  }
  const Rcpp::RObject result = allocate(RAWSXP, text.size());
  std::copy(text.begin(), text.end(), RAW(result));
  return result;
}

// The checksum as a zip archive stores it.
// [[Rcpp::export(rng = false)]]
Rcpp::RawVector cpp_crc32(const Rcpp::RawVector& bytes) {
  const uLong sum = crc32_z(0, bytes.begin(), static_cast<z_size_t>(bytes.size()));
  Rcpp::RawVector stored(4);
  for (int byte = 0; byte < 4; ++byte) stored[byte] = static_cast<Rbyte>(sum >> (8 * byte));
  return stored;
}
