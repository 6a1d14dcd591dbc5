#include <blocksmith/context.hpp>
#include <blocksmith/json.hpp>
#include <blocksmith/version.hpp>

namespace blocksmith {
namespace {

Dependency dependency_from(const Value& value) {
    return {value["name"].text_or(), value["version"].text_or(), value["root"].text_or(), value["module"].text_or(),
            value["build_only"].truthy()};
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
Value Context::ask(const Dict& query) {
    const std::string bytes = to_json(query);
    std::string received;
    const auto receive = [](void* receiver, const char* reply, std::size_t length) noexcept {
        static_cast<std::string*>(receiver)->assign(reply, length);
    };
    engine_.ask(engine_.self, bytes.data(), bytes.size(), receive, &received);
    Value reply = parse_json(received);
    if (!reply["error"].is_none()) throw std::runtime_error(reply["error"].as_text());
    return reply;
}

Value Context::parameter(std::string_view name) {
    return ask({{"ask", "parameter"}, {"name", name}})["value"];
}

Value Context::raw_parameter(std::string_view name) {
    return ask({{"ask", "parameter"}, {"name", name}, {"raw", true}})["value"];
}

std::string Context::expand(std::string_view text) {
    return ask_text({{"ask", "expand"}, {"text", text}}).value;
}

const Value& Context::unit(std::string_view fact) {
    if (unit_.is_none()) unit_ = ask({{"ask", "unit"}})["value"];
    return unit_[fact];
}

std::vector<SourceFile> Context::sources() {
    std::vector<SourceFile> files;
    const Value reply = ask({{"ask", "sources"}});
    for (const Value& file : reply["value"].items()) {
        files.push_back({file["name"].text_or(), file["path"].text_or(), file["directory"].text_or()});
    }
    return files;
}

std::optional<Dependency> Context::dependency(std::string_view name) {
    const Value reply = ask({{"ask", "dependencies"}, {"name", name}});
    if (reply["value"].items().empty()) return std::nullopt;
    return dependency_from(reply["value"].items().front());
}

std::vector<Dependency> Context::dependencies() {
    std::vector<Dependency> dependencies;
    const Value reply = ask({{"ask", "dependencies"}});
    for (const Value& value : reply["value"].items()) dependencies.push_back(dependency_from(value));
    return dependencies;
}

Value Context::toolchain() {
    return ask({{"ask", "toolchain"}})["value"];
}
Value Context::host() {
    return ask({{"ask", "host"}})["value"];
}
Value Context::setting(std::string_view name) {
    return ask({{"ask", "setting"}, {"name", name}})["value"];
}
Value Context::data(std::string_view file) {
    return ask({{"ask", "data"}, {"name", file}})["value"];
}

Answer<std::string> Context::ask_text(const Dict& query) {
    const Value reply = ask(query);
    return {reply["value"].text_or(), is_known(reply)};
}

Answer<std::string> Context::variable(std::string_view name) {
    return ask_text({{"ask", "variable"}, {"name", name}});
}
Answer<std::string> Context::read_file(std::string_view path) {
    return ask_text({{"ask", "read_file"}, {"path", path}});
}
Answer<std::string> Context::which(std::string_view program) {
    return ask_text({{"ask", "which"}, {"name", program}});
}
Answer<std::string> Context::output_of(std::string_view command) {
    return ask_text({{"ask", "output"}, {"command", command}});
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

Value Context::decide(std::string_view decision, const Value& argument) {
    return ask({{"ask", "decide"}, {"name", decision}, {"argument", argument}})["value"];
}

Decision Context::inherited() {
    const Value reply =
        ask({{"ask", "decide"}, {"name", message_["name"]}, {"argument", argument()}, {"inherited", true}});
    return {reply["value"], reply["why"].text_or(), reply["source"].text_or()};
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

void Context::error(std::string_view id, std::string_view message, std::string_view parameter) {
    report("error", id, message, parameter);
}
void Context::warning(std::string_view id, std::string_view message, std::string_view parameter) {
    report("warning", id, message, parameter);
}
void Context::note(std::string_view id, std::string_view message, std::string_view parameter) {
    report("note", id, message, parameter);
}

}  // namespace blocksmith
