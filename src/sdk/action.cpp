#include <blocksmith/action.hpp>

namespace blocksmith {

Action& Action::with(std::string_view field, Value value) {
    fields_.set(field, std::move(value));
    return *this;
}

Action& Action::env(std::string_view name, std::string_view value) {
    Value variables = fields_["env"];
    variables.set(name, value);
    return with("env", std::move(variables));
}

Action& Action::allow_failures(std::int64_t other, std::int64_t numerical) {
    return with("allowances", Dict{{"numerical", numerical}, {"other", other}});
}

Action& Action::extract_to(std::string_view directory) {
    for (const char* of_unpack_options : {"command", "directory", "strip_components"}) fields_.erase(of_unpack_options);
    return with("to", directory);
}

}  // namespace blocksmith
