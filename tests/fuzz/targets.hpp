#pragma once

#include <blocksmith/text.hpp>

#include <functional>
#include <map>

namespace blocksmith::fuzz {

/// Gives any bytes to a family of parsers, and returns whether one of them understood something. A clear refusal is
/// caught; any other exception escapes, and so does a broken property.
using Target = bool (*)(const std::string& input);

/// By the name of their folder of seeds.
const std::map<std::string, Target>& targets();

bool commands(const std::string& input);
bool documents(const std::string& input);
bool easyconfig(const std::string& input);
bool editing(const std::string& input);
bool machine(const std::string& input);
bool report(const std::string& input);
bool results(const std::string& input);
bool site_files(const std::string& input);
bool sources(const std::string& input);
bool versions(const std::string& input);

// For writing targets.

/// Throws std::logic_error unless the property holds.
void require(bool holds, std::string_view property);
/// False if `read` throws an input error with a message. `file` is the only one that the error may blame.
bool accepts(const std::function<void()>& read, const std::string& file = {});
/// A folder of this process, removed when it ends.
const std::string& scratch();
/// Writes a file there, and returns its path.
std::string scratch_file(const std::string& name, std::string_view bytes);

}  // namespace blocksmith::fuzz
