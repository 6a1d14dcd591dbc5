#include <blocksmith/context.hpp>
#include <blocksmith/json.hpp>
#include <blocksmith/version.hpp>

namespace blocksmith {
namespace {

template <class T>
void restrict_to(Value& table) {
    if (table.is_dict()) table.as_dict().restrict_keys(field_names<T>());
}

/// For the table under that key, or each one of the list there.
template <class T>
void restrict_to(Value& table, std::string_view key) {
    Value* part = table.as_dict().find(key);
    if (!part) return;
    if (!part->is_list()) return restrict_to<T>(*part);
    for (Value& item : part->as_list()) restrict_to<T>(item);
}

template <class T>
void fill(View<T>& view, Value answer) {
    Value& table = view;
    table = std::move(answer);
    decode_into<T>(table, view);
    restrict_to<T>(table);
}

std::string bytes_of(const Dict& query) {
    std::string bytes;
    append_json(bytes, query);
    return bytes;
}

Value reply_in(std::string_view bytes) {
    Value reply = parse_json(bytes);
    if (!reply["error"].is_none()) throw std::runtime_error(reply["error"].as_text());
    return reply;
}

Value value_in(std::string_view bytes) {
    Value reply = reply_in(bytes);
    Value* value = reply.as_dict().find("value");
    return value ? std::move(*value) : Value();
}

bool is_known(const Value& reply) {
    return !reply["unknown"].truthy();
}

}  // namespace

Decision by_version(std::string_view version, std::initializer_list<VersionRow> rows) {
    for (const VersionRow& row : rows) {
        if (version_in(version, row.versions)) return {row.value, row.why, row.source};
    }
    throw std::runtime_error("no row of the table covers version " + std::string(version));
}

Context::Context(const blocksmith_engine& engine, Value message) : engine_(engine), message_(std::move(message)) {}

// NOLINTNEXTLINE(readability-make-member-function-const): a query may record a decision or a finding
std::string Context::exchange(std::string_view query) {
    std::string received;
    const auto receive = [](void* receiver, const char* reply, std::size_t length) noexcept {
        static_cast<std::string*>(receiver)->assign(reply, length);
    };
    engine_.ask(engine_.self, query.data(), query.size(), receive, &received);
    return received;
}

Value Context::ask(const Dict& query) {
    return reply_in(exchange(bytes_of(query)));
}

Value Context::answer(const Dict& query) {
    return value_in(exchange(bytes_of(query)));
}

Value Context::parameter(std::string_view name) {
    std::string query = R"({"ask":"parameter","name":)";
    append_json(query, name);
    return value_in(exchange(query += '}'));
}

const UnitFacts& Context::unit() {
    if (unit_) return *unit_;
    // Nearly every call asks, and mostly gets the same reply as the last.
    static std::string last_reply;
    static std::shared_ptr<const View<UnitFacts>> last_facts;
    if (std::string reply = exchange(R"({"ask":"unit"})"); !last_facts || reply != last_reply) {
        auto facts = std::make_shared<View<UnitFacts>>();
        fill(*facts, value_in(reply));
        last_facts = std::move(facts);
        last_reply = std::move(reply);
    }
    unit_ = last_facts;
    return *unit_;
}

const Value& Context::unit(std::string_view fact) {
    unit();
    return (*unit_)[fact];
}

std::vector<SourceFile> Context::sources() {
    return decode<std::vector<SourceFile>>(answer({{"ask", "sources"}}));
}

std::optional<Dependency> Context::dependency(std::string_view name) {
    const Value found = answer({{"ask", "dependencies"}, {"name", name}});
    return found.truthy() ? std::optional(decode<Dependency>(found.items().front())) : std::nullopt;
}

std::vector<Dependency> Context::dependencies() {
    return decode<std::vector<Dependency>>(answer({{"ask", "dependencies"}}));
}

const View<Toolchain>& Context::toolchain() {
    if (!toolchain_.is_none()) return toolchain_;
    fill(toolchain_, answer({{"ask", "toolchain"}}));
    restrict_to<ToolchainFamilies>(toolchain_, "families");
    return toolchain_;
}

VariableTable Context::toolchain_variables() {
    return decode<VariableTable>(answer({{"ask", "toolchain_variables"}}));
}

const View<host::Host>& Context::host() {
    if (!host_.is_none()) return host_;
    fill(host_, answer({{"ask", "host"}}));
    restrict_to<host::OperatingSystem>(host_, "os");
    restrict_to<host::Cpu>(host_, "cpu");
    restrict_to<host::Gpu>(host_, "gpus");
    restrict_to<host::UnavailableGpu>(host_, "unavailable_gpus");
    return host_;
}

const Value& Context::cached_data(std::string_view file) {
    if (const Value* known = data_.find(file)) return *known;
    return data_.set(file, answer({{"ask", "data"}, {"name", file}}));
}

Answer<std::string> Context::ask_text(const Dict& query) {
    const Value reply = ask(query);
    return {reply["value"].text_or(), is_known(reply)};
}

Answer<bool> Context::is_file(std::string_view path) {
    const Answer<std::string> type = ask_text({{"ask", "file_type"}, {"path", path}});
    return {type.value == "file", type.known};
}

Answer<bool> Context::is_directory(std::string_view path) {
    const Answer<std::string> type = ask_text({{"ask", "file_type"}, {"path", path}});
    return {type.value == "directory", type.known};
}

Answer<Strings> Context::glob(std::string_view folder, std::string_view pattern) {
    const Value reply = ask({{"ask", "glob"}, {"path", folder}, {"pattern", pattern}});
    return {reply["value"].texts(), is_known(reply)};
}

const Value& Context::argument() const {
    return message_["argument"];
}

Decision Context::inherited() {
    return decode<Decision>(
        ask({{"ask", "decide"}, {"name", message_["name"]}, {"argument", argument()}, {"inherited", true}}));
}

Value Context::record(std::string_view subject, Decision decision) {
    ask({{"ask", "record"},
         {"subject", subject},
         {"value", decision.value},
         {"why", decision.why},
         {"source", decision.source}});
    return std::move(decision.value);
}

void Context::report(const char* severity, std::string_view id, std::string_view message, std::string_view parameter) {
    ask({{"ask", "report"}, {"severity", severity}, {"id", id}, {"message", message}, {"parameter", parameter}});
}

}  // namespace blocksmith
