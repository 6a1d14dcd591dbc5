#include "toolchain/assembly.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::toolchain {
namespace {

/// A library comes after those that use it.
enum class Rank { numerical, fortran, threads, system };

struct Library {
    std::string name;
    Rank rank;
    bool grouped;  ///< it and its grouped neighbours use each other
};
using Libraries = std::vector<Library>;

/// In link order, each at its last place.
Libraries in_order(std::initializer_list<Libraries> lists) {
    Libraries all;
    for (const Libraries& list : lists) {
        for (const Library& library : list) {
            std::erase_if(all, [&](const Library& other) { return other.name == library.name; });
            all.push_back(library);
        }
    }
    std::stable_sort(all.begin(), all.end(),
                     [](const Library& left, const Library& right) { return left.rank < right.rank; });
    return all;
}

Libraries make(const Strings& names, Rank rank, bool grouped = false) {
    Libraries libraries;
    for (const std::string& name : names) libraries.push_back({name, rank, grouped});
    return libraries;
}

/// The serial libraries of a role, and the threaded ones.
struct Pair {
    Libraries serial, threaded;
};

Pair operator+(const Pair& left, const Pair& right) {
    return {in_order({left.serial, right.serial}), in_order({left.threaded, right.threaded})};
}

class LibraryMaker {
public:
    explicit LibraryMaker(Assembly& assembly)
        : assembly_(assembly),
          fortran_(make(assembly.compiler()["fortran_libraries"].texts(), Rank::fortran)),
          threads_(make(assembly.compiler()["thread_libraries"].texts(), Rank::threads)) {}

    void run() {
        const Pair threads{{}, threads_};
        if (start("blas")) {
            blas_ = own(true);
            set_links("LIBBLAS", "LIBBLAS_MT", blas_);
            set_files("BLAS", blas_);
            set_folders("BLAS");
        }
        Pair lapack;
        if (start("lapack")) {
            const bool is_blas = table()["libraries"].is_none();
            const Pair only = is_blas ? blas_ : own(false);
            lapack = is_blas ? blas_ : only + blas_ + threads;
            set_links("LIBLAPACK_ONLY", "LIBLAPACK_MT_ONLY", only);
            set_links("LIBLAPACK", "LIBLAPACK_MT", lapack);
            set_files("LAPACK", lapack);
            set_files("BLAS_LAPACK", lapack + blas_);
            set_folders("LAPACK");
            set_joined_folders();
        }
        const bool has_mpi = assembly_.part_for("mpi") != nullptr;
        if (has_mpi && start("blacs")) {
            blacs_ = own(false);
            set_links("LIBBLACS", "LIBBLACS_MT", blacs_);
            set("BLACS_STATIC_LIBS", file_list(blacs_.serial, ".a"));
            set("BLACS_MT_STATIC_LIBS", file_list(blacs_.threaded, ".a"));
            set_folders("BLACS");
        }
        if (has_mpi && start("scalapack")) {
            const Pair only = own(true);
            const Pair all = only + blacs_ + lapack + blas_ + threads;
            set_links("LIBSCALAPACK_ONLY", "LIBSCALAPACK_MT_ONLY", only);
            set_links("LIBSCALAPACK", "LIBSCALAPACK_MT", all);
            set_files("SCALAPACK", all);
            set_folders("SCALAPACK");
        }
        if (start("fft")) add_fft();
    }

private:
    bool start(const char* role) {
        part_ = assembly_.part_for(role);
        role_ = role;
        if (part_) assembly_.result.families.set(role, table()["family"]);
        return part_ != nullptr;
    }

    const Value& table() const { return (*part_)[role_]; }
    bool grouped() const { return (*part_)["grouped"].truthy(); }
    Libraries named(const char* key) const { return make(part_->filled(table()[key]), Rank::numerical, grouped()); }

    /// A role with no threaded libraries of its own has the serial ones for both.
    Pair own(bool needs_fortran) const {
        const Libraries fortran = needs_fortran ? fortran_ : Libraries();
        const Libraries system = make((*part_)["libraries"].texts(), Rank::system);
        Pair pair{in_order({named("libraries"), fortran, system})};
        pair.threaded =
            table()["threaded"].is_none() ? pair.serial : in_order({named("threaded"), fortran, threads_, system});
        return pair;
    }

