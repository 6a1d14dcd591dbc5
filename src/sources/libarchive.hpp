#pragma once

#include "system/shared_library.hpp"

#include <archive.h>
#include <archive_entry.h>

namespace blocksmith::sources {

/// The functions of libarchive that we use.
struct LibArchive {
    SharedLibrary library{{LIBARCHIVE_FOLDER "/libarchive.so.13", "libarchive.so.13"}, "unpacking sources"};
    BLOCKSMITH_SYMBOL(library, archive_error_string);
    BLOCKSMITH_SYMBOL(library, archive_filter_count);
    BLOCKSMITH_SYMBOL(library, archive_read_new);
    BLOCKSMITH_SYMBOL(library, archive_read_free);
    BLOCKSMITH_SYMBOL(library, archive_read_open_fd);
    BLOCKSMITH_SYMBOL(library, archive_read_next_header);
    BLOCKSMITH_SYMBOL(library, archive_read_data_block);
    BLOCKSMITH_SYMBOL(library, archive_read_support_filter_bzip2);
    BLOCKSMITH_SYMBOL(library, archive_read_support_filter_compress);
    BLOCKSMITH_SYMBOL(library, archive_read_support_filter_gzip);
    BLOCKSMITH_SYMBOL(library, archive_read_support_filter_lzip);
    BLOCKSMITH_SYMBOL(library, archive_read_support_filter_lzma);
    BLOCKSMITH_SYMBOL(library, archive_read_support_filter_xz);
    BLOCKSMITH_SYMBOL(library, archive_read_support_filter_zstd);
    BLOCKSMITH_SYMBOL(library, archive_read_support_format_7zip);
    BLOCKSMITH_SYMBOL(library, archive_read_support_format_empty);
    BLOCKSMITH_SYMBOL(library, archive_read_support_format_iso9660);
    BLOCKSMITH_SYMBOL(library, archive_read_support_format_raw);
    BLOCKSMITH_SYMBOL(library, archive_read_support_format_tar);
    BLOCKSMITH_SYMBOL(library, archive_read_support_format_zip_seekable);
    BLOCKSMITH_SYMBOL(library, archive_write_new);
    BLOCKSMITH_SYMBOL(library, archive_write_free);
    BLOCKSMITH_SYMBOL(library, archive_write_add_filter_by_name);
    BLOCKSMITH_SYMBOL(library, archive_write_set_format_raw);
    BLOCKSMITH_SYMBOL(library, archive_write_set_filter_option);
    BLOCKSMITH_SYMBOL(library, archive_write_set_bytes_in_last_block);
    BLOCKSMITH_SYMBOL(library, archive_write_open_fd);
    BLOCKSMITH_SYMBOL(library, archive_write_header);
    BLOCKSMITH_SYMBOL(library, archive_write_data);
    BLOCKSMITH_SYMBOL(library, archive_write_close);
    BLOCKSMITH_SYMBOL(library, archive_entry_new);
    BLOCKSMITH_SYMBOL(library, archive_entry_free);
    BLOCKSMITH_SYMBOL(library, archive_entry_set_filetype);
    BLOCKSMITH_SYMBOL(library, archive_entry_pathname);
    BLOCKSMITH_SYMBOL(library, archive_entry_hardlink);
    BLOCKSMITH_SYMBOL(library, archive_entry_symlink);
    BLOCKSMITH_SYMBOL(library, archive_entry_mode);
    BLOCKSMITH_SYMBOL(library, archive_entry_size);
    BLOCKSMITH_SYMBOL(library, archive_entry_mtime);
    BLOCKSMITH_SYMBOL(library, archive_entry_mtime_nsec);
    BLOCKSMITH_SYMBOL(library, archive_entry_mtime_is_set);

    std::string cause(archive* handle) const {
        const char* text = archive_error_string(handle);
        return text && *text ? text : "it is damaged or cut short";
    }
};

inline const LibArchive& libarchive() {
    static const LibArchive loaded;
    return loaded;
}

}  // namespace blocksmith::sources
