#include "needs/device_code.hpp"
#include "needs/libraries.hpp"
#include "needs/processor.hpp"

#include "support/skipping.hpp"
#include "support/testing.hpp"
#include "system/process.hpp"

using namespace blocksmith;
using namespace blocksmith::needs;
using namespace blocksmith::testing;

#ifdef __x86_64__
namespace {

/// A directory of files that the real compiler has made.
struct Compiled {
    TemporaryDirectory root;

    explicit Compiled(const std::string& script) {
        write_file(root / "kernel.c", "void KERNEL(int* x) { for (int i = 0; i < 64; ++i) x[i] *= 3; }\n");
        write_file(root / "main.c", "void f(int*);\nint x[64];\nint main(void) { f(x); }\n");
        write_file(root / "choose.c",
                   "void fast(int*), slow(int*);\n"
                   "void f(int* x) { (__builtin_cpu_supports(\"avx2\") ? fast : slow)(x); }\n");
        const std::string start = "set -e; cc() { gcc -O3 -fPIC -march=x86-64 \"$@\"; }; mkdir bin lib\n";
        const Captured made = capture_command({{"sh", "-c", start + script}, current_environment(), root.path()});
        INFO(made.errors);
        REQUIRE(made.exit.ok());
    }

    /// The files that cannot do without AVX2.
    Strings needing_avx2() const {
        const std::vector<Binary> binaries = find_binaries(root.path());
        Strings paths;
        for (const FileNeed& file : needs_of_files(binaries)) {
            if (file.needed.contains("avx2")) paths.push_back(file.binary->path);
        }
        return paths;
    }
};

}  // namespace

TEST_CASE("each instruction has its length and its extension") {
    const std::map<std::string, std::string> expected{
        {"movabs $1,%rax; testl $1,4(%rsp); notl 8(%rip); tzcnt %eax,%eax; endbr64; haddps %xmm0,%xmm1", ""},
        {"pshufb %xmm0,%xmm1", "ssse3"},
        {"roundsd $1,(%rax,%rbx),%xmm1", "sse4_1"},
        {"crc32 %eax,%ebx", "sse4_2"},
        {"popcnt %rax,%rbx; lzcnt %eax,%ebx; movbe (%rax),%eax", "abm movbe popcnt"},
        {"extrq $1,$2,%xmm0", "sse4a"},
        {"andn %eax,%ebx,%ecx", "bmi1"},
        {"shlx %eax,%ebx,%ecx; rorx $1,%eax,%ebx", "bmi2"},
        {"vaddps %ymm0,%ymm1,%ymm2; vpaddd %xmm0,%xmm1,%xmm2; vbroadcastss (%rax),%ymm0; vzeroupper", "avx"},
        {"vpaddd %ymm0,%ymm1,%ymm2", "avx avx2"},
        {"vbroadcastss %xmm0,%xmm1", "avx avx2"},
        {"vfmadd231sd %xmm0,%xmm1,%xmm2; vcvtps2ph $0,%xmm0,%xmm1", "avx f16c fma"},
        {"vcmpps $1,64(%rax),%zmm0,%k1", "avx avx512f"},
        {"vpdpbusd %zmm0,%zmm1,%zmm2; vpermb %zmm0,%zmm1,%zmm2", "avx avx512_vnni avx512f avx512vbmi"},
        {"vzeroupper; .ascii \"a table\"", ""}};
    std::string script = "cat >all.s <<'END'\n";
    std::size_t number = 0;
    for (const auto& entry : expected)
        script += ".section s" + std::to_string(number++) + ",\"ax\"\n" + entry.first + "\n";
    const Compiled files(script + "END\nas all.s; for n in $(seq 0 " + std::to_string(number - 1) +
                         "); do objcopy -O binary -j s$n a.out $n; done");
    number = 0;
    for (const auto& [assembly, names] : expected) {
        INFO(assembly);
        const std::optional<FunctionCode> code = decode_x86(read_file(files.root / std::to_string(number++)));
        CHECK(code.has_value() != contains(assembly, "table"));
        const Features found = feature_names(code.value_or(FunctionCode()).extensions);
        CHECK(join({found.begin(), found.end()}, " ") == names);
    }
}

