#include "toolchain/assembly.hpp"

#include <blocksmith/text.hpp>

namespace blocksmith::toolchain {
namespace {

/// Flags, and what asked for each.
struct Flags {
    Strings words;
    Strings reasons;

    Flags() = default;
    Flags(const std::string& flags, const std::string& reason) { add(flags, reason); }

    void add(const std::string& flags, const std::string& reason) {
        if (flags.empty()) return;
        words.push_back(flags);
        reasons.push_back(flags + " (" + reason + ")");
    }
    void add(const Flags& other) {
        append(words, other.words);
        append(reasons, other.reasons);
    }
};

std::string without(const std::string& flags, const Strings& unwanted) {
    if (unwanted.empty()) return flags;
    Strings words = split_words(flags);
    std::erase_if(words, [&](const std::string& word) { return contains(unwanted, word); });
    return join(words, " ");
}

void note_target(Assembly& assembly, const char* origin, const std::string& optarch, const std::string& generic_flags) {
    if (optarch.empty()) return;
    assembly.result.target = origin + optarch;
    assembly.result.target_flags = optarch == "GENERIC"       ? generic_flags
                                   : optarch.starts_with("-") ? optarch
                                                              : "-" + optarch;
}

class FlagMaker {
public:
    explicit FlagMaker(Assembly& assembly) : assembly_(assembly), specs_(assembly.option_specs()) {}

    void run() {
        report_unsupported();
        const std::string default_level = assembly_.settings()[setting::default_opt_level];
        if (specs_.value_of(default_level).group != OptionGroup::level)
            throw Error::input("--default-opt-level must be noopt, lowopt, defaultopt or opt, not '" + default_level +
                               "'");
        const std::string level = choose(OptionGroup::level, default_level);
        const std::string precision = choose(OptionGroup::precision, "defaultprec");
        const Flags processor = processor_flags();

        Flags optimising = optimisation(level, {});
        optimising.add(processor);
        set("OPTFLAGS", optimising);
        set("PRECFLAGS", Flags(flags_of(precision), reason_for(precision)));
        for (const std::string variable : {"CFLAGS", "CXXFLAGS", "FCFLAGS", "FFLAGS", "F90FLAGS"}) {
            const bool fortran = variable.starts_with("F");
            const Strings unwanted = fortran ? assembly_.compiler().not_for_fortran : Strings();
            Flags flags = optimisation(level, unwanted);
            flags.add(processor);
            flags.add(without(flags_of(precision), unwanted), reason_for(precision));
            flags.add(plain_options(std::nullopt));
            flags.add(plain_options(fortran ? Language::fortran : Language::c));
            if (variable == "CXXFLAGS") flags.add(plain_options(Language::cxx));
            flags.add(extra_flags(variable));
            set(variable, flags);
        }
    }

private:
    void set(const std::string& variable, const Flags& flags) {
        assembly_.set(variable, join(flags.words, " "),
                      flags.words.empty() ? "no option asks for a flag" : join(flags.reasons, ", "));
    }

    std::string reason_for(const std::string& option) const {
        return assembly_.recipe_sets(option) ? "toolchainopts " + option : option + ", by default";
    }

    std::string flags_of(const std::string& option) const {
        const Value& value = assembly_.option(option);
        return replace_all(specs_.value_of(option).flags.value_or(""), "{value}",
                           value.is_text() ? value.as_text() : "");
    }

    void report_unsupported() {
        for (const auto& [name, spec] : specs_) {
            const bool is_asked_for = assembly_.recipe_sets(name) && assembly_.option(name).truthy();
            if (!is_asked_for || spec.flags || spec.group == OptionGroup::switch_) continue;
            assembly_.report(Severity::note, "ignored-toolchainopt",
                             "the option '" + name + "' adds no flag with " + assembly_.compiler().label());
        }
    }

    /// The first option of the group that is on.
    std::string choose(OptionGroup group, const std::string& fallback) {
        std::string chosen;
        for (const auto& [name, spec] : specs_) {
            if (spec.group != group || !assembly_.option(name).truthy()) continue;
            if (chosen.empty()) {
                chosen = name;
                continue;
            }
            std::string message = "the option '" + name;
            assembly_.report(Severity::warning, "ignored-toolchainopt",
                             message.append("' has no effect beside '").append(chosen).append("'"));
        }
        return chosen.empty() ? fallback : chosen;
    }

    /// The level, then what tunes it. An option that is set replaces what the level has for it.
    Flags optimisation(const std::string& level, const Strings& unwanted) const {
        Flags tuning;
        Strings replaced = unwanted;
        for (const auto& [name, spec] : specs_) {
            const Value& value = assembly_.option(name);
            if (spec.group != OptionGroup::tuning || value.is_none()) continue;
            tuning.add(without((value.truthy() ? spec.flags : spec.off).value_or(""), unwanted),
                       value.truthy() || assembly_.recipe_sets(name) ? reason_for(name) : name + " is off");
            replaced.insert(replaced.end(), {spec.flags.value_or(""), spec.off.value_or("")});
        }
        Flags flags(without(flags_of(level), replaced), reason_for(level));
        flags.add(tuning);
        return flags;
    }

