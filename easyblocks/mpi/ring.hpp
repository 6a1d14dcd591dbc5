#pragma once

#include <blocksmith/mpi.hpp>
#include <blocksmith/plugin.hpp>

#include <algorithm>

namespace blocksmith::mpi {

/// The `probes` step of an MPI library. One process alone takes another path through the runtime.
inline void probe_ring(Step& step) {
    const int ranks = std::min(step.parallel(), 8);
    const std::string script = shell_quote(join_path(step.unit().data_dir, "scripts/mpi-ring"));
    std::string launcher = step.setting("mpi-cmd-template").text_or();
    if (launcher.empty()) launcher = "mpirun -n %(nr_ranks)s %(cmd)s";
    for (const int count : ranks > 1 ? std::vector<int>{1, ranks} : std::vector<int>{1}) {
        const std::string number = std::to_string(count);
        const std::string launch = replace_all(replace_all(launcher, "%(nr_ranks)s", number), "%(cmd)s", "./ring");
        with_mpi_ranks(
            step, step.probe(count > 1 ? "MPI ring" : "MPI alone", join_words({script, number, shell_quote(launch)})),
            count)
            .because("programs in C and Fortran are compiled and pass a message round");
    }
}

}  // namespace blocksmith::mpi
