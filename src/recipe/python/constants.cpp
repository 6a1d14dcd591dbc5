#include "recipe/python/constants.hpp"

#include <blocksmith/text.hpp>

#include <map>

namespace blocksmith::recipe::python {
namespace {

struct Site {
    const char* name;
    const char* alternative;
    const char* url;
};

constexpr Site sites[] = {
    {"APACHE_SOURCE", "APACHE_URL", "https://archive.apache.org/dist/%(namelower)s"},
    {"BITBUCKET_DOWNLOADS", "BITBUCKET_DOWNLOADS_URL",
     "https://bitbucket.org/%(bitbucket_account)s/%(namelower)s/downloads"},
    {"BITBUCKET_SOURCE", "BITBUCKET_GET_URL", "https://bitbucket.org/%(bitbucket_account)s/%(namelower)s/get"},
    {"CRAN_SOURCE", "CRAN_URL", "https://cran.r-project.org/src/contrib"},
    {"FTPGNOME_SOURCE", "FTP_GNOME_URL",
     "https://ftp.gnome.org/pub/GNOME/sources/%(namelower)s/%(version_major_minor)s"},
    {"GITHUB_LOWER_RELEASE", "GITHUB_RELEASE_URL_LOWER",
     "https://github.com/%(github_account)s/%(namelower)s/releases/download/v%(version)s"},
    {"GITHUB_LOWER_SOURCE", "GITHUB_URL_LOWER", "https://github.com/%(github_account)s/%(namelower)s/archive"},
    {"GITHUB_RELEASE", "GITHUB_RELEASE_URL",
     "https://github.com/%(github_account)s/%(name)s/releases/download/v%(version)s"},
    {"GITHUB_SOURCE", "GITHUB_URL", "https://github.com/%(github_account)s/%(name)s/archive"},
    {"GNU_FTP_SOURCE", "GNU_FTP_URL", "https://ftp.gnu.org/gnu/%(namelower)s"},
    {"GNU_SAVANNAH_SOURCE", "GNU_SAVANNAH_URL", "https://download-mirror.savannah.gnu.org/releases/%(namelower)s"},
    {"GNU_SOURCE", "GNU_URL", "https://ftpmirror.gnu.org/gnu/%(namelower)s"},
    {"GOOGLECODE_SOURCE", "GOOGLECODE_URL", "http://%(namelower)s.googlecode.com/files"},
    {"LAUNCHPAD_SOURCE", "LAUNCHPAD_URL",
     "https://launchpad.net/%(namelower)s/%(version_major_minor)s.x/%(version)s/+download/"},
    {"PYPI_LOWER_SOURCE", "PYPI_URL_LOWER",
     "https://pypi.python.org/packages/source/%(nameletterlower)s/%(namelower)s"},
    {"PYPI_SOURCE", "PYPI_URL", "https://pypi.python.org/packages/source/%(nameletter)s/%(name)s"},
    {"R_SOURCE", "R_URL", "https://cran.r-project.org/src/base/R-%(version_major)s"},
    {"SOURCEFORGE_SOURCE", "SOURCEFORGE_URL", "https://download.sourceforge.net/%(namelower)s"},
    {"XORG_DATA_SOURCE", "XORG_DATA_URL", "https://xorg.freedesktop.org/archive/individual/data/"},
    {"XORG_LIB_SOURCE", "XORG_LIB_URL", "https://xorg.freedesktop.org/archive/individual/lib/"},
    {"XORG_PROTO_SOURCE", "XORG_PROTO_URL", "https://xorg.freedesktop.org/archive/individual/proto/"},
    {"XORG_UTIL_SOURCE", "XORG_UTIL_URL", "https://xorg.freedesktop.org/archive/individual/util/"},
    {"XORG_XCB_SOURCE", "XORG_XCB_URL", "https://xorg.freedesktop.org/archive/individual/xcb/"},
};

constexpr std::pair<std::string_view, std::string ReadOptions::*> host_constants[] = {
    {"ARCH", &ReadOptions::arch},
    {"HOME", &ReadOptions::home},
    {"OS_NAME", &ReadOptions::os_name},
    {"OS_VERSION", &ReadOptions::os_version},
    {"SYS_PYTHON_VERSION", &ReadOptions::system_python_version},
};

/// A list stands for a tuple, and none for a value of the host.
using Constants = std::map<std::string, Value, std::less<>>;

void add_file_names(Constants& constants) {
    const auto add_named = [&](const std::string& kind, const std::string& ending) {
        constants["SOURCE_" + kind] = "%(name)s-%(version)s" + ending;
        constants["SOURCELOWER_" + kind] = constants["SOURCE_LOWER_" + kind] = "%(namelower)s-%(version)s" + ending;
    };
    for (const std::string& ending : split_words("tar.gz tar.xz tar.bz2 tar.Z tar tgz txz tbz2 tb2 gtgz zip xz")) {
        const std::string kind = to_upper(replace_all(ending, ".", "_"));
        add_named(kind, "." + ending);
        constants["VERSION_" + kind] = "%(version)s." + ending;
        constants["V_VERSION_" + kind] = "v%(version)s." + ending;
    }
    add_named("WHL", "-py2.py3-none-any.whl");
    add_named("PY2_WHL", "-py2-none-any.whl");
    add_named("PY3_WHL", "-py3-none-any.whl");
}

Constants make_constants() {
    Constants constants{{"EXTERNAL_MODULE", "EXTERNAL_MODULE"},
                        {"MODULE_LOAD_ENV_HEADERS", "CPP_HEADERS"},
                        {"OS_TYPE", "Linux"},
                        {"SHLIB_EXT", "so"},
                        {"SYSTEM", Dict{{"name", "system"}, {"version", "system"}}},
                        {"OS_PKG_IBVERBS_DEV", split_words("libibverbs-dev libibverbs-devel rdma-core-devel")},
                        {"OS_PKG_OPENSSL_BIN", "openssl"},
                        {"OS_PKG_OPENSSL_DEV", split_words("openssl-devel libssl-dev libopenssl-devel")},
                        {"OS_PKG_OPENSSL_LIB", split_words("libssl libopenssl")},
                        {"OS_PKG_PAM_DEV", split_words("pam-devel libpam0g-dev")}};
    for (const Site& site : sites) constants[site.name] = constants[site.alternative] = site.url;
    for (const std::string& licence : split_words("GCC GCCOld GPLv2 GPLv3 Libpng Unknown VeryRestrictive")) {
        constants[licence] = "License" + licence;
    }
    for (const auto& [name, member] : host_constants) constants[std::string(name)] = Value();
    add_file_names(constants);
    return constants;
}

const Constants& constants() {
    static const Constants all = make_constants();
    return all;
}

}  // namespace

bool is_constant(std::string_view name) {
    return !name.empty() && name[0] <= 'Z' && constants().contains(name);
}

Strings constant_names() {
    Strings names;
    for (const auto& [name, value] : constants()) names.push_back(name);
    return names;
}

bool is_host_constant(std::string_view name) {
    return is_constant(name) && constants().find(name)->second.is_none();
}

Dict constant_values(const ReadOptions& options) {
    Dict values;
    for (const auto& [name, value] : constants()) {
        if (!value.is_none()) values.append(name, value);
    }
    for (const auto& [name, member] : host_constants) {
        if (!(options.*member).empty()) values.append(name, options.*member);
    }
    return values;
}

Object make_constant(Runtime& runtime, std::string_view name, const ReadOptions& options) {
    for (const auto& [host_name, member] : host_constants) {
        if (host_name != name) continue;
        if ((options.*member).empty()) runtime.fail("the value of " + std::string(name) + " is not known here");
        return runtime.borrowed(options.*member);
    }
    const Value& value = constants().find(name)->second;
    if (value.is_text()) return runtime.borrowed(value.as_text());
    const Object result = runtime.container(value.is_dict() ? Type::dict : Type::tuple);
    if (value.is_dict()) {
        for (const auto& [key, text] : value.as_dict())
            runtime.put(result, runtime.borrowed(key), runtime.borrowed(text.as_text()));
    } else {
        for (const Value& text : value.as_list()) runtime.append(result, runtime.borrowed(text.as_text()));
    }
    return result;
}

}  // namespace blocksmith::recipe::python
