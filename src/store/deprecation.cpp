#include "store/deprecation.hpp"

#include "store/moves.hpp"
#include "store/permissions.hpp"
#include "system/error.hpp"
#include "system/files.hpp"

#include <blocksmith/encoding.hpp>
#include <blocksmith/json.hpp>

#include <fmt/core.h>

#include <fcntl.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace blocksmith::store {
namespace {

constexpr std::string_view notice_start = " Deprecated with Blocksmith: ";
constexpr std::string_view notice_end = " End of the deprecation\n";

/// Where the line starts that is a comment with `mark`.
std::size_t comment_with(std::string_view text, std::string_view mark, std::size_t from = 0) {
    for (std::size_t at = text.find(mark, from); at != std::string_view::npos; at = text.find(mark, at + 1)) {
        const std::size_t line = text.rfind('\n', at) + 1;
        if (const std::string_view before = text.substr(line, at - line); before == "--" || before == "#") return line;
    }
    return std::string_view::npos;
}

/// A string literal of either language, given the characters that are special in it.
std::string notice_literal(std::string_view text, std::string_view special) {
    std::string literal = "\"";
    for (const char c : text) {
        if (special.find(c) != std::string_view::npos) literal += '\\';
        literal += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
    return literal + "\"";
}

// A whole generation would otherwise repeat its notice for each of a module's dependencies.
std::string lua_notice(const std::string& wording) {
    return "if mode() == \"load\" then\n    local notice = " + notice_literal(wording, "\\\"") + R"(
    blocksmith_notices = blocksmith_notices or {}
    if not (blocksmith_notices[notice] and isPending(blocksmith_notices[notice])) then
        blocksmith_notices[notice] = myModuleFullName()
        io.stderr:write(myModuleFullName(), " ", notice, "\n")
    end
end
)";
}

// Tcl may take a file for Latin-1, so what is not ASCII is escaped. It has no characters beyond U+FFFF.
std::string tcl_literal(std::string_view text) {
    const std::string plain = notice_literal(text, "\\\"$[]{}");
    std::string literal;
    for (std::string_view rest = plain; !rest.empty();) {
        const std::size_t length = std::max<std::size_t>(utf8_length(rest), 1);
        unsigned point = static_cast<unsigned char>(rest[0]) & (0x7fU >> length);
        for (const char c : rest.substr(1, length - 1)) point = (point << 6) | (static_cast<unsigned char>(c) & 0x3fU);
        literal += length == 1 ? std::string(1, rest[0]) : fmt::format("\\u{:04x}", std::min(point, 0xfffdU));
        rest.remove_prefix(length);
    }
    return literal;
}

// Lmod puts each piece between Lua's long brackets, which only a piece with two ] could close.
std::string tcl_notice(std::string_view wording) {
    std::string code = "if { [module-info mode load] } {\n    puts -nonewline stderr \"[module-info name] \"\n";
    for (std::size_t end = wording.find(']'); end != std::string_view::npos; end = wording.find(']')) {
        code.append("    puts -nonewline stderr ").append(tcl_literal(wording.substr(0, end + 1)));
        code += '\n';
        wording.remove_prefix(end + 1);
    }
    // Lua drops a line break that comes first.
    return code + "    puts stderr " + tcl_literal(wording.empty() ? " " : wording) + "\n}\n";
}

void give_access_of(const std::string& original, int draft) {
    const FileStatus status = status_of(original);
    // Only root can give a file away, so a colleague's becomes ours.
    if (fchown(draft, status.st_uid, status.st_gid) != 0 && fchown(draft, geteuid(), status.st_gid) != 0)
        throw Error::from_errno("keep the group of " + original, errno);
    if (fchmod(draft, status.st_mode & 0777) != 0) throw Error::from_errno("keep the mode of " + original, errno);
    std::string acl(std::size_t{64} << 10, '\0');
    for (const char* name : {"system.posix_acl_access", "system.nfs4_acl"}) {
        const ssize_t size = getxattr(original.c_str(), name, acl.data(), acl.size());
        if (size <= 0) {
            fremovexattr(draft, name);  // it may have inherited one
        } else if (fsetxattr(draft, name, acl.data(), static_cast<std::size_t>(size), 0) != 0) {
            throw Error::from_errno("keep the ACL of " + original, errno);
        }
    }
}

}  // namespace

std::string Deprecation::wording() const {
    return join_words({"is deprecated, and will be removed" + (date.empty() ? "" : " on " + date) + ".",
                       successor.empty() ? "" : "Use " + successor + " instead.", message});
}

std::optional<Deprecation> deprecation_in(std::string_view text) {
    const std::size_t line = comment_with(text, notice_start);
    if (line == std::string_view::npos) return std::nullopt;
    text.remove_prefix(text.find(notice_start, line) + notice_start.size());
    // If the line was edited, the module is deprecated all the same.
    Deprecation deprecation;
    catch_error([&] { deprecation = decode<Deprecation>(parse_json(text.substr(0, text.find('\n')))); });
    return deprecation;
}

std::string without_deprecation(std::string text) {
    const std::size_t first = comment_with(text, notice_start);
    const std::size_t last = first == std::string::npos ? first : comment_with(text, notice_end, first);
    if (last != std::string::npos) text.erase(first, text.find('\n', last) + 1 - first);
    return text;
}

std::string with_deprecation(std::string text, const Deprecation& deprecation, bool is_lua) {
    const std::string comment = is_lua ? "--" : "#", wording = deprecation.wording();
    const std::string block = comment + std::string(notice_start) + to_json(encode(deprecation)) + "\n" +
                              (is_lua ? lua_notice(wording) : tcl_notice(wording)) + comment + std::string(notice_end);
    // It comes before the loads, so that users read of the module that they asked for. Only #%Module must be first.
    if (!text.starts_with('#')) return block + text;
    if (!contains(text, "\n")) text += '\n';
    return text.insert(text.find('\n') + 1, block);
}

void set_deprecation(const std::string& module_file, const std::optional<Deprecation>& deprecation) {
    std::string text = without_deprecation(read_file(module_file));
    if (deprecation_in(text)) {
        throw Error::failure("the deprecation in " + module_file + " has been edited, and has no end")
            .with_suggestion("remove it by hand");
    }
    if (deprecation) text = with_deprecation(std::move(text), *deprecation, module_file.ends_with(".lua"));
    const std::string draft = hidden_sibling(module_file, "." + std::to_string(getpid()) + "~");
    unlink(draft.c_str());
    const auto failure = catch_error([&] {
        const Descriptor file = open_file(draft, O_WRONLY | O_CREAT | O_EXCL, 0600);
        write_all(file.get(), text, module_file);
        give_access_of(module_file, file.get());
        if (fsync(file.get()) != 0 && errno != EINVAL) throw Error::from_errno("write " + module_file, errno);
        rename_path(draft, module_file);
    });
    if (!failure) return;
    unlink(draft.c_str());
    throw Error(*failure);
}

std::optional<Deprecation> old_deprecation(const Place& place) {
    for (const std::string& file : module_files(place)) {
        for (const std::string& path : {previous(file), file}) {
            if (const auto text = try_read_file(path); text && deprecation_in(*text)) return deprecation_in(*text);
        }
    }
    return std::nullopt;
}

}  // namespace blocksmith::store
