#include "build/redaction.hpp"

#include "system/pattern.hpp"

namespace blocksmith::build {
namespace {

// A path, a template or another variable only says where a secret is.
void learn(std::string_view name, const std::string& value, Redactor& redactor) {
    if (is_secret_name(name) && value.find_first_of("$/%") != 0) redactor.add_secret(value);
}

void learn_from(const Value& value, Redactor& redactor) {
    static const Pattern assignment(R"re(\b([A-Z][A-Z0-9_]+)=(?:'([^'\n]*)'|"([^"\n]*)"|([^\s;&|]+)))re");
    if (value.is_text() && contains(value.as_text(), "=")) {
        for (const Match& match : assignment.search_all(value.as_text()))
            learn(match[1], match[2] + match[3] + match[4], redactor);
    } else if (value.is_list()) {
        for (const Value& item : value.as_list()) learn_from(item, redactor);
    } else if (value.is_dict()) {
        for (const auto& [key, item] : value.as_dict()) {
            const Value& given = item.is_dict() ? item["value"] : item;
            if (given.is_text() && key == to_upper(key)) learn(key, given.as_text(), redactor);
            learn_from(item, redactor);
        }
    }
}

}  // namespace

Redactor redactor_for(const Job& job, const Environment& user) {
    Redactor redactor(user);
    learn_from(job.package.recipe.parameters, redactor);
    learn_from(job.package.edits, redactor);
    return redactor;
}

}  // namespace blocksmith::build