TEST_CASE("code that nothing guards is needed whether stripped or archived") {
    const Compiled files(
        "cc -mavx2 -DKERNEL=f -c kernel.c; cc main.c kernel.o -o bin/a; cc -s main.c kernel.o -o bin/stripped\n"
        "cc -shared kernel.o -o lib/liba.so; ar rc lib/liba.a kernel.o; cc -DKERNEL=f main.c kernel.c -o bin/plain");
    CHECK(files.needing_avx2() == Strings{"bin/a", "bin/stripped", "lib/liba.a", "lib/liba.so"});
}

TEST_CASE("code that is chosen at run time is not needed") {
    const std::string kernels =
        "cc -mavx2 -DKERNEL=fast -c kernel.c -o fast.o; cc -DKERNEL=slow -c kernel.c -o slow.o\n";
    for (const char* script :
         {"cc -s main.c choose.c fast.o slow.o -o bin/checks",
          "sed '1i__attribute__((target_clones(\"avx2\", \"default\")))' kernel.c >c.c; cc -shared c.c -o lib/ifunc.so",
          "cc -shared fast.o slow.o -o lib/libkernels.so; cc main.c choose.c lib/libkernels.so -o bin/a",
          "printf '#pragma omp declare simd\\nfloat f(float x) { return x * x; }' >v.c; cc -fopenmp-simd -shared v.c "
          "-o v.so",
          "cc -shared fast.o -o lib/libsort.so; cc -shared choose.c slow.o -o lib/libjvm.so; cc -shared slow.o -o a.so",
          "mkdir -p lib/glibc-hwcaps/x86-64-v3; cc -shared fast.o -o lib/glibc-hwcaps/x86-64-v3/liba.so",
          "cc -Df=fast main.c fast.o -o bin/aligner.avx2; cc -Df=slow main.c slow.o -o bin/aligner.sse2",
          "cc -shared fast.o -o lib/libmkl_avx2.so.2; cc -shared slow.o -o lib/libmkl_def.so.2",
          "echo 'int av_get_cpu_flags(); int g() { return av_get_cpu_flags(); }' >g.c; cc -shared g.c fast.o -o "
          "a.so"}) {
        INFO(script);
        const Compiled files(kernels + script);
        const std::vector<Binary> binaries = find_binaries(files.root.path());
        Needs found;
        describe_processor(needs_of_files(binaries), found);
        CHECK(found.processor == "x86_64");
        CHECK(contains(found.dispatched, "avx"));
    }
    // A name alone excuses nothing.
    CHECK(Compiled(kernels + "cc -Df=fast main.c fast.o -o bin/sum-avx2; cc -Df=slow main.c slow.o -o bin/other")
              .needing_avx2() == Strings{"bin/sum-avx2"});
    CHECK(Compiled(kernels + "cc -shared fast.o -o lib/libsum_avx2.so; cc -Df=fast main.c -Llib -lsum_avx2 -o bin/a")
              .needing_avx2() == Strings{"lib/libsum_avx2.so"});
}

TEST_CASE("a file that was compiled for a processor throughout needs it despite its check") {
    const Compiled files(
        "cc -mavx2 -DKERNEL=fast -c kernel.c; cc -mavx2 -DKERNEL=slow main.c choose.c kernel.c kernel.o -o bin/a");
    const std::vector<Binary> binaries = find_binaries(files.root.path());
    const auto needs_avx2 = [&](const Strings& commands) {
        Compilations compilations;
        for (const std::string& command : commands) compilations.add(command);
        std::vector<FileNeed> found = needs_of_files(binaries);
        add_compilations(found, compilations, ask_compiler({"gcc", "-march=x86-64"}, current_environment()));
        return found.at(0).needed.contains("avx2");
    };
    CHECK(needs_avx2({"gcc -mavx2 -c src/kernel.c", "gcc -mavx2 main.c choose.c"}));
    CHECK_FALSE(needs_avx2({"gcc -mavx2 -c src/kernel.c", "gcc main.c choose.c"}));
    CHECK_FALSE(needs_avx2({"gcc -mavx2 -c src/kernel.c"}));  // another compiler has made the rest
    CHECK_FALSE(needs_avx2({"gcc -march=haswell -march=x86-64 kernel.c main.c choose.c"}));
}

