#include "cli/eb/actions.hpp"

#include "recipe/recipe.hpp"
#include "system/files.hpp"

namespace blocksmith::cli::eb {
namespace {

using Takes = EasyBuildOption::Takes;

class Splitter {
public:
    Splitter(const Strings& words, const EasyBuildOptions& known) : words_(words), known_(known) {}

    Arguments run() {
        bool has_ended = false;
        while (next_ < words_.size()) {
            const std::string& word = words_[next_++];
            if (has_ended || word.size() < 2 || word[0] != '-') {
                result_.operands.push_back(word);
            } else if (word == "--") {
                has_ended = true;
            } else {
                word[1] == '-' ? take_long(word.substr(2)) : take_letters(word.substr(1));
            }
        }
        append(result_.operands, after_robot_);
        return std::move(result_);
    }

private:
    void take_letters(const std::string& letters) {
        for (std::size_t index = 0; index < letters.size(); ++index) {
            const EasyBuildOption* option = known_.find(letters.substr(index, 1));
            if (!option) throw Error::input("unknown option -" + letters.substr(index, 1));
            if (option->takes == Takes::value && index + 1 < letters.size())
                return add(option->name, letters.substr(index + 1));
            add(option->name, following_value(*option));
        }
    }

    void take_long(const std::string& word) {
        const std::size_t sign = word.find('=');
        const std::string name = completed(word.substr(0, sign));
        const EasyBuildOption* option = known_.find(name);
        if (sign != std::string::npos) return add(name, word.substr(sign + 1));
        add(name, option ? following_value(*option) : "true");
    }

    std::string completed(const std::string& start) const {
        Strings spellings, matches;
        for (const EasyBuildOption& option : known_.all()) {
            spellings.push_back(option.name);
            if (option.takes != Takes::value)
                spellings.insert(spellings.end(), {"disable-" + option.name, "enable-" + option.name});
        }
        if (contains(spellings, start)) return start;
        for (const std::string& spelling : spellings) {
            if (spelling.starts_with(start)) matches.push_back(spelling);
        }
        if (matches.size() == 1) return matches.front();
        if (!matches.empty()) throw Error::input("--" + start + " could be --" + join(matches, ", --"));
        throw Error::input("unknown option --" + start)
            .with_suggestion(nearest_spelling({start, {}, "command line", {}}, spellings));
    }

    std::string following_value(const EasyBuildOption& option) {
        if (option.takes == Takes::nothing) return "true";
        const bool has_next = next_ < words_.size() && !words_[next_].starts_with('-');
        if (option.takes == Takes::value) {
            if (has_next) return words_[next_++];
            throw Error::input("--" + option.name + " needs a value")
                .with_suggestion("one that starts with a dash goes after =");
        }
        const bool is_recipe = has_next && option.name != "robot" && recipe::is_recipe_file(words_[next_]);
        return has_next && !is_recipe ? words_[next_++] : "";
    }

    void add(const std::string& name, std::string value) {
        if (name == "robot" && !parse_flag(value) && !contains(value, ":") && !is_directory(value)) {
            if (!recipe::is_recipe_file(value))
                throw Error::input("--robot names " + value + ", which is not a directory");
            after_robot_.push_back(value);
            value.clear();
        }
        result_.options.push_back(known_.normalized({name, value, "command line", {}}));
    }

    const Strings& words_;
    const EasyBuildOptions& known_;
    std::size_t next_ = 0;
    Arguments result_;
    Strings after_robot_;  ///< recipes that stood where --robot takes a folder; EasyBuild has them last
};

}  // namespace

Arguments split_arguments(const Strings& words, const EasyBuildOptions& known) {
    return Splitter(words, known).run();
}

}  // namespace blocksmith::cli::eb
