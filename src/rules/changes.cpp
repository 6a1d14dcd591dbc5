#include "rules/changes.hpp"

#include "recipe/parameters.hpp"
#include "recipe/recipe.hpp"
#include "recipe/sources.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>

namespace blocksmith::rules {
namespace {

using Kind = Change::Kind;

/// A list in one of these holds the text for each round of the build.
bool has_rounds(const std::string& name, const Value& value) {
    static const Strings options = {"preconfigopts", "configopts",     "prebuildopts",
                                    "buildopts",     "preinstallopts", "installopts"};
    if (!value.is_list() || value.items().empty()) return false;
    return contains(options, name) || (name == "builddependencies" && value.items().front().is_list());
}

std::string_view separator_of(const std::string& name) {
    if (contains(Strings{"name", "version", "versionprefix", "versionsuffix"}, name)) return "";
    static const Strings prose = {"description", "usage",        "examples",     "citing",
                                  "modloadmsg",  "modunloadmsg", "modluafooter", "modtclfooter"};
    return contains(prose, name) ? "\n" : " ";
}

/// Where a lone text is short for a list of one.
bool is_listing(const std::string& name) {
    const recipe::Parameter* core = recipe::find_core_parameter(name);
    return name.starts_with("modextrapaths") || (core && core->type == "text|texts" && !name.ends_with("opts"));
}

List as_items(const Value& value) {
    return value.is_list() ? value.as_list() : List{value};
}

void extend(Value& target, const Value& more, const std::string& name, bool at_end) {
    if (target.is_none() || target == Value("")) {
        target = more;
    } else if (has_rounds(name, target) && !has_rounds(name, more)) {
        for (Value& round : target.as_list()) extend(round, more, name, at_end);
    } else if (target.is_dict() && more.is_dict()) {
        for (const auto& [key, value] : more.as_dict()) {
            Value entry = target[key];
            extend(entry, value, name, at_end);
            target.set(key, std::move(entry));
        }
    } else if (target.is_text() && more.is_text() && !is_listing(name)) {
        target = join(at_end ? Strings{target.as_text(), more.as_text()} : Strings{more.as_text(), target.as_text()},
                      separator_of(name));
    } else if (target.is_list() || (target.is_text() && !more.is_dict() && !name.ends_with("opts"))) {
        List items = as_items(target);
        const List added = as_items(more);
        items.insert(at_end ? items.end() : items.begin(), added.begin(), added.end());
        target = std::move(items);
    } else {
        throw Error::input("'" + name + "' holds " + describe(target.kind()) + ", to which " + describe(more.kind()) +
                           " cannot be added");
    }
}

void replace_text(Value& target, const Value& replacement) {
    if (!replacement["from"].is_text()) {
        for (const auto& [key, inner] : replacement.as_dict()) {
            if (Value* entry = target.is_dict() ? target.as_dict().find(key) : nullptr) replace_text(*entry, inner);
        }
    } else if (target.is_text()) {
        target = replace_all(target.as_text(), replacement["from"].as_text(), replacement["to"].as_text());
    } else if (target.is_list()) {
        for (Value& item : target.as_list()) replace_text(item, replacement);
    } else if (target.is_dict()) {
        for (Entry& entry : target.as_dict()) replace_text(entry.value, replacement);
    }
}

/// Only whole words go, so "--with-x" leaves "--with-xml". `*` stays within a word, and a quoted part is part of one.
std::string without_words(const std::string& text, const std::string& words) {
    Strings parts;
    for (const std::string& word : split_words(words)) {
        Strings pieces = split(word, '*');
        for (std::string& piece : pieces) piece = Pattern::escape(piece);
        parts.push_back(join(pieces, R"((?:"[^"]*"|'[^']*'|[^\s"'])*)"));
    }
    return Pattern(R"((?<!\S))" + join(parts, R"(\s+)") + R"((?!\S) ?)").replace_all(text, "");
}

void remove_parts(Value& target, const Value& parts, const std::string& name) {
    if (parts.is_dict()) {
        for (const auto& [key, inner] : parts.as_dict()) {
            if (Value* entry = target.is_dict() ? target.as_dict().find(key) : nullptr)
                remove_parts(*entry, inner, name);
        }
        return;
    }
    if (has_rounds(name, target)) {
        for (Value& round : target.as_list()) remove_parts(round, parts, name);
        return;
    }
    for (const std::string& pattern : parts.texts()) {
        const auto matches = [&](const Value& item) {
            return item.is_text() && matches_wildcard(pattern, item.as_text());
        };
        if (target.is_text()) {
            target = without_words(target.as_text(), pattern);
        } else if (target.is_list()) {
            std::erase_if(target.as_list(), [&](const Value& item) {
                return matches(item) || matches(item["name"]) || matches(item["filename"]);
            });
        } else if (target.is_dict()) {
            for (const std::string& key : target.as_dict().keys()) {
                if (matches(key)) target.as_dict().erase(key);
            }
        }
    }
}

std::string describe_change(const Change& change) {
    const std::string& name = change.parameter;
    const std::string value = to_json(change.value);
    switch (change.kind) {
        case Kind::unset: return "unset " + name;
        case Kind::remove: return "remove " + value + " from " + name;
        case Kind::replace: return "replace " + value + " in " + name;
        case Kind::prepend: return "prepend " + value + " to " + name;
        case Kind::append: return "append " + value + " to " + name;
        default: return change.value.is_dict() ? "set " + value + " in " + name : "set " + name + " to " + value;
    }
}

std::string change_parameter(const Change& change, Dict& parameters) {
    const std::string& name = change.parameter;
    // An easyblock's parameter is among the locals if the easyconfig reads it again.
    Value* locals = parameters.find("local_variables");
    const bool is_local = locals && locals->entries().contains(name);
    const Value before = is_local ? (*locals)[name] : recipe::value_or_default(parameters, name);
    Value value = before;
    if (change.kind == Kind::unset) {
        value = recipe::value_or_default({}, name);
    } else if (change.kind == Kind::remove) {
        remove_parts(value, change.value, name);
    } else if (change.kind == Kind::replace) {
        replace_text(value, change.value);
    } else if (change.kind != Kind::set) {
        extend(value, change.value, name, change.kind == Kind::append);
    } else if (value.is_dict() && change.value.is_dict() && name != "toolchain") {
        for (const auto& [key, entry] : change.value.as_dict()) value.set(key, entry);
    } else {
        value = change.value;
    }
    // An easyblock may have another default than the core, so a value that is set is always written.
    if (value == before && (change.kind != Kind::set || parameters.contains(name)))
        return describe_change(change) + " (no change)";
    if (is_local) locals->as_dict().erase(name);
    if (change.kind == Kind::unset) {
        parameters.erase(name);
    } else {
        parameters.set(name, std::move(value));
    }
    return describe_change(change);
}

/// The lists that `checksums` follows by position.
Strings file_lists(const Dict& parameters) {
    return {parameters["sources"].truthy() ? "sources" : "data_sources", "patches", "postinstallpatches"};
}

List aligned_checksums(const Dict& before, const Dict& after) {
    const List& old = before["checksums"].items();
    const Strings old_lists = file_lists(before);
    const Strings new_lists = file_lists(after);
    List checksums;
    std::size_t start = 0;
    for (std::size_t list = 0; list < old_lists.size(); ++list) {
        const List& were = before[old_lists[list]].items();
        const List& are = after[new_lists[list]].items();
        for (std::size_t index = 0; index < are.size(); ++index) {
            auto was = static_cast<std::size_t>(std::find(were.begin(), were.end(), are[index]) - were.begin());
            // A file under a new name must still be the file that was checked.
            const bool is_renamed = was == were.size() && are.size() == were.size() &&
                                    std::find(are.begin(), are.end(), were[index]) == are.end();
            if (is_renamed) was = index;
            checksums.push_back(was < were.size() && start + was < old.size() ? old[start + was] : Value());
        }
        start += were.size();
    }
    while (!checksums.empty() && checksums.back().is_none()) checksums.pop_back();
    return checksums;
}

std::string add_patch(const Change& change, Dict& parameters) {
    const std::string& file = recipe::file_name_of(change.value);
    List patches = parameters["patches"].items();
    std::string did = "add the patch " + base_name(file);
    const auto is_same = [&](const Value& patch) { return recipe::file_name_of(patch) == file; };
    if (std::any_of(patches.begin(), patches.end(), is_same)) return did + " (no change)";

    std::size_t position = parameters[file_lists(parameters).front()].items().size() + patches.size();
    // Those that are left over are for sources that the easyblock adds, such as crates.
    const std::size_t listed = parameters["checksums"].is_list() ? parameters["checksums"].items().size() : 0;
    position = std::max(position, listed - std::min(listed, parameters["postinstallpatches"].items().size()));
    patches.push_back(change.value);
    parameters.set("patches", std::move(patches));
    Value checksums = parameters["checksums"];
    if (checksums.is_dict()) {
        if (!change.other.is_none()) checksums.set(file, change.other);
    } else if (!change.other.is_none() || checksums.items().size() > position) {
        List items = checksums.items();
        items.resize(std::max(items.size(), position));
        items.insert(items.begin() + static_cast<std::ptrdiff_t>(position), change.other);
        checksums = std::move(items);
    }
    if (!checksums.is_none()) parameters.set("checksums", std::move(checksums));
    return did;
}

Dict select(const Dict& parameters, const Strings& names) {
    Dict some;
    for (const auto& [name, value] : parameters) {
        if (contains(names, name)) some.append(name, value);
    }
    return some;
}

}  // namespace

