#include "recipe/templates.hpp"

#include "recipe/dependencies.hpp"
#include "recipe/parameters.hpp"
#include "system/error.hpp"
#include "system/lists.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>
#include <span>

namespace blocksmith::recipe {
namespace {

using NamePair = std::pair<std::string_view, std::string_view>;

constexpr NamePair alternative_names[] = {
    {"build_dir", "builddir"},
    {"cuda_cc_comma_sep", "cuda_compute_capabilities"},
    {"cuda_maj_ver", "cudamajver"},
    {"cuda_short_ver", "cudashortver"},
    {"cuda_ver", "cudaver"},
    {"install_dir", "installdir"},
    {"java_maj_ver", "javamajver"},
    {"java_short_ver", "javashortver"},
    {"java_ver", "javaver"},
    {"name_letter", "nameletter"},
    {"name_letter_lower", "nameletterlower"},
    {"name_lower", "namelower"},
    {"perl_maj_ver", "perlmajver"},
    {"perl_short_ver", "perlshortver"},
    {"perl_ver", "perlver"},
    {"py_maj_ver", "pymajver"},
    {"py_short_ver", "pyshortver"},
    {"py_ver", "pyver"},
    {"r_maj_ver", "rmajver"},
    {"r_short_ver", "rshortver"},
    {"r_ver", "rver"},
    {"toolchain_ver", "toolchain_version"},
    {"ver_maj", "version_major"},
    {"ver_maj_min", "version_major_minor"},
    {"ver_maj_min_patch", "version_major_minor_patch"},
    {"ver_min", "version_minor"},
    {"ver_min_patch", "version_minor_patch"},
    {"ver_patch", "version_patch"},
    {"version_prefix", "versionprefix"},
    {"version_suffix", "versionsuffix"},
};

/// A dependency's name in lower case, and what its templates start with.
constexpr NamePair version_prefixes[] = {{"cuda", "cuda"}, {"cudacore", "cuda"}, {"java", "java"},
                                         {"perl", "perl"}, {"python", "py"},     {"r", "r"}};

struct CapabilityList {
    std::string_view name;
    std::string_view prefix;
    std::string_view separator;
    bool keeps_period;
};

constexpr CapabilityList cuda_lists[] = {
    {"cuda_compute_capabilities", "", ",", true},
    {"cuda_cc_space_sep", "", " ", true},
    {"cuda_cc_semicolon_sep", "", ";", true},
    {"cuda_cc_space_sep_no_period", "", " ", false},
    {"cuda_cc_cmake", "", ";", false},
    {"cuda_cc_nvhpc", "cc", ",", false},
    {"cuda_int_comma_sep", "", ",", false},
    {"cuda_int_space_sep", "", " ", false},
    {"cuda_int_semicolon_sep", "", ";", false},
    {"cuda_sm_comma_sep", "sm_", ",", false},
    {"cuda_sm_space_sep", "sm_", " ", false},
};
constexpr CapabilityList amd_lists[] = {
    {"amdgcn_capabilities", "", ",", true},
    {"amdgcn_cc_space_sep", "", " ", true},
    {"amdgcn_cc_semicolon_sep", "", ";", true},
};

/// The first of the lists has the name of the parameter.
void add_capabilities(Templates& templates, std::span<const CapabilityList> lists, const Strings& given,
                      const Dict& parameters) {
    const Strings capabilities = given.empty() ? parameters[lists[0].name].texts() : given;
    if (capabilities.empty()) return;
    for (const CapabilityList& list : lists) {
        Strings items;
        for (const std::string& capability : capabilities) {
            items.push_back(std::string(list.prefix) +
                            (list.keeps_period ? capability : replace_all(capability, ".", "")));
        }
        templates.set(list.name, join(items, list.separator));
    }
}

void add_name(Templates& templates, const std::string& name) {
    templates.set("name", name);
    templates.set("namelower", to_lower(name));
    templates.set("nameletter", name.substr(0, 1));
    templates.set("nameletterlower", to_lower(name.substr(0, 1)));
}

void add_version(Templates& templates, const std::string& version) {
    templates.set("version", version);
    const Strings parts = split(version, '.');
    if (parts.empty()) return;
    templates.set("version_major", parts[0]);
    if (parts.size() < 2) return;
    templates.set("version_minor", parts[1]);
    templates.set("version_major_minor", parts[0] + "." + parts[1]);
    if (parts.size() < 3) return;
    templates.set("version_patch", parts[2]);
    templates.set("version_minor_patch", parts[1] + "." + parts[2]);
    templates.set("version_major_minor_patch", parts[0] + "." + parts[1] + "." + parts[2]);
}

void add_dependency(Templates& templates, const std::string& name, const std::string& version) {
    const std::string lower = to_lower(name);
    for (const auto& [software, start] : version_prefixes) {
        if (software != lower || version.empty()) continue;
        const std::string prefix(start);
        const Strings parts = split(version, '.');
        templates.set(prefix + "ver", version);
        templates.set(prefix + "majver", parts[0]);
        templates.set(prefix + "shortver", parts.size() > 1 ? parts[0] + "." + parts[1] : parts[0]);
        if (parts.size() > 1) templates.set(prefix + "minver", parts[1]);
    }
}

/// The rounds and the length are bounded because a template can use itself.
void expand_in_each_other(Templates& templates) {
    constexpr int most_rounds = 4;
    constexpr std::size_t longest = 4096;
    for (int round = 0; round < most_rounds; ++round) {
        bool changed = false;
        for (auto& [name, value] : templates) {
            if (!contains(value.as_text(), "%(") || value.as_text().size() > longest) continue;
            std::string text = expand_text(value.as_text(), templates);
            if (text == value.as_text() || text.size() > longest) continue;
            value = std::move(text);
            changed = true;
        }
        if (!changed) return;
    }
}

/// The name in "(name)s" if the text starts with that.
std::string_view template_name_at(std::string_view text) {
    if (!text.starts_with('(')) return {};
    std::size_t end = 1;
    while (end < text.size() && (std::isalnum(static_cast<unsigned char>(text[end])) || text[end] == '_')) ++end;
    return text.substr(end).starts_with(")s") ? text.substr(1, end - 1) : std::string_view();
}

class Expander {
public:
    Expander(const Templates& templates, Strings* unresolved) : templates_(templates), unresolved_(unresolved) {}

