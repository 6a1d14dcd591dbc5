#include "report/reader.hpp"

#include "report/escaping.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>

namespace blocksmith::report {
namespace {

constexpr std::ptrdiff_t max_values = 2'000'000;
constexpr std::size_t max_builds = 20'000;
constexpr std::size_t max_name_bytes = 1024;
constexpr std::size_t max_gpus = 1024;

/// A value and the way to it, for messages. What is missing counts as empty unless it is required.
class Part {
public:
    Part(const Value& value, const std::string& origin) : value_(value), origin_(origin) {}

    Error error(const std::string& problem) const {
        return Error::input("this is not a test report: " + (parent_ ? "'" + path() + "'" : "it") + " " + problem,
                            {origin_});
    }
    bool exists() const { return !value_.is_none(); }
    Part operator[](const char* key) const { return {expect(Value::Kind::dict)[key], this, key, 0}; }
    Part require(const char* key) const {
        if (!(*this)[key].exists()) throw error("lacks '" + std::string(key) + "'");
        return (*this)[key];
    }

    std::string text() const { return expect(Value::Kind::text).text_or(); }
    /// A text that tables repeat.
    std::string name() const {
        std::string result = text();
        if (result.size() > max_name_bytes) throw error("is longer than " + std::to_string(max_name_bytes) + " bytes");
        return result;
    }
    bool flag() const { return expect(Value::Kind::boolean).truthy(); }
    std::int64_t count(std::int64_t most = std::int64_t{1} << 40) const {
        const std::int64_t number = expect(Value::Kind::integer).integer_or(0);
        if (number < 0 || number > most) throw error("must be from 0 to " + std::to_string(most));
        return number;
    }
    double seconds() const {
        const double number = value_.is_real() ? value_.as_real() : static_cast<double>(count());
        if (!(number >= 0 && number < 1e12)) throw error("is not a time");
        return number;
    }

    template <class Read>
    auto each(const Read& read, std::size_t most = max_values) const {
        const List& items = expect(Value::Kind::list).items();
        if (items.size() > most) throw error("has more than " + std::to_string(most) + " items");
        std::vector<decltype(read(*this))> result;
        result.reserve(items.size());
        for (const Value& item : items) result.push_back(read(Part(item, this, nullptr, result.size())));
        return result;
    }
    Strings texts() const {
        return each([](const Part& item) { return item.text(); });
    }
    Dict table_of_texts() const {
        for (const Entry& entry : expect(Value::Kind::dict).entries()) {
            if (!entry.value.is_text()) throw error("must contain only text");
        }
        return value_.entries();
    }

    std::map<std::string, double> table_of_times() const {
        std::map<std::string, double> times;
        for (const Entry& entry : expect(Value::Kind::dict).entries())
            times[entry.key] = Part(entry.value, this, entry.key.c_str(), 0).seconds();
        return times;
    }

    template <class Choice>
    Choice one_of(std::initializer_list<Choice> choices) const {
        const std::string word = name();
        Strings words;
        for (const Choice choice : choices) {
            if (word == words.emplace_back(enum_name(choice))) return choice;
        }
        throw error("is '" + printable(word) + "', not one of " + join(words, ", "));
    }
    /// For words of which a later release may have more.
    template <class Choice>
    Choice known_or(Choice fallback) const {
        const std::string word = name();
        if (!word.empty()) catch_error([&] { fallback = decode<Choice>(word); });
        return fallback;
    }

    /// For a struct that is only shown.
    template <class Fields>
    Fields as() const {
        Fields fields;
        if (const auto failure = catch_error([&] { decode_into(value_, fields); }))
            throw error("is malformed: " + printable(failure->message));
        return fields;
    }

private:
    Part(const Value& value, const Part* parent, const char* key, std::size_t index)
        : value_(value), origin_(parent->origin_), parent_(parent), key_(key), index_(index) {}

