#include "document/yaml.hpp"

#include "document/text_file.hpp"

#include <blocksmith/text.hpp>

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/node/node.h>  // parser.h only declares YAML::Node, which clang-tidy takes for a slip for ours
#include <yaml-cpp/parser.h>

#include <map>
#include <set>
#include <sstream>
#include <utility>

namespace blocksmith {
namespace {

/// yaml-cpp scans to the end of a bracket before it tells us anything, and keeps 240 bytes for each sign.
constexpr std::size_t max_text_bytes = std::size_t{2} << 20;
constexpr std::size_t max_yaml_depth = 64;
/// Aliases of aliases grow exponentially.
constexpr std::size_t max_nodes = 500'000;
constexpr std::size_t max_bytes = 2 * max_text_file_bytes;

/// YAML 1.1's words, as PyYAML reads them.
Value plain_scalar(const std::string& text) {
    static const Strings yes{"true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON"};
    static const Strings no{"false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF"};
    return contains(yes, text) ? Value(true) : contains(no, text) ? Value(false) : Value(text);
}

class TreeBuilder final : public YAML::EventHandler {
public:
    explicit TreeBuilder(const std::string& file) : document_{file, {}} {}

    Document take() { return std::move(document_); }
    Position position_of(const YAML::Mark& mark) const { return {document_.file, mark.line + 1, mark.column + 1}; }

    void OnDocumentStart(const YAML::Mark&) override {}
    void OnDocumentEnd() override {}
    void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add(node_at(mark), anchor); }

    void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  const std::string& text) override {
        check_tag(mark, tag);
        const bool is_key = !open_.empty() && open_.back().node.is_table() && !open_.back().key;
        Node node = node_at(mark);
        node.scalar = tag == "?" && !is_key ? plain_scalar(text) : Value(text);
        add(std::move(node), anchor);
    }

    void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        const auto found = anchors_.find(anchor);
        if (found == anchors_.end()) throw Error::input("this alias is inside what it stands for", position_of(mark));
        charge(found->second, open_.size(), mark);
        add(found->second, YAML::NullAnchor);
    }

    void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                         YAML::EmitterStyle::value) override {
        open(mark, tag, anchor, Node::Shape::list);
    }
    void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                    YAML::EmitterStyle::value) override {
        open(mark, tag, anchor, Node::Shape::table);
    }
    void OnSequenceEnd() override { close(); }
    void OnMapEnd() override { close(); }

private:
    struct Open {
        Node node;
        YAML::anchor_t anchor;
        std::optional<Node> key;  ///< of a table, while its value is read
        std::set<std::string> keys;
        std::vector<Node> merged;  ///< what `<<` gave
    };

    void check_tag(const YAML::Mark& mark, const std::string& tag) const {
        if (tag.empty() || tag == "?" || tag == "!" || tag == "tag:yaml.org,2002:str") return;
        throw Error::input("the YAML tag " + tag + " is not supported", position_of(mark));
    }

    void charge(const Node& node, std::size_t depth, const YAML::Mark& mark) {
        if (depth > max_yaml_depth)
            throw Error::input("this is nested more than " + std::to_string(max_yaml_depth) + " deep",
                               position_of(mark));
        bytes_ += node.key.size() + (node.scalar.is_text() ? node.scalar.as_text().size() : 0);
        if (++nodes_ > max_nodes || bytes_ > max_bytes)
            throw Error::input("the file is too large, with its aliases written out", position_of(mark));
        for (const Node& child : node.children) charge(child, depth + 1, mark);
    }

    Node node_at(const YAML::Mark& mark, Node::Shape shape = Node::Shape::scalar) {
        Node node{.shape = shape, .line = mark.line + 1, .column = mark.column + 1};
        charge(node, open_.size(), mark);
        return node;
    }

    void open(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor, Node::Shape shape) {
        check_tag(mark, tag);
        open_.push_back({node_at(mark, shape), anchor});
    }

    void close() {
        Open last = std::move(open_.back());
        open_.pop_back();
        for (Node& table : last.merged) {
            if (!table.is_table()) throw Error::input("'<<' takes tables", document_.position_of(table));
            for (Node& entry : table.children) {
                if (last.keys.insert(entry.key).second) last.node.children.push_back(std::move(entry));
            }
        }
        add(std::move(last.node), last.anchor);
    }

    void add(Node node, YAML::anchor_t anchor) {
        if (anchor != YAML::NullAnchor) {
            YAML::Mark mark;
            mark.line = node.line - 1;
            mark.column = node.column - 1;
            charge(node, open_.size(), mark);  // anchors inside anchors keep a copy each
            anchors_[anchor] = node;
        }
        if (open_.empty()) {
            document_.root = std::move(node);
            return;
        }
        Open& parent = open_.back();
        if (!parent.node.is_table()) return parent.node.children.push_back(std::move(node));
        if (parent.key) return add_entry(parent, *std::exchange(parent.key, std::nullopt), std::move(node));
        if (!node.scalar.is_text()) throw Error::input("a key must be text", document_.position_of(node));
        parent.key = std::move(node);
    }

    void add_entry(Open& table, const Node& key, Node value) const {
        value.key = key.scalar.as_text();
        value.key_line = key.line;
        value.key_column = key.column;
        // yaml-cpp places an empty value at whatever follows it.
        if (is_none(value)) {
            value.line = key.line;
            value.column = key.column;
        }
        if (!table.keys.insert(value.key).second)
            throw Error::input("the key '" + value.key + "' comes twice", document_.position_of(key));
        if (value.key != "<<") return table.node.children.push_back(std::move(value));
        table.merged = value.is_sequence() ? value.children : std::vector{value};
    }

    Document document_;
    std::vector<Open> open_;
    std::map<YAML::anchor_t, Node> anchors_;
    std::size_t nodes_ = 0;
    std::size_t bytes_ = 0;
};

/// yaml-cpp's own messages name neither.
std::string invisible_cause(const std::string& text, const YAML::Mark& mark) {
    if (mark.pos < 0) return "";
    const std::string_view before = std::string_view(text).substr(0, text.find('\n', mark.pos));
    std::size_t start = before.rfind('\n') + 1;
    if (contains(before.substr(start, before.find_first_not_of(" \t", start) - start), "\t"))
        return "indent with spaces: YAML allows no tab there";
    // A key that such a space follows runs on into the next line.
    if (start > 1) start = before.rfind('\n', start - 2) + 1;
    return contains(before.substr(start), no_break_space) ? "this line or the one before has a no-break space" : "";
}

}  // namespace

Document parse_yaml(const std::string& text, const std::string& file) {
    if (text.size() > max_text_bytes)
        throw Error::input("a YAML file may have at most " + std::to_string(max_text_bytes >> 20) + " MiB", {file});
    std::istringstream stream(text);
    TreeBuilder first(file), second(file);
    try {
        YAML::Parser parser(stream);
        parser.HandleNextDocument(first);
        while (parser.HandleNextDocument(second)) {
            const Document more = second.take();
            if (!is_none(more.root))
                throw Error::input("a second YAML document starts here; one is expected", more.position_of(more.root));
        }
    } catch (const YAML::Exception& error) {
        throw Error::input("not valid YAML: " + error.msg, first.position_of(error.mark))
            .with_suggestion(invisible_cause(text, error.mark));
    }
    return first.take();
}

Document read_yaml(const std::string& path) {
    return parse_yaml(read_text_file(path), path);
}

}  // namespace blocksmith
