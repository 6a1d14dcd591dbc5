#include "recipe/parameters.hpp"
#include "recipe/keys.hpp"

#include <blocksmith/json.hpp>

#include <unordered_map>

namespace blocksmith::recipe {
namespace {

struct Row {
    std::string_view name;
    std::string_view alternative;
    std::string_view type;
    std::string_view default_json;
    std::string_view help;
};

constexpr Row rows[] = {
    {"accept_eula", "", "bool", "false", "The software's licence agreement is accepted"},
    {"allow_append_abs_path", "", "bool", "false", "modextrapaths_append may hold absolute paths"},
    {"allow_prepend_abs_path", "", "bool", "false", "modextrapaths may hold absolute paths"},
    {"allow_system_deps", "", "list", "[]", "[name, version] pairs that the operating system provides"},
    {"allowed_test_failures", "", "integer", "null", "So many tests may fail without failing the build"},
    {"amdgcn_capabilities", "", "texts", "[]", "AMD GPU targets, unless the site names its own"},
    {"banned_linked_shared_libs", "", "texts", "[]", "Libraries that no installed binary may link to"},
    {"bin_lib_subdirs", "", "texts", "[]", "Folders whose binaries get the linking checks"},
    {"bitbucket_account", "", "text", R"j("%(namelower)s")j", "Fills in %(bitbucket_account)s"},
    {"block", "", "text|texts", "null", "Sections that a section of a multi-section easyconfig builds on"},
    {"build_info_msg", "", "text", "null", "Shown when the build starts"},
    {"builddependencies", "build_deps", "list", "[]", "Needed to build only; a list of lists builds once for each"},
    {"buildininstalldir", "build_in_install_dir", "bool", "false", "Unpack and build inside the install folder"},
    {"buildopts", "build_opts", "text|texts", R"("")", "Goes after the build command; a list builds once for each"},
    {"buildstats", "build_stats", "list", "null", "Figures that EasyBuild recorded about earlier builds"},
    {"check_readelf_rpath", "", "bool", "true", "Require an RPATH section in installed binaries"},
    {"checksums", "", "list|table", "[]", "For the sources, then the patches, in their order"},
    {"citing", "", "text", "null", "How to cite the software, for the module's help"},
    {"cleanupoldbuild", "clean_up_old_build", "bool", "true", "Delete an earlier build folder instead of keeping it"},
    {"cleanupoldinstall", "clean_up_old_install", "bool", "true", "Delete an earlier install instead of keeping it"},
    {"configopts", "configure_opts", "text|texts", R"("")",
     "Goes after the configure command; a list builds once for each"},
    {"cuda_compute_capabilities", "", "texts", "[]", "NVIDIA GPU targets, unless the site names its own"},
    {"cuda_sanity_ignore_files", "", "texts", "[]", "Installed files whose GPU targets are not checked"},
    {"data_sources", "", "list", "[]", "Like sources, for a data set"},
    {"dependencies", "deps", "list", "[]", "Needed to build and to run; the module loads them"},
    {"deprecated", "", "bool|text", "false", "Why this recipe should no longer be used"},
    {"description", "", "text", "null", "What the software is, for the module's help"},
    {"docpaths", "doc_paths", "text|texts", "null", "Installed documentation, for the module's help"},
    {"docurls", "doc_urls", "text|texts", "null", "Documentation on the web, for the module's help"},
    {"dontcreateinstalldir", "do_not_create_install_dir", "bool", "false",
     "Leave creating the install folder to the installer"},
    {"download_instructions", "", "text", R"("")", "Shown when a source must be fetched by hand"},
    {"easyblock", "", "text", "null", "The easyblock that builds it; by default the one for its name"},
    {"easybuild_version", "", "text", "null", "The EasyBuild release that the file was written for"},
    {"enhance_sanity_check", "", "bool", "false", "Add to the easyblock's sanity check instead of replacing it"},
    {"examples", "", "text", "null", "Examples, for the module's help"},
    {"exclude_tests", "", "list", "[]", "Tests to leave out: names, or tables with test and why"},
    {"exts_classmap", "exts_class_map", "table", "{}", "The easyblock of an extension, by its name"},
    {"exts_default_options", "exts_default_opts", "table", "{}", "Options that every extension starts from"},
    {"exts_defaultclass", "exts_default_class", "text|texts", "null", "The easyblock of extensions that name none"},
    {"exts_download_dep_fail", "", "bool", "false", "Fail if an extension downloads what it depends on"},
    {"exts_filter", "", "list", "null", "[command, input] that succeeds if an extension is installed"},
    {"exts_list", "", "list", "[]", "Packages installed into this one, in order"},
    {"fix_bash_shebang_for", "", "text|texts", "null", "Scripts that should find bash on PATH; takes *"},
    {"fix_perl_shebang_for", "", "text|texts", "null", "Scripts that should find perl on PATH; takes *"},
    {"fix_python_shebang_for", "", "text|texts", "null", "Scripts that should find python on PATH; takes *"},
    {"github_account", "", "text", R"j("%(namelower)s")j", "Fills in %(github_account)s"},
    {"group", "", "text|texts", "null", "The Unix group that may use it, or [group, message for others]"},
    {"hidden", "", "bool", "false", "Keep the module out of listings"},
    {"hiddendependencies", "hidden_deps", "list", "[]", "Those of the dependencies whose modules are hidden"},
    {"homepage", "", "text|texts", "null", "The software's web site"},
    {"include_modpath_extensions", "include_modulepath_exts", "bool", "true",
     "In a module hierarchy, open the level below"},
    {"installopts", "install_opts", "text|texts", R"("")",
     "Goes after the install command; a list builds once for each"},
    {"keeppreviousinstall", "keep_previous_install", "bool", "false",
     "Install on top of what the install folder holds"},
    {"keepsymlinks", "keep_symlinks", "bool", "true", "Copy links as links"},
    {"key", "", "text", "null", "The product key that the installer asks for"},
    {"license_file", "", "text", "null", "Where the licence is"},
    {"license_server", "", "text", "null", "The host that serves licences"},
    {"license_server_port", "", "text|integer", "null", "The port of license_server"},
    {"local_variables", "", "table", "{}", "Values that count as parameters only if the easyblock declares them"},
    {"maxparallel", "max_parallel", "integer", "null", "The most jobs that this build can use"},
    {"memory_per_job_mib", "", "integer", "null", "The memory that one job needs, which limits the jobs"},
    {"modaliases", "env_mod_aliases", "table", "{}", "Shell aliases that the module sets"},
    {"modaltsoftname", "env_mod_alt_soft_name", "text", "null", "The module's name, if it is not the software's"},
    {"moddependpaths", "modulepath_prepend_paths", "text|texts", "null",
     "Module folders to use before dependencies load"},
    {"modextrapaths", "env_mod_extra_paths", "table", "{}", "Installed folders that the module puts on search paths"},
    {"modextrapaths_append", "", "table", "{}", "Like modextrapaths, at the end of each search path"},
    {"modextravars", "env_mod_extra_vars", "table", "{}", "Variables that the module sets"},
    {"modloadmsg", "env_mod_load_msg", "text", R"("")", "Shown when the module loads"},
    {"modluafooter", "env_mod_lua_footer", "text", R"("")", "Lua code for the end of the module"},
    {"modtclfooter", "env_mod_tcl_footer", "text", R"("")", "Code for the end of a Tcl module"},
    {"module_depends_on", "env_mod_depends_on", "bool", "null", "Load dependencies with depends_on"},
    {"module_only", "", "bool", "false", "Write the module and build nothing"},
    {"module_search_path_headers", "", "text", "null", "Which variables lead compilers to the headers"},
    {"module_thread_limits", "", "bool|integer", "false",
     "The module limits threads to the share of a Slurm task; a number also limits them elsewhere"},
    {"moduleclass", "env_mod_category", "text", R"("base")", "The category that the module is listed in"},
    {"moduleforceunload", "env_mod_force_unload", "bool", "false", "Unload other modules before this one loads"},
    {"moduleloadnoconflict", "env_mod_load_no_conflict", "bool", "false",
     "Replace another loaded version instead of refusing"},
    {"modunloadmsg", "env_mod_unload_msg", "text", R"("")", "Shown when the module unloads"},
    {"multi_deps", "", "table", "{}", "Versions of a dependency, by its name, to build once for each"},
    {"multi_deps_load_default", "", "bool", "true", "The module loads the first of multi_deps if none is loaded"},
    {"name", "", "text", "null", "The software's name"},
    {"onlytcmod", "only_toolchain_env_mod", "bool|text|texts", "false",
     "Set none of the toolchain's variables, or not those named"},
    {"osdependencies", "os_deps", "list", "[]", "Packages of the operating system that must be installed"},
    {"patches", "", "list", "[]", "Applied, or copied, after unpacking"},
    {"postinstallcmds", "post_install_cmds", "texts", "[]", "Shell commands to run after installing"},
    {"postinstallmsgs", "post_install_msgs", "texts", "[]", "Shown after installing"},
    {"postinstallpatches", "post_install_patches", "list", "[]", "Applied, or copied, in the install folder"},
    {"prebuildopts", "pre_build_opts", "text|texts", R"("")",
     "Goes before the build command; a list builds once for each"},
    {"preconfigopts", "pre_configure_opts", "text|texts", R"("")",
     "Goes before the configure command; a list builds once for each"},
    {"preinstallopts", "pre_install_opts", "text|texts", R"("")",
     "Goes before the install command; a list builds once for each"},
    {"pretestopts", "pre_test_opts", "text", R"("")", "Goes before the test command"},
    {"recursive_module_unload", "recursive_env_mod_unload", "bool", "null",
     "Unload dependencies together with the module"},
    {"required_linked_shared_libs", "", "texts", "[]", "Libraries that every installed binary must link to"},
    {"runtest", "run_test", "bool|text", "null", "Whether to test, or the target or command that does"},
    {"sanity_check_commands", "sanity_check_cmds", "list", "[]", "Must succeed with the new module loaded"},
    {"sanity_check_paths", "", "table", "{}", "The files and dirs that the install must hold"},
    {"site_contacts", "", "text|texts", "null", "Whom to ask at this site, for the module's help"},
    {"skip", "", "bool", "false", "Keep what is installed and add only missing extensions"},
    {"skip_mod_files_sanity_check", "skip_fortran_mod_files_sanity_check", "bool", "false",
     "Allow Fortran .mod files in a GCCcore install"},
    {"skipsteps", "skip_steps", "texts", "[]", "Steps to leave out"},
    {"software_license", "", "text", "null", "The licence's name"},
    {"software_license_urls", "", "text|texts", "null", "Where the licence can be read"},
    {"source_urls", "", "list", "[]", "Folders on the web to try for each source, in order"},
    {"sources", "", "list", "[]", "The files to fetch and unpack"},
    {"start_dir", "", "text", "null", "Where to build, from the top of the unpacked source"},
    {"stop", "", "text", "null", "The last step to run"},
    {"testopts", "test_opts", "text", R"("")", "Goes after the test command"},
    {"tests", "", "list", "[]", "Scripts that must succeed once it is installed"},
    {"toolchain", "", "text|table", "null", "The compilers and libraries to build with"},
    {"toolchainopts", "toolchain_opts", "table", "null", "Switches for the toolchain, such as pic or usempi"},
    {"unpack_options", "unpack_opts", "text", R"("")", "Options for unpacking, such as --strip-components=1"},
    {"unwanted_env_vars", "", "texts", "[]", "Variables to unset for the build"},
    {"upstream_contacts", "", "text|texts", "null", "How to reach its authors, for the module's help"},
    {"usage", "", "text", "null", "How to use it, for the module's help"},
    {"version", "", "text", "null", "The software's version"},
    {"versionprefix", "version_prefix", "text", R"("")", "Goes before the version in the module's name"},
    {"versionsuffix", "version_suffix", "text", R"("")", "Goes at the end of the module's name"},
    {"whatis", "", "text|texts", "null", "The lines that `module whatis` shows"},
};

/// What maxparallel was called before EasyBuild 5.
constexpr std::string_view former_name = "parallel";

/// Both names of each parameter.
const Parameter* find_by_either_name(std::string_view name) {
    static const auto index = [] {
        std::unordered_map<std::string_view, const Parameter*> names;
        const Parameter* parameter = core_parameters().data();
        for (const Row& row : rows) {
            if (!row.alternative.empty()) names[row.alternative] = parameter;
            names[row.name] = parameter++;
        }
        names[former_name] = names["maxparallel"];
        return names;
    }();
    const auto found = index.find(name);
    return found == index.end() ? nullptr : found->second;
}

}  // namespace

const std::vector<Parameter>& core_parameters() {
    static const auto parameters = [] {
        std::vector<Parameter> all;
        for (const Row& row : rows) all.push_back({row.name, row.type, parse_json(row.default_json), row.help});
        return all;
    }();
    return parameters;
}

const Parameter* find_core_parameter(std::string_view name) {
    const Parameter* parameter = find_by_either_name(name);
    return parameter && parameter->name == name ? parameter : nullptr;
}

Strings core_parameter_names() {
    Strings names;
    for (const Row& row : rows) names.emplace_back(row.name);
    return names;
}

Strings other_names(std::string_view name) {
    Strings names;
    for (const Row& row : rows) {
        if (row.name == name && !row.alternative.empty()) names.emplace_back(row.alternative);
    }
    if (classic_name(former_name) == name) names.emplace_back(former_name);
    return names;
}

std::string_view classic_name(std::string_view name) {
    const Parameter* parameter = find_by_either_name(name);
    return parameter ? parameter->name : name;
}

const Value& value_or_default(const Dict& parameters, std::string_view name) {
    const Value& value = parameters[name];
    const Parameter* parameter = value.is_none() ? find_core_parameter(name) : nullptr;
    return parameter ? parameter->default_value : value;
}

}  // namespace blocksmith::recipe