    const Value& expect(Value::Kind kind) const {
        if (!exists() || value_.kind() == kind) return value_;
        throw error(std::string("must be ") + describe(kind) + ", not " + describe(value_.kind()));
    }
    std::string path() const {
        const std::string above = parent_->parent_ ? parent_->path() : "";
        return key_ ? above + (above.empty() ? "" : ".") + key_ : above + "[" + std::to_string(index_) + "]";
    }

    const Value& value_;
    const std::string& origin_;
    const Part* parent_ = nullptr;
    const char* key_ = nullptr;
    std::size_t index_ = 0;
};

host::Gpu read_gpu(const Part& gpu) {
    return {.vendor = gpu["vendor"].name(),
            .name = gpu["name"].name(),
            .compute_capability = gpu["compute_capability"].name(),
            .memory_mib = gpu["memory_mib"].count(),
            .driver = gpu["driver"].name(),
            .id = gpu["id"].name(),
            .pci_address = gpu["pci_address"].name()};
}

host::Host read_host(const Part& part) {
    using host::Origin;
    const Part os = part["os"];
    const Part cpu = part.require("cpu");
    const auto read_unavailable = [](const Part& gpu) {
        return host::UnavailableGpu{read_gpu(gpu), gpu["cause"].text(), gpu["hidden"].flag()};
    };
    return {.name = part.require("name").name(),
            .origin = part["origin"].exists()
                          ? part["origin"].one_of({Origin::detected, Origin::cpuinfo, Origin::profile})
                          : Origin::profile,
            .os = {os["name"].name(), os["version"].name(), os["kernel"].name()},
            .cores = static_cast<int>(part["cores"].count(1 << 20)),
            .memory_mib = part["memory_mib"].count(),
            .cpu = {cpu.require("arch").name(), cpu["vendor"].name(), cpu["model"].name(),
                    cpu["microarchitecture"].name(), cpu["ancestors"].texts(),
                    cpu["features"].each([](const Part& feature) { return feature.name(); }, 2048)},
            .gpus = part["gpus"].each(read_gpu, max_gpus),
            .unavailable_gpus = part["unavailable_gpus"].each(read_unavailable, max_gpus),
            .fabrics = part["fabrics"].each([](const Part& fabric) { return fabric.name(); }, 64),
            .notes = part["notes"].texts()};
}

suites::SuiteResult read_suite(const Part& suite) {
    return {suite["name"].text(), suite["runner"].text(), suite["passed"].texts(), suite["seconds"].table_of_times(),
            suite["ran_on"].each([](const Part& ran) {
                return suites::RanOn{{ran["node"].name(), ran["hardware"].text(), ran["part"].name()},
                                     ran["tests"].texts(),
                                     static_cast<std::size_t>(ran["count"].count())};
            })};
}

suites::Results read_tests(const Part& tests) {
    const auto read_failure = [](const Part& test) {
        return suites::FailedTest{test.require("test").text(), test["suite"].text(), test["detail"].text(),
                                  test["known_by"].text()};
    };
    return {.suites = tests["suites"].each(read_suite),
            .failed = tests["failed"].each(read_failure),
            .flaky = tests["flaky"].each(read_failure),
            .excluded = tests["excluded"].each([](const Part& test) {
                suites::ExcludedTest read{test.require("test").text(), test["why"].text(), test["rule"].text()};
                if (const std::string outcome = test["outcome"].text(); !outcome.empty())
                    read.outcome = outcome == "passed" ? suites::Status::passed : suites::Status::failed;
                return read;
            }),
            .not_run = tests["not_run"].each([](const Part& item) {
                return suites::NotRun{item["suite"].text(), item["why"].text(), item["test"].text()};
            }),
            .problems = tests["problems"].texts(),
            .fixed = tests["fixed"].each(read_failure)};
}

Verdict read_verdict(const Part& part) {
    return part.require("verdict").one_of(
        {Verdict::regression, Verdict::already_failing, Verdict::flaky, Verdict::undecided});
}

BuildResult read_build(const Part& part) {
    const Part tests = part["tests"];
    BuildResult build{.module = part.require("module").name(),
                      .file = part["file"].text(),
                      .status = part.require("status").one_of({Status::success, Status::failed, Status::skipped}),
                      .outcome = part["outcome"].known_or(Outcome::whole),
                      .why = part["why"].text(),
                      .tests = read_tests(tests),
                      .probes = part["probes"].each([](const Part& probe) {
                          return suites::Probe{probe.require("name").text(),
                                               probe.require("status").known_or(suites::ProbeStatus::not_run),
                                               probe["detail"].text()};
                      }),
                      .log = part["log"].text(),
                      .seconds = part["seconds"].seconds(),
                      .name = part["name"].name(),
                      .version = part["version"].name()};
    build.hooks = part["hooks"].texts();
    build.toolchain = part["toolchain"].name();
    build.versionsuffix = part["versionsuffix"].name();
    if (part["needs"].exists()) build.needs = part["needs"].as<needs::Needs>();
    const std::size_t named = build.tests.passed();
    build.unnamed_passes = std::max<std::size_t>(tests["passed"].count(), named) - named;
    if (const Part error = part["error"]; error.exists()) {
        build.step = error["step"].name();
        build.error.emplace(Error::failure(error["message"].text())).context = error["context"].texts();
    }
    if (const Part comparison = part["comparison"]; comparison.exists()) {
        build.comparison = {read_verdict(comparison), comparison["why"].text(),
                            comparison["tests"].each([](const Part& test) {
                                return TestVerdict{test.require("test").text(), read_verdict(test)};
                            })};
    }
    return build;
}

// The newest report wins, and times are compared as text.
std::string read_time(const Part& part) {
    static const Pattern utc(R"(\A(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ)?\z)");
    if (!utc.found_in(part.text())) throw part.error("must look like 2024-05-17T09:30:00Z");
    return part.text();
}

Error too_large(const std::string& origin) {
    return Error::input("this is too large for a test report, which has at most " +
                            std::to_string(max_report_bytes >> 20) + " MiB and " + std::to_string(max_values) +
                            " values",
                        {origin});
}

}  // namespace

Report parse_report(std::string_view json, const std::string& origin) {
    // Counted before parsing, since a value in memory is many times its text.
    const auto starts_value = [](char byte) { return byte == ',' || byte == '[' || byte == '{'; };
    if (json.size() > max_report_bytes ||
        (std::ssize(json) > max_values && std::ranges::count_if(json, starts_value) > max_values))
        throw too_large(origin);
    Value value;
    try {
        value = parse_json(json);
    } catch (const JsonError& error) {
        throw Error::input(error.what(), {origin}).with_suggestion("only the JSON format of a report can be read");
    }
    const Part root(value, origin);
    if (const std::int64_t format = root.require("format").count(); format != report_format) {
        throw Error::input("this report has format " + std::to_string(format) + ", and this release reads format " +
                               std::to_string(report_format),
                           {origin});
    }
    return {.host = read_host(root.require("host")),
            .builds = root.require("builds").each(read_build, max_builds),
            .time = read_time(root["time"]),
            .blocksmith = root["blocksmith"].name(),
            .author = root["author"].name(),
            .changes = root["changes"].each(
                [](const Part& change) {
                    return Change{change["repo"].name(), change["pr"].count(), change.require("commit").name(),
                                  change["base"].name()};
                },
                100),
            .settings = root["settings"].table_of_texts(),
            .environment = root["environment"].table_of_texts()};
}

Report read_report(const std::string& path) {
    std::string json;
    auto error = catch_error([&] {
        read_chunks(path, [&](std::string_view chunk) {
            if (json.append(chunk).size() > max_report_bytes) throw too_large(path);
        });
    });
    if (!error) return parse_report(json, path);
    error->status = ExitStatus::bad_input;
    throw Error(*error);
}

}  // namespace blocksmith::report