    std::string expand_text(std::string_view text) {
        if (text.find('%') == std::string_view::npos) return std::string(text);
        std::string result;
        bool complete = true;
        std::size_t done = 0;
        for (std::size_t at = text.find('%'); at != std::string_view::npos; at = text.find('%', at)) {
            const std::size_t signs = std::min(text.find_first_not_of('%', at), text.size()) - at;
            at += signs;
            const std::string_view name = template_name_at(text.substr(at));
            if (name.empty()) continue;
            // Only before a template does %% stand for %.
            result.append(text.substr(done, at - signs - done)).append(signs / 2, '%');
            done = at;
            if (signs % 2 == 0) continue;
            done += name.size() + std::string_view("()s").size();
            complete &= append_value(result, name);
        }
        if (!complete) return std::string(text);
        result.append(text.substr(done));
        return result;
    }

    Value expand(const Value& value) {
        if (value.is_text()) return expand_text(value.as_text());
        if (value.is_list()) {
            List items;
            items.reserve(value.as_list().size());
            for (const Value& item : value.as_list()) items.push_back(expand(item));
            return items;
        }
        if (!value.is_dict()) return value;
        Dict entries;
        bool keys_may_repeat = false;
        for (const auto& [key, entry] : value.as_dict()) {
            const std::string name = expand_text(key);
            keys_may_repeat |= name != key;
            if (keys_may_repeat) entries.erase(name);
            entries.append(name, expand(entry));
        }
        return entries;
    }

private:
    /// False if the name has none.
    bool append_value(std::string& text, std::string_view name) {
        const Value* value = templates_.find(name);
        if (!value) value = templates_.find(classic_template_name(name));
        if (!value || value->is_none()) {
            const std::string_view classic = classic_template_name(name);
            if (unresolved_ && !contains(*unresolved_, classic)) unresolved_->emplace_back(classic);
            return false;
        }
        const std::size_t before = text.size();
        text += value->is_integer() ? std::to_string(value->as_integer()) : value->as_text();
        inserted_ += text.size() - before;
        if (inserted_ > most_inserted) {
            throw Error::input("templates expand to more than the limit of " + std::to_string(most_inserted >> 20) +
                               " MiB");
        }
        return true;
    }

