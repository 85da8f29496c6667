#include <sys/stat.h>

#include <Rcpp/Lightest>

// Whether the path leads to a pipe, a device or the like, which base R cannot tell.
// [[Rcpp::export(rng = false)]]
bool cpp_is_special_file(const std::string& path) {
  struct stat facts {};
  return stat(path.c_str(), &facts) == 0 && !S_ISREG(facts.st_mode);
}