    Flags plain_options(std::optional<Language> language) const {
        Flags flags;
        for (const auto& [name, spec] : specs_) {
            if (spec.group || spec.language != language || !assembly_.option(name).truthy()) continue;
            flags.add(flags_of(name),
                      name == "debug" && !assembly_.recipe_sets(name) ? "--keep-debug-symbols" : reason_for(name));
        }
        return flags;
    }

    Flags extra_flags(const std::string& variable) {
        Flags flags;
        const std::string option = "extra_" + to_lower(variable);
        if (const Value& extra = assembly_.option(option); extra.truthy()) {
            if (!trim(extra.as_text()).starts_with("-"))
                assembly_.report(Severity::error, "wrong-toolchainopt",
                                 "the toolchain option '" + option + "' must start with a dash");
            flags.add(extra.as_text(), reason_for(option));
        }
        for (const Part& part : assembly_.parts()) {
            if (variable == "CFLAGS") flags.add(part.c_flags, part.label());
            if (variable == "CXXFLAGS") flags.add(part.cxx_flags, part.label());
            flags.add(part.flags, part.label());
        }
        return flags;
    }

    /// What --optarch says for this compiler, if anything.
    std::optional<std::string> site_optarch() const {
        const std::string text = assembly_.settings()[setting::optarch];
        if (!contains(text, ":")) return text.empty() ? std::nullopt : std::optional(text);
        Dict by_compiler;
        for (const std::string& item : split(text, ';')) {
            const Strings sides = split(item, ':');
            if (sides.size() != 2 || trim(sides[0]).empty() || by_compiler.contains(trim(sides[0])))
                throw Error::input("--optarch must be FLAGS or COMPILER:FLAGS;..., with each compiler once, not '" +
                                   text + "'");
            by_compiler.set(trim(sides[0]), trim(sides[1]));
        }
        Strings names = assembly_.compiler().software;
        // GCCcore is below every GCC, but flags for it are meant for the toolchain of that name alone.
        if (assembly_.inputs().toolchain.name != "GCCcore") std::erase(names, "GCCcore");
        names.push_back(assembly_.compiler().family);
        if (!assembly_.compiler().optarch_names.empty()) names = assembly_.compiler().optarch_names;
        for (const std::string& name : names) {
            if (by_compiler.contains(name)) return by_compiler[name].as_text();
        }
        return std::nullopt;
    }

    /// Cray's compilers take their targets from modules: "x86-trento+accel-amd-gfx90a" loads two.
    void add_target_modules(const std::optional<std::string>& site) {
        const Part& compiler = assembly_.compiler();
        const bool is_named = site && *site != "GENERIC";
        const std::string* targets =
            is_named ? &*site : (site ? compiler.generic : compiler.native).find(assembly_.inputs().arch);
        if (!targets) {
            assembly_.report(Severity::error, "optarch-needed",
                             std::string("this toolchain needs --optarch") + (site ? " other than GENERIC" : "") +
                                 ", to load " + replace_all(compiler.optarch_module, "{value}", "OPTARCH"));
            return;
        }
        for (const std::string& target : split(*targets, '+')) {
            if (!target.empty())
                assembly_.result.modules.push_back(replace_all(compiler.optarch_module, "{value}", target));
        }
    }

    Flags processor_flags() {
        const Part& compiler = assembly_.compiler();
        const Value& option = assembly_.option("optarch");
        const std::optional<std::string> site = site_optarch();
        if (!compiler.optarch_module.empty()) {
            add_target_modules(site);
            return {};
        }

        const std::string* generic = compiler.generic.find(assembly_.inputs().arch);
        note_target(assembly_, option.is_text() ? "the toolchain option optarch=" : "--optarch=",
                    option.is_text() ? option.as_text() : site.value_or(""), generic ? *generic : "");

        // A site that builds for any processor means it for every recipe.
        if (!option.truthy() && (site != "GENERIC" || option.is_text()))
            return {specs_.value_of("optarch").off.value_or(""), "optarch is off"};
        const std::optional<std::string> chosen = option.is_text() ? option.as_text() : site;
        const std::string reason = option.is_text() ? "toolchainopts optarch"
                                   : site           ? "--optarch"
                                                    : "for the processor of the build node";
        if (chosen && chosen != "GENERIC")
            return {chosen->empty() || chosen->starts_with("-") ? *chosen : "-" + *chosen, reason};
        const std::string& arch = assembly_.inputs().arch;
        if (const std::string* known = (chosen ? compiler.generic : compiler.native).find(arch))
            return {*known, reason};
        assembly_.report(
            Severity::error, "optarch-needed",
            "no processor flags are known for " + compiler.label() + " on " + arch + "; give them with --optarch");
        return {};
    }

    Assembly& assembly_;
    const Table<OptionSpec>& specs_;
};

}  // namespace

void add_compiler_flags(Assembly& assembly) {
    FlagMaker(assembly).run();
}

void add_system_target(Assembly& assembly) {
    for (const std::string& item : split(assembly.settings()[setting::optarch], ';')) {
        if (contains(item, ":") && !trim(item).starts_with("GCC:")) continue;
        note_target(assembly, "--optarch=", std::string(trim(item.substr(item.find(':') + 1))), "");
    }
}

}  // namespace blocksmith::toolchain
