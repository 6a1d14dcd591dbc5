#include "system/utf8.hpp"

#include <blocksmith/encoding.hpp>

#include <boost/nowide/utf/convert.hpp>

#include <algorithm>

namespace blocksmith {

std::size_t first_invalid_utf8(std::string_view bytes) {
    if (is_utf8(bytes)) return std::string::npos;
    const std::string mended = as_utf8(bytes);
    return std::mismatch(bytes.begin(), bytes.end(), mended.begin(), mended.end()).first - bytes.begin();
}

std::string as_utf8(std::string_view bytes) {
    return boost::nowide::utf::convert_string<char>(bytes.data(), bytes.data() + bytes.size());
}

}  // namespace blocksmith
