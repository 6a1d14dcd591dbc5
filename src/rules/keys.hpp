#pragma once

#include "document/keys.hpp"

// The keys of a rules file.

namespace blocksmith::rules {

// clang-format off
inline constexpr Key file_keys[] = {
    {"rule", "[rule]", "Rules, which run once and in order"},
    {"script", "[script]", "Programs that edit the actions of steps"},
    {"disable", "text+", "Ids of rules to switch off"},
};

/// Of rules and scripts.
inline constexpr Key entry_keys[] = {
    {"id", "word", "Its name in plans and reports; a shipped rule of the same id is replaced", true},
    {"why", "text", "The reason that plans and reports give", true},
    {"link", "text", "Where to read more"},
    {"when", "when", "Conditions, all of which must be met; without any it always applies"},
};

inline constexpr Key rule_keys[] = {
    {"then", "then", "What it changes", true},
};

inline constexpr Key script_keys[] = {
    {"command", "text", "A shell command, run in this file's directory", true},
    {"steps", "step+", "The steps whose actions it edits", true},
    {"time_limit_seconds", "number", "For each call; 30 by default"},
};

/// By what they cost to find out, so that most recipes are turned away by their name.
inline constexpr Key condition_keys[] = {
    {"name", "text+", "The name of the software, or of an extension or component in any bundle; takes *"},
    {"extension", "bool|software+", "An extension, in which case the other conditions are about its bundle"},
    {"component", "bool|software+", "A component, in which case the other conditions are about its bundle"},
    {"version", "text+", "A range such as >=2.5,<2.7; a bare 2.6 is every 2.6.x"},
    {"versionsuffix", "text+", "The recipe's versionsuffix; takes *"},
    {"toolchain", "software+", "NAME, NAME/VERSION or a table"},
    {"environment", "table", "Variables where Blocksmith was started; true means set and not empty"},
    {"installpath", "text+", "The directory that contains software/; takes *"},
    {"setting", "by_setting", "Settings, by name"},
    {"dependency", "dependency+", "A direct dependency of any kind, the toolchain or one of its components"},
    {"parameter", "table", "The recipe's parameters, by name"},
    {"host", "host", "The node or profile"},
    {"os", "os", "The operating system"},
    {"cpu", "cpu", "The processor, as 'blocksmith host' prints it"},
    {"gpu", "bool|gpu", "Conditions that one and the same GPU must meet; false for a node without any"},
    {"easyblock", "text+", "The easyblock, or one that it extends"},
    {"all", "[when]", "Each of these must be met"},
    {"any", "[when]", "One of these must be met"},
    {"not", "when+", "A table that must not be met as a whole, or a list of which none may be"},
};

inline constexpr Key software_keys[] = {
    {"name", "text+", "Its name; takes *"},
    {"version", "text+", "A range of versions"},
};

inline constexpr Key dependency_keys[] = {
    {"build_only", "bool", "Whether it is needed only to build"},
};

inline constexpr Key host_keys[] = {
    {"name", "text+", "Its name; takes *"},
    {"cores", "amount+", "Usable hardware threads: a number or a range"},
    {"memory_mib", "amount+", "Memory in MiB: a number or a range"},
};

inline constexpr Key os_keys[] = {
    {"name", "text+", "As 'blocksmith host' prints it; takes *"},
    {"version", "text+", "A range of versions"},
};

inline constexpr Key cpu_keys[] = {
    {"arch", "arch+", "As uname -m prints it"},
    {"vendor", "cpu_vendor+", "Who makes it"},
    {"model", "text+", "Its full name; takes *"},
    {"microarchitecture", "microarchitecture+", "By archspec's name; takes *"},
    {"compatible_with", "microarchitecture+", "That microarchitecture, or one that runs its code"},
    {"features", "text+", "Any of these flags, such as avx512f"},
};

inline constexpr Key gpu_keys[] = {
    {"vendor", "gpu_vendor+", "Who makes it"},
    {"name", "text+", "Its name; takes *"},
    {"compute_capability", "text+", "NVIDIA's, as a range such as >=8.0"},
    {"target", "text+", "AMD's, such as gfx90*"},
    {"memory_mib", "amount+", "Memory in MiB: a number or a range"},
    {"driver", "text+", "A range of driver versions"},
    {"count", "amount+", "How many GPUs meet the other conditions"},
};

inline constexpr Key then_keys[] = {
    {"set", "table", "Sets parameters; a table keeps its other keys"},
    {"append", "{text|list|table}", "Adds to the end of parameters: items to a list, text with a space"},
    {"prepend", "{text|list|table}", "Adds to the start of parameters"},
    {"replace", "{table}", "Replaces literal text in parameters: { from, to }"},
    {"remove", "{text+|table}", "Takes words, items or keys out of parameters; takes *"},
    {"unset", "text+", "Parameters that go back to their defaults"},
    {"add_dependencies", "text|table|list", "Added unless the list has the software already"},
    {"add_build_dependencies", "text|table|list", "The same for what is needed only to build"},
    {"drop_dependencies", "text+", "Taken from every list of dependencies; takes *"},
    {"swap_dependencies", "{text|table|list}", "By the name of a dependency, what takes its place"},
    {"move_to_build_dependencies", "text+", "Dependencies that the module is not to load; takes *"},
    {"add_patches", "text|patch|[text|patch]", "Relative to this file; applied after the recipe's"},
    {"module_variables", "{text|integer}", "Variables that the module sets"},
    {"module_message", "text", "Shown when the module loads"},
    {"module_lua_footer", "text", "Lua code for the end of the module"},
    {"module_thread_limits", "bool|count", "The module limits threads to a Slurm task's share, or to this number"},
    {"hidden", "bool", "Hides the module"},
    {"environment", "{text|integer|none}", "Variables for the build, from the prepare step on"},
    {"optarch", "text", "Replaces --optarch, also for one extension or component"},
    {"max_parallel", "count", "Caps the jobs"},
    {"divide_parallel", "count", "Caps the jobs at the run's cores divided by this"},
    {"memory_per_job_mib", "count", "The memory that one job needs, which caps the jobs"},
    {"exclude_tests", "text+", "Tests to leave out, as their runner names them; takes *"},
    {"include_tests", "text+", "Brings back tests that the recipe excludes; takes *"},
    {"known_failures", "text+", "Tests that run and may fail, in place of a number that the recipe allows; takes *"},
    {"test_time_limit_seconds", "count", "A single test that takes longer fails, and its suite goes on"},
    {"allow_failures", "integer", "How many tests may fail"},
    {"before", "by_step", "Shell commands before steps"},
    {"after", "by_step", "Shell commands after steps"},
    {"refuse", "text", "Stops the install, with this message, before anything is built"},
};

inline constexpr Key patch_keys[] = {
    {"name", "text", "Its file, relative to this one", true},
    {"checksum", "any", "Its SHA-256 digest"},
    {"level", "integer", "As patch -p takes it"},
    {"sourcepath", "text", "The directory to apply it in"},
    {"copy", "text", "The directory to copy the file to, in place of applying it"},
    {"opts", "text", "Further options for patch"},
};
// clang-format on

}  // namespace blocksmith::rules
