#include "port/draft.hpp"

#include "document/text_file.hpp"
#include "recipe/children.hpp"
#include "recipe/editing.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"

#include <algorithm>

namespace blocksmith::port {
namespace {

std::size_t start_of_line(const std::string& bytes, int line) {
    std::size_t at = 0;
    for (; line > 1 && at < bytes.size(); --line) at = std::min(bytes.find('\n', at), bytes.size() - 1) + 1;
    return at;
}

// A variable that one of these shares with a dependency must stay, or its checksum would no longer fit.
Strings child_versions(const resolve::Package& package) {
    Strings versions;
    for (const auto children_of : {recipe::extensions_of, recipe::components_of}) {
        for (const recipe::Child& child : children_of(package.recipe.parameters, {})) versions.push_back(child.version);
    }
    return versions;
}

}  // namespace

std::vector<Listed> listed_in(const resolve::Package& package) {
    std::vector<Listed> all;
    const auto add = [&](const resolve::Dependencies& settled, const recipe::Dependencies& written, bool for_build) {
        for (std::size_t index = 0; index < settled.size(); ++index)
            all.push_back({settled[index], written.at(index), for_build});
    };
    add(package.dependencies, recipe::dependencies_of(package.recipe.parameters), false);
    const std::vector<recipe::Dependencies> rounds = recipe::build_dependencies_of(package.recipe.parameters);
    for (std::size_t round = 0; round < rounds.size(); ++round)
        add(package.iterations.at(round).build_dependencies, rounds[round], true);
    return all;
}

std::string Draft::Reading::value_of(const Field& field) const {
    const auto part_of = [&](const auto& owner) {
        switch (field.part) {
            case Part::version: return owner.version;
            case Part::versionsuffix: return owner.versionsuffix;
            case Part::toolchain_name: return owner.toolchain.name;
            case Part::toolchain_version: break;
        }
        return owner.toolchain.version;
    };
    return field.dependency ? part_of(listed.at(*field.dependency).dependency) : part_of(package);
}

Draft::Draft(const resolve::Resolver& resolver, std::string file)
    : resolver_(resolver), file_(std::move(file)), bytes_(read_file(file_)), reading_(read(bytes_)) {}

Draft::Reading Draft::read(const std::string& bytes) const {
    Reading reading{
        resolver_.resolve(recipe::parse_recipe(decode_text(bytes, file_), file_, resolver_.options().read))};
    reading.listed = listed_in(reading.package);
    return reading;
}

bool Draft::accept(std::string bytes, const Field& field, const std::string& value) {
    Reading next;
    if (bytes == bytes_ || catch_error([&] { next = read(bytes); })) return false;
    const auto name_of = [](const Listed& each) { return each.dependency.name; };
    const auto stays = [&](const Field& other) { return next.value_of(other) == reading_.value_of(other); };
    if (next.package.name != package().name || !std::ranges::equal(next.listed, listed(), {}, name_of, name_of) ||
        child_versions(next.package) != child_versions(package()) || next.value_of(field) != value ||
        !std::ranges::all_of(settled_, stays))
        return false;
    bytes_ = std::move(bytes);
    reading_ = std::move(next);
    return true;
}

// First on the field's own line and those after it, then from the top, where its variable may be.
bool Draft::replace_text(const Field& field, const std::string& from, const std::string& to, const std::string& value) {
    if (from.empty()) return false;
    const char* parameter = field.part == Part::versionsuffix ? "versionsuffix" : "toolchain";
    const Position place =
        field.dependency ? listed()[*field.dependency].dependency.position : package().recipe.position_of({parameter});
    const std::size_t start = start_of_line(bytes_, place.line);
    std::vector<Match> matches = Pattern(Pattern::escape(from) + R"((?![\w.]))").search_all(bytes_);
    std::stable_partition(matches.begin(), matches.end(), [&](const Match& match) { return match.begin >= start; });
    return std::ranges::any_of(matches, [&](const Match& match) {
        return accept(std::string(bytes_).replace(match.begin, from.size(), to), field, value);
    });
}

// For a value that is computed, or whose variable another field needs as it is.
bool Draft::replace_expression(const Field& field, const std::string& value) {
    recipe::RecipeText text(bytes_, file_);
    if (!field.dependency) {
        const recipe::ToolchainName& now = package().toolchain;
        if (field.part == Part::versionsuffix) {
            text.set("versionsuffix", value);
        } else {
            const bool is_name = field.part == Part::toolchain_name;
            text.set("toolchain",
                     Dict{{"name", is_name ? value : now.name}, {"version", is_name ? now.version : value}});
        }
        return accept(text.bytes(), field, value);
    }
    if (field.part != Part::version && field.part != Part::versionsuffix) return false;
    const std::string item = R"((?:'[^'\n]*'|"[^"\n]*"|\([^()\n]*\)|[^,()'"\n#])+)";
    const std::string before = field.part == Part::version ? "" : item + R"(,\s*)";
    const Pattern expression(R"(\(\s*['"])" + Pattern::escape(listed()[*field.dependency].dependency.name) +
                             R"(['"],\s*)" + before + "(" + item + ")");
    return std::ranges::any_of(expression.search_all(bytes_), [&](const Match& match) {
        const std::size_t size = match[1].size();
        return accept(std::string(bytes_).replace(match.end - size, size, text.literal(value)), field, value);
    });
}

bool Draft::set(const Field& field, const std::string& value) {
    const std::string old = reading_.value_of(field);
    // In "-CUDA-%(cudaver)s-Python-3.11.3", only the last word is written out.
    const auto by_word = [&] {
        const Strings from = split(old, '-'), to = split(value, '-');
        const auto [left, right] = std::ranges::mismatch(from, to);
        return left != from.end() && right != to.end() && replace_text(field, *left, *right, value);
    };
    // `hiddendependencies` repeats the entry, and hides it only while the two agree.
    const auto with_repeat = [&] {
        if (!field.dependency || field.part != Part::version || !listed()[*field.dependency].written.hidden)
            return false;
        const Pattern entry(R"((['"])" + Pattern::escape(listed()[*field.dependency].dependency.name) +
                            R"((?:/|['"],\s*(?:version\s*=\s*)?['"])))" + Pattern::escape(old) + R"((?=['"]))");
        return accept(entry.replace_each(bytes_, [&](const Match& match) { return match[1] + value; }), field, value);
    };
    const bool is_set = old == value || with_repeat() || replace_text(field, old, value, value) || by_word() ||
                        replace_expression(field, value);
    if (is_set) settled_.push_back(field);
    return is_set;
}

}  // namespace blocksmith::port
