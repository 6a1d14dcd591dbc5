#include "host/detection.hpp"
#include "support/testing.hpp"
#include "system/process.hpp"

using namespace blocksmith;
using namespace blocksmith::host;
using namespace blocksmith::testing;

namespace {

const std::string configs = source_path("configs");

const std::string v2 = "fpu mmx sse sse2 pni ssse3 sse4_1 sse4_2 popcnt cx16 lahf_lm";
const std::string v3 = v2 + " avx avx2 fma f16c bmi1 bmi2 abm movbe xsave";
const std::string avx512 = " avx512f avx512cd avx512bw avx512dq avx512vl";
const std::string broadwell = v3 + " aes pclmulqdq rdrand rdseed adx";
const std::string cascadelake = broadwell + " clflushopt xsavec xsaveopt clwb avx512_vnni" + avx512;
const std::string zen2 = broadwell + " clflushopt xsavec xsaveopt clwb clzero fsgsbase sse4a sha_ni";
const std::string n1 = "fp asimd aes pmull sha1 sha2 crc32 atomics fphp asimdhp asimdrdm lrcpc dcpop asimddp";
const std::string armv9 = n1 +
                          " jscvt fcma sha3 sha512 sve sve2 asimdfhm uscat ilrcpc flagm flagm2 sb dcpodp frint"
                          " svei8mm svebf16 i8mm bf16 rng";

Cpu identify(const std::string& text) {
    return Microarchitectures::of(configs).identify(parse_cpuinfo(text).facts);
}

Cpu x86(const std::string& vendor, const std::string& flags) {
    return identify("processor\t: 0\nvendor_id\t: " + vendor + "\nmodel name\t: Some   CPU\nflags\t\t: " + flags +
                    "\n");
}

Cpu arm(const std::string& implementer, const std::string& part, const std::string& features) {
    return identify("Features : " + features + "\nCPU implementer : " + implementer + "\nCPU part : " + part + "\n");
}

Host load(const std::string& text) {
    const TemporaryDirectory folder;
    write_file(folder / "node.toml", text);
    return load_profile(folder / "node.toml", configs);
}

Host limited(const TemporaryDirectory& root, const Environment& environment = {}) {
    Host host{.cores = 64, .memory_mib = 256000};
    apply_limits(host, root.path(), environment);
    return host;
}

Captured run_host(Strings arguments) {
    arguments.insert(arguments.begin(), {build_path("bin/blocksmith"), "host"});
    return capture_command({arguments, {{"XDG_CONFIG_DIRS", "/nonexistent"}}});
}

}  // namespace

TEST_CASE("x86 processors are named by their features") {
    CHECK(x86("GenuineIntel", v2 + " aes pclmulqdq avx xsave").microarchitecture == "sandybridge");
    CHECK(x86("GenuineIntel", broadwell).microarchitecture == "broadwell");
    CHECK(x86("GenuineIntel", broadwell + " avx512f avx512cd avx512er avx512pf").microarchitecture == "mic_knl");
    CHECK(x86("GenuineIntel", cascadelake).microarchitecture == "cascadelake");
    CHECK(x86("GenuineIntel", cascadelake + " avx512ifma avx512vbmi avx512_vbmi2 avx512_bitalg avx512_vpopcntdq gfni"
                                            " rdpid sha_ni vaes vpclmulqdq")
              .microarchitecture == "icelake");

    const Cpu rome = x86("AuthenticAMD", zen2);
    CHECK(rome.microarchitecture == "zen2");
    CHECK(rome.vendor == "amd");
    CHECK(rome.model == "Some CPU");
    CHECK(rome.ancestors == Strings{"zen", "x86_64_v3", "x86_64_v2", "x86_64"});
    CHECK(contains(rome.features, "sse4.1"));
    CHECK(contains(rome.features, "sse3"));
    CHECK_FALSE(contains(rome.features, "avx512"));
    CHECK(contains(x86("GenuineIntel", cascadelake).features, "avx512"));
}

TEST_CASE("masked features and unknown vendors give the level that really runs") {
    CHECK(x86("GenuineIntel", replace_all(broadwell, " aes", "")).microarchitecture == "x86_64_v3");
    CHECK(x86("GenuineIntel", replace_all(cascadelake, avx512, "")).microarchitecture == "skylake");
    CHECK(x86("AuthenticAMD", "fpu mmx sse sse2").microarchitecture == "x86_64");
    CHECK(x86("HygonGenuine", zen2).microarchitecture == "x86_64_v3");
    CHECK(arm("0x41", "0xd4f", replace_all(armv9, " sve ", " ")).microarchitecture == "neoverse_n1");
    CHECK(arm("0x48", "0xd01", n1).microarchitecture == "aarch64");
}