Strings make_changes(const std::vector<Change>& changes, Dict& parameters) {
    const Strings files = {"sources", "data_sources", "patches", "postinstallpatches"};
    const bool sets_checksums = std::any_of(changes.begin(), changes.end(),
                                            [](const Change& change) { return change.parameter == "checksums"; });
    Strings did;
    Strings touched;
    for (const Change& change : changes) {
        touched.push_back(change.parameter);
        if (change.parameter.ends_with("dependencies") || change.parameter == "multi_deps") {
            touched.insert(touched.end(), {"dependencies", "builddependencies", "hiddendependencies", "multi_deps"});
        }
        if (change.kind == Kind::add_patch) {
            did.push_back(add_patch(change, parameters));
        } else if (change.kind >= Kind::drop_dependency) {
            did.push_back(change_dependencies(change, parameters));
        } else if (contains(files, change.parameter) && parameters["checksums"].is_list() && !sets_checksums) {
            const Dict before = parameters;
            did.push_back(change_parameter(change, parameters));
            parameters.set("checksums", aligned_checksums(before, parameters));
        } else {
            did.push_back(change_parameter(change, parameters));
        }
    }
    if (!touched.empty()) parameters.update(recipe::canonical_parameters(select(parameters, touched)));
    return did;
}

}  // namespace blocksmith::rules
