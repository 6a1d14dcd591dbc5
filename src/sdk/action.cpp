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

Action& Action::lasts(Lifetime lifetime) {
    return with("lifetime", lifetime == Lifetime::step ? "step" : lifetime == Lifetime::unit ? "unit" : "package");
}

}  // namespace blocksmith
