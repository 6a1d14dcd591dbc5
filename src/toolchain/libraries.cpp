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
    std::ranges::stable_sort(all, {}, &Library::rank);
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
          fortran_(make(assembly.compiler().fortran_libraries, Rank::fortran)),
          threads_(make(assembly.compiler().thread_libraries, Rank::threads)) {}

    void run() {
        ToolchainFamilies& families = assembly_.result.facts.families;
        const Pair threads{{}, threads_};
        if (start("blas", &Part::blas, families.blas)) {
            blas_ = own(true);
            set_links("LIBBLAS", "LIBBLAS_MT", blas_);
            set_files("BLAS", blas_);
            set_folders("BLAS");
        }
        Pair lapack;
        if (start("lapack", &Part::lapack, families.lapack)) {
            const bool is_blas = !spec_->libraries;
            const Pair only = is_blas ? blas_ : own(false);
            lapack = is_blas ? blas_ : only + blas_ + threads;
            set_links("LIBLAPACK_ONLY", "LIBLAPACK_MT_ONLY", only);
            set_links("LIBLAPACK", "LIBLAPACK_MT", lapack);
            set_files("LAPACK", lapack);
            set_files("BLAS_LAPACK", lapack + blas_);
            set_folders("LAPACK");
            set_joined_folders();
        }
        const bool has_mpi = assembly_.part_for(Role::mpi) != nullptr;
        if (has_mpi && start("blacs", &Part::blacs, families.blacs)) {
            blacs_ = own(false);
            set_links("LIBBLACS", "LIBBLACS_MT", blacs_);
            set("BLACS_STATIC_LIBS", file_list(blacs_.serial, ".a"));
            set("BLACS_MT_STATIC_LIBS", file_list(blacs_.threaded, ".a"));
            set_folders("BLACS");
        }
        if (has_mpi && start("scalapack", &Part::scalapack, families.scalapack)) {
            const Pair only = own(true);
            const Pair all = only + blacs_ + lapack + blas_ + threads;
            set_links("LIBSCALAPACK_ONLY", "LIBSCALAPACK_MT_ONLY", only);
            set_links("LIBSCALAPACK", "LIBSCALAPACK_MT", all);
            set_files("SCALAPACK", all);
            set_folders("SCALAPACK");
        }
        if (start("fft", &Part::fft, families.fft)) add_fft();
    }

private:
    /// Turns to the first part that provides this library; false if none does.
    bool start(const char* role, ProvidedLibrary PartSettings::*library, std::string& family) {
        for (const Part& part : assembly_.parts()) {
            if (!(part.*library)) continue;
            part_ = &part;
            spec_ = &*(part.*library);
            role_ = role;
            family = spec_->family;
            return true;
        }
        return false;
    }

    Libraries named(const std::optional<Strings>& names) const {
        return make(part_->filled(names.value_or(Strings())), Rank::numerical, part_->grouped);
    }

    /// A role with no threaded libraries of its own has the serial ones for both.
    Pair own(bool needs_fortran) const {
        const Libraries fortran = needs_fortran ? fortran_ : Libraries();
        const Libraries system = make(part_->libraries, Rank::system);
        Pair pair{in_order({named(spec_->libraries), fortran, system})};
        pair.threaded = spec_->threaded ? in_order({named(spec_->threaded), fortran, threads_, system}) : pair.serial;
        return pair;
    }

    void add_fft() {
        Libraries present;
        const Strings folders = assembly_.existing(*part_, part_->library_folders);
        for (const Library& library : named(spec_->if_present)) {
            const auto has_it = [&](const std::string& folder) {
                return !assembly_.existing(folder, {"lib" + library.name + ".a"}).empty();
            };
            if (std::ranges::any_of(folders, has_it)) present.push_back(library);
        }
        Pair fft = Pair{present, present} +
                   Pair{named(spec_->libraries), named(spec_->threaded ? spec_->threaded : spec_->libraries)};
        for (const std::string& role : spec_->links) fft = fft + (role == "blas" ? blas_ : blacs_);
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
        const bool as_static = assembly_.compiler().static_linking;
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
        const std::string& other = spec_->library_software;
        const Strings libraries =
            other.empty() ? assembly_.existing(*part_, part_->library_folders)
                          : assembly_.existing(assembly_.find_software(other).value_or(Software()).root, {"lib"});
        const Strings includes = assembly_.existing(*part_, spec_->header_folders.value_or(part_->header_folders));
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
    // What start() chose.
    const Part* part_ = nullptr;
    const LibrarySpec* spec_ = nullptr;
    std::string role_;
};

}  // namespace

void add_numerical_libraries(Assembly& assembly) {
    LibraryMaker(assembly).run();
}

}  // namespace blocksmith::toolchain
