#include "rules/parameter_edits.hpp"

#include "recipe/core.hpp"
#include "recipe/parameters.hpp"
#include "recipe/recipe.hpp"
#include "recipe/sources.hpp"
#include "rules/named_item.hpp"
#include "system/files.hpp"

#include <blocksmith/json.hpp>
#include <blocksmith/shell.hpp>

#include <algorithm>

namespace blocksmith::rules {
namespace {

using EditKind = ParameterEdit::Kind;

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

void replace_text(Value& target, const ParameterEdit::Replacement& replacement, std::size_t depth = 0) {
    if (depth < replacement.keys.size()) {
        if (Value* entry = target.is_dict() ? target.as_dict().find(replacement.keys[depth]) : nullptr)
            replace_text(*entry, replacement, depth + 1);
    } else if (target.is_text()) {
        target = replace_all(target.as_text(), replacement.from, replacement.to);
    } else if (target.is_list()) {
        for (Value& item : target.as_list()) replace_text(item, replacement, depth);
    } else if (target.is_dict()) {
        for (Entry& entry : target.as_dict()) replace_text(entry.value, replacement, depth);
    }
}

constexpr const char* white_space = " \t\n\r\f\v";

/// Where the word of the text that starts at `begin` ends, if it fits the pattern. Within quotes, and for a pattern
/// that opens one, a word ends at white space.
std::optional<std::size_t> end_of_match(std::string_view text, std::string_view bare, std::size_t begin,
                                        const std::string& pattern) {
    const std::string open = scan_shell(pattern).open;
    const bool is_outside_quotes = begin == 0 || trim(bare.substr(begin - 1, 1)).empty();
    for (const std::string_view spaced : {is_outside_quotes ? bare : text, text}) {
        const std::size_t end = std::min(spaced.find_first_of(white_space, begin), text.size());
        const std::string_view word = text.substr(begin, end - begin);
        if (!word.empty() && matches_wildcard(pattern, word) && scan_shell(word).open == open) return end;
    }
    return std::nullopt;
}

/// Only whole words go, so "--with-x" leaves "--with-xml". `*` stays within a word, and a quoted part is part of one.
std::string without_words(const std::string& text, const std::string& words) {
    const std::string bare = scan_shell(text).bare;
    const Strings patterns = split_words(words);
    const auto skip_space = [&](std::size_t at) {
        return std::min(text.find_first_not_of(white_space, at), text.size());
    };
    std::string kept;
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t begin = skip_space(at);
        kept += text.substr(at, begin - at);
        std::optional<std::size_t> end = patterns.empty() ? std::nullopt : std::optional(begin);
        for (const std::string& pattern : patterns) {
            if (end) end = end_of_match(text, bare, skip_space(*end), pattern);
        }
        at = end ? *end + (text[*end] == ' ' ? 1 : 0) : std::min(text.find_first_of(white_space, begin), text.size());
        if (!end) kept += text.substr(begin, at - begin);
    }
    return kept;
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
                const NamedItem named = NamedItem::of(item);
                return matches(item) || matches(named.name) || matches(named.filename);
            });
        } else if (target.is_dict()) {
            for (const std::string& key : target.as_dict().keys()) {
                if (matches(key)) target.as_dict().erase(key);
            }
        }
    }
}

std::string describe_edit(const ParameterEdit& edit) {
    const std::string& name = edit.parameter;
    const std::string value = to_json(edit.value);
    switch (edit.kind) {
        case EditKind::unset: return "unset " + name;
        case EditKind::remove: return "remove " + value + " from " + name;
        case EditKind::replace: return "replace " + value + " in " + name;
        case EditKind::prepend: return "prepend " + value + " to " + name;
        case EditKind::append: return "append " + value + " to " + name;
        default: return edit.value.is_dict() ? "set " + value + " in " + name : "set " + name + " to " + value;
    }
}

std::string edit_parameter(const ParameterEdit& edit, Dict& parameters) {
    const std::string& name = edit.parameter;
    // An easyblock's parameter is among the locals if the easyconfig reads it again.
    Value* locals = parameters.find(recipe::core::local_variables.name);
    const bool is_local = locals && locals->entries().contains(name);
    const Value before = is_local ? (*locals)[name] : recipe::value_or_default(parameters, name);
    Value value = before;
    if (edit.kind == EditKind::unset) {
        value = recipe::value_or_default({}, name);
    } else if (edit.kind == EditKind::remove) {
        remove_parts(value, edit.value, name);
    } else if (edit.kind == EditKind::replace) {
        for (const auto& replacement : edit.replacements) replace_text(value, replacement);
    } else if (edit.kind != EditKind::set) {
        extend(value, edit.value, name, edit.kind == EditKind::append);
    } else if (value.is_dict() && edit.value.is_dict() && name != "toolchain") {
        for (const auto& [key, entry] : edit.value.as_dict()) value.set(key, entry);
    } else {
        value = edit.value;
    }
    // An easyblock may have another default than the core, so a value that is set is always written.
    if (value == before && (edit.kind != EditKind::set || parameters.contains(name)))
        return describe_edit(edit) + " (no change)";
    if (is_local) locals->as_dict().erase(name);
    if (edit.kind == EditKind::unset) {
        parameters.erase(name);
    } else {
        parameters.set(name, std::move(value));
    }
    return describe_edit(edit);
}

