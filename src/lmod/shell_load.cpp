#include "lmod/shell_load.hpp"

#include "lmod/load.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"
#include "system/pattern.hpp"
#include "system/secrets.hpp"
#include "system/signals.hpp"

#include <set>

namespace blocksmith::lmod {
namespace {

Strings list_in(const Environment& environment, std::string_view name) {
    Strings items = split(value_of(environment, name), ':');
    std::erase(items, "");
    return items;
}

/// In Lua or Tcl. One that a file also sets would bring the user's own paths into the build.
std::set<std::string> variables_read_by(const Strings& files) {
    static const Pattern reads(R"re(\b(?:getenv\W{1,8}|env\()([A-Za-z]\w*))re");
    static const Pattern sets(R"re(\b(?:(?:un)?setenv|pushenv|(?:prepend|append|remove)[_-]path)\W{1,8}(\w+))re");
    std::set<std::string> names;
    std::string code;
    for (const std::string& file : files) code += try_read_file(file).value_or("") + "\n";
    for (const Match& match : reads.search_all(code)) names.insert(match[1]);
    for (const Match& match : names.empty() ? std::vector<Match>() : sets.search_all(code)) names.erase(match[1]);
    return names;
}

class ShellLoad {
public:
    explicit ShellLoad(const LoadRequest& request) : request_(request) {}

    Environment run(const Loader& loader) {
        std::optional<Environment> loaded;
        std::optional<Error> failure = catch_unless_interrupted([&] { loaded = loader({}); });
        if (loaded) return complete(loader, *loaded, {});

        // Only a load that succeeds tells which files take part.
        Strings files;
        if (catch_unless_interrupted(
                [&] { files = list_in(load(request_.lmod, request_.modules, shell()), "_LMFILES_"); }))
            throw Error(failure.value());
        Strings own_files = files;
        std::erase_if(own_files,
                      [&](const std::string& file) { return contains(list_in(shell(), "_LMFILES_"), file); });
        if (!catch_unless_interrupted([&] { loaded = load_reading(loader, own_files); })) return loaded.value();

        Strings modules = list_in(shell(), "LOADEDMODULES");
        append(modules, request_.modules);
        if (modules != request_.modules &&
            !catch_unless_interrupted([&] { loaded = load_reading(plain_loader(modules), files); }))
            return loaded.value();
        throw std::move(failure.value())
            .with_suggestion("it loads in your shell; --keep-env passes on a variable that it needs");
    }

    Loader plain_loader(const Strings& modules) const {
        return [this, modules](Environment variables) {
            variables.insert(request_.clean.begin(), request_.clean.end());
            return load(request_.lmod, modules, variables);
        };
    }

private:
    const Environment& shell() {
        if (shell_) return *shell_;
        const Environment& user = request_.user;
        Environment purged = list_in(user, "LOADEDMODULES").empty() ? user : purge(request_.lmod, user);
        std::erase_if(purged, [](const auto& variable) { return is_secret_name(variable.first); });
        purged.insert_or_assign("MODULEPATH", value_of(request_.clean, "MODULEPATH"));
        return shell_.emplace(std::move(purged));
    }

    /// Those that the files read, and that `present` lacks.
    Environment wanted_by(Strings files, const Environment& present) {
        if (const std::string folder = value_of(request_.clean, "LMOD_PACKAGE_PATH"); !folder.empty())
            files.push_back(join_path(folder, "SitePackage.lua"));
        Environment variables;
        for (const std::string& name : variables_read_by(files)) {
            if (!present.contains(name) && name != "LOADEDMODULES" && request_.user.contains(name) &&
                shell().contains(name))
                variables[name] = value_of(shell(), name);
        }
        return variables;
    }

    Environment load_reading(const Loader& loader, const Strings& files) {
        const Environment variables = wanted_by(files, request_.clean);
        return complete(loader, loader(variables), variables);
    }

    /// With a further variable, other files may be loaded, which read further ones.
    Environment complete(const Loader& loader, Environment loaded, Environment variables) {
        while (true) {
            const std::size_t before = variables.size();
            variables.merge(wanted_by(list_in(loaded, "_LMFILES_"), loaded));
            if (variables.size() == before) break;
            loaded = loader(variables);
        }
        for (const auto& [name, value] : variables) {
            if (value_of(loaded, name) == value) loaded.erase(name);
        }
        return loaded;
    }

    const LoadRequest& request_;
    std::optional<Environment> shell_;
};

}  // namespace

Environment load_as_in_shell(const LoadRequest& request, const Loader& loader) {
    ShellLoad load(request);
    return load.run(loader ? loader : load.plain_loader(request.modules));
}

}  // namespace blocksmith::lmod
