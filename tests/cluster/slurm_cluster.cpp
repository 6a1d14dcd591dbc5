#include "cluster/slurm_cluster.hpp"

#include "system/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace blocksmith::testing {
namespace {

const Environment& system_paths() {
    static const Environment paths{{"PATH", "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}};
    return paths;
}

constexpr const char* configuration = R"(ClusterName={2}
SlurmctldPort={3}0
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket={4}/munge.socket
StateSaveLocation={0}/state
SlurmdSpoolDir={0}/%n
SlurmctldPidFile={0}/slurmctld.pid
SlurmdPidFile={0}/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
MessageTimeout=60
ReturnToService=2
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
GresTypes=gpu
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 Port={3}1 CPUs=4 RealMemory=8000 Features=zen4 Gres=gpu:1
NodeName=n2 NodeHostname=localhost NodeAddr=127.0.0.1 Port={3}2 CPUs=4 RealMemory=8000 Features=icelake
PartitionName=p Nodes=n1,n2 Default=YES State=UP
{1}
)";

}  // namespace

std::string SlurmCluster::obstacle(const Strings& further_programs) {
    for (const std::string& program :
         split_words("slurmctld slurmd sbatch munged ip unshare " + join(further_programs, " "))) {
        if (!find_program(program, system_paths())) return program + " is not installed";
    }
    if (geteuid() != 0) return "its daemons need root";
    if (!capture_command({{"unshare", "--net", "ip", "link", "set", "lo", "up"}, system_paths()}).exit.ok())
        return "a private network namespace is not allowed here";
    return "";
}

SlurmCluster::SlurmCluster(Site& site, const std::string& more)
    : site_(site), outer_network_(open_file("/proc/thread-self/ns/net", O_RDONLY)) {
    REQUIRE(unshare(CLONE_NEWNET) == 0);
    try {
        // getaddrinfo wants an address other than 127.0.0.1.
        const char* network = "ip link set lo up && ip address add 127.0.0.2/8 dev lo";
        REQUIRE(capture_command({{"sh", "-c", network}, system_paths()}).exit.ok());
        site_.environment["SLURM_CONF"] = path("test/slurm.conf");
        write_file(path("munge.key"), std::string(64, 'k') + folder_.path(), 0600);
        start(
            {"munged", "--foreground", "--force", "--key-file=" + path("munge.key"), "--socket=" + path("munge.socket"),
             "--pid-file=" + path("munge.pid"), "--seed-file=" + path("munge.seed")},
            folder_.path());
        await("test -S " + shell_quote(path("munge.socket")));
        start_slurm("test", 1700, more);
    } catch (...) {
        leave();
        throw;
    }
}

SlurmCluster::~SlurmCluster() {
    // A job would outlive its node's daemon.
    catch_error([&] {
        site_.shell("for SLURM_CONF in " + shell_quote(folder_.path()) +
                    "/*/slurm.conf; do scancel --partition=p; "
                    "for _ in $(seq 600); do [ -n \"$(squeue -h)\" ] || break; sleep 0.1; done; done");
    });
    leave();
}

void SlurmCluster::leave() {
    stop(0);
    setns(outer_network_.get(), CLONE_NEWNET);
}

void SlurmCluster::start(const Strings& arguments, const std::string& folder) {
    const std::string program = find_program(arguments.front(), system_paths()).value_or("");
    const Strings variables{"SLURM_CONF=" + folder + "/slurm.conf", "PATH=" + value_of(system_paths(), "PATH")};
    const auto pointers_to = [](const Strings& texts) {
        std::vector<char*> pointers;
        for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
        pointers.push_back(nullptr);
        return pointers;
    };
    const std::vector<char*> words = pointers_to(arguments), environment = pointers_to(variables);
    const Descriptor log = open_file(path("daemons.log"), O_WRONLY | O_CREAT | O_APPEND);
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(log.get(), STDOUT_FILENO);
        dup2(log.get(), STDERR_FILENO);
        execve(program.c_str(), words.data(), environment.data());
        _exit(127);
    }
    REQUIRE(child > 0);
    daemons_.push_back(child);
}

void SlurmCluster::start_slurm(const std::string& name, int port, const std::string& more) {
    const std::string folder = path(name);
    write_file(folder + "/slurm.conf", fmt::format(configuration, folder, more, name, port, folder_.path()));
    // A device that stands in for a GPU: Slurm only counts it.
    write_file(folder + "/gres.conf", "NodeName=n1 Name=gpu File=/dev/zero\n");
    // The cluster uses no cgroups. Left to detect their version, slurmd gives up where none are mounted, as in a
    // chroot.
    write_file(folder + "/cgroup.conf", "CgroupPlugin=cgroup/v1\n");
    make_directories(folder + "/state");
    start({"slurmctld", "-D", "-i"}, folder);
    for (const char* node : {"n1", "n2"}) start({"slurmd", "-D", "-N", node}, folder);
    await("[ \"$(SLURM_CONF=" + shell_quote(folder) +
          "/slurm.conf sinfo -hN -o %t | grep -cxE 'idle|mix|alloc')\" = 2 ]");
}

void SlurmCluster::stop(std::size_t keep) {
    for (; daemons_.size() > keep; daemons_.pop_back()) {
        // The controller saves its jobs on SIGTERM.
        kill(daemons_.back(), SIGTERM);
        waitpid(daemons_.back(), nullptr, 0);
    }
}

void SlurmCluster::restart(const std::string& more, bool forget) {
    stop(lasting_daemons_);
    if (forget) remove_tree(path("test/state"));
    start_slurm("test", 1700, more);
}

std::string SlurmCluster::start_accounting() {
    stop(lasting_daemons_);
    make_directories(path("database"));
    start({"mariadbd", "--no-defaults", "--user=root", "--skip-grant-tables", "--datadir=" + path("database"),
           "--socket=" + path("database.socket"), "--bind-address=127.0.0.1", "--innodb-log-file-size=8M",
           "--innodb-flush-method=nosync"},
          folder_.path());
    await("test -S " + shell_quote(path("database.socket")));
    write_file(
        path("slurmdbd.conf"),
        fmt::format("AuthInfo=socket={0}/munge.socket\nDbdHost=localhost\nSlurmUser=root\nPidFile={0}/slurmdbd.pid\n"
                    "StorageType=accounting_storage/mysql\nStorageHost=127.0.0.1\nStorageUser=root\n",
                    folder_.path()),
        0600);
    start({"slurmdbd", "-D"}, folder_.path());
    await("(: < /dev/tcp/127.0.0.1/6819)");
    lasting_daemons_ = daemons_.size();
    return "AccountingStorageType=accounting_storage/"
           "slurmdbd\nAccountingStorageHost=localhost\nAccountingStoragePass=" +
           path("munge.socket");
}

std::string SlurmCluster::start_other(const std::string& more) {
    start_slurm("other", 1800, more);
    return path("other/slurm.conf");
}

Strings SlurmCluster::jobs(const std::string& format) const {
    const Ran ran = site_.shell("squeue --noheader --states=all --sort=i --format=" + shell_quote(format));
    REQUIRE(ran.status == 0);
    return split(trim(ran.output), '\n');
}

void SlurmCluster::await(const std::string& condition) const {
    const Ran ran = site_.shell("until " + condition + "; do ((SECONDS < 240)) || exit 1; sleep 0.1; done");
    INFO(condition << "\n" << ran.all() << try_read_file(path("daemons.log")).value_or(""));
    REQUIRE(ran.status == 0);
}

}  // namespace blocksmith::testing