TEST_CASE("a damaged binary is read as far as it goes") {
    const Compiled files("cc -mavx2 -DKERNEL=f main.c kernel.c -o bin/a");
    const std::string whole = read_file(files.root / "bin/a");
    for (std::size_t place = 0; place < whole.size(); place += 37) {
        std::string damaged = whole;
        damaged.replace(place, 8, 8, '\xff');
        write_file(files.root / "damaged", damaged);
        CHECK_NOTHROW(examine_file(files.root / "damaged"));
    }
}
#endif

TEST_CASE("flags for other architectures mean what their compiler says") {
    if (!find_program("clang", current_environment())) return skip("clang is not installed");
    const FlagMeaning arm = ask_compiler({"clang", "--target=aarch64-linux-gnu"}, current_environment());
    CHECK(arm("-mcpu=generic") == Features());
    CHECK(arm("-mcpu=neoverse-v1").value().contains("sve"));
    CHECK_FALSE(arm("-mcpu=no-such"));
    CHECK(ask_compiler({"clang", "--target=powerpc64le-linux-gnu"}, current_environment())("-mcpu=power9") ==
          Features{"power9"});
    CHECK(lacking_in({.microarchitecture = "power9le"}, {"power10", "power9"}) == Strings{"power10"});
}

TEST_CASE("device code serves its own generation and PTX the later ones") {
    const DeviceCode code{{"7.0", "8.0", "9.0a"}, {"8.6", "9.0a"}, {"gfx90a", "gfx11-generic"}};
    const std::map<std::string, Coverage> expected{
        {"6.1", Coverage::none},    {"7.5", Coverage::compatible},      {"8.0", Coverage::exact},
        {"9.0", Coverage::exact},   {"gfx90a:xnack-", Coverage::exact}, {"10.0", Coverage::ptx},
        {"gfx908", Coverage::none}, {"gfx1100", Coverage::exact}};
    for (const auto& [target, coverage] : expected) {
        INFO(target);
        CHECK(coverage_of(code, target) == coverage);
    }
    CHECK(coverage_of({.cuda = {"8.6"}, .ptx = {"9.0a"}}, "8.0") == Coverage::none);
    CHECK(coverage_of({.ptx = {"9.0a"}}, "10.0") == Coverage::none);
}

TEST_CASE("packages and filtered software account for their libraries") {
    const LibraryFacts facts{"c", "gomp", {{"OpenSSL", "ssl crypto"}, {"zlib", "z"}, {"rdma-core", "ibverbs"}}};
    const auto accounted = [&](const char* library, const char* package) {
        std::vector<SystemLibrary> libraries{{library}};
        account_for(libraries, facts, {.os_packages = {package}, .software_path = "/nonexistent"});
        return libraries[0].accounted_by == "osdependencies";
    };
    CHECK(accounted("libcrypto.so.3", "libssl-dev"));
    CHECK(accounted("libssl.so.3", "openssl-devel"));
    CHECK(accounted("libz.so.1", "zlib1g-dev"));
    CHECK(accounted("libibverbs.so.1", "rdma-core-devel"));
    CHECK(accounted("libpam.so.0", "libpam0g-dev"));
    CHECK(accounted("libpam.so.0", "pam-devel"));
    CHECK_FALSE(accounted("libz.so.1", "libzstd-dev"));
}
