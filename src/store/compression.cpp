#include "store/record.hpp"

#include "system/error.hpp"
#include "system/files.hpp"

#include <zlib.h>

#include <memory>

namespace blocksmith::store {

void compress_file(const std::string& from, const std::string& to) {
    // A low level, since a log can run to gigabytes.
    std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(to.c_str(), "ab3e"), gzclose);
    if (!file) throw Error::from_errno("write " + to, errno);
    read_chunks(from, [&](std::string_view chunk) {
        if (gzwrite(file.get(), chunk.data(), static_cast<unsigned>(chunk.size())) <= 0)
            throw Error::from_errno("write " + to, errno);
    });
    if (gzclose(file.release()) != Z_OK) throw Error::from_errno("write " + to, errno);
}

}  // namespace blocksmith::store
