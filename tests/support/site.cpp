#include "support/site.hpp"

#include "system/digest.hpp"
#include "system/process.hpp"

#include <fmt/core.h>
#include <unistd.h>

namespace blocksmith::testing {

Site::Site(const std::string& prefix_name) : prefix_(root_ / prefix_name) {
    // Compiled plugins are kept between tests, since the SDK takes seconds to compile.
    environment = {{"PATH", "/usr/local/bin:/usr/bin:/bin"},
                   {"HOME", path("home")},
                   {"XDG_CONFIG_DIRS", path("etc")},
                   {"BLOCKSMITH_DEFAULT_ROBOT_PATHS", ""},
                   {"XDG_CACHE_HOME", build_path("tests/cache")}};
    make_directories(path("home"));
    // As a site does whose users have no namespaces.
    static const bool has_namespaces = geteuid() == 0 || run({"/bin/sh", "-c", "unshare -rm true"}).status == 0;
    if (!has_namespaces)
        environment.insert({{"BLOCKSMITH_PRIVATE_REBUILD", "0"}, {"BLOCKSMITH_WAIVE", "rebuild-outage"}});
}

void Site::write(std::string_view relative, std::string_view text) const {
    write_file(path(relative), text, text.starts_with("#!") ? 0777 : 0666);
}

std::string Site::recipe(const std::string& module, const std::string& rest) const {
    std::string file = replace_all(module, "/", "-") + ".toml";
    std::string text = fmt::format("name = \"{}\"\nversion = \"{}\"\n", parent_path(module), base_name(module));
    for (const std::string line :
         {R"(homepage = "https://example.org")", R"(description = "A test")", R"(toolchain = "system")"}) {
        if (!contains("\n" + rest, "\n" + line.substr(0, line.find('=')))) text += line + "\n";
    }
    write(file, text + rest + "\n");
    return file;
}

std::string Site::archive(const std::string& stem, const Dict& files) const {
    remove_tree(path("packing"));
    for (const auto& [name, text] : files) write(join({"packing", stem, name}, "/"), text.as_text());
    REQUIRE(run({"tar", "-C", "packing", "-czf", stem + ".tar.gz", stem}).status == 0);
    return fmt::format("sources = [\"{}.tar.gz\"]\nchecksums = [\"{}\"]\n", stem,
                       digest_of_file(path(stem + ".tar.gz")));
}

std::string Site::c_package(const std::string& name, const std::string& version, const std::string& greeting) const {
    const std::string makefile = fmt::format(
        "include config.mk\n{0}: main.c\n\t$(CC) $(CFLAGS) -o {0} main.c\ncheck:\n\t./{0}\n"
        "install:\n\tmkdir -p '$(prefix)/bin'\n\tcp {0} '$(prefix)/bin'\n",
        name);
    return "easyblock = \"ConfigureMake\"\n" +
           archive(name + "-" + version,
                   {{"configure", "#!/bin/sh\necho \"prefix=${1#--prefix=}\" > config.mk\n"},
                    {"Makefile", makefile},
                    {"main.c", "#include <stdio.h>\nint main(void) {\n    puts(\"" + greeting + "\");\n}\n"}}) +
           fmt::format("sanity_check_paths = {{ files = [\"bin/{}\"], dirs = [] }}\n", name);
}

Ran Site::run(const Strings& arguments) const {
    Captured captured = capture_command({arguments, environment, root_.path(), "", 550}, std::size_t{64} << 20);
    return {captured.exit.code, std::move(captured.output), std::move(captured.errors)};
}

std::string Site::command_line(const Strings& arguments) const {
    std::string line = shell_quote(build_path("bin/blocksmith"));
    for (const std::string& argument : arguments) line += " " + shell_quote(argument);
    return line + " --prefix " + shell_quote(prefix_);
}

Ran Site::blocksmith(const Strings& arguments) const {
    return run({"/bin/bash", "-c", "exec " + command_line(arguments)});
}

Ran Site::succeed(const Strings& arguments) const {
    Ran ran = blocksmith(arguments);
    INFO(command_line(arguments) << "\n" << ran.all());
    REQUIRE(ran.status == 0);
    return ran;
}

Value Site::explain(const std::string& recipe, const Strings& options) const {
    Strings arguments{"explain", "--json", recipe};
    arguments.insert(arguments.end(), options.begin(), options.end());
    return succeed(arguments).json();
}

Ran Site::shell(const std::string& script) const {
    return run({"/bin/bash", "-c",
                "export MODULEPATH=" + shell_quote(prefix_ + "/modules/all") +
                    " LMOD_IGNORE_CACHE=1 LMOD_PAGER=none\n"
                    "module() { eval \"$(/usr/share/lmod/lmod/libexec/lmod bash \"$@\")\"; }\n" +
                    script});
}

namespace {

List command_actions(const Value& plan, std::string_view step) {
    List actions;
    for (const Value& each : plan["steps"].items()) {
        for (const Value& action : each["actions"].items()) {
            if (each["name"] == step && action["command"].is_text()) actions.push_back(action);
        }
    }
    return actions;
}

}  // namespace

std::string commands_in(const Value& plan, std::string_view step) {
    Strings commands;
    for (const Value& action : command_actions(plan, step)) commands.push_back(action["command"].as_text());
    return join(commands, "\n");
}

Value first_command(const Value& plan, std::string_view step) {
    const List actions = command_actions(plan, step);
    REQUIRE_FALSE(actions.empty());
    return actions.front();
}

Value decision_on(const Value& plan, std::string_view subject) {
    for (const Value& decision : plan["decisions"].items()) {
        if (decision["subject"] == subject) return decision;
    }
    return {};
}

Strings findings_in(const Value& plan) {
    Strings findings;
    for (const Value& finding : plan["findings"].items())
        findings.push_back(finding["severity"].as_text() + " " + finding["id"].as_text());
    return findings;
}

}  // namespace blocksmith::testing
