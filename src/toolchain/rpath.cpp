#include "toolchain/rpath.hpp"

#include "system/files.hpp"

#include <regex.h>

#include <array>

namespace blocksmith::toolchain {
namespace {

// The part of a wrapper after its settings. It runs for every file that a build compiles, so it uses only what is
// built into bash. Its variables have a prefix because assigning to an exported one would change the compiler's.
constexpr std::string_view wrapper_body = R"bash(
# The real command may look for itself on the PATH, as ccache does.
PATH=:$PATH:
while [[ $PATH == *":$bs_folder:"* ]]; do PATH=${PATH/":$bs_folder:"/:}; done
PATH=${PATH#:} PATH=${PATH%:}

bs_words=()
for bs_word; do
    if [[ $bs_word == @* && -f ${bs_word#@} ]]; then
        read -r -d '' -a bs_more <"${bs_word#@}"
        bs_words+=("${bs_more[@]//[\"\']/}")
    else
        bs_words+=("$bs_word")
    fi
done

if [[ $bs_kind == compiler && $bs_notes ]]; then
    bs_line=''
    for bs_word in "${bs_words[@]}"; do
        case $bs_word in
            -E | -M | -MM | -fsyntax-only) bs_line='' && break ;;
            -m* | -x[A-Zh]* | -tp=*) bs_line+=" $bs_word" ;;
            -* | *.o | *.a | *.lo | *.so | *.d) ;;
            *.*) bs_line+=" ${bs_word##*/}" ;;
        esac
    done
    # A sandbox may not let us write there.
    [[ $bs_line ]] && printf '%s\n' "$bs_line" 2>/dev/null >>"$bs_notes"
fi

bs_has_input='' bs_previous='' bs_candidates=()
for bs_word in "${bs_words[@]}"; do
    case $bs_kind:$bs_previous in
        *:-L) bs_candidates+=("$bs_word") ;;
        compiler:-x | compiler:--language) [[ $bs_word == *-header ]] && exec "$bs_real" "$@" ;;
        compiler:-[oIDUB] | compiler:-M[FTQ] | compiler:-isystem | compiler:-include | compiler:-target) ;;
        compiler:-iquote | compiler:-idirafter | compiler:-imacros | compiler:-isysroot | compiler:--sysroot) ;;
        compiler:-iprefix | compiler:-iwithprefix* | compiler:-include-pch | compiler:-Xclang | compiler:-mllvm) ;;
        compiler:-Xlinker | compiler:-Xassembler | compiler:-Xpreprocessor | compiler:--param | linker:-[om]) ;;
        *)
            case $bs_kind:$bs_word in
                # These link nothing, or nothing that may have an RPATH.
                compiler:-[cSEM] | compiler:-MM | compiler:-fsyntax-only | compiler:-cc1* | compiler:-fc1 | \
                    compiler:-x*-header | compiler:--language=*-header | compiler:--precompile | \
                    compiler:--compile | compiler:--assemble | compiler:--preprocess | compiler:--analyze | \
                    *:-r | *:-static-pie | linker:--no-dynamic-linker | linker:-flavor) exec "$bs_real" "$@" ;;
                *:-L?*) bs_candidates+=("${bs_word#-L}") ;;
                *:-l?* | *:-) bs_has_input=1 ;;
                *:-* | compiler:*.[hH] | compiler:*.h[hp] | compiler:*.hpp | compiler:*.hxx | compiler:*.h++) ;;
                compiler:*.HPP | compiler:*.tcc) ;;
                *) bs_has_input=1 ;;
            esac
            ;;
    esac
    bs_previous=$bs_word
done
[[ $bs_has_input ]] || exec "$bs_real" "$@"

