#include "engine/job/redaction.hpp"

#include "engine/job/clean_environment.hpp"
#include "engine/job/layout.hpp"
#include "system/pattern.hpp"

namespace blocksmith::engine {
namespace {

// A path, a template or another variable only says where a secret is.
void learn(std::string_view name, const std::string& value, Redactor& redactor) {
    if (is_secret_name(name) && value.find_first_of("$/%") != 0) redactor.add_secret(value);
}

/// A recipe may give a variable a table in place of its value.
struct LongForm {
    Value value;
    BLOCKSMITH_FIELDS(value)
};

void learn_from(const Value& value, Redactor& redactor) {
    static const Pattern assignment(R"re(\b([A-Z][A-Z0-9_]+)(?::STRING)?=(?:'([^'\n]*)'|"([^"\n]*)"|([^\s;&|]+)))re");
    if (value.is_text()) {
        redactor.add_secrets_in(value.as_text());
        if (!contains(value.as_text(), "=")) return;
        for (const Match& match : assignment.search_all(value.as_text()))
            learn(match[1], match[2] + match[3] + match[4], redactor);
    } else if (value.is_list()) {
        for (const Value& item : value.as_list()) learn_from(item, redactor);
    } else if (value.is_dict()) {
        for (const auto& [key, item] : value.as_dict()) {
            if (key == to_upper(key)) {
                const Value given = item.is_dict() ? decode<LongForm>(item).value : item;
                if (given.is_text()) learn(key, given.as_text(), redactor);
            }
            learn_from(item, redactor);
        }
    }
}

void add_given_secrets(const Job& job, const Environment& user, Redactor& redactor) {
    for (const auto& [name, value] :
         job.settings.has(setting::keep_env) ? clean_environment(user, job.settings) : Environment()) {
        if (is_secret_name(name)) redactor.add_secret(value);
    }
    learn_from(job.package.recipe.parameters, redactor);
    learn_from(encode(job.package.edits), redactor);
}

void add_public_names(const Job& job, Redactor& redactor) {
    const resolve::Package& package = job.package;
    const Layout layout = layout_of(job);
    for (const std::string& text :
         {package.name, package.version, package.module, package.recipe.file, layout.work_dir, layout.build_dir,
          layout.place.software_path, layout.place.install_dir, layout.place.module_file})
        redactor.add_public(text);
    for (const resolve::Dependencies* group :
         {&package.dependencies, &package.build_dependencies, &package.components}) {
        for (const resolve::Dependency& dependency : *group) {
            redactor.add_public(dependency.name);
            redactor.add_public(dependency.module);
        }
    }
}

}  // namespace

Redactor redactor_for(const Job& job, const Environment& user) {
    Redactor redactor(user);
    add_given_secrets(job, user, redactor);
    if (!redactor.secrets().empty()) add_public_names(job, redactor);
    return redactor;
}

Strings given_secrets(const Job& job, const Environment& user) {
    Redactor redactor;
    add_given_secrets(job, user, redactor);
    return redactor.secrets();
}

Strings secrets_banned_from_install(const Job& job, const Environment& user) {
    Strings secrets = given_secrets(job, user);
    if (secrets.empty() || contains(job.settings[setting::waive], "secret-in-install")) return {};
    // Any large file holds a shorter one by chance, and one that is not blanked is a public name.
    constexpr std::size_t shortest = 5;
    const Redactor redactor = redactor_for(job, user);
    std::erase_if(secrets,
                  [&](const std::string& each) { return each.size() < shortest || redactor.redact(each) == each; });
    return secrets;
}

}  // namespace blocksmith::engine