/// The lists that `checksums` follows by position.
Strings file_lists(const Dict& parameters) {
    return {recipe::core::sources(parameters).truthy() ? "sources" : "data_sources", "patches", "postinstallpatches"};
}

List aligned_checksums(const Dict& before, const Dict& after) {
    const List& old = recipe::core::checksums(before).items();
    const Strings old_lists = file_lists(before);
    const Strings new_lists = file_lists(after);
    List checksums;
    std::size_t start = 0;
    for (std::size_t list = 0; list < old_lists.size(); ++list) {
        const List& were = before[old_lists[list]].items();
        const List& are = after[new_lists[list]].items();
        for (std::size_t index = 0; index < are.size(); ++index) {
            auto was = static_cast<std::size_t>(std::ranges::find(were, are[index]) - were.begin());
            // A file under a new name must still be the file that was checked.
            const bool is_renamed =
                was == were.size() && are.size() == were.size() && std::ranges::count(are, were[index]) == 0;
            if (is_renamed) was = index;
            checksums.push_back(was < were.size() && start + was < old.size() ? old[start + was] : Value());
        }
        start += were.size();
    }
    while (!checksums.empty() && checksums.back().is_none()) checksums.pop_back();
    return checksums;
}

std::string add_patch(const ParameterEdit& edit, Dict& parameters) {
    const std::string& file = recipe::file_name_of(edit.value);
    List patches = recipe::core::patches(parameters).items();
    std::string did = "add the patch " + base_name(file);
    const auto is_same = [&](const Value& patch) { return recipe::file_name_of(patch) == file; };
    if (std::ranges::any_of(patches, is_same)) return did + " (no change)";

    std::size_t position = parameters[file_lists(parameters).front()].items().size() + patches.size();
    // Those that are left over are for sources that the easyblock adds, such as crates.
    Value checksums = recipe::core::checksums(parameters);
    const std::size_t listed = checksums.is_list() ? checksums.items().size() : 0;
    const std::size_t later = recipe::core::postinstallpatches(parameters).items().size();
    position = std::max(position, listed - std::min(listed, later));
    patches.push_back(edit.value);
    parameters.set("patches", std::move(patches));
    if (checksums.is_dict()) {
        if (!edit.other.is_none()) checksums.set(file, edit.other);
    } else if (!edit.other.is_none() || checksums.items().size() > position) {
        List items = checksums.items();
        items.resize(std::max(items.size(), position));
        items.insert(items.begin() + static_cast<std::ptrdiff_t>(position), edit.other);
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

Strings make_edits(const std::vector<ParameterEdit>& edits, Dict& parameters) {
    const Strings files = {"sources", "data_sources", "patches", "postinstallpatches"};
    const bool sets_checksums = std::ranges::count(edits, "checksums", &ParameterEdit::parameter) > 0;
    Strings did, touched;
    for (const ParameterEdit& edit : edits) {
        touched.push_back(edit.parameter);
        if (edit.parameter.ends_with("dependencies") || edit.parameter == "multi_deps") {
            touched.insert(touched.end(), {"dependencies", "builddependencies", "hiddendependencies", "multi_deps"});
        }
        if (edit.kind == EditKind::add_patch) {
            did.push_back(add_patch(edit, parameters));
        } else if (edit.kind >= EditKind::drop_dependency) {
            did.push_back(edit_dependencies(edit, parameters));
        } else if (contains(files, edit.parameter) && recipe::core::checksums(parameters).is_list() &&
                   !sets_checksums) {
            const Dict before = parameters;
            did.push_back(edit_parameter(edit, parameters));
            parameters.set("checksums", aligned_checksums(before, parameters));
        } else {
            did.push_back(edit_parameter(edit, parameters));
        }
    }
    if (!touched.empty()) parameters.update(recipe::canonical_parameters(select(parameters, touched)));
    return did;
}

}  // namespace blocksmith::rules