TEST_CASE("a processor keeps its name without the features that kernels and hypervisors hide") {
    const std::string zen5 = zen2 + avx512 +
                             " pku vaes vpclmulqdq avx512_bf16 avx512_bitalg avx512_vbmi2 avx512_vnni avx512_vpopcntdq"
                             " avx512ifma avx512vbmi gfni avx512_vp2intersect avx_vnni movdir64b movdiri";
    for (const char* hidden : {" rdseed", " pku", " clzero", " movdiri"})
        CHECK(x86("AuthenticAMD", replace_all(zen5, hidden, "")).microarchitecture == "zen5");
    CHECK_FALSE(contains(x86("AuthenticAMD", replace_all(zen5, " rdseed", "")).features, "rdseed"));
    CHECK(x86("AuthenticAMD", replace_all(zen5, " avx512_vp2intersect", "")).microarchitecture == "zen4");
    CHECK(x86("GenuineIntel", replace_all(broadwell, " rdrand rdseed", "")).microarchitecture == "broadwell");
    CHECK(x86("GenuineIntel", replace_all(broadwell, " rdseed adx", "")).microarchitecture == "haswell");
}

TEST_CASE("Arm processors with the same features differ by their part") {
    CHECK(arm("0x41", "0xd49", armv9).microarchitecture == "neoverse_n2");
    const Cpu grace = arm("0x41", "0xd4f", armv9);
    CHECK(grace.microarchitecture == "neoverse_v2");
    CHECK(grace.model == "Arm Neoverse V2");
    CHECK(grace.vendor == "arm");
    CHECK(contains(grace.features, "neon"));
    CHECK(grace.ancestors.back() == "aarch64");
    CHECK(arm("0x61", "0x000", armv9 + " bti ecv").microarchitecture == "m2");
    CHECK(arm("0x61", "0x049", armv9 + " bti ecv").microarchitecture == "m3");
}

TEST_CASE("POWER is named by generation and byte order") {
    const TemporaryDirectory folder;
    write_file(folder / "p9", "processor : 0\ncpu : POWER9, altivec supported\n\nprocessor : 1\ncpu : POWER9\n");
    const Host host = from_cpuinfo(folder / "p9", configs);
    CHECK(host.cpu.microarchitecture == "power9");
    CHECK(host.cores == 2);
    CHECK(contains(host.cpu.features, "vsx"));
    CHECK_THAT(join(host.notes, "\n"), has("--arch ppc64le"));
    CHECK(from_cpuinfo(folder / "p9", configs, "ppc64le").cpu.microarchitecture == "power9le");
    CHECK_THAT(error_of([&] { from_cpuinfo(folder / "p9", configs, "x86_64"); }).message, has("not x86_64"));
    CHECK(identify("cpu : Power11 (architected)\nplatform : PowerNV\n").microarchitecture == "power10le");
}

TEST_CASE("cgroup v2 limits come from any group above ours") {
    const TemporaryDirectory root;
    write_file(root / "proc/self/cgroup", "0::/slurm/job_7/step_0\n");
    write_file(root / "proc/self/mountinfo", "30 23 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n");
    write_file(root / "sys/fs/cgroup/slurm/job_7/step_0/memory.max", "max\n");
    write_file(root / "sys/fs/cgroup/slurm/job_7/step_0/cpu.max", "max 100000\n");
    CHECK(limited(root).cores == 64);
    CHECK(limited(root).notes.empty());

    write_file(root / "sys/fs/cgroup/slurm/job_7/memory.max", "8589934592\n");
    write_file(root / "sys/fs/cgroup/slurm/cpu.max", "250000 100000\n");
    const Host host = limited(root);
    CHECK(host.cores == 3);
    CHECK(host.memory_mib == 8192);
    CHECK_THAT(join(host.notes, "\n"), has("job_7/memory.max allows 8192"));
}

