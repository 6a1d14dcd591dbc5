#include "suites/following.hpp"
#include "suites/printed.hpp"
#include "suites/report_files.hpp"
#include "suites/shell_call.hpp"

#include <cmath>

namespace blocksmith::suites {
namespace {

const Strings programs{"bazel", "bazelisk"};

/// The options of `bazel test` that decide where external repositories come from; a query needs them too.
const Strings repository_options{"--override_repository", "--override_module", "--distdir", "--repository_cache",
                                 "--registry"};
const Strings repository_flags{"--enable_bzlmod", "--noenable_bzlmod", "--enable_workspace", "--nofetch"};

/// Bazel's client acts on these itself, so another value would find another Bazel, or restart its server.
const Strings client_variables{"HOME", "JAVA_HOME", "LD_LIBRARY_PATH", "LD_PRELOAD", "PATH", "TEST_TMPDIR"};

/// The NAME=VALUE of each use of an option such as --repo_env, as shell text.
Strings variables_in(const std::vector<Word>& options, const std::string& option) {
    Strings found;
    for (std::size_t index = 0; index < options.size(); ++index) {
        Word word = options[index];
        if (const std::size_t at = word.raw.find(option + "="); at <= 1) {
            word = {word.raw.erase(at, option.size() + 1), word.text.substr(word.text.find('=') + 1)};
        } else if (index == 0 || options[index - 1].text != option) {
            continue;
        }
        const std::string name = word.text.substr(0, word.text.find('='));
        if (name != word.text && !name.empty() && !contains(client_variables, name)) found.push_back(word.raw);
    }
    return found;
}

/// Bazel's own patterns as wildcards: "//a/..." and "//a:all".
Strings wildcards_for(const std::string& pattern) {
    std::string label = full_label(starts_with(pattern, "-") ? pattern.substr(1) : pattern);
    for (const std::string_view all : {":all", ":all-targets"})
        if (ends_with(label, all)) label = label.substr(0, label.size() - all.size()) + ":*";
    const std::size_t dots = label.find("/...");
    if (dots == std::string::npos) return {label};
    return {label.substr(0, dots) + ":*", label.substr(0, dots) + "/*"};
}

class BazelDriver final : public Driver {
public:
    explicit BazelDriver(const Suite& suite)
        : call_(suite.command, programs), targets_(suite.targets), query_(suite.query_command) {
        if (const auto dashes = call_.find_word("--")) take_targets(*dashes);
        if (targets_.empty() || !call_.find_word("test")) {
            throw Error::input("the Bazel suite '" + suite.name + "' needs a command 'bazel test' and target patterns")
                .with_context("its command is: " + suite.command)
                .with_suggestion("put the patterns after ' -- '");
        }
    }

    /// An output base has one server, so a suite cannot be split.
    Abilities abilities() const override { return {.leaves_out = true, .limits_time = true}; }

    bool matches(const std::string& pattern, const std::string& test) const override {
        return matches_any(wildcards_for(pattern), test);
    }

    std::string listing_command(const std::string& file) const override {
        std::string targets = "set()";
        for (const std::string& target : targets_)
            targets += starts_with(target, "-") ? " - \"" + target.substr(1) + "\"" : " + \"" + target + "\"";
        ShellCall call = query_.empty() ? derived_query() : ShellCall(query_);
        call.add({"--keep_going", "--output=label_kind", "let t = " + targets + " in $t + tests($t)"});
        return call.text_into(file);
    }

    /// "cc_test rule //a:b"
    Listing read_listing(const std::string& file) const override {
        Listing listing;
        read_lines(file, [&](const std::string& line) {
            const std::size_t end = line.find(" rule ");
            if (end == std::string::npos) return;
            const std::string kind = line.substr(0, end);
            listing.push_back({full_label(line.substr(end + 6)), ends_with(kind, "_test") || kind == "test_suite"});
        });
        return listing;
    }

    void prepare(const Selection& selection, const std::string& folder) const override {
        std::string patterns;
        for (const std::string& test : selection.left_out) patterns.append("-").append(test).append("\n");
        write_file(folder + "/left_out", patterns);
    }

    std::unique_ptr<Follower> follow(const Selection& /*selection*/, const std::string& folder,
                                     Feed& feed) const override {
        return line_follower(folder, "events.json", bazel_event_reader(feed));
    }

    std::string command(const Selection& selection, const std::string& folder) const override {
        ShellCall call = call_;
        // Or one test that does not compile hides the results of all others.
        if (!call.find_prefix("--keep_going") && !call.find_word("--nokeep_going") && !call.find_word("-k"))
            call.add({"--keep_going"});
        if (!selection.only.empty()) call.add({"--local_test_jobs=1"});
        if (!folder.empty()) call.add({"--build_event_json_file=" + folder + "/events.json"});
        if (selection.time_limit_seconds > 0)
            call.add({"--test_timeout=" + std::to_string(std::lround(std::ceil(selection.time_limit_seconds)))});
        call.add({"--"});
        call.add(selection.only.empty() ? targets_ : selection.only);
        // They must come last: a negative pattern before a positive one has no effect.
        for (const std::string& pattern : selection.excluded)
            for (const std::string& target : spell_out(pattern, selection.listing, folder.empty()))
                call.add({"-" + target});
        if (selection.left_out.empty()) return call.text();
        call.add_raw(listed_arguments);
        return reading_arguments(folder + "/left_out") + call.text();
    }

    Report read_report(const std::string& folder, const ShellResult& /*result*/) const override {
        return read_bazel_events(folder + "/events.json");
    }

private:
    /// The patterns end at a redirection.
    void take_targets(std::size_t dashes) {
        call_.cut(dashes, 1);
        const auto& words = call_.words();
        while (dashes < words.size() && words[dashes].raw.find_first_of("<>") == std::string::npos)
            targets_.push_back(call_.cut(dashes, 1)[0].text);
    }

    ShellCall derived_query() const {
        ShellCall call = call_;
        const std::vector<Word> options = call.cut(call.find_word("test").value_or(0));
        // Repository rules see both kinds. A query takes no --action_env, and in early Bazels no --repo_env either.
        const std::string variables = join_words(
            {join(variables_in(options, "--action_env"), " "), join(variables_in(options, "--repo_env"), " ")});
        if (const auto program = call.find_program(programs); program && !variables.empty()) {
            const std::vector<Word> startup = call.cut(*program);
            call.add_raw("env " + variables);
            for (const Word& word : startup) call.add_raw(word.raw);
        }
        call.add({"query"});
        bool is_value = false;
        for (const Word& option : options) {
            const std::string name = option.text.substr(0, option.text.find('='));
            if (is_value || contains(repository_options, name) || contains(repository_flags, name))
                call.add_raw(option.raw);
            is_value = contains(repository_options, option.text);
        }
        return call;
    }

    /// Bazel knows no `*` inside a name.
    Strings spell_out(const std::string& pattern, const Listing* listing, bool is_only_shown) const {
        if (!contains(pattern, "*") || is_only_shown) return {starts_with(pattern, "-") ? pattern.substr(1) : pattern};
        Strings labels;
        if (!listing) return labels;
        for (const Listed& target : *listing)
            if (target.is_test && matches(pattern, target.name)) labels.push_back(target.name);
        return labels;
    }

    ShellCall call_;
    Strings targets_;
    std::string query_;
};

}  // namespace

std::unique_ptr<Driver> bazel_driver(const Suite& suite) {
    return std::make_unique<BazelDriver>(suite);
}

}  // namespace blocksmith::suites