    void add_fft() {
        Libraries present;
        const Strings folders = assembly_.existing(part_->software.root, part_->filled((*part_)["library_folders"]));
        for (const Library& library : named("if_present")) {
            const auto has_it = [&](const std::string& folder) {
                return !assembly_.existing(folder, {"lib" + library.name + ".a"}).empty();
            };
            if (std::any_of(folders.begin(), folders.end(), has_it)) present.push_back(library);
        }
        Pair fft = Pair{present, present} +
                   Pair{named("libraries"), named(table()["threaded"].is_none() ? "libraries" : "threaded")};
        for (const std::string& role : table()["links"].texts()) fft = fft + (role == "blas" ? blas_ : blacs_);
        fft = fft + Pair{{}, threads_};

        set_links("LIBFFT", "LIBFFT_MT", fft);
        for (const std::string name : {"FFT", "FFTW"}) {
            set(name + "_SHARED_LIBS", file_list(fft.serial, ".so"));
            set(name + "_STATIC_LIBS", file_list(fft.serial, ".a"));
            set(name + "_SHARED_LIBS_MT", file_list(fft.threaded, ".so"));
            set(name + "_STATIC_LIBS_MT", file_list(fft.threaded, ".a"));
            set_folders(name);
        }
    }

    void set(const std::string& name, std::string value) {
        if (!value.empty())
            assembly_.set(name, std::move(value), part_->label() + " is the toolchain's " + to_upper(role_));
    }

    std::string link_flags(const Libraries& libraries) const {
        Strings group, rest;
        for (const Library& library : libraries) (library.grouped ? group : rest).push_back(library.name);
        if (group.empty()) return prefixed("-l", rest);
        const bool packed = assembly_.option("packed-linker-options").truthy();
        const bool as_static = assembly_.compiler()["static_linking"].truthy();
        const std::string next = packed ? "," : " -Wl,";
        const std::string library = packed ? ",-l" : " -l";
        return join_words({"-Wl," + (as_static ? "-Bstatic" + next : "") + "--start-group" + library +
                               join(group, library) + next + "--end-group" + (as_static ? next + "-Bdynamic" : ""),
                           prefixed("-l", rest)});
    }

    static std::string file_list(const Libraries& libraries, const char* extension) {
        Strings files;
        for (const Library& library : libraries) files.push_back("lib" + library.name + extension);
        return join(files, ",");
    }

    void set_links(const char* serial, const char* threaded, const Pair& pair) {
        set(serial, link_flags(pair.serial));
        set(threaded, link_flags(pair.threaded));
    }

    void set_files(const std::string& name, const Pair& pair) {
        set(name + "_SHARED_LIBS", file_list(pair.serial, ".so"));
        set(name + "_STATIC_LIBS", file_list(pair.serial, ".a"));
        set(name + "_MT_SHARED_LIBS", file_list(pair.threaded, ".so"));
        set(name + "_MT_STATIC_LIBS", file_list(pair.threaded, ".a"));
    }

    void set_folders(const std::string& name) {
        const Value& headers =
            table()["header_folders"].is_none() ? (*part_)["header_folders"] : table()["header_folders"];
        const std::string other = table()["library_software"].text_or();
        const Strings libraries =
            other.empty() ? assembly_.existing(part_->software.root, part_->filled((*part_)["library_folders"]))
                          : assembly_.existing(assembly_.find_software(other).value_or(Software()).root, {"lib"});
        const Strings includes = assembly_.existing(part_->software.root, part_->filled(headers));
        if (!libraries.empty()) set(name + "_LIB_DIR", libraries.front());
        if (!includes.empty()) set(name + "_INC_DIR", includes.front());
    }

    void set_joined_folders() {
        for (const std::string ending : {"_LIB_DIR", "_INC_DIR"}) {
            const std::string lapack = assembly_.result.value_of("LAPACK" + ending);
            const std::string blas = assembly_.result.value_of("BLAS" + ending);
            set("BLAS_LAPACK" + ending, lapack == blas ? blas : join_words({lapack, blas}));
        }
    }

    Assembly& assembly_;
    Libraries fortran_, threads_;
    Pair blas_, blacs_;
    const Part* part_ = nullptr;  ///< with role_, what start() chose
    std::string role_;
};

}  // namespace

void add_numerical_libraries(Assembly& assembly) {
    LibraryMaker(assembly).run();
}

}  // namespace blocksmith::toolchain
