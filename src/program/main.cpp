#include "command.hpp"

int main(int argc, char** argv) { return collsim::cli::run_command_line(argc, argv); }