bs_rest=${LIBRARY_PATH-}:
while [[ $bs_rest ]]; do
    bs_candidates+=("${bs_rest%%:*}")
    bs_rest=${bs_rest#*:}
done
for bs_path in "${bs_candidates[@]}"; do
    [[ $bs_path == /* && $bs_path != *:* && -d $bs_path && ! $bs_path =~ $bs_unwanted ]] || continue
    for bs_other in "${bs_paths[@]}"; do
        [[ $bs_path -ef $bs_other ]] && continue 2
    done
    bs_paths+=("$bs_path")
done

# A compiler hands its wrapper's entries on to the linker, and adds -L for the same directories in another spelling.
bs_kept=()
for bs_word; do
    if [[ $bs_kind:$bs_word == linker:-rpath=/* ]]; then
        for bs_path in "${bs_paths[@]}"; do
            [[ $bs_path == /* && ${bs_word#-rpath=} -ef $bs_path ]] && continue 2
        done
    fi
    bs_kept+=("$bs_word")
done

bs_flags=() bs_last=--disable-new-dtags # an RPATH, unlike a RUNPATH, also serves the libraries' own needs
[[ $bs_kind == compiler ]] && bs_last=-Wl,$bs_last
for bs_path in "${bs_paths[@]}"; do
    case $bs_kind:$bs_path in
        linker:*) bs_flags+=("-rpath=$bs_path") ;;
        *,*) bs_flags+=(-Xlinker "-rpath=$bs_path") ;;
        *) bs_flags+=("-Wl,-rpath=$bs_path") ;;
    esac
done
exec "$bs_real" "${bs_flags[@]}" "${bs_kept[@]}" "$bs_last"
)bash";

std::string literal_expression(std::string_view text) {
    std::string expression;
    for (const char c : text) expression.append(contains("\\.[()*+?{|^$", {&c, 1}) ? "\\" : "").append(1, c);
    return expression;
}

/// Bash matches with this same library.
void check_expression(const std::string& expression) {
    regex_t compiled;
    const int code = regcomp(&compiled, expression.c_str(), REG_EXTENDED | REG_NOSUB);
    if (code == 0) return regfree(&compiled);
    std::array<char, 200> cause{};
    regerror(code, &compiled, cause.data(), cause.size());
    throw Error::input("'" + expression + "' in --rpath-filter is not a POSIX regular expression: " + cause.data());
}

std::string unwanted_expression(const RpathOptions& options) {
    // CUDA's stubs are for linking only: the driver has the real libraries.
    Strings starts{".*/lib(64)?/stubs(/|$)", ".*/stubs/lib(64)?(/|$)"};
    for (const std::string& filter : options.filters) {
        check_expression(filter);
        starts.push_back(filter);
    }
    for (const std::string& path : options.temporary_paths) {
        // With a prefix under /tmp, the dependencies are there too.
        if (!path.empty() && !is_within(options.install_path, path))
            starts.push_back(literal_expression(path) + "(/|$)");
    }
    return "^(" + join(starts, "|") + ")";
}

std::string shared_settings(const RpathOptions& options) {
    Strings paths = options.overrides;
    paths.insert(paths.end(), {join_path(options.install_path, "lib"), join_path(options.install_path, "lib64"),
                               "$ORIGIN", "$ORIGIN/../lib", "$ORIGIN/../lib64"});
    for (std::string& path : paths) path = shell_quote(path);
    return "bs_paths=(" + join(paths, " ") + ")\nbs_unwanted=" + shell_quote(unwanted_expression(options)) +
           "\nbs_notes=" + shell_quote(options.notes) + "\n";
}

}  // namespace

RpathWrappers rpath_wrappers(const BuildEnvironment& environment, const RpathOptions& options) {
    if (!environment.rpath) return {};
    const std::string settings = shared_settings(options);
    RpathWrappers wrappers;
    Strings folders;
    // Two folders, so that a compiler that has left its own still finds the linker's wrapper, which alone sees the
    // compiler's own library folders.
    for (const std::string kind : {"compiler", "linker"}) {
        const std::string folder = folders.emplace_back(join_path(options.folder, kind + "s"));
        for (const std::string& command : kind == "compiler" ? environment.compilers : environment.linkers) {
            const std::optional<std::string> real = options.find_program(command);
            if (!real || contains(command, "/")) continue;
            if (is_within(*real, options.folder))
                throw Error::failure("the wrapper for " + command + " would call itself");
            // With -p, bash reads no $BASH_ENV, which Lmod sets.
            std::string text =
                "#!/bin/bash -p\n# Written by Blocksmith: gives each library directory of a link an RPATH entry.\n";
            text.append("bs_real=").append(shell_quote(*real)).append("\nbs_kind=").append(kind);
            text.append("\nbs_folder=").append(shell_quote(folder)).append("\n").append(settings).append(wrapper_body);
            wrappers.files.push_back({join_path(folder, command), std::move(text)});
        }
    }
    wrappers.path_entry = join(folders, ":");
    return wrappers;
}

}  // namespace blocksmith::toolchain