TEST_CASE("cgroup v1 limits are found in a container that has its group at the top") {
    const TemporaryDirectory root;
    write_file(root / "proc/self/cgroup", "5:memory:/docker/ab\n3:cpu,cpuacct:/docker/ab\n");
    write_file(root / "proc/self/mountinfo",
               "37 36 0:33 /docker/ab /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n"
               "40 36 0:36 /docker/ab /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n");
    write_file(root / "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "400000\n");
    write_file(root / "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    write_file(root / "sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    CHECK(limited(root).cores == 4);
    CHECK(limited(root).memory_mib == 256000);
    write_file(root / "sys/fs/cgroup/memory/memory.limit_in_bytes", "1073741824\n");
    CHECK(limited(root).memory_mib == 1024);
}

TEST_CASE("a Slurm allocation limits cores and memory") {
    const TemporaryDirectory root;
    Environment job{{"SLURM_CPUS_ON_NODE", "16"}, {"SLURM_CPUS_PER_TASK", "4"}, {"SLURM_MEM_PER_CPU", "1000"}};
    CHECK(limited(root, job).cores == 16);
    CHECK(limited(root, job).memory_mib == 16000);
    job["SLURM_STEP_NUM_TASKS"] = "4";
    CHECK(limited(root, job).cores == 4);
    CHECK(limited(root, job).memory_mib == 4000);
    CHECK(limited(root, {{"SLURM_MEM_PER_NODE", "0"}}).memory_mib == 256000);
    CHECK(limited(root, {{"SLURM_CPUS_ON_NODE", "many"}}).cores == 64);
}

TEST_CASE("every shipped profile loads under its own name") {
    const Strings names = shipped_profiles(configs);
    CHECK(names.size() >= 8);
    for (const std::string& name : names) CHECK(load_profile(name, configs).name == name);

    const Host radeons = load_profile("zen2-radeon", configs);
    REQUIRE(radeons.gpus.size() == 8);
    CHECK(radeons.gpus[7].id == "7");
    CHECK(contains(radeons.cpu.features, "avx2"));
    CHECK_THAT(summary_line(radeons), has("(zen2), 96 cores, 500 GiB, 8 x Radeon"));
    CHECK(error_of([] { load_profile("broadwel-k80", configs); }).suggestion == "did you mean 'broadwell-k80'?");
}

TEST_CASE("a profile needs little and its mistakes have a place") {
    const std::string start = "name = 'n'\ncores = 4\n";
    const Host least = load(start + "cpu.arch = 'aarch64'\n");
    CHECK(least.origin == Origin::profile);
    CHECK(least.cpu.microarchitecture == "aarch64");
    CHECK(why_no_gpu(least) == "the profile 'n' has no GPU");
    CHECK(load(start + "cpu = { arch = 'x86_64', microarchitecture = 'zen3' }").cpu.vendor == "amd");
    CHECK(load(start + "cpu = { arch = 'ppc64le', microarchitecture = 'power9' }").cpu.ancestors[0] == "power9le");

    const auto complaint = [&](const std::string& text) { return error_of([&] { load(text); }).render(); };
    CHECK_THAT(complaint(start + "cpu = { arch = 'x86_64', microarchitecture = 'cascadlake' }"), has("'cascadelake'?"));
    CHECK_THAT(complaint(start + "cpu = { arch = 'aarch64', microarchitecture = 'zen2' }"), has("for x86_64"));
    CHECK_THAT(complaint(start + "cpu.arch = 'x86_64'\ngpu = []"), has("node.toml:4:1"));
    CHECK_THAT(complaint(start + "cpu.arch = 'x86_64'\ngpus = [{compute_capability = '80'}]"), has("like \"8.0\""));
    CHECK_THAT(complaint("name = 'n'\ncores = 0\ncpu.arch = 'x86_64'"), has("'cores' must be from 1"));
    CHECK_THAT(complaint("{\"name\": "), has("node.toml"));
}

TEST_CASE("a saved profile gives the same host back") {
    const TemporaryDirectory folder;
    Host host = load_profile("broadwell-k80", configs);
    host.name = "a \"b\"\\\n\x7f";
    host.os = {"Rocky Linux", "8.5", "4.18"};
    host.notes = {"one, two"};
    host.unavailable_gpus = {{host.gpus[0], "lost", true}};
    CHECK(encode(decode<host::Host>(encode(host))) == encode(host));
    for (const char* name : {"saved.toml", "saved.json"}) {
        save_profile(host, folder / name);
        CHECK(encode(load_profile(folder / name, configs)) == encode(host));
    }
}

TEST_CASE("the host command describes this node and saves it") {
    const TemporaryDirectory folder;
    const Value node = parse_json(run_host({"--json", "--name", "here", "--save", folder / "here.toml"}).output);
    CHECK(node["origin"] == "detected");
    CHECK(node["cores"].as_integer() >= 1);
    CHECK(node["cores"].as_integer() <= threads_in_affinity_mask());
    CHECK(node["memory_mib"].as_integer() > 0);

    const Value saved = parse_json(run_host({"--json", "--host", folder / "here.toml"}).output);
    CHECK(saved["name"] == "here");
    CHECK(saved["origin"] == "profile");
    CHECK(saved["cpu"] == node["cpu"]);
    CHECK_THAT(run_host({"--host", "broadwell-k80"}).output, has("Tesla K80, capability 3.7, 11441 MiB"));
    CHECK_THAT(run_host({"--list"}).output, has("zen4-h100: "));

    const Captured wrong = run_host({"--cpuinfo", folder / "here.toml"});
    CHECK(wrong.exit.code == 2);
    CHECK_THAT(wrong.errors, has("not the /proc/cpuinfo"));
}
