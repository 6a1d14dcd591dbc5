#include "cli/program.hpp"

int main(int argc, char** argv) {
    return blocksmith::cli::run_program(argc, argv);
}
