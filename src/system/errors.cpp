#include "system/errors.hpp"

#include "system/signals.hpp"

#include <algorithm>

namespace blocksmith {
namespace {

constexpr std::size_t most_errors = 200;

/// It keeps its parts, so that an outer list takes them one by one.
struct ErrorList : Error {
    std::vector<Error> parts;
};

}  // namespace

void Errors::add(Error error) {
    if (errors_.size() == most_errors) return;
    const auto is_same = [&](const Error& other) {
        return other.message == error.message && other.render() == error.render();
    };
    if (std::ranges::none_of(errors_, is_same)) errors_.push_back(std::move(error));
}

bool Errors::attempt(const std::function<void()>& work) {
    try {
        work();
        return true;
    } catch (const ErrorList& list) {
        for (const Error& error : list.parts) add(error);
    } catch (const Error& error) {
        throw_if_interrupted();
        add(error);
    }
    return false;
}

void Errors::throw_if_any() const {
    if (errors_.empty()) return;
    if (errors_.size() == 1) throw Error(errors_.front());
    const std::string count = (errors_.size() == most_errors ? "at least " : "") + std::to_string(errors_.size());
    ErrorList list;
    list.message = "there are " + count + " errors";
    list.parts = errors_;
    for (const Error& error : errors_) {
        list.context.push_back(error.render());
        list.status = std::max(list.status, error.status);
    }
    throw ErrorList(std::move(list));
}

}  // namespace blocksmith