    static constexpr std::size_t most_inserted = std::size_t{16} << 20;

    const Templates& templates_;
    Strings* unresolved_;
    std::size_t inserted_ = 0;
};

}  // namespace

Templates templates_of(const Dict& parameters, const TemplateContext& context) {
    Templates templates;
    add_name(templates, core::name(parameters).text_or());
    add_version(templates, core::version(parameters).text_or());
    for (const char* name : {"versionsuffix", "versionprefix", "github_account", "bitbucket_account"}) {
        templates.append(name, value_or_default(parameters, name));
    }
    const ToolchainName toolchain = toolchain_of(parameters);
    templates.append("toolchain_name", toolchain.name);
    templates.append("toolchain_version", toolchain.version);
    templates.append("arch", context.arch);
    templates.append("rpath_enabled", context.rpath ? "true" : "false");
    templates.append("sysroot", context.sysroot);
    templates.append("software_commit", context.software_commit);
    if (!context.module_name.empty()) templates.append("module_name", context.module_name);
    for (const auto& [name, version] : context.dependencies) add_dependency(templates, name, version);
    add_capabilities(templates, cuda_lists, context.cuda_compute_capabilities, parameters);
    add_capabilities(templates, amd_lists, context.amdgcn_capabilities, parameters);
    expand_in_each_other(templates);
    return templates;
}

Templates child_templates(const Templates& parent, const Dict& child_parameters) {
    Templates templates = parent;
    add_name(templates, core::name(child_parameters).text_or());
    add_version(templates, core::version(child_parameters).text_or());
    for (const char* name : {"versionsuffix", "versionprefix", "github_account", "bitbucket_account"}) {
        if (child_parameters[name].is_text()) templates.set(name, child_parameters[name]);
    }
    expand_in_each_other(templates);
    return templates;
}

std::string expand_text(std::string_view text, const Templates& templates, Strings* unresolved) {
    return Expander(templates, unresolved).expand_text(text);
}

Value expand(const Value& value, const Templates& templates, Strings* unresolved) {
    return Expander(templates, unresolved).expand(value);
}

std::string_view classic_template_name(std::string_view name) {
    const NamePair* found = std::ranges::find(alternative_names, name, &NamePair::first);
    return found == std::end(alternative_names) ? name : found->second;
}

const Strings& build_time_template_names() {
    static const Strings names = {"builddir",       "installdir", "start_dir",   "parallel",
                                  "mpi_cmd_prefix", "ext_name",   "ext_version", "src"};
    return names;
}

const Strings& known_template_names() {
    static const Strings names = [] {
        // A recipe that has a value for every template gives their names.
        TemplateContext context{.cuda_compute_capabilities = {"1"}, .amdgcn_capabilities = {"1"}, .module_name = "a"};
        for (const auto& [software, prefix] : version_prefixes) context.dependencies.emplace_back(software, "1.1");
        Strings all = templates_of({{"name", "a"}, {"version", "1.1.1"}}, context).keys();
        append(all, build_time_template_names());
        return all;
    }();
    return names;
}

}  // namespace blocksmith::recipe
