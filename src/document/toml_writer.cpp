#include "document/toml_writer.hpp"

#include "document/toml.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>
#include <charconv>
#include <climits>
#include <set>

namespace blocksmith {
namespace {

constexpr std::size_t width = 120;
constexpr std::size_t npos = std::string::npos;

bool is_control(char c) {
    return static_cast<unsigned char>(c) < ' ' || c == 0x7f;
}

std::string write_key(const std::string& key) {
    const auto is_bare = [](unsigned char c) { return c < 0x80 && (std::isalnum(c) || c == '_' || c == '-'); };
    return !key.empty() && std::ranges::all_of(key, is_bare) ? key : toml_text(key, false);
}

std::string write_scalar(const Value& value) {
    if (value.is_none()) return "{ none = true }";
    if (value.is_bool()) return value.as_bool() ? "true" : "false";
    if (value.is_integer()) return std::to_string(value.as_integer());
    if (value.is_real()) {
        char buffer[64];
        const std::string text(buffer, std::to_chars(buffer, buffer + sizeof buffer, value.as_real()).ptr);
        return text.find_first_of(".en") == npos ? text + ".0" : text;
    }
    return toml_text(value.as_text(), true);
}

std::string write_flat(const Node& node) {
    if (node.shape == Node::Shape::scalar) return write_scalar(node.scalar);
    Strings parts;
    for (const Node& child : node.children) {
        parts.push_back((node.is_table() ? write_key(child.key) + " = " : "") + write_flat(child));
    }
    if (node.is_sequence()) return "[" + join(parts, ", ") + "]";
    return parts.empty() ? "{}" : "{ " + join(parts, ", ") + " }";
}

bool fits(const std::string& text, std::size_t column) {
    return column + text.size() < width && text.find('\n') == npos;
}

bool is_long_table(const Node& node) {
    return node.is_table() && node.children.size() > 1 && !fits(write_flat(node), node.key.size() + 4);
}

bool is_section(const Node& node) {
    const std::vector<Node>& items = node.children;
    if (!node.is_sequence()) return is_long_table(node);
    return std::ranges::all_of(items, [](const Node& item) { return item.is_table(); }) &&
           std::ranges::any_of(items, is_long_table);
}

int line_of(const Node& node) {
    return node.key_line > 0 ? node.key_line : node.line;
}

class Writer {
public:
    explicit Writer(Comments comments) : comments_(std::move(comments)) {}

    std::string document(const Node& root) {
        std::set<int> starts{INT_MAX};
        for (const Node& entry : root.children) starts.insert(line_of(entry));
        const int first_line = *starts.upper_bound(0);
        std::string out = take_comments(0, first_line, "");
        std::string sections;
        bool follows_block = !out.empty();
        for (const Node& entry : root.children) {
            const int line = line_of(entry);
            std::string text = take_comments(line, line, "");
            const std::string body = is_section(entry) ? section(entry) : assignment(entry);
            text += (line > 0 ? take_comments(line, *starts.upper_bound(line) - 1, "") : "") + body;
            if (is_section(entry)) {
                sections += "\n" + text;
                continue;
            }
            const bool is_block = text.find('\n') + 1 < text.size();
            out += (!out.empty() && (is_block || follows_block) ? "\n" : "") + text;
            follows_block = is_block;
        }
        return out + sections;
    }

private:
    std::string take_comments(int first_line, int last_line, const std::string& indent) {
        std::string out;
        for (auto at = comments_.lower_bound(first_line); at != comments_.end() && at->first <= last_line;) {
            std::ranges::replace_if(at->second, is_control, ' ');
            out += indent + "#" + at->second + "\n";
            at = comments_.erase(at);
        }
        return out;
    }

    std::string comments_of(const Node& node, const std::string& indent = {}) {
        return take_comments(line_of(node), line_of(node), indent);
    }

    std::string assignment(const Node& entry) {
        const std::string start = write_key(entry.key) + " = ";
        return start + value(entry, start.size(), "") + "\n";
    }

    std::string value(const Node& node, std::size_t column, const std::string& indent) {
        std::string out = write_flat(node);
        const auto has_comment = [&](const Node& child) { return comments_.contains(line_of(child)); };
        if (node.children.empty() || (fits(out, column) && std::ranges::none_of(node.children, has_comment))) {
            return out;
        }
        if (node.is_table()) {
            // TOML lets no line break stand between the entries of an inline table, only inside a value.
            out.clear();
            for (const Node& entry : node.children) {
                out += (out.empty() ? "{ " : ", ") + write_key(entry.key) + " = ";
                out += value(entry, column + out.size(), indent);
            }
            return out + " }";
        }
        const std::string inner = indent + "    ";
        out = "[\n";
        for (const Node& item : node.children) {
            out += comments_of(item, inner);
            out += inner + value(item, inner.size(), inner) + ",\n";
        }
        return out + indent + "]";
    }

    std::string section(const Node& entry) {
        const std::string path = write_key(entry.key);
        if (entry.is_table()) return "[" + path + "]\n" + section_body(entry);
        Strings items;
        for (const Node& item : entry.children) {
            items.push_back(comments_of(item));
            items.back() += "[[" + path + "]]\n" + section_body(item);
        }
        return join(items, "\n");
    }

    /// It has no sections of its own, so that its entries keep their order.
    std::string section_body(const Node& table) {
        std::string out;
        for (const Node& entry : table.children) {
            out += comments_of(entry);
            out += assignment(entry);
        }
        return out;
    }

    Comments comments_;
};

}  // namespace

std::string write_toml(const Node& table, Comments comments) {
    return Writer(std::move(comments)).document(table);
}

}  // namespace blocksmith
